//! The instructions around the permutes: copies, loads, stores, addresses and constants.

use lanewright_codegen::decode::{Cell, Held, Machine, number};

use super::spelling::register;

/// The cell at an address such as `[x8, #16]`, where `mul vl` counts in `size`.
pub(super) fn address(machine: &Machine, text: &str, size: usize) -> Option<Cell> {
    let mut parts =
        text.strip_prefix('[')?.trim_end_matches('!').strip_suffix(']')?.split(',').map(str::trim);
    let (base, start) = machine.address(&register(parts.next()?)?);
    let offset = parts.next().unwrap_or("0");
    if let Some((_, label)) = offset.split_once(":lo12:") {
        return machine.symbol(label);
    }
    let Some(offset) = number(offset) else {
        return Some((format!("{text} on line {}", machine.line), 0));
    };
    Some((
        base,
        start.wrapping_add(offset.wrapping_mul(if parts.next().is_some() {
            size as i64
        } else {
            1
        })),
    ))
}

/// The bytes in a lane, by the last letter of a register's name.
fn lane_bytes(operand: &str) -> Option<usize> {
    "bhsd".find(operand.trim_end_matches([' ', '}']).chars().last()?).map(|power| 1 << power)
}

pub(super) fn execute(machine: &mut Machine, mnemonic: &str, operands: &[&str]) -> Option<()> {
    let (first, width) =
        (operands.first()?.trim_matches(['{', ' ', '}']), machine.target.register_bytes());
    let to = register(first)?;
    let size = match &first[..1] {
        "z" => width,
        "p" => width / 8,
        "q" => 16,
        "d" | "x" => 8,
        _ => 0,
    };
    let held = match (mnemonic, &operands[1..]) {
        ("mov" | "fmov" | "movprfx", [from])
            if !from.contains('[') && from.starts_with(&first[..1]) =>
        {
            machine.get(&register(from)?)
        }
        ("orr", [a, b]) if a == b => machine.get(&register(a)?),
        ("adr" | "adrp", [label]) => Held::Address(machine.symbol(label)?),
        ("add" | "sub", [from, amount]) if to.0.starts_with(['x', 's']) => {
            let (base, start) = machine.address(&register(from)?);
            let moved = || {
                Some((
                    base,
                    start.wrapping_add(number(amount)?.wrapping_mul(if mnemonic == "sub" {
                        -1
                    } else {
                        1
                    })),
                ))
            };
            Held::Address(
                amount
                    .split_once(":lo12:")
                    .map_or_else(moved, |(_, label)| machine.symbol(label))?,
            )
        }
        ("movi", [value]) => Held::Constant(
            number(value)?.to_le_bytes()[..lane_bytes(first).unwrap_or(8)]
                .repeat(16 / lane_bytes(first).unwrap_or(8)),
        ),
        ("ptrue", pattern) => {
            let lanes = match pattern {
                [] | ["all"] => usize::MAX,
                [count] => count.strip_prefix("vl")?.parse().ok()?,
                _ => return None,
            };
            Held::Constant(
                (0..width)
                    .step_by(lane_bytes(first)?)
                    .take(lanes)
                    .map(|at| 1u64 << at)
                    .sum::<u64>()
                    .to_le_bytes()
                    .into(),
            )
        }
        ("ldr" | "ldur", [from]) if size > 0 => machine
            .symbol(from)
            .or_else(|| address(machine, from, size))
            .map(|at| machine.load(&at, size))?,
        ("ld1b" | "ld1h" | "ld1w" | "ld1d", [_, from]) => {
            let (narrow, wide) = (1 << "bhwd".find(&mnemonic[3..])?, lane_bytes(first)?);
            match machine
                .load(&address(machine, from, width * narrow / wide)?, width * narrow / wide)
            {
                Held::Constant(bytes) => Held::Constant(
                    bytes
                        .chunks(narrow)
                        .flat_map(|lane| lane.iter().copied().chain([0; 8]).take(wide))
                        .collect(),
                ),
                held => Some(held).filter(|_| narrow == wide)?,
            }
        }
        ("str" | "stur" | "st1b" | "st1h" | "st1w" | "st1d", [place] | [_, place])
            if size > 0 && place.ends_with(']') =>
        {
            machine.set(address(machine, place, size)?, machine.get(&to));
            return Some(());
        }
        ("ldp" | "stp", [second, place]) if size > 0 && place.ends_with(']') => {
            let (base, start) = address(machine, place, size)?;
            for (register, at) in
                [(to, start), (register(second)?, start.wrapping_add(size as i64))]
            {
                let (place, is_load) = ((base.clone(), at), mnemonic == "ldp");
                let held =
                    if is_load { machine.load(&place, size) } else { machine.get(&register) };
                machine.set(if is_load { register } else { place }, held);
            }
            return Some(());
        }
        _ => return None,
    };
    machine.set(to, held);
    Some(())
}
