//! Reads JSON, and names the field at fault if it cannot.

use std::collections::BTreeMap;

use serde::de::value::{MapDeserializer, SeqDeserializer, StringDeserializer};
use serde::de::{Error, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::RequestError;

/// Deeper than any field that can be missing. Raw JSON may nest without limit.
const MAX_DEPTH: u8 = 12;

/// Reads a document that holds one object.
pub fn from_json<'de, T: Deserialize<'de>>(json: &'de [u8]) -> Result<T, RequestError> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    // serde would take a list for the object's fields in order.
    if json.trim_ascii_start().starts_with(b"[") {
        return Err(RequestError::invalid("", "expected a JSON object, not a list"));
    }
    let broken = |cause| RequestError::invalid("", format!("broken JSON: {cause}"));
    let mut reader = serde_json::Deserializer::from_slice(json);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let path = path_of(&error);
        match (error.inner().is_data(), serde_json::from_slice(json)) {
            (true, Ok(whole)) => blame::<T>(path, error.inner(), whole),
            (true, Err(_)) => RequestError::invalid(path, error.inner().to_string()),
            // serde_json calls it bad syntax when one of an enum's names is due and no string comes.
            (false, Ok(whole)) if probe::<T>(whole) == Some((path.clone(), Fault::NoName)) => {
                RequestError::invalid(path, Fault::NoName.to_string())
            }
            (false, _) => broken(error.into_inner()),
        }
    })?;
    reader.end().map_err(broken)?;
    Ok(value)
}

/// The same for one line of a file. serde would place every fault on line 1.
pub fn from_line<T: for<'de> Deserialize<'de>>(line: &str) -> Result<T, RequestError> {
    from_json(line.as_bytes()).map_err(|placed| match serde_json::from_str(line) {
        Ok(object @ Value::Object(_)) => from_value::<T>(&object).err().unwrap_or(placed),
        Ok(_) => RequestError::invalid("", "expected a JSON object"),
        Err(cause) if cause.is_eof() => RequestError::invalid("", "broken JSON: it ends too soon"),
        Err(cause) => {
            RequestError::invalid("", format!("broken JSON at column {}", cause.column()))
        }
    })
}

pub fn from_value<T: for<'de> Deserialize<'de>>(value: &Value) -> Result<T, RequestError> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let whole = to_raw_value(value).expect("a value is JSON");
        blame::<T>(path_of(&error), error.inner(), &whole)
    })
}

fn path_of<E>(error: &serde_path_to_error::Error<E>) -> String {
    if error.path().iter().len() == 0 { String::new() } else { error.path().to_string() }
}

/// serde blames a missing field on the object around it.
fn blame<'de, T: Deserialize<'de>>(
    path: String,
    cause: &serde_json::Error,
    whole: &'de RawValue,
) -> RequestError {
    let field = match probe::<T>(whole) {
        Some((place, Fault::Missing(name))) if place == path && path.is_empty() => name.to_owned(),
        Some((place, Fault::Missing(name))) if place == path => format!("{path}.{name}"),
        _ => path,
    };
    RequestError::invalid(field, cause.to_string())
}

/// The path and the kind of a fault, which `serde_json::Error` gives only as text.
fn probe<'de, T: Deserialize<'de>>(json: &'de RawValue) -> Option<(String, Fault)> {
    let error = serde_path_to_error::deserialize::<_, T>(Probe { json, depth: 0 }).err()?;
    Some((path_of(&error), error.into_inner()))
}

#[derive(Debug, PartialEq, thiserror::Error)]
enum Fault {
    #[error("{0} is missing")]
    Missing(&'static str),
    #[error("must be a name in quotes")]
    NoName,
    #[error("is invalid")]
    Other,
}

impl Error for Fault {
    fn custom<T>(_: T) -> Self {
        Self::Other
    }

    fn missing_field(name: &'static str) -> Self {
        Self::Missing(name)
    }
}

/// Well-formed JSON, read a level at a time so that it fails with a [`Fault`].
#[derive(Clone, Copy)]
struct Probe<'de> {
    json: &'de RawValue,
    depth: u8,
}

impl<'de> Probe<'de> {
    fn read<T: Deserialize<'de>>(self) -> Result<T, Fault> {
        T::deserialize(self.json).map_err(Fault::custom)
    }
}

impl<'de> Deserializer<'de> for Probe<'de> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let inner = |json| Self { json, depth: self.depth + 1 };
        match self.json.get().as_bytes()[0] {
            _ if self.depth > MAX_DEPTH => Err(Fault::Other),
            b'{' => {
                let fields = self.read::<BTreeMap<String, _>>()?.into_iter();
                visitor.visit_map(MapDeserializer::new(fields.map(|(name, it)| (name, inner(it)))))
            }
            b'[' => {
                let items = self.read::<Vec<_>>()?.into_iter();
                visitor.visit_seq(SeqDeserializer::new(items.map(inner)))
            }
            _ => self.json.deserialize_any(visitor).map_err(Fault::custom),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.json.get() == "null" { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_enum(StringDeserializer::new(self.read().or(Err(Fault::NoName))?))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct identifier
    }
}

impl<'de> IntoDeserializer<'de, Fault> for Probe<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
