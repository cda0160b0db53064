//! What a program costs on its processor, read off its machine code.

use lanewright_codegen::Passing;
use lanewright_ir::{
    Bundle, Circuit, Cost, CostModel, InstructionSet, Loops, MachineInstruction, Moves, Node,
    Objective, Op, Pick, Problem, Question, Schedule, Target,
};

use super::constants::OUTSIDE;
use super::floor::INSTRUCTION_BYTES;
use super::machine::argument_name;
use super::timings::Timing;
use super::{Aarch64, Form, Instruction, MachineCode, copies, floor, is_sve, timings};

fn cost_of(target: Target, circuit: &Circuit, code: &MachineCode) -> Cost {
    let core = timings::core(target);
    let times = code.times(core);
    let inline_cycles = times[..times.len() - 1].iter().map(|&(_, end)| end).max().unwrap_or(0);
    let (vectors, others) = code.live_registers();
    Cost {
        ops: code.lines.iter().filter(|line| line.node.is_some()).count() as u32,
        throughput: code.throughput(core, copies::in_a_loop(target, circuit)),
        constants: code.tables.len() as u32,
        inline_cycles,
        cycles: inline_cycles + 1,
        bytes: code.bytes() as u32,
        vector_registers: vectors as u32,
        scalar_registers: others as u32,
        stack_bytes: code.stack_bytes as u32,
    }
}

fn callers_code(question: &Question, canonical: &Circuit) -> MachineCode {
    MachineCode::new(question.problem(), question.sources(), &question.in_callers_terms(canonical))
}

impl CostModel for Aarch64 {
    fn cost(&self, problem: &Problem, circuit: &Circuit) -> Cost {
        cost_of(problem.target(), circuit, &MachineCode::new(problem, &problem.sources(), circuit))
    }

    fn callers_cost(&self, question: &Question, circuit: &Circuit) -> Cost {
        cost_of(question.target(), circuit, &callers_code(question, circuit))
    }

    fn copies(&self, question: &Question, circuit: &Circuit) -> usize {
        let lines = callers_code(question, circuit).lines;
        lines
            .iter()
            .filter(|line| [Timing::COPY, Timing::COPY_PREDICATE].contains(&line.timing))
            .count()
    }

    fn schedule(&self, question: &Question, circuit: &Circuit) -> Schedule {
        let (code, sources) = (callers_code(question, circuit), question.sources());
        let target = question.target();
        let place = |pointer: &str, number: usize| match code.passing {
            Passing::Registers => argument_name(target, sources.carrier, number),
            Passing::Memory if is_sve(target) => format!("[{pointer}, #{number}, mul vl]"),
            Passing::Memory => format!("[{pointer}, #{}]", number * target.register_bytes()),
        };
        let mut bundles = vec![Bundle::default(); cost_of(target, circuit, &code).cycles as usize];
        let (last, times) = (bundles.len() - 1, code.times(timings::core(target)));
        for (index, (line, (start, _))) in code.lines.iter().zip(&times).enumerate() {
            let bundle =
                &mut bundles[if index + 1 == times.len() { last } else { *start as usize }];
            let step = line.node.map(|node| format!("v{node}"));
            bundle.bytes += INSTRUCTION_BYTES;
            bundle.instructions.push(MachineInstruction {
                slot: <&str>::from(line.timing.unit).to_owned(),
                text: line.text.clone(),
                step,
            });
        }
        let inputs = question.source_map().iter().map(|&at| sources.input(at));
        Schedule {
            sources: inputs.map(|input| place("x0", input)).collect(),
            results: (0..circuit.outputs.len()).map(|output| place("x1", output)).collect(),
            bundles,
        }
    }

    fn cost_of_loops(&self, loops: &Loops, bodies: &[&Circuit], sum: Cost) -> Cost {
        let nests = loops.nests().iter().zip(bodies);
        let bodies = Vec::from_iter(nests.map(|(nest, body)| nest.body.in_callers_terms(body)));
        let code = MachineCode::of_loops(loops, &bodies);
        Cost {
            bytes: code.bytes() as u32,
            constants: code.tables.len() as u32,
            stack_bytes: code.stack_bytes as u32,
            ..sum
        }
    }

    fn baseline_cost_of_loops(&self, loops: &Loops, sum: Cost) -> Cost {
        let bodies = Vec::from_iter(loops.nests().iter().map(|nest| nest.body.baseline()));
        self.cost_of_loops(loops, &Vec::from_iter(&bodies), sum)
    }

    fn cheaper_constants(&self, problem: &Problem, circuit: &Circuit) -> Vec<Circuit> {
        // What is demanded at one length says nothing of the others.
        if problem.is_scalable() {
            return Vec::new();
        }
        let mut cheaper = circuit.clone();
        for (node, demanded) in cheaper.nodes.iter_mut().zip(problem.demanded_bytes(circuit)) {
            if let Some(op) = respelt(problem.instructions(), node, demanded) {
                node.op = op;
            }
        }
        vec![cheaper]
    }

    fn waits(&self, _: Target, _: Option<&Op>, _: &Op) -> bool {
        false
    }

    fn own_order(&self, target: Target, circuit: &Circuit) -> Option<Vec<usize>> {
        copies::sparing_copies(target, circuit)
    }

    fn floor(&self, problem: &Problem, ops_bound: u32) -> u32 {
        floor::floor(problem, ops_bound)
    }

    fn lavish_floor(&self, problem: &Problem, ops_bound: u32) -> u32 {
        floor::lavish(problem, ops_bound)
    }

    fn frugal(&self, objective: Objective) -> &'static [&'static [&'static str]] {
        floor::frugal(objective)
    }
}

/// A lookup or a select whose constant serves only the demanded bytes.
fn respelt(set: &InstructionSet, node: &Node, demanded: u64) -> Option<Op> {
    let picks = node.op.picks(set.target(), node.args.len())?;
    let wanted = (0..).zip(&picks).map(|(byte, &pick)| (demanded >> byte & 1 == 1).then_some(pick));
    let from = |side: u8| {
        let takes = |pick: &Option<Pick>| matches!(*pick, Some(Pick::Operand { operand, .. }) if operand == side);
        (0..)
            .zip(wanted.clone())
            .filter(|(_, pick)| takes(pick))
            .map(|(byte, _)| 1u64 << byte)
            .sum()
    };
    match node.op.get() {
        Instruction::Tbl(lookup) | Instruction::Tbx(lookup) if !lookup.is_scalable() => {
            let kept = node.args.len() as u8 - lookup.tables;
            let index = |pick| match pick {
                Pick::Operand { operand, byte } if operand >= kept => {
                    (operand - kept) * picks.len() as u8 + byte
                }
                _ => OUTSIDE,
            };
            let indices: Vec<_> = wanted.clone().map(|pick| pick.map(index)).collect();
            set.lookup(lookup.tables.into(), kept > 0, &indices)
        }
        // A derived select would not clear the high half.
        Instruction::Bsl { form: Form::Half, .. } if demanded >> 8 != 0 => None,
        Instruction::Bsl { .. } | Instruction::Sel { .. } => {
            Aarch64.select(set, node.op.result_carrier(), from(0), from(1))
        }
        _ => None,
    }
}
