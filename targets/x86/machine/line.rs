//! One machine instruction: its text in AT&T syntax, its size, and the registers that it uses.

use lanewright_codegen::ports::Timing;
use lanewright_ir::{Carrier, Target};

use super::step::Step;
use crate::x86::level::Level;
use crate::x86::timings::{self, Chore};

/// The local label at which lines expect their tables.
pub const TABLES_LABEL: &str = "1";
pub const ARGUMENTS: [&str; 6] = ["rdi", "rsi", "rdx", "rcx", "r8", "r9"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum File {
    Vector,
    Mask,
}

impl File {
    pub fn of(carrier: Carrier) -> Self {
        if carrier == Carrier::Predicate { Self::Mask } else { Self::Vector }
    }

    pub fn bytes(self, target: Target) -> usize {
        target.register_bytes() / if self == Self::Mask { 8 } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub file: File,
    pub number: usize,
}

impl Register {
    pub fn vector(number: usize) -> Self {
        Self { file: File::Vector, number }
    }

    /// Its name as a register of that many bytes.
    pub fn name(self, bytes: usize) -> String {
        let stem = if self.file == File::Mask { "k" } else { ["xmm", "ymm", "zmm"][bytes / 32] };
        format!("%{stem}{}", self.number)
    }
}

/// Where a pointer or a counter is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointer {
    Register(&'static str),
    Stack(usize),
}

impl Pointer {
    pub fn text(self) -> String {
        match self {
            Self::Register(name) => format!("%{name}"),
            Self::Stack(offset) => format!("{offset}(%rsp)"),
        }
    }

    /// It, as an operand of 32 bits.
    pub fn low_half(self) -> String {
        match self {
            Self::Register(name) if self.is_extended() => format!("%{name}d"),
            Self::Register(name) => format!("%e{}", &name[1..]),
            Self::Stack(_) => self.text(),
        }
    }

    /// Whether it is one of the numbered registers, which take a prefix byte.
    fn is_extended(self) -> bool {
        matches!(self, Self::Register(name) if name.ends_with(|it: char| it.is_ascii_digit()))
    }

    /// The bytes that naming it adds to an instruction.
    fn bytes(self) -> u32 {
        if let Self::Stack(offset) = self { Memory::Stack(offset).bytes(1) } else { 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Table(usize),
    Stack(usize),
    /// A general register, and an offset from it.
    Buffer(&'static str, usize),
}

impl Memory {
    fn text(self, target: Target) -> String {
        match self {
            Self::Table(number) => {
                format!("{TABLES_LABEL}f+{}(%rip)", number * target.register_bytes())
            }
            Self::Stack(offset) => format!("{offset}(%rsp)"),
            Self::Buffer(base, offset) => format!("{offset}(%{base})"),
        }
    }

    /// Its index byte and displacement. EVEX counts a short displacement in units of `scale`.
    fn bytes(self, scale: usize) -> u32 {
        let displacement = |offset: usize| match offset {
            0 => 0,
            _ if offset.is_multiple_of(scale) && offset / scale < 128 => 1,
            _ => 4,
        };
        match self {
            Self::Table(_) => 4,
            Self::Stack(offset) => 1 + displacement(offset),
            Self::Buffer(_, offset) => displacement(offset),
        }
    }

    fn has_high_base(self) -> bool {
        matches!(self, Self::Buffer(base, _) if base.as_bytes()[1].is_ascii_digit())
    }
}

#[derive(Clone, Debug)]
pub enum Line {
    Step(Step),
    Copy {
        to: Register,
        from: Register,
    },
    Load {
        to: Register,
        from: Memory,
    },
    Store {
        from: Register,
        to: Memory,
    },
    /// From `rax`.
    SetMask {
        to: Register,
    },
    /// An instruction on general registers, or with no bytes a label.
    Scalar {
        text: String,
        bytes: u32,
    },
}

impl Line {
    pub fn read_parameter(from: Pointer) -> Self {
        let bytes = 2 + u32::from(from.is_extended()) + from.bytes();
        Self::scalar(format!("movl {}, %eax", from.low_half()), bytes)
    }

    pub fn scalar(text: String, bytes: u32) -> Self {
        Self::Scalar { text, bytes }
    }

    /// A 64-bit `add`, `sub` or the like, of a constant.
    pub fn add(mnemonic: &str, amount: i64, to: Pointer) -> Self {
        let is_short = i8::try_from(amount).is_ok();
        let bytes = if is_short { 4 } else { 7 - u32::from(to == Pointer::Register("rax")) };
        Self::scalar(format!("{mnemonic} ${amount}, {}", to.text()), bytes + to.bytes())
    }

    /// At most one of the two may be on the stack.
    pub fn assign(to: Pointer, from: Pointer) -> Self {
        Self::scalar(format!("movq {}, {}", from.text(), to.text()), 3 + to.bytes() + from.bytes())
    }

    pub fn set(to: Pointer, count: usize) -> Self {
        Self::scalar(format!("movq ${count}, {}", to.text()), 7 + to.bytes())
    }

    pub fn text(&self, target: Target) -> String {
        let name = |register: &Register| register.name(target.register_bytes());
        match self {
            Self::Step(step) => step.text(target),
            Self::Copy { to, from } => {
                format!("{} {}, {}", mover(target, &[*to, *from], 'a'), name(from), name(to))
            }
            Self::Load { to, from } => {
                format!("{} {}, {}", mover(target, &[*to], 'u'), from.text(target), name(to))
            }
            Self::Store { from, to } => {
                format!("{} {}, {}", mover(target, &[*from], 'u'), name(from), to.text(target))
            }
            Self::SetMask { to } => format!("kmovq %rax, {}", name(to)),
            Self::Scalar { text, .. } => text.clone(),
        }
    }

    pub fn bytes(&self, target: Target) -> u32 {
        let is_legacy = Level::of(target) < Level::Avx2;
        match *self {
            Self::Step(ref step) => step.bytes(target),
            Self::Copy { to, from } if is_evex(target, &[to, from]) => 6,
            Self::Copy { to, from } if to.file == File::Mask => {
                4 + u32::from(target.register_bytes() > 16 && from.file == File::Mask)
            }
            Self::Copy { to, from } if is_legacy => 4 + u32::from(to.number.max(from.number) >= 8),
            Self::Copy { to, from } => 4 + u32::from(to.number.min(from.number) >= 8),
            Self::Load { to: register, from: memory }
            | Self::Store { from: register, to: memory } => {
                if is_evex(target, &[register]) {
                    return 6 + memory.bytes(target.register_bytes());
                }
                let is_wide_mask = register.file == File::Mask && target.register_bytes() > 16;
                4 + u32::from(
                    memory.has_high_base() || is_wide_mask || is_legacy && register.number >= 8,
                ) + memory.bytes(1)
            }
            Self::SetMask { .. } => 5,
            Self::Scalar { bytes, .. } => bytes,
        }
    }

    pub fn timing(&self, target: Target) -> &'static Timing {
        match self {
            Self::Step(step) => timings::of(step.op.get(), target),
            Self::Copy { .. } => Chore::Copy.on(target),
            Self::Load { .. } => Chore::Load.on(target),
            Self::Store { .. } => Chore::Store.on(target),
            Self::SetMask { .. } => Chore::Mask.on(target),
            Self::Scalar { .. } => Chore::Scalar.on(target),
        }
    }

    /// The kind of pipeline that it runs in.
    pub fn unit(&self) -> &'static str {
        match self {
            Self::Step(_) | Self::Copy { .. } => "vector",
            Self::Load { .. } | Self::Store { .. } => "memory",
            Self::SetMask { .. } | Self::Scalar { .. } => "integer",
        }
    }

    /// The circuit's node that it carries out.
    pub fn node(&self) -> Option<usize> {
        if let Self::Step(step) = self { Some(step.node) } else { None }
    }

    pub fn reads(&self) -> impl Iterator<Item = Register> {
        let (args, others): (&[Register], _) = match *self {
            Self::Step(ref step) => (&step.args, [step.table, step.mask]),
            Self::Copy { from, .. } | Self::Store { from, .. } => (&[], [Some(from), None]),
            Self::Load { .. } | Self::SetMask { .. } | Self::Scalar { .. } => (&[], [None; 2]),
        };
        args.iter().copied().chain(others.into_iter().flatten())
    }

    pub fn writes(&self) -> Option<Register> {
        match *self {
            Self::Step(ref step) => Some(step.result),
            Self::Copy { to, .. } | Self::Load { to, .. } | Self::SetMask { to } => Some(to),
            Self::Store { .. } | Self::Scalar { .. } => None,
        }
    }
}

fn is_evex(target: Target, registers: &[Register]) -> bool {
    registers
        .iter()
        .any(|it| it.file == File::Vector && (it.number >= 16 || target.register_bytes() == 64))
}

/// The instruction that moves those registers whole: `a` for a copy, `u` for memory of any alignment.
fn mover(target: Target, registers: &[Register], alignment: char) -> String {
    match registers[0].file {
        File::Mask => format!("kmov{}", ['w', 'd', 'q'][target.register_bytes() / 32]),
        File::Vector if is_evex(target, registers) => format!("vmovdq{alignment}64"),
        File::Vector if Level::of(target) >= Level::Avx2 => format!("vmovdq{alignment}"),
        File::Vector => format!("movdq{alignment}"),
    }
}
