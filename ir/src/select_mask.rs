//! The mask of a select, as programs write it.

use std::fmt;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::ToSchema;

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
