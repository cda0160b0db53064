//! The cost of loops, from the costs of their bodies.

use crate::Cost;

impl Cost {
    /// For bodies that each run so many times. Time counts every trip, and size counts a body
    /// once. Loads, stores and the loops themselves are left out.
    pub fn of_loops(bodies: impl Iterator<Item = (usize, Self)>) -> Self {
        bodies.fold(Self::default(), |sum, (trips, body)| {
            let trips = trips as u32;
            Self {
                ops: sum.ops + trips * body.ops,
                constants: sum.constants + body.constants,
                inline_cycles: sum.inline_cycles + trips * body.inline_cycles,
                cycles: sum.cycles + trips * body.cycles,
                bytes: sum.bytes + body.bytes,
                vector_registers: sum.vector_registers.max(body.vector_registers),
                scalar_registers: sum.scalar_registers.max(body.scalar_registers),
            }
        })
    }
}
