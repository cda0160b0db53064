//! The languages that can be read, and how one is told from another.

use std::path::Path;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use utoipa::ToSchema;

use crate::lines::is_empty;
use crate::parse_mask;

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
pub enum Language {
    /// A request, a list of them, a batch, or JSON Lines.
    Json,
    /// Masks as people type them, one a line.
    Masks,
    /// LLVM IR.
    Llvm,
    Mlir,
    Loom,
    /// The statements that Halide prints.
    Halide,
    /// LLVM's machine IR.
    Mir,
    /// Assembly for the target, as compilers print it.
    Asm,
    /// C or C++, which is refused with the command that makes IR of it.
    C,
}

/// What only one language writes. Loom resembles MLIR, so it is tried first.
const MARKS: [(Language, &[&str]); 6] = [
    (
        Language::C,
        &["__builtin_shuffle", "_mm_", "_mm256_", "_mm512_", "::vector<", "__attribute__(("],
    ),
    (Language::Mir, &["G_SHUFFLE_VECTOR"]),
    (
        Language::Loom,
        &[
            "func.def",
            "vector.shuffle<",
            "vector.transpose<",
            "interleave<",
            "vector.concat<",
            "vector.slice ",
            "vector.table.lookup",
        ],
    ),
    (Language::Mlir, &["vector<", "func.func", "llvm.func", "module {"]),
    (Language::Llvm, &["shufflevector", "@llvm.", "define ", "source_filename", "target triple"]),
    (
        Language::Halide,
        &[
            "_vectors(",
            "shuffle(",
            "module name=",
            "transpose_vector(",
            "repeat_each_lane(",
            "[ramp(",
        ],
    ),
];

impl Language {
    /// The language that a file's extension stands for.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "json" | "jsonl" | "ndjson" => Some(Self::Json),
            "mask" | "masks" => Some(Self::Masks),
            "ll" => Some(Self::Llvm),
            "mlir" => Some(Self::Mlir),
            "loom" | "loom-test" => Some(Self::Loom),
            "mir" => Some(Self::Mir),
            "s" | "asm" => Some(Self::Asm),
            "c" | "cc" | "cpp" | "cxx" | "h" | "hpp" => Some(Self::C),
            "stmt" => Some(Self::Halide),
            _ => None,
        }
    }

    /// The languages that stream are told from a file's first lines.
    pub(crate) fn of_head(head: &[String]) -> Option<Self> {
        let squeezed = |text: &str| text.split_whitespace().take(3).collect::<String>();
        let opens_json = |text: &str| squeezed(text).trim_start_matches('[').starts_with("{\"");
        let opens_list = squeezed(&head.join(" ")) == "[]";
        if opens_list || opens_json(&head.join(" ")) || head.iter().any(|line| opens_json(line)) {
            return Some(Self::Json);
        }
        head.iter().all(|line| parse_mask(line).is_ok()).then_some(Self::Masks)
    }

    /// The others are told from all of it. Text with nothing of theirs may still be masks.
    pub(crate) fn of_text(text: &str) -> Self {
        // Strings, such as those of debug information, may quote any language.
        let code = text.lines().filter(|line| !is_empty(line));
        let code: Vec<&str> = code.flat_map(|line| line.split('"').step_by(2)).collect();
        let is_written = |mark: &&str| code.iter().any(|part| part.contains(mark));
        // IR may call functions that have the names of C's intrinsics.
        let is_ir = ["define ", "func.func", "source_filename"]
            .iter()
            .any(|mark| text.lines().any(|line| line.trim_start().starts_with(mark)));
        let found = MARKS.iter().find(|(language, marks)| {
            !(is_ir && *language == Self::C) && marks.iter().any(is_written)
        });
        let is_assembly = || {
            lanewright_targets::families()
                .filter_map(crate::instructions::decoder)
                .any(|it| it.marks().iter().any(is_written))
        };
        match found {
            Some(&(language, _)) => language,
            None if text.lines().any(|line| line.starts_with("#include")) => Self::C,
            None if is_assembly() || text.contains(crate::heading::MARK) => Self::Asm,
            None => Self::Masks,
        }
    }
}
