//! The instructions that only programs with run-time operands use.

use lanewright_ir::{Operation, Target};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Instruction::{self, *};
use super::constants::most_tables;
use super::is_sve;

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

pub(super) fn check(instruction: &Instruction, target: Target) -> Result<(), String> {
    let sve = is_sve(target);
    let has_lanes = |bits: u8| bits == 8 || sve && matches!(bits, 16 | 32 | 64);
    let exists = match *instruction {
        Index { bits, ref start, step } => {
            start.check()?;
            if start.plus.unsigned_abs() > 4095 {
                return Err(format!("plus is {}, outside -4095..4095 on {target}", start.plus));
            }
            has_lanes(bits) && (step == 0 || sve && (-16..16).contains(&step))
        }
        Sub(Constants { bits, ref lanes }) | Orr(Constants { bits, ref lanes }) => {
            has_lanes(bits) && lanes.len() * usize::from(bits / 8) == target.register_bytes()
        }
        Uqshl { bits, by } => !sve && matches!(bits, 16 | 32 | 64) && by < bits,
        TblBy(Tables { tables, bits }) | TbxBy(Tables { tables, bits }) => {
            let most = most_tables(target, matches!(instruction, TbxBy(_)));
            has_lanes(bits) && (1..=most).contains(&tables.into())
        }
        _ => false,
    };
    let lacks =
        || format!("{target} has no {} with {}", instruction.name(), instruction.describe(target));
    exists.then_some(()).ok_or_else(lacks)
}

/// The catalogue entry that it needs, if `without` can leave it out.
pub(super) fn needs(instruction: &Instruction) -> Option<String> {
    match instruction {
        TblBy(lookup) => Some(format!("tbl:{}", lookup.tables)),
        TbxBy(lookup) => Some(format!("tbx:{}", lookup.tables)),
        _ => None,
    }
}
