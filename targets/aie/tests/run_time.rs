//! Cases with run-time operands.

use lanewright_request::TargetName;

use super::programs::Case;
use crate::run_time_cases as calls;

/// A parameter is passed as one more source, of one word.
pub fn cases(target: &str, each: usize) -> Vec<Case> {
    let target = target.parse::<TargetName>().unwrap().shortest();
    let case = |(index, call): (usize, calls::Call)| {
        let registers = Vec::from_iter(call.packed_sources());
        let spans = &call.question.sources().registers;
        let sources = (0..spans.count()).map(|source| registers[spans.range(source)].to_vec());
        let words = call.arguments.iter().map(|value| vec![value.to_le_bytes().to_vec()]);
        let (sources, wanted) = (sources.chain(words).collect(), Some(call.results));
        Case {
            sources,
            wanted,
            ..Case::new(format!("varying{index}"), call.question, call.circuit)
        }
    };
    calls::calls(target, each).into_iter().enumerate().map(case).collect()
}
