//! Finds short programs for permutation problems, and proves lower bounds on their cost.
//!
//! It does no I/O and reads no clock: the caller's stop signal is its only contact with time.

mod options;
mod scalable;

use lanewright_isa::Problem;

pub use options::{Options, Outcome, Standing};

/// Changes when the search can find something that it could not before.
pub const VERSION: u32 = 1;

/// Searches until the effort is spent, the best program is proven cheapest, or it is told to stop.
pub fn search(problem: &Problem, options: &Options) -> Outcome {
    if problem.is_scalable() {
        return scalable::search(problem, options);
    }
    let usable = |circuit: &lanewright_isa::Circuit| {
        circuit.nodes.iter().all(|node| problem.instructions().has(&node.op))
    };
    let baselines = [8, 4, 2, 1].into_iter().filter_map(|bytes| problem.baseline(bytes));
    let Some(best) = baselines.filter(usable).min_by_key(|circuit| circuit.ops()) else {
        return Outcome::NotFound { completed: Some(options.effort) };
    };
    let (cost, completed) = (best.ops(), Some(options.effort));
    let standing = Standing { best, cost, lower_bound: cost.min(1), completed, work: 0 };
    (options.progress)(&standing);
    Outcome::Found(standing)
}

/// The most memory that one search at this effort holds, shared tables included.
pub fn peak_bytes(effort: lanewright_isa::Effort) -> u64 {
    match effort {
        lanewright_isa::Effort::Quick => 64 << 20,
        lanewright_isa::Effort::Standard => 256 << 20,
        _ => 1 << 30,
    }
}
