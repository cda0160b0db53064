//! AIE2 and AIE2P instructions, written from their definitions on whole registers.

use lanewright_isa::aie::shuffle_modes;
use lanewright_isa::{Op, Target};
use z3::ast::{BV, Bool};

use crate::bits::{field, join, lane, repeat, unknown};

const REGISTER_BITS: u32 = 512;

/// The result of a well-formed instruction, or `None` if it is not one of AIE's.
pub(crate) fn execute(op: &Op, args: &[BV], target: Target) -> Option<BV> {
    Some(match (op, args) {
        (&Op::Shuffle { mode, .. }, [a]) => shuffle(target, mode, a, &unknown(REGISTER_BITS)),
        (&Op::Shuffle { mode, .. }, [a, b]) => shuffle(target, mode, a, b),
        (&Op::Shift { bytes }, [a, b]) => field(&b.concat(a), u32::from(bytes) * 8, REGISTER_BITS),
        (&Op::ShiftAlign { bytes, .. }, [a, b]) => {
            let from_b = u32::from(bytes) * 8;
            field(b, 0, from_b).concat(field(a, 128, REGISTER_BITS - from_b))
        }
        (&Op::Select { bits, mask }, [a, b]) => select(bits.into(), mask.0, a, b),
        (&Op::Broadcast { bits, lane }, [a]) => broadcast(a, bits, lane),
        (&Op::BroadcastShuffle { bits, lane, mode }, [a]) => {
            shuffle(target, mode, &broadcast(a, bits, lane), &unknown(REGISTER_BITS))
        }
        (&Op::Splat { bits, value }, []) => {
            repeat(BV::from_u64(value.into(), bits.into()), REGISTER_BITS)
        }
        (Op::SelectBy {}, [a, b, predicate]) => {
            each_byte(|i| lane(predicate, 1, i).eq(1).ite(&lane(b, 8, i), &lane(a, 8, i)))
        }
        (Op::LessThan {}, [a, b]) => each_byte(|i| bit(&lane(a, 8, i).bvult(lane(b, 8, i)))),
        (Op::IsZero {}, [a]) => each_byte(|i| bit(&lane(a, 8, i).eq(0))),
        (Op::ToVector {} | Op::ToAccumulator {}, [a]) => a.clone(),
        _ => return None,
    })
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
    let name = &shuffle_modes(target)[usize::from(mode)].name;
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
