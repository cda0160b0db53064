//! AIE's recipes: selects pick whole registers, and a shift or a broadcast works within them.

use std::ops::Range;

use lanewright_ir::recipes::{Builder, Window};
use lanewright_ir::{Carrier, Lane, Problem, Recipes, Value};

use super::Aie;
use crate::aie::Instruction;

fn shift_window(builder: &mut Builder, window: &Window) -> Vec<Lane> {
    let (size, lanes) = (builder.lane_bytes(), builder.register_lanes());
    let within = |units: usize| match window.position(units) {
        position if window.highest < lanes => Box::new(position),
        position => Box::new(position.masked(lanes * units - 1)),
    };
    let last = window.offsets.iter().max().copied().unwrap_or(0);
    let broadcast = Instruction::BroadcastBy { bits: 8 * size as u8, lane: within(1) };
    if last == 0 && builder.instructions().has(&broadcast.clone().into()) {
        let holder = register_at(builder, window, 1, 0, 0);
        let spread = builder.push(broadcast, &[holder]);
        return builder.adopt(vec![spread], (0..window.offsets.len()).map(|at| at % lanes));
    }

    let shift = |register: usize| {
        let low = register_at(builder, window, size, register, 0);
        let high = match register + 1 < window.registers.len() {
            true => register_at(builder, window, size, register + 1, 0),
            false => low,
        };
        builder.push(Instruction::ShiftBy { bytes: within(size) }, &[low, high])
    };
    let shifted = (0..=last / lanes).map(shift).collect();
    builder.adopt(shifted, window.offsets.iter().copied())
}

/// The register that lies `ahead` of the one that holds the position, by one select for each
/// bit of that one's number from `bit` up.
fn register_at(
    builder: &mut Builder,
    window: &Window,
    units: usize,
    ahead: usize,
    bit: u32,
) -> Value {
    let (lanes, step) = (builder.register_lanes(), 1 << bit);
    if step > window.highest / lanes || ahead + step >= window.registers.len() {
        return window.registers[ahead];
    }
    let choices = [ahead, ahead + step].map(|at| register_at(builder, window, units, at, bit + 1));
    if choices[0] == choices[1] {
        return choices[0];
    }
    let amount = Box::new(window.position(units).masked(step * lanes * units));
    builder.push(Instruction::SelectIf { amount }, &choices)
}

/// Its bytes are 0 or 1. Without a compare of two vectors, one with zero is done twice.
fn leave_as_predicate(builder: &mut Builder, vector: Value) -> Value {
    let [one, zero] = [1, 0].map(|value| builder.push(Instruction::Splat { bits: 8, value }, &[]));
    if builder.instructions().has(&Instruction::LessThan {}.into()) {
        return builder.push(Instruction::LessThan {}, &[zero, vector]);
    }
    let clear = builder.push(Instruction::IsZero {}, &[vector]);
    let inverse = builder.push(Instruction::SelectBy {}, &[zero, one, clear]);
    builder.push(Instruction::IsZero {}, &[inverse])
}

impl Recipes for Aie {
    /// A window that starts a register may reach fewer of them.
    fn minds_alignment(&self) -> bool {
        true
    }

    fn window(&self, builder: &mut Builder, window: &Window) -> Option<Vec<Lane>> {
        Some(shift_window(builder, window))
    }

    fn gather(
        &self,
        builder: &mut Builder,
        table: Vec<Lane>,
        indices: &[Lane],
    ) -> Option<Vec<Value>> {
        super::gathers::gather(builder, &table, indices)
    }

    fn nibbles(&self, builder: &mut Builder, bytes: Value, half: usize) -> Option<Value> {
        let unpack = Instruction::Unpack { bits: 4, half: half as u8 };
        builder.instructions().has(&unpack.clone().into()).then(|| builder.push(unpack, &[bytes]))
    }

    fn enter(&self, builder: &mut Builder, carrier: Carrier, source: Value) -> Value {
        if carrier == Carrier::Accumulator {
            return builder.push(Instruction::ToVector {}, &[source]);
        }
        let [one, zero] =
            [1, 0].map(|value| builder.push(Instruction::Splat { bits: 8, value }, &[]));
        builder.push(Instruction::SelectBy {}, &[zero, one, source])
    }

    fn leave(&self, builder: &mut Builder, carrier: Carrier, vector: Value) -> Value {
        if carrier == Carrier::Accumulator {
            return builder.push(Instruction::ToAccumulator {}, &[vector]);
        }
        leave_as_predicate(builder, vector)
    }

    fn parameter_places(&self, problem: &Problem) -> Vec<String> {
        parameter_registers(problem).map(|number| format!("r{number}")).collect()
    }
}

/// The scalar registers in which the parameters arrive. They follow any predicates.
pub(super) fn parameter_registers(problem: &Problem) -> Range<u32> {
    let predicates = problem.source_registers + problem.results().len();
    let first = if problem.source_carrier == Carrier::Predicate { 2 * predicates } else { 0 };
    first as u32..(first + problem.parameter_count()) as u32
}
