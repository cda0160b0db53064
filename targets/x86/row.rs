//! What a row of the instruction table says.
//!
//! In a spelling, `$d` is the result, `$a`, `$b` and `$e` are operands, `$i` is the immediate and
//! `$c` is the table or the amount.

use lanewright_ir::{Carrier, Pick, Rule, Target};

use super::level::Level;
use super::place::Place;

/// What an instruction does to bytes.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// It moves them so, as long as the rule holds.
    Map(Rule, fn(Place) -> Pick),
    /// The same, with a run-time operand in place of the table: its last.
    Steered(fn(Place) -> Pick),
    /// A function of a's byte, and of b's or the table's.
    Bytewise(fn(u8, u8) -> u8),
    Amount,
    FromMask,
    ToMask,
}

#[derive(Clone, Copy)]
pub(super) enum Constant {
    None,
    /// An immediate: `first`, and every `step` after it that is below `end(lane size, width)`.
    Each {
        first: u8,
        step: u8,
        end: fn(usize, usize) -> usize,
    },
    /// Any immediate. At a given width, each group of so many bits chooses for its own lanes.
    Packed(fn(usize) -> usize),
    /// Any immediate. With the fixed bits of one entry, each of its masks chooses for its own lanes.
    Grouped(&'static [(u8, &'static [u8])]),
    /// A register with one of `values(lanes)` in each lane.
    Table(fn(usize) -> Vec<u8>),
}

/// What a write mask can do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Masking {
    None,
    /// It governs lanes of that many bytes, and may clear them or merge them.
    Optional(usize),
    /// It may only clear them, as a merge would keep what an operand gives anyway.
    Clearing(usize),
    /// As `Optional`, for an instruction that is a mere copy without it.
    Required(usize),
    /// It says which lanes move, and the rest are cleared.
    Steering(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tie {
    Never,
    /// The result takes a's register, unless the processor has AVX.
    Legacy,
    Always,
}

/// The type in which C's intrinsic takes and gives vectors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Domain {
    Integer,
    Single,
    Double,
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    /// The `op` of a step.
    pub name: &'static str,
    pub summary: &'static str,
    pub level: Level,
    /// The widths that it comes in, in bytes, added up.
    pub sizes: usize,
    /// The bytes in a lane.
    pub size: usize,
    pub operands: usize,
    /// By how much the result, a and b are narrower than the instruction.
    pub shrink: [usize; 3],
    pub kind: Kind,
    pub constant: Constant,
    pub masking: Masking,
    pub tie: Tie,
    pub is_run_time: bool,
    /// The instruction that `without` must also leave in, since it can do all that this one does.
    pub within: Option<&'static str>,
    /// Without the `v` that AVX adds, unless it has no other form.
    pub mnemonic: &'static str,
    /// Its operands in AT&T's order, where they are not the usual.
    pub order: Option<&'static str>,
    /// The bytes before its opcode, without AVX: a prefix and an escape.
    pub escape: usize,
    /// It has no EVEX form, so it cannot name registers above 15.
    pub is_vex_only: bool,
    pub domain: Domain,
    /// Its intrinsic after `_mm_`. Where they differ: for 128 bits, `|` for 256, `|` for AVX-512.
    pub cpp: &'static str,
}

impl Row {
    /// One of SSE2's two-operand instructions, at every width.
    pub const fn new(
        name: &'static str,
        size: usize,
        kind: Kind,
        cpp: &'static str,
        summary: &'static str,
    ) -> Self {
        Self {
            name,
            summary,
            level: Level::Sse2,
            sizes: 16 + 32 + 64,
            size,
            operands: 2,
            shrink: [1; 3],
            kind,
            constant: Constant::None,
            masking: Masking::Optional(size),
            tie: Tie::Legacy,
            is_run_time: false,
            within: None,
            mnemonic: name,
            order: None,
            escape: 2,
            is_vex_only: false,
            domain: Domain::Integer,
            cpp,
        }
    }

