//! Readers: the permutations in a file, as requests.
//!
//! ```
//! use lanewright_read::{Options, read};
//!
//! let mut options = Options::default();
//! options.defaults.insert("target".into(), "aie2p".into());
//! options.defaults.insert("element".into(), "i16".into());
//! for item in read("3,2,1,0\n<1, u, 0>\n".as_bytes(), &options) {
//!     let item = item?;
//!     println!("line {}: {:?}", item.line, item.request?.mask);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assembly;
mod byte_order;
mod code;
mod debug;
mod flow;
mod geometry;
mod glue;
mod halide;
mod heading;
mod instructions;
mod json;
mod language;
mod lines;
mod llvm;
mod loom;
mod mask;
mod mir;
mod mlir;
mod operation;
mod place;
mod program;
mod provenance;
mod regions;
mod request;
mod ssa;
mod tokens;
mod trace;

use std::io::{self, Read};

use lanewright_ir::RequestError;
use lanewright_request::Request;
use serde_json::{Map, Value};

use lines::{Fault, Lines};

pub use flow::MAX_FILE_LANES;
pub use language::Language;
pub use lines::{MAX_DOCUMENT_BYTES, MAX_LINE_BYTES};
pub use mask::parse_mask;
pub use place::Place;
pub use program::with_steps;

/// How to read a file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Told from the text if it is not given.
    pub language: Option<Language>,
    /// Request fields, such as `target`, for the permutations that do not state them.
    pub defaults: Map<String, Value>,
    /// Report each region of operations that only move lanes as one permutation.
    pub fuse: bool,
    /// A lower limit than [`MAX_FILE_LANES`].
    pub max_lanes: Option<usize>,
}

/// One permutation in a file, or the reason why it cannot be used.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// The line where it starts, counted from 1.
    pub line: usize,
    /// The function that holds it.
    pub function: Option<String>,
    /// The value that it defines, or a JSON request's `name`.
    pub name: Option<String>,
    /// What the file calls `src0`, `src1`, and so on. Empty if it does not name them.
    pub operands: Vec<String>,
    /// Well formed, but still to be checked as any request is.
    pub request: Result<Request, RequestError>,
    /// The file and the line that it was compiled from, if debug information says.
    pub source: Option<(String, usize)>,
    /// The code itself, if it is made of the target's own instructions.
    pub written: Option<Written>,
    /// For a region, other ways to ask for it: each result apart, or each operation.
    pub apart: Vec<Vec<Item>>,
    /// For a region made of the target's own instructions.
    steps: Option<regions::Steps>,
}

/// The instructions that a file has for a permutation.
#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    pub ops: u32,
    pub program: Option<lanewright_ir::Program>,
}

impl Written {
    /// Its cost by the question's objective, where that can be told.
    pub fn cost(&self, question: &lanewright_ir::Question) -> Option<u32> {
        let (problem, objective) = (question.problem(), question.problem().objective());
        if objective == lanewright_ir::Objective::Ops {
            return Some(self.ops);
        }
        let circuit = question.in_canonical_terms(&question.circuit(self.program.as_ref()?).ok()?);
        problem.replay(&circuit).ok().map(|()| question.cost(&circuit).by(objective))
    }
}

impl Item {
    fn at(line: usize, request: Result<Request, RequestError>) -> Self {
        Self {
            line,
            function: None,
            name: None,
            operands: Vec::new(),
            request,
            source: None,
            written: None,
            apart: Vec::new(),
            steps: None,
        }
    }

    fn of(operation: &flow::Operation, request: Result<Request, RequestError>) -> Self {
        Self {
            function: operation.function.as_deref().map(str::to_owned),
            name: operation.name.clone(),
            ..Self::at(operation.line, request)
        }
    }
}

type Items<'a> = Box<dyn Iterator<Item = Result<Item, Fault>> + Send + 'a>;

/// The permutations in a file, in order. An `Err` means that the input itself failed.
pub struct Reading<'a> {
    items: Items<'a>,
    /// For the compilers' languages: how many operations seem to move lanes, and were not understood.
    pub not_understood: Option<usize>,
}

impl Iterator for Reading<'_> {
    type Item = io::Result<Item>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(match self.items.next()? {
            Ok(item) => Ok(item),
            Err(Fault::Refused { line, error }) => Ok(Item::at(line, Err(error))),
            Err(Fault::Io(error)) => Err(error),
        })
    }
}

/// JSON Lines and masks are read as they are asked for, in constant memory.
pub fn read<'a>(input: impl Read + Send + 'a, options: &Options) -> Reading<'a> {
    let mut not_understood = None;
    let items = items(Lines::new(input), options.clone(), &mut not_understood);
    Reading {
        items: items.unwrap_or_else(|fault| Box::new(std::iter::once(Err(fault)))),
        not_understood,
    }
}

/// A file's lines, decoded as [`read`] decodes them and numbered from 1, less blanks and comments.
/// The inner error is a line past [`MAX_LINE_BYTES`].
pub fn lines<'a>(
    input: impl Read + Send + 'a,
) -> impl Iterator<Item = io::Result<(usize, Result<String, RequestError>)>> + 'a {
    Lines::new(input).filter_map(|line| match line {
        Ok(line) => (!line.is_empty()).then_some(Ok((line.number, Ok(line.text)))),
        Err(Fault::Refused { line, error }) => Some(Ok((line, Err(error)))),
        Err(Fault::Io(error)) => Some(Err(error)),
    })
}

/// The permutations in a text, in order.
pub fn read_text(text: &str, options: &Options) -> Vec<Item> {
    read(text.as_bytes(), options).map(|item| item.expect("memory can always be read")).collect()
}

/// The language that [`read_text`] takes a text to be in when it is not told.
pub fn language_of(text: &str) -> Language {
    Language::of_head(&Lines::new(text.as_bytes()).head(stands_alone))
        .unwrap_or_else(|| Language::of_text(text))
}

/// Whether a first line shows by itself that the file has one permutation on each line.
fn stands_alone(first: &str) -> bool {
    json::is_whole_line(first) || parse_mask(first).is_ok()
}

fn items<'a>(
    mut lines: Lines<'a>,
    mut options: Options,
    not_understood: &mut Option<usize>,
) -> Result<Items<'a>, Fault> {
    let head = lines.head(|first| options.language == Some(Language::Masks) || stands_alone(first));
    if head.iter().any(|line| line.contains('\0')) {
        let cause = "it is not text; print bitcode and bytecode with llvm-dis or mlir-opt first";
        return Err(Fault::Refused { line: 1, error: RequestError::invalid("", cause) });
    }
    let language = options.language.or_else(|| Language::of_head(&head));
    let text = match language {
        Some(Language::Masks) => return Ok(Box::new(mask::lines(lines, options.defaults))),
        Some(Language::Json) if !json::is_document(&head) => {
            return Ok(Box::new(json::lines(lines, options.defaults)));
        }
        _ => lines.whole()?,
    };
    match language.unwrap_or_else(|| Language::of_text(&text)) {
        Language::Json => Ok(listed(json::document(&text, &options.defaults))),
        Language::Masks => {
            options.language = Some(Language::Masks);
            items(Lines::new(io::Cursor::new(text)), options, not_understood)
        }
        language => {
            let found = code::read(&text, language, &options);
            *not_understood = Some(found.not_understood);
            Ok(listed(found.items))
        }
    }
}

fn listed<'a>(items: Vec<Item>) -> Items<'a> {
    Box::new(items.into_iter().map(Ok))
}
