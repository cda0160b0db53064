//! Turns a file's operations into requests, alone or fused into chains.
//!
//! A result is fused into its readers when they are all permutations. One that other code reads
//! must exist anyway, so it is a request of its own and a source of the next.

use std::collections::{HashMap, HashSet};

use lanewright_ir::{Carrier, Lane, RequestError, Spans};
use lanewright_request::{Request, SourceList};
use serde_json::json;

use crate::flow::{Flow, Operand, Operation, Permutation, Scalar, ValueId};
use crate::geometry::{self, refuse};
use crate::json::{self, Fields};
use crate::{Item, Options};

/// Wider integers move as several lanes of this many bits.
const WIDEST_LANE: usize = 64;

/// Where a piece of a result comes from.
#[derive(Clone, Copy)]
enum Origin {
    Source { source: u32, bit: u32 },
    Zero,
    Any,
}

/// A value in terms of the sources of its chain, in pieces of `bits` bits.
struct Trace {
    bits: usize,
    origins: Vec<Origin>,
    /// The value's own lanes may be wider than the pieces.
    lane_bits: usize,
}

impl Trace {
    fn at(&self, bit: usize) -> Origin {
        let within = (bit % self.bits) as u32;
        match self.origins.get(bit / self.bits) {
            Some(&Origin::Source { source, bit }) => Origin::Source { source, bit: bit + within },
            other => other.copied().unwrap_or(Origin::Any),
        }
    }
}

struct Source<'a> {
    operand: &'a Operand,
    bits: usize,
}

/// Lines pasted from several places may use one name for vectors of several types.
type Identity = (ValueId, usize, Option<Carrier>);

fn identity(operand: &Operand, lane_bits: usize) -> Identity {
    (operand.value, operand.lanes * lane_bits, operand.carrier)
}

struct Tracer<'a> {
    flow: &'a Flow,
    options: &'a Options,
    fused: HashMap<ValueId, Trace>,
    sources: Vec<Source<'a>>,
    numbers: HashMap<Identity, u32>,
    pieces: usize,
}

pub(crate) fn items(flow: &Flow, options: &Options) -> Vec<Item> {
    let (fused, numbers) = Default::default();
    let mut tracer = Tracer { flow, options, fused, sources: Vec::new(), numbers, pieces: 0 };
    let mut items = Vec::new();
    for operation in &flow.operations {
        lanewright_ir::checkpoint();
        let (operands, request) = match tracer.visit(operation) {
            Ok(None) => continue,
            Ok(Some((operands, request))) => (operands, Ok(request)),
            Err(error) => (Vec::new(), Err(error)),
        };
        let Operation { line, function, name, .. } = operation;
        let function = function.as_deref().map(str::to_owned);
        items.push(Item { line: *line, function, name: name.clone(), operands, request });
        if flow.check_room(tracer.pieces).is_err() {
            break;
        }
    }
    items
}

/// The bits of an element that a bit cast can take apart or join.
pub(crate) fn castable_bits(element: &str) -> Option<usize> {
    let digits = element.split(|c: char| !c.is_ascii_digit()).find(|run| !run.is_empty())?;
    digits.parse().ok().filter(|bits: &usize| bits.is_power_of_two() && (8..=1024).contains(bits))
}

impl<'a> Tracer<'a> {
    /// The operation's request and the names of its sources, unless later ones take it in whole.
    fn visit(
        &mut self,
        operation: &'a Operation,
    ) -> Result<Option<(Vec<String>, Request)>, RequestError> {
        let permutation = operation.permutation.as_ref().map_err(Clone::clone)?;
        let lane_bits = permutation.element.as_deref().and_then(castable_bits).unwrap_or(1);
        let traces = self.trace(permutation, lane_bits)?;
        let mut reported = Vec::new();
        for (&id, trace) in operation.results.iter().zip(traces) {
            let value = self.flow.value(id);
            if self.options.fuse && value.read_by_permutation && !value.read_by_other_code {
                self.fused.insert(id, trace);
            } else {
                reported.push(trace);
            }
        }
        if reported.is_empty() {
            return Ok(None);
        }
        self.request(permutation, lane_bits, &reported).map(Some)
    }

