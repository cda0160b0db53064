//! A program to verify, from code that uses the target's own instructions.

use lanewright_ir::json::from_value;
use lanewright_ir::{Program, Question, RequestError};
use lanewright_request::Request;
use serde_json::{Value, json};

use crate::assembly::Ran;
use crate::provenance::keeps_to_sources;
use crate::{Language, Options, code, language_of};

const ADVICE: &str = "give one straight-line function of the target's own instructions with constant operands, as assembly or as intrinsics";

/// Replaces a candidate's `program`, if that is text, by the steps that it holds.
pub fn with_steps(mut candidate: Value) -> Result<Value, RequestError> {
    let Some(text) = candidate["program"].as_str() else { return Ok(candidate) };
    let inside = |error: RequestError| RequestError {
        field: format!("request.{}", error.field).trim_end_matches('.').to_owned(),
        ..error
    };
    let request: Request = from_value(&candidate["request"]).map_err(inside)?;
    let question = Question::try_from(&request).map_err(inside)?;
    let refusal = |cause| RequestError::invalid("program", format!("{cause}; {ADVICE}"));
    let program = match language_of(text) {
        language @ (Language::Llvm | Language::Mlir) => of_ir(text, language, &request, &question),
        language => of_assembly(text, language == Language::Loom, &question),
    };
    candidate["program"] = json!(program.map_err(refusal)?);
    Ok(candidate)
}

fn only<T>(all: Vec<T>, what: &str) -> Result<T, String> {
    let [one] = all.try_into().map_err(|all: Vec<T>| format!("it has {} {what}", all.len()))?;
    Ok(one)
}

fn of_assembly(text: &str, is_low: bool, question: &Question) -> Result<Program, String> {
    let each = |mut ran: Ran| ran.doubt.take().map_or_else(|| ran.program(question), Err);
    let programs = code::with_functions(text, is_low, question.target(), each);
    only(programs.ok_or("this target's assembly is not read")?, "functions")?
}

/// The number of each line that returns.
fn returns(text: &str) -> Vec<usize> {
    let is_return = |line: &str| {
        let word = line.split(|it: char| it.is_whitespace() || it == '(').find(|it| !it.is_empty());
        word.is_some_and(|word| word == "ret" || word.trim_matches('"').ends_with("return"))
    };
    text.lines().zip(1..).filter(|(line, _)| is_return(line)).map(|(_, at)| at).collect()
}

/// The text's one region, if that leads from the function's parameters to what it returns.
fn of_ir(
    text: &str,
    language: Language,
    request: &Request,
    question: &Question,
) -> Result<Program, String> {
    let (target, bits) = (json!(request.target), json!(question.target().bits()));
    let defaults = [("target", target), ("cpu", json!(request.cpu)), ("vector_bits", bits)];
    let defaults = defaults.into_iter().map(|(field, value)| (field.to_owned(), value)).collect();
    let unheaded = text.replace(crate::heading::MARK, "");
    let found =
        code::read(&unheaded, language, &Options { defaults, fuse: true, ..Options::default() });
    if found.not_understood > 0 {
        return Err("it has an operation that is not understood".to_owned());
    }
    let item = only(found.items, "regions that move lanes")?;
    let steps = item.steps.ok_or("it has an operation that is none of the target's")?;
    only(steps.circuit.outputs.clone(), "results")?;
    if let Some(line) = steps.fed_on {
        return Err(format!("line {line} does more than move lanes"));
    }
    let is_returned = match returns(text)[..] {
        [] => steps.is_last && steps.read_on.is_none(),
        [line] => steps.read_on == Some(line),
        _ => false,
    };
    if !is_returned {
        return Err(format!("the result of line {} is not all that it returns", item.line));
    }
    // A fragment has no parameters, so its sources count in the order in which it reads them.
    let parameter = |(source, parameter): (usize, &Option<usize>)| match item.function {
        Some(_) => {
            parameter.ok_or(format!("line {} has an operand that is no parameter", item.line))
        }
        None => Ok(source),
    };
    let parameters = steps.parameters.iter().enumerate().map(parameter);
    let parameters = parameters.collect::<Result<Vec<_>, _>>()?;

    let (problem, map) = (question.problem(), question.source_map());
    let canonical = steps.circuit.with_inputs(|input| {
        let is_it = |&used| Some(&question.sources().input(used)) == parameters.get(input);
        map.iter().position(is_it).unwrap_or(problem.source_registers())
    });
    // A source that the request does not use gives a wrong lane, which the proof will name.
    let reads_unknown = steps
        .circuit
        .nodes
        .iter()
        .any(|node| node.args.contains(&lanewright_ir::Value::Input(parameters.len())));
    if reads_unknown && !keeps_to_sources(problem, &canonical, &[]) {
        return Err("the result has bytes that come from no source".to_owned());
    }
    Ok(steps.program_over(&parameters))
}
