//! Sketches: programs of templates, whose constants are still open.
//!
//! A [walk](walk) lists the sketches of one length that could meet some goals, judging by where each
//! wanted byte can get to. A [router](router) then looks for constants that take them all there.

mod kit;
mod puzzle;
mod router;
mod shape;
mod walk;

pub(crate) use kit::{Kit, Tier};
pub(crate) use puzzle::{MOST_INPUTS, Puzzle};
pub(crate) use walk::{LONGEST, Walk};
