//! What each x86 instruction does to the labels of bytes.

use lanewright_ir::label::number;
use lanewright_ir::{Label, Pick, Rule};

use super::Instruction;
use super::place::{Place, ZERO, byte};
use super::row::{Kind, Masking};

const CLEAR: Label = Label::Constant(0);

fn sign(label: Label) -> Label {
    match label {
        Label::Source(index) | Label::Sign(index) => Label::Sign(index),
        _ => Label::combine([label], |[byte]| (byte.cast_signed() >> 7).cast_unsigned()),
    }
}

/// Besides constants, it knows when one operand passes the other on, or decides the result alone.
fn bytewise(function: fn(u8, u8) -> u8, a: Label, b: Label) -> Label {
    let of_the_other = |with: &dyn Fn(u8) -> u8, other: Label| match with(0) {
        0 if (1..=u8::MAX).all(|byte| with(byte) == byte) => other,
        first if (1..=u8::MAX).all(|byte| with(byte) == first) => Label::Constant(first),
        _ => Label::Unknown,
    };
    match (Label::combine([a, b], |[a, b]| function(a, b)), a, b) {
        (Label::Unknown, Label::Constant(a), _) => of_the_other(&|b| function(a, b), b),
        (Label::Unknown, _, Label::Constant(b)) => of_the_other(&|a| function(a, b), a),
        (known, ..) => known,
    }
}

impl Instruction {
    pub(super) fn place(&self, at: usize) -> Place {
        let size = self.row().size;
        let c = self.imm.or(self.table.get(at / size).copied()).unwrap_or(0).into();
        Place { at, size, width: self.width(), c, mask: self.mask.map_or(0, |mask| mask.0) }
    }

    /// What a byte holds if it is past the instruction's width, or if the write mask spares it.
    pub(super) fn unwritten(&self, at: usize) -> Option<Pick> {
        use Masking::{Clearing, Optional, Required};
        match (self.row().masking, self.mask) {
            _ if at >= self.row().written_bytes(self.width()) => Some(ZERO),
            (Optional(bytes) | Clearing(bytes) | Required(bytes), Some(mask))
                if mask.0 >> (at / bytes) & 1 == 0 =>
            {
                Some(if self.zeroing { ZERO } else { byte(0, at) })
            }
            _ => None,
        }
    }

    /// A byte that it writes, given the operands after any that a merge keeps.
    pub(super) fn label(&self, at: usize, args: &[&[Label]], amount: u32) -> Label {
        let (place, size) = (self.place(at), self.row().size);
        match self.row().kind {
            Kind::Map(Rule::Always, map) => map(place).label(args),
            Kind::Map(Rule::Disjoint, _) => match (args[0][at], args[1][at]) {
                (only, CLEAR) | (CLEAR, only) => only,
                (a, b) if a == b => a,
                (a, b) => Label::combine([a, b], |[a, b]| a | b),
            },
            Kind::Map(Rule::SignShift(_), map) => match map(place) {
                Pick::Unknown => sign(args[0][at | (size - 1)]),
                moved => moved.label(args),
            },
            Kind::Map(rule @ (Rule::Pack(wide) | Rule::SignedPack(wide)), map) => {
                let Pick::Operand { operand, byte } = map(place) else { return Label::Unknown };
                let lane = &args[usize::from(operand)][usize::from(byte) / wide * wide..][..wide];
                let fill = if rule == Rule::Pack(wide) { CLEAR } else { sign(lane[size - 1]) };
                let fits = fill != Label::Unknown && lane[size..].iter().all(|&high| high == fill);
                if fits { lane[at % size] } else { Label::Unknown }
            }
            Kind::Steered(map) => {
                let index = number(&args[args.len() - 1][at / size * size..][..1]);
                index.map_or(Label::Unknown, |c| map(Place { c: c as usize, ..place }).label(args))
            }
            Kind::Bytewise(function) => bytewise(
                function,
                args[0][at],
                args.get(1).map_or(Label::Constant(place.c as u8), |b| b[at]),
            ),
            Kind::Amount => Label::Constant(amount.to_le_bytes().get(at).copied().unwrap_or(0)),
            Kind::FromMask => Label::combine([args[0][at]], |[lane]| lane.wrapping_neg()),
            Kind::ToMask => Label::combine([args[0][at]], |[byte]| byte >> 7),
        }
    }
}
