//! AIE instructions, written from their definitions on whole registers.

use lanewright_ir::{Op, Target};
use lanewright_smt::Definitions;
use lanewright_smt::bits::{BV, Bool, field, join, lane, lanes, repeat, unknown};

use super::Aie;
use crate::aie::Instruction;

const REGISTER_BITS: u32 = 512;

impl Definitions for Aie {
    fn define(&self, op: &Op, args: &[BV], amount: u32, target: Target) -> Option<BV> {
        if op.is_run_time() {
            at_run_time(op.get(), args, amount, target)
        } else {
            execute(op.get(), args, target)
        }
    }
}

/// The result of a well-formed instruction, or `None` if it is not one of AIE's.
fn execute(op: &Instruction, args: &[BV], target: Target) -> Option<BV> {
    Some(match (op, args) {
        (&Instruction::Shuffle { mode, .. }, [a]) => {
            shuffle(target, mode, a, &unknown(REGISTER_BITS))
        }
        (&Instruction::Shuffle { mode, .. }, [a, b]) => shuffle(target, mode, a, b),
        (&Instruction::Shift { bytes }, [a, b]) => {
            field(&b.concat(a), u32::from(bytes) * 8, REGISTER_BITS)
        }
        (&Instruction::ShiftAlign { step, bytes }, [a, b]) => {
            let from_b = u32::from(bytes) * 8;
            field(b, 0, from_b).concat(field(a, 16 << step, REGISTER_BITS - from_b))
        }
        (&Instruction::Select { bits, mask }, [a, b]) => select(bits.into(), mask.0, a, b),
        (&Instruction::Broadcast { bits, lane }, [a]) => broadcast(a, bits, lane),
        (&Instruction::BroadcastShuffle { bits, lane, mode }, [a]) => {
            shuffle(target, mode, &broadcast(a, bits, lane), &unknown(REGISTER_BITS))
        }
        (&Instruction::Splat { bits, value }, []) => {
            repeat(BV::from_u64(value.into(), bits.into()), REGISTER_BITS)
        }
        (Instruction::SelectBy {}, [a, b, predicate]) => {
            each_byte(|i| lane(predicate, 1, i).eq(1).ite(&lane(b, 8, i), &lane(a, 8, i)))
        }
        (Instruction::LessThan {}, [a, b]) => {
            each_byte(|i| bit(&lane(a, 8, i).bvult(lane(b, 8, i))))
        }
        (Instruction::IsZero {}, [a]) => each_byte(|i| bit(&lane(a, 8, i).eq(0))),
        (Instruction::ToVector {} | Instruction::ToAccumulator {}, [a]) => a.clone(),
        (&Instruction::Unpack { bits, half }, [a]) => {
            let narrow = lanes(&lane(a, REGISTER_BITS / 2, half.into()), bits.into());
            join(&Vec::from_iter(narrow.iter().map(|lane| lane.zero_ext(bits.into()))))
        }
        (&Instruction::PushZero { bits, up }, [a]) => {
            if up {
                a.bvshl(u64::from(bits))
            } else {
                a.bvlshr(u64::from(bits))
            }
        }
        (&Instruction::InsertZero { bits, lane }, [a]) => {
            let mut result = lanes(a, bits.into());
            result[usize::from(lane)] = BV::from_u64(0, bits.into());
            join(&result)
        }
        _ if op.word().is_some() => on_words(op, args)?,
        _ => return None,
    })
}

/// A scalar instruction, which writes one of a predicate's two registers.
fn on_words(op: &Instruction, args: &[BV]) -> Option<BV> {
    let (word, (kept, read)) = (op.word()?, op.kept_and_read(args));
    let register = |operand: usize, word: u8| lane(&read[operand], 32, word.into());
    let mut pair = lanes(&kept.cloned().unwrap_or_else(|| unknown(64)), 32);
    pair[usize::from(word)] = match *op {
        Instruction::WordShift { from, by: by @ 0.., .. } => register(0, from).bvshl(by as u64),
        Instruction::WordShift { from, by, .. } => {
            register(0, from).bvlshr(u64::from(by.unsigned_abs()))
        }
        Instruction::WordAnd { mask, .. } => register(0, word) & BV::from_u64(mask.0, 32),
        _ => register(0, word) | register(1, word),
    };
    Some(join(&pair))
}

fn each_byte(result: impl Fn(u32) -> BV) -> BV {
    join(&(0..REGISTER_BITS / 8).map(result).collect::<Vec<_>>())
}

fn bit(condition: &Bool) -> BV {
    condition.ite(&BV::from_u64(1, 1), &BV::from_u64(0, 1))
}

fn broadcast(a: &BV, bits: u8, index: u8) -> BV {
    repeat(lane(a, bits.into(), index.into()), REGISTER_BITS)
}

/// Takes each run of equal mask bits in one piece, which keeps long chains of selects small.
fn select(bits: u32, mask: u64, a: &BV, b: &BV) -> BV {
    let from_b = |index: u32| mask >> index & 1 == 1;
    let indices: Vec<u32> = (0..REGISTER_BITS / bits).collect();
    let runs = indices.chunk_by(|&left, &right| from_b(left) == from_b(right));
    let piece = |run: &[u32]| {
        field(if from_b(run[0]) { b } else { a }, run[0] * bits, run.len() as u32 * bits)
    };
    join(&runs.map(piece).collect::<Vec<_>>())
}

/// Follows the mode's name, such as `T16_2x32_lo`, and never its table of bytes.
fn shuffle(target: Target, mode: u8, a: &BV, b: &BV) -> BV {
    let name = &crate::aie::modes::known(target, mode).name;
    let words: Vec<&str> = name[1..].split(['_', 'x']).collect();
    let [bits, rows, columns] =
        [0, 1, 2].map(|word| words[word].parse::<u32>().expect("modes are named TB_RxC"));
    let suffix = words.get(3).copied();

    // Which element of a:b each element of the whole output is. `hi` is its second register.
    let (block, count) = (rows * columns, REGISTER_BITS / bits);
    let origin = |index: u32| {
        let (start, within) = (index - index % block, index % block);
        match suffix {
            Some("flip") => start + block - 1 - within,
            _ => start + within % rows * columns + within / rows,
        }
    };
    let first = if suffix == Some("hi") { count } else { 0 };
    let element = |index| lane(if index < count { a } else { b }, bits, index % count);
    join(&(first..first + count).map(origin).map(element).collect::<Vec<_>>())
}

/// The result of a well-formed instruction whose amount has that value.
fn at_run_time(op: &Instruction, args: &[BV], amount: u32, target: Target) -> Option<BV> {
    let width = 8 * target.register_bytes() as u32;
    Some(match (op, args) {
        (Instruction::ShiftBy { .. }, [a, b]) if amount < 64 => {
            field(&b.concat(a), 8 * amount, width)
        }
        (Instruction::SelectIf { .. }, [a, b]) => if amount == 0 { a } else { b }.clone(),
        (&Instruction::BroadcastBy { bits, .. }, [a]) if amount < width / u32::from(bits) => {
            repeat(lane(a, bits.into(), amount), width)
        }
        (Instruction::ShiftBy { .. } | Instruction::BroadcastBy { .. }, _) => unknown(width),
        (&Instruction::LoadLane { bits, lane: at, table_lanes }, [a, indices, table @ ..]) => {
            let mut result = lanes(a, bits.into());
            let index = lane(indices, bits.into(), at.into());
            result[usize::from(at)] = load_lane(&join(table), &index, table_lanes.into());
            join(&result)
        }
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
