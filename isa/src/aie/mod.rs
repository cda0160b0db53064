//! What is particular to AMD's AI Engines, AIE2 and AIE2P.

pub(crate) mod instructions;
mod modes;
pub(crate) mod semantics;

pub use modes::{ShuffleMode, shuffle_modes};
