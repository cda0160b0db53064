//! An entry's program, from an answer or from the lockfile. Neither is taken on trust.

use lanewright_formats::emit::Function;
use lanewright_isa::{Circuit, Freedom, Order, Program, Question, RequestError};
use lanewright_server::Answer;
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
    program: Program,
}

/// A program that has been replayed against its entry.
pub struct Pin {
    /// The entry's own, or the one that `order` makes of it.
    question: Question,
    order: Option<Vec<Vec<usize>>>,
    /// In canonical terms.
    circuit: Circuit,
    /// By the entry's objective.
    pub cost: u32,
    lower_bound: u32,
}

type Fault = Box<dyn std::error::Error>;

impl Pin {
    pub fn of_answer(entry: &Entry, answer: Answer) -> Result<Self, Fault> {
        let question = arranged(entry, answer.order.as_deref())?;
        let program = answer.program.ok_or("it has no program")?;
        let circuit = question.in_canonical_terms(&question.circuit(&program)?);
        Self::replayed(question, answer.order, circuit)?
            .with_bound(answer.lower_bound, answer.versions.model)
    }

    pub fn of_line(entry: &Entry, line: &Line) -> Result<Self, Fault> {
        let question = arranged(entry, line.order.as_deref())?;
        let circuit = question.problem().circuit(&line.program)?;
        Self::replayed(question, line.order.clone(), circuit)?
            .with_bound(line.lower_bound, line.model)
    }

    fn replayed(
        question: Question,
        order: Option<Vec<Vec<usize>>>,
        circuit: Circuit,
    ) -> Result<Self, Fault> {
        let problem = question.problem();
        problem.replay(&circuit)?;
        let cost = question.cost(&circuit);
        if !cost.within(problem.limits()) {
            return Err("it needs more registers than the entry allows".into());
        }
        let cost = cost.by(problem.objective());
        Ok(Self { question, order, circuit, cost, lower_bound: 0 })
    }

    fn with_bound(self, lower_bound: u32, model: u32) -> Result<Self, Fault> {
        if model != self.question.target().model_version() {
            return Ok(self);
        }
        if lower_bound > self.cost {
            return Err(format!("it costs {}, which is below its lower bound", self.cost).into());
        }
        Ok(Self { lower_bound, ..self })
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
        Line {
            name: entry.name.clone(),
            key: entry.key.clone(),
            lower_bound: self.lower_bound,
            model: self.question.target().model_version(),
            order: self.order.clone(),
            program: self.question.problem().program(&self.circuit),
        }
    }

    pub fn function<'a>(&'a self, entry: &'a Entry) -> Result<Function<'a>, RequestError> {
        Function::new(&entry.name, &self.question, &self.circuit, self.lower_bound)
    }
}

fn arranged(entry: &Entry, order: Option<&[Vec<usize>]>) -> Result<Question, Fault> {
    let question = match (entry.request.order, order) {
        (Order::Fixed, None) => Some(entry.question.clone()),
        (Order::Fixed, Some(_)) | (_, None) => None,
        (_, Some(lanes)) => {
            let freedom = Freedom::new(&entry.request, &entry.question)?;
            freedom.arrangement(lanes).map(|arrangement| arrangement.question)
        }
    };
    Ok(question.ok_or("its order of lanes is not one that the entry allows")?)
}
