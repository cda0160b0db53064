//! The cost of loops, from their bodies.

use super::{CostModel, model};
use crate::{Circuit, Cost, Loops};

impl Loops {
    /// Takes a circuit for the canonical problem of each nest's body. Time counts every trip, and
    /// size counts a body once.
    pub fn cost(&self, bodies: &[&Circuit]) -> Cost {
        if let Some((hoisted, bodies)) = self.hoisted(bodies) {
            return hoisted.cost(&Vec::from_iter(&bodies));
        }
        let each = self.nests().iter().zip(bodies).map(|(nest, circuit)| nest.body.cost(circuit));
        self.model().cost_of_loops(self, bodies, self.sum(each))
    }

    /// The cost of the same loops around the bodies' baselines.
    pub fn baseline_cost(&self) -> Cost {
        let each = self.nests().iter().map(|nest| nest.body.baseline_cost());
        self.model().baseline_cost_of_loops(self, self.sum(each))
    }

    fn model(&self) -> &'static dyn CostModel {
        model(self.nests()[0].body.target())
    }

    fn sum(&self, bodies: impl Iterator<Item = Cost>) -> Cost {
        self.nests().iter().zip(bodies).fold(Cost::default(), |sum, (nest, body)| {
            let trips = nest.trips() as u32;
            Cost {
                ops: sum.ops + trips * body.ops,
                throughput: sum.throughput + trips * body.throughput,
                constants: sum.constants + body.constants,
                inline_cycles: sum.inline_cycles + trips * body.inline_cycles,
                cycles: sum.cycles + trips * body.cycles,
                bytes: sum.bytes + body.bytes,
                vector_registers: sum.vector_registers.max(body.vector_registers),
                scalar_registers: sum.scalar_registers.max(body.scalar_registers),
                stack_bytes: sum.stack_bytes.max(body.stack_bytes),
            }
        })
    }
}
