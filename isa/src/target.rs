//! The machines that programs are written for.

use std::fmt;

use crate::request::choice;
use crate::{Carrier, Element};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use utoipa::ToSchema;

choice! {
    /// An instruction set architecture.
    TargetName { Aie2p, Aie2 }
}

/// An architecture at one vector length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    name: TargetName,
    register_bytes: usize,
}

impl Target {
    pub const AIE2P: Self = Self { name: TargetName::Aie2p, register_bytes: 64 };
    pub const AIE2: Self = Self { name: TargetName::Aie2, register_bytes: 64 };

    pub fn all() -> &'static [Self] {
        &[Self::AIE2P, Self::AIE2]
    }

    pub(crate) fn named(name: TargetName) -> Self {
        match name {
            TargetName::Aie2p => Self::AIE2P,
            TargetName::Aie2 => Self::AIE2,
        }
    }

    pub fn name(self) -> TargetName {
        self.name
    }

    /// Bytes in a vector or accumulator register, and lanes in a predicate register.
    pub fn register_bytes(self) -> usize {
        self.register_bytes
    }

    /// Changes when an instruction's meaning or cost does, which can void stored bounds.
    pub fn model_version(self) -> u32 {
        1
    }

    /// Bytes in a lane. A predicate's lane counts as one.
    pub fn lane_bytes(self, element: Element) -> usize {
        use Element::*;
        match element {
            I1 | I8 | F8E4M3 | F8E5M2 => 1,
            I16 | F16 | Bf16 => 2,
            I32 | F32 | Index | Offset => 4,
            I64 | F64 => 8,
        }
    }

    /// The carriers that can hold `element`, the default first.
    pub fn carriers(self, element: Element) -> &'static [Carrier] {
        match (element, self.lane_bytes(element)) {
            (Element::I1, _) => &[Carrier::Predicate],
            (_, 4..) => &[Carrier::Vector, Carrier::Accumulator],
            _ => &[Carrier::Vector],
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}
