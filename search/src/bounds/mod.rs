//! Proofs that no shorter sequence exists. No code outside this folder can make a [`Bound`].

pub(crate) mod counting;
pub(crate) mod entropy;
pub(crate) mod exhaustion;
pub(crate) mod feasibility;
pub(crate) mod sketches;
#[cfg(test)]
mod tests;

/// A proven lower bound on the steps of any sequence for a task. The default is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Bound(u32);

impl Bound {
    pub fn ops(self) -> u32 {
        self.0
    }
}
