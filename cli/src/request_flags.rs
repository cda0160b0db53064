//! A flag for each field of a request.

use lanewright_engine::store::Status;
use std::collections::HashSet;
use std::fmt::Display;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lanewright_ir::{
    Carrier, Effort, Element, Format, Lane, Objective, Parameter, Profile, RequestError,
};
use lanewright_read::{Language, parse_mask};
use lanewright_request::{CacheUse, Form, Layout, OnMiss, Order, Request, SourceList, TargetName};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use strum::VariantArray;

/// Named as a request's fields are, so that it serializes to one.
#[derive(Clone, Debug, clap::Args, Serialize)]
#[command(next_help_heading = "Request")]
pub struct RequestFlags {
    /// The machine to write the program for
    #[arg(long, value_parser = choice::<TargetName>(), ignore_case = true)]
    pub target: Option<TargetName>,
    /// The vector length, for a target that has several
    #[arg(long, value_name = "BITS")]
    pub vector_bits: Option<u32>,
    /// The processor, as LLVM spells it, such as x86-64-v3 or neoverse-v2
    #[arg(long)]
    pub cpu: Option<String>,
    /// One program for every vector length; lanes are counted at the shortest
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub scalable: bool,
    /// The type of a lane
    #[arg(long, value_parser = choice::<Element>(), ignore_case = true)]
    pub element: Option<Element>,
    /// The source lane of each result lane, such as 1,0,1; -1 is any value and -2 is zero
    #[arg(long, value_parser = mask, allow_hyphen_values = true)]
    // The full path stops clap from taking the flag for a repeatable one.
    pub mask: Option<std::vec::Vec<Lane>>,
    /// The same as an expression, such as 'transpose(src0, 8, 8)'; needs --source-lanes
    #[arg(long)]
    pub shape: Option<String>,
    /// A mask or a shape; repeat the flag for results that are searched together
    #[arg(long, alias = "result", value_name = "MASK|SHAPE", value_parser = layout)]
    #[arg(allow_hyphen_values = true)]
    pub results: Vec<Layout>,
    /// A number that shapes name and that is known only at run time, with its range, as in n=0..15
    #[arg(long, alias = "parameter", value_name = "NAME=MIN..MAX", value_parser = parameter)]
    #[arg(value_delimiter = ',')]
    #[serde(serialize_with = "as_object", skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<(String, Parameter)>,
    /// Whether the lanes may come in any order, or in any that all results share [default: fixed]
    #[arg(long, value_parser = choice::<Order>(), ignore_case = true)]
    pub order: Option<Order>,
    /// Neighbouring lanes that stay together in any order [default: 1, or a zext's factor]
    #[arg(long, value_name = "N")]
    pub order_lanes: Option<u32>,
    /// A straight-line program, or loops over memory [default: flat]
    #[arg(long, value_parser = choice::<Form>(), ignore_case = true)]
    pub form: Option<Form>,
    /// Lanes in each source [default: the mask's length]
    #[arg(long, value_name = "N")]
    pub source_lanes: Option<u32>,
    /// How many sources there are, or the lanes of each, as in 4,8 [default: 1]
    #[arg(long, value_name = "N|LANES,...", value_parser = sources)]
    pub sources: Option<SourceList>,
    /// The registers that hold the sources [default: predicate for i1, else vector]
    #[arg(long, value_parser = choice::<Carrier>(), ignore_case = true)]
    pub carrier: Option<Carrier>,
    /// The registers that hold the result [default: as the sources]
    #[arg(long, value_name = "CARRIER", value_parser = choice::<Carrier>(), ignore_case = true)]
    pub result_carrier: Option<Carrier>,
    /// A named instruction set [default: v1]
    #[arg(long, value_parser = choice::<Profile>(), ignore_case = true)]
    pub profile: Option<Profile>,
    /// Instructions to leave out, such as broadcast_shuffle,shuffle:40
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub without: Vec<String>,
    /// About 10 ms, 1 s or 60 s of one core [default: standard]
    #[arg(long, value_parser = choice::<Effort>(), ignore_case = true)]
    pub effort: Option<Effort>,
    /// What to minimize [default: throughput with --cpu, else ops]
    #[arg(long, value_parser = choice::<Objective>(), ignore_case = true)]
    pub objective: Option<Objective>,
    /// The most vector registers that may be live at once
    #[arg(long, value_name = "N")]
    pub max_vector_registers: Option<u32>,
    /// The most scalar registers that may be live at once
    #[arg(long, value_name = "N")]
    pub max_scalar_registers: Option<u32>,
    /// `only` never searches; `bypass` neither reads nor writes the cache [default: use]
    #[arg(long, value_parser = choice::<CacheUse>(), ignore_case = true)]
    pub cache: Option<CacheUse>,
    /// What a miss gives with --cache only [default: error]
    #[arg(long, value_parser = choice::<OnMiss>(), ignore_case = true)]
    pub on_miss: Option<OnMiss>,
    /// Give the best proven program so far after this long
    #[arg(long, value_name = "MS")]
    pub deadline_ms: Option<u64>,
    /// Print the program in these languages
    #[arg(long, value_name = "FORMAT", value_delimiter = ',')]
    #[arg(value_parser = choice::<Format>(), ignore_case = true)]
    pub emit: Vec<Format>,
    /// Whether cpp and llvm code keeps its instructions through the compiler [default: true]
    #[arg(long, value_name = "BOOL")]
    pub pin: Option<bool>,
    /// The name of the emitted function [default: permute]
    #[arg(long, value_name = "NAME")]
    pub function_name: Option<String>,
}

