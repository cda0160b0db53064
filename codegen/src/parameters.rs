//! A request's run-time parameters, as every language names and describes them.

use lanewright_ir::{Amount, Loops, Parameter, Question, Recipes};

use crate::Function;

/// Each parameter's name in emitted code. The prefix keeps it from every name that the code uses.
pub fn identifiers(question: &Question) -> Vec<String> {
    let parameters = question.run_time().into_iter().flat_map(|shapes| shapes.parameters());
    parameters.map(|(name, _)| spelt(name)).collect()
}

/// The same for a function in loop form.
pub fn identifiers_in(loops: &Loops) -> Vec<String> {
    loops.parameters().map(|(name, _)| spelt(name)).collect()
}

/// The identifier of the parameter that a request calls `name`.
pub fn spelt(name: &str) -> String {
    format!("param_{name}")
}

/// For C: statements that keep `-Wunused-parameter` quiet in a function in loop form.
pub fn mentions(loops: &Loops) -> impl Iterator<Item = String> {
    identifiers_in(loops).into_iter().map(|name| format!("(void){name};"))
}

pub fn identifier(question: &Question, amount: &Amount) -> String {
    identifiers(question).swap_remove(amount.position())
}

/// The amount as an expression of C.
pub fn expression(question: &Question, amount: &Amount) -> String {
    amount.expression(&identifier(question, amount))
}

/// For C: the declaration of each parameter.
pub fn declarations(question: &Question) -> impl Iterator<Item = String> {
    identifiers(question).into_iter().map(|name| format!("int {name}"))
}

/// For C: statements that keep `-Wunused-parameter` quiet.
pub fn unread(function: &Function) -> impl Iterator<Item = String> {
    let is_read = |position: usize| {
        let mut amounts = function.circuit.nodes.iter().filter_map(|node| node.op.amount());
        amounts.any(|amount| amount.position() == position)
    };
    let names = identifiers(function.question).into_iter().enumerate();
    names.filter(move |&(at, _)| !is_read(at)).map(|(_, name)| format!("(void){name};"))
}

/// For assembly: where each parameter arrives.
pub fn places(question: &Question) -> impl Iterator<Item = String> {
    let parameters = question.run_time().into_iter().flat_map(|shapes| shapes.parameters());
    let registers = parameters
        .zip(question.target().interface::<dyn Recipes>().parameter_places(question.problem()));
    registers.map(|((name, _), register)| format!("parameter: {name} in {register}"))
}

/// The lines of a heading that stand in for the masks, if there are run-time operands.
pub fn heading(question: &Question) -> Option<Vec<String>> {
    let shapes = question.run_time()?;
    let mut lines = Vec::from_iter(shapes.expressions().map(|shape| format!("shape: {shape}")));
    lines.extend(conditions(shapes.parameters(), [question].into_iter()));
    Some(lines)
}

/// What a function with those parameters and bodies asks of its caller.
pub(crate) fn conditions<'a>(
    parameters: impl Iterator<Item = (&'a str, Parameter)>,
    bodies: impl Iterator<Item = &'a Question>,
) -> impl Iterator<Item = String> {
    let mut cases = bodies.filter_map(|body| body.run_time()?.cases().next());
    let gathers = cases.any(|case| case.gathers.iter().any(|gather| !gather.is_nibbles));
    let indices = "A gather's indices are unsigned, and any that is out of range gives zero.";
    parameters
        .map(|(name, range)| {
            format!("{name} must be in {}..{}, both included", range.min, range.max)
        })
        .chain(gathers.then(|| indices.to_owned()))
}
