//! The five languages that AIE programs are printed in.

mod asm;
mod cpp;
mod intrinsics;
mod llvm;
mod loom;
mod mlir;
mod nests;
mod run_time;
mod ssa;
mod walk;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use cpp::is_peano_name;
use lanewright_isa::aie::shuffle_modes;
use lanewright_isa::{Family, Format, Target};

use super::{Function, LoopFunction, formats};

/// The functions share a target, which has the format.
pub(super) fn module(format: Format, functions: &[Function]) -> String {
    let each =
        |print: fn(&Function) -> String| functions.iter().map(print).collect::<Vec<_>>().join("\n");
    match format {
        Format::Loom => each(loom::function),
        Format::Mlir => with_declarations(functions, mlir::function),
        Format::Llvm => with_declarations(functions, llvm::function),
        Format::Cpp => each(cpp::function),
        Format::Asm => each(asm::function),
        _ => unreachable!("AIE has no {format} format"),
    }
}

/// The target has the format.
pub(super) fn loops(format: Format, function: &LoopFunction) -> String {
    match format {
        Format::Loom => loom::loops::function(function),
        Format::Mlir => with_declarations(std::slice::from_ref(function), mlir::loops),
        Format::Llvm => with_declarations(std::slice::from_ref(function), llvm::loops),
        Format::Cpp => cpp::loops::function(function),
        Format::Asm => asm::loops(function),
        _ => unreachable!("AIE has no {format} format"),
    }
}

/// The functions, and then one declaration of each intrinsic that they call.
fn with_declarations<F>(functions: &[F], print: fn(&F, &mut BTreeSet<String>) -> String) -> String {
    let mut declarations = BTreeSet::new();
    let mut parts: Vec<String> = functions.iter().map(|it| print(it, &mut declarations)).collect();
    if !declarations.is_empty() {
        parts.push(declarations.into_iter().map(|line| line + "\n").collect());
    }
    parts.join("\n")
}

/// How each of the target's languages spells a shuffle mode. Empty if it has no such mode.
pub fn mode_names(target: Target, mode: u8) -> BTreeMap<Format, String> {
    let modes = if target.family() == Family::Aie { shuffle_modes(target) } else { &[] };
    let Some(known) = modes.get(usize::from(mode)) else { return BTreeMap::new() };
    let spelling = |format| match format {
        Format::Cpp => known.name.clone(),
        Format::Mlir if target == Target::AIE2 => known.name.to_lowercase(),
        Format::Mlir => format!("arith.constant {mode} : i32"),
        Format::Llvm => format!("i32 {mode}"),
        Format::Loom => format!("mova.i32 {mode}"),
        _ => format!("mova r0, #{mode}"),
    };
    formats(target).iter().map(|&format| (format, spelling(format))).collect()
}
