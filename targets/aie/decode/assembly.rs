//! AIE's bundles. A wide register is two cells, since code can load and move each half alone.

use lanewright_codegen::decode::{Cell, Held, Machine, little_endian, number, split};
use lanewright_ir::{Carrier, Operation, SelectMask, Value};

use super::{select, splat};
use crate::aie::Instruction::{self, *};

const HALF: i64 = 32;
const WORD: i64 = 4;
const LOAD_LATENCY: u32 = 7;

/// The cells of a register, or of one of Loom's values.
fn cells(operand: &str) -> Vec<Cell> {
    let file = operand.trim_end_matches(|it: char| it.is_ascii_digit());
    let (number, pair) =
        (operand[file.len()..].parse::<u32>().unwrap_or(0), |name: String, step| {
            vec![(name.clone(), 0), (name, step)]
        });
    let side = |half: &str| i64::from(half.ends_with('h')) * HALF;
    match file {
        _ if operand.starts_with('%') => pair(operand.to_owned(), HALF),
        _ if file.starts_with('r') && file.contains(':') => pair(format!("r{number:02}"), WORD),
        "r" => vec![(format!("r{:02}", number & !1), i64::from(number % 2) * WORD)],
        "x" => pair(format!("x{number:02}"), HALF),
        "wl" | "wh" => vec![(format!("x{number:02}"), side(file))],
        "amll" | "amlh" | "amhl" | "amhh" => {
            vec![(format!("bm{}{number}", &file[2..3]), side(file))]
        }
        _ if file.starts_with("bm") => pair(operand.to_owned(), HALF),
        _ => vec![(operand.to_owned(), 0)],
    }
}

fn address(machine: &Machine, text: &str) -> Option<Cell> {
    let inside = text.strip_prefix('[')?.strip_suffix(']')?;
    let (pointer, offset) = inside.split_once(',').unwrap_or((inside, "0"));
    let (base, start) = machine.address(&(pointer.to_owned(), 0));
    Some((base, start.wrapping_add(scalar(machine, offset.trim())? as i32 as i64)))
}

/// The cells of a register, or of as much memory as a value on that carrier takes.
fn places(machine: &Machine, operand: &str, step: i64) -> Option<Vec<Cell>> {
    let Some((base, start)) = address(machine, operand) else {
        return (!operand.starts_with('[')).then(|| cells(operand));
    };
    Some(vec![(base.clone(), start), (base, start.wrapping_add(step))])
}

/// An immediate, or the constant in a register or a pair.
fn scalar(machine: &Machine, operand: &str) -> Option<u64> {
    let word = |cell: &Cell| {
        if let Held::Constant(bytes) = machine.get(cell) {
            Some(little_endian(&bytes) & u64::from(u32::MAX))
        } else {
            None
        }
    };
    let held = || match &cells(operand)[..] {
        [low, high] => {
            Some(word(low)? | word(high).or(operand.starts_with('%').then_some(0))? << 32)
        }
        only => word(&only[0]),
    };
    number(operand).map(i64::cast_unsigned).or_else(held)
}

fn moved_on(held: &Held, by: i64) -> Held {
    match held.clone() {
        Held::Result(step, at) => Held::Result(step, at + by),
        Held::Input((name, at)) => Held::Input((name, at.wrapping_add(by))),
        other => other,
    }
}

pub(super) fn read(machine: &mut Machine, operand: &str, carrier: Carrier) -> Option<Value> {
    let step = if carrier == Carrier::Predicate { WORD } else { HALF };
    let [low, high] = &places(machine, operand, step)?[..] else { return None };
    let held = [low, high].map(|cell| machine.get(cell));
    if held[1] == moved_on(&held[0], high.1 - low.1)
        && let Some(whole) = machine.value(held[0].clone(), low, carrier)
    {
        return Some(whole);
    }
    // Halves of two values were put together by moves, which one permute can do as well.
    let mut whole = |held: &Held| {
        let half = match held {
            Held::Result(_, at) | Held::Input((_, at)) => at.rem_euclid(2 * HALF),
            _ => return None,
        };
        Some((machine.value(moved_on(held, -half), low, Carrier::Vector)?, half != 0))
    };
    let [(a, from_high), (b, to_high)] = [whole(&held[0])?, whole(&held[1])?];
    let mode = |name| {
        Some(Shuffle { mode: crate::aie::modes::numbered(machine.target, name)?, into: None })
    };
    let op = match (from_high, to_high) {
        (false, false) => mode("T256_2x2_lo")?,
        (true, true) => mode("T256_2x2_hi")?,
        (true, false) => Shift { bytes: 32 },
        (false, true) => select(32, 0xff00),
    };
    (carrier == Carrier::Vector)
        .then(|| machine.push(op, vec![a, b], operand, 64).map(Value::Node))?
}

fn write(machine: &mut Machine, latency: u32, to: Vec<Cell>, first: &Held) {
    let start = to[0].1;
    to.into_iter()
        .for_each(|cell| machine.set_after(latency, cell.clone(), moved_on(first, cell.1 - start)));
}

