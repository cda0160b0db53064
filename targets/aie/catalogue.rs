//! Which instructions each AIE generation and profile has, under the names that `without` takes.

use lanewright_ir::{Carrier, MAX_REGISTERS, Operation, Profile, SelectMask, Target, choices};

use super::modes::{is_partly_captured, shuffle_modes};

use crate::aie::{AIE2, Instruction};

/// The widths of selects and of splats.
pub(crate) const SCALAR_BITS: [u8; 3] = [8, 16, 32];
const LANE_BITS: [u8; 4] = [8, 16, 32, 64];
pub(crate) const V1_ALIGN_STEP: u8 = 3;
const ALIGN_STEPS: [u8; 4] = [V1_ALIGN_STEP, 1, 2, 4];
const INTO_ACCUMULATOR: &str = "shuffle:accumulator";

fn broadcast_bits(target: Target) -> &'static [u8] {
    if target == AIE2 { &[8, 16, 32, 64] } else { &[8, 16, 32, 64, 128] }
}

fn fused_broadcast_bits(target: Target) -> &'static [u8] {
    if target == super::AIE2P { &[16, 32, 64, 128] } else { &[] }
}

/// Every instruction variant that can be left out on its own.
pub(crate) fn catalogue(target: Target) -> Vec<String> {
    let modes: Vec<u8> = shuffle_modes(target).iter().map(|mode| mode.number).collect();
    let families = [
        ("shuffle", modes.as_slice()),
        ("select", &SCALAR_BITS),
        ("broadcast", broadcast_bits(target)),
        ("broadcast_shuffle", fused_broadcast_bits(target)),
        ("splat", &SCALAR_BITS),
    ];
    let variants = families.into_iter().flat_map(|(name, variants)| {
        variants.iter().map(move |variant| format!("{name}:{variant}"))
    });
    let plain = ["shift", "select_by", "less_than", "is_zero", "to_vector", "to_accumulator"]
        .into_iter()
        .chain([INTO_ACCUMULATOR])
        .chain((target == AIE2).then_some("shift_align"));
    variants.chain(plain.map(str::to_owned)).collect()
}

/// The same for the instructions that profile `v2` adds.
pub(crate) fn further(target: Target) -> Vec<String> {
    let steps = if target == AIE2 { &ALIGN_STEPS[1..] } else { &[] };
    let families = [
        ("shift_align", steps),
        ("unpack", &[4, 8]),
        ("push_zero", &LANE_BITS),
        ("insert_zero", &LANE_BITS),
    ];
    let variants = families.into_iter().flat_map(|(name, variants)| {
        variants.iter().map(move |variant| format!("{name}:{variant}"))
    });
    variants.chain(["word_shift", "word_and", "word_or"].map(str::to_owned)).collect()
}

/// What a profile leaves out. These lists are fixed for good.
pub(crate) fn left_out_by(profile: Profile, target: Target) -> Vec<String> {
    match profile {
        Profile::V1 | Profile::V2 => Vec::new(),
        Profile::Loom => ["broadcast_shuffle", "shift_align", "is_zero", INTO_ACCUMULATOR]
            .map(str::to_owned)
            .into(),
        Profile::Confirmed => shuffle_modes(target)
            .iter()
            .filter(|mode| is_partly_captured(target, mode.number))
            .map(|mode| format!("shuffle:{}", mode.number))
            .chain(["shift_align", "less_than"].map(str::to_owned))
            .collect(),
    }
}

/// The catalogue entries that `op` needs. A fused broadcast needs both of its parts too, since
/// compilers reach it only by fusing them.
pub(crate) fn needs(op: &Instruction) -> Vec<String> {
    let name = op.name();
    match *op {
        Instruction::Shuffle { mode, into: Some(Carrier::Accumulator) } => {
            vec![format!("shuffle:{mode}"), INTO_ACCUMULATOR.to_owned()]
        }
        Instruction::Shuffle { mode, .. } => vec![format!("shuffle:{mode}")],
        Instruction::ShiftAlign { step, .. } if step != V1_ALIGN_STEP => {
            vec![format!("{name}:{step}")]
        }
        Instruction::Unpack { bits, .. }
        | Instruction::PushZero { bits, .. }
        | Instruction::InsertZero { bits, .. }
        | Instruction::Select { bits, .. }
        | Instruction::Broadcast { bits, .. }
        | Instruction::Splat { bits, .. } => {
            vec![format!("{name}:{bits}")]
        }
        Instruction::BroadcastShuffle { bits, mode, .. } => {
            vec![format!("{name}:{bits}"), format!("broadcast:{bits}"), format!("shuffle:{mode}")]
        }
        Instruction::LoadLane { .. } => Vec::new(),
        Instruction::ShiftBy { .. } => vec!["shift".to_owned()],
        Instruction::SelectIf { .. } => vec!["select:16".to_owned()],
        Instruction::BroadcastBy { bits, .. } => vec![format!("broadcast:{bits}")],
        _ => vec![name.to_owned()],
    }
}