impl RequestFlags {
    /// The fields that were given.
    pub fn fields(&self) -> Map<String, Value> {
        let Ok(Value::Object(mut fields)) = serde_json::to_value(self) else {
            unreachable!("a struct of flags is a JSON object")
        };
        fields.retain(|_, value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
        fields
    }

    pub fn request(&self) -> Result<Request, RequestError> {
        required(self.target, "target")?;
        required(self.element, "element")?;
        let mut named = HashSet::new();
        if let Some((name, _)) = self.parameters.iter().find(|(name, _)| !named.insert(name)) {
            return Err(RequestError::invalid("parameters", format!("{name:?} is given twice")));
        }
        lanewright_request::from_json(Value::Object(self.fields()).to_string().as_bytes())
    }
}

/// A value that is chosen by name.
pub trait Named:
    Display + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static
{
    fn names() -> Vec<String>;
}

impl Named for TargetName {
    fn names() -> Vec<String> {
        Self::all().map(|name| name.to_string()).collect()
    }
}

macro_rules! named_by_variant {
    ($($kind:ty),*) => {$(
        impl Named for $kind {
            fn names() -> Vec<String> {
                Self::VARIANTS.iter().map(Self::to_string).collect()
            }
        }
    )*};
}

named_by_variant!(
    CacheUse, Carrier, Effort, Element, Form, Format, Language, Objective, OnMiss, Order, Profile,
    Status
);

fn required<T: Named>(flag: Option<T>, name: &str) -> Result<T, RequestError> {
    let detail = || format!("--{name} is required; valid: {}", T::names().join(", "));
    flag.ok_or_else(|| RequestError::invalid("", detail()))
}

/// Parses one of an enum's names, which then show in help, errors and completions.
pub fn choice<T: Named>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::names()).try_map(|name| name.parse::<T>())
}

fn mask(text: &str) -> Result<Vec<Lane>, String> {
    parse_mask(text).map_err(|error| error.detail)
}

/// A count, the lanes of each source, or the list as a request writes it.
fn sources(text: &str) -> Result<SourceList, String> {
    if text.contains('{') {
        return serde_json::from_str(text).map_err(|error| error.to_string());
    }
    let numbers: Result<Vec<u32>, _> = text.split(',').map(|it| it.trim().parse()).collect();
    match numbers.map_err(|_| "expected a count, or the lanes of each source, as in 4,8")?[..] {
        [count] => Ok(SourceList::Count(count)),
        ref lanes => Ok(SourceList::of_lanes(lanes.iter().copied())),
    }
}

fn parameter(text: &str) -> Result<(String, Parameter), &'static str> {
    let read = || {
        let (name, range) = text.split_once('=')?;
        let (min, max) = range.split_once("..=").or(range.split_once(".."))?;
        let range = Parameter::new(min.trim().parse().ok()?, max.trim().parse().ok()?);
        Some((name.trim().to_owned(), range))
    };
    read().ok_or("expected a name and a range with both ends included, as in n=0..15")
}

fn as_object<S: Serializer>(pairs: &[(String, Parameter)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(pairs.iter().cloned())
}

fn layout(text: &str) -> Result<Layout, String> {
    if text.contains("src") {
        Ok(Layout::Shape(text.to_owned()))
    } else {
        mask(text).map(Layout::from)
    }
}
