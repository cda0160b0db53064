//! AArch64's recipes: work out a vector of indices, and look it up.

use lanewright_ir::recipes::{Builder, Window};
use lanewright_ir::{Carrier, Lane, Op, Problem, Recipes, Value};

use super::{Aarch64, is_sve};
use crate::aarch64::{Constants, Instruction, Tables};

/// The bytes that an index counts. NEON looks up nothing but bytes.
fn unit(builder: &Builder) -> usize {
    if is_sve(builder.instructions().target()) { builder.lane_bytes() } else { 1 }
}

fn register_units(builder: &Builder) -> usize {
    builder.instructions().target().register_bytes() / unit(builder)
}

fn constants(builder: &Builder, lanes: Vec<u8>) -> Constants {
    Constants { bits: 8 * unit(builder) as u8, lanes }
}

fn look_up_window(builder: &mut Builder, window: &Window) -> Option<Vec<Lane>> {
    let (lanes, units) = (builder.register_lanes(), builder.lane_bytes() / unit(builder));
    let register = |offsets: &[usize]| {
        let first = offsets.iter().min()? / lanes;
        let last = (window.highest + offsets.iter().max()?) / lanes;
        let starts = offsets.iter().map(|offset| (offset - first * lanes) * units);
        let offsets = Vec::from_iter(starts.flat_map(|start| start..start + units));
        let indices = window_indices(builder, window, &offsets)?;
        look_up(builder, &window.registers[first..=last], indices)
    };
    let registers = window.offsets.chunks(lanes).map(register).collect::<Option<_>>()?;
    Some(builder.adopt(registers, 0..window.offsets.len()))
}

/// A vector whose first lanes are the window's position plus each offset.
fn window_indices(builder: &mut Builder, window: &Window, offsets: &[usize]) -> Option<Value> {
    let (bits, position) =
        (8 * unit(builder) as u8, window.position(builder.lane_bytes() / unit(builder)));
    let index = |offset: usize, step: i8| {
        let mut start = Box::new(position.clone());
        start.plus += offset as i16;
        if bits == 8 {
            start.plus %= 256;
        }
        Op::from(Instruction::Index { bits, start, step })
    };
    let stride = offsets.get(1).map_or(0, |&second| second as i64 - offsets[0] as i64);
    let in_step = offsets.windows(2).all(|pair| pair[1] as i64 - pair[0] as i64 == stride);
    // Only a rotation has a mask, and its first offset in each register is 0.
    let ramp = i8::try_from(stride).ok().filter(|_| in_step).map(|step| index(offsets[0], step));
    if let Some(ramp) = ramp.filter(|ramp| builder.instructions().has(ramp)) {
        return Some(builder.push(ramp, &[]));
    }
    // Constants are subtracted: from the position itself where bytes wrap, else from the top.
    let top = if bits == 8 { 0 } else { *offsets.iter().max()? };
    let distance = |&offset: &usize| match bits {
        8 => Some((offset as u8).wrapping_neg()),
        _ => u8::try_from(top - offset).ok(),
    };
    let mut lanes = offsets.iter().map(distance).collect::<Option<Vec<_>>>()?;
    lanes.resize(register_units(builder), 0);
    let repeated = builder.push(index(top, 0), &[]);
    Some(builder.push(Instruction::Sub(constants(builder, lanes)), &[repeated]))
}

fn gather_by_lookup(
    builder: &mut Builder,
    mut table: Vec<Lane>,
    indices: &[Lane],
) -> Option<Vec<Value>> {
    table.resize(table.len().next_multiple_of(builder.register_lanes()), Lane::Zero);
    let (tables, registers) = (builder.lay_out(&table)?, builder.lay_out(indices)?);
    let gather = |indices| {
        let indices = in_units(builder, indices)?;
        look_up(builder, &tables, indices)
    };
    registers.into_iter().map(gather).collect()
}

/// On NEON, a shift puts each lane's first byte index in its top byte, or saturates to an index
/// that is past every table. That byte is then spread over the lane.
fn in_units(builder: &mut Builder, indices: Value) -> Option<Value> {
    let size = builder.lane_bytes() as u8;
    if unit(builder) == builder.lane_bytes() {
        return Some(indices);
    }
    let shift = Instruction::Uqshl { bits: 8 * size, by: 8 * size - 8 + size.ilog2() as u8 };
    let shifted = builder.push(shift, &[indices]);
    let tops = Vec::from_iter((0..16).map(|byte| Some(byte | (size - 1))));
    let spread = builder.push(builder.instructions().lookup(1, false, &tops)?, &[shifted]);
    let within = constants(builder, (0..16).map(|byte| byte % size).collect());
    Some(builder.push(Instruction::Orr(within), &[spread]))
}

/// One `tbl`, then a `tbx` for each further group of registers.
fn look_up(builder: &mut Builder, tables: &[Value], indices: Value) -> Option<Value> {
    let (bits, each) = (8 * unit(builder) as u8, register_units(builder));
    if bits == 8 && tables.len() * each > 256 {
        return None;
    }
    let (mut done, mut kept) = (0, None);
    while done < tables.len() {
        let op = |count: usize| {
            let lookup = if kept.is_some() { Instruction::TbxBy } else { Instruction::TblBy };
            Op::from(lookup(Tables { tables: count as u8, bits }))
        };
        let count = (1..=tables.len() - done).rfind(|&n| builder.instructions().has(&op(n)))?;
        let (op, mut args) = (op(count), Vec::from_iter(kept));
        args.extend(&tables[done..done + count]);
        args.push(match u8::try_from(done * each).ok()? {
            0 => indices,
            passed => {
                builder.push(Instruction::Sub(constants(builder, vec![passed; each])), &[indices])
            }
        });
        (done, kept) = (done + count, Some(builder.push(op, &args)));
    }
    kept
}

impl Recipes for Aarch64 {
    fn window(&self, builder: &mut Builder, window: &Window) -> Option<Vec<Lane>> {
        look_up_window(builder, window)
    }

    fn gather(
        &self,
        builder: &mut Builder,
        table: Vec<Lane>,
        indices: &[Lane],
    ) -> Option<Vec<Value>> {
        gather_by_lookup(builder, table, indices)
    }

    fn enter(&self, builder: &mut Builder, _: Carrier, source: Value) -> Value {
        builder.push(Instruction::Cpy {}, &[source])
    }

    fn leave(&self, builder: &mut Builder, _: Carrier, vector: Value) -> Value {
        builder.push(Instruction::Cmpne {}, &[vector])
    }

    fn parameter_places(&self, problem: &Problem) -> Vec<String> {
        (0..problem.parameter_count()).map(|number| format!("w{number}")).collect()
    }
}
