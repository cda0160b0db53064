//! What a row of the instruction table says, and how its spellings are filled in.
//!
//! In a spelling, `$d` is the result, `$a` and `$b` are operands, `$t` is a lookup's tables and `$c`
//! is the constant. [`Row::fill`] knows the other letters.

use lanewright_ir::{Amount, Carrier, Pick, SelectMask};

use super::constants::Ptrue;
use super::instruction::{Constants, Form, Lookup};
use super::place::Place;

/// How an instruction sees a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum View {
    /// In its own lanes and its own form.
    Own,
    /// All of it, even in a 64-bit form.
    Whole,
    /// The low half.
    Low,
    /// In lanes twice as wide as its own.
    Wide,
    /// As a row of lanes, of which it names one.
    Element,
    /// The first lane, under that lane's name.
    Scalar,
    /// As a predicate, although the instruction's form is another.
    Flags,
}

/// The register that an instruction's result must take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tie {
    Free,
    Operand(usize),
    Constant,
    /// Any, as long as b is in the register after a's.
    Pair,
}

/// How an instruction moves bytes.
#[derive(Clone, Copy)]
pub(super) enum Kind<'a> {
    Map(fn(Place) -> Pick),
    Select(SelectMask),
    Lookup(&'a Lookup),
    /// Its result depends on the data.
    Computed,
}

/// What an instruction reads from a register besides its operands, its mask and its indices.
#[derive(Clone, Copy)]
pub(super) enum Extra<'a> {
    Ptrue(Ptrue),
    /// Ones in those bytes of each half.
    Ones(u8),
    Lanes(&'a Constants),
    Amount(&'a Amount),
}

/// An instruction in LLVM IR.
#[derive(Clone, Copy)]
pub(super) enum Ir {
    /// The `shufflevector` that it performs, or the constant that it makes.
    Shuffle,
    /// Its amount in every lane.
    Splat,
    /// An instruction of LLVM's own, in which `$C` is the constant without its type.
    Plain(&'static str),
    Call(&'static str, &'static [Argument]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Argument {
    Operands,
    FirstOperand,
    FirstLaneOfB,
    Constant,
    /// `$i`, as an `i32`, an `i64`, one lane, or every lane.
    I32,
    I64,
    Lane,
    Lanes,
}

/// A register that a spelling names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Result,
    Operand(usize),
    Constant,
}

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub is_sve: bool,
    /// `$m`: the step's name, unless the machine has another for it.
    pub name: &'static str,
    pub bits: u8,
    pub form: Form,
    pub result: View,
    pub operands: &'static [View],
    /// How many of the operands are a lookup's tables. They follow the one that it keeps, if any.
    pub tables: usize,
    pub tie: Tie,
    pub kind: Kind<'a>,
    pub extra: Option<Extra<'a>>,
    /// `$i` and `$j`.
    pub immediates: [i64; 2],
    pub asm: &'static str,
    /// Its other encodings.
    pub variants: &'static [(Tie, &'static str)],
    pub cpp: &'static str,
    pub llvm: Ir,
}

pub(super) fn letter(bits: u8) -> char {
    ['b', 'h', 's', 'd', 'q'][(bits / 8).ilog2() as usize]
}

impl<'a> Row<'a> {
    pub fn new(is_sve: bool, name: &'static str) -> Self {
        Self {
            is_sve,
            name,
            bits: 8,
            form: Form::Full,
            result: View::Own,
            operands: &[],
            tables: 0,
            tie: Tie::Free,
            kind: Kind::Computed,
            extra: None,
            immediates: [0; 2],
            asm: "",
            variants: &[],
            cpp: "",
            llvm: Ir::Shuffle,
        }
    }

    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub fn with(self, i: impl Into<i64>, j: impl Into<i64>) -> Self {
        Self { immediates: [i.into(), j.into()], ..self }
    }

    pub fn moves(self, map: fn(Place) -> Pick) -> Self {
        Self { kind: Kind::Map(map), ..self }
    }

    pub fn reads(self, extra: Extra<'a>) -> Self {
        Self { extra: Some(extra), ..self }
    }

    /// Its result takes a's register.
    pub fn tied(self) -> Self {
        Self { tie: Tie::Operand(0), ..self }
    }

