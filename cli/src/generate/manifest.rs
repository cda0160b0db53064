//! A manifest: a file of requests in which each has a name.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use lanewright_ir::{Format, Loops, Question, RequestError, Target};
use lanewright_plans::Freedom;
use lanewright_request::{Form, Order, Request};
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
    pub subject: Subject,
}

pub enum Subject {
    Flat(Box<Question>),
    Loops(Box<Loops>),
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
        let (target, key, subject) = if request.form == Form::Loops {
            let loops = Loops::try_from(&request)?;
            (loops.nests()[0].body.target(), loops.key().to_string(), Subject::Loops(loops.into()))
        } else {
            let question = Question::try_from(&request)?;
            (question.target(), key(&request, &question)?, Subject::Flat(question.into()))
        };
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
        Ok(Entry { name, place, key, request, target, subject })
    }
}

/// The problem's key and, if the order is free, all that decides which orders are allowed.
fn key(request: &Request, question: &Question) -> Result<String, RequestError> {
    let key = question.problem().key();
    if request.order == Order::Fixed {
        return Ok(key.to_string());
    }
    Freedom::new(request, question)?;
    let unit = request.order_lanes.map_or("auto".to_owned(), |lanes| lanes.to_string());
    let lengths = Vec::from_iter(question.masks().iter().map(|mask| mask.len().to_string()));
    Ok(format!("{key} {} {} {unit} {}", request.order, request.element, lengths.join(",")))
}
