//! Replays a circuit for every value of its parameters. Labels cannot follow a gather for all its
//! indices at once, so it gets a few sets of them, and only the solver covers the rest.

use std::collections::HashMap;

use super::{Case, RunTimeShapes};
use crate::label::{constant, look_up};
use crate::{Byte, Circuit, Label, Lane, Mismatch, Value};

const INDEX_SETS: u64 = 6;

type Labels = Vec<Label>;

impl RunTimeShapes {
    pub fn replay(&self, circuit: &Circuit) -> Result<(), Mismatch> {
        self.cases().try_for_each(|case| {
            let sets = if case.gathers.is_empty() { 1 } else { INDEX_SETS };
            (0..sets).try_for_each(|set| self.replay_case(circuit, &case, set))
        })
    }

    fn replay_case(&self, circuit: &Circuit, case: &Case, set: u64) -> Result<(), Mismatch> {
        crate::checkpoint();

        let (width, size) = (self.target.register_bytes(), self.lane_bytes);
        let inputs = self.inputs(case, set);
        let values = circuit.run(self.target, &inputs, &case.arguments);
        let number = |value: Value| value.number(self.source_registers());
        let lanes = self.lanes(case, &inputs);
        let registers = case.masks.iter().flat_map(|mask| mask.chunks(width / size));
        for (register, mask) in registers.enumerate() {
            let got = circuit.outputs.get(register).map(|&output| &values[number(output)]);
            for byte in (0..mask.len() * size).filter(|byte| mask[byte / size] != Lane::Any) {
                let (wanted, label) = match mask[byte / size] {
                    Lane::Source(lane) => {
                        let at = lane as usize * size + byte % size;
                        (Byte::Source(at as u32), lanes[at])
                    }
                    _ => (Byte::Zero, Label::Constant(0)),
                };
                if got.is_none_or(|got| got[byte] != label) {
                    return Err(Mismatch { register, byte, wanted });
                }
            }
        }
        Ok(())
    }

    /// The source registers, end to end, with a number in each lane that serves as an index.
    pub fn inputs(&self, case: &Case, set: u64) -> Labels {
        let mut numbers = HashMap::new();
        for gather in &case.gathers {
            let choices = gather.table.len() as u64 + 2;
            for (at, lane) in (0..).zip(&gather.indices) {
                let high = if set == 0 { 1 << (8 * self.lane_bytes - 1) } else { 0 };
                if let Lane::Source(lane) = *lane {
                    let number = (at + 37) * set % choices;
                    numbers.insert(self.place(lane as usize), number | high);
                }
            }
        }
        let label = |byte: usize| match numbers.get(&(byte / self.lane_bytes)) {
            Some(number) => Label::Constant(u64::to_le_bytes(*number)[byte % self.lane_bytes]),
            None => Label::of_source(self.sources.carrier, byte as u32),
        };
        (0..self.source_registers() * self.target.register_bytes()).map(label).collect()
    }

    /// The bytes of every lane that the case numbers.
    pub fn lanes(&self, case: &Case, inputs: &[Label]) -> Labels {
        let size = self.lane_bytes;
        let sources = 0..self.source_lanes.total();
        let mut lanes: Labels =
            sources.flat_map(|lane| &inputs[self.place(lane) * size..][..size]).copied().collect();
        for gather in &case.gathers {
            let bytes = |mask: &[Lane]| -> Labels {
                let lane = |lane: &Lane| match *lane {
                    Lane::Source(lane) => lanes[lane as usize * size..][..size].to_vec(),
                    _ => constant(Some(0), size),
                };
                mask.iter().flat_map(lane).collect()
            };
            let (table, indices) = (bytes(&gather.table), bytes(&gather.indices));
            lanes.extend(if gather.is_nibbles {
                table.into_iter().flat_map(Label::nibbles).collect()
            } else {
                look_up(&table, &indices, size, None)
            });
        }
        lanes
    }
}
