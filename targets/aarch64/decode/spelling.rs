//! Every spelling of a target's instructions, with the registers left out.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use lanewright_codegen::decode::{Cell, number, split};
use lanewright_ir::{Carrier, Operation, Target};

use crate::aarch64::instruction::Instruction;
use crate::aarch64::row::{Ir, Slot, Tie};
use crate::aarch64::{catalogue, is_sve};

pub(super) struct Spelling {
    pub sample: Instruction,
    pub tie: Tie,
    /// What each register of the text is, in order.
    pub slots: Vec<Slot>,
}

#[derive(Default)]
pub(super) struct Spellings {
    pub assembly: HashMap<String, Vec<Spelling>>,
    pub intrinsics: HashMap<String, Vec<Instruction>>,
}

impl Spellings {
    pub(super) fn of(target: Target) -> &'static Self {
        static ALL: LazyLock<[OnceLock<Spellings>; 4]> = LazyLock::new(Default::default);
        ALL[if is_sve(target) { target.register_bytes().ilog2() as usize - 3 } else { 0 }]
            .get_or_init(|| Self::new(target))
    }

    fn new(target: Target) -> Self {
        const CONSTANT: usize = 9;
        let mut all = Self::default();
        for sample in catalogue::samples(target).filter(|sample| !sample.is_run_time()) {
            let row = sample.row(is_sve(target));
            let name = |slot, letter: Option<char>| {
                let number = match slot {
                    Slot::Result => 0,
                    Slot::Operand(at) => 1 + at,
                    Slot::Constant => CONSTANT,
                };
                format!(
                    "{}{number}",
                    letter.unwrap_or(if row.carrier(slot) == Carrier::Predicate {
                        'p'
                    } else {
                        'v'
                    })
                )
            };
            let slot = |(name, _): Cell| match name[1..].parse().expect("it was just printed") {
                0 => Slot::Result,
                CONSTANT => Slot::Constant,
                at => Slot::Operand(at - 1),
            };
            for (tie, asm) in row.encodings() {
                let (text, cells) = abstracted(&row.assembly(asm, name));
                all.assembly.entry(text).or_default().push(Spelling {
                    sample: sample.clone(),
                    tie,
                    slots: cells.into_iter().map(slot).collect(),
                });
            }
            if let Ir::Call(name, _) = row.llvm {
                all.intrinsics.entry(row.fill(name, |_| None)).or_default().push(sample.clone());
            }
        }
        all
    }
}

/// A register's cell, under whichever of its names.
pub(super) fn register(name: &str) -> Option<Cell> {
    let name = name.split(['.', '/', '[']).next()?;
    let Some(number) = name.get(1..).and_then(|digits| digits.parse::<u8>().ok()) else {
        return (name == "sp").then(|| ("sp".to_owned(), 0));
    };
    let file = match &name[..1] {
        "v" | "z" | "q" | "d" | "s" | "h" | "b" => 'v',
        "p" => 'p',
        "x" | "w" => 'x',
        _ => return None,
    };
    Some((format!("{file}{number:02}"), 0))
}

/// A line without the numbers of its vector and predicate registers, and those registers.
pub(super) fn abstracted(line: &str) -> (String, Vec<Cell>) {
    let (mut text, mut cells) = (String::new(), Vec::new());
    for part in line.split_inclusive(|it: char| !it.is_ascii_alphanumeric() && it != '-') {
        let word = part.trim_end_matches(|it: char| !it.is_ascii_alphanumeric());
        match (register(word).filter(|(name, _)| name.starts_with(['v', 'p'])), number(word)) {
            (Some(cell), _) => {
                text += &word[..1].replace('z', "v");
                cells.push(cell);
            }
            (_, Some(value)) => text += &value.to_string(),
            _ => text += word,
        }
        text.extend(part[word.len()..].chars().filter(|it| !it.is_whitespace() && *it != '#'));
    }
    (text, cells)
}

/// The line as the rows spell it, where compilers prefer another name or a range of registers.
pub(super) fn unaliased(line: &str) -> String {
    let mut line = line.to_lowercase();
    if let Some((before, rest)) = line.split_once('{')
        && let Some((list, after)) = rest.split_once('}')
        && let Some((first, last)) = list.split_once('-')
        && let Some((_, lanes)) = first.trim().split_once('.')
        && let [Some(first), Some(last)] =
            [first, last].map(|it| register(it.trim())?.0[1..].parse::<u32>().ok())
    {
        let all = Vec::from_iter(
            (first..=last.min(first + 3)).map(|number| format!("v{number}.{lanes}")),
        );
        line = format!("{before}{{{}}}{after}", all.join(", "));
    }
    match split(&line) {
        ("mov", operands) => match operands[..] {
            [to, from] if to.contains('[') => format!("ins {to}, {from}"),
            [to, from] if from.contains('[') => format!("dup {to}, {from}"),
            [to, from] if to.starts_with('z') && !from.contains(['.', '#']) && from.is_ascii() => {
                format!("dup {to}, z{}.{}[0]", &from[1..], &from[..1])
            }
            [to, by, from] if by.ends_with("/m") => {
                format!("sel {to}, {}, {from}, {to}", by.trim_end_matches("/m"))
            }
            _ => line.clone(),
        },
        ("uxtl" | "uxtl2", _) => line.replacen("uxtl", "ushll", 1) + ", #0",
        _ => line.clone(),
    }
}
