//! GNU assembly, with each function's tables straight after it, where one `ldr` reaches them.

use lanewright_isa::RequestError;
use lanewright_isa::aarch64::MachineCode;

use super::{Body, listed};

pub(super) fn module(bodies: &[Body]) -> Result<String, RequestError> {
    let extension = if bodies.iter().any(Body::is_sve) { "\t.arch_extension sve2\n" } else { "" };
    let functions = bodies.iter().map(function).collect::<Result<String, _>>()?;
    Ok(format!("{extension}\t.text\n{functions}\n\t.section .note.GNU-stack,\"\",@progbits\n"))
}

fn function(body: &Body) -> Result<String, RequestError> {
    let name = &body.function.name;
    let code = MachineCode::new(body.target, body.function.question.sources(), &body.circuit);
    if !code.fits() {
        let detail =
            "the program needs more registers than there are; emit `llvm` or `cpp` instead";
        return Err(RequestError::invalid("emit", detail));
    }
    let mut text = format!("\n{}\t.globl {name}\n\t.type {name}, @function\n", body.comment("//"));
    if body.is_sve() {
        text += &format!("\t.variant_pcs {name}\n");
    }
    text += &format!("\t.p2align 2\n{name}:\n");
    text.extend(code.lines().map(|line| format!("\t{line}\n")));
    for (index, table) in code.tables().iter().enumerate() {
        let label =
            if index == 0 { format!("{}:", MachineCode::TABLES_LABEL) } else { String::new() };
        text += &format!("{label}\t.byte {}\n", listed(table));
    }
    Ok(text + &format!("\t.size {name}, . - {name}\n"))
}
