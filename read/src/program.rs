//! A program to verify, from code that uses the target's own instructions.

use std::collections::HashMap;

use lanewright_ir::json::from_value;
use lanewright_ir::{Program, Question, RequestError};
use lanewright_request::Request;
use serde_json::{Value, json};

use crate::{Language, Options, code, language_of};

/// Replaces a candidate's `program`, if that is text, by the steps that it holds.
pub fn with_steps(mut candidate: Value) -> Result<Value, RequestError> {
    let Some(text) = candidate["program"].as_str() else { return Ok(candidate) };
    let inside = |error: RequestError| RequestError {
        field: format!("request.{}", error.field).trim_end_matches('.').to_owned(),
        ..error
    };
    let request: Request = from_value(&candidate["request"]).map_err(inside)?;
    let question = Question::try_from(&request).map_err(inside)?;
    let detail = "give one straight-line function of the target's own instructions with constant operands, as assembly or as intrinsics";
    candidate["program"] = json!(
        program(text, &request, &question)
            .ok_or_else(|| RequestError::invalid("program", detail))?
    );
    Ok(candidate)
}

fn program(text: &str, request: &Request, question: &Question) -> Option<Program> {
    let language = language_of(text);
    if !matches!(language, Language::Llvm | Language::Mlir) {
        let each = |mut ran: crate::assembly::Ran| {
            ran.program(question).filter(|_| ran.machine.not_understood == 0)
        };
        let [program] =
            code::with_functions(text, language == Language::Loom, question.target(), each)?
                .try_into()
                .ok()?;
        return program;
    }
    let Value::Object(defaults) = json!({"target": request.target, "cpu": request.cpu, "vector_bits": question.target().bits()})
    else {
        return None;
    };
    let unheaded = text.replace(crate::heading::MARK, "");
    let found =
        code::read(&unheaded, language, &Options { defaults, fuse: true, ..Options::default() });
    let [item] = found.items.try_into().ok().filter(|_| found.not_understood == 0)?;
    let crate::Item { written, parameters, .. } = item;
    let mut program = written?.program?;
    let names = parameters.into_iter().enumerate().map(|(source, parameter)| {
        (format!("src{source}"), format!("src{}", parameter.unwrap_or(source)))
    });
    let names = HashMap::<_, _>::from_iter(names);
    for arg in program.steps.iter_mut().flat_map(|step| &mut step.args) {
        if let Some(name) = names.get(arg) {
            arg.clone_from(name);
        }
    }
    Some(program)
}
