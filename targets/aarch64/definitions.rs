//! NEON and SVE instructions, written from their definitions on lanes and whole registers.

use lanewright_ir::{Op, Target};
use lanewright_smt::Definitions;
use lanewright_smt::bits::{Ast, BV, field, join, lane, lanes, repeat};

use super::{Aarch64, Constants, Tables};
use crate::aarch64::Instruction::{self, *};
use crate::aarch64::{Form, Lookup, Resize, Shift};

impl Definitions for Aarch64 {
    fn define(&self, op: &Op, args: &[BV], amount: u32, target: Target) -> Option<BV> {
        if op.is_run_time() {
            at_run_time(op.get(), args, amount, target.bits())
        } else {
            execute(op.get(), args, target)
        }
    }
}

/// The result of a well-formed instruction, or `None` if it has no definition here.
fn execute(instruction: &Instruction, args: &[BV], target: Target) -> Option<BV> {
    let form = instruction.form();
    let byte_bits = if form == Form::Predicate { 1 } else { 8 };
    let register_bits = target.register_bytes() as u32 * byte_bits;
    let width = if form == Form::Half { 64 } else { register_bits };
    let result = match instruction {
        Tbl(lookup) => look_up(lookup, &zeros(width), args),
        Tbx(lookup) => look_up(lookup, &args[0], &args[1..]),
        // Even the 64-bit form can name any lane of the register.
        &Dup { bits, lane: index, .. } => repeat(lane(&args[0], bits.into(), index.into()), width),
        Zero { .. } => zeros(width),
        Cpy {} => each_lane(&args[0], 1, |active| active.zero_ext(7)),
        Cmpne {} => return Some(each_lane(&args[0], 8, BV::bvredor)),
        _ => match &args.iter().map(|arg| field(arg, 0, width)).collect::<Vec<_>>()[..] {
            [a] => unary(instruction, a, byte_bits)?,
            [a, b] => binary(instruction, a, b, byte_bits)?,
            _ => return None,
        },
    };
    Some(result.zero_ext(register_bits - result.get_size()))
}

fn unary(instruction: &Instruction, a: &BV, byte_bits: u32) -> Option<BV> {
    let size = |bits: u8| u32::from(bits / 8) * byte_bits;
    let half = |part: u32| lane(a, a.get_size() / 2, part);
    let alternate = |bits: u8, part: usize| join(&every_other(&lanes(a, bits.into()), part));
    Some(match *instruction {
        Rev { bits, within, .. } => each_lane(a, within.map_or(a.get_size(), size), |group| {
            join(&lanes(group, size(bits)).into_iter().rev().collect::<Vec<_>>())
        }),
        DupScalar { bits, lane: index } => lane(a, bits.into(), index.into()),
        InsZero { bits, lane } => insert(a, lane, zeros(bits.into())),
        And { bits, keep, .. } => {
            let ones =
                (0..bits / 8).filter(|byte| keep >> byte & 1 == 1).map(|byte| 0xff << (8 * byte));
            a & repeat(BV::from_u64(ones.sum(), bits.into()), a.get_size())
        }
        Shl(Shift { bits, bytes, .. }) => each_lane(a, bits.into(), |x| left(x, bytes)),
        Ushr(Shift { bits, bytes, .. }) => each_lane(a, bits.into(), |x| right(x, bytes)),
        Ushll(resize) => widen(&half(0), resize),
        Ushll2(resize) => widen(&half(1), resize),
        Ushllb(resize) => widen(&alternate(resize.bits, 0), resize),
        Ushllt(resize) => widen(&alternate(resize.bits, 1), resize),
        Uunpklo(narrow) => each_lane(&half(0), size(narrow.bits), |x| x.zero_ext(x.get_size())),
        Uunpkhi(narrow) => each_lane(&half(1), size(narrow.bits), |x| x.zero_ext(x.get_size())),
        Shrn(resize) => join(&narrow(a, resize)),
        Shrnb(resize) => {
            interleave(&narrow(a, resize), &lanes(&zeros(a.get_size()), resize.bits.into()))
        }
        _ => return None,
    })
}

fn binary(instruction: &Instruction, a: &BV, b: &BV, byte_bits: u32) -> Option<BV> {
    let width = a.get_size();
    let cut = |value: &BV, bits: u8| lanes(value, u32::from(bits / 8) * byte_bits);
    let half = |value: &BV, part: u32| lane(value, width / 2, part);
    let zip = |bits, part| interleave(&cut(&half(a, part), bits), &cut(&half(b, part), bits));
    let unzip = |bits, part| join(&every_other(&cut(&b.concat(a), bits), part));
    let transpose = |bits, part| {
        interleave(&every_other(&cut(a, bits), part), &every_other(&cut(b, bits), part))
    };
    Some(match *instruction {
        Zip1(of) => zip(of.bits, 0),
        Zip2(of) => zip(of.bits, 1),
        Uzp1(of) => unzip(of.bits, 0),
        Uzp2(of) => unzip(of.bits, 1),
        Trn1(of) => transpose(of.bits, 0),
        Trn2(of) => transpose(of.bits, 1),
        Ext { bytes, .. } => field(&b.concat(a), u32::from(bytes) * 8, width),
        Ins { bits, to, from } => insert(a, to, lane(b, bits.into(), from.into())),
        Insr { bits } => field(&a.concat(lane(b, bits.into(), 0)), 0, width),
        Splice { bits, lanes } => {
            field(&b.concat(field(a, 0, u32::from(bits) * u32::from(lanes))), 0, width)
        }
        Bsl { mask, .. } | Sel { mask, .. } => {
            let chosen =
                |index: u32| lane(if mask.0 >> index & 1 == 1 { b } else { a }, byte_bits, index);
            join(&(0..width / byte_bits).map(chosen).collect::<Vec<_>>())
        }
        Sli(shift) => shift_and_insert(a, b, shift, left),
        Sri(shift) => shift_and_insert(a, b, shift, right),
        Shrn2(resize) => join(&narrow(b, resize)).concat(half(a, 0)),
        Shrnt(resize) => interleave(&every_other(&cut(a, resize.bits), 0), &narrow(b, resize)),
        _ => return None,
    })
}

