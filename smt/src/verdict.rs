//! What the solver can say: proven, refuted, or neither.

use lanewright_ir::{Circuit, Key, ProgramError};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// How a program was shown to be right for every input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Proof {
    /// Always `equivalent`.
    pub result: String,
    pub method: String,
    /// The solver's name and version.
    pub solver: String,
}

impl Proof {
    /// The record of a proof. It is only a description: [`Proven`] is the evidence.
    pub fn new(method: impl Into<String>, solver: impl Into<String>) -> Self {
        Self { result: "equivalent".to_owned(), method: method.into(), solver: solver.into() }
    }
}

/// A circuit that Z3 has proven. Only [`prove`](crate::prove) makes one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proven {
    pub(crate) key: Key,
    pub(crate) circuit: Circuit,
    pub(crate) proof: Proof,
}

impl Proven {
    /// The key of the problem that it solves.
    pub fn key(&self) -> Key {
        self.key
    }

    /// In canonical terms.
    pub fn circuit(&self) -> &Circuit {
        &self.circuit
    }

    pub fn proof(&self) -> &Proof {
        &self.proof
    }
}

/// The first lane that is wrong for some input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("lane {lane} of result {result_index} should hold {wanted}, but holds {got}")]
pub struct Refutation {
    /// Which of the request's `results` has the lane; 0 for a single mask.
    pub result_index: usize,
    pub lane: usize,
    /// What the lane should hold, in words.
    pub wanted: String,
    /// What it holds, in words.
    pub got: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotProven {
    #[error(transparent)]
    IllFormed(#[from] ProgramError),
    #[error(transparent)]
    Refuted(#[from] Refutation),
    /// Neither proven nor refuted, for the reason given.
    #[error("Z3 gave no verdict: {0}")]
    Unknown(String),
}
