//! Which constants each instruction takes, and in what form.

use std::ops::RangeInclusive;

use lanewright_ir::{Circuit, InstructionSet, Profile, SelectMask};

use super::machine::{Generation, MachineOp, Operand, Unit};
use crate::aie::Instruction;
use crate::aie::catalogue::left_out_by;

/// What `mova` and `movx` load. Anything else takes a `movxm`, and so a cycle.
pub(super) const SHORT: RangeInclusive<i32> = -1024..=1023;
/// The register in which `vextbcstshfl` takes its mode.
pub(super) const FUSED_MODE: u32 = 29;

/// The registers that an operand may be in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Any,
    /// The mask of `vsel.16` and `vsel.32`.
    Mask,
    /// The 64-bit mask of `vsel.8`.
    Pair,
    FusedMode,
}

impl Class {
    pub(super) fn width(self) -> u32 {
        if self == Self::Pair { 2 } else { 1 }
    }

    pub(super) fn admits(self, generation: Generation, register: u32) -> bool {
        match (self, generation) {
            (Self::Any, _) => true,
            (Self::Mask, Generation::Aie2) => (16..24).contains(&register),
            (Self::Mask, Generation::Aie2p) => register >= 16,
            (Self::Pair, Generation::Aie2) => register >= 16 && register.is_multiple_of(2),
            (Self::Pair, Generation::Aie2p) => register.is_multiple_of(2),
            (Self::FusedMode, _) => register == FUSED_MODE,
        }
    }
}

/// A constant that an instruction reads from scalar registers.
#[derive(Clone, Copy)]
pub(super) struct Constant {
    pub class: Class,
    /// One for each register, the low one first.
    pub words: [i32; 2],
}

impl Constant {
    fn single(class: Class, word: impl Into<i32>) -> Option<Self> {
        Some(Self { class, words: [word.into(), 0] })
    }

    pub(super) fn words(&self) -> &[i32] {
        &self.words[..self.class.width() as usize]
    }
}

/// Whose code is being modelled.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Lanewright,
    /// Masks take a `movxm` for every word but a zero high one, and 64-bit masks are never reused.
    /// A predicate's zero is `ones - ones`.
    Loom,
}

#[derive(Clone, Copy)]
pub(super) struct Encoding {
    pub generation: Generation,
    pub style: Style,
    pub extends_masks: bool,
}

fn sign_extended(value: u32, bits: u8) -> i32 {
    (value << (32 - bits)).cast_signed() >> (32 - bits)
}

/// Whether the mask of `vsel.32` may be sign-extended to fit a short load. That the upper bits
/// are ignored is unconfirmed, so a set within the `confirmed` profile does not rely on it.
fn extends_masks(set: &InstructionSet) -> bool {
    let confirmed = || set.clone().without(&left_out_by(Profile::Confirmed, set.target()));
    set.left_out().all(|name| name != "less_than") || confirmed() != *set
}

/// The signed words that an AIE instruction's constants are loaded as, in operand order: the
/// cheapest that mean the same. An immediate operand is not among them.
pub fn constant_words(set: &InstructionSet, op: &Instruction) -> Vec<i32> {
    let constants = Encoding::new(set, Style::Lanewright).constants(op);
    constants.iter().flatten().flat_map(Constant::words).copied().collect()
}

impl Encoding {
    pub(super) fn new(instructions: &InstructionSet, style: Style) -> Self {
        let extends_masks = style == Style::Lanewright && extends_masks(instructions);
        Self { generation: instructions.target().into(), style, extends_masks }
    }

    /// The constants that `op` reads from registers, in operand order.
    pub(super) fn constants(self, op: &Instruction) -> [Option<Constant>; 2] {
        let any = |word: u8| Constant::single(Class::Any, word);
        let zero = |bits| Constant::single(if bits == 64 { Class::Pair } else { Class::Any }, 0);
        let only = match *op {
            Instruction::Shuffle { mode, .. } => any(mode),
            Instruction::Shift { bytes } | Instruction::ShiftAlign { bytes, .. } => any(bytes),
            Instruction::Select { bits, mask } => self.mask(bits, mask),
            Instruction::Broadcast { lane: lane @ 32.., .. }
                if self.generation == Generation::Aie2 =>
            {
                any(lane)
            }
            Instruction::BroadcastShuffle { lane, mode, .. } => {
                return [any(lane), Constant::single(Class::FusedMode, mode)];
            }
            Instruction::PushZero { bits, .. } => zero(bits),
            Instruction::InsertZero { bits, lane } => {
                return [zero(bits), Constant::single(Class::FusedMode, lane)];
            }
            Instruction::WordShift { by, .. } if by != 0 => Constant::single(Class::Any, by),
            Instruction::WordAnd { mask, .. } => Constant::single(Class::Any, mask.0 as i32),
            Instruction::Splat { bits, value } => {
                Constant::single(Class::Any, sign_extended(value, bits))
            }
            _ => None,
        };
        [only, None]
    }

