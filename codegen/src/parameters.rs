//! A request's run-time parameters, as every language names and describes them.

use lanewright_ir::{Amount, Question, Recipes};

use crate::Function;

/// Each parameter's name in emitted code. The prefix keeps it from every name that the code uses.
pub fn identifiers(question: &Question) -> Vec<String> {
    let parameters = question.run_time().into_iter().flat_map(|shapes| shapes.parameters());
    parameters.map(|(name, _)| format!("param_{name}")).collect()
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
    lines.extend(shapes.parameters().map(|(name, range)| {
        format!("{name} must be in {}..{}, both included", range.min, range.max)
    }));
    if shapes.cases().next().is_some_and(|case| !case.gathers.is_empty()) {
        lines.push(
            "A gather's indices are unsigned, and any that is out of range gives zero.".into(),
        );
    }
    Some(lines)
}
