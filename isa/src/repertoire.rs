//! An instruction set as a search sees it: byte maps, with no target's names in the way.

use crate::aie::instructions::{self, SCALAR_BITS};
use crate::aie::semantics;
use crate::{Carrier, InstructionSet, Op, Pick};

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
    /// In order of preference. Two of them may have the same map.
    pub moves: Vec<Move>,
    /// The narrowest lane that a select can take from either operand, if there is a select.
    pub select_bytes: Option<usize>,
    /// Makes a register of zeros from no operand.
    pub zero: Option<Op>,
}

impl InstructionSet {
    pub fn repertoire(&self) -> Repertoire {
        let target = self.target();
        let describe = |(op, operands): (Op, usize)| {
            let into_accumulator = match op {
                Op::Shuffle { mode, .. } => {
                    Some(Op::Shuffle { mode, into: Some(Carrier::Accumulator) })
                }
                _ => None,
            };
            Some(Move {
                operands,
                picks: op.picks(target, operands)?,
                unconfirmed: semantics::unconfirmed(&op, target).map_or(0, |(bytes, _)| bytes),
                into_accumulator: into_accumulator.filter(|op| self.has(op)),
                op,
            })
        };
        let moves = instructions::fixed_moves(target).into_iter().filter(|(op, _)| self.has(op));
        let has_select =
            |&bits: &u8| instructions::select(bits, 0, 0).is_some_and(|op| self.has(&op));
        Repertoire {
            register_bytes: target.register_bytes(),
            moves: moves.filter_map(describe).collect(),
            select_bytes: SCALAR_BITS
                .into_iter()
                .find(has_select)
                .map(|bits| usize::from(bits / 8)),
            zero: self.byte_splat(0),
        }
    }

    /// A select that takes the bytes in `first` from its first operand, and those in `second` from
    /// its second; each has one bit a byte. Wide lanes come first, since their masks are short.
    pub fn select(&self, first: u64, second: u64) -> Option<Op> {
        let selects = SCALAR_BITS.into_iter().rev();
        selects.filter_map(|bits| instructions::select(bits, first, second)).find(|op| self.has(op))
    }

    /// A splat that puts `byte` in every byte.
    pub fn byte_splat(&self, byte: u8) -> Option<Op> {
        let splat =
            |bits: u8| Op::Splat { bits, value: u32::from_le_bytes([byte; 4]) >> (32 - bits) };
        SCALAR_BITS.into_iter().map(splat).find(|op| self.has(op))
    }
}