    fn mask(self, bits: u8, SelectMask(mask): SelectMask) -> Option<Constant> {
        let extended = sign_extended(mask as u32, 16);
        match bits {
            8 => Some(Constant { class: Class::Pair, words: [mask as i32, (mask >> 32) as i32] }),
            32 if self.extends_masks && SHORT.contains(&extended) => {
                Constant::single(Class::Mask, extended)
            }
            _ => Constant::single(Class::Mask, mask as i32),
        }
    }

    /// Whether that word of a constant takes a `movxm`.
    pub(super) fn is_long(self, constant: Constant, word: usize) -> bool {
        let value = constant.words[word];
        match (self.style, constant.class) {
            (Style::Loom, Class::Mask | Class::Pair) => word == 0 || value != 0,
            _ => !SHORT.contains(&value),
        }
    }

    /// The node that makes zero by subtracting an earlier splat from itself, and that splat.
    pub(super) fn subtraction(self, circuit: &Circuit) -> Option<(usize, usize)> {
        let splat_of = |value| {
            circuit.nodes.iter().position(|node| {
                *node.op.get::<Instruction>() == Instruction::Splat { bits: 8, value }
            })
        };
        let (zero, ones) = (self.style == Style::Loom).then(|| splat_of(0).zip(splat_of(1)))??;
        (ones < zero).then_some((zero, ones))
    }

    /// The register that must have a value before `op` issues, and that value.
    pub(super) fn setting(self, op: &Instruction) -> Option<(Operand, i32)> {
        match *op {
            Instruction::ShiftAlign { step, .. } => Some((Operand::step(step), step.into())),
            Instruction::Unpack { bits, .. } => Some((
                Operand::Whole(super::machine::Register::Unpacking),
                (bits == 8 && self.generation == Generation::Aie2p).into(),
            )),
            _ => None,
        }
    }

