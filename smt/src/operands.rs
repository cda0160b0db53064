//! The instructions that take run-time operands, written from their definitions.

use lanewright_isa::aarch64::{Constants, Instruction, Tables};
use lanewright_isa::{Op, Target};
use z3::ast::{Ast, BV};

use crate::bits::{field, join, lane, lanes, repeat, unknown};

/// The result of a well-formed instruction whose amount has that value.
pub(crate) fn execute(op: &Op, args: &[BV], amount: u32, target: Target) -> Option<BV> {
    let width = 8 * target.register_bytes() as u32;
    Some(match (op, args) {
        (Op::ShiftBy { .. }, [a, b]) if (1..64).contains(&amount) => {
            field(&b.concat(a), 8 * amount, width)
        }
        (Op::SelectIf { .. }, [a, b]) => if amount == 0 { a } else { b }.clone(),
        (&Op::BroadcastBy { bits, .. }, [a]) if amount < width / u32::from(bits) => {
            repeat(lane(a, bits.into(), amount), width)
        }
        (Op::ShiftBy { .. } | Op::BroadcastBy { .. }, _) => unknown(width),
        (&Op::LoadLane { bits, lane: at, table_lanes }, [a, indices, table @ ..]) => {
            let mut result = lanes(a, bits.into());
            let index = lane(indices, bits.into(), at.into());
            result[usize::from(at)] = load_lane(&join(table), &index, table_lanes.into());
            join(&result)
        }
        (Op::Aarch64(instruction), _) => on_aarch64(instruction, args, amount, width)?,
        _ => return None,
    })
}

/// The spill-and-load sequence, one scalar instruction a line.
fn load_lane(spilled: &BV, index: &BV, table_lanes: u64) -> BV {
    let bits = index.get_size();
    let (wide, word) = (index.zero_ext(64 - bits), |value: u64| BV::from_u64(value, 32));
    let (low, high) = (lane(&wide, 32, 0), lane(&wide, 32, 1));
    let past = low.bvuge(word(table_lanes)).ite(&word(1), &word(0));
    let outside = past | high.eq(0).ite(&word(0), &word(1));
    let keep = outside.bvsub(word(1));
    let address = (low & &keep).bvshl(word((bits / 8).ilog2().into()));
    load(spilled, &address, bits) & field(&keep.concat(&keep), 0, bits)
}

/// That many bits from a byte address. Memory past the end is unknown.
fn load(memory: &BV, address: &BV, bits: u32) -> BV {
    let size = memory.get_size();
    let moved = memory.bvlshr(address.zero_ext(size - address.get_size()).bvshl(3));
    let inside = address.bvule(u64::from((size - bits) / 8));
    inside.ite(&field(&moved, 0, bits), &BV::new_const("past_the_end", bits))
}

fn on_aarch64(instruction: &Instruction, args: &[BV], start: u32, width: u32) -> Option<BV> {
    let with = |Constants { bits, lanes: constants }: &Constants, combine: fn(&BV, u64) -> BV| {
        let pairs = lanes(&args[0], (*bits).into()).into_iter().zip(constants);
        join(&Vec::from_iter(pairs.map(|(lane, &constant)| combine(&lane, constant.into()))))
    };
    Some(match *instruction {
        Instruction::Index { bits, step, .. } => {
            let lane = |at: u32| i64::from(start) + i64::from(at) * i64::from(step);
            let lanes = (0..width / u32::from(bits)).map(|at| BV::from_i64(lane(at), bits.into()));
            join(&Vec::from_iter(lanes))
        }
        Instruction::Sub(ref constants) => with(constants, |lane, constant| lane.bvsub(constant)),
        Instruction::Orr(ref constants) => with(constants, |lane, constant| lane.bvor(constant)),
        Instruction::Uqshl { bits, by } => {
            let saturated = |lane: BV| {
                let shifted = lane.bvshl(u64::from(by));
                let fits = shifted.bvlshr(u64::from(by)).eq(&lane);
                fits.ite(&shifted, &BV::from_i64(-1, bits.into()))
            };
            join(&Vec::from_iter(lanes(&args[0], bits.into()).into_iter().map(saturated)))
        }
        Instruction::TblBy(Tables { bits, .. }) => look_up(&BV::from_u64(0, width), args, bits)?,
        Instruction::TbxBy(Tables { bits, .. }) => look_up(&args[0], &args[1..], bits)?,
        _ => return None,
    })
}

/// `args` are the tables and then the indices.
fn look_up(outside: &BV, args: &[BV], bits: u8) -> Option<BV> {
    let (indices, tables) = args.split_last()?;
    let table = lanes(&join(tables), bits.into());
    let fetch = |(index, outside): (BV, BV)| match index.simplify().as_u64() {
        Some(known) => table.get(known as usize).cloned().unwrap_or(outside),
        None => {
            let named = (0..1u64 << bits.min(16)).zip(&table);
            named.fold(outside, |rest, (at, lane)| index.eq(at).ite(lane, &rest))
        }
    };
    let pairs =
        lanes(&indices.simplify(), bits.into()).into_iter().zip(lanes(outside, bits.into()));
    Some(join(&Vec::from_iter(pairs.map(fetch))))
}
