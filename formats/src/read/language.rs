//! The languages that can be read, and how one is told from another.

use std::path::Path;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use utoipa::ToSchema;

/// A language that permutations are read from.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    Display,
    EnumString,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Language {
    /// A request, a list of them, a batch, or JSON Lines.
    Json,
    /// Masks as people type them, one a line.
    Masks,
}

impl Language {
    /// The language that a file's extension stands for.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "json" | "jsonl" | "ndjson" => Some(Self::Json),
            "mask" | "masks" => Some(Self::Masks),
            _ => None,
        }
    }

    pub(super) fn of_head(head: &[String]) -> Self {
        let squeezed = |text: &str| text.split_whitespace().take(3).collect::<String>();
        let opens_json = |text: &str| squeezed(text).trim_start_matches('[').starts_with("{\"");
        let opens_list = squeezed(&head.join(" ")) == "[]";
        if opens_list || opens_json(&head.join(" ")) || head.iter().any(|line| opens_json(line)) {
            Self::Json
        } else {
            Self::Masks
        }
    }
}
