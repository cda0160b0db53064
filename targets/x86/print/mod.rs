//! Printers for x86.

mod c;
mod llvm;
mod pinned;

use super::service::service;
use lanewright_codegen::{Service, Subtarget};
use std::collections::BTreeMap;

use lanewright_codegen::{self as codegen, Body, Function, LoopFunction, Looped, Printer, listed};
use lanewright_ir::{Format, Op, RequestError, Target};

use super::level::Level;
use super::machine::{MachineCode, TABLES_LABEL, most_arguments, sample};
use super::{Instruction, X86};

/// C and LLVM IR pass predicates as they pass vectors.
fn body<'a>(function: &'a Function<'a>, format: Format) -> Body<'a> {
    let question = function.question;
    let most = if format == Format::Asm { most_arguments(question.sources().carrier) } else { 8 };
    Body::new(
        function,
        most,
        Some(format!("Needs {}.", listed(Level::of(question.target()).features()))),
    )
}

/// A function in GNU assembly, with its tables.
fn assembly(name: &str, comment: &str, code: &MachineCode, target: Target) -> String {
    let mut text = format!(
        "\n{comment}\t.text\n\t.globl {name}\n\t.type {name}, @function\n\t.p2align 4\n{name}:\n"
    );
    for line in code.lines.iter().chain(&code.ending) {
        text +=
            &format!("{}{}\n", if line.bytes(target) == 0 { "" } else { "\t" }, line.text(target));
    }
    text += &format!("\t.size {name}, . - {name}\n");
    if !code.tables.all.is_empty() {
        text += &format!(
            "\t.section .rodata\n\t.p2align {}\n{TABLES_LABEL}:",
            target.register_bytes().ilog2()
        );
        text.extend(code.tables.all.iter().map(|table| format!("\t.byte {}\n", listed(table))));
    }
    text
}

const END_OF_FILE: &str = "\n\t.section .note.GNU-stack,\"\",@progbits\n";

impl Printer for X86 {
    fn formats(&self, _: Target) -> &'static [Format] {
        &[Format::Llvm, Format::Cpp, Format::Asm]
    }

    fn module(&self, format: Format, functions: &[Function]) -> Result<String, RequestError> {
        let bodies = Vec::from_iter(functions.iter().map(|function| body(function, format)));
        let function = |body: &Body| {
            let question = body.function.question;
            let code = MachineCode::new(question.problem(), question.sources(), &body.circuit);
            assembly(body.function.name, &body.assembly_comment("#"), &code, body.target)
        };
        Ok(match format {
            Format::Asm => {
                bodies.iter().map(function).collect::<String>()[1..].to_owned() + END_OF_FILE
            }
            Format::Llvm => codegen::llvm::module(self, &bodies),
            _ => codegen::c::module(self, &bodies),
        })
    }

    fn loops(&self, format: Format, function: &LoopFunction) -> Result<String, RequestError> {
        let looped = Looped::new(function, |each| body(each, format));
        Ok(match format {
            Format::Asm => {
                let code = MachineCode::of_loops(function.loops, &looped.circuits());
                assembly(function.name, &looped.comment("#"), &code, looped.bodies[0].target)[1..]
                    .to_owned()
                    + END_OF_FILE
            }
            Format::Llvm => codegen::llvm::loops(self, &looped),
            _ => codegen::c::loops(self, &looped),
        })
    }

    fn comment_mark(&self, format: Format) -> &'static str {
        match format {
            Format::Asm => "#",
            Format::Llvm => ";",
            _ => "//",
        }
    }

    fn service(&self, subtarget: &Subtarget) -> Option<Service> {
        service(subtarget)
    }

    fn decoder(&self) -> Option<&'static dyn lanewright_codegen::decode::Decoder> {
        Some(&X86)
    }

    fn spellings(&self, target: Target, op: &Op) -> BTreeMap<Format, String> {
        let instruction: &Instruction = op.get();
        let names = ["kept", "a", "b", "indices"].map(str::to_owned);
        let cpp = c::intrinsic(
            instruction,
            &names[usize::from(!instruction.merges())..],
            "constant",
            &|name, _| name.to_owned(),
        );
        let llvm = if op.picks(target, 0).is_some() { "shufflevector" } else { "call asm" };
        BTreeMap::from([
            (Format::Asm, sample(instruction, target)),
            (Format::Cpp, cpp),
            (Format::Llvm, llvm.to_owned()),
        ])
    }
}
