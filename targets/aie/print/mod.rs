//! The languages that AIE programs are printed in.

mod asm;
mod cpp;
mod further;
mod intrinsics;
mod llvm;
mod loom;
mod mlir;
mod nests;
mod run_time;
mod ssa;
mod walk;

use lanewright_codegen::{Service, Subtarget};
use std::collections::{BTreeMap, BTreeSet};

use Format::{Asm, Cpp, Llvm, Loom, Mlir};
use lanewright_codegen::{Function, LoopFunction, Printer};
use lanewright_ir::{Element, Format, Op, Profile, RequestError, Target};

use super::Aie;
use crate::aie::{AIE2, AIE2P, Instruction};

impl Printer for Aie {
    fn formats(&self, target: Target) -> &'static [Format] {
        use Format::AieApi;
        if target == AIE2P {
            &[Loom, Mlir, Llvm, Cpp, Asm, AieApi]
        } else if target == AIE2 {
            &[Mlir, Llvm, Cpp, Asm, AieApi]
        } else {
            &[Cpp, AieApi]
        }
    }

    fn objection(&self, format: Format, name: &str) -> Option<&'static str> {
        (matches!(format, Format::Cpp | Format::AieApi) && cpp::is_peano_name(name))
            .then_some("is a name in Peano's headers")
    }

    fn check_loops(&self, element: Element, format: Format) -> Result<(), RequestError> {
        if (element, format) != (Element::I1, Format::Loom) {
            return Ok(());
        }
        let detail =
            "Loom's Low IR has no known load of a predicate, so `i1` needs the flat `form`";
        Err(RequestError::invalid("emit", detail))
    }

    fn module(&self, format: Format, functions: &[Function]) -> Result<String, RequestError> {
        check_spelling(format, functions)?;
        Ok(module(format, functions))
    }

    fn loops(&self, format: Format, function: &LoopFunction) -> Result<String, RequestError> {
        check_spelling(format, &function.bodies)?;
        Ok(loops(format, function))
    }

    fn service(&self, subtarget: &Subtarget) -> Option<Service> {
        let target = AIE2P
            .relatives()
            .into_iter()
            .filter(|&target| self.formats(target).contains(&Llvm))
            .find(|target| [subtarget.architecture(), &subtarget.cpu].contains(&target.name()))?;
        Some(Service { targets: vec![target], profile: Profile::V2, ..Service::default() })
    }

    fn decoder(&self) -> Option<&'static dyn lanewright_codegen::decode::Decoder> {
        Some(&Aie)
    }

    fn spellings(&self, target: Target, op: &Op) -> BTreeMap<Format, String> {
        match *op.get() {
            Instruction::Shuffle { mode, .. } => mode_names(target, mode),
            ref other => {
                let asm = (Asm, crate::aie::cost::mnemonic(target, other).to_owned());
                let all = [asm, (Cpp, cpp::spelling(target, other))];
                all.into_iter()
                    .filter(|(format, _)| self.formats(target).contains(format))
                    .collect()
            }
        }
    }
}

/// The functions share a target, which has the format.
fn module(format: Format, functions: &[Function]) -> String {
    let each =
        |print: fn(&Function) -> String| functions.iter().map(print).collect::<Vec<_>>().join("\n");
    match format {
        Format::Loom => each(loom::function),
        Format::Mlir => with_declarations(functions, mlir::function),
        Format::Llvm => with_declarations(functions, llvm::function),
        Format::Cpp => cpp::prologue(functions[0].question.target()) + &each(cpp::function),
        Format::AieApi => {
            cpp::api::prologue(functions[0].question.target()) + &each(cpp::api::function)
        }
        Format::Asm => each(asm::function),
    }
}

/// The target has the format.
fn loops(format: Format, function: &LoopFunction) -> String {
    match format {
        Format::Loom => loom::loops::function(function),
        Format::Mlir => with_declarations(std::slice::from_ref(function), mlir::loops),
        Format::Llvm => with_declarations(std::slice::from_ref(function), llvm::loops),
        Format::Cpp => {
            cpp::prologue(function.bodies[0].question.target())
                + &cpp::loops::function(function, false)
        }
        Format::AieApi => {
            cpp::api::prologue(function.bodies[0].question.target())
                + &cpp::loops::function(function, true)
        }
        Format::Asm => asm::loops(function),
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

/// How each of the target's languages spells a shuffle mode.
fn mode_names(target: Target, mode: u8) -> BTreeMap<Format, String> {
    let known = crate::aie::modes::known(target, mode);
    let spelling = |format| match format {
        Format::Cpp | Format::AieApi => known.name.clone(),
        Format::Mlir if target == AIE2 => known.name.to_lowercase(),
        Format::Mlir => format!("arith.constant {mode} : i32"),
        Format::Llvm => format!("i32 {mode}"),
        Format::Loom => format!("mova.i32 {mode}"),
        Format::Asm => format!("mova r0, #{mode}"),
    };
    Aie.formats(target).iter().map(|&format| (format, spelling(format))).collect()
}

/// Refuses what the format cannot spell.
fn check_spelling(format: Format, functions: &[Function]) -> Result<(), RequestError> {
    for Function { question, circuit, .. } in functions {
        let further = circuit.nodes.iter().find(|node| node.op.is_further());
        let carriers = [question.sources().carrier, question.problem().result_carrier()];
        let detail = match (format, further) {
            (Loom, Some(node)) => format!(
                "no spelling of {} in Loom's Low IR is known; use `profile` loom",
                node.op.name()
            ),
            (Loom, _) if question.held_by(0).len() > 1 => {
                "Loom's Low IR cannot pair sources in a register; use `profile` loom".to_owned()
            }
            (Format::AieApi, _) if carriers != [lanewright_ir::Carrier::Vector; 2] => {
                "aie_api is for the vector carrier; use cpp".to_owned()
            }
            _ => continue,
        };
        return Err(RequestError::invalid("emit", detail));
    }
    Ok(())
}
