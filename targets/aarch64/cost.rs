//! What a program costs on a Neoverse V2, read off its machine code.

use lanewright_ir::{
    Bundle, Byte, Carrier, Circuit, Cost, CostModel, InstructionSet, Loops, MachineInstruction,
    Moves, Node, Objective, Op, Pick, Problem, Question, Schedule, Target,
};

use super::constants::OUTSIDE;
use super::machine::argument_name;
use super::{
    Aarch64, Form, Instruction, MachineCode, Passing, catalogue, is_sve, order, semantics,
};

const INSTRUCTION_BYTES: u32 = 4;
/// The least that a table costs: NEON's load of 8 indices. SVE's address and widening load cost more.
const TABLE_BYTES: u32 = INSTRUCTION_BYTES + 8;
const PERMUTE_CYCLES: u32 = 2;
/// A `movi` of the mask, then the select.
const IMMEDIATE_SELECT_CYCLES: u32 = 2 * PERMUTE_CYCLES;
/// A load of the indices, then the lookup.
const LOOKUP_CYCLES: u32 = 9;

pub(super) fn cost_of(code: &MachineCode) -> Cost {
    let times = code.times();
    let inline_cycles = times[..times.len() - 1].iter().map(|&(_, end)| end).max().unwrap_or(0);
    let (vectors, others) = code.live_registers();
    Cost {
        ops: code.lines.iter().filter(|line| line.node.is_some()).count() as u32,
        throughput: code.throughput(),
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
        cost_of(&MachineCode::new(problem, &problem.sources(), circuit))
    }

    fn callers_cost(&self, question: &Question, circuit: &Circuit) -> Cost {
        cost_of(&callers_code(question, circuit))
    }

    fn copies(&self, question: &Question, circuit: &Circuit) -> usize {
        let lines = callers_code(question, circuit).lines;
        lines.iter().filter(|line| line.node.is_none() && line.text.starts_with("mov ")).count()
    }

    fn schedule(&self, question: &Question, circuit: &Circuit) -> Schedule {
        let (code, sources) = (callers_code(question, circuit), question.sources());
        let target = question.target();
        let place = |pointer: &str, number: usize| match code.passing {
            Passing::Registers => argument_name(target, sources.carrier, number),
            Passing::Memory if is_sve(target) => format!("[{pointer}, #{number}, mul vl]"),
            Passing::Memory => format!("[{pointer}, #{}]", number * target.register_bytes()),
        };
        let mut bundles = vec![Bundle::default(); cost_of(&code).cycles as usize];
        let (last, times) = (bundles.len() - 1, code.times());
        for (index, (line, (start, _))) in code.lines.iter().zip(&times).enumerate() {
            let bundle =
                &mut bundles[if index + 1 == times.len() { last } else { *start as usize }];
            let step = line.node.map(|node| format!("v{node}"));
            bundle.bytes += INSTRUCTION_BYTES;
            bundle.instructions.push(MachineInstruction {
                slot: line.unit().to_owned(),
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
        order::sparing_copies(target, circuit)
    }

    fn floor(&self, problem: &Problem, ops_bound: u32) -> u32 {
        match problem.objective() {
            Objective::Bytes => INSTRUCTION_BYTES * (ops_bound + 1),
            Objective::Throughput => 100 * ops_bound / 6,
            _ => cycles_floor(problem, ops_bound),
        }
    }

    fn lavish_floor(&self, problem: &Problem, ops_bound: u32) -> u32 {
        let set = problem.instructions();
        let select = Aarch64.select(set, Carrier::Vector, 0, 0);
        let has_immediates = !is_sve(set.target()) && select.is_some();
        match problem.objective() {
            Objective::Throughput => self.floor(problem, ops_bound),
            Objective::Bytes if has_immediates => {
                self.floor(problem, instructions_with_movi(problem, ops_bound))
            }
            Objective::Bytes => self.floor(problem, ops_bound.max(1)) + TABLE_BYTES,
            _ if has_immediates => IMMEDIATE_SELECT_CYCLES,
            _ => LOOKUP_CYCLES,
        }
    }

    fn frugal(&self, objective: Objective) -> &'static [&'static [&'static str]] {
        match objective {
            Objective::Ops => &[],
            _ => &[&["tbl", "tbx", "bsl"]],
        }
    }
}

/// The fewest instructions of a program with no table that makes a mask by `movi`. That may stand
/// in for a register of zeros, and neither it nor its select takes a byte to another place.
fn instructions_with_movi(problem: &Problem, ops_bound: u32) -> u32 {
    let width = problem.target().register_bytes();
    let moved = problem.results().flat_map(|bytes| bytes.iter().enumerate());
    let moved = Vec::from_iter(moved.filter_map(|(to, &byte)| match byte {
        Byte::Source(index) => Some((to, index as usize % width)).filter(|(to, from)| to != from),
        _ => None,
    }));
    let moves_all = |instruction: &Instruction| {
        moved.iter().all(|&(to, from)| semantics::source_byte(instruction, width, to) == Some(from))
    };
    let movers = match catalogue::fixed(problem.target()) {
        _ if moved.is_empty() => 0,
        fixed if fixed.iter().any(moves_all) => 1,
        _ => 2,
    };
    (ops_bound + 1 - u32::from(wants_zeros(problem))).max(2 + movers)
}

fn wants_zeros(problem: &Problem) -> bool {
    problem.results().flatten().any(|&byte| byte == Byte::Zero)
}

/// Without lookups, an op has two operands and takes two cycles, so each result is the root of
/// fewer than 2^depth ops. Only a register of zeros, and a select of predicates, is quicker.
fn cycles_floor(problem: &Problem, ops_bound: u32) -> u32 {
    if problem.source_carrier() == Carrier::Predicate {
        return ops_bound.min(PERMUTE_CYCLES);
    }
    let zeros = u32::from(wants_zeros(problem));
    let each = ops_bound.saturating_sub(zeros).div_ceil(problem.results().len() as u32);
    let depth = u32::BITS - each.leading_zeros();
    (PERMUTE_CYCLES * depth).clamp(ops_bound.min(1), LOOKUP_CYCLES)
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
