//! Scheduled assembly: the leaf function that the cost model measures, one bundle a line.

use lanewright_codegen::{Function, LoopFunction, parameters};
use lanewright_ir::{Bundle, MAX_REGISTERS, Schedule};

use crate::aie::cost::schedule_loops;

const SOURCES_IN_MEMORY: &str = "in: every register of every source, in order, at p1";
const RESULTS_IN_MEMORY: &str = "out: every register of the result, in order, at p0";

pub(super) fn function(function: &Function) -> String {
    let (name, schedule) = (function.name, function.question.schedule(function.circuit));
    let comment = function.comment("//", places(function, &schedule));
    comment + &symbol(name, &schedule.bundles.iter().map(line).collect::<String>())
}

pub(super) fn loops(function: &LoopFunction) -> String {
    let circuits = Vec::from_iter(function.bodies.iter().map(|body| body.circuit));
    let mut bundles = String::new();
    for block in schedule_loops(function.loops, &circuits, function.name) {
        bundles.extend(block.label.map(|label| format!("\t.p2align 4\n{label}:\n")));
        bundles.extend(block.bundles.iter().map(line));
    }
    let parameters = function.loops.parameters().enumerate();
    let parameters = parameters.map(|(at, (name, _))| format!("parameter: {name} in r{at}"));
    function.comment(
        "//",
        [SOURCES_IN_MEMORY, RESULTS_IN_MEMORY].map(str::to_owned).into_iter().chain(parameters),
    ) + &symbol(function.name, &bundles)
}

fn symbol(name: &str, bundles: &str) -> String {
    format!(
        "\t.text\n\t.globl {name}\n\t.p2align 4\n\t.type {name},@function\n\
         {name}:\n{bundles}\t.size {name}, .-{name}\n"
    )
}

fn line(bundle: &Bundle) -> String {
    let texts: Vec<&str> = bundle.instructions.iter().map(|it| it.text.as_str()).collect();
    format!("\t{}\n", if texts.is_empty() { "nop".to_owned() } else { texts.join("; ") })
}

/// Where the caller puts the sources, and finds the results.
fn places(function: &Function, schedule: &Schedule) -> Vec<String> {
    let sources = function.question.source_map().iter().zip(&schedule.sources);
    let mut sources: Vec<_> = sources.map(|(at, place)| (at.source, at.register, place)).collect();
    sources.sort_unstable();
    let mut lines: Vec<String> = if sources.len() > MAX_REGISTERS {
        vec![SOURCES_IN_MEMORY.to_owned()]
    } else {
        let line = |(source, register, place)| match function.question.held_by(source) {
            held if held.len() == 2 => format!(
                "in: src{} and src{} in the low and high half of {place}",
                held.start,
                held.start + 1
            ),
            held => format!("in: src{}[{register}] in {place}", held.start),
        };
        sources.into_iter().map(line).collect()
    };
    lines.extend(parameters::places(function.question));
    if schedule.results.len() > MAX_REGISTERS {
        lines.push(RESULTS_IN_MEMORY.to_owned());
    } else {
        let results = schedule.results.iter().enumerate();
        lines
            .extend(results.map(|(register, place)| format!("out: result[{register}] in {place}")));
    }
    lines
}
