//! A request's `target`: one of the registry's names.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use lanewright_ir::Target;
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::openapi::schema::{ObjectBuilder, Type};
use utoipa::openapi::{RefOr, Schema};

static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let mut names = Vec::from_iter(lanewright_targets::all().iter().map(|target| target.name()));
    names.dedup();
    names
});

/// An instruction set architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct TargetName(&'static str);

impl TargetName {
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().map(|&name| Self(name))
    }

    /// The target at its shortest vector length.
    pub fn shortest(self) -> Target {
        let found = lanewright_targets::all().iter().find(|target| target.name() == self.0);
        *found.expect("every name is the registry's")
    }
}

impl From<Target> for TargetName {
    fn from(target: Target) -> Self {
        Self(target.name())
    }
}

impl fmt::Display for TargetName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}

impl FromStr for TargetName {
    type Err = strum::ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::all().find(|name| name.0.eq_ignore_ascii_case(text)).ok_or(Self::Err::VariantNotFound)
    }
}

impl<'de> Deserialize<'de> for TargetName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = deserializer.deserialize_str(Name)?;
        Self::all()
            .find(|name| name.0 == text)
            .ok_or_else(|| D::Error::unknown_variant(&text, &NAMES))
    }
}

struct Name;

impl Visitor<'_> for Name {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name in quotes")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<String, E> {
        Ok(text.to_owned())
    }
}

impl utoipa::ToSchema for TargetName {}

impl utoipa::PartialSchema for TargetName {
    fn schema() -> RefOr<Schema> {
        let text =
            ObjectBuilder::new().schema_type(Type::String).enum_values(Some(NAMES.iter().copied()));
        text.description(Some("An instruction set architecture.")).into()
    }
}
