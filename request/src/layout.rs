//! One of a request's several `results`.

use std::fmt;

use lanewright_ir::Lane;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

/// One result: a mask, or the text of a shape.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(untagged)]
pub enum Layout {
    Mask(Vec<Lane>),
    Shape(String),
}

impl From<Vec<Lane>> for Layout {
    fn from(mask: Vec<Lane>) -> Self {
        Self::Mask(mask)
    }
}

// A derived untagged enum would not say which lane of a mask is at fault.
impl<'de> Deserialize<'de> for Layout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LayoutVisitor)
    }
}

struct LayoutVisitor;

impl<'de> Visitor<'de> for LayoutVisitor {
    type Value = Layout;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a mask or a shape")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Layout, E> {
        Ok(Layout::Shape(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, lanes: A) -> Result<Layout, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(lanes)).map(Layout::Mask)
    }
}
