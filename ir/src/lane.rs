//! One entry of a mask, and its JSON spellings.

use std::fmt;

use serde::de::{Error, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::openapi::RefOr;
use utoipa::openapi::schema::{ObjectBuilder, OneOfBuilder, Schema, Type};

/// What one result lane takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    /// That lane of the sources laid end to end.
    Source(u32),
    Any,
    Zero,
}

impl Lane {
    /// Reads a mask's number, where -1 is any value and -2 is zero.
    pub fn from_number(number: i64) -> Option<Self> {
        match number {
            -1 => Some(Self::Any),
            -2 => Some(Self::Zero),
            _ => u32::try_from(number).ok().map(Self::Source),
        }
    }

    pub fn number(self) -> i64 {
        match self {
            Self::Source(index) => index.into(),
            Self::Any => -1,
            Self::Zero => -2,
        }
    }
}

impl fmt::Display for Lane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number().fmt(f)
    }
}

impl Serialize for Lane {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i64(self.number())
    }
}

impl<'de> Deserialize<'de> for Lane {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LaneVisitor)
    }
}

const SPELLINGS: &str = "a lane index, -1 or null for any value, or -2 or \"zero\" for zero";

struct LaneVisitor;

impl Visitor<'_> for LaneVisitor {
    type Value = Lane;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(SPELLINGS)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Lane, E> {
        Lane::from_number(number).ok_or_else(|| E::invalid_value(Unexpected::Signed(number), &self))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Lane, E> {
        let index = u32::try_from(number);
        index.map(Lane::Source).map_err(|_| E::invalid_value(Unexpected::Unsigned(number), &self))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Lane, E> {
        match text {
            "zero" => Ok(Lane::Zero),
            _ => Err(E::invalid_value(Unexpected::Str(text), &self)),
        }
    }

    fn visit_unit<E: Error>(self) -> Result<Lane, E> {
        Ok(Lane::Any)
    }
}

impl utoipa::ToSchema for Lane {}

impl utoipa::PartialSchema for Lane {
    fn schema() -> RefOr<Schema> {
        let of = |kind| ObjectBuilder::new().schema_type(kind);
        let spellings = OneOfBuilder::new()
            .item(of(Type::Integer).minimum(Some(-2)))
            .item(of(Type::Null))
            .item(of(Type::String).enum_values(Some(["zero"])))
            .description(Some(SPELLINGS));
        Schema::OneOf(spellings.build()).into()
    }
}
