//! The prologue and epilogue, which keep the registers that the calling convention protects.

use std::collections::BTreeSet;

use lanewright_ir::Target;

use super::Line;
use super::registers::{File, Register};
use crate::aarch64::is_sve;
use crate::aarch64::timings::Timing;

/// The whole function, and the bytes of stack that it takes.
pub(super) fn enclose(target: Target, body: Vec<Line>, results: &[Register]) -> (Vec<Line>, usize) {
    let written = body.iter().filter_map(|line| line.writes);
    let saved =
        written.filter(|register| register.is_callee_saved(target)).collect::<BTreeSet<_>>();
    let (mut saves, mut restores) = (Vec::new(), Vec::new());
    for (slot, register) in saved.iter().enumerate() {
        let (name, number) = (register.name(target), register.number);
        let place = match register.file {
            File::Predicate => format!("{name}, [sp, #{}, mul vl]", 8 * slot),
            _ if is_sve(target) => format!("{name}, [sp, #{slot}, mul vl]"),
            // NEON code need keep only the low half.
            _ => format!("d{number}, [sp, #{}]", 16 * slot),
        };
        saves.push(Line::new(format!("str {place}"), Timing::STORE, None, &[]));
        restores.push(Line::new(format!("ldr {place}"), Timing::LOAD, None, &[]));
    }
    let adjust = |sign: &str, mnemonic: &str| {
        let text = match is_sve(target) {
            true => format!("addvl sp, sp, #{sign}{}", saved.len()),
            false => format!("{mnemonic} sp, sp, #{}", 16 * saved.len()),
        };
        (!saved.is_empty()).then(|| Line::new(text, Timing::ADDRESS, None, &[]))
    };
    let prologue = adjust("-", "sub").into_iter().chain(saves);
    let epilogue = restores.into_iter().chain(adjust("", "add"));
    let ret = Line::new("ret".to_owned(), Timing::RETURN, None, results);
    let function = prologue.chain(body).chain(epilogue).chain([ret]).collect();
    (function, saved.len() * target.register_bytes())
}
