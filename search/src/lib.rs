//! Finds short programs for permutation problems, and proves lower bounds on their cost.
//!
//! It does no I/O and reads no clock: the caller's stop signal is its only contact with time.
//!
//! ```
//! use lanewright_isa::{Effort, Question, Request};
//! use lanewright_search::{Options, Outcome, search};
//!
//! let request = Request::from_json(r#"{"target": "aie2p", "element": "i16", "mask": [1, 0, 1]}"#)?;
//! let question = Question::new(&request)?;
//! let Outcome::Found(found) = search(question.problem(), &Options::new(Effort::Quick)) else {
//!     panic!("the full instruction set always has a program");
//! };
//! assert_eq!((found.cost, found.lower_bound), (1, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod algebra;
mod beam;
mod bit_moves;
mod board;
mod bounds;
mod campaign;
mod cones;
mod content;
mod cover;
mod exact;
mod frame;
mod graft;
mod lookups;
mod lowering;
mod machine;
mod meter;
mod moves;
mod network;
mod options;
mod pairs;
mod parts;
mod plan;
mod record;
mod refit;
mod riffles;
mod run_time;
mod scalable;
mod simd;
mod solver;
mod splitting;
mod tables;
mod task;
mod tidy;
mod view;
mod widening;
mod windows;

use lanewright_isa::Problem;

pub use options::{Options, Outcome, Standing};
pub use refit::{may_refit, refit};
pub use simd::Simd;

/// Changes when the search can find something that it could not before.
pub const VERSION: u32 = 1;

/// Searches until the effort is spent, the best program is proven cheapest, or it is told to stop.
pub fn search(problem: &Problem, options: &Options) -> Outcome {
    if problem.run_time().is_some() {
        return run_time::search(problem, options);
    }
    if problem.is_scalable() {
        return scalable::search(problem, options);
    }
    campaign::run(problem, options)
}

/// The most memory that one search at this effort holds, shared tables included.
pub fn peak_bytes(effort: lanewright_isa::Effort) -> u64 {
    match effort {
        lanewright_isa::Effort::Quick => 64 << 20,
        lanewright_isa::Effort::Standard => 256 << 20,
        _ => 1 << 30,
    }
}
