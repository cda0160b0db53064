//! Reserves a function's stack frame, and gives it back. The stack grows upward, so the frame is
//! the bytes just below the raised `sp`.

use super::machine::{Generation, MachineOp, Operand, Register, Unit};
use super::timeline::Timeline;

/// The instructions that move `sp` by that many bytes, up if `sign` is 1 and down if it is -1.
fn adjustments(generation: Generation, bytes: u32, sign: i32) -> impl Iterator<Item = MachineOp> {
    let (mnemonic, unit, furthest) = match generation {
        Generation::Aie2 => ("padda", Unit::Lda, (1 << 17) - 64),
        Generation::Aie2p => ("paddxm", Unit::Long, (1 << 18) - 64),
    };
    (0..bytes).step_by(furthest as usize).map(move |done| {
        let distance = sign * (bytes - done).min(furthest).cast_signed();
        MachineOp::new(mnemonic, unit, &[Operand::Fixed("[sp]"), Operand::Immediate(distance)])
    })
}

/// The frame's size is known only once the code is, so this goes in front of finished code.
pub(super) fn reserve(entry: &mut Timeline, bytes: u32) {
    adjustments(entry.generation, bytes, 1).for_each(|adjustment| entry.prepend(adjustment));
}

/// Follows the last access to the frame.
pub(super) fn release(exit: &mut Timeline, bytes: u32) {
    for adjustment in adjustments(exit.generation, bytes, -1) {
        exit.hoist_to(exit.free_from(Register::Scratch), adjustment);
    }
}
