//! Registers and addresses, as cells.

use lanewright_codegen::decode::{Cell, Machine, number};

/// The 64-bit register that a name is a part of, and the bytes in that part.
pub(super) fn scalar_register(name: &str) -> (String, usize) {
    let (stem, last) = name.split_at(name.floor_char_boundary(name.len().saturating_sub(1)));
    match (name.as_bytes(), last) {
        ([b'r', b'0'..=b'9', ..], "b" | "w" | "d") => {
            (stem.to_owned(), 1 << "bwd".find(last).unwrap_or(0))
        }
        ([b'r' | b'k', ..], _) => (name.to_owned(), 8),
        ([b'e', ..], _) => (format!("r{}", &name[1..]), 4),
        // The second byte is never followed, but writing it spoils the register.
        ([_, _], "h") => (format!("r{stem}x"), 0),
        ([_, _], "l") => (format!("r{stem}x"), 1),
        (_, "l") => (format!("r{stem}"), 1),
        _ => (format!("r{name}"), 2),
    }
}

/// A register's cell, and its size if it is a vector.
pub(super) fn register(operand: &str) -> Option<(Cell, usize)> {
    let name = operand.strip_prefix('%')?;
    let size = ["xmm", "ymm", "zmm"]
        .iter()
        .position(|file| name.starts_with(file))
        .map_or(0, |at| 16 << at);
    let name = match size {
        0 => scalar_register(name).0,
        _ => format!("mm{:0>2}", &name[3..]),
    };
    Some(((name, 0), size))
}

pub(super) fn cell(machine: &Machine, operand: &str) -> Option<Cell> {
    let Some((offset, base)) = operand.trim_end_matches(')').split_once('(') else {
        return Some(register(operand)?.0);
    };
    if base == "%rip" {
        return machine.symbol(offset);
    }
    let (base, start) = if base.contains(',') {
        (format!("[{base} on line {}", machine.line), 0)
    } else {
        machine.address(&register(base)?.0)
    };
    Some((base, start.wrapping_add(if offset.is_empty() { 0 } else { number(offset)? })))
}

/// One of Intel's operands as AT&T writes it.
pub(super) fn from_intel(operand: &str) -> String {
    let operand = operand
        .to_lowercase()
        .rfind("ptr")
        .map_or(operand, |at| operand.get(at + 3..).unwrap_or(operand))
        .replace(' ', "")
        .replace("{k", "{%k");
    match operand.trim_end_matches(']').split_once('[') {
        Some((before, inside)) => {
            let (base, offset) = inside.split_at(inside.find(['+', '-']).unwrap_or(inside.len()));
            format!("{before}{}(%{base})", offset.trim_start_matches('+'))
        }
        None if number(&operand).is_some() => format!("${operand}"),
        None => format!("%{operand}"),
    }
}
