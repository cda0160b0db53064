//! GNU assembly, with each function's tables straight after it, where one `ldr` reaches them.

use lanewright_codegen::{Body, Looped, listed};
use lanewright_ir::RequestError;

use super::is_scalable;
use crate::aarch64::{MachineCode, is_sve};

/// Traps unless a register holds 2, 4 or 8 doublewords. No argument arrives in x9 or x10.
const LENGTH_CHECK: &str =
    "\tcntd x9\n\tmov x10, #0x114\n\tlsr x10, x10, x9\n\ttbnz x10, #0, . + 8\n\tbrk #1\n";

pub(super) fn module(bodies: &[Body]) -> Result<String, RequestError> {
    let function = |body: &Body| {
        let question = body.function.question;
        let code = MachineCode::new(question.problem(), question.sources(), &body.circuit);
        function(body.function.name, &body.assembly_comment("//"), &code, body)
    };
    let functions = bodies.iter().map(function).collect::<Result<String, _>>()?;
    Ok(file(&functions, bodies.iter().any(|body| is_sve(body.target))))
}

pub(super) fn loops(looped: &Looped) -> Result<String, RequestError> {
    let (code, body) =
        (MachineCode::of_loops(looped.function.loops, &looped.circuits()), &looped.bodies[0]);
    Ok(file(
        &function(looped.function.name, &looped.comment("//"), &code, body)?,
        is_sve(body.target),
    ))
}

fn file(functions: &str, is_sve: bool) -> String {
    let extension = if is_sve { "\t.arch_extension sve2\n" } else { "" };
    format!("{extension}\t.text\n{functions}\n\t.section .note.GNU-stack,\"\",@progbits\n")
}

fn function(
    name: &str,
    comment: &str,
    code: &MachineCode,
    body: &Body,
) -> Result<String, RequestError> {
    if !code.fits() {
        let detail =
            "the program needs more registers than there are; emit `llvm` or `cpp` instead";
        return Err(RequestError::invalid("emit", detail));
    }
    let mut text = format!("\n{comment}\t.globl {name}\n\t.type {name}, @function\n");
    if is_sve(body.target) {
        text += &format!("\t.variant_pcs {name}\n");
    }
    text += &format!("\t.p2align 2\n{name}:\n");
    if is_scalable(body) {
        text += LENGTH_CHECK;
    }
    text += &code.text();
    for (index, table) in code.tables().iter().enumerate() {
        let label =
            if index == 0 { format!("{}:", MachineCode::TABLES_LABEL) } else { String::new() };
        text += &format!("{label}\t.byte {}\n", listed(table));
    }
    Ok(text + &format!("\t.size {name}, . - {name}\n"))
}
