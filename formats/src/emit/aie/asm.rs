//! Scheduled assembly: the leaf function that the cost model measures, one bundle a line.

use lanewright_isa::{Bundle, MAX_REGISTERS, Schedule};

use crate::emit::Function;

pub(super) fn function(function: &Function) -> String {
    let (name, schedule) = (function.name, function.question.schedule(function.circuit));
    let comment = function.comment("//", places(function, &schedule));
    let bundles: String = schedule.bundles.iter().map(line).collect();
    format!(
        "{comment}\t.text\n\t.globl {name}\n\t.p2align 4\n\t.type {name},@function\n\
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
        vec!["in: every register of every source, in order, at p1".to_owned()]
    } else {
        let line = |(source, register, place)| format!("in: src{source}[{register}] in {place}");
        sources.into_iter().map(line).collect()
    };
    if schedule.results.len() > MAX_REGISTERS {
        lines.push("out: every register of the result, in order, at p0".to_owned());
    } else {
        let results = schedule.results.iter().enumerate();
        lines
            .extend(results.map(|(register, place)| format!("out: result[{register}] in {place}")));
    }
    lines
}
