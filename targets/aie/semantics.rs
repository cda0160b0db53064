//! What each AIE instruction does to bytes, and which of that is unconfirmed on hardware.

use std::collections::BTreeSet;

use lanewright_ir::label::look_up;
use lanewright_ir::{Carrier, Circuit, Label, Pick, Problem, Target};

use crate::aie::Instruction;

pub(crate) fn picks(op: &Instruction, target: Target, operands: usize) -> Option<Vec<Pick>> {
    const ZERO: Pick = Pick::Constant(0);
    let width = target.register_bytes();
    let last = operands.saturating_sub(1) * width;
    let joined = |index: usize| match index / width {
        operand if operand < operands => {
            Pick::Operand { operand: operand as u8, byte: (index % width) as u8 }
        }
        _ => Pick::Unknown,
    };
    let shuffled = |mode: u8, byte: usize| -> usize {
        crate::aie::modes::known(target, mode).bytes[byte].into()
    };
    let spread = |bits: u8, lane: u8, byte: usize| {
        let lane_bytes = usize::from(bits / 8);
        usize::from(lane) * lane_bytes + byte % lane_bytes
    };
    let pick = |byte: usize| {
        Some(match *op {
            Instruction::Shuffle { mode, .. } => joined(shuffled(mode, byte)),
            Instruction::Shift { bytes } => joined(byte + usize::from(bytes)),
            Instruction::ShiftAlign { step, bytes } => match byte + usize::from(bytes) {
                index if index < width => joined(byte + (2 << step)),
                index => joined(index),
            },
            Instruction::Select { bits, mask } => {
                let operand = (mask.0 >> (byte / usize::from(bits / 8))) as usize & 1;
                joined(operand * width + byte)
            }
            Instruction::Broadcast { bits, lane } => joined(spread(bits, lane, byte)),
            Instruction::BroadcastShuffle { bits, lane, mode } => match shuffled(mode, byte) {
                index if index < width => joined(spread(bits, lane, index)),
                _ => Pick::Unknown,
            },
            Instruction::Splat { bits, value } => {
                Pick::Constant(value.to_le_bytes()[byte % usize::from(bits / 8)])
            }
            Instruction::Unpack { bits: 8, half } if byte.is_multiple_of(2) => {
                joined(32 * usize::from(half) + byte / 2)
            }
            Instruction::Unpack { bits: 8, .. } => ZERO,
            Instruction::PushZero { bits, up } => {
                let size = isize::from(bits / 8);
                byte.checked_add_signed(if up { -size } else { size })
                    .filter(|&from| from < width)
                    .map_or(ZERO, joined)
            }
            Instruction::InsertZero { bits, lane }
                if byte / usize::from(bits / 8) == usize::from(lane) =>
            {
                ZERO
            }
            Instruction::WordShift { word, .. } | Instruction::WordAnd { word, .. }
                if byte / 32 != usize::from(word) =>
            {
                if operands == 2 {
                    joined(byte)
                } else {
                    Pick::Unknown
                }
            }
            Instruction::WordShift { from, by, .. } => {
                let lane =
                    (byte % 32).checked_add_signed(-isize::from(by)).filter(|&lane| lane < 32);
                lane.map_or(ZERO, |lane| joined(last + 32 * usize::from(from) + lane))
            }
            Instruction::WordAnd { mask, .. } => {
                if mask.0 >> (byte % 32) & 1 == 1 {
                    joined(last + byte)
                } else {
                    ZERO
                }
            }
            Instruction::InsertZero { .. }
            | Instruction::ToVector {}
            | Instruction::ToAccumulator {} => joined(byte),
            _ => return None,
        })
    };
    (0..width).map(pick).collect()
}

/// Why the meaning of `op` is unconfirmed on hardware, if it is.
pub(crate) fn unconfirmed(op: &Instruction) -> Option<&'static str> {
    // AMD's library relies on the longer amounts.
    let &Instruction::ShiftAlign { step, bytes } = op else { return None };
    (bytes < 32 || bytes == 32 && step != super::catalogue::V1_ALIGN_STEP)
        .then_some("the meaning of shift_align by so few bytes comes from an emulator")
}

/// See [`Operation::compute`](lanewright_ir::Operation::compute).
pub(super) fn compute(
    op: &Instruction,
    width: usize,
    args: &[&[Label]],
    amount: usize,
) -> Vec<Label> {
    let unknown = || vec![Label::Unknown; width];
    let each = |label: &dyn Fn(usize) -> Label| (0..width).map(label).collect();
    match *op {
        Instruction::Unpack { half, .. } => {
            args[0][32 * usize::from(half)..][..32].iter().flat_map(|byte| byte.nibbles()).collect()
        }
        Instruction::WordOr { word } => {
            let (kept, read) = op.kept_and_read(args);
            each(&|at| match at / 32 == usize::from(word) {
                true => Label::combine([read[0][at], read[1][at]], |[a, b]| a | b),
                false => kept.map_or(Label::Unknown, |kept| kept[at]),
            })
        }
        Instruction::SelectBy {} => each(&|at| {
            if let Label::Constant(is_set) = args[2][at] {
                return args[usize::from(is_set != 0)][at];
            }
            Label::combine(
                [0, 1, 2].map(|operand| args[operand][at]),
                |[a, b, p]| if p == 0 { a } else { b },
            )
        }),
        Instruction::LessThan {} => {
            each(&|at| Label::combine([args[0][at], args[1][at]], |[a, b]| (a < b).into()))
        }
        Instruction::IsZero {} => each(&|at| Label::combine([args[0][at]], |[a]| (a == 0).into())),
        Instruction::ShiftBy { .. } if amount < width => args.concat()[amount..][..width].into(),
        Instruction::SelectIf { .. } => args[usize::from(amount != 0)].into(),
        Instruction::BroadcastBy { bits, .. } => {
            let lane = args[0].chunks(usize::from(bits / 8)).nth(amount);
            lane.map_or_else(unknown, |lane| lane.repeat(width / lane.len()))
        }
        Instruction::LoadLane { bits, lane, table_lanes } => {
            let (size, mut result) = (usize::from(bits / 8), args[0].to_vec());
            let place = usize::from(lane) * size..usize::from(lane + 1) * size;
            let table = &args[2..].concat()[..usize::from(table_lanes) * size];
            result[place.clone()].copy_from_slice(&look_up(table, &args[1][place], size, None));
            result
        }
        _ => unknown(),
    }
}

/// The behaviour, unconfirmed on hardware, that the circuit's result depends on, in words.
pub(super) fn doubts(problem: &Problem, circuit: &Circuit) -> Vec<String> {
    let mut reasons = BTreeSet::new();
    for (node, demanded) in circuit.nodes.iter().zip(problem.demanded_bytes(circuit)) {
        reasons.extend(unconfirmed(node.op.get()).filter(|_| demanded != 0).map(str::to_owned));
    }
    // Signed and unsigned compares agree unless a top bit can be set.
    let ops = || circuit.nodes.iter().map(|node| node.op.get::<Instruction>());
    let top_bits = problem.source_carrier != Carrier::Predicate
        || ops()
            .any(|op| matches!(op, Instruction::Splat { value, .. } if value & 0x8080_8080 != 0));
    if top_bits
        && ops().any(|op| *op == Instruction::LessThan {})
        && !super::gathers::ignores_sign(problem, circuit)
    {
        reasons.insert("less_than is unsigned only while the sign control register is 0".into());
    }
    reasons.into_iter().collect()
}
