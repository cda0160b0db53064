//! An instruction set as a search sees it: byte maps, with no target's names in the way.

use crate::{Carrier, InstructionSet, Op, Pick, Problem};

/// An instruction with a fixed byte map.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Move {
    pub op: Op,
    /// 1 or 2.
    pub operands: usize,
    pub picks: Vec<Pick>,
    /// The result bytes whose meaning is unconfirmed on hardware, one bit each.
    pub unconfirmed: u64,
    /// The same move writing an accumulator, if it can.
    pub into_accumulator: Option<Op>,
}

/// What an instruction set can do to bytes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Repertoire {
    pub register_bytes: usize,
    /// The carrier that its moves work on.
    pub carrier: Carrier,
    /// In order of preference. Two of them may have the same map.
    pub moves: Vec<Move>,
    /// The narrowest lane that a select can take from either operand, if there is a select.
    pub select_bytes: Option<usize>,
    /// Makes a register of zeros from no operand.
    pub zero: Option<Op>,
    /// The most tables of one [lookup](InstructionSet::lookup), or 0 if there is none.
    pub lookup_registers: usize,
    /// The same for a merging lookup.
    pub merging_lookup_registers: usize,
    /// If programs can also move bytes on another carrier, the fewest ops that such a program
    /// has. Exhausting this repertoire proves no higher bound.
    pub detour_ops: Option<u32>,
    pub(crate) instructions: InstructionSet,
}

impl Repertoire {
    /// A select on its carrier that takes the bytes in `first` from its first operand, and those in
    /// `second` from its second; each has one bit a byte. Other bytes go to making its mask cheap.
    pub fn select(&self, first: u64, second: u64) -> Option<Op> {
        let set = &self.instructions;
        set.target().architecture().select(set, self.carrier, first, second)
    }
}

impl Problem {
    /// What its instruction set can do to its sources.
    pub fn repertoire(&self) -> Repertoire {
        self.target().architecture().repertoire(&self.instructions, self.source_carrier)
    }
}

impl InstructionSet {
    /// What it can do to vectors.
    pub fn repertoire(&self) -> Repertoire {
        self.target().architecture().repertoire(self, Carrier::Vector)
    }

    /// [`Repertoire::select`], for vectors.
    pub fn select(&self, first: u64, second: u64) -> Option<Op> {
        self.target().architecture().select(self, Carrier::Vector, first, second)
    }

    /// A lookup whose result byte i is byte `indices[i]` of its tables laid end to end, or anything
    /// for `None`. Index 255 gives zero; or, `merging`, byte i of an operand before the tables.
    pub fn lookup(&self, tables: usize, merging: bool, indices: &[Option<u8>]) -> Option<Op> {
        let target = self.target();
        target.architecture().lookup(target, tables, merging, indices).filter(|op| self.has(op))
    }
}
