//! A file's own code beside the answers: for each region, and in all.

use std::collections::HashSet;
use std::fmt;

use lanewright_engine::{Answer, Status};
use lanewright_ir::{Objective, Question};
use lanewright_read::Written;
use lanewright_request::Request;
use serde::Serialize;

use super::listing::count;

/// What the file's own instructions cost, by the request's objective.
#[derive(Clone, Copy, Serialize)]
pub struct Comparison {
    cost: u32,
    /// `None` if no cheaper program was found, and none is ruled out.
    can_improve: Option<bool>,
    #[serde(skip)]
    best: u32,
    #[serde(skip)]
    objective: Objective,
}

impl Comparison {
    pub fn new(written: &Written, request: &Request, answer: &Answer) -> Option<Self> {
        let (cost, objective) =
            (written.cost(&Question::try_from(request).ok()?)?, request.objective());
        let best = answer.cost.by(objective);
        let is_known =
            cost > best || answer.status == Status::Optimal || cost <= answer.lower_bound;
        Some(Self { cost, can_improve: is_known.then_some(cost > best), best, objective })
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cost, best, objective, .. } = self;
        write!(f, "{cost} by {objective}, beside {best} here: ")?;
        f.write_str(match self.can_improve {
            Some(true) => "yours can be improved",
            Some(false) => "yours cannot be improved",
            None => "nothing cheaper than yours was found, though it may exist",
        })
    }
}

#[derive(Default)]
pub struct Summary {
    regions: u32,
    keys: HashSet<String>,
    ops: u32,
    /// The regions whose own cost is known, that cost, and the cost of the cheaper of each and its answer.
    compared: (u32, u32, u32),
    objective: Objective,
}

impl Summary {
    pub fn add(&mut self, request: &Request, answer: &Answer, written: Option<Comparison>) {
        (self.regions, self.ops, self.objective) =
            (self.regions + 1, self.ops + answer.cost.ops, request.objective());
        self.keys.insert(answer.key.clone());
        if let (Some(Comparison { cost, best, .. }), (regions, before, after)) =
            (written, self.compared)
        {
            self.compared = (regions + 1, before + cost, after + best.min(cost));
        }
    }

    pub fn line(&self, refused: usize, not_understood: usize, is_fused: bool) -> String {
        let (problems, (compared, before, after)) =
            (count(self.keys.len() as u32, "distinct problem"), self.compared);
        let mut parts = vec![format!(
            "{}, {problems}, {} in all",
            count(self.regions, "region"),
            count(self.ops, "op")
        )];
        parts.extend((compared > 0).then(|| format!("by {}, {before} before and {after} after in the {compared} written as instructions", self.objective)));
        parts.extend((refused > 0).then(|| format!("{refused} refused")));
        let hint = if not_understood > 0 && !is_fused { " (--fuse reads more)" } else { "" };
        parts.push(format!(
            "{} that move lanes not understood{hint}",
            count(not_understood as u32, "vector operation")
        ));
        parts.join("; ")
    }
}
