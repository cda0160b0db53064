//! What is particular to AMD's AI Engines, AIE2 and AIE2P.

mod baseline;
pub(crate) mod cost;
pub(crate) mod instructions;
mod modes;
mod repertoire;
pub(crate) mod semantics;

pub use cost::{Block, schedule_loops};
pub use modes::{ShuffleMode, shuffle_modes};

use crate::architecture::Architecture;
use crate::{
    Carrier, Circuit, Element, InstructionSet, Op, Pick, Problem, Profile, Repertoire, Target,
};

pub(crate) struct Aie;

impl Architecture for Aie {
    fn index_bytes(&self) -> usize {
        4
    }

    fn carriers(&self, target: Target, element: Element) -> &'static [Carrier] {
        match (element, target.lane_bytes(element)) {
            (Element::I1, _) => &[Carrier::Predicate],
            (_, 4..) => &[Carrier::Vector, Carrier::Accumulator],
            _ => &[Carrier::Vector],
        }
    }

    fn catalogue(&self, target: Target) -> Vec<String> {
        instructions::catalogue(target)
    }

    fn left_out_by(&self, profile: Profile, target: Target) -> Option<Vec<String>> {
        Some(instructions::left_out_by(profile, target))
    }

    fn needs(&self, op: &Op) -> Vec<String> {
        instructions::needs(op)
    }

    fn check(&self, op: &Op, target: Target) -> Result<(), String> {
        instructions::check(op, target)
    }

    fn picks(&self, op: &Op, target: Target, operands: usize) -> Option<Vec<Pick>> {
        semantics::picks(op, target, operands)
    }

    fn repertoire(&self, set: &InstructionSet, _: Carrier) -> Repertoire {
        repertoire::of(set)
    }

    fn select(&self, set: &InstructionSet, _: Carrier, first: u64, second: u64) -> Option<Op> {
        repertoire::select(set, first, second)
    }

    fn baseline(&self, problem: &Problem, lane_bytes: usize) -> Option<Circuit> {
        baseline::build(problem, lane_bytes)
    }
}
