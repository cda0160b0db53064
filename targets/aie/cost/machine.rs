//! Machine instructions: their operands, issue slots, latencies and sizes.

use std::ops::Range;

use lanewright_ir::Target;

use crate::aie::AIE2;

/// The generations differ in encodings and in what a register may be used for. AIE2PS has the
/// registers of AIE2P, and is costed as it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Generation {
    Aie2,
    Aie2p,
}

impl From<Target> for Generation {
    fn from(target: Target) -> Self {
        if target == AIE2 { Self::Aie2 } else { Self::Aie2p }
    }
}

/// Something that instructions read and write. Vector and accumulator registers are numbered as
/// the allocator sees them, and get their real names only when printed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Register {
    Vector(u32),
    Accumulator(u32),
    Scalar(u32),
    Pointer(u32),
    /// `dj0` and so on, which hold offsets from pointers.
    Offset(u32),
    /// `m0`, which moves a pointer.
    Modifier,
    /// `s0` to `s3`, for the steps of `vshift.align`.
    Step(u32),
    /// The control register that `vunpack` reads: its sign on AIE2, and its size after.
    Unpacking,
    /// The memory that holds spilled values.
    Scratch,
}

pub(super) const RESULT_POINTER: u32 = 0;
pub(super) const SOURCE_POINTER: u32 = 1;
pub(super) const SCRATCH_POINTER: u32 = 2;
/// It points at the operands that gathers have spilled. Loops have no gathers.
pub(super) const GATHER_POINTER: u32 = 3;
/// The rest are callee-saved.
pub(super) const POINTERS: u32 = 6;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operand {
    Whole(Register),
    /// The low or high 256 bits of a register.
    Half(Register, u32),
    /// A scalar register and the next one.
    Pair(u32),
    Immediate(i32),
    /// A pointer register and an offset in bytes.
    Address(u32, i32),
    /// A pointer register and an offset register.
    Indexed(u32, u32),
    /// A pointer register that the instruction changes.
    Moved(u32),
    /// The start of the block of that number.
    Label(usize),
    Fixed(&'static str),
}

pub(super) const BOTH_HALVES: Range<usize> = 0..2;

impl Operand {
    /// Each step has a register of its own.
    pub(super) fn step(step: u8) -> Self {
        Self::Whole(Register::Step(u32::from(step + 1) % 4))
    }

    pub(super) fn scalar(number: u32) -> Self {
        Self::Whole(Register::Scalar(number))
    }

    /// One register of a pair.
    pub(super) fn word(self, word: u8) -> Self {
        let Self::Pair(low) = self else { unreachable!("a predicate is in a pair") };
        Self::scalar(low + u32::from(word))
    }

    /// The halves of its registers that it names. Each half has a timing of its own.
    fn halves(self) -> Range<usize> {
        match self {
            Self::Half(_, half) => half as usize..half as usize + 1,
            _ => BOTH_HALVES,
        }
    }

    pub(super) fn registers(self) -> [Option<Register>; 2] {
        match self {
            Self::Whole(register) | Self::Half(register, _) => [Some(register), None],
            Self::Pair(low) => [low, low + 1].map(|number| Some(Register::Scalar(number))),
            Self::Address(pointer, _) | Self::Moved(pointer) => {
                [Some(Register::Pointer(pointer)), None]
            }
            Self::Indexed(pointer, offset) => {
                [Some(Register::Pointer(pointer)), Some(Register::Offset(offset))]
            }
            Self::Immediate(_) | Self::Label(_) | Self::Fixed(_) => [None, None],
        }
    }
}

/// A set of issue slots.
pub(super) type Slots = u8;
const LDA: Slots = 1;
const LDB: Slots = 2;
const ST: Slots = 4;
pub(super) const ALU: Slots = 8;
const MV: Slots = 16;
/// Set beside `ALU` and `MV` when one long instruction fills both.
pub(super) const LONG: Slots = 32;

/// How an instruction issues.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    /// A vector operation, which can read the one before it through the bypass.
    Permute,
    /// `vextbcstshfl`, which cannot.
    Fused,
    /// A vector operation that writes scalars.
    Compare,
    /// `vunpack`, which goes down the pipeline of a load, and reads its operands at its end.
    Unpack,
    Load,
    Store,
    Lda,
    Alu,
    /// A scalar instruction in the slot of the vector operations.
    Move,
    Long,
    /// A conditional jump, which has delay slots as `ret` does.
    Branch,
}

