//! How an instruction is kept through the compiler.

use lanewright_codegen::Body;
use lanewright_codegen::inline::Inline;
use lanewright_ir::{Carrier, Operation};
use lanewright_ir::{Node, Value};

use crate::aarch64::Instruction;
use crate::aarch64::row::{Kind, Row, Slot, Tie};

/// The step as inline assembly over its operands and then its constant, if it is to be written so.
///
/// No constraint asks for consecutive registers, so a lookup in several tables stays an intrinsic,
/// with its indices hidden by [`hiding`]. A step on run-time values gives a compiler nothing to fold.
pub(super) fn inline<'a>(
    body: &Body,
    instruction: &Instruction,
    row: &'a Row,
) -> Option<Inline<'a>> {
    if !body.function.is_pinned || row.tables > 1 || instruction.is_run_time() {
        return None;
    }
    let class = |slot| match (row.carrier(slot), slot) {
        (_, Slot::Operand(operand)) if row.tie == Tie::Operand(operand) => "0",
        // Most instructions can be governed only by p0 to p7.
        (Carrier::Predicate, Slot::Constant) => "Upl",
        (Carrier::Predicate, _) => "Upa",
        (Carrier::Vector | Carrier::Accumulator, _) => "w",
    };
    let has_constant = row.extra.is_some() || matches!(row.kind, Kind::Lookup(_) | Kind::Select(_));
    let slots =
        (0..row.operands.len()).map(Slot::Operand).chain(has_constant.then_some(Slot::Constant));
    let number = |slot| match slot {
        Slot::Result => 0,
        Slot::Operand(operand) => 1 + operand,
        Slot::Constant => 1 + row.operands.len(),
    };
    Some(Inline {
        result: class(Slot::Result),
        inputs: slots.map(class).collect(),
        text: Box::new(move |name| {
            row.assembly(row.asm, |slot, letter| name(number(slot), letter))
        }),
    })
}

/// Nothing at all, done to a lookup's indices so that the compiler cannot read them.
pub(super) fn hiding(body: &Body, row: &Row) -> Option<Inline<'static>> {
    (body.function.is_pinned && matches!(row.kind, Kind::Lookup(_))).then(nothing)
}

/// Clang 22 crashes if a scalable vector is loaded, and then only cast to several other types. So a
/// source that an intrinsic shares with another step goes through [`nothing`] first.
pub(super) fn barrier(body: &Body, input: usize) -> Option<Inline<'static>> {
    let readers = Vec::from_iter(
        body.circuit.nodes.iter().filter(|node| node.args.contains(&Value::Input(input))),
    );
    let is_intrinsic = |node: &&Node| {
        let instruction: &Instruction = node.op.get();
        inline(body, instruction, &instruction.row(true)).is_none()
    };
    let is_scalable = super::is_sve(body.target) && body.carrier() == Carrier::Vector;
    (is_scalable && readers.len() > 1 && readers.iter().any(is_intrinsic)).then(nothing)
}

fn nothing() -> Inline<'static> {
    Inline { result: "w", inputs: vec!["0"], text: Box::new(|_| String::new()) }
}
