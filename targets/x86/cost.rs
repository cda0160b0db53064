//! What a program costs on its processor, read off its machine code.

use lanewright_ir::{
    Bundle, Circuit, Cost, CostModel, Loops, MachineInstruction, Problem, Question, Schedule,
    Target, Value,
};

use super::machine::{MachineCode, tied_operand};
use super::timings::{self, Chore};
use super::{Instruction, X86, floor};

/// The copies in a loop, whose sources and results may be in whichever registers suit it: one for
/// each step that overwrites a value which is still needed.
fn copies_in_a_loop(target: Target, circuit: &Circuit) -> usize {
    let mut needed = std::collections::HashSet::<Value>::from_iter(circuit.outputs.iter().copied());
    let mut copies = 0;
    for node in circuit.nodes.iter().rev() {
        let tied =
            tied_operand(node.op.get(), target, |operand| !needed.contains(&node.args[operand]));
        copies += usize::from(tied.is_some_and(|operand| needed.contains(&node.args[operand])));
        needed.extend(&node.args);
    }
    copies
}

fn cost_of(target: Target, circuit: &Circuit, code: &MachineCode) -> Cost {
    let steps = circuit.nodes.iter().map(|node| timings::of(node.op.get::<Instruction>(), target));
    let copies = std::iter::repeat_n(Chore::Copy.on(target), copies_in_a_loop(target, circuit));
    let throughput = timings::core(target).throughput(steps.chain(copies));
    let latest = code.times().into_iter().map(|(_, end)| end).max().unwrap_or(0);
    let inline_cycles = latest.max(throughput.div_ceil(100));
    let [vector_registers, scalar_registers] = code.live_registers();
    Cost {
        ops: circuit.ops(),
        throughput,
        constants: code.constants(),
        inline_cycles,
        cycles: inline_cycles + 1,
        bytes: code.bytes(),
        vector_registers,
        scalar_registers,
        stack_bytes: code.stack_bytes as u32,
    }
}

impl CostModel for X86 {
    fn cost(&self, problem: &Problem, circuit: &Circuit) -> Cost {
        cost_of(problem.target(), circuit, &MachineCode::new(problem, &problem.sources(), circuit))
    }

    fn callers_cost(&self, question: &Question, canonical: &Circuit) -> Cost {
        let circuit = question.in_callers_terms(canonical);
        cost_of(
            question.target(),
            &circuit,
            &MachineCode::new(question.problem(), question.sources(), &circuit),
        )
    }

    fn schedule(&self, question: &Question, canonical: &Circuit) -> Schedule {
        let (target, sources, circuit) =
            (question.target(), question.sources(), question.in_callers_terms(canonical));
        let code = MachineCode::new(question.problem(), sources, &circuit);
        let mut bundles = vec![Bundle::default(); cost_of(target, &circuit, &code).cycles as usize];
        let starts = code
            .times()
            .into_iter()
            .map(|(start, _)| start as usize)
            .chain(std::iter::repeat(bundles.len() - 1));
        for (line, start) in code.lines.iter().chain(&code.ending).zip(starts) {
            bundles[start].bytes += line.bytes(target);
            let (slot, step) = (line.unit().to_owned(), line.node().map(|node| format!("v{node}")));
            bundles[start].instructions.push(MachineInstruction {
                slot,
                text: line.text(target),
                step,
            });
        }
        Schedule {
            sources: question
                .source_map()
                .iter()
                .map(|&at| code.place(0, sources.input(at)))
                .collect(),
            results: (0..circuit.outputs.len()).map(|output| code.place(1, output)).collect(),
            bundles,
        }
    }

    fn cost_of_loops(&self, loops: &Loops, bodies: &[&Circuit], sum: Cost) -> Cost {
        let bodies = Vec::from_iter(
            loops.nests().iter().zip(bodies).map(|(nest, body)| nest.body.in_callers_terms(body)),
        );
        let code = MachineCode::of_loops(loops, &bodies);
        Cost {
            bytes: code.bytes(),
            constants: code.constants(),
            stack_bytes: code.stack_bytes as u32,
            ..sum
        }
    }

    fn baseline_cost_of_loops(&self, loops: &Loops, sum: Cost) -> Cost {
        let bodies = Vec::from_iter(loops.nests().iter().map(|nest| nest.body.baseline()));
        self.cost_of_loops(loops, &Vec::from_iter(&bodies), sum)
    }

    fn floor(&self, problem: &Problem, ops_bound: u32) -> u32 {
        floor::floor(problem, ops_bound)
    }
}
