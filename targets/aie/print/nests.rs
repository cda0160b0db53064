//! The walk over loops, for the languages with named values.

use lanewright_codegen::LoopFunction;
use lanewright_ir::{Address, Carrier, Nest, SourceRegister};

use super::walk::{Passed, StepPrinter};
use crate::aie::Instruction;

/// A source or a result in memory.
pub(super) struct Buffer {
    pub name: String,
    pub passed: Passed,
}

/// A signature's buffers: the sources, and the results.
pub(super) fn buffers(function: &LoopFunction) -> [Vec<Buffer>; 2] {
    let buffer = |name: String, carrier: Carrier, registers| Buffer {
        name,
        passed: Passed { carrier, registers, held_in: None },
    };
    let (sources, problem) = (function.loops.sources(), function.bodies[0].question.problem());
    let source =
        |index| buffer(format!("src{index}"), sources.carrier, sources.registers.length(index));
    let result = |(index, size)| buffer(format!("result{index}"), problem.result_carrier(), size);
    let results = function.loops.registers_of_results().enumerate().map(result);
    [(0..sources.count()).map(source).collect(), results.collect()]
}

/// A signature's list. Parameters come between the sources and the results.
pub(super) fn signature(
    function: &LoopFunction,
    buffer: impl Fn(&Buffer, bool) -> String,
    parameter: fn(String) -> String,
) -> String {
    let [sources, results] = buffers(function);
    let parameters =
        lanewright_codegen::parameters::identifiers_in(function.loops).into_iter().map(parameter);
    let sources = sources.iter().map(|it| buffer(it, true));
    super::ssa::listed(sources.chain(parameters).chain(results.iter().map(|it| buffer(it, false))))
}

/// One loop of a nest. Its index counts up from 0.
pub(super) struct Loop {
    /// Unique in the function.
    pub index: String,
    pub count: usize,
}

/// A register of a buffer: `first + Σ index · step`, with a step for each open loop.
#[derive(Clone, Copy)]
pub(super) struct Index<'a> {
    pub first: usize,
    pub loops: &'a [Loop],
    pub steps: &'a [i64],
}

impl Index<'_> {
    pub(super) fn fixed(first: usize) -> Self {
        Self { first, loops: &[], steps: &[] }
    }

    /// The indices that matter, with their steps.
    pub(super) fn terms(&self) -> impl Iterator<Item = (&str, i64)> {
        let terms = self.loops.iter().zip(self.steps).map(|(it, &step)| (it.index.as_str(), step));
        terms.filter(|&(_, step)| step != 0)
    }
}

pub(super) trait LoopPrinter: StepPrinter {
    /// Opens the `loops` of a nest, outermost first.
    fn open(&mut self, loops: &[Loop], nest: &Nest);

    fn close(&mut self, loops: &[Loop], nest: &Nest);

    fn load(&mut self, id: &str, buffer: &Buffer, index: Index) -> Self::Register;

    fn store(&mut self, buffer: &Buffer, index: Index, value: &Self::Register);

    fn walk_loops(&mut self, function: &LoopFunction)
    where
        Self: Sized,
    {
        let [sources, results] = buffers(function);
        let nests = function.loops.nests().iter().zip(&function.bodies);
        for (number, (nest, body)) in nests.enumerate() {
            let prefix = if number == 0 { String::new() } else { format!("n{number}_") };
            let named = |(depth, &count)| Loop { index: format!("{prefix}i{depth}"), count };
            let loops = Vec::from_iter(nest.counts.iter().enumerate().map(named));
            self.open(&loops, nest);
            let values = Trip {
                printer: self,
                sources: &sources,
                results: &results,
                nest,
                loops: &loops,
                prefix,
            }
            .walk(body);
            for (address, value) in nest.stores.iter().zip(values.iter().flatten()) {
                let (buffer, first) = result_at(&results, address);
                self.store(buffer, Index { first, loops: &loops, steps: &address.steps }, value);
            }
            self.close(&loops, nest);
        }
    }
}

/// The result that a store starts in, and where. Stores count from the first result's start.
fn result_at<'a>(results: &'a [Buffer], address: &Address) -> (&'a Buffer, usize) {
    let mut register = address.register;
    for result in results {
        match register.checked_sub(result.passed.registers) {
            Some(beyond) => register = beyond,
            None => return (result, register),
        }
    }
    unreachable!("{address:?} is past the last result")
}

/// Prints a body, with loads for its sources.
struct Trip<'a, P> {
    printer: &'a mut P,
    sources: &'a [Buffer],
    results: &'a [Buffer],
    nest: &'a Nest,
    loops: &'a [Loop],
    /// Keeps the names of different nests apart.
    prefix: String,
}

impl<P: LoopPrinter> StepPrinter for Trip<'_, P> {
    type Register = P::Register;

    fn source(&mut self, SourceRegister { source: load, .. }: SourceRegister) -> P::Register {
        let address = &self.nest.loads[load];
        let (buffer, first) = address.source.map_or_else(
            || result_at(self.results, address),
            |source| (&self.sources[source], address.register),
        );
        let index = Index { first, loops: self.loops, steps: &address.steps };
        self.printer.load(&format!("{}s{load}", self.prefix), buffer, index)
    }

    fn step(&mut self, id: &str, op: &Instruction, args: &[P::Register]) -> P::Register {
        self.printer.step(&format!("{}{id}", self.prefix), op, args)
    }
}
