//! Permutation problems, the programs that solve them, and what a target must supply.
//!
//! A [`Question`] is a valid request in the caller's terms. It holds a [`Problem`]: the same thing
//! as a map of bytes, shared by every spelling. A [`Circuit`] is a solution over single registers,
//! and a [`Program`] is its written form.

mod amount;
mod baseline;
mod byte;
mod cancel;
mod choices;
mod circuit;
mod constructed;
mod cost;
mod demand;
mod element;
mod error;
mod halves;
mod instruction_set;
pub mod json;
mod key;
pub mod label;
mod lane;
mod loops;
mod mixed;
mod op;
mod problem;
mod program;
mod question;
pub mod recipes;
mod repertoire;
mod replay;
mod routing;
mod run_time;
mod select_mask;
pub mod shape;
mod sources;
mod spans;
mod target;
mod template;

pub use amount::{Amount, Arithmetic, canonical_name};
pub use baseline::Baseline;
pub use byte::{Byte, Mismatch, whole_lane};
pub use cancel::{Cancellation, checkpoint};
pub use choices::{Effort, Format, Objective, Profile, is_default};
pub use circuit::{Circuit, Node, SharedSteps, Value};
pub use cost::{Bundle, Cost, CostModel, MachineInstruction, Schedule, peak_live};
pub use element::{Carrier, Element};
pub use error::{RequestError, RequestFault, choices};
pub use instruction_set::{Catalogue, InstructionSet};
pub use key::Key;
pub use label::Label;
pub use lane::Lane;
pub use loops::{Address, Loops, Miswired, Nest, Outline};
pub use op::{Op, Operation, Pick, PlainData};
pub use problem::{Limits, Problem};
pub use program::{Action, AnyOp, FreeOp, Program, ProgramError, Step};
pub use question::Question;
pub use recipes::Recipes;
pub use repertoire::{Conversion, Move, Moves, Repertoire};
pub use routing::{BytePlace, RoutedByte, RoutedResult, RoutedValue, Routing};
pub use run_time::{Case, Gathered, Parameter, RunTimeShapes};
pub use select_mask::SelectMask;
pub use shape::ShapeName;
pub use sources::{MAX_REGISTERS, SourceRegister, Sources};
pub use spans::Spans;
pub use target::{Family, Hardware, Target};
pub use template::{Field, Instance, Rule, Template};
