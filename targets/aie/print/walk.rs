//! What the languages with named values share: how values are passed, and the walk over the steps.

use lanewright_codegen::Function;
use lanewright_ir::{Carrier, Question, SourceRegister, Target, Value};

use crate::aie::{AIE2, Instruction};

/// A source or a result, as a signature has it.
#[derive(Clone, Copy)]
pub(super) struct Passed {
    pub carrier: Carrier,
    pub registers: usize,
    /// The registers of the one value that holds them all, or `None` if they lie in memory.
    pub held_in: Option<usize>,
}

impl Passed {
    fn new(target: Target, carrier: Carrier, registers: usize) -> Self {
        let widest = match (carrier, target != AIE2) {
            (Carrier::Predicate, _) => 1,
            (Carrier::Accumulator, true) => 4,
            _ => 2,
        };
        let held_in = (registers <= widest).then(|| registers.next_power_of_two());
        Self { carrier, registers, held_in }
    }

    pub(super) fn source(question: &Question, source: usize) -> Self {
        let sources = question.sources();
        Self::new(question.target(), sources.carrier_of(source), sources.registers.length(source))
    }

    /// If one result has to go through memory, all do.
    pub(super) fn results(question: &Question) -> Vec<Self> {
        let passed = |size| Self::new(question.target(), question.problem().result_carrier(), size);
        let mut results: Vec<Self> = question.registers_of_results().map(passed).collect();
        if results.iter().any(|result| result.held_in.is_none()) {
            results.iter_mut().for_each(|result| result.held_in = None);
        }
        results
    }
}

/// `registers`, with the last one repeated to make `count`.
pub(super) fn padded<T: Clone>(registers: &[T], count: usize) -> Vec<T> {
    (0..count).map(|at| registers[at.min(registers.len() - 1)].clone()).collect()
}

pub(super) trait StepPrinter {
    /// How the language refers to one register's worth of data.
    type Register: Clone;

    /// Called once for each source register, just before its first use.
    fn source(&mut self, register: SourceRegister) -> Self::Register;

    /// `id` is the step's name in the answer's program.
    fn step(&mut self, id: &str, op: &Instruction, args: &[Self::Register]) -> Self::Register;

    /// Prints every step, and gives the registers of each result.
    fn walk(&mut self, function: &Function) -> Vec<Vec<Self::Register>> {
        let source_map = function.question.source_map();
        let mut inputs = vec![None; source_map.len()];
        let mut nodes: Vec<Self::Register> = Vec::with_capacity(function.circuit.nodes.len());
        let mut find = |printer: &mut Self, nodes: &[Self::Register], value| match value {
            Value::Node(node) => nodes[node].clone(),
            Value::Input(input) => {
                inputs[input].get_or_insert_with(|| printer.source(source_map[input])).clone()
            }
        };
        // A body may have only some of its function's parameters, so steps know them by name.
        let named = function.question.run_time().map(|it| it.named(function.circuit.clone()));
        for (index, node) in named.as_ref().unwrap_or(function.circuit).nodes.iter().enumerate() {
            let args: Vec<_> = node.args.iter().map(|&arg| find(self, &nodes, arg)).collect();
            nodes.push(self.step(&format!("v{index}"), node.op.get(), &args));
        }
        let mut outputs = function.circuit.outputs.iter().map(|&value| find(self, &nodes, value));
        let sizes = function.question.registers_of_results();
        sizes.map(|size| outputs.by_ref().take(size).collect()).collect()
    }
}

/// Notes on the steps that take a language more than one instruction. `why` picks them out.
pub(super) fn extra_instructions(
    bodies: &[Function],
    why: impl Fn(&Instruction) -> Option<&'static str>,
) -> Vec<String> {
    let mut counts = std::collections::BTreeMap::new();
    for reason in bodies.iter().flat_map(|it| &it.circuit.nodes).filter_map(|it| why(it.op.get())) {
        *counts.entry(reason).or_insert(0) += 1;
    }
    let note = |(reason, count): (&str, u32)| {
        let plural = if count == 1 { "" } else { "s" };
        format!("note: {count} more instruction{plural} than the cost counts, since {reason}")
    };
    counts.into_iter().map(note).collect()
}

/// The steps that no compiler's input can spell as one instruction.
pub(super) fn lacks_intrinsic(target: Target, op: &Instruction) -> Option<&'static str> {
    match op {
        Instruction::PushZero { .. } => {
            Some("no intrinsic reaches vpush, which becomes vbcst and vshift")
        }

        Instruction::Broadcast { bits: 64, .. } | Instruction::BroadcastBy { bits: 64, .. }
            if target == AIE2 =>
        {
            Some("no AIE2 intrinsic reaches vextbcst.64, which becomes vextract and vbcst")
        }
        Instruction::BroadcastBy { bits: 64, .. } => {
            Some("Peano makes vextbcst.64 only of a constant lane, and else vextract and vbcst")
        }
        _ => None,
    }
}
