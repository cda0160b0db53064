//! What callers write: a [`Request`], its checks, and the way back from a problem.
//!
//! ```
//! use lanewright_ir::Question;
//! use lanewright_request::Request;
//!
//! let request = Request::from_json(r#"{"target": "aie2p", "element": "i16", "mask": [1, 0, 1]}"#)?;
//! let question = Question::try_from(&request)?;
//! let baseline = question.baseline();
//! assert_eq!(baseline.ops(), 3);
//! assert!(question.problem().replay(&baseline).is_ok());
//! # Ok::<(), lanewright_ir::RequestError>(())
//! ```

mod canonical;
mod layout;
mod loops;
mod masks;
mod parameters;
mod question;
mod request;
mod run_time;
mod scalable;
mod shape;
mod source_list;
mod target_name;

pub use lanewright_ir::json::from_json;
pub use layout::Layout;
pub use masks::MAX_LANES;
pub use request::{CacheUse, Form, OnMiss, Order, Request};
pub use source_list::{Source, SourceList};
pub use target_name::TargetName;
