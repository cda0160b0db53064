//! Cases with run-time operands.

use lanewright_request::TargetName;

use super::programs::Case;
use crate::run_time_cases as calls;

/// A parameter is passed as one more source, of one word.
pub fn cases(target: &str, each: usize) -> Vec<Case> {
    named("varying", calls::calls(target.parse::<TargetName>().unwrap().shortest(), each))
}

pub fn looped_cases(target: &str) -> Vec<Case> {
    named(
        "sliding",
        calls::looped_calls(target.parse::<TargetName>().unwrap().shortest(), 2, false),
    )
}

fn named(stem: &str, calls: Vec<calls::Call>) -> Vec<Case> {
    let case = |(index, call): (usize, calls::Call)| {
        let registers = Vec::from_iter(call.packed_sources());
        let spans = &call.question.sources().registers;
        let sources = (0..spans.count()).map(|source| registers[spans.range(source)].to_vec());
        let words = call.arguments.iter().map(|value| vec![value.to_le_bytes().to_vec()]);
        let (sources, wanted) = (sources.chain(words).collect(), Some(call.results));
        Case {
            sources,
            wanted,
            loops: call.loops,
            ..Case::new(format!("{stem}{index}"), call.question, call.circuit)
        }
    };
    calls.into_iter().enumerate().map(case).collect()
}
