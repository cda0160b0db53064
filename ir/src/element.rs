//! What a lane holds, and the kind of register that carries it.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use utoipa::ToSchema;

/// The type of one lane.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    Display,
    EnumString,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Element {
    I1,
    /// Only where the lanes move in whole bytes.
    I4,
    I8,
    #[serde(rename = "f8E4M3")]
    #[strum(serialize = "f8E4M3")]
    F8E4M3,
    #[serde(rename = "f8E5M2")]
    #[strum(serialize = "f8E5M2")]
    F8E5M2,
    I16,
    F16,
    Bf16,
    I32,
    F32,
    I64,
    F64,
    Index,
    Offset,
    U4,
    U8,
    U16,
    U32,
    U64,
    /// A complex number: two `i16`.
    Cint16,
    Cint32,
    Cbfloat16,
    Cfloat,
}

/// The register file that holds a value.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    Display,
    EnumString,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Carrier {
    Vector,
    Predicate,
    Accumulator,
}

impl Element {
    /// Whether two lanes share a byte.
    pub fn is_nibble(self) -> bool {
        matches!(self, Self::I4 | Self::U4)
    }
}
