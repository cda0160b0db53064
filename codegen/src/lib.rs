//! What the targets' printers share: functions under a name, their headings and their parameters.

mod body;
pub mod c;
pub mod decode;
mod heading;
pub mod inline;
pub mod llvm;
mod loops;
mod names;
pub mod parameters;
pub mod ports;
pub mod streams;
mod subtarget;

use std::collections::{BTreeMap, HashSet};

use lanewright_ir::{Circuit, Cost, Element, Format, Op, Question, RequestError, Target};

pub use body::{Body, Looped, Passing, Place, Step};
pub use loops::LoopFunction;
pub use names::{DEFAULT_NAME, check_name};
pub use subtarget::{Service, Subtarget};

/// A family's printers.
pub trait Printer: Sync {
    /// The formats that a target's programs can be printed in.
    fn formats(&self, target: Target) -> &'static [Format];

    /// Why a function in that format cannot have a name that C allows, if it cannot.
    fn objection(&self, _: Format, _name: &str) -> Option<&'static str> {
        None
    }

    /// Refuses the loops that a format cannot spell.
    fn check_loops(&self, _: Element, _: Format) -> Result<(), RequestError> {
        Ok(())
    }

    /// One file. The functions share a target, which has the format.
    fn module(&self, format: Format, functions: &[Function]) -> Result<String, RequestError>;

    fn loops(&self, format: Format, _: &LoopFunction) -> Result<String, RequestError> {
        Err(RequestError::invalid("form", format!("this target prints no loops in {format}")))
    }

    /// What starts a comment that runs to the end of its line.
    fn comment_mark(&self, format: Format) -> &'static str {
        if format == Format::Llvm { ";" } else { "//" }
    }

    /// What reads its assembly and its intrinsics back.
    fn decoder(&self) -> Option<&'static dyn decode::Decoder> {
        None
    }

    /// How the LLVM pass serves a function, if that is compiled for this family.
    fn service(&self, _: &Subtarget) -> Option<Service> {
        None
    }

    /// How each of the target's languages spells the instruction, where one word or line does.
    fn spellings(&self, _: Target, _: &Op) -> BTreeMap<Format, String> {
        BTreeMap::new()
    }
}

pub fn formats(target: Target) -> &'static [Format] {
    target.interface::<dyn Printer>().formats(target)
}

/// Checks that a function of that name can be printed in that format.
pub fn check_format(target: Target, format: Format, name: &str) -> Result<(), RequestError> {
    if !formats(target).contains(&format) {
        let valid: Vec<String> = formats(target).iter().map(Format::to_string).collect();
        let detail = format!("{target} has no {format} format; it has {}", valid.join(", "));
        return Err(RequestError::invalid("emit", detail));
    }
    if let Some(cause) = target.interface::<dyn Printer>().objection(format, name) {
        return Err(names::refusal(name, cause));
    }
    Ok(())
}

/// A program under a name, ready to print.
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub name: &'a str,
    pub question: &'a Question,
    /// For the question's canonical problem.
    pub circuit: &'a Circuit,
    pub cost: Cost,
    /// In the unit of the question's objective.
    pub lower_bound: u32,
    /// Whether source code must keep its instructions through the compiler.
    pub is_pinned: bool,
}

impl<'a> Function<'a> {
    pub fn new(
        name: &'a str,
        question: &'a Question,
        circuit: &'a Circuit,
        lower_bound: u32,
    ) -> Result<Self, RequestError> {
        check_name(name)?;
        Ok(Self {
            name,
            question,
            circuit,
            cost: question.cost(circuit),
            lower_bound,
            is_pinned: true,
        })
    }

    pub fn pinned(self, is_pinned: bool) -> Self {
        Self { is_pinned, ..self }
    }

    /// The function alone, with whatever it needs to make a complete file.
    pub fn text(&self, format: Format) -> Result<String, RequestError> {
        print(format, &[*self])
    }
}

/// One header or module that holds all the functions. They must be for one target.
pub fn module(format: Format, functions: &[Function]) -> Result<String, RequestError> {
    let guard =
        if matches!(format, Format::Cpp | Format::AieApi) { "#pragma once\n\n" } else { "" };
    Ok(guard.to_owned() + &print(format, functions)?)
}

fn print(format: Format, functions: &[Function]) -> Result<String, RequestError> {
    lanewright_ir::checkpoint();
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
    target.interface::<dyn Printer>().module(format, functions)
}

/// The items with commas between them.
pub fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

/// A spelling with each `$` and the letter after it replaced.
pub fn fill(spelling: &str, mut meaning: impl FnMut(char) -> String) -> String {
    let mut parts = spelling.split('$');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        text += &meaning(char::from(part.as_bytes()[0]));
        text += &part[1..];
    }
    text
}
