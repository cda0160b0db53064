//! Instructions, as programs spell them.

use std::fmt;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::VariantNames;
use utoipa::ToSchema;

use crate::aarch64::Instruction;
use crate::aie::shuffle_modes;
use crate::{Amount, Carrier, MAX_REGISTERS, Target};

/// An instruction with its constant operands.
#[derive(
    Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, strum::IntoStaticStr,
)]
#[serde(remote = "Self", tag = "op", rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Op {
    /// One register of a value. Free, and never part of a circuit.
    Slice {
        register: u32,
    },
    /// Its operands' registers in order. Free, and never part of a circuit.
    Concat {},
    /// A fixed transpose of one or two registers.
    Shuffle {
        mode: u8,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        into: Option<Carrier>,
    },
    /// One register's worth of a:b, from that offset.
    Shift {
        bytes: u8,
    },
    /// 64 - `bytes` bytes of a from byte 16, then the first `bytes` bytes of b.
    ShiftAlign {
        step: u8,
        bytes: u8,
    },
    /// Lane i from b where bit i of the mask is set, else from a.
    Select {
        bits: u8,
        mask: SelectMask,
    },
    /// One lane, repeated.
    Broadcast {
        bits: u8,
        lane: u8,
    },
    /// A broadcast, then a shuffle whose second operand is unknown.
    BroadcastShuffle {
        bits: u8,
        lane: u8,
        mode: u8,
    },
    /// A constant, repeated.
    Splat {
        bits: u8,
        value: u32,
    },
    /// Byte i from b where lane i of the predicate is set, else from a.
    SelectBy {},
    /// A predicate: unsigned bytes compared.
    LessThan {},
    /// A predicate: the bytes that are zero.
    IsZero {},
    ToVector {},
    ToAccumulator {},
    /// A shift by a run-time amount. Its result is unknown unless that is in 1..63.
    ShiftBy {
        bytes: Box<Amount>,
    },
    /// All of b unless the amount is zero, and then all of a.
    SelectIf {
        amount: Box<Amount>,
    },
    /// A broadcast of a lane that is chosen at run time.
    BroadcastBy {
        bits: u8,
        lane: Box<Amount>,
    },
    /// a, with one lane loaded from a spilled table: the operands after b. That lane of b is the
    /// index, and one that is not below `table_lanes` gives zero.
    LoadLane {
        bits: u8,
        lane: u8,
        table_lanes: u16,
    },
    /// Spelt as the instruction alone.
    #[serde(skip)]
    #[strum(transparent)]
    Aarch64(Instruction),
}

/// Any target's op, as it is written.
#[derive(ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes the schema")]
pub(crate) enum AnyOp {
    Aie(Op),
    Aarch64(Instruction),
}

impl Serialize for Op {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Aarch64(instruction) => instruction.serialize(serializer),
            _ => Self::serialize(self, serializer),
        }
    }
}

// An untagged variant would do, but would lose the cause of every error.
impl<'de> Deserialize<'de> for Op {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = serde_json::Value::deserialize(deserializer)?;
        match fields["op"].as_str() {
            Some(name) if Instruction::VARIANTS.contains(&name) => {
                Instruction::deserialize(fields).map(Self::Aarch64)
            }
            _ => Self::deserialize(fields),
        }
        .map_err(D::Error::custom)
    }
}

/// Where one byte of an instruction's result comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pick {
    Operand { operand: u8, byte: u8 },
    Constant(u8),
    Unknown,
}

