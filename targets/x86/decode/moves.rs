//! The instructions around the permutes: the stack frame, scalar moves and loads of tables.

use lanewright_codegen::decode::{Held, Machine, number};

use super::operands::{cell, register, scalar_register};

/// The instructions that open and close a function.
pub(super) fn frame(machine: &mut Machine, mnemonic: &str, operands: &[&str]) -> Option<()> {
    let stack = register("%rsp")?.0;
    match (mnemonic.trim_end_matches('q'), operands) {
        ("vzeroupper", []) => {
            (0..16).for_each(|number| machine.keep_only((format!("mm{number:02}"), 0), 16))
        }
        ("push", [from]) => {
            let from = register(from)?.0;
            machine.advance(stack.clone(), -8);
            let top = machine.address(&stack);
            machine.note_write(&top, 8);
            machine.copy(&from, top, Some(8));
        }
        ("pop", [to]) => {
            machine.copy(&machine.address(&stack), register(to)?.0, Some(8));
            machine.advance(stack, 8);
        }
        ("add", [amount, "%rsp"]) => machine.advance(stack, number(amount)?),
        ("sub", [amount, "%rsp"]) => machine.advance(stack, number(amount)?.wrapping_neg()),
        // An aligned frame is at no known distance from the arguments.
        ("and", [_, "%rsp"]) => machine.set(stack.clone(), machine.unknown(&stack)),
        _ => return None,
    }
    Some(())
}

/// A move between scalar registers, masks and memory.
pub(super) fn move_scalar(
    machine: &mut Machine,
    mnemonic: &str,
    from: &str,
    to: &str,
) -> Option<()> {
    let named = |operand: &str| Some(scalar_register(operand.strip_prefix('%')?).1);
    let suffix = mnemonic.chars().last().and_then(|it| "bwdq".find(it)).map(|power| 1 << power);
    let size = [suffix, named(from), named(to)].into_iter().flatten().min().unwrap_or(4);
    let mut held = match from.strip_prefix('$').and_then(number) {
        Some(value) => Held::Constant(value.to_le_bytes().into()),
        None => machine.load(&cell(machine, from)?, size),
    };
    if let Held::Constant(bytes) = &mut held {
        bytes.truncate(size);
        // Narrower writes of a scalar register keep its other bytes, which are then unknown.
        if bytes.len() == size && (size == 4 || mnemonic.starts_with('k')) {
            bytes.resize(8, 0);
        }
    }
    let to = cell(machine, to)?;
    machine.note_write(&to, size);
    machine.set(to.clone(), held);
    machine.keep_only(to, size);
    Some(())
}

/// Compilers keep a table in fewer bytes if a broadcast or an extension can load it.
pub(super) fn expanded_table(
    machine: &Machine,
    mnemonic: &str,
    from: &str,
    width: usize,
) -> Option<Vec<u8>> {
    let lane_bytes = |letter| Some(1 << "bwdq".find(letter)?);
    let stored = |size| match machine.load(&cell(machine, from)?, size) {
        Held::Constant(bytes) if from.contains('(') => Some(bytes),
        _ => None,
    };
    if let Some((sign, sizes)) = mnemonic.strip_prefix("pmov").and_then(|it| it.split_once('x')) {
        let (narrow, wide): (usize, usize) =
            (lane_bytes(sizes.get(..1)?)?, lane_bytes(sizes.get(1..)?)?);
        let extended = |lane: &[u8]| {
            let fill = if sign == "s" && lane[narrow - 1] >= 0x80 { 0xff } else { 0 };
            Vec::from_iter(lane.iter().copied().chain(std::iter::repeat(fill)).take(wide))
        };
        return Some(
            stored(width / wide * narrow)?.chunks_exact(narrow).flat_map(extended).collect(),
        );
    }
    let size = match mnemonic.trim_start_matches('p').trim_start_matches("broadcast") {
        "movddup" if width == 16 => 8,
        "ss" => 4,
        "sd" | "f32x2" | "i32x2" => 8,
        "f128" | "i128" | "f32x4" | "i32x4" | "f64x2" | "i64x2" => 16,
        "f32x8" | "i32x8" | "f64x4" | "i64x4" => 32,
        letter if letter.len() == 1 => lane_bytes(letter)?,
        _ => return None,
    };
    Some(stored(size)?.repeat(width / size))
}