    pub fn or(self, variants: &'static [(Tie, &'static str)]) -> Self {
        Self { variants, ..self }
    }

    pub fn neon(self, asm: &'static str, cpp: &'static str, llvm: Ir) -> Self {
        if self.is_sve { self } else { Self { asm, cpp, llvm, ..self } }
    }

    pub fn sve(self, asm: &'static str, cpp: &'static str, llvm: Ir) -> Self {
        if self.is_sve { Self { asm, cpp, llvm, ..self } } else { self }
    }

    /// Each encoding, the usual one first.
    pub fn encodings(&self) -> impl Iterator<Item = (Tie, &'static str)> + use<> {
        [(self.tie, self.asm)].into_iter().chain(self.variants.iter().copied())
    }

    pub fn table_operands(&self) -> std::ops::Range<usize> {
        let kept = usize::from(self.tie == Tie::Operand(0));
        kept..kept + self.tables
    }

    /// The register that `$d`, `$a`, `$b` or `$c` stands for.
    pub fn slot(&self, letter: char) -> Option<Slot> {
        let has_indices = self.tables > 0 && matches!(self.kind, Kind::Computed);
        match letter {
            'd' => Some(Slot::Result),
            'a' => Some(Slot::Operand(0)),
            'b' => Some(Slot::Operand(1)),
            'c' if has_indices => Some(Slot::Operand(self.operands.len() - 1)),
            'c' => Some(Slot::Constant),
            _ => None,
        }
    }

    pub fn view(&self, slot: Slot) -> View {
        match (slot, self.kind, self.extra) {
            (Slot::Result, ..) => self.result,
            (Slot::Operand(operand), ..) => self.operands[operand],
            (Slot::Constant, Kind::Select(_), _) if self.is_sve => View::Flags,
            (Slot::Constant, _, Some(Extra::Ptrue(_))) => View::Flags,
            (Slot::Constant, _, Some(Extra::Amount(_))) => View::Scalar,
            (Slot::Constant, ..) => View::Own,
        }
    }

    pub fn carrier(&self, slot: Slot) -> Carrier {
        let is_predicate = self.form == Form::Predicate || self.view(slot) == View::Flags;
        if is_predicate { Carrier::Predicate } else { Carrier::Vector }
    }

    /// The width of the lanes that it sees there, and whether it sees only the low half.
    pub fn lanes(&self, slot: Slot) -> (u8, bool) {
        match self.view(slot) {
            View::Own => (self.bits, self.form == Form::Half),
            View::Low => (self.bits, true),
            View::Wide => (2 * self.bits, false),
            View::Whole | View::Element | View::Scalar | View::Flags => (self.bits, false),
        }
    }

    /// The same as a language types it. None has lanes of 128 bits.
    pub fn typed_lanes(&self, slot: Slot) -> (u8, bool) {
        let (bits, is_half) = self.lanes(slot);
        (if bits == 128 { 8 } else { bits }, is_half)
    }

    /// A spelling with its letters replaced: by `own`, or else from the row.
    pub fn fill(&self, spelling: &str, mut own: impl FnMut(char) -> Option<String>) -> String {
        let ([i, j], bits) = (self.immediates, u32::from(self.bits));
        let on_predicates = self.form == Form::Predicate;
        let scale = if self.is_sve { "nx" } else { "" };
        let known = |letter| match letter {
            'm' => self.name.to_owned(),
            'i' => i.to_string(),
            'j' => j.to_string(),
            'x' => format!("{i:#x}"),
            'k' => self.tables.to_string(),
            'n' => bits.to_string(),
            'w' => (2 * bits).to_string(),
            'r' => if bits == 64 { "x" } else { "w" }.to_owned(),
            // The suffixes of intrinsics in C, and then in LLVM IR.
            'q' => if self.form == Form::Half { "" } else { "q" }.to_owned(),
            's' => format!("{}{bits}", if on_predicates { 'b' } else { 'u' }),
            'v' if on_predicates && bits > 8 => format!("b{bits}"),
            'v' if on_predicates => "nxv16i1".to_owned(),
            'v' if self.form == Form::Half => format!("v{}i{bits}", 64 / bits),
            'v' => format!("{scale}v{}i{bits}", 128 / bits),
            'V' => format!("{scale}v{}i{}", 64 / bits, 2 * bits),
            _ => unreachable!("${letter} means nothing in {spelling}"),
        };
        lanewright_codegen::fill(spelling, |letter| own(letter).unwrap_or_else(|| known(letter)))
    }

    /// An encoding in GNU syntax. `name` gives a register's name, with that first letter if any.
    pub fn assembly(&self, asm: &str, name: impl Fn(Slot, Option<char>) -> String) -> String {
        let register = |slot| {
            let (bits, is_half) = self.lanes(slot);
            match self.view(slot) {
                View::Scalar if slot == Slot::Constant => {
                    name(slot, Some(if bits == 64 { 'x' } else { 'w' }))
                }
                View::Scalar => name(slot, Some(letter(bits))),
                View::Flags if slot != Slot::Result => name(slot, None),
                view if self.is_sve || view == View::Element => {
                    format!("{}.{}", name(slot, None), letter(bits))
                }
                _ if is_half && bits == 64 => name(slot, Some('d')),
                _ => {
                    let lanes = if is_half { 64 } else { 128 } / bits;
                    format!("{}.{lanes}{}", name(slot, None), letter(bits))
                }
            }
        };
        let tables = || self.table_operands().map(|table| register(Slot::Operand(table)));
        self.fill(asm, |letter| match letter {
            't' => Some(format!("{{{}}}", Vec::from_iter(tables()).join(", "))),
            _ => self.slot(letter).map(register),
        })
    }

    /// Its usual encoding, on registers that are numbered in order.
    pub fn sample(&self) -> String {
        self.assembly(self.asm, |slot, letter| {
            let number = match slot {
                Slot::Result => 0,
                Slot::Operand(operand) => operand + usize::from(self.tie == Tie::Free),
                Slot::Constant => self.operands.len() + 1,
            };
            let usual = match self.carrier(slot) {
                Carrier::Predicate => 'p',
                _ if self.is_sve => 'z',
                _ => 'v',
            };
            format!("{}{number}", letter.unwrap_or(usual))
        })
    }
}
