//! GNU assembly, with each function's tables straight after it, where one `ldr` reaches them.

use lanewright_ir::RequestError;

use super::loops::Looped;
use super::{Body, listed};
use crate::aarch64::MachineCode;

pub(super) fn module(bodies: &[Body]) -> Result<String, RequestError> {
    let function = |body: &Body| {
        let question = body.function.question;
        let code = MachineCode::new(question.problem(), question.sources(), &body.circuit);
        function(body.function.name, &body.comment("//"), &code, body.is_sve())
    };
    let functions = bodies.iter().map(function).collect::<Result<String, _>>()?;
    Ok(file(&functions, bodies.iter().any(Body::is_sve)))
}

pub(super) fn loops(looped: &Looped) -> Result<String, RequestError> {
    let circuits = Vec::from_iter(looped.bodies.iter().map(|body| body.circuit.clone()));
    let code = MachineCode::of_loops(looped.function.loops, &circuits);
    let is_sve = looped.bodies[0].is_sve();
    Ok(file(&function(looped.function.name, &looped.comment("//"), &code, is_sve)?, is_sve))
}

fn file(functions: &str, is_sve: bool) -> String {
    let extension = if is_sve { "\t.arch_extension sve2\n" } else { "" };
    format!("{extension}\t.text\n{functions}\n\t.section .note.GNU-stack,\"\",@progbits\n")
}

fn function(
    name: &str,
    comment: &str,
    code: &MachineCode,
    is_sve: bool,
) -> Result<String, RequestError> {
    if !code.fits() {
        let detail =
            "the program needs more registers than there are; emit `llvm` or `cpp` instead";
        return Err(RequestError::invalid("emit", detail));
    }
    let mut text = format!("\n{comment}\t.globl {name}\n\t.type {name}, @function\n");
    if is_sve {
        text += &format!("\t.variant_pcs {name}\n");
    }
    text += &format!("\t.p2align 2\n{name}:\n");
    text += &code.text();
    for (index, table) in code.tables().iter().enumerate() {
        let label =
            if index == 0 { format!("{}:", MachineCode::TABLES_LABEL) } else { String::new() };
        text += &format!("{label}\t.byte {}\n", listed(table));
    }
    Ok(text + &format!("\t.size {name}, . - {name}\n"))
}
