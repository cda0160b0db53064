//! Instructions whose constant a search works out from its goal, where listing them would not do.

use crate::Pick;

/// An instruction of one or two operands, with its immediate or its table left open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    /// Names it to [`Moves::instantiate`](crate::Moves::instantiate).
    pub id: usize,
    /// Not counting the one that a merging write mask keeps.
    pub operands: usize,
    /// No two share a byte. A byte that none has is of no use.
    pub fields: Vec<Field>,
    pub rule: Rule,
    /// The lane that one bit of its write mask governs, if it takes one.
    pub mask_bytes: Option<usize>,
    /// Whether unwritten lanes come from a further operand, before the others. If not, they are zero.
    pub merges: bool,
    /// How many bytes it writes. It clears the rest, with a write mask too.
    pub width: usize,
    /// Its throughput when it is all that a loop does.
    pub weight: u32,
    /// The size of the table that it reads.
    pub table_bytes: usize,
}

/// Result bytes that one part of the constant moves together, all by the same distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub bytes: u64,
    /// The places in each operand from which the first of those bytes can come.
    pub reach: [u64; 2],
    /// Whether it can be zeros instead.
    pub clears: bool,
}

/// What an instruction that computes needs, to be a mere move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Always,
    /// A bitwise or: the other operand's byte is zero.
    Disjoint,
    /// A saturating pack of lanes that wide: the lane's high half is zero.
    Pack(usize),
    /// The same, signed: the operand is a [`SignShift`](Self::SignShift) of such lanes, or the top
    /// byte of the low half is zero too.
    SignedPack(usize),
    /// It fills at least the high half of each lane that wide with the sign of the rest.
    SignShift(usize),
}

/// A template's constant, as far as it matters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instance {
    pub template: usize,
    /// For each result byte. [`Pick::Unknown`] leaves it free.
    pub picks: Vec<Pick>,
    /// The bytes that its write mask must leave unwritten.
    pub kept: u64,
}
