//! One way to answer a request: the questions that it takes, and what their programs come to.

use std::cmp::Reverse;

use lanewright_ir::{
    Circuit, Cost, Effort, Key, Limits, Loops, Miswired, Objective, Program, Question,
};

/// How many loop bodies get the request's effort, which bounds the work however many there are.
const BUSIEST_NESTS: usize = 4;

/// Why programs from elsewhere were not accepted.
pub type Fault = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone, Debug)]
pub struct Draft {
    pub frame: Frame,
    /// If the order was free: see [`Arrangement::lanes`](crate::Arrangement::lanes).
    pub order: Option<Vec<Vec<usize>>>,
    /// Whether it is worth solving only when no draft before it has a program.
    pub is_last_resort: bool,
}

/// What holds a draft's parts.
#[derive(Clone, Debug)]
pub enum Frame {
    Flat(Box<Question>),
    Loops(Box<Loops>),
}

/// A draft, with a right circuit for the canonical problem of each part.
pub struct Fitted {
    pub draft: Draft,
    pub circuits: Vec<Circuit>,
    pub cost: Cost,
}

impl From<Question> for Draft {
    fn from(question: Question) -> Self {
        Self { frame: Frame::Flat(question.into()), order: None, is_last_resort: false }
    }
}

impl From<Loops> for Draft {
    fn from(loops: Loops) -> Self {
        Self { frame: Frame::Loops(loops.into()), order: None, is_last_resort: false }
    }
}

impl Draft {
    /// There is at least one.
    pub fn parts(&self) -> Vec<&Question> {
        match &self.frame {
            Frame::Flat(question) => vec![question],
            Frame::Loops(loops) => loops.nests().iter().map(|nest| &nest.body).collect(),
        }
    }

    /// The effort for each part.
    pub fn efforts(&self, effort: Effort) -> Vec<Effort> {
        let Frame::Loops(loops) = &self.frame else { return vec![effort] };
        let nests = loops.nests();
        let mut ranked = Vec::from_iter(0..nests.len());
        ranked.sort_by_key(|&nest| Reverse(nests[nest].trips()));
        let mut efforts = vec![Effort::Quick; nests.len()];
        ranked.into_iter().take(BUSIEST_NESTS).for_each(|nest| efforts[nest] = effort);
        efforts
    }

    /// Whether its program is joined from others. Pieces that are each the cheapest can make a
    /// dearer whole than the shortest pieces do, so both are worth trying.
    pub fn is_joined(&self) -> bool {
        match &self.frame {
            Frame::Flat(question) => question.problem().is_wide(),
            Frame::Loops(_) => true,
        }
    }

    pub fn key(&self) -> Key {
        match &self.frame {
            Frame::Flat(question) => question.problem().key(),
            Frame::Loops(loops) => loops.key(),
        }
    }

    /// The cost to the caller, given a circuit for each part.
    pub fn cost(&self, circuits: &[&Circuit]) -> Cost {
        match &self.frame {
            Frame::Flat(question) => question.cost(circuits[0]),
            Frame::Loops(loops) => loops.cost(circuits),
        }
    }

    /// Orders the drafts of one plan. Loops that cost no less keep to their plainest form.
    pub fn rank(&self, cost: Cost, objective: Objective) -> impl Ord + Copy + use<> {
        let others = matches!(self.frame, Frame::Flat(_)).then(|| cost.rank(objective));
        (cost.by(objective), self.has_blemish(cost), others)
    }

    /// Whether another draft that is no cheaper may still be better: an order that needs no table.
    pub fn has_blemish(&self, cost: Cost) -> bool {
        match &self.frame {
            Frame::Flat(_) => cost.constants > 0,
            Frame::Loops(_) => false,
        }
    }

    /// Checks that right programs for its parts answer `whole`, its plan's question.
    pub fn replay(&self, whole: &Question) -> Result<(), Miswired> {
        match &self.frame {
            Frame::Flat(_) => Ok(()),
            Frame::Loops(loops) => loops.replay(whole),
        }
    }

    fn circuits(
        &self,
        programs: &[&Program],
        read: impl Fn(&Question, &Program) -> Result<Circuit, Fault>,
    ) -> Result<Vec<Circuit>, Fault> {
        let parts = self.parts();
        if parts.len() != programs.len() {
            return Err("it does not have the request's form".into());
        }
        let checked = |(part, program): (&Question, &&Program)| -> Result<Circuit, Fault> {
            let (problem, circuit) = (part.problem(), read(part, program)?);
            problem.replay(&circuit)?;
            let limits = problem.limits();
            if limits != Limits::default() && !problem.cost(&circuit).within(limits) {
                return Err("it needs more registers than the request allows".into());
            }
            Ok(circuit)
        };
        parts.into_iter().zip(programs).map(checked).collect()
    }
}

impl Fitted {
    /// What its programs rely on that nobody has confirmed on hardware.
    pub fn doubts(&self) -> impl Iterator<Item = String> {
        let parts = self.draft.parts().into_iter().zip(&self.circuits);
        parts.flat_map(|(part, circuit)| part.problem().unconfirmed(circuit))
    }

    /// Finds the draft whose parts the programs answer, and takes nothing on trust. `read` gives a
    /// program's circuit in canonical terms.
    pub fn new(
        whole: &Question,
        drafts: Vec<Draft>,
        programs: &[&Program],
        read: impl Fn(&Question, &Program) -> Result<Circuit, Fault>,
    ) -> Result<Self, Fault> {
        let mut fault = None;
        // The plainest goes last: a body of several periods may also answer for its first alone.
        for draft in drafts.into_iter().rev() {
            match draft.circuits(programs, &read) {
                Ok(circuits) => {
                    draft.replay(whole)?;
                    let cost = draft.cost(&Vec::from_iter(&circuits));
                    return Ok(Self { draft, circuits, cost });
                }
                Err(cause) if fault.is_none() || draft.parts().len() == programs.len() => {
                    fault = Some(cause);
                }
                Err(_) => {}
            }
        }
        Err(fault.unwrap_or_else(|| "its loops and addresses are not those of the request".into()))
    }
}
