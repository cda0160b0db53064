//! What bounds and methods both work on: labels, goals, moves, and sequences of moves.

pub(crate) mod content;
pub(crate) mod machine;
pub(crate) mod meter;
pub(crate) mod moves;
pub(crate) mod pairs;
pub(crate) mod sequence;
pub(crate) mod simd;
pub(crate) mod sketch;
pub(crate) mod tables;
pub(crate) mod task;
pub(crate) mod tidy;
pub(crate) mod view;
