//! Finds short programs for permutation problems, and proves lower bounds on their cost.
//!
//! It does no I/O and reads no clock: the caller's stop signal is its only contact with time.
//!
//! ```
//! use lanewright_ir::{Effort, Question};
//! use lanewright_request::Request;
//! use lanewright_search::{Options, Outcome, search};
//!
//! let request = Request::from_json(r#"{"target": "aie2p", "element": "i16", "mask": [1, 0, 1]}"#)?;
//! let question = Question::try_from(&request)?;
//! let Outcome::Found(found) = search(question.problem(), &Options::new(Effort::Quick)) else {
//!     panic!("the full instruction set always has a program");
//! };
//! assert_eq!((found.cost, found.lower_bound), (1, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bounds;
mod campaign;
mod cones;
mod factoring;
mod frame;
mod lookups;
mod lowering;
mod methods;
mod mixed;
mod model;
mod options;
mod ranking;
mod refit;
mod run_time;
mod scalable;
mod sketch_campaign;

use lanewright_ir::Problem;

pub use bounds::entropy::entropy_bound;
pub use model::simd::Simd;
pub use options::{Options, Outcome, Standing};
pub use refit::{may_refit, refit};

/// Changes when the search can find something that it could not before.
pub const VERSION: u32 = 2;

/// Searches until the effort is spent, the best program is proven cheapest, or it is told to stop.
pub fn search(problem: &Problem, options: &Options) -> Outcome {
    if problem.run_time().is_some() {
        return run_time::search(problem, options, search);
    }
    if let Some(unmixed) = problem.unmixed() {
        return mixed::search(problem, &unmixed, options, search);
    }
    if problem.is_scalable() {
        return scalable::search(problem, options);
    }
    campaign::run(problem, options)
}

/// The most memory that one search at this effort holds, shared tables included.
pub fn peak_bytes(effort: lanewright_ir::Effort) -> u64 {
    match effort {
        lanewright_ir::Effort::Quick => 64 << 20,
        lanewright_ir::Effort::Standard => 256 << 20,
        _ => 1 << 30,
    }
}