/// The instruction that a line is, and its operands that are values.
fn permute<'a>(
    machine: &Machine,
    mnemonic: &str,
    to: &str,
    args: &[&'a str],
) -> Option<(Instruction, Vec<&'a str>)> {
    let bits = mnemonic.split('.').find_map(|part| part.parse::<u8>().ok());
    let byte = |operand| u8::try_from(scalar(machine, operand)?).ok();
    Some(match (mnemonic.split('.').next()?, args) {
        ("vshuffle", &[a, b, mode]) => (
            Shuffle {
                mode: byte(mode)?,
                into: to.starts_with("bm").then_some(Carrier::Accumulator),
            },
            vec![a, b],
        ),
        ("vshift", &[a, b, bytes]) => (Shift { bytes: byte(bytes)? }, vec![a, b]),
        ("vshift", &[a, step, b, bytes]) => {
            (ShiftAlign { step: byte(step)?, bytes: byte(bytes)? }, vec![a, b])
        }
        ("vsel", &[a, b, mask]) => match scalar(machine, mask) {
            Some(mask) => (select(bits?, mask), vec![a, b]),
            None => (Some(SelectBy {}).filter(|_| bits == Some(8))?, vec![a, b, mask]),
        },
        ("vextbcst", &[a, lane]) => (Broadcast { bits: bits?, lane: byte(lane)? }, vec![a]),
        ("vbroadcast", &[a, lane]) if mnemonic.contains("bf16x8") => {
            (Broadcast { bits: 128, lane: byte(lane)? }, vec![a])
        }
        ("vextbcstshfl", &[a, lane, mode]) => {
            (BroadcastShuffle { bits: bits?, lane: byte(lane)?, mode: byte(mode)? }, vec![a])
        }
        ("vbcst", &[value]) => (splat(bits?, scalar(machine, value)?), vec![]),
        ("vsub", &[a, b]) if a == b => (splat(8, 0), vec![]),
        ("vlt", &[a, b] | &[a, b, "vaddsign0"])
            if ["vlt.8", "vlt.d8", "vlt.u8x64"].contains(&mnemonic) =>
        {
            (LessThan {}, vec![a, b])
        }
        ("veqz", &[a]) if bits == Some(8) => (IsZero {}, vec![a]),
        ("vpush", &[a, zero]) if mnemonic.contains("hi") && scalar(machine, zero) == Some(0) => {
            (PushZero { bits: bits?, up: false }, vec![a])
        }
        ("vpush", &[zero, a]) if scalar(machine, zero) == Some(0) => {
            (PushZero { bits: bits?, up: true }, vec![a])
        }
        ("vinsert", &[a, lane, zero]) if scalar(machine, zero) == Some(0) => {
            (InsertZero { bits: bits?, lane: byte(lane)? }, vec![a])
        }
        ("vunpack", &[a] | &[a, "unpacksign0"])
            if mnemonic == "vunpack.d16.d8" || scalar(machine, "crunpacksize") == Some(1) =>
        {
            (Unpack { bits: 8, half: a.starts_with("wh").into() }, vec![a])
        }
        ("vmov", &[a])
            if mnemonic.ends_with("to.vector512") || a.starts_with("bm") && to.starts_with('x') =>
        {
            (ToVector {}, vec![a])
        }
        ("vmov", &[a])
            if mnemonic.ends_with("to.accumulator512")
                || a.starts_with('x') && to.starts_with("bm") =>
        {
            (ToAccumulator {}, vec![a])
        }
        _ => return None,
    })
}

/// A scalar instruction on one word of a predicate.
fn on_word(machine: &mut Machine, mnemonic: &str, to: &str, [a, b]: [&str; 2]) -> Option<()> {
    let word_of = |machine: &mut Machine, operand: &str| {
        let (cell, held) = cells(operand).first().map(|cell| (cell.clone(), machine.get(cell)))?;
        let (Held::Result(_, at) | Held::Input((_, at))) = held else { return None };
        Some((
            machine.value(moved_on(&held, -(at & WORD)), &cell, Carrier::Predicate)?,
            u8::from(at & WORD != 0),
        ))
    };
    let to = cells(to).pop()?;
    let ((value, from), word) = (word_of(machine, a)?, u8::from(to.1 != 0));
    let (op, mut args) = match mnemonic {
        "lshl" => (
            WordShift { word, from, by: i8::try_from(scalar(machine, b)? as i32).ok()? },
            vec![value],
        ),
        "or" if a == b => (WordShift { word, from, by: 0 }, vec![value]),
        "and" if from == word => {
            (WordAnd { word, mask: SelectMask(scalar(machine, b)?) }, vec![value])
        }
        "or" if from == word => {
            (WordOr { word }, vec![value, word_of(machine, b).filter(|it| it.1 == word)?.0])
        }
        _ => return None,
    };
    // The pair's other word stays. Where that belongs to a predicate, the step takes it along.
    let other = (to.0.clone(), WORD - to.1);
    let kept = matches!(machine.get(&other), Held::Result(_, at) if at == other.1)
        .then(|| {
            machine.value(moved_on(&machine.get(&other), -other.1), &other, Carrier::Predicate)
        })
        .flatten();
    args.splice(..0, kept);
    let step = machine.push(op, args, &to.0, 64)?;
    [Some(to), kept.map(|_| other)]
        .into_iter()
        .flatten()
        .for_each(|cell| machine.set_after(1, cell.clone(), Held::Result(step, cell.1)));
    Some(())
}

