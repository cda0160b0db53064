//! Loom's broadcast-and-select, extended to several sources, don't-care lanes and zero lanes.
//!
//! A result register that a source register already satisfies is that register. Any other takes
//! one broadcast for each distinct source lane, folded together by selects.

use std::collections::HashMap;

use lanewright_ir::{Baseline, Byte, Carrier, Circuit, Problem, SelectMask, Value, whole_lane};

use super::Aie;
use crate::aie::Instruction;

impl Baseline for Aie {
    fn build(&self, problem: &Problem, lane_bytes: usize) -> Option<Circuit> {
        let mut builder = Builder { problem, circuit: Circuit::default(), made: HashMap::new() };
        for bytes in problem.results() {
            let output = builder.result(bytes, lane_bytes)?;
            builder.circuit.outputs.push(output);
        }
        Some(builder.circuit)
    }
}

struct Builder<'a> {
    problem: &'a Problem,
    circuit: Circuit,
    /// Splats and conversions, which are made once for the whole shuffle.
    made: HashMap<(Instruction, Vec<Value>), Value>,
}

impl Builder<'_> {
    fn once(&mut self, op: Instruction, args: &[Value]) -> Value {
        let entry = self.made.entry((op.clone(), args.to_vec()));
        *entry.or_insert_with(|| self.circuit.push(op, args))
    }

    fn splat(&mut self, value: u32) -> Value {
        self.once(Instruction::Splat { bits: 8, value }, &[])
    }

    fn as_vector(&mut self, register: usize) -> Value {
        let source = Value::Input(register);
        match self.problem.source_carrier {
            Carrier::Vector => source,
            Carrier::Accumulator => self.once(Instruction::ToVector {}, &[source]),
            Carrier::Predicate => {
                let (ones, zero) = (self.splat(1), self.splat(0));
                self.once(Instruction::SelectBy {}, &[zero, ones, source])
            }
        }
    }

    fn result(&mut self, bytes: &[Byte], lane_bytes: usize) -> Option<Value> {
        let Problem { source_carrier, result_carrier, .. } = *self.problem;
        let vector = match self.problem.alias(bytes) {
            Some(register) if source_carrier == result_carrier => {
                return Some(Value::Input(register));
            }
            Some(register) => self.as_vector(register),
            None => self.compose(bytes, lane_bytes)?,
        };
        Some(match result_carrier {
            Carrier::Vector => vector,
            Carrier::Accumulator => self.circuit.push(Instruction::ToAccumulator {}, [vector]),
            Carrier::Predicate => {
                let zero = self.splat(0);
                self.circuit.push(Instruction::LessThan {}, [zero, vector])
            }
        })
    }

    fn compose(&mut self, bytes: &[Byte], lane_bytes: usize) -> Option<Value> {
        let lanes = bytes.chunks(lane_bytes).map(whole_lane).collect::<Option<Vec<_>>>()?;
        let select_bytes = lane_bytes.min(4);
        let mut composed = None;
        for (position, &lane) in lanes.iter().enumerate() {
            if lanes[..position].contains(&lane) {
                continue;
            }
            let spread = match lane {
                Byte::Any => continue,
                Byte::Zero => self.splat(0),
                Byte::Source(index) => {
                    let source = self.as_vector(index as usize / bytes.len());
                    let lane = (index as usize % bytes.len() / lane_bytes) as u8;
                    self.circuit
                        .push(Instruction::Broadcast { bits: lane_bytes as u8 * 8, lane }, [source])
                }
            };
            let takes_it = |bit: &usize| lanes[bit * select_bytes / lane_bytes] == lane;
            let mask = (0..bytes.len() / select_bytes).filter(takes_it).map(|bit| 1 << bit).sum();
            let select =
                Instruction::Select { bits: select_bytes as u8 * 8, mask: SelectMask(mask) };
            composed =
                Some(composed.map_or(spread, |so_far| self.circuit.push(select, [so_far, spread])));
        }
        composed
    }
}
