//! A proven program for a canonical problem, and what is known about it.

use serde::{Deserialize, Serialize};
use std::sync::Arc;
use utoipa::ToSchema;

use lanewright_ir::{Circuit, Effort, Key, Problem};
use lanewright_smt::{Proof, Proven};

use crate::store::{Claims, Entry};

/// Whether a cheaper program can exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    /// The cost equals the lower bound.
    Optimal,
    BestKnown,
}

impl Status {
    pub(crate) fn of(cost: u32, lower_bound: u32) -> Self {
        if cost == lower_bound { Self::Optimal } else { Self::BestKnown }
    }
}

/// One distinct part of a wide program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Tile {
    pub key: String,
    pub source_registers: usize,
    pub result_registers: usize,
    /// How often the program holds it.
    pub uses: usize,
    pub ops: u32,
    /// Absent if the tile was not searched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
}

/// It comes only from a proof or from the store, which replays what it reads.
#[derive(Clone, Debug)]
pub(crate) struct Solution {
    pub key: Key,
    pub problem: Problem,
    pub circuit: Circuit,
    /// By the problem's objective.
    pub cost: u32,
    pub proof: Proof,
    pub claims: Claims,
    pub stored: bool,
    /// What it was joined from, if the problem is wide.
    pub tiles: Vec<Tile>,
}

/// A solution, and how one caller came by it.
#[derive(Clone, Debug)]
pub(crate) struct Solved {
    pub solution: Arc<Solution>,
    pub cached: bool,
    /// False if the search was cut short of the caller's effort.
    pub complete: bool,
}

impl Solution {
    pub fn proven(problem: &Problem, proven: &Proven, cost: u32, claims: Claims) -> Self {
        let (circuit, proof) = (proven.circuit().clone(), proven.proof().clone());
        Self {
            key: proven.key(),
            problem: problem.clone(),
            circuit,
            cost,
            proof,
            claims,
            stored: false,
            tiles: Vec::new(),
        }
    }

    pub fn is_optimal(&self) -> bool {
        self.claims.lower_bound == self.cost
    }

    /// Whether a search at that effort has nothing to add.
    pub fn satisfies(&self, effort: Effort) -> bool {
        self.is_optimal() || self.claims.cover(effort)
    }

    /// A rough count of the bytes that it holds.
    pub fn weight(&self) -> usize {
        let wanted = self.problem.results().map(size_of_val).sum::<usize>();
        size_of::<Self>() + wanted + 128 * self.circuit.nodes.len() + 256
    }
}

impl From<Entry> for Solution {
    fn from(entry: Entry) -> Self {
        let Entry { key, problem, circuit, cost, proof, claims, .. } = entry;
        Self { key, problem, circuit, cost, proof, claims, stored: true, tiles: Vec::new() }
    }
}

impl Solved {
    pub fn cached(solution: Arc<Solution>) -> Self {
        Self { solution, cached: true, complete: true }
    }

    pub fn searched(solution: Arc<Solution>, effort: Effort) -> Self {
        Self { complete: solution.satisfies(effort), solution, cached: false }
    }
}
