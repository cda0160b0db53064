//! Joins the circuits of a plan's tiles into one.

use std::collections::BTreeMap;

use lanewright_ir::{Circuit, Problem, Value};

use super::Tiling;
use super::tiling::{Plan, Wire};

/// A circuit for a wide problem, and what it was made from.
#[derive(Clone, Debug)]
pub struct Assembly {
    /// In canonical terms. Its wiring has yet to be checked.
    pub circuit: Circuit,
    /// How often each tile is placed, by its position in [`Tiling::tiles`].
    pub uses: BTreeMap<usize, usize>,
}

impl Tiling {
    /// The assembly of each plan whose tiles all have a circuit. `circuits` has one entry a tile.
    pub fn assemble<'a>(
        &'a self,
        problem: &'a Problem,
        circuits: &'a [Option<Circuit>],
    ) -> impl Iterator<Item = Assembly> + 'a {
        self.plans.iter().filter_map(|plan| {
            let mut joiner = Joiner {
                plan,
                circuits,
                placed: vec![None; plan.placements.len()],
                circuit: Circuit::default(),
                uses: BTreeMap::new(),
            };
            let outputs = joiner.values(&plan.outputs)?;
            // Tiles repeat each other's steps, and at a padded edge they have some to spare.
            let circuit = problem.tidy(&Circuit { outputs, ..joiner.circuit });
            Some(Assembly { circuit, uses: joiner.uses })
        })
    }
}

/// Places tiles as the results need them, so that one block is finished before the next starts.
struct Joiner<'a> {
    plan: &'a Plan,
    circuits: &'a [Option<Circuit>],
    placed: Vec<Option<Vec<Value>>>,
    circuit: Circuit,
    uses: BTreeMap<usize, usize>,
}

impl Joiner<'_> {
    fn values(&mut self, wires: &[Wire]) -> Option<Vec<Value>> {
        wires.iter().map(|&wire| self.value(wire)).collect()
    }

    fn value(&mut self, wire: Wire) -> Option<Value> {
        match wire {
            Wire::Source(register) => Some(Value::Input(register)),
            Wire::Result { placement, register } => {
                if self.placed[placement].is_none() {
                    self.placed[placement] = Some(self.place(placement)?);
                }
                Some(self.placed[placement].as_ref()?[register])
            }
        }
    }

    fn place(&mut self, placement: usize) -> Option<Vec<Value>> {
        lanewright_ir::checkpoint();

        let placement = &self.plan.placements[placement];
        let tile = self.circuits[placement.tile].as_ref()?;
        let inputs = self.values(&placement.inputs)?;
        *self.uses.entry(placement.tile).or_default() += 1;
        let rename = |values: &[Value], nodes: &[Value]| -> Vec<Value> {
            let outside = |value: &Value| match *value {
                Value::Input(input) => inputs[input],
                Value::Node(node) => nodes[node],
            };
            values.iter().map(outside).collect()
        };
        let mut nodes = Vec::with_capacity(tile.nodes.len());
        for node in &tile.nodes {
            nodes.push(self.circuit.push(node.op.clone(), rename(&node.args, &nodes)));
        }
        Some(rename(&tile.outputs, &nodes))
    }
}
