//! The only code that can show that no shorter program exists.

pub(crate) mod counting;
pub(crate) mod exhaustion;
