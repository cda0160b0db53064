//! AIE's cost model: it generates the code, and measures it.
//!
//! `docs/contributing/aie-model.md` states the rules.

mod convention;
mod encoding;
mod floor;
mod frame;
mod listing;
mod loops;
mod lower;
mod machine;
mod masks;
mod memory;
mod ports;
mod run_time;
mod scalars;
mod timeline;

pub(super) use timeline::RETURN_CYCLES;
mod unpacking;
mod values;

use lanewright_ir::{
    Carrier, Circuit, Cost, CostModel, Loops, Objective, Op, Problem, Question, Schedule,
    SelectMask, Target,
};

use super::Aie;
use super::catalogue::SCALAR_BITS;
use crate::aie::Instruction;
use convention::Convention;
use encoding::{Encoding, Style};
use loops::LoopCode;
use lower::Lowering;
use machine::Generation;
use masks::Preference;

pub use encoding::constant_words;
pub use loops::schedule_loops;

fn called_by(question: &Question) -> Convention<'_> {
    Convention::new(question.problem(), Some(question))
}

fn schedule(question: &Question, circuit: &Circuit, style: Style) -> Schedule {
    let convention = called_by(question);
    let function = Lowering::new(convention, circuit, style).function();
    listing::schedule(question, convention, function.timeline)
}

impl CostModel for Aie {
    fn cost(&self, problem: &Problem, circuit: &Circuit) -> Cost {
        Lowering::new(Convention::new(problem, None), circuit, Style::Lanewright).cost()
    }

    fn callers_cost(&self, question: &Question, circuit: &Circuit) -> Cost {
        Lowering::new(called_by(question), circuit, Style::Lanewright).cost()
    }

    fn baseline_cost(&self, question: &Question) -> Cost {
        Lowering::new(called_by(question), &question.baseline(), Style::Loom).cost()
    }

    fn schedule(&self, question: &Question, circuit: &Circuit) -> Schedule {
        schedule(question, circuit, Style::Lanewright)
    }

    fn baseline_schedule(&self, question: &Question) -> Schedule {
        schedule(question, &question.baseline(), Style::Loom)
    }

    fn cost_of_loops(&self, loops: &Loops, bodies: &[&Circuit], sum: Cost) -> Cost {
        LoopCode::new(loops, bodies, Style::Lanewright).cost(sum)
    }

    fn baseline_cost_of_loops(&self, loops: &Loops, sum: Cost) -> Cost {
        let baselines = Vec::from_iter(loops.nests().iter().map(|nest| nest.body.baseline()));
        LoopCode::new(loops, &Vec::from_iter(&baselines), Style::Loom).cost(sum)
    }

    fn cheaper_constants(&self, problem: &Problem, circuit: &Circuit) -> Vec<Circuit> {
        let demands = masks::demands(problem, circuit);
        if demands.is_empty() {
            return Vec::from_iter(unpacking::beside_permutes(problem, circuit));
        }
        let encoding = Encoding::new(&problem.instructions, Style::Lanewright);
        let allowed = |&bits: &u8| {
            problem.instructions.has(&Instruction::Select { bits, mask: SelectMask(0) }.into())
        };
        let widths: Vec<u8> = SCALAR_BITS.into_iter().rev().filter(allowed).collect();
        let saves_matter =
            encoding.generation == Generation::Aie2 && problem.objective == Objective::Bytes;
        let preferences = (saves_matter.then_some(Preference::NoSaves).into_iter())
            .chain([Preference::FewestLoads, Preference::FewestRegisters]);
        let respell = |preference| masks::respell(encoding, circuit, &demands, &widths, preference);
        let mut circuits: Vec<Circuit> = preferences.map(respell).collect();
        circuits.dedup();
        circuits.extend(unpacking::beside_permutes(problem, &circuits[0]));
        circuits
    }

    fn waits(&self, target: Target, producer: Option<&Op>, op: &Op) -> bool {
        let op = op.get();
        match producer {
            None => {
                let (generation, style) = (target.into(), Style::Lanewright);
                Encoding { generation, style, extends_masks: false }.constants(op)[0].is_some()
            }
            Some(producer) => {
                producer.result_carrier() != Carrier::Vector
                    || matches!(op, Instruction::BroadcastShuffle { .. })
            }
        }
    }

    fn floor(&self, problem: &Problem, ops_bound: u32) -> u32 {
        match problem.objective {
            Objective::Ops => ops_bound,
            Objective::Throughput => 100 * ops_bound.div_ceil(floor::slots(problem)),
            Objective::InlineCycles => floor::inline_cycles(problem, ops_bound),
            Objective::Bytes => floor::bytes(problem, ops_bound),
        }
    }

    /// A mask can take two long loads, a fused broadcast two short ones and a gap, and an aligning
    /// shift a cycle for its step. Everything else takes one short load at most.
    fn frugal(&self, objective: Objective) -> &'static [&'static [&'static str]] {
        match objective {
            Objective::Ops | Objective::Throughput => &[],
            _ => &[&["select:8"], &["select"], &["select", "broadcast_shuffle", "shift_align"]],
        }
    }
}

/// The machine instruction of a step that takes no run-time operand.
pub(super) fn mnemonic(target: Target, op: &Instruction) -> &'static str {
    use lanewright_ir::Operation;
    let register = |&carrier: &Carrier| convention::slot_operand(carrier, 0);
    let args = Vec::from_iter(op.operand_carriers(2).iter().map(register));
    let encoding =
        Encoding { generation: target.into(), style: Style::Lanewright, extends_masks: false };
    encoding
        .instruction(op, register(&op.result_carrier()), &args, [machine::Operand::Immediate(0); 2])
        .mnemonic
}
