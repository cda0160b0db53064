//! AArch64's cost model. It counts ops and live registers only.

use crate::cost::{CostModel, peak_live};
use crate::{Carrier, Circuit, Cost, Objective, Op, Problem, Question, Schedule, Target};

pub(crate) struct Model;

impl CostModel for Model {
    fn cost(&self, problem: &Problem, circuit: &Circuit) -> Cost {
        let vector_registers = peak_live(problem, circuit, Carrier::Vector);
        Cost { ops: circuit.ops(), vector_registers, ..Cost::default() }
    }

    fn schedule(&self, _: &Question, _: &Circuit) -> Schedule {
        Schedule::default()
    }

    fn cheaper_constants(&self, _: &Problem, _: &Circuit) -> Vec<Circuit> {
        Vec::new()
    }

    fn waits(&self, _: Target, _: Option<&Op>, _: &Op) -> bool {
        false
    }

    fn floor(&self, _: &Problem, _: u32) -> u32 {
        0
    }

    fn frugal(&self, _: Objective) -> &'static [&'static [&'static str]] {
        &[]
    }
}
