//! Targets, permutation problems, and the programs that solve them.
//!
//! A [`Request`] is what a caller writes. Validated, it is a [`Question`], in the caller's terms,
//! which holds a [`Problem`]: the same thing as a map of bytes, shared by every spelling.
//! A [`Circuit`] is a solution over single registers, and a [`Program`] is its written form.
//!
//! ```
//! use lanewright_isa::{Question, Request};
//!
//! let request = Request::from_json(r#"{"target": "aie2p", "element": "i16", "mask": [1, 0, 1]}"#)?;
//! let question = Question::new(&request)?;
//! let baseline = question.baseline();
//! assert_eq!(baseline.ops(), 3);
//! assert!(question.problem().replay(&baseline).is_ok());
//! # Ok::<(), lanewright_isa::RequestError>(())
//! ```

pub mod aarch64;
pub mod aie;
mod architecture;
mod baseline;
mod cancel;
mod circuit;
mod cost;
mod element;
mod error;
mod instruction_set;
mod key;
mod lane;
mod layout;
mod loops;
mod masks;
mod op;
mod order;
mod problem;
mod program;
mod question;
mod reliance;
mod repertoire;
mod replay;
mod request;
mod routing;
mod run_time;
mod searches;
mod shape;
mod source_list;
mod spans;
mod target;
mod wide;

pub use cancel::{Cancellation, checkpoint};
pub use circuit::{Circuit, Node, Value};
pub use cost::{Bundle, Cost, Instruction, Schedule};
pub use element::{Carrier, Element};
pub use error::{RequestError, RequestFault};
pub use instruction_set::{InstructionSet, Profile};
pub use key::Key;
pub use lane::Lane;
pub use layout::Layout;
pub use loops::{Address, Loops, Miswired, Nest};
pub use masks::MAX_LANES;
pub use op::{Op, Pick, SelectMask};
pub use order::{Arrangement, Freedom};
pub use problem::{Byte, Limits, MAX_REGISTERS, Problem};
pub use program::{Program, ProgramError, Sources, Step};
pub use question::{Question, SourceRegister};
pub use repertoire::{Move, Repertoire};
pub use replay::Mismatch;
pub use request::{CacheUse, Effort, Form, Format, Objective, OnMiss, Order, Request, from_json};
pub use routing::{BytePlace, RoutedByte, RoutedResult, RoutedValue, Routing};
pub use run_time::{Amount, Arithmetic, Case, Gathered, Parameter, RunTimeShapes};
pub use shape::ShapeName;
pub use source_list::{Source, SourceList};
pub use spans::Spans;
pub use target::{Family, Target, TargetName};
pub use wide::{Assembly, Tiling};
