//! Emitters: programs as text that a compiler takes.
//!
//! ```
//! use lanewright_formats::emit::Function;
//! use lanewright_isa::{Format, Question, Request};
//!
//! let request = Request::from_json(r#"{"target": "aie2p", "element": "i16", "mask": [1, 1]}"#)?;
//! let question = Question::new(&request)?;
//! let circuit = question.baseline();
//! let text = Function::new("second_lane", &question, &circuit, 1)?.text(Format::Asm)?;
//! assert!(text.contains("vextbcst.16 x0, x2, #1"));
//! # Ok::<(), lanewright_isa::RequestError>(())
//! ```

mod aarch64;
mod aie;
mod heading;
mod loops;
mod names;
mod parameters;

use std::collections::HashSet;

pub use aie::mode_names;
use lanewright_isa::{
    Circuit, Cost, Family, Form, Format, Question, Request, RequestError, Target, TargetName,
};
pub use loops::LoopFunction;
pub use names::{DEFAULT_NAME, check_name};

/// The formats that a target's programs can be printed in.
pub fn formats(target: Target) -> &'static [Format] {
    use Format::{Asm, Cpp, Llvm, Loom, Mlir};
    match target.name() {
        TargetName::Aie2p => &[Loom, Mlir, Llvm, Cpp, Asm],
        TargetName::Aie2 => &[Mlir, Llvm, Cpp, Asm],
        _ => &[Llvm, Cpp, Asm],
    }
}

/// Checks a request's `emit` and `function_name`, so that no search is spent on a bad one.
pub fn check(request: &Request) -> Result<(), RequestError> {
    let target = Target::lengths(request.target).next().expect("every target has a length");
    let name = request.function_name.as_deref().unwrap_or(DEFAULT_NAME);
    check_name(name)?;
    if request.form == Form::Loops {
        request.emit.iter().try_for_each(|&format| loops::check(request.element, format))?;
    }
    request.emit.iter().try_for_each(|&format| check_format(target, format, name))
}

fn check_format(target: Target, format: Format, name: &str) -> Result<(), RequestError> {
    if !formats(target).contains(&format) {
        let valid: Vec<String> = formats(target).iter().map(Format::to_string).collect();
        let detail = format!("{target} has no {format} format; it has {}", valid.join(", "));
        return Err(RequestError::invalid("emit", detail));
    }
    if (target.family(), format) == (Family::Aie, Format::Cpp) && aie::is_peano_name(name) {
        return Err(names::refusal(name, "is a name in Peano's headers"));
    }
    Ok(())
}

/// A program under a name, ready to print.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Function<'a> {
    pub name: &'a str,
    pub question: &'a Question,
    /// For the question's canonical problem.
    pub circuit: &'a Circuit,
    pub cost: Cost,
    /// In the unit of the question's objective.
    pub lower_bound: u32,
}

impl<'a> Function<'a> {
    pub fn new(
        name: &'a str,
        question: &'a Question,
        circuit: &'a Circuit,
        lower_bound: u32,
    ) -> Result<Self, RequestError> {
        check_name(name)?;
        Ok(Self { name, question, circuit, cost: question.cost(circuit), lower_bound })
    }

    /// The function alone, with whatever it needs to make a complete file.
    pub fn text(&self, format: Format) -> Result<String, RequestError> {
        print(format, &[*self])
    }
}

/// One header or module that holds all the functions. They must be for one target.
pub fn module(format: Format, functions: &[Function]) -> Result<String, RequestError> {
    let guard = if format == Format::Cpp { "#pragma once\n\n" } else { "" };
    Ok(guard.to_owned() + &print(format, functions)?)
}

fn print(format: Format, functions: &[Function]) -> Result<String, RequestError> {
    lanewright_isa::checkpoint();
    let Some(target) = functions.first().map(|function| function.question.target()) else {
        return Ok(String::new());
    };
    let mut seen = HashSet::new();
    for Function { name, question, .. } in functions {
        if question.target() != target {
            let detail = format!("{name} is for {}, in a file for {target}", question.target());
            return Err(RequestError::invalid("target", detail));
        }
        if !seen.insert(name) {
            return Err(names::refusal(name, "names two functions"));
        }
        check_name(name)?;
        check_format(target, format, name)?;
    }
    match target.family() {
        Family::Aarch64 => aarch64::module(format, functions),
        _ => Ok(aie::module(format, functions)),
    }
}
