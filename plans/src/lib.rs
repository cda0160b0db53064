//! How a request splits into problems that one search takes, and how their programs join.

mod order;
mod searches;
mod wide;

pub use order::{Arrangement, Freedom};
pub use searches::searches;
pub use wide::bound::counted_bound;
pub use wide::{Assembly, Tiling};
