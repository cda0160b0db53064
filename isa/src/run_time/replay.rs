//! Replays a circuit for every value of its parameters. Labels cannot follow a gather for all its
//! indices at once, so it gets a few sets of them, and only the solver covers the rest.

use std::collections::HashMap;

use super::{Case, RunTimeShapes};
use crate::aarch64::{Constants, Instruction, Tables};
use crate::replay::{Label, execute};
use crate::{Byte, Circuit, Lane, Mismatch, Op, Value};

const INDEX_SETS: u64 = 6;

type Labels = Vec<Label>;

impl RunTimeShapes {
    pub(crate) fn replay(&self, circuit: &Circuit) -> Result<(), Mismatch> {
        self.cases().try_for_each(|case| {
            let sets = if case.gathers.is_empty() { 1 } else { INDEX_SETS };
            (0..sets).try_for_each(|set| self.replay_case(circuit, &case, set))
        })
    }

    fn replay_case(&self, circuit: &Circuit, case: &Case, set: u64) -> Result<(), Mismatch> {
        crate::checkpoint();

        let (width, size) = (self.target.register_bytes(), self.lane_bytes);
        let inputs = self.inputs(case, set);
        let mut values: Vec<Labels> = inputs.chunks(width).map(<[_]>::to_vec).collect();
        let number = |value: Value| value.number(self.source_registers());
        for node in &circuit.nodes {
            let args = Vec::from_iter(node.args.iter().map(|&arg| &values[number(arg)][..]));
            let labels = run(&node.op, &args, &case.arguments, width).unwrap_or_else(|| {
                execute(node, self.target, |value, byte| values[number(value)][byte])
            });
            values.push(labels);
        }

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
    pub(crate) fn inputs(&self, case: &Case, set: u64) -> Labels {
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
    pub(crate) fn lanes(&self, case: &Case, inputs: &[Label]) -> Labels {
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
            lanes.extend(look_up(&table, &indices, size, None));
        }
        lanes
    }
}

fn number(lane: &[Label]) -> Option<u64> {
    lane.iter().rev().try_fold(0, |high, label| match *label {
        Label::Constant(byte) => Some(high << 8 | u64::from(byte)),
        _ => None,
    })
}

fn constant(number: Option<u64>, size: usize) -> Labels {
    let byte =
        |at: usize| number.map_or(Label::Unknown, |it| Label::Constant(it.to_le_bytes()[at]));
    (0..size).map(byte).collect()
}

/// An index past the table gives the lane of `outside`, or else zero.
fn look_up(table: &[Label], indices: &[Label], size: usize, outside: Option<&[Label]>) -> Labels {
    let lane = |(at, index): (usize, &[Label])| {
        let Some(index) = number(index) else { return constant(None, size) };
        let found = usize::try_from(index).ok().and_then(|index| table.chunks(size).nth(index));
        let kept = || outside.map(|outside| &outside[at * size..][..size]);
        found.or_else(kept).map_or(constant(Some(0), size), <[_]>::to_vec)
    };
    indices.chunks(size).enumerate().flat_map(lane).collect()
}

/// The result of a run-time op, or `None` for any other.
pub(crate) fn run(op: &Op, args: &[&[Label]], arguments: &[i32], width: usize) -> Option<Labels> {
    let amount = op.amount().map_or(0, |amount| amount.value(arguments)) as usize;
    let unknown = || vec![Label::Unknown; width];
    Some(match *op {
        Op::ShiftBy { .. } if (1..width).contains(&amount) => {
            args.concat()[amount..][..width].into()
        }
        Op::ShiftBy { .. } => unknown(),
        Op::SelectIf { .. } => args[usize::from(amount != 0)].into(),
        Op::BroadcastBy { bits, .. } => {
            let lane = args[0].chunks(usize::from(bits / 8)).nth(amount);
            lane.map_or_else(unknown, |lane| lane.repeat(width / lane.len()))
        }
        Op::LoadLane { bits, lane, table_lanes } => {
            let (size, mut result) = (usize::from(bits / 8), args[0].to_vec());
            let place = usize::from(lane) * size..usize::from(lane + 1) * size;
            let table = &args[2..].concat()[..usize::from(table_lanes) * size];
            result[place.clone()].copy_from_slice(&look_up(table, &args[1][place], size, None));
            result
        }
        Op::Aarch64(ref instruction) => run_on_aarch64(instruction, args, amount as u64, width)?,
        _ => return None,
    })
}

fn run_on_aarch64(op: &Instruction, args: &[&[Label]], start: u64, width: usize) -> Option<Labels> {
    let size = |bits: u8| usize::from(bits / 8);
    let each = |bits: u8, lane: &dyn Fn(usize) -> Option<u64>| -> Labels {
        (0..width / size(bits)).flat_map(|at| constant(lane(at), size(bits))).collect()
    };
    let operand = |bits: u8, at: usize| number(&args[0][at * size(bits)..][..size(bits)]);
    Some(match *op {
        Instruction::Index { bits, step, .. } => {
            each(bits, &|at| Some(start.wrapping_add_signed(at as i64 * i64::from(step))))
        }
        Instruction::Sub(Constants { bits, ref lanes }) => {
            each(bits, &|at| Some(operand(bits, at)?.wrapping_sub(lanes[at].into())))
        }
        Instruction::Orr(Constants { bits, ref lanes }) => {
            each(bits, &|at| Some(operand(bits, at)? | u64::from(lanes[at])))
        }
        Instruction::Uqshl { bits, by } => each(bits, &|at| {
            let shifted = u128::from(operand(bits, at)?) << by;
            Some(if shifted >> bits == 0 { shifted as u64 } else { u64::MAX })
        }),
        Instruction::TblBy(Tables { bits, .. }) => {
            let (indices, tables) = args.split_last()?;
            look_up(&tables.concat(), indices, size(bits), None)
        }
        Instruction::TbxBy(Tables { bits, .. }) => {
            let (indices, tables) = args[1..].split_last()?;
            look_up(&tables.concat(), indices, size(bits), Some(args[0]))
        }
        _ => return None,
    })
}
