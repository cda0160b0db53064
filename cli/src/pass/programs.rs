//! The programs that plans call. A program's name is its request, as JSON.

use std::collections::{BTreeSet, HashMap};

use futures_util::{StreamExt, TryStreamExt, stream};
use lanewright_engine::{Answer, Caller};
use lanewright_ir::{Format, Key};
use lanewright_request::Request;
use serde_json::{Value, json};

use super::plans::Plan;
use crate::exit::Failure;
use crate::solver::Solver;

pub struct Programs<'a> {
    solver: &'a Solver,
    /// Each answer, or why there is none.
    known: HashMap<String, Result<Answer, String>>,
}

impl<'a> Programs<'a> {
    pub fn new(solver: &'a Solver) -> Self {
        Self { solver, known: HashMap::new() }
    }

    pub async fn fetch(&mut self, names: &[String]) -> Result<(), Failure> {
        let missing =
            BTreeSet::from_iter(names.iter().filter(|&name| !self.known.contains_key(name)));
        let ask = async |name: &String| {
            let answer = self.solver.answer(&Request::from_json(name)?, &Caller::trusted()).await?;
            Ok::<_, Failure>((name.clone(), answer.map_err(|error| error.to_string())))
        };
        let answers: Vec<_> =
            stream::iter(missing).map(ask).buffered(self.solver.width()).try_collect().await?;
        self.known.extend(answers);
        Ok(())
    }

    /// Changes whenever one of those fetched programs does.
    pub fn digest(&self, names: &[String]) -> String {
        let programs =
            names.iter().map(|name| self.known[name].as_ref().ok().map(|answer| &answer.program));
        Key::of_text(&json!(Vec::from_iter(programs)).to_string()).to_string()
    }

    /// The plans whose programs have all been found, and a note on them.
    pub fn offer(&self, mut plans: Vec<Plan>) -> Value {
        let ops = |plan: &Plan| -> Result<u32, String> {
            plan.programs()
                .map(|name| {
                    self.known[name].as_ref().map(|answer| answer.cost.ops).map_err(String::clone)
                })
                .sum()
        };
        let first_fault = plans.iter().find_map(|plan| ops(plan).err());
        plans.retain(|plan| ops(plan).is_ok());
        let note = plans
            .first()
            .and_then(|plan| ops(plan).ok())
            .map(|ops| format!("a program of {ops} ops"))
            .or(first_fault);
        json!({"plans": plans, "note": note.unwrap_or_default()})
    }

    /// A program's code, and the masks that were proven of it.
    pub async fn describe(&mut self, name: &str) -> Result<Value, Failure> {
        self.fetch(&[name.to_owned()]).await?;
        let answer = self.known[name].as_ref().map_err(Failure::fault)?;
        Ok(
            json!({"code": answer.code.get(&Format::Llvm), "masks": Request::from_json(name)?.results}),
        )
    }
}
