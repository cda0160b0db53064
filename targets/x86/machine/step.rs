//! A circuit's instruction on registers: which of them it overwrites, its text and its size.

use lanewright_codegen::fill;
use lanewright_ir::{Carrier, Op, Operation, Target};

use super::line::{File, Register};
use crate::x86::Instruction;
use crate::x86::level::Level;
use crate::x86::row::{Constant, Kind, Tie};

#[derive(Clone, Debug)]
pub struct Step {
    pub node: usize,
    pub op: Op,
    pub result: Register,
    pub args: Vec<Register>,
    pub table: Option<Register>,
    pub mask: Option<Register>,
}

/// What a spelling names.
#[derive(Clone, Copy)]
pub enum Slot {
    Result,
    /// Counting the operand that a merge keeps.
    Operand(usize),
    Table,
    Mask,
    Amount,
    Immediate(u8),
}

/// The operand whose register the result takes, if there is one. An or takes whichever is `free`.
pub fn tied_operand(
    instruction: &Instruction,
    target: Target,
    is_free: impl Fn(usize) -> bool,
) -> Option<usize> {
    let is_tied = match instruction.row().tie {
        Tie::Always => true,
        Tie::Legacy => Level::of(target) < Level::Avx2,
        Tie::Never => false,
    };
    let is_swapped = is_tied && instruction.name() == "por" && !is_free(0) && is_free(1);
    (is_tied || instruction.merges()).then_some(is_swapped.into())
}

/// Its operands in AT&T's order, as a spelling.
pub fn operands(instruction: &Instruction, level: Level) -> String {
    let row = instruction.row();
    let has_constant =
        matches!(row.constant, Constant::Table(_)) || matches!(row.kind, Kind::Amount);
    let usual = [
        ("$i, ", row.has_immediate()),
        ("$c, ", has_constant),
        ("$b, ", row.operands == 2),
        ("$a, ", row.operands > 0),
    ];
    let usual = || {
        String::from_iter(usual.iter().filter(|(_, is_there)| *is_there).map(|(text, _)| *text))
            + "$d"
    };
    let order = row.order.map_or_else(usual, str::to_owned);
    let is_short = level < Level::Avx2 && (row.tie == Tie::Legacy || row.operands == 0);
    if is_short { order.replace("$a, ", "") } else { order }
}

/// The instruction in AT&T syntax. `name` is also given the size of the register that is meant.
pub fn assembly(
    instruction: &Instruction,
    target: Target,
    name: impl Fn(Slot, usize) -> String,
) -> String {
    let (row, level, width) = (instruction.row(), Level::of(target), instruction.width());
    let prefix = if level >= Level::Avx2 && !row.mnemonic.starts_with('v') { "v" } else { "" };
    // EVEX has these only with a lane size.
    let suffix =
        if level >= Level::Avx512 && ["pand", "pandn", "por", "pxor"].contains(&row.mnemonic) {
            "d"
        } else {
            ""
        };
    let operand = |number: usize| {
        name(
            Slot::Operand(number + usize::from(instruction.merges())),
            row.register_bytes(number + 1, width),
        )
    };
    let mut text = fill(&operands(instruction, level), |letter| match letter {
        'a' if row.operands > 0 => operand(0),
        'b' => operand(1),
        'e' => operand(2),
        'c' if instruction.amount.is_some() => name(Slot::Amount, 4),
        'c' => name(Slot::Table, width),
        'i' => name(Slot::Immediate(instruction.imm.unwrap_or(0)), 1),
        // The truth table of a bitwise select.
        'x' => name(Slot::Immediate(0xd8), 1),
        _ => name(Slot::Result, row.register_bytes(0, width)),
    });
    if instruction.mask.is_some() {
        text +=
            &format!("{{{}}}{}", name(Slot::Mask, 8), if instruction.zeroing { "{z}" } else { "" });
    }
    format!("{prefix}{}{suffix} {text}", row.mnemonic)
}

/// The instruction on registers that are numbered in order.
pub fn sample(instruction: &Instruction, target: Target) -> String {
    let is_tied = tied_operand(instruction, target, |_| true).is_some();
    let register = |carrier: Carrier, number| Register { file: File::of(carrier), number };
    let args = instruction.operand_carriers(0).iter().zip(2 - usize::from(is_tied)..);
    let step = Step {
        node: 0,
        op: instruction.clone().into(),
        result: register(instruction.result_carrier(), 1),
        args: args.map(|(&carrier, number)| register(carrier, number)).collect(),
        table: Some(Register::vector(0)),
        mask: Some(register(Carrier::Predicate, 1)),
    };
    step.text(target)
}

impl Step {
    pub fn text(&self, target: Target) -> String {
        assembly(self.op.get(), target, |slot, bytes| match slot {
            Slot::Result => self.result.name(bytes),
            Slot::Operand(operand) => self.args[operand].name(bytes),
            Slot::Table => self.table.expect("it has a table").name(bytes),
            Slot::Mask => self.mask.expect("it has a mask").name(bytes),
            Slot::Amount => "%eax".to_owned(),
            Slot::Immediate(imm) => format!("${imm:#x}"),
        })
    }

    pub fn bytes(&self, target: Target) -> u32 {
        let instruction: &Instruction = self.op.get();
        let (row, level) = (instruction.row(), Level::of(target));
        let highest = self
            .args
            .iter()
            .chain(&self.table)
            .fold(self.result.number, |most, it| most.max(it.number));
        let is_logic = ["pand", "pandn", "por", "pxor"].contains(&row.mnemonic);
        let is_evex = highest >= 16
            || instruction.width() == 64
            || self.mask.is_some()
            || row.level >= Level::Avx512
            || level >= Level::Avx512 && is_logic;
        // A two-byte VEX cannot name a high register in the operand that comes first in the text.
        let first = self
            .table
            .or(self.args.last().copied())
            .map_or(if row.is_run_time { 0 } else { self.result.number }, |it| it.number);
        let first =
            if row.mnemonic.starts_with("mov") { first.min(self.result.number) } else { first };
        let prefix = match level {
            Level::Sse2 | Level::Sse41 => row.escape as u32 + u32::from(highest >= 8),
            _ if is_evex => 4,
            _ => 2 + u32::from(row.escape == 3 || first >= 8),
        };
        let has_last_byte = row.has_immediate()
            || row.name == "vpternlogd"
            || row.name == "pblendvb" && level >= Level::Avx2;
        prefix + 2 + u32::from(has_last_byte)
    }
}