fn execute(machine: &mut Machine, mnemonic: &str, operands: &[&str]) -> Option<()> {
    let (&first, rest) = operands.split_first()?;
    if let Some((op, names)) = permute(machine, mnemonic, first, rest) {
        let whole = |name: &str| name.replacen("wl", "x", 1).replacen("wh", "x", 1);
        let args = names.iter().zip(op.operand_carriers(names.len())).map(|(name, &carrier)| {
            read(
                machine,
                &if name.starts_with('w') { whole(name) } else { (*name).to_owned() },
                carrier,
            )
        });
        let (args, latency) = (
            args.collect::<Option<_>>()?,
            if matches!(op, Unpack { .. }) { LOAD_LATENCY } else { 1 },
        );
        let step = machine.push(op, args, first, 64)?;
        write(machine, latency, cells(first), &Held::Result(step, 0));
        return Some(());
    }
    let word = |value: u64| Held::Constant(value.to_le_bytes()[..4].into());
    let (stem, own) = (mnemonic.split('.').next()?, cells(first));
    let step = if first.starts_with('r') { WORD } else { HALF };
    match (stem, rest) {
        ("predicate", [low, high]) => own
            .into_iter()
            .zip([scalar(machine, low)?, scalar(machine, high)?])
            .for_each(|(cell, value)| machine.set_after(1, cell, word(value))),
        ("mova" | "movx" | "movxm" | "mov" | "movs" | "predicate", [value])
            if number(value).is_some() =>
        {
            machine.set_after(1, own[0].clone(), word(scalar(machine, value)?))
        }
        ("mov" | "movs", [from]) if first.starts_with('p') => {
            machine.set_after(1, own[0].clone(), Held::Address(machine.address(&cells(from)[0])))
        }
        ("or", [a, b]) if a != b || cells(a)[0].1 != own[0].1 && scalar(machine, a).is_none() => {
            on_word(machine, stem, first, [a, b])?
        }
        ("mov" | "movs" | "vmov", [from]) | ("or", [from, _]) => own
            .into_iter()
            .zip(cells(from))
            .for_each(|(to, from)| machine.set_after(1, to, machine.get(&from))),
        ("lshl" | "and", [a, b]) => on_word(machine, stem, first, [a, b])?,
        ("padda" | "paddb" | "padds" | "paddxm", [amount]) => {
            let pointer = (first.trim_matches(['[', ']']).to_owned(), 0);
            let (base, start) = machine.address(&pointer);
            machine.set_after(
                1,
                pointer,
                Held::Address((base, start.wrapping_add(scalar(machine, amount)? as i32 as i64))),
            );
        }
        ("vlda" | "vldb" | "lda" | "vst" | "st", [place, moved @ ..]) if stem == mnemonic => {
            for (register, memory) in own.into_iter().zip(places(machine, place, step)?) {
                let (latency, to, from) = if stem.ends_with("st") {
                    (1, memory, register)
                } else {
                    (LOAD_LATENCY, register, memory)
                };
                machine.note_write(&to, step as usize);
                machine.set_after(latency, to, machine.get(&from));
            }
            if let [amount] = moved {
                execute(machine, "padda", &[place, amount])?;
            }
        }
        // Loom counts a vector's parts in halves of a register, and an accumulator's in whole ones.
        ("slice", [whole, index, class]) => {
            let start =
                number(index)?.wrapping_mul(if class.contains("vec256") { HALF } else { 2 * HALF });
            own.into_iter().for_each(|cell| {
                machine.set_after(
                    1,
                    cell.clone(),
                    machine.get(&((*whole).to_owned(), start.wrapping_add(cell.1))),
                )
            });
        }
        ("concat", parts) => {
            for (at, from) in (0..).zip(parts.iter().flat_map(|part| cells(part))) {
                machine.set_after(1, (first.to_owned(), at * HALF), machine.get(&from));
            }
        }
        _ => return None,
    }
    Some(())
}

pub(super) fn run(machine: &mut Machine, bundle: &str) {
    for (mnemonic, operands) in
        bundle.split(';').map(split).filter(|(mnemonic, _)| !mnemonic.starts_with("nop"))
    {
        if execute(machine, mnemonic, &operands).is_none() {
            let results = usize::from(!mnemonic.contains("st") || mnemonic.contains("bcst"))
                .min(operands.len());
            let read = Vec::from_iter(operands[results..].iter().flat_map(|it| cells(it)));
            machine.pass_over(mnemonic, &read, &[]);
            for cell in operands[..results].iter().flat_map(|it| cells(it)) {
                machine.set_after(1, cell.clone(), machine.unknown(&cell));
            }
        }
    }
}
