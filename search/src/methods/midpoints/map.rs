//! A part of a problem in canonical form, so that parts which move the same bytes are solved once.

use lanewright_ir::{Byte, Circuit, Problem, Value};

pub(super) struct Canonical {
    /// Its results all differ, and none is a source.
    pub problem: Problem,
    /// The part's source for each of the problem's.
    sources: Vec<usize>,
    /// Each of the part's results: one of its sources, or as a node one of the problem's results.
    results: Vec<Value>,
}

/// The source registers that some bytes come from, one bit each.
fn sources_of(bytes: &[Byte], width: usize) -> u64 {
    let source = |byte: &Byte| {
        if let Byte::Source(index) = byte { 1 << (*index as usize / width) } else { 0 }
    };
    bytes.iter().fold(0, |all, byte| all | source(byte))
}

impl Canonical {
    pub fn new(pattern: &Problem, bytes: &[Byte]) -> Self {
        let width = pattern.target().register_bytes();
        let mut distinct: Vec<&[Byte]> = Vec::new();
        let result = |register| match pattern.alias(register) {
            Some(source) => Value::Input(source),
            None => Value::Node(
                distinct.iter().position(|&other| other == register).unwrap_or_else(|| {
                    distinct.push(register);
                    distinct.len() - 1
                }),
            ),
        };
        let results = bytes.chunks(width).map(result).collect();
        let mut sources = Vec::new();
        let renumber = |&byte: &Byte| {
            let Byte::Source(index) = byte else { return byte };
            let source = index as usize / width;
            let number = sources.iter().position(|&known| known == source).unwrap_or_else(|| {
                sources.push(source);
                sources.len() - 1
            });
            Byte::Source((number * width + index as usize % width) as u32)
        };
        let bytes = distinct.into_iter().flatten().map(renumber).collect();
        sources.resize(sources.len().max(1), 0);
        let Problem { ref instructions, source_carrier, result_carrier, objective, limits, .. } =
            *pattern;
        let problem = Problem {
            instructions: instructions.clone(),
            source_carrier,
            result_carrier,
            source_registers: sources.len(),
            bytes,
            objective,
            limits,
            longer: Vec::new(),
            run_time: None,
            vector_sources: Vec::new(),
        };
        Self { problem, sources, results }
    }

    /// A circuit for the problem, as one for the part.
    pub fn restore(&self, circuit: &Circuit) -> Circuit {
        let mut restored = circuit.with_inputs(|input| self.sources[input]);
        let output = |&result: &Value| {
            if let Value::Node(at) = result { restored.outputs[at] } else { result }
        };
        restored.outputs = self.results.iter().map(output).collect();
        restored
    }
}

/// Groups of results that share no source with the others.
pub(super) fn independent_groups(problem: &Problem) -> Vec<Vec<usize>> {
    let width = problem.target().register_bytes();
    crate::methods::parts::linked(problem.results().map(|bytes| sources_of(bytes, width)))
}