    /// Everything after SSE2 has a longer escape.
    pub const fn since(self, level: Level) -> Self {
        Self { level, escape: 3, ..self }
    }

    pub const fn unary(self) -> Self {
        Self { operands: 1, ..self }
    }

    pub const fn tied(self, tie: Tie) -> Self {
        Self { tie, ..self }
    }

    pub const fn at(self, sizes: usize) -> Self {
        Self { sizes, ..self }
    }

    pub const fn with(self, constant: Constant) -> Self {
        Self { constant, ..self }
    }

    pub const fn masked(self, masking: Masking) -> Self {
        Self { masking, ..self }
    }

    pub const fn shrunk(self, shrink: [usize; 3]) -> Self {
        Self { shrink, ..self }
    }

    pub const fn written(self, order: &'static str) -> Self {
        Self { order: Some(order), ..self }
    }

    pub const fn vex_only(self) -> Self {
        Self { is_vex_only: true, sizes: self.sizes & (16 + 32), masking: Masking::None, ..self }
    }

    pub const fn on(self, domain: Domain) -> Self {
        Self { domain, ..self }
    }

    pub const fn at_run_time(self, mnemonic: &'static str) -> Self {
        Self { is_run_time: true, mnemonic, masking: Masking::None, ..self }
    }

    /// The widths at which the target has it, in bytes.
    pub fn widths(&self, target: Target) -> impl Iterator<Item = usize> + use<> {
        let sizes = if self.level <= Level::of(target) { self.sizes } else { 0 };
        let is_whole = matches!(self.kind, Kind::FromMask | Kind::ToMask);
        let least = if is_whole { target.register_bytes() } else { 16 };
        let fitting = least..=target.register_bytes();
        [16, 32, 64].into_iter().filter(move |width| sizes & width != 0 && fitting.contains(width))
    }

    /// The bytes of the result that it writes at that width. It clears the rest.
    pub fn written_bytes(&self, width: usize) -> usize {
        // An extracted part is one lane, and `shrink` only names its register.
        (width / self.shrink[0]).max(self.size)
    }

    /// The size of the register that it names for the result, which is 0, or for operand `slot - 1`.
    pub fn register_bytes(&self, slot: usize, width: usize) -> usize {
        (width / self.shrink.get(slot).unwrap_or(&1)).max(16)
    }

    /// The lane that a bit of its write mask governs, if it can have one there.
    pub fn mask_bytes(&self, target: Target) -> Option<usize> {
        use Masking::*;
        let (Optional(bytes) | Clearing(bytes) | Required(bytes) | Steering(bytes)) = self.masking
        else {
            return Option::None;
        };
        (Level::of(target) >= Level::Avx512).then_some(bytes)
    }

    pub fn can_merge(&self) -> bool {
        matches!(self.masking, Masking::Optional(_) | Masking::Required(_))
    }

    pub fn needs_mask(&self) -> bool {
        matches!(self.masking, Masking::Required(_) | Masking::Steering(_))
    }

    pub fn has_immediate(&self) -> bool {
        !matches!(self.constant, Constant::None | Constant::Table(_))
    }

    /// Its immediates: fixed bits, and the groups of bits that vary beside them.
    pub fn immediates(&self, width: usize) -> Vec<(u8, Vec<u8>)> {
        match self.constant {
            Constant::None | Constant::Table(_) => vec![(0, Vec::new())],
            Constant::Each { first, step, end } => (first..end(self.size, width) as u8)
                .step_by(step.into())
                .map(|imm| (imm, Vec::new()))
                .collect(),
            Constant::Packed(bits) => {
                let groups = (0..8).step_by(bits(width)).map(|low| ((1 << bits(width)) - 1) << low);
                vec![(0, groups.collect())]
            }
            Constant::Grouped(all) => {
                all.iter().map(|&(fixed, groups)| (fixed, groups.to_vec())).collect()
            }
        }
    }

    pub fn operand_carrier(&self) -> Carrier {
        if matches!(self.kind, Kind::FromMask) { Carrier::Predicate } else { Carrier::Vector }
    }
}
