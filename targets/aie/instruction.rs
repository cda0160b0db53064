//! AIE's instructions, as programs spell them. Operands are called a, b, and so on.

use lanewright_ir::{Amount, Carrier, Label, MAX_REGISTERS, Operation, Pick, SelectMask, Target};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{catalogue, semantics};

/// An AIE instruction with its constant operands.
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
#[schema(as = AieOp)]
pub enum Instruction {
    /// A fixed transpose of one or two registers.
    Shuffle {
        mode: u8,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        into: Option<Carrier>,
    },
    /// One register's worth of a:b, from that offset.
    Shift { bytes: u8 },
    /// 64 - `bytes` bytes of a from byte 2 << `step`, then the first `bytes` bytes of b.
    ShiftAlign { step: u8, bytes: u8 },
    /// Lane i from b where bit i of the mask is set, else from a.
    Select { bits: u8, mask: SelectMask },
    /// One lane, repeated.
    Broadcast { bits: u8, lane: u8 },
    /// A broadcast, then a shuffle whose second operand is unknown.
    BroadcastShuffle { bits: u8, lane: u8, mode: u8 },
    /// A constant, repeated.
    Splat { bits: u8, value: u32 },
    /// Byte i from b where lane i of the predicate is set, else from a.
    SelectBy {},
    /// A predicate: unsigned bytes compared.
    LessThan {},
    /// A predicate: the bytes that are zero.
    IsZero {},
    /// An accumulator, as a vector.
    ToVector {},
    /// A vector, as an accumulator.
    ToAccumulator {},
    /// The lanes of that many bits in one half of a, each widened to twice that with zeros.
    Unpack { bits: u8, half: u8 },
    /// Every lane moves one place, up or down, and a zero fills the gap.
    PushZero { bits: u8, up: bool },
    /// a, with one lane cleared.
    InsertZero { bits: u8, lane: u8 },
    /// One 32-lane word of a predicate: word `from` of the last operand, moved up `by` lanes, with
    /// clear lanes coming in. The other word is that of an operand before it, if there is one.
    WordShift { word: u8, from: u8, by: i8 },
    /// The same for the lanes of the last operand's word that the mask keeps.
    WordAnd { word: u8, mask: SelectMask },
    /// The same for the lanes that are set in that word of either of the last two operands.
    WordOr { word: u8 },
    /// A shift by a run-time amount. Its result is unknown unless that is in 0..63.
    ShiftBy { bytes: Box<Amount> },
    /// All of b unless the amount is zero, and then all of a.
    SelectIf { amount: Box<Amount> },
    /// A broadcast of a lane that is chosen at run time.
    BroadcastBy { bits: u8, lane: Box<Amount> },
    /// a, with one lane loaded from a spilled table: the operands after b. That lane of b is the
    /// index, and one that is not below `table_lanes` gives zero.
    LoadLane { bits: u8, lane: u8, table_lanes: u16 },
}

