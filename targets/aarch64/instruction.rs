//! NEON and SVE instructions, as programs spell them. Operands are called a, b, and so on.

use lanewright_ir::{Amount, Carrier, SelectMask, Target, is_default};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The registers that an instruction works on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = Aarch64Form)]
pub enum Form {
    /// Whole vector registers.
    #[default]
    Full,
    /// NEON's 64-bit form, which reads low halves and clears the result's high half.
    Half,
    /// SVE's predicate registers, in which one bit stands for a byte.
    Predicate,
}

impl Form {
    pub(super) fn of(carrier: Carrier) -> Self {
        if carrier == Carrier::Predicate { Self::Predicate } else { Self::Full }
    }
}

/// A permute of lanes that wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Lanes {
    pub bits: u8,
    #[serde(default, skip_serializing_if = "is_default")]
    pub form: Form,
}

/// A shift of each lane by whole bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Shift {
    pub bits: u8,
    pub bytes: u8,
    #[serde(default, skip_serializing_if = "is_default")]
    pub form: Form,
}

/// A change between lanes of `bits` and lanes twice as wide, which are shifted by `bytes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Resize {
    pub bits: u8,
    pub bytes: u8,
}

/// Result lane i is lane `indices[i]` of that many registers laid end to end.
///
/// A scalable lookup lists the indices for 128, 256 and 512 bits, one after another.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Lookup {
    pub tables: u8,
    pub bits: u8,
    #[schema(value_type = Vec<u32>)]
    pub indices: Vec<u8>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub form: Form,
}

impl Lookup {
    /// The bytes of a register at each of SVE's lengths, added up.
    pub(super) const SCALABLE_BYTES: usize = 16 + 32 + 64;

    pub fn is_scalable(&self) -> bool {
        self.indices.len() * usize::from(self.bits / 8) == Self::SCALABLE_BYTES
    }

    /// The indices that apply to registers of that many bytes.
    pub fn indices_for(&self, register_bytes: usize) -> &[u8] {
        let size = usize::from(self.bits / 8);
        match self.is_scalable() {
            true => &self.indices[(register_bytes - 16) / size..][..register_bytes / size],
            false => &self.indices,
        }
    }

    /// The lanes in a register, and the indices, at each length that it serves.
    pub(super) fn by_length(&self, target: Target) -> impl Iterator<Item = (usize, &[u8])> {
        let served = target
            .lengths()
            .into_iter()
            .filter(move |&other| other == target || self.is_scalable());
        served
            .map(Target::register_bytes)
            .map(|bytes| (bytes / usize::from(self.bits / 8), self.indices_for(bytes)))
    }
}

/// One constant for each lane of that width.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Constants {
    pub bits: u8,
    #[schema(value_type = Vec<u32>)]
    pub lanes: Vec<u8>,
}

/// A lookup of lanes that wide in that many registers. Its last operand holds the indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Tables {
    pub tables: u8,
    pub bits: u8,
}

