//! Where a permutation stands in its file, as reports give it.

use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

use crate::Item;

/// Where a permutation was found, and what its file calls it and its sources.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Place {
    /// Counted from 1: in `file` if there is one, and else in the text.
    pub line: usize,
    /// The source file that debug information names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub function: Option<String>,
    /// The value that it defines, or a JSON request's `name`.
    pub name: Option<String>,
    /// What the file calls `src0`, `src1`, and so on.
    pub operands: Vec<String>,
}

impl From<&Item> for Place {
    fn from(item: &Item) -> Self {
        let (function, name) = (item.function.clone(), item.name.clone());
        let (file, line) = item.source.clone().unzip();
        Self {
            line: line.unwrap_or(item.line),
            file,
            function,
            name,
            operands: item.operands.clone(),
        }
    }
}

/// Such as `12: %r in mirror`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line;
        match (&self.name, &self.function) {
            (Some(name), Some(function)) => write!(f, "{line}: {name} in {function}"),
            (Some(name), None) => write!(f, "{line}: {name}"),
            (None, Some(function)) => write!(f, "{line}: in {function}"),
            (None, None) => write!(f, "{line}"),
        }
    }
}