impl Unit {
    pub(super) fn slots(self) -> Slots {
        match self {
            Self::Permute | Self::Fused | Self::Compare | Self::Move => MV,
            Self::Load | Self::Lda => LDA,
            Self::Unpack => LDB,
            Self::Store => ST,
            Self::Alu => ALU,
            Self::Long | Self::Branch => ALU | MV | LONG,
        }
    }

    pub(super) fn slot_name(self) -> &'static str {
        match self.slots() {
            LDA => "lda",
            LDB => "ldb",
            ST => "st",
            ALU => "alu",
            MV => "mv",
            _ => "lng",
        }
    }

    pub(super) fn latency(self) -> u32 {
        match self {
            Self::Permute | Self::Fused | Self::Compare => 2,
            Self::Load | Self::Unpack => 7,
            _ => 1,
        }
    }
}

/// The size of a bundle, or `None` if no format is modelled for those slots.
pub(super) fn bundle_bytes(generation: Generation, slots: Slots) -> Option<u32> {
    let filled = slots & !LONG;
    match filled.count_ones() {
        0 => Some(2),
        1 => Some(4),
        2 if filled == ST | MV => Some(8),
        2 if slots == ALU | MV && generation == Generation::Aie2 => Some(8),
        2 => Some(6),
        3 => Some(10),
        _ => None,
    }
}

const MAX_OPERANDS: usize = 5;

/// One machine instruction. Its first operand is what it writes, unless it stores or jumps.
#[derive(Clone, Copy)]
pub(super) struct MachineOp {
    pub mnemonic: &'static str,
    pub unit: Unit,
    operands: [Operand; MAX_OPERANDS],
    count: usize,
    /// The circuit's node that it carries out.
    pub node: Option<usize>,
}

impl MachineOp {
    pub(super) fn new(mnemonic: &'static str, unit: Unit, given: &[Operand]) -> Self {
        let mut operands = [Operand::Fixed(""); MAX_OPERANDS];
        operands[..given.len()].copy_from_slice(given);
        Self { mnemonic, unit, operands, count: given.len(), node: None }
    }

    pub(super) fn carrying_out(self, node: usize) -> Self {
        Self { node: Some(node), ..self }
    }

    pub(super) fn ret() -> Self {
        Self::new("ret", Unit::Alu, &[Operand::Fixed("lr")])
    }

    /// The two ways to copy a scalar register.
    pub(super) fn copies(to: u32, from: u32) -> [Self; 2] {
        let (to, from) = (Operand::scalar(to), Operand::scalar(from));
        [Self::new("or", Unit::Alu, &[to, from, from]), Self::new("mov", Unit::Move, &[to, from])]
    }

    pub(super) fn operands(&self) -> &[Operand] {
        &self.operands[..self.count]
    }

    fn spills(&self) -> bool {
        matches!(self.operands[1], Operand::Address(SCRATCH_POINTER, _) | Operand::Indexed(..))
    }

    pub(super) fn for_each_read(&self, mut visit: impl FnMut(Register, Range<usize>)) {
        let written = usize::from(!matches!(self.unit, Unit::Store | Unit::Branch));
        for operand in &self.operands()[written..] {
            operand
                .registers()
                .into_iter()
                .flatten()
                .for_each(|register| visit(register, operand.halves()));
        }
        if self.unit == Unit::Unpack {
            visit(Register::Unpacking, BOTH_HALVES);
        }
        if self.unit == Unit::Load && self.spills() {
            visit(Register::Scratch, BOTH_HALVES);
        }
    }

    pub(super) fn for_each_write(&self, mut visit: impl FnMut(Register, Range<usize>)) {
        let written = match self.unit {
            Unit::Store if self.spills() => Operand::Whole(Register::Scratch),
            Unit::Store | Unit::Branch => return,
            _ => self.operands[0],
        };
        written
            .registers()
            .into_iter()
            .flatten()
            .for_each(|register| visit(register, written.halves()));
    }
}
