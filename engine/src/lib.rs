//! The one path from a request to a proven answer, for every interface.
//!
//! ```text
//! request: validate, plan, render
//!   trial: solve the plan's drafts, and pick the cheapest
//!     entrant: solve one draft's parts
//!       wide: cut a part into tiles, and join them
//!         solve: the cache, else a search within the deadline
//!           search: search, replay, prove, store
//! ```
//!
//! Each of those modules adds methods to [`Engine`], and calls only those below it.

mod answer;
mod cache;
mod caller;
mod engine;
mod entrant;
mod error;
#[cfg(feature = "fault-injection")]
mod faults;
mod flight;
mod limits;
mod memory;
mod pool;
mod recheck;
mod reopen;
mod request;
mod search;
mod settings;
mod solution;
mod solve;
pub mod store;
mod terms;
mod trial;
mod verify;
mod wide;

pub use answer::{Answer, Loop, Versions};
pub use caller::{Caller, Progress};
pub use engine::Engine;
pub use error::{Error, ErrorCode};
pub use pool::blocking;
pub use recheck::proven_if_needed;
pub use settings::EngineSettings;
pub use solution::{Status, Tile};
pub use verify::{Candidate, Verdict};
