//! An entry's program, from an answer or from the lockfile. Neither is taken on trust.

use lanewright_engine::Answer;
use lanewright_ir::{Circuit, Limits, Loops, Program, Question};
use lanewright_plans::Freedom;
use lanewright_request::Order;
use lanewright_smt::{DEFAULT_TIMEOUT, prove};
use serde::{Deserialize, Serialize};

use super::manifest::{Entry, Subject};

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
    pub code: Code,
    order: Option<Vec<Vec<usize>>>,
    /// By the entry's objective.
    pub cost: u32,
    pub lower_bound: u32,
}

/// Circuits are in canonical terms.
pub enum Code {
    /// The question is the entry's own, or the one that a free order has made of it.
    Flat(Box<Question>, Circuit),
    Loops(Box<Loops>, Vec<Circuit>),
}

type Fault = Box<dyn std::error::Error>;

impl Pin {
    pub fn of_answer(entry: &Entry, answer: Answer) -> Result<Self, Fault> {
        let Answer { order, program, loops, lower_bound, versions, .. } = answer;
        let bodies = Vec::from_iter(loops.into_iter().map(|nest| nest.program));
        let (name, key, model) = (entry.name.clone(), entry.key.clone(), versions.model);
        let line = Line { name, key, lower_bound, model, order, program, bodies };
        Self::checked(entry, &line, |question, program| {
            Ok(question.in_canonical_terms(&question.circuit(program)?))
        })
    }

    pub fn of_line(entry: &Entry, line: &Line) -> Result<Self, Fault> {
        Self::checked(entry, line, |question, program| {
            let problem = question.problem();
            let circuit = problem.circuit(program)?;
            // A replay tries only some of the values that run-time operands can have.
            if problem.run_time().is_some() {
                prove(problem, &circuit, DEFAULT_TIMEOUT)?;
            }
            Ok(circuit)
        })
    }

    fn checked(
        entry: &Entry,
        line: &Line,
        canonical: impl Fn(&Question, &Program) -> Result<Circuit, Fault>,
    ) -> Result<Self, Fault> {
        let circuit =
            |question: &Question, program| replayed(question, canonical(question, program)?);
        let (cost, code) = match (&entry.subject, &line.program) {
            (Subject::Flat(listed), Some(program)) => {
                let question = arranged(entry, listed, line.order.as_deref())?;
                let circuit = circuit(&question, program)?;
                (question.cost(&circuit), Code::Flat(question.into(), circuit))
            }
            (Subject::Loops(loops), None) if line.bodies.len() == loops.nests().len() => {
                loops.replay(&Question::try_from(&entry.request)?)?;
                let bodies = loops.nests().iter().zip(&line.bodies);
                let circuits = bodies.map(|(nest, program)| circuit(&nest.body, program));
                let circuits = circuits.collect::<Result<Vec<_>, _>>()?;
                (loops.cost(&Vec::from_iter(&circuits)), Code::Loops(loops.clone(), circuits))
            }
            _ => return Err("it does not have the entry's form".into()),
        };
        let cost = cost.by(entry.request.objective());
        let is_current = line.model == entry.target.model_version();
        let lower_bound = if is_current { line.lower_bound } else { 0 };
        if lower_bound > cost {
            return Err(format!("it costs {cost}, which is below its lower bound").into());
        }
        Ok(Self { code, order: line.order.clone(), cost, lower_bound })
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
        let (program, bodies) = match &self.code {
            Code::Flat(question, circuit) => (Some(question.problem().program(circuit)), vec![]),
            Code::Loops(loops, circuits) => {
                let bodies = loops.nests().iter().zip(circuits);
                (None, bodies.map(|(nest, circuit)| nest.body.problem().program(circuit)).collect())
            }
        };
        Line {
            name: entry.name.clone(),
            key: entry.key.clone(),
            lower_bound: self.lower_bound,
            model: entry.target.model_version(),
            order: self.order.clone(),
            program,
            bodies,
        }
    }
}

fn replayed(question: &Question, circuit: Circuit) -> Result<Circuit, Fault> {
    let problem = question.problem();
    problem.replay(&circuit)?;
    if problem.limits() != Limits::default() && !problem.cost(&circuit).within(problem.limits()) {
        return Err("it needs more registers than the entry allows".into());
    }
    Ok(circuit)
}

fn arranged(
    entry: &Entry,
    listed: &Question,
    order: Option<&[Vec<usize>]>,
) -> Result<Question, Fault> {
    let question = match (entry.request.order, order) {
        (Order::Fixed, None) => Some(listed.clone()),
        (Order::Fixed, Some(_)) | (_, None) => None,
        (_, Some(lanes)) => {
            let arrangement = Freedom::new(&entry.request, listed)?.arrangement(lanes);
            arrangement.map(|arrangement| arrangement.question)
        }
    };
    Ok(question.ok_or("its order of lanes is not one that the entry allows")?)
}
