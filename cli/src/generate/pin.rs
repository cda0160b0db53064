//! An entry's program, from an answer or from the lockfile. Neither is taken on trust.

use lanewright_engine::{Answer, proven_if_needed};
use lanewright_ir::Program;
use lanewright_plans::{Fault, Fitted, Frame};
use serde::{Deserialize, Serialize};

use super::manifest::Entry;

/// A line of the lockfile.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a locked program")]
pub struct Line {
    pub name: String,
    pub key: String,
    lower_bound: u32,
    /// The version of the target's model that the bound holds for.
    model: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    order: Option<Vec<Vec<usize>>>,
    /// In canonical terms, so that it outlives a change of spelling.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    program: Option<Program>,
    /// The loop form has a program for each nest instead.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    bodies: Vec<Program>,
}

/// A program that has been replayed against its entry.
pub struct Pin {
    pub fitted: Fitted,
    /// By the entry's objective.
    pub cost: u32,
    pub lower_bound: u32,
}

impl Pin {
    pub fn of_answer(entry: &Entry, answer: &Answer) -> Result<Self, Fault> {
        Self::new(entry, answer.fitted(&*entry.plan)?, answer.lower_bound, answer.versions.model)
    }

    pub fn of_line(entry: &Entry, line: &Line) -> Result<Self, Fault> {
        let drafts = entry.plan.drafts_in(line.order.as_deref())?;
        let programs = Vec::from_iter(line.program.iter().chain(&line.bodies));
        let fitted = Fitted::new(entry.plan.question(), drafts, &programs, |part, program| {
            proven_if_needed(part.problem(), part.problem().circuit(program)?)
        })?;
        Self::new(entry, fitted, line.lower_bound, line.model)
    }

    fn new(entry: &Entry, fitted: Fitted, lower_bound: u32, model: u32) -> Result<Self, Fault> {
        let cost = fitted.cost.by(entry.request.objective());
        let lower_bound = if model == entry.target.model_version() { lower_bound } else { 0 };
        if lower_bound > cost {
            return Err(format!("it costs {cost}, which is below its lower bound").into());
        }
        Ok(Self { fitted, cost, lower_bound })
    }

    /// Whether it relies only on behaviour that is confirmed on hardware.
    pub fn is_confirmed(&self) -> bool {
        self.fitted.doubts().next().is_none()
    }

    /// An update from an emptier cache, or at a lower effort, must not make a program worse, and
    /// one that is no better must not change the code.
    pub fn updated(self, new: Self) -> Self {
        let bounds = [self.lower_bound, new.lower_bound].into_iter();
        let best = if new.cost < self.cost { new } else { self };
        let lower_bound = bounds.filter(|&bound| bound <= best.cost).max().unwrap_or(0);
        Self { lower_bound, ..best }
    }

    pub fn line(&self, entry: &Entry) -> Line {
        let Fitted { draft, circuits, .. } = &self.fitted;
        let parts = draft.parts().into_iter().zip(circuits);
        let mut bodies =
            Vec::from_iter(parts.map(|(part, circuit)| part.problem().program(circuit)));
        let program = bodies.pop_if(|_| matches!(draft.frame, Frame::Flat(_)));
        Line {
            name: entry.name.clone(),
            key: entry.key.clone(),
            lower_bound: self.lower_bound,
            model: entry.target.model_version(),
            order: draft.order.clone(),
            program,
            bodies,
        }
    }
}
