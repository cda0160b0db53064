//! The AIE instructions as byte maps. They all work on vectors.

use super::instructions::{self, SCALAR_BITS};
use super::semantics;
use crate::{Carrier, InstructionSet, Move, Op, Repertoire};

pub(super) fn of(set: &InstructionSet) -> Repertoire {
    let target = set.target();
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
            into_accumulator: into_accumulator.filter(|op| set.has(op)),
            op,
        })
    };
    let moves = instructions::fixed_moves(target).into_iter().filter(|(op, _)| set.has(op));
    let has_select = |&bits: &u8| instructions::select(bits, 0, 0).is_some_and(|op| set.has(&op));
    Repertoire {
        register_bytes: target.register_bytes(),
        moves: moves.filter_map(describe).collect(),
        select_bytes: SCALAR_BITS.into_iter().find(has_select).map(|bits| usize::from(bits / 8)),
        zero: set.byte_splat(0),
        carrier: Carrier::Vector,
        lookup_registers: 0,
        merging_lookup_registers: 0,
        detour_ops: None,
        instructions: set.clone(),
    }
}

/// Wide lanes come first, since their masks are short.
pub(super) fn select(set: &InstructionSet, first: u64, second: u64) -> Option<Op> {
    let selects = SCALAR_BITS.into_iter().rev();
    selects.filter_map(|bits| instructions::select(bits, first, second)).find(|op| set.has(op))
}

impl InstructionSet {
    /// A splat that puts `byte` in every byte.
    pub fn byte_splat(&self, byte: u8) -> Option<Op> {
        let splat =
            |bits: u8| Op::Splat { bits, value: u32::from_le_bytes([byte; 4]) >> (32 - bits) };
        SCALAR_BITS.into_iter().map(splat).find(|op| self.has(op))
    }
}
