//! The instructions around the permutes: copies, loads, stores, addresses and constants.

use lanewright_codegen::decode::{Cell, Held, Machine, little_endian, number};

use super::spelling::register;

/// The address of a label, from its low bits and from what should be its page.
fn in_page(machine: &Machine, label: &str, page: Cell) -> Option<Cell> {
    machine.symbol(label).filter(|address| *address == page)
}

/// The cell at an address such as `[x8, #16]`, where `mul vl` counts in `size`.
pub(super) fn address(machine: &Machine, text: &str, size: usize) -> Option<Cell> {
    let mut parts = text.strip_prefix('[')?.strip_suffix(']')?.split(',').map(str::trim);
    let (base, start) = machine.address(&register(parts.next()?)?);
    let offset = parts.next().unwrap_or("0");
    if let Some((_, label)) = offset.split_once(":lo12:") {
        return in_page(machine, label, (base, start));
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

/// The bytes that a register's name stands for, or `None` if that is all of it at any length.
fn named_bytes(operand: &str) -> Option<usize> {
    match operand.chars().next()? {
        'z' | 'p' => None,
        'v' if [".8b", ".4h", ".2s", ".1d"].iter().any(|it| operand.ends_with(it)) => Some(8),
        'v' | 'q' => Some(16),
        'd' | 'x' => Some(8),
        _ => Some(0),
    }
}

/// The leading bytes that a load or a store of lanes of that size moves under a predicate.
fn active_bytes(machine: &Machine, predicate: &str, lane: usize) -> usize {
    let known = register(predicate).and_then(|cell| machine.constant(&machine.get(&cell)));
    let bits = known.as_deref().map_or(0, little_endian);
    lane * (0..64).step_by(lane).take_while(|at| bits >> at & 1 == 1).count()
}

/// Runs an instruction, with the change that it may make to its base address before or after.
pub(super) fn execute(machine: &mut Machine, mnemonic: &str, operands: &[&str]) -> Option<()> {
    let (registers, base, by, is_before) = match operands {
        [registers @ .., place] if place.ends_with("]!") => {
            let (base, by) = place.strip_prefix('[')?.strip_suffix("]!")?.split_once(',')?;
            (registers, base, by, true)
        }
        [registers @ .., place, by] if place.starts_with('[') => {
            (registers, place.trim_matches(['[', ']']), *by, false)
        }
        _ => return in_place(machine, mnemonic, operands),
    };
    let (pointer, by) = (register(base)?, number(by)?);
    let place = format!("[{base}, #{}]", if is_before { by } else { 0 });
    in_place(machine, mnemonic, &[registers, &[&place]].concat())?;
    machine.advance(pointer, by);
    Some(())
}

fn in_place(machine: &mut Machine, mnemonic: &str, operands: &[&str]) -> Option<()> {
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
    let copy = |machine: &mut Machine, from: Cell, to: Cell| {
        machine.note_write(&to, size);
        machine.copy(&from, to, named_bytes(first));
        Some(())
    };
    let held = match (mnemonic, &operands[1..]) {
        ("mov" | "fmov" | "movprfx", [from])
            if !from.contains('[') && from.starts_with(&first[..1]) =>
        {
            return copy(machine, register(from)?, to);
        }
        ("orr", [a, b]) if a == b => return copy(machine, register(a)?, to),
        ("adr" | "adrp", [label]) => Held::Address(machine.symbol(label)?),
        ("add" | "sub", [from, amount]) if to.0.starts_with(['x', 's']) => {
            let (base, start) = machine.address(&register(from)?);
            let sign = if mnemonic == "sub" { -1 } else { 1 };
            Held::Address(match amount.split_once(":lo12:") {
                Some((_, label)) => in_page(machine, label, (base, start))?,
                None => (base, start.wrapping_add(number(amount)?.wrapping_mul(sign))),
            })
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
        ("ldr" | "ldur", [from]) if size > 0 => {
            let from = machine.symbol(from).or_else(|| address(machine, from, size))?;
            match machine.load(&from, size) {
                table @ Held::Constant(_) => table,
                _ => return copy(machine, from, to),
            }
        }
        ("ld1b" | "ld1h" | "ld1w" | "ld1d", [predicate, from]) => {
            let (narrow, wide) = (1 << "bhwd".find(&mnemonic[3..])?, lane_bytes(first)?);
            let from = address(machine, from, width * narrow / wide)?;
            let active = active_bytes(machine, predicate, wide);
            match machine.load(&from, width * narrow / wide) {
                Held::Constant(bytes) => Held::Constant(
                    bytes
                        .chunks(narrow)
                        .flat_map(|lane| lane.iter().copied().chain([0; 8]).take(wide))
                        .take(active)
                        .collect(),
                ),
                _ if narrow == wide => {
                    machine.copy(&from, to, (active < width).then_some(active));
                    return Some(());
                }
                _ => return None,
            }
        }
        ("str" | "stur", [place]) if size > 0 => {
            return copy(machine, to, address(machine, place, size)?);
        }
        ("st1b" | "st1h" | "st1w" | "st1d", [predicate, place]) => {
            let lane = lane_bytes(first).filter(|lane| {
                "bhwd".find(&mnemonic[3..]).is_some_and(|power| *lane == 1 << power)
            })?;
            let active = active_bytes(machine, predicate, lane);
            let place = address(machine, place, size)?;
            machine.note_write(&place, size);
            machine.copy(&to, place, (active < width).then_some(active));
            return Some(());
        }
        ("ldp" | "stp", [second, place]) if size > 0 => {
            let (base, start) = address(machine, place, size)?;
            for (register, at) in
                [(to, start), (register(second)?, start.wrapping_add(size as i64))]
            {
                let place = (base.clone(), at);
                let (from, to) =
                    if mnemonic == "ldp" { (place, register) } else { (register, place) };
                copy(machine, from, to);
            }
            return Some(());
        }
        _ => return None,
    };
    machine.set(to, held);
    Some(())
}
