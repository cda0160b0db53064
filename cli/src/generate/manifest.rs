//! A manifest: a file of requests in which each has a name.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use lanewright_formats::{emit, read};
use lanewright_isa::{Format, Question, Request, RequestError, Target};
use serde_json::{Map, Value};

use crate::exit::Failure;

pub struct Entry {
    /// The function's name.
    pub name: String,
    /// The file and line, for messages.
    pub place: String,
    pub request: Request,
    pub question: Question,
}

/// Checks every entry before any is searched for, and reports all that are bad.
pub fn read(
    path: &Path,
    defaults: Map<String, Value>,
    format: Format,
) -> Result<Vec<Entry>, Failure> {
    let unreadable = |cause| Failure::bad_input(cause).at(path.display());
    let mut options = read::Options::default();
    (options.language, options.defaults) = (Some(read::Language::Json), defaults);
    let mut checker = Checker { format, lines: HashMap::new(), target: None };
    let (mut entries, mut faults) = (Vec::new(), Vec::new());
    for item in read::read(File::open(path).map_err(unreadable)?, &options) {
        let item = item.map_err(unreadable)?;
        let place = format!("{}:{}", path.display(), item.line);
        match checker.entry(item, place.clone()) {
            Ok(entry) => entries.push(entry),
            Err(fault) => faults.push(format!("{place}: {fault}")),
        }
    }
    match (faults.is_empty(), entries.is_empty()) {
        (false, _) => Err(Failure::bad_input(faults.join("\nerror: "))),
        (true, true) => Err(Failure::bad_input("there is no permutation in it").at(path.display())),
        (true, false) => Ok(entries),
    }
}

/// What the entries of one output file must agree on.
struct Checker {
    format: Format,
    /// Where each name was first used.
    lines: HashMap<String, usize>,
    target: Option<Target>,
}

impl Checker {
    fn entry(&mut self, item: read::Item, place: String) -> Result<Entry, RequestError> {
        let mut request = item.request?;
        let name = request.function_name.clone().or(item.name);
        let name = name.ok_or_else(|| RequestError::invalid("name", "is required, as a string"))?;
        if let Some(line) = self.lines.insert(name.clone(), item.line) {
            return Err(RequestError::invalid("name", format!("{name:?} is also on line {line}")));
        }
        let question = Question::new(&request)?;
        (request.function_name, request.emit) = (Some(name.clone()), vec![self.format]);
        emit::check(&request)?;
        (request.function_name, request.emit) = (None, Vec::new());

        let (target, first) = (question.target(), *self.target.get_or_insert(question.target()));
        if target != first {
            let detail =
                format!("is {target}, but the file is for {first}; use a manifest for each");
            return Err(RequestError::invalid("target", detail));
        }
        Ok(Entry { name, place, request, question })
    }
}
