//! A request's `sources`: how many there are, or a list of them.

use std::fmt;

use lanewright_ir::{Carrier, Spans};
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, IntoDeserializer, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

/// How many sources there are, or a list of them if they differ.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(untagged)]
pub enum SourceList {
    Count(u32),
    Each(Vec<Source>),
}

/// One source in a list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "a source, such as {\"lanes\": 4}")]
pub struct Source {
    pub lanes: u32,
    /// The default is the request's `carrier`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub carrier: Option<Carrier>,
    /// Whether all its lanes are equal, so that a program may take any for any other.
    #[serde(default, skip_serializing_if = "lanewright_ir::is_default")]
    pub splat: bool,
}

impl SourceList {
    pub fn of_lanes(lanes: impl IntoIterator<Item = u32>) -> Self {
        Self::Each(
            lanes.into_iter().map(|lanes| Source { lanes, carrier: None, splat: false }).collect(),
        )
    }

    /// The `source_lanes` and the `sources` that say those lengths: a list only if they differ.
    pub fn spelling(lanes: &Spans) -> (Option<u32>, Self) {
        match lanes.common_length() {
            Some(length) => (Some(length as u32), Self::Count(lanes.count() as u32)),
            None => (None, Self::of_lanes(lanes.lengths().map(|length| length as u32))),
        }
    }
}

// A derived untagged enum would not say which entry of a list is at fault.
impl<'de> Deserialize<'de> for SourceList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SourceListVisitor)
    }
}

struct SourceListVisitor;

impl<'de> Visitor<'de> for SourceListVisitor {
    type Value = SourceList;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a count, or a list such as [{\"lanes\": 4}, {\"lanes\": 8}]")
    }

    fn visit_u64<E: Error>(self, count: u64) -> Result<SourceList, E> {
        u32::deserialize(count.into_deserializer()).map(SourceList::Count)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, sources: A) -> Result<SourceList, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(sources)).map(SourceList::Each)
    }
}