    fn trace(
        &mut self,
        permutation: &'a Permutation,
        lane_bits: usize,
    ) -> Result<Vec<Trace>, RequestError> {
        let Permutation { operands, masks, .. } = permutation;
        let chains = operands.iter().filter_map(|operand| self.fused.get(&operand.value));
        if self.flow.is_big_endian && chains.clone().any(|trace| trace.lane_bits != lane_bits) {
            return refuse(
                "the module is big-endian, so a chain cannot be fused through a bit cast that \
                 changes its lane width; read the file without fusing",
            );
        }
        let bits = chains.map(|trace| trace.bits).fold(lane_bits.min(WIDEST_LANE), usize::min);
        self.pieces += masks.iter().map(|mask| mask.len() * lane_bits / bits).sum::<usize>();
        self.flow.check_room(self.pieces)?;
        let mut lanes = Vec::new();
        for operand in operands {
            let source = *self.numbers.entry(identity(operand, lane_bits)).or_insert_with(|| {
                self.sources.push(Source { operand, bits: operand.lanes * lane_bits });
                self.sources.len() as u32 - 1
            });
            lanes.extend((0..operand.lanes).map(|lane| (operand.value, source, lane)));
        }
        let origin = |lane: Lane, within: usize| {
            let Lane::Source(index) = lane else { return Origin::Any };
            let (value, source, lane) = lanes[index as usize];
            let bit = lane * lane_bits + within;
            let scalar = self.flow.value(value).constant.as_ref().map(|known| known.lane(lane));
            match (self.fused.get(&value), scalar) {
                (Some(trace), _) => trace.at(bit),
                (_, Some(Scalar::Bits(0))) => Origin::Zero,
                (_, Some(Scalar::Poison)) => Origin::Any,
                _ => Origin::Source { source, bit: bit as u32 },
            }
        };
        let pieces = |&lane| (0..lane_bits).step_by(bits).map(move |within| origin(lane, within));
        Ok(masks
            .iter()
            .map(|mask| Trace { bits, lane_bits, origins: mask.iter().flat_map(pieces).collect() })
            .collect())
    }

    /// The sources of a request, in the order in which the file first reads them. A lone operation
    /// keeps the operands that it does not read, so that the program takes what it takes.
    fn sources_of(
        &self,
        permutation: &Permutation,
        lane_bits: usize,
        traces: &[Trace],
    ) -> Vec<u32> {
        let read =
            traces.iter().flat_map(|trace| &trace.origins).filter_map(|origin| match origin {
                Origin::Source { source, .. } => Some(*source),
                _ => None,
            });
        let mut read: Vec<u32> = read.collect();
        read.sort_unstable();
        read.dedup();
        let operands = permutation.operands.iter();
        if operands.clone().any(|operand| self.fused.contains_key(&operand.value)) {
            return read;
        }
        let mut seen = HashSet::new();
        let kept = operands.filter_map(|operand| {
            let source = self.numbers[&identity(operand, lane_bits)];
            let is_constant = self.flow.value(operand.value).constant.is_some();
            (!is_constant || read.binary_search(&source).is_ok()).then_some(source)
        });
        kept.filter(|&source| seen.insert(source)).collect()
    }

    fn request(
        &self,
        permutation: &Permutation,
        lane_bits: usize,
        traces: &[Trace],
    ) -> Result<(Vec<String>, Request), RequestError> {
        let bits = traces[0].bits;
        let numbers = self.sources_of(permutation, lane_bits, traces);
        let sources: Vec<&Source> = numbers.iter().map(|&n| &self.sources[n as usize]).collect();
        let lanes = match sources.is_empty() {
            true => Spans::equal(1, 1),
            false => Spans::new(sources.iter().map(|source| (source.bits / bits).max(1))),
        };
        geometry::lanes(&[lanes.total()])?;
        let (source_lanes, source_list) = SourceList::spelling(&lanes);
        let starts: HashMap<u32, usize> =
            numbers.iter().enumerate().map(|(place, &n)| (n, lanes.start(place))).collect();
        let lane = |origin: &Origin| match *origin {
            Origin::Source { source, bit } => {
                Lane::Source((starts[&source] + bit as usize / bits) as u32)
            }
            Origin::Zero => Lane::Zero,
            Origin::Any => Lane::Any,
        };
        let masks: Vec<Vec<Lane>> =
            traces.iter().map(|trace| trace.origins.iter().map(lane).collect()).collect();
        let element = (bits < lane_bits).then(|| format!("i{bits}"));
        let fields = [
            ("element", json!(element.as_ref().or(permutation.element.as_ref()))),
            if let [mask] = &masks[..] { ("mask", json!(mask)) } else { ("results", json!(masks)) },
            ("source_lanes", json!(source_lanes)),
            ("sources", json!(source_list)),
            ("carrier", json!(common_carrier(&sources)?)),
            ("result_carrier", json!(permutation.result_carrier)),
        ];
        let stated = fields.into_iter().filter(|(_, value)| !value.is_null());
        let fields: Fields = stated.map(|(name, value)| (name.to_owned(), value)).collect();
        let names = sources.iter().map(|source| source.operand.name.to_string()).collect();
        Ok((names, json::request(fields, &self.options.defaults)?))
    }
}

fn common_carrier(sources: &[&Source]) -> Result<Option<Carrier>, RequestError> {
    let mut carriers = sources.iter().filter_map(|source| source.operand.carrier);
    let Some(first) = carriers.next() else { return Ok(None) };
    match carriers.find(|&other| other != first) {
        Some(other) => refuse(format!("its sources mix the {first} and {other} carriers")),
        None => Ok(Some(first)),
    }
}
