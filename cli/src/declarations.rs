//! Lets emitted files be joined into one.

use std::collections::HashSet;

/// The starts of the lines that LLVM or MLIR takes only once in a module.
const STARTS: [&str; 3] = ["target triple ", "declare ", "func.func private "];

#[derive(Default)]
pub struct Declarations(HashSet<String>);

impl Declarations {
    /// The file without what an earlier one has declared. It ends in one line end.
    pub fn once(&mut self, file: &str) -> String {
        let declares = |line: &str| STARTS.iter().any(|start| line.starts_with(start));
        let lines = file.lines().filter(|&line| !declares(line) || self.0.insert(line.to_owned()));
        Vec::from_iter(lines).join("\n").trim_matches('\n').to_owned() + "\n"
    }
}