/// An AArch64 instruction with its constant operands.
#[derive(
    Clone,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    strum::IntoStaticStr,
    strum::EnumMessage,
)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
#[schema(as = Aarch64Op)]
pub enum Instruction {
    /// The low halves of a and b, interleaved.
    Zip1(Lanes),
    /// The high halves of a and b, interleaved.
    Zip2(Lanes),
    /// The even lanes of a:b, deinterleaved.
    Uzp1(Lanes),
    /// The odd lanes of a:b, deinterleaved.
    Uzp2(Lanes),
    /// The even lanes of a and b, interleaved: the first row of each 2×2 transpose.
    Trn1(Lanes),
    /// The odd lanes of a and b, interleaved: the second row of each 2×2 transpose.
    Trn2(Lanes),
    /// One register's worth of a:b from that offset, which rotates if a is b.
    Ext {
        bytes: u8,
        #[serde(default, skip_serializing_if = "is_default")]
        form: Form,
    },
    /// The lanes reversed in each group of `within` bits, or else in the whole register.
    Rev {
        bits: u8,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        within: Option<u8>,
        #[serde(default, skip_serializing_if = "is_default")]
        form: Form,
    },
    /// One lane, broadcast.
    Dup {
        bits: u8,
        lane: u8,
        #[serde(default, skip_serializing_if = "is_default")]
        form: Form,
    },
    /// One lane, then zeros.
    DupScalar { bits: u8, lane: u8 },
    /// a, with lane `from` of b in lane `to`.
    Ins { bits: u8, to: u8, from: u8 },
    /// a, with one lane cleared.
    InsZero { bits: u8, lane: u8 },
    /// The first lane of b, then the lanes of a.
    Insr { bits: u8 },
    /// The first `lanes` lanes of a, then the lanes of b.
    Splice { bits: u8, lanes: u8 },
    /// A lookup in which an index out of range gives zero.
    Tbl(Lookup),
    /// A lookup in the operands after a, in which an index out of range keeps a's lane.
    Tbx(Lookup),
    /// NEON: byte i from b where bit i of the mask is set, else from a.
    Bsl {
        mask: SelectMask,
        #[serde(default, skip_serializing_if = "is_default")]
        form: Form,
    },
    /// SVE: byte i from b where bit i of the mask is set, else from a.
    Sel {
        mask: SelectMask,
        #[serde(default, skip_serializing_if = "is_default")]
        form: Form,
    },
    /// In each lane, byte i if bit i of `keep` is set, else zero.
    And {
        bits: u8,
        keep: u8,
        #[serde(default, skip_serializing_if = "is_default")]
        form: Form,
    },
    /// Each lane shifted left.
    Shl(Shift),
    /// Each lane shifted right.
    Ushr(Shift),
    /// Each lane of b shifted left, over a.
    Sli(Shift),
    /// Each lane of b shifted right, over a.
    Sri(Shift),
    /// The low half's lanes, widened and shifted left.
    Ushll(Resize),
    /// The high half's lanes, widened and shifted left.
    Ushll2(Resize),
    /// The even lanes, widened and shifted left.
    Ushllb(Resize),
    /// The odd lanes, widened and shifted left.
    Ushllt(Resize),
    /// The low half's lanes, of `bits` each, widened.
    Uunpklo(Lanes),
    /// The high half's lanes, of `bits` each, widened.
    Uunpkhi(Lanes),
    /// Lanes shifted right and narrowed, then zeros.
    Shrn(Resize),
    /// The low half of a, then b's lanes shifted right and narrowed.
    Shrn2(Resize),
    /// Lanes shifted right and narrowed into the even lanes, with zeros between.
    Shrnb(Resize),
    /// b's lanes shifted right and narrowed into the odd lanes of a.
    Shrnt(Resize),
    /// A register of zeros.
    Zero {
        #[serde(default, skip_serializing_if = "is_default")]
        form: Form,
    },
    /// A vector: 1 in each byte whose predicate lane is set, else 0.
    Cpy {},
    /// A predicate: the bytes that are not zero.
    Cmpne {},
    /// Lane i is `start + i * step`, where NEON has only bytes and a step of 0.
    Index { bits: u8, start: Box<Amount>, step: i8 },
    /// Each lane less its constant.
    Sub(Constants),
    /// Each lane with its constant's bits set.
    Orr(Constants),
    /// NEON: each lane shifted left by that many bits, or all ones if that loses any.
    Uqshl { bits: u8, by: u8 },
    /// `tbl`, with indices from a register.
    TblBy(Tables),
    /// `tbx`, with indices from a register.
    TbxBy(Tables),
}

impl Instruction {
    /// The immediate of an `and` that keeps those bytes.
    pub fn byte_mask(keep: u8) -> u64 {
        (0..8).filter(|byte| keep >> byte & 1 == 1).map(|byte| 0xff << (8 * byte)).sum()
    }
}