    /// The instruction for `op`, given its result, its operands, and the registers that hold its
    /// [`constants`](Self::constants).
    pub(super) fn instruction(
        self,
        op: &Instruction,
        result: Operand,
        args: &[Operand],
        [first, second]: [Operand; 2],
    ) -> MachineOp {
        let permute =
            |mnemonic, operands: &[Operand]| MachineOp::new(mnemonic, Unit::Permute, operands);
        let compare =
            |mnemonic, operands: &[Operand]| MachineOp::new(mnemonic, Unit::Compare, operands);
        let alu = |mnemonic, operands: [Operand; 3]| MachineOp::new(mnemonic, Unit::Alu, &operands);
        match (op, args) {
            (Instruction::Shuffle { .. }, &([a @ b] | [a, b])) => {
                permute("vshuffle", &[result, a, b, first])
            }
            (Instruction::Shift { .. }, &[a, b]) => permute("vshift", &[result, a, b, first]),
            (&Instruction::Unpack { bits, half }, &[Operand::Whole(a)]) => {
                let operands =
                    [result, Operand::Half(a, half.into()), Operand::Fixed("unpacksign0")];
                match (self.generation, bits) {
                    (Generation::Aie2, 4) => {
                        MachineOp::new("vunpack.d8.d4", Unit::Unpack, &operands[..2])
                    }
                    (Generation::Aie2, _) => {
                        MachineOp::new("vunpack.d16.d8", Unit::Unpack, &operands[..2])
                    }
                    (Generation::Aie2p, _) => MachineOp::new("vunpack", Unit::Unpack, &operands),
                }
            }
            (&Instruction::PushZero { bits, up: true }, &[a]) => permute(
                by_width(bits, &["vpush.lo.8", "vpush.lo.16", "vpush.lo.32", "vpush.lo.64"]),
                &[result, first, a],
            ),
            (&Instruction::PushZero { bits, .. }, &[a]) => permute(
                by_width(bits, &["vpush.hi.8", "vpush.hi.16", "vpush.hi.32", "vpush.hi.64"]),
                &[result, a, first],
            ),
            (&Instruction::InsertZero { bits, .. }, &[a]) => permute(
                by_width(bits, &["vinsert.8", "vinsert.16", "vinsert.32", "vinsert.64"]),
                &[result, a, second, first],
            ),
            (&Instruction::WordShift { word, from, by }, &[.., a]) => match by {
                0 => alu("or", [result.word(word), a.word(from), a.word(from)]),
                _ => alu("lshl", [result.word(word), a.word(from), first]),
            },
            (&Instruction::WordAnd { word, .. }, &[.., a]) => {
                alu("and", [result.word(word), a.word(word), first])
            }
            (&Instruction::WordOr { word }, &[.., a, b]) => {
                alu("or", [result, a, b].map(|pair| pair.word(word)))
            }
            (&Instruction::ShiftAlign { step, .. }, &[a, b]) => {
                permute("vshift.align", &[result, a, Operand::step(step), b, first])
            }
            (&Instruction::Select { bits, .. }, &[a, b]) => {
                permute(by_width(bits, &["vsel.8", "vsel.16", "vsel.32"]), &[result, a, b, first])
            }
            (Instruction::SelectBy {}, &[a, b, by]) => permute("vsel.8", &[result, a, b, by]),
            (&Instruction::Broadcast { bits, lane }, &[a]) => {
                let lane = match self.constants(op) {
                    [None, _] => Operand::Immediate(lane.into()),
                    _ => first,
                };
                permute(by_width(bits, &BROADCASTS), &[result, a, lane])
            }
            (&Instruction::BroadcastShuffle { bits, .. }, &[a]) => {
                MachineOp::new(by_width(bits, &FUSED), Unit::Fused, &[result, a, first, second])
            }
            (Instruction::Splat { .. }, &[ones]) => permute("vsub.8", &[result, ones, ones]),
            (&Instruction::Splat { bits, .. }, []) => {
                permute(by_width(bits, &["vbcst.8", "vbcst.16", "vbcst.32"]), &[result, first])
            }
            (Instruction::LessThan {}, &[a, b]) => match self.generation {
                Generation::Aie2 => compare("vlt.d8", &[result, a, b]),
                Generation::Aie2p => compare("vlt.8", &[result, a, b, Operand::Fixed("vaddsign0")]),
            },
            (Instruction::IsZero {}, &[a]) => compare("veqz.8", &[result, a]),
            (Instruction::ToVector {} | Instruction::ToAccumulator {}, &[a]) => {
                permute("vmov", &[result, a])
            }
            _ => unreachable!("{op:?} is not a well-formed AIE instruction"),
        }
    }
}

const BROADCASTS: [&str; 5] =
    ["vextbcst.8", "vextbcst.16", "vextbcst.32", "vextbcst.64", "vextbcst.128"];
const FUSED: [&str; 5] =
    ["", "vextbcstshfl.16", "vextbcstshfl.32", "vextbcstshfl.64", "vextbcstshfl.128"];

/// Picks from mnemonics for 8 bits, 16 bits and so on.
fn by_width(bits: u8, mnemonics: &[&'static str]) -> &'static str {
    mnemonics[(bits / 8).ilog2() as usize]
}

pub(super) fn long_load(to: Operand, value: i32) -> MachineOp {
    MachineOp::new("movxm", Unit::Long, &[to, Operand::Immediate(value)])
}

/// The two ways to load a [`SHORT`] value, the preferred one first.
pub(super) fn short_loads(to: Operand, value: i32) -> [MachineOp; 2] {
    let operands = [to, Operand::Immediate(value)];
    [MachineOp::new("mova", Unit::Lda, &operands), MachineOp::new("movx", Unit::Alu, &operands)]
}

/// A load that any kind of register can take.
pub(super) fn smallest_load(to: Operand, value: i32) -> MachineOp {
    if SHORT.contains(&value) { short_loads(to, value)[0] } else { long_load(to, value) }
}
