//! The machines that programs are written for.

use std::fmt;

use crate::aarch64::Aarch64;
use crate::aie::Aie;
use crate::architecture::Architecture;
use crate::error::choices;
use crate::request::choice;
use crate::{Carrier, Element, RequestError};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use utoipa::ToSchema;

choice! {
    /// An instruction set architecture.
    TargetName { Aie2p, Aie2, Neon, Sve }
}

/// How often a released search has turned out to give bounds that are too high. Raising this
/// withdraws every stored bound on every target, and keeps the programs.
const BOUND_CORRECTIONS: u32 = 0;

/// Targets that share their instructions' spelling, a cost model and printers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Family {
    Aie,
    Aarch64,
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
    pub const NEON: Self = Self { name: TargetName::Neon, register_bytes: 16 };
    pub const SVE128: Self = Self { name: TargetName::Sve, register_bytes: 16 };
    pub const SVE256: Self = Self { name: TargetName::Sve, register_bytes: 32 };
    pub const SVE512: Self = Self { name: TargetName::Sve, register_bytes: 64 };

    /// Every target, at each of its vector lengths.
    pub fn all() -> &'static [Self] {
        &[Self::AIE2P, Self::AIE2, Self::NEON, Self::SVE128, Self::SVE256, Self::SVE512]
    }

    /// The target at that vector length, which may be left out if it has only one.
    pub fn new(name: TargetName, vector_bits: Option<u32>) -> Result<Self, RequestError> {
        let lengths = Self::lengths(name);
        let wanted = |target: &Self| {
            vector_bits == target.vector_bits() || vector_bits == Some(target.bits())
        };
        lengths.clone().find(wanted).ok_or_else(|| {
            let valid = choices(lengths.map(Self::bits));
            let detail = match vector_bits {
                Some(bits) => format!("{name} has no {bits}-bit vectors; valid: {valid}"),
                None => format!("is required for {name}; valid: {valid}"),
            };
            RequestError::invalid("vector_bits", detail)
        })
    }

    /// The named target at each of its vector lengths, the shortest first.
    pub fn lengths(name: TargetName) -> impl Iterator<Item = Self> + Clone {
        Self::all().iter().copied().filter(move |target| target.name == name)
    }

    /// The `vector_bits` that a request for it needs, if any.
    pub fn vector_bits(self) -> Option<u32> {
        (Self::lengths(self.name).count() > 1).then(|| self.bits())
    }

    fn bits(self) -> u32 {
        self.register_bytes as u32 * 8
    }

    pub fn family(self) -> Family {
        match self.name {
            TargetName::Aie2p | TargetName::Aie2 => Family::Aie,
            TargetName::Neon | TargetName::Sve => Family::Aarch64,
        }
    }

    pub(crate) fn architecture(self) -> &'static dyn Architecture {
        match self.family() {
            Family::Aie => &Aie,
            Family::Aarch64 => &Aarch64,
        }
    }

    pub fn name(self) -> TargetName {
        self.name
    }

    /// Bytes in a vector or accumulator register, and lanes in a predicate register.
    pub fn register_bytes(self) -> usize {
        self.register_bytes
    }

    /// What a bound holds for, in caches, exports and lockfiles. It rises when an instruction's
    /// meaning or cost changes, and when a fault is found in the search's bounds.
    pub fn model_version(self) -> u32 {
        let revision = match self.name {
            TargetName::Aie2p | TargetName::Aie2 | TargetName::Neon | TargetName::Sve => 2,
        };
        revision + BOUND_CORRECTIONS
    }

    /// Bytes in a lane. A predicate's lane counts as one.
    pub fn lane_bytes(self, element: Element) -> usize {
        use Element::*;
        match element {
            I1 | I4 | I8 | F8E4M3 | F8E5M2 => 1,
            I16 | F16 | Bf16 => 2,
            I32 | F32 => 4,
            I64 | F64 => 8,
            Index | Offset => self.architecture().index_bytes(),
        }
    }

    /// The carriers that can hold `element`, the default first; none if the target lacks it.
    pub fn carriers(self, element: Element) -> &'static [Carrier] {
        self.architecture().carriers(self, element)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}
