//! How an instruction is kept through the compiler.

use lanewright_codegen::inline::Inline;
use lanewright_ir::{Carrier, Operation, Target};

use crate::x86::Instruction;
use crate::x86::level::Level;
use crate::x86::machine::{Slot, assembly, tied_operand};

/// The step as inline assembly over its operands, then its table or amount, then its write mask.
/// `dollar` is how the language writes the sign before an immediate.
pub(super) fn inline<'a>(
    instruction: &'a Instruction,
    target: Target,
    dollar: &'static str,
) -> Inline<'a> {
    let (level, operands) = (Level::of(target), instruction.operand_carriers(0));
    let vector = if level >= Level::Avx512 && !instruction.row().is_vex_only { "v" } else { "x" };
    let class = |carrier: Carrier| if carrier == Carrier::Predicate { "k" } else { vector };
    let mut inputs = Vec::from_iter(operands.iter().copied().map(class));
    if let Some(tied) = tied_operand(instruction, target, |_| true) {
        inputs[tied] = "0";
    }
    // Without AVX, this blend reads its table from register 0.
    let table = if instruction.name() == "pblendvb" && level < Level::Avx2 { "Yz" } else { vector };
    inputs.extend((!instruction.table.is_empty()).then_some(table));
    inputs.extend(instruction.amount.as_ref().map(|_| "r"));
    inputs.extend(instruction.mask.map(|_| "Yk"));
    let last = inputs.len();
    let text = move |name: lanewright_codegen::inline::Operand| {
        let register = |number, carrier, bytes: usize| {
            let is_part = carrier == Carrier::Vector && bytes < target.register_bytes();
            name(number, is_part.then(|| ['x', 't'][bytes / 32]))
        };
        assembly(instruction, target, |slot, bytes| match slot {
            Slot::Result => register(0, instruction.result_carrier(), bytes),
            Slot::Operand(operand) => register(1 + operand, operands[operand], bytes),
            Slot::Table => register(1 + operands.len(), Carrier::Vector, bytes),
            Slot::Amount | Slot::Mask => name(last, None),
            Slot::Immediate(imm) => format!("{dollar}{imm:#x}"),
        })
    };
    Inline { result: class(instruction.result_carrier()), inputs, text: Box::new(text) }
}

/// Zeros are left to the compiler, which can share them.
pub(super) fn is_worth_pinning(instruction: &Instruction) -> bool {
    instruction.name() != "pxor"
}

/// Its table as a whole register.
pub(super) fn table(instruction: &Instruction, target: Target) -> Option<Vec<u8>> {
    let mut bytes = Some(instruction.table_bytes()).filter(|bytes| !bytes.is_empty())?;
    bytes.resize(target.register_bytes(), 0);
    Some(bytes)
}
