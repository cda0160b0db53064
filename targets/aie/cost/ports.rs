//! The register ports that instructions of different slots, or of different cycles, contend for.
//!
//! Neither the hardware nor the assembler notices two uses of a port in one cycle. The table follows
//! the llvm-aie backend's schedules. It leaves out the ports that one slot has to itself and always
//! uses at the same stage, since those cannot clash.

use super::machine::{Generation, MachineOp, Operand, Register, Unit};

/// A set of ports.
pub(super) type Ports = u16;
/// `R_WA`: how the `lda` slot writes a scalar.
const SCALAR_LOAD: Ports = 1;
/// `RS_WM`, or `L_WM` on AIE2P: how the `mv` slot writes a scalar.
const SCALAR_MOVE: Ports = 2;
/// `P_RM`: how `mov` and `st` read a scalar.
const SCALAR_READ: Ports = 4;
/// `P_WM`, `M_WM` and `DJ_WM`.
const POINTER_WRITE: Ports = 8;
const MODIFIER_WRITE: Ports = 16;
const OFFSET_WRITE: Ports = 32;
/// `CM_RM` and `CM_WM`, or `DM_RM` and `DM_WM` on AIE2P.
const ACCUMULATOR_READ: Ports = 64;
const ACCUMULATOR_WRITE: Ports = 128;
/// `W_RS`, or `QEY_RS` on AIE2P: how `vst` and `vunpack` read a vector.
const VECTOR_READ: Ports = 256;

/// The ports in which an instruction reads and writes, each with its cycles after issue.
pub(super) type Bookings = [(u32, Ports); 2];

pub(super) fn bookings(generation: Generation, instruction: &MachineOp) -> Bookings {
    use Register::{Accumulator, Modifier, Offset, Pointer, Scalar};
    let register = |at: usize| match instruction.operands().get(at) {
        Some(&(Operand::Whole(register) | Operand::Half(register, _))) => Some(register),
        _ => None,
    };
    let (first, second) = (register(0), register(1));
    let address_write = match first {
        Some(Pointer(_)) => POINTER_WRITE,
        Some(Modifier) => MODIFIER_WRITE,
        Some(Offset(_)) => OFFSET_WRITE,
        _ => 0,
    };
    let when = |holds: bool, ports: Ports| if holds { ports } else { 0 };
    let is_scalar = matches!(first, Some(Scalar(_)));
    let is_accumulator = matches!(first, Some(Accumulator(_)));
    let (reads, writes) = match instruction.unit {
        Unit::Lda | Unit::Load => (
            0,
            address_write | when(is_scalar, SCALAR_LOAD) | when(is_accumulator, ACCUMULATOR_WRITE),
        ),
        Unit::Store => (
            when(is_scalar, SCALAR_READ)
                | when(is_accumulator, ACCUMULATOR_READ)
                | when(matches!(first, Some(Register::Vector(_))), VECTOR_READ),
            0,
        ),
        Unit::Move | Unit::Long => {
            let copies = !matches!(instruction.operands()[1], Operand::Immediate(_));
            (when(copies, SCALAR_READ), SCALAR_MOVE | address_write)
        }
        Unit::Compare => (0, SCALAR_MOVE),
        Unit::Unpack => (0, VECTOR_READ),
        Unit::Permute | Unit::Fused => {
            // AIE2 has one form of `vshuffle` for both files, which holds the ports of both.
            let either = generation == Generation::Aie2 && instruction.mnemonic == "vshuffle";
            (
                when(matches!(second, Some(Accumulator(_))), ACCUMULATOR_READ),
                when(is_accumulator || either, ACCUMULATOR_WRITE),
            )
        }
        Unit::Alu | Unit::Branch => (0, 0),
    };
    [(0, reads), (instruction.unit.latency() - 1, writes)]
}
