//! A manifest: a file of requests in which each has a name.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use lanewright_ir::{Format, Question, RequestError, Target};
use lanewright_plans::Plan;
use lanewright_request::Request;
use serde_json::{Map, Value};

use crate::exit::Failure;

pub struct Entry {
    /// The function's name.
    pub name: String,
    /// The file and line, for messages.
    pub place: String,
    /// Entries with one key can share a program and its lower bound.
    pub key: String,
    pub request: Request,
    pub target: Target,
    pub plan: Box<dyn Plan>,
}

/// Checks every entry before any is searched for, and reports all that are bad. It gives at least one.
pub fn read(
    path: &Path,
    defaults: Map<String, Value>,
    format: Format,
) -> Result<Vec<Entry>, Failure> {
    let unreadable = |cause| Failure::bad_input(cause).at(path.display());
    let mut options = lanewright_read::Options::default();
    (options.language, options.defaults) = (Some(lanewright_read::Language::Json), defaults);
    let mut checker = Checker { format, lines: HashMap::new(), target: None };
    let items = lanewright_read::read(File::open(path).map_err(unreadable)?, &options);
    let entries = Failure::all_or(items.map(|item| {
        let item = item.map_err(unreadable)?;
        let place = format!("{}:{}", path.display(), item.line);
        checker.entry(item, place.clone()).map_err(|fault| Failure::from(fault).at(place))
    }))?;
    if entries.is_empty() {
        return Err(Failure::bad_input("there is no permutation in it").at(path.display()));
    }
    Ok(entries)
}

/// What the entries of one output file must agree on.
struct Checker {
    format: Format,
    /// Where each name was first used.
    lines: HashMap<String, usize>,
    target: Option<Target>,
}

impl Checker {
    fn entry(&mut self, item: lanewright_read::Item, place: String) -> Result<Entry, RequestError> {
        let mut request = item.request?;
        let name = request.function_name.clone().or(item.name);
        let name = name.ok_or_else(|| RequestError::invalid("name", "is required, as a string"))?;
        if let Some(line) = self.lines.insert(name.clone(), item.line) {
            return Err(RequestError::invalid("name", format!("{name:?} is also on line {line}")));
        }
        let plan = lanewright_plans::plan(&request, Question::try_from(&request)?)?;
        let (target, key) = (plan.question().target(), plan.identity());
        (request.function_name, request.emit) = (Some(name.clone()), vec![self.format]);
        request.check_emit().map_err(|fault| match fault.field.as_str() {
            "function_name" => RequestError::invalid("name", fault.detail),
            _ => fault,
        })?;
        (request.function_name, request.emit) = (None, Vec::new());

        let first = *self.target.get_or_insert(target);
        if target.name() == first.name() && target != first {
            let detail = "differs from the first entry's; use a manifest for each";
            return Err(RequestError::invalid("vector_bits", detail));
        }
        if target != first {
            let detail =
                format!("is {target}, but the file is for {first}; use a manifest for each");
            return Err(RequestError::invalid("target", detail));
        }
        Ok(Entry { name, place, key, request, target, plan })
    }
}
