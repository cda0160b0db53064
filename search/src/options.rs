//! What a caller asks of a search, and what it gets back.

use lanewright_ir::{Circuit, Effort, Problem};

use crate::model::simd::Simd;

/// How to search. Only `effort` and `stop` can change the result.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub effort: Effort,
    /// The most threads that work at once. With more than one, the callbacks run on one of them.
    pub threads: usize,
    pub simd: Simd,
    /// Polled often. Once it is true, the search returns what it has.
    pub stop: &'a (dyn Fn() -> bool + Sync),
    /// Called with the first program, and whenever the program, the bound or the effort improves.
    pub progress: &'a (dyn Fn(&Standing) + Sync),
}

impl Options<'_> {
    /// One thread, never stopped, and unwatched.
    pub fn new(effort: Effort) -> Self {
        Self { effort, threads: 1, simd: Simd::fastest(), stop: &|| false, progress: &|_| () }
    }
}

/// The best program so far, and what is proven about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
    /// In canonical terms. It has been replayed, but not yet proven.
    pub best: Circuit,
    /// Its cost by the problem's objective.
    pub cost: u32,
    /// No program in the search space costs less.
    pub lower_bound: u32,
    /// The highest effort that ran to its end.
    pub completed: Option<Effort>,
    /// Work done, in the units that efforts are budgeted in.
    pub work: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Found(Standing),
    /// No program exists in this instruction set, for the reason given.
    Infeasible(String),
    /// None was found that fits the instruction set and the limits, though one may exist.
    NotFound {
        completed: Option<Effort>,
    },
}

/// The whole search, as given to the modules that cut a problem into other problems.
pub(crate) type Search = fn(&Problem, &Options) -> Outcome;

/// Each effort's allowance of work.
pub(crate) const EFFORTS: [(Effort, u64); 3] = [
    (Effort::Quick, 10_000_000),
    (Effort::Standard, 1_000_000_000),
    (Effort::Thorough, 15_000_000_000),
];