/// Checks that the target has `op`, and that its constants are in range.
pub(crate) fn check(op: &Instruction, target: Target) -> Result<(), String> {
    let name = op.name();
    let within = |field: &str, value: u8, low: usize, high: usize| {
        if (low..=high).contains(&value.into()) {
            return Ok(());
        }
        Err(format!("{field} of {name} is {value}, outside {low}..{high} on {target}"))
    };
    let width = |bits: u8, valid: &[u8]| match valid {
        [] => Err(format!("{target} has no {name}")),
        _ if valid.contains(&bits) => Ok(()),
        _ => Err(format!("bits of {name} is {bits}; {target} has {}", choices(valid))),
    };
    let lanes = |bits: u8| target.register_bytes() * 8 / usize::from(bits);
    let known_mode = |mode: u8| match super::shuffle_mode(target, mode) {
        Some(_) => Ok(()),
        None if target == super::AIE2PS => Err(format!("{target} has no mode {mode}")),
        None => within("mode", mode, 0, shuffle_modes(target).len() - 1),
    };
    op.word().map_or(Ok(()), |word| within("word", word, 0, 1))?;
    match *op {
        Instruction::Shuffle { into: Some(Carrier::Predicate), .. } => {
            Err("shuffle writes a vector or an accumulator".to_owned())
        }
        Instruction::Shuffle { mode, .. } => known_mode(mode),
        Instruction::Shift { bytes } => within("bytes", bytes, 1, 63),
        Instruction::ShiftAlign { .. } if target != AIE2 => Err(format!("{target} has no {name}")),
        Instruction::ShiftAlign { step, bytes } => {
            within("step", step, 1, 4)?;
            within("bytes", bytes, 2 << step, 63)
        }
        Instruction::Unpack { bits, half } => width(bits, &[4, 8]).and(within("half", half, 0, 1)),
        Instruction::PushZero { bits, .. } => width(bits, &LANE_BITS),
        Instruction::InsertZero { bits, lane } => {
            width(bits, &LANE_BITS)?;
            within("lane", lane, 0, lanes(bits) - 1)
        }
        Instruction::WordShift { from, by, .. } => {
            within("from", from, 0, 1).and(within("the size of by", by.unsigned_abs(), 0, 31))
        }
        Instruction::WordAnd { mask, .. } if mask.0 >> 32 != 0 => {
            Err(format!("mask {mask} has more bits than the 32 lanes"))
        }
        Instruction::Select { bits, mask } => {
            width(bits, &SCALAR_BITS)?;
            match mask.0.unbounded_shr(lanes(bits) as u32) {
                0 => Ok(()),
                _ => Err(format!("mask {mask} has more bits than the {} lanes", lanes(bits))),
            }
        }
        Instruction::Broadcast { bits, lane } => {
            width(bits, broadcast_bits(target))?;
            within("lane", lane, 0, lanes(bits) - 1)
        }
        Instruction::BroadcastShuffle { bits, lane, mode } => {
            width(bits, fused_broadcast_bits(target))?;
            within("lane", lane, 0, lanes(bits) - 1)?;
            known_mode(mode)
        }
        Instruction::Splat { bits, value } => {
            width(bits, &SCALAR_BITS)?;
            match u64::from(value) >> bits {
                0 => Ok(()),
                _ => Err(format!("value {value} does not fit {bits} bits")),
            }
        }
        Instruction::ShiftBy { bytes: ref amount } | Instruction::SelectIf { ref amount } => {
            amount.check()
        }
        Instruction::BroadcastBy { bits, ref lane } => width(bits, &LANE_BITS).and(lane.check()),
        Instruction::LoadLane { bits, lane, table_lanes } => {
            width(bits, &LANE_BITS)?;
            within("lane", lane, 0, lanes(bits) - 1)?;
            match MAX_REGISTERS * lanes(bits) {
                most if (1..=most).contains(&table_lanes.into()) => Ok(()),
                most => Err(format!("table_lanes of {name} is {table_lanes}, outside 1..{most}")),
            }
        }

        _ => Ok(()),
    }
}