fn zeros(bits: u32) -> BV {
    BV::from_u64(0, bits)
}

fn each_lane(value: &BV, bits: u32, change: impl Fn(&BV) -> BV) -> BV {
    join(&lanes(value, bits).iter().map(change).collect::<Vec<_>>())
}

fn every_other(lanes: &[BV], first: usize) -> Vec<BV> {
    lanes.iter().skip(first).step_by(2).cloned().collect()
}

fn interleave(even: &[BV], odd: &[BV]) -> BV {
    join(&even.iter().zip(odd).map(|(low, high)| high.concat(low)).collect::<Vec<_>>())
}

fn insert(value: &BV, index: u8, new: BV) -> BV {
    let mut lanes = lanes(value, new.get_size());
    lanes[usize::from(index)] = new;
    join(&lanes)
}

fn left(lane: &BV, bytes: u8) -> BV {
    lane.bvshl(u64::from(bytes) * 8)
}

fn right(lane: &BV, bytes: u8) -> BV {
    lane.bvlshr(u64::from(bytes) * 8)
}

fn shift_and_insert(kept: &BV, shifted: &BV, shift: Shift, by: fn(&BV, u8) -> BV) -> BV {
    let bits = shift.bits.into();
    let vacated = by(&zeros(bits).bvnot(), shift.bytes).bvnot();
    let pairs = lanes(kept, bits).into_iter().zip(lanes(shifted, bits));
    join(&pairs.map(|(old, new)| (old & &vacated) | by(&new, shift.bytes)).collect::<Vec<_>>())
}

fn widen(value: &BV, Resize { bits, bytes }: Resize) -> BV {
    each_lane(value, bits.into(), |narrow| left(&narrow.zero_ext(bits.into()), bytes))
}

fn narrow(value: &BV, Resize { bits, bytes }: Resize) -> Vec<BV> {
    let cut = |wide: &BV| field(&right(wide, bytes), 0, bits.into());
    lanes(value, 2 * u32::from(bits)).iter().map(cut).collect()
}

fn look_up(lookup: &Lookup, outside: &BV, tables: &[BV]) -> BV {
    let bits = lookup.bits.into();
    let table = lanes(&join(tables), bits);
    let fetch =
        |(&index, outside): (&u8, BV)| table.get(usize::from(index)).cloned().unwrap_or(outside);
    let indices = lookup.indices_for(tables[0].get_size() as usize / 8);
    join(&indices.iter().zip(lanes(outside, bits)).map(fetch).collect::<Vec<_>>())
}

fn at_run_time(instruction: &Instruction, args: &[BV], start: u32, width: u32) -> Option<BV> {
    let with = |Constants { bits, lanes: constants }: &Constants, combine: fn(&BV, u64) -> BV| {
        let pairs = lanes(&args[0], (*bits).into()).into_iter().zip(constants);
        join(&Vec::from_iter(pairs.map(|(lane, &constant)| combine(&lane, constant.into()))))
    };
    Some(match *instruction {
        Index { bits, step, .. } => {
            let lane = |at: u32| i64::from(start) + i64::from(at) * i64::from(step);
            let lanes = (0..width / u32::from(bits)).map(|at| BV::from_i64(lane(at), bits.into()));
            join(&Vec::from_iter(lanes))
        }
        Sub(ref constants) => with(constants, |lane, constant| lane.bvsub(constant)),
        Orr(ref constants) => with(constants, |lane, constant| lane.bvor(constant)),
        Uqshl { bits, by } => {
            let saturated = |lane: BV| {
                let shifted = lane.bvshl(u64::from(by));
                let fits = shifted.bvlshr(u64::from(by)).eq(&lane);
                fits.ite(&shifted, &BV::from_i64(-1, bits.into()))
            };
            join(&Vec::from_iter(lanes(&args[0], bits.into()).into_iter().map(saturated)))
        }
        TblBy(Tables { bits, .. }) => look_up_by(&BV::from_u64(0, width), args, bits)?,
        TbxBy(Tables { bits, .. }) => look_up_by(&args[0], &args[1..], bits)?,
        _ => return None,
    })
}

/// `args` are the tables and then the indices.
fn look_up_by(outside: &BV, args: &[BV], bits: u8) -> Option<BV> {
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
