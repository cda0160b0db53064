//! What a family of targets supplies. [`Target::architecture`] is the one place that picks it.

use crate::{
    Carrier, Circuit, Element, InstructionSet, Op, Pick, Problem, Profile, Repertoire, Target,
};

pub(crate) trait Architecture {
    /// Bytes in an `index` or an `offset`.
    fn index_bytes(&self) -> usize;

    /// The carriers that can hold `element`, the default first; none if the target lacks it.
    fn carriers(&self, target: Target, element: Element) -> &'static [Carrier];

    /// Every instruction variant that `without` can leave out on its own.
    fn catalogue(&self, target: Target) -> Vec<String>;

    /// What a profile leaves out, or `None` if it does not apply here.
    fn left_out_by(&self, profile: Profile, target: Target) -> Option<Vec<String>>;

    /// The catalogue entries that `op` needs.
    fn needs(&self, op: &Op) -> Vec<String>;

    /// Checks that the target has `op`, and that its constants are in range.
    fn check(&self, op: &Op, target: Target) -> Result<(), String>;

    /// See [`Op::picks`].
    fn picks(&self, op: &Op, target: Target, operands: usize) -> Option<Vec<Pick>>;

    /// What the set can do to the bytes of sources on that carrier.
    fn repertoire(&self, set: &InstructionSet, sources: Carrier) -> Repertoire;

    /// See [`Repertoire::select`].
    fn select(&self, set: &InstructionSet, carrier: Carrier, first: u64, second: u64)
    -> Option<Op>;

    /// See [`InstructionSet::lookup`].
    fn lookup(&self, _: Target, _tables: usize, _merging: bool, _: &[Option<u8>]) -> Option<Op> {
        None
    }

    /// See [`Problem::baseline`].
    fn baseline(&self, problem: &Problem, lane_bytes: usize) -> Option<Circuit>;
}