/// Every instruction with a fixed byte map, and its operand count; the cheapest to issue first.
pub(crate) fn fixed_moves(target: Target) -> Vec<(Instruction, usize)> {
    let modes = shuffle_modes(target);
    let lanes_of = |widths: &'static [u8]| {
        let lanes = move |bits: u8| (target.register_bytes() * 8 / usize::from(bits)) as u8;
        widths.iter().rev().flat_map(move |&bits| (0..lanes(bits)).map(move |lane| (bits, lane)))
    };
    let broadcasts = lanes_of(broadcast_bits(target))
        .map(|(bits, lane)| (Instruction::Broadcast { bits, lane }, 1));
    let shuffles = modes
        .iter()
        .map(|mode| (Instruction::Shuffle { mode: mode.number, into: None }, mode.operands));
    let shifts = (1..64).map(|bytes| (Instruction::Shift { bytes }, 2));
    let aligns = ALIGN_STEPS.into_iter().flat_map(|step| {
        (2 << step..64).map(move |bytes| (Instruction::ShiftAlign { step, bytes }, 2))
    });
    let fused = lanes_of(fused_broadcast_bits(target)).flat_map(|(bits, lane)| {
        modes
            .iter()
            .map(move |mode| (Instruction::BroadcastShuffle { bits, lane, mode: mode.number }, 1))
    });
    let unpacks = [0, 1].map(|half| Instruction::Unpack { bits: 8, half });
    let pushes = LANE_BITS
        .into_iter()
        .flat_map(|bits| [false, true].map(|up| Instruction::PushZero { bits, up }));
    let inserts = lanes_of(&LANE_BITS).map(|(bits, lane)| Instruction::InsertZero { bits, lane });
    let zeroing = unpacks.into_iter().chain(pushes).chain(inserts).map(|op| (op, 1));
    let all = broadcasts.chain(shuffles).chain(shifts).chain(aligns).chain(fused).chain(zeroing);
    all.filter(|(op, _)| check(op, target).is_ok()).collect()
}

/// The select of that width that takes the bytes in `second` from b and those in `first` from a.
pub(crate) fn select(bits: u8, first: u64, second: u64) -> Option<Instruction> {
    let width = usize::from(bits / 8);
    let touches = |bytes: u64, lane: usize| (bytes >> (lane * width)) & ((1 << width) - 1) != 0;
    let mut mask = 0;
    for lane in (0..64 / width).filter(|&lane| touches(second, lane)) {
        if touches(first, lane) {
            return None;
        }
        mask |= 1 << lane;
    }
    Some(Instruction::Select { bits, mask: SelectMask(mask) })
}

/// See [`Catalogue::samples`](lanewright_ir::Catalogue::samples).
pub(crate) fn samples(target: Target) -> Vec<Instruction> {
    use Instruction::*;
    let mut all = Vec::from_iter(fixed_moves(target).into_iter().map(|(op, _)| op));
    for into in [Carrier::Vector, Carrier::Accumulator].map(Some) {
        all.extend(shuffle_modes(target).iter().map(|mode| Shuffle { mode: mode.number, into }));
    }
    for bits in SCALAR_BITS {
        let mask = SelectMask(u64::MAX >> (64 - 512 / u32::from(bits)));
        all.extend([Select { bits, mask }, Splat { bits, value: u32::MAX >> (32 - bits) }]);
    }
    for word in [0, 1] {
        all.extend([
            Unpack { bits: 4, half: word },
            WordAnd { word, mask: SelectMask(u32::MAX.into()) },
            WordOr { word },
        ]);
        all.extend((-31..32).flat_map(|by| [0, 1].map(|from| WordShift { word, from, by })));
    }
    all.extend([SelectBy {}, LessThan {}, IsZero {}, ToVector {}, ToAccumulator {}]);
    let amount =
        || Box::new(lanewright_ir::Amount { parameter: "n".into(), times: 1, plus: 0, mask: None });
    all.extend([ShiftBy { bytes: amount() }, SelectIf { amount: amount() }]);
    all.extend(LANE_BITS.into_iter().flat_map(|bits| {
        [BroadcastBy { bits, lane: amount() }, LoadLane { bits, lane: 0, table_lanes: 1 }]
    }));
    all.retain(|op| check(op, target).is_ok());
    all
}