impl Op {
    pub fn name(&self) -> &'static str {
        self.into()
    }

    /// The source of each result byte, given that many operands; `None` for an instruction whose
    /// routing depends on data. The instruction must be one that `target` has.
    pub fn picks(&self, target: Target, operands: usize) -> Option<Vec<Pick>> {
        target.architecture().picks(self, target, operands)
    }

    /// The carriers of its operands, when it is given that many.
    pub fn operand_carriers(&self, operands: usize) -> &'static [Carrier] {
        use Carrier::{Accumulator, Predicate, Vector};
        match self {
            Self::Slice { .. } | Self::Concat {} | Self::Splat { .. } => &[],
            Self::Shuffle { .. } if operands == 1 => &[Vector],
            Self::Shuffle { .. }
            | Self::Shift { .. }
            | Self::ShiftAlign { .. }
            | Self::Select { .. }
            | Self::LessThan {} => &[Vector, Vector],
            Self::Broadcast { .. }
            | Self::BroadcastShuffle { .. }
            | Self::IsZero {}
            | Self::ToAccumulator {} => &[Vector],
            Self::SelectBy {} => &[Vector, Vector, Predicate],
            Self::ShiftBy { .. } | Self::SelectIf { .. } => &[Vector, Vector],
            Self::BroadcastBy { .. } => &[Vector],
            &Self::LoadLane { bits, table_lanes, .. } => {
                let tables = (usize::from(bits) * usize::from(table_lanes)).div_ceil(512);
                &[Vector; 2 + MAX_REGISTERS][..2 + tables.min(MAX_REGISTERS)]
            }
            Self::ToVector {} => &[Accumulator],
            Self::Aarch64(instruction) => instruction.operand_carriers(),
        }
    }

    pub fn result_carrier(&self) -> Carrier {
        match self {
            Self::Shuffle { into: Some(carrier), .. } => *carrier,
            Self::LessThan {} | Self::IsZero {} => Carrier::Predicate,
            Self::ToAccumulator {} => Carrier::Accumulator,
            Self::Aarch64(instruction) => instruction.result_carrier(),
            _ => Carrier::Vector,
        }
    }

    /// Its constant operands in words, for a listing.
    pub fn describe(&self, target: Target) -> String {
        let named = |mode: u8| match shuffle_modes(target).get(usize::from(mode)) {
            Some(known) => format!("{} (mode {mode})", known.name),
            None => format!("mode {mode}"),
        };
        match *self {
            Self::Slice { register } => format!("register {register}"),
            Self::Shuffle { mode, into: None } => named(mode),
            Self::Shuffle { mode, into: Some(carrier) } => {
                format!("{} into {carrier}", named(mode))
            }
            Self::Shift { bytes } => format!("by {bytes} bytes"),
            Self::ShiftAlign { step, bytes } => format!("step {step}, by {bytes} bytes"),
            Self::Select { bits, mask } => format!("{bits}-bit lanes, mask {mask}"),
            Self::Broadcast { bits, lane } => format!("{bits}-bit lane {lane}"),
            Self::BroadcastShuffle { bits, lane, mode } => {
                format!("{bits}-bit lane {lane}, then {}", named(mode))
            }
            Self::Splat { bits, value } => format!("{bits}-bit value {value}"),
            Self::ShiftBy { ref bytes } => format!("by {bytes} bytes"),
            Self::SelectIf { ref amount } => format!("the second unless {amount} is 0"),
            Self::BroadcastBy { bits, ref lane } => format!("{bits}-bit lane {lane}"),
            Self::LoadLane { bits, lane, table_lanes } => {
                format!("{bits}-bit lane {lane}, from a table of {table_lanes}")
            }
            Self::Aarch64(ref instruction) => instruction.describe(),
            _ => String::new(),
        }
    }
}

/// One bit for each lane of a select, written as a hexadecimal string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ToSchema)]
#[schema(value_type = String, example = "0xff00")]
pub struct SelectMask(pub u64);

impl fmt::Display for SelectMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

impl Serialize for SelectMask {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for SelectMask {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?.to_ascii_lowercase();
        u64::from_str_radix(text.strip_prefix("0x").unwrap_or(&text), 16).map(Self).map_err(|_| {
            D::Error::custom(format!("mask {text:?} is not a hexadecimal number of up to 64 bits"))
        })
    }
}
