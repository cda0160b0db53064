//! A request as callers write it. Making a `Question` of it checks what serde cannot.

use std::collections::BTreeMap;

use lanewright_codegen::{DEFAULT_NAME, Printer, check_format, check_name};
use lanewright_ir::json::from_json;
use lanewright_ir::{
    Carrier, Effort, Element, Format, Lane, Objective, Parameter, Profile, RequestError, Target,
    choice, is_default,
};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use crate::{Layout, Source, SourceList, TargetName};

/// A permutation to find a program for, and how to look for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "a request object")]
pub struct Request {
    pub target: TargetName,
    /// The vector length, for a target that has several: 128, 256 or 512.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vector_bits: Option<u32>,
    /// The processor, as LLVM spells it. It picks the timings, and may pick the instructions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpu: Option<String>,
    /// Asks for one program that is right at every vector length. Lanes are counted at the shortest.
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub scalable: bool,
    /// With `scalable`: the `results` at each longer length, where one shape cannot say them all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub longer_results: Option<Vec<Vec<Layout>>>,
    pub element: Element,
    /// Result lane i takes lane `mask[i]` of the sources laid end to end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mask: Option<Vec<Lane>>,
    /// The same as an expression, such as `transpose(src0, 8, 8)`. It needs `source_lanes`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shape: Option<String>,
    /// Several results, searched together. Each starts a register of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub results: Option<Vec<Layout>>,
    /// The range of each number that shapes name, and that is known only at run time.
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub parameters: BTreeMap<String, Parameter>,
    /// Whether the results' lanes may come in another order than the one given.
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub order: Order,
    /// How many neighbouring lanes stay together when the order changes. The default is the factor
    /// by which the results are zero-extended, or 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub order_lanes: Option<u32>,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub form: Form,
    /// Lanes in each source. The default is the mask's length.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_lanes: Option<u32>,
    /// How many sources there are, or a list of them if their lengths differ. The default is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sources: Option<SourceList>,
    /// The default is `predicate` for `i1`, and `vector` otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub carrier: Option<Carrier>,
    /// The default is the sources' carrier.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result_carrier: Option<Carrier>,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub profile: Profile,
    /// Instructions to leave out, such as `broadcast_shuffle`, `shuffle:40` or `broadcast:128`.
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub without: Vec<String>,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub effort: Effort,
    /// The default is `throughput` if `cpu` is given, and `ops` otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub objective: Option<Objective>,
    /// The most vector registers that may be live at once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_vector_registers: Option<u32>,
    /// The most scalar registers that may be live at once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_scalar_registers: Option<u32>,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub cache: CacheUse,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub on_miss: OnMiss,
    /// Return the best proven answer so far after this many milliseconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deadline_ms: Option<u64>,
    /// The languages to print the program in.
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub emit: Vec<Format>,
    /// Whether `cpp` and `llvm` code keeps its instructions through the compiler. The default is true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pin: Option<bool>,
    /// The name of the emitted function. The default is `permute`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function_name: Option<String>,
}

/// Many clients write `null` for a field that is not set.
fn or_default<'de, T: Default + Deserialize<'de>, D: Deserializer<'de>>(
    field: D,
) -> Result<T, D::Error> {
    Option::deserialize(field).map(Option::unwrap_or_default)
}

impl Request {
    /// A request for one mask, with every other field at its default.
    pub fn new(target: TargetName, element: Element, mask: Vec<Lane>) -> Self {
        Self {
            target,
            vector_bits: None,
            cpu: None,
            scalable: false,
            longer_results: None,
            element,
            mask: Some(mask),
            shape: None,
            results: None,
            parameters: BTreeMap::new(),
            order: Order::default(),
            order_lanes: None,
            form: Form::default(),
            source_lanes: None,
            sources: None,
            carrier: None,
            result_carrier: None,
            profile: Profile::default(),
            without: Vec::new(),
            effort: Effort::default(),
            objective: None,
            max_vector_registers: None,
            max_scalar_registers: None,
            cache: CacheUse::default(),
            on_miss: OnMiss::default(),
            deadline_ms: None,
            emit: Vec::new(),
            pin: None,
            function_name: None,
        }
    }

    pub fn from_json(text: &str) -> Result<Self, RequestError> {
        from_json(text.as_bytes())
    }

    /// The entries of `sources`, if that is a list.
    pub fn listed_sources(&self) -> Option<&[Source]> {
        match self.sources.as_ref()? {
            SourceList::Count(_) => None,
            SourceList::Each(sources) => Some(sources),
        }
    }

    /// Checks `emit` and `function_name`, so that no search is spent on a bad one.
    pub fn check_emit(&self) -> Result<(), RequestError> {
        let (target, name) =
            (self.target.shortest(), self.function_name.as_deref().unwrap_or(DEFAULT_NAME));
        check_name(name)?;
        if self.form == Form::Loops {
            let printer = target.interface::<dyn Printer>();
            self.emit.iter().try_for_each(|&format| printer.check_loops(self.element, format))?;
        }
        self.emit.iter().try_for_each(|&format| check_format(target, format, name))
    }

    pub fn machine(&self) -> Result<Target, RequestError> {
        self.target.shortest().choose(self.vector_bits, self.cpu.as_deref())
    }

    pub fn objective(&self) -> Objective {
        self.objective.unwrap_or(if self.cpu.is_some() {
            Objective::Throughput
        } else {
            Objective::Ops
        })
    }

    pub fn is_pinned(&self) -> bool {
        self.pin.unwrap_or(true)
    }
}

choice! {
    /// `any` frees the order of each result; `shared` frees it too, but keeps it the same in all.
    #[derive(Default)]
    Order { #[default] Fixed, Any, Shared }
}

choice! {
    /// One straight-line program over registers, or loops over buffers in memory.
    #[derive(Default)]
    Form { #[default] Flat, Loops }
}

choice! {
    /// `only` never searches; `bypass` neither reads nor writes the cache.
    #[derive(Default)]
    CacheUse { #[default] Use, Only, Bypass }
}

choice! {
    /// What a miss gives with `cache: only`.
    #[derive(Default)]
    OnMiss { #[default] Error, Baseline }
}
