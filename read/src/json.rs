//! Requests written as JSON: one, a list, a batch, or one a line.

use std::fmt;

use lanewright_ir::RequestError;
use lanewright_request::Request;
use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::Item;
use crate::lines::{Fault, LineCounter, Lines, is_empty};

pub(crate) type Fields = Map<String, Value>;

/// What files of cases say about a request, beside its `name`.
const NOTES: [&str; 4] = ["group", "origin", "peer", "known_ops"];
/// A request has exactly one of these, so a default never adds one.
const PERMUTATION: [&str; 3] = ["mask", "shape", "results"];

/// The request with these fields, and with the defaults for those that it lacks.
pub(crate) fn request(mut fields: Fields, defaults: &Fields) -> Result<Request, RequestError> {
    let lists_sources = fields.get("sources").is_some_and(Value::is_array);
    for (name, value) in defaults {
        let is_stated =
            PERMUTATION.contains(&name.as_str()) || lists_sources && name == "source_lanes";
        if !is_stated && !value.is_null() {
            fields.entry(name).or_insert_with(|| value.clone());
        }
    }
    if let Some(name) = ["target", "element"].into_iter().find(|name| !fields.contains_key(*name)) {
        let cause = format!("the text does not state it; give `--{name}`, or `defaults.{name}`");
        return Err(RequestError::invalid(name, cause));
    }
    lanewright_ir::json::from_value(&Value::Object(fields))
}

/// Whether a file that starts so must be read whole, and not line by line.
pub(crate) fn is_document(head: &[String]) -> bool {
    let Some(first) = head.first() else { return false };
    let unfinished = serde_json::from_str::<IgnoredAny>(first).is_err_and(|error| error.is_eof());
    let next_is_its_own = head.get(1).is_none_or(|line| line.starts_with('{'));
    let opens_batch = first.trim_start_matches(['{', ' ']).starts_with("\"requests\"");
    first.starts_with('[') || opens_batch || (unfinished && !next_is_its_own)
}

/// Whether it opens an object that no later line can continue, be it sound or broken.
pub(crate) fn is_whole_line(line: &str) -> bool {
    let opens = line.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'));
    opens && !serde_json::from_str::<IgnoredAny>(line).is_err_and(|error| error.is_eof())
}

pub(crate) fn lines(lines: Lines, defaults: Fields) -> impl Iterator<Item = Result<Item, Fault>> {
    lines.filter_map(move |line| match line {
        Ok(line) if line.is_empty() => None,
        Ok(line) => {
            Some(Ok(item(line.number, line.text.trim_end().trim_end_matches(','), &defaults)))
        }
        Err(fault) => Some(Err(fault)),
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Batch<'a> {
    #[serde(borrow)]
    requests: Vec<&'a RawValue>,
}

pub(crate) fn document(text: &str, defaults: &Fields) -> Vec<Item> {
    let uncommented = |line| if is_empty(line) { "\n" } else { line };
    let text: String = text.split_inclusive('\n').map(uncommented).collect();
    let mut counter = LineCounter::new(&text);
    let mut items = Vec::new();
    for value in serde_json::Deserializer::from_str(&text).into_iter::<&RawValue>() {
        match value {
            Ok(value) => items.extend(
                members(value)
                    .into_iter()
                    .map(|member| item(counter.line_of(member.get()), member.get(), defaults)),
            ),
            Err(error) => {
                let line = error.line().min(text.lines().count());
                items.push(Item::at(line, Err(refusal(&error))));
            }
        }
    }
    items
}

/// The requests of a list or a batch, or else the value itself.
fn members(value: &RawValue) -> Vec<&RawValue> {
    serde_json::from_str(value.get())
        .or_else(|_| serde_json::from_str(value.get()).map(|batch: Batch| batch.requests))
        .unwrap_or_else(|_| vec![value])
}

fn item(line: usize, text: &str, defaults: &Fields) -> Item {
    let mut fields = match serde_json::from_str(text) {
        Ok(Distinct(fields)) => fields,
        Err(error) => return Item::at(line, Err(refusal(&error))),
    };
    let name = fields.remove("name").and_then(|name| name.as_str().map(str::to_owned));
    fields.retain(|field, _| !NOTES.contains(&field.as_str()));
    Item { name, ..Item::at(line, request(fields, defaults)) }
}

/// serde's message without its line, which counts from the start of the item and not of the file.
fn refusal(error: &serde_json::Error) -> RequestError {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    if error.is_data() {
        return RequestError::invalid("", cause);
    }
    RequestError::invalid("", format!("broken JSON: {cause} at column {}", error.column()))
}

/// An object that gives no field twice.
struct Distinct(Fields);

impl<'de> Deserialize<'de> for Distinct {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Fields::new()))
    }
}

impl<'de> Visitor<'de> for Distinct {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a request object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = entries.next_entry::<String, Value>()? {
            if self.0.insert(name.clone(), value).is_some() {
                return Err(A::Error::custom(format!("duplicate field `{name}`")));
            }
        }
        Ok(self)
    }
}