impl Operation for Instruction {
    fn name(&self) -> &'static str {
        self.into()
    }

    fn summary(&self) -> &'static str {
        strum::EnumMessage::get_documentation(self).expect("every instruction is documented")
    }

    fn check(&self, target: Target) -> Result<(), String> {
        catalogue::check(self, target)
    }

    fn needs(&self) -> Vec<String> {
        catalogue::needs(self)
    }

    fn picks(&self, target: Target, operands: usize) -> Option<Vec<Pick>> {
        semantics::picks(self, target, operands)
    }

    fn compute(&self, target: Target, args: &[&[Label]], amount: u32) -> Vec<Label> {
        semantics::compute(self, target.register_bytes(), args, amount as usize)
    }

    fn operand_carriers(&self, operands: usize) -> &'static [Carrier] {
        use Carrier::{Accumulator, Predicate, Vector};
        match self {
            Self::Splat { .. } => &[],
            Self::Shuffle { .. } if operands == 1 => &[Vector],
            Self::Shuffle { .. }
            | Self::Shift { .. }
            | Self::ShiftAlign { .. }
            | Self::Select { .. }
            | Self::LessThan {} => &[Vector, Vector],
            Self::Broadcast { .. }
            | Self::BroadcastShuffle { .. }
            | Self::IsZero {}
            | Self::ToAccumulator {}
            | Self::Unpack { .. }
            | Self::PushZero { .. }
            | Self::InsertZero { .. } => &[Vector],
            Self::WordShift { .. } | Self::WordAnd { .. } => {
                &[Predicate; 2][..operands.clamp(1, 2)]
            }
            Self::WordOr { .. } => &[Predicate; 3][..operands.clamp(2, 3)],
            Self::SelectBy {} => &[Vector, Vector, Predicate],
            Self::ShiftBy { .. } | Self::SelectIf { .. } => &[Vector, Vector],
            Self::BroadcastBy { .. } => &[Vector],
            &Self::LoadLane { bits, table_lanes, .. } => {
                let tables = (usize::from(bits) * usize::from(table_lanes)).div_ceil(512);
                &[Vector; 2 + MAX_REGISTERS][..2 + tables.min(MAX_REGISTERS)]
            }
            Self::ToVector {} => &[Accumulator],
        }
    }

    fn result_carrier(&self) -> Carrier {
        match self {
            Self::Shuffle { into: Some(carrier), .. } => *carrier,
            Self::LessThan {} | Self::IsZero {} => Carrier::Predicate,
            _ if self.word().is_some() => Carrier::Predicate,
            Self::ToAccumulator {} => Carrier::Accumulator,
            _ => Carrier::Vector,
        }
    }

    fn describe(&self, target: Target) -> String {
        let named = |mode: u8| match super::shuffle_mode(target, mode) {
            Some(known) => format!("{} (mode {mode})", known.name),
            None => format!("mode {mode}"),
        };
        match *self {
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
            _ => self.fields_in_words(),
        }
    }

    fn amount(&self) -> Option<&Amount> {
        match self {
            Self::ShiftBy { bytes: amount }
            | Self::SelectIf { amount }
            | Self::BroadcastBy { lane: amount, .. } => Some(amount),
            _ => None,
        }
    }

    fn amount_mut(&mut self) -> Option<&mut Amount> {
        match self {
            Self::ShiftBy { bytes: amount }
            | Self::SelectIf { amount }
            | Self::BroadcastBy { lane: amount, .. } => Some(amount),
            _ => None,
        }
    }

    fn is_bytewise(&self) -> bool {
        !matches!(self, Self::Unpack { .. })
    }

    fn is_further(&self) -> bool {
        match *self {
            Self::ShiftAlign { step, .. } => step != catalogue::V1_ALIGN_STEP,
            Self::Unpack { .. } | Self::PushZero { .. } | Self::InsertZero { .. } => true,
            _ => self.word().is_some(),
        }
    }

    fn is_run_time(&self) -> bool {
        matches!(self, Self::LoadLane { .. }) || self.amount().is_some()
    }

    /// On AIE2 a lane's load needs a register that predicates are worked on in.
    fn excludes_predicates(&self) -> bool {
        matches!(self, Self::LoadLane { .. })
    }
}

impl Instruction {
    /// The word of a predicate that it writes, if it is a scalar instruction.
    pub(crate) fn word(&self) -> Option<u8> {
        match *self {
            Self::WordShift { word, .. } | Self::WordAnd { word, .. } | Self::WordOr { word } => {
                Some(word)
            }
            _ => None,
        }
    }

    /// Its operands: the one whose other word a scalar instruction keeps, if any, and the rest.
    pub(crate) fn kept_and_read<'a, T>(&self, args: &'a [T]) -> (Option<&'a T>, &'a [T]) {
        let (kept, read) =
            args.split_at(args.len() - if matches!(self, Self::WordOr { .. }) { 2 } else { 1 });
        (kept.first(), read)
    }
}
