//! What each AIE instruction does to bytes, and which of that is unconfirmed on hardware.

use super::modes::{first_unconfirmed_byte, shuffle_modes};
use crate::{Op, Pick, Target};

/// Bytes of its first operand that `shift_align` skips at step 3.
pub(crate) const ALIGN_SKIP: u8 = 16;

pub(crate) fn picks(op: &Op, target: Target, operands: usize) -> Option<Vec<Pick>> {
    let width = target.register_bytes();
    let joined = |index: usize| match index / width {
        operand if operand < operands => {
            Pick::Operand { operand: operand as u8, byte: (index % width) as u8 }
        }
        _ => Pick::Unknown,
    };
    let shuffled = |mode: u8, byte: usize| -> usize {
        shuffle_modes(target)[usize::from(mode)].bytes[byte].into()
    };
    let spread = |bits: u8, lane: u8, byte: usize| {
        let lane_bytes = usize::from(bits / 8);
        usize::from(lane) * lane_bytes + byte % lane_bytes
    };
    let pick = |byte: usize| {
        Some(match *op {
            Op::Shuffle { mode, .. } => joined(shuffled(mode, byte)),
            Op::Shift { bytes } => joined(byte + usize::from(bytes)),
            Op::ShiftAlign { bytes, .. } => match byte + usize::from(bytes) {
                index if index < width => joined(byte + usize::from(ALIGN_SKIP)),
                index => joined(index),
            },
            Op::Select { bits, mask } => {
                let operand = (mask.0 >> (byte / usize::from(bits / 8))) as usize & 1;
                joined(operand * width + byte)
            }
            Op::Broadcast { bits, lane } => joined(spread(bits, lane, byte)),
            Op::BroadcastShuffle { bits, lane, mode } => match shuffled(mode, byte) {
                index if index < width => joined(spread(bits, lane, index)),
                _ => Pick::Unknown,
            },
            Op::Splat { bits, value } => {
                Pick::Constant(value.to_le_bytes()[byte % usize::from(bits / 8)])
            }
            Op::ToVector {} | Op::ToAccumulator {} => joined(byte),
            _ => return None,
        })
    };
    (0..width).map(pick).collect()
}

/// The result bytes of `op` whose meaning is unconfirmed, one bit each, and the reason.
pub(crate) fn unconfirmed(op: &Op, target: Target) -> Option<(u64, String)> {
    match *op {
        Op::Shuffle { mode, .. } | Op::BroadcastShuffle { mode, .. } => {
            let first = first_unconfirmed_byte(target, mode)?;
            let reason = format!(
                "bytes {first}-63 of shuffle mode {mode} follow its naming rule, \
                 but no measurement on {target} confirms them"
            );
            Some((u64::MAX << first, reason))
        }
        Op::ShiftAlign { .. } => {
            Some((u64::MAX, "the meaning of shift_align comes from an emulator".to_owned()))
        }
        _ => None,
    }
}
