//! The places in source code that LLVM IR's and MLIR's debug information give.

use std::collections::HashMap;

/// Scopes nest no deeper in real code.
const MAX_SCOPES: usize = 64;

pub(crate) struct DebugInfo<'a> {
    lines: Vec<&'a str>,
    /// What each `!12` and each `#loc3` stands for.
    definitions: HashMap<&'a str, &'a str>,
}

/// What follows a key, up to the end of the field.
fn field<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.split_once(key)?.1.split([',', ')']).next().map(str::trim)
}

impl<'a> DebugInfo<'a> {
    pub fn new(text: &'a str) -> Self {
        let definitions = text
            .lines()
            .filter(|line| line.starts_with(['!', '#']))
            .filter_map(|line| line.split_once(" = "));
        Self { lines: text.lines().collect(), definitions: definitions.collect() }
    }

    /// The file and the line that a line of the text was compiled from.
    pub fn source_of(&self, line: usize) -> Option<(String, usize)> {
        let text = self.lines.get(line.checked_sub(1)?)?;
        let meant = |name: &str| self.definitions.get(name).copied();
        let (file, line) = if let Some(location) = field(text, "!dbg ").and_then(meant) {
            let scopes = std::iter::successors(Some(location), |it| meant(field(it, "scope: ")?));
            let file = scopes.take(MAX_SCOPES).find_map(|scope| meant(field(scope, "file: ")?))?;
            (file.split('"').nth(1)?, field(location, "line: ")?)
        } else {
            let location = text.rsplit_once("loc(")?.1;
            let mut parts = meant(location.trim_end().trim_end_matches(')'))
                .unwrap_or(location)
                .split('"')
                .skip(1);
            (parts.next()?, parts.next()?.split(':').nth(1)?)
        };
        Some((file.to_owned(), line.parse().ok().filter(|&line| line > 0)?))
    }
}
