//! What an instruction's constant operand is made from, in every language.

use lanewright_ir::{Amount, Target};

use crate::aarch64::Instruction;
use crate::aarch64::constants::Ptrue;
use crate::aarch64::row::{Extra, Kind, Row};

pub(super) enum Constant<'a> {
    /// A whole register, with each byte widened to a lane of `bits`. A scalable one has a part for
    /// each vector length, the shortest first.
    Lanes {
        bytes: Vec<u8>,
        bits: u8,
        is_scalable: bool,
    },
    /// A predicate, as it lies in memory.
    Predicate(Vec<u8>),
    Ptrue(Ptrue),
    Amount(&'a Amount),
}

impl<'a> Constant<'a> {
    pub fn of(row: &Row<'a>, target: Target) -> Option<Self> {
        let lanes = |mut bytes: Vec<u8>, bits, is_scalable| {
            if !row.is_sve {
                bytes.resize(target.register_bytes(), 0);
            }
            Self::Lanes { bytes, bits, is_scalable }
        };
        let ones = |mask: u64| {
            [mask as u8, (mask >> 8) as u8]
                .map(Instruction::byte_mask)
                .map(u64::to_le_bytes)
                .concat()
        };
        Some(match (row.kind, row.extra) {
            (Kind::Lookup(lookup), _) => {
                lanes(lookup.indices.clone(), lookup.bits, lookup.is_scalable())
            }
            (Kind::Select(mask), _) if row.is_sve => {
                Self::Predicate(mask.0.to_le_bytes()[..target.register_bytes() / 8].to_vec())
            }
            (Kind::Select(mask), _) => lanes(ones(mask.0), 8, false),
            (_, Some(Extra::Ones(bytes))) => lanes(ones(0x101 * u64::from(bytes)), 8, false),
            (_, Some(Extra::Lanes(constants))) => {
                lanes(constants.lanes.clone(), constants.bits, false)
            }
            (_, Some(Extra::Ptrue(ptrue))) => Self::Ptrue(ptrue),
            (_, Some(Extra::Amount(amount))) => Self::Amount(amount),
            (_, None) => return None,
        })
    }
}
