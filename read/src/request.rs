//! Writes traced values as a request.

use std::collections::HashMap;

use lanewright_ir::{Carrier, Label, Lane, RequestError, Spans};
use lanewright_request::{Request, Source, SourceList};
use serde_json::json;

use crate::flow::{Kind, Operation, Permutation};
use crate::json::{self, Fields};
use crate::trace::{Trace, Tracer, WIDEST_LANE};
use crate::{Item, Options, geometry};

pub(crate) struct Asker<'a> {
    pub tracer: &'a Tracer<'a>,
    pub options: &'a Options,
    /// The tracer's number for each of the request's sources.
    pub sources: &'a [usize],
}

impl Asker<'_> {
    pub fn item(
        &self,
        operation: &Operation,
        permutation: &Permutation,
        traces: &[&Trace],
    ) -> Item {
        let mut item = Item::of(operation, self.request(permutation, traces));
        for &source in self.sources.iter().filter(|_| item.request.is_ok()) {
            let operand = self.tracer.sources[source].operand;
            let value = self.tracer.flow.value(operand.value);
            item.operands.push(value.name.as_ref().unwrap_or(&operand.name).to_string());
        }
        item
    }

    /// The widest lanes, up to `most` bits, that every result moves whole.
    fn lane_bits(&self, traces: &[&Trace], most: usize) -> usize {
        let finest = traces.iter().map(|trace| trace.bits).fold(WIDEST_LANE, usize::min);
        let is_whole = |trace: &Trace, bits: usize, start: usize| {
            (0..bits).step_by(finest).all(|within| match trace.at(start) {
                Some(Label::Source(bit)) => {
                    let offset = bit - self.tracer.sources[self.tracer.source_of(bit)].first_bit;
                    (offset as usize).is_multiple_of(bits)
                        && trace.at(start + within) == Some(Label::Source(bit + within as u32))
                }
                filler => trace.at(start + within) == filler,
            })
        };
        let fits = |&bits: &usize| {
            self.sources.iter().all(|&source| self.tracer.sources[source].bits.is_multiple_of(bits))
                && traces.iter().all(|trace| {
                    trace.length % bits == 0
                        && (0..trace.length).step_by(bits).all(|start| is_whole(trace, bits, start))
                })
        };
        [64, 32, 16]
            .into_iter()
            .filter(|&bits| finest >= 8 && finest < bits && bits <= most)
            .find(fits)
            .unwrap_or(finest)
    }

    fn request(
        &self,
        permutation: &Permutation,
        traces: &[&Trace],
    ) -> Result<Request, RequestError> {
        let is_untyped =
            permutation.element.is_none() && matches!(permutation.kind, Kind::Step(..));
        let bits =
            self.lane_bits(traces, if is_untyped { WIDEST_LANE } else { permutation.lane_bits() });
        let sources =
            Vec::from_iter(self.sources.iter().map(|&number| &self.tracer.sources[number]));
        let lanes = if sources.is_empty() {
            Spans::equal(1, 1)
        } else {
            Spans::new(sources.iter().map(|source| (source.bits / bits).max(1)))
        };
        geometry::lanes(&[lanes.total()])?;
        let starts: HashMap<usize, usize> = self
            .sources
            .iter()
            .enumerate()
            .map(|(place, &number)| (number, lanes.start(place)))
            .collect();
        let lane = |origin| match origin {
            Some(Label::Source(bit)) => {
                let source = self.tracer.source_of(bit);
                Lane::Source(
                    (starts[&source]
                        + (bit - self.tracer.sources[source].first_bit) as usize / bits)
                        as u32,
                )
            }
            Some(_) => Lane::Zero,
            None => Lane::Any,
        };
        let masks: Vec<Vec<Lane>> =
            traces.iter().map(|trace| trace.pieces(bits).map(lane).collect()).collect();
        let carrier = sources.iter().find_map(|source| source.operand.carrier);
        let listed = |(source, lanes): (&&crate::trace::Source, usize)| Source {
            lanes: lanes as u32,
            carrier: source
                .operand
                .carrier
                .or(carrier.map(|_| Carrier::Vector))
                .filter(|&own| Some(own) != carrier),
            splat: self.tracer.flow.setting.fuse
                && lanes > 1
                && self.tracer.is_splat(source.operand.value),
        };
        let listed = Vec::from_iter(sources.iter().zip(lanes.lengths()).map(listed));
        let is_plain = listed.iter().all(|source| source.carrier.is_none() && !source.splat);
        let (source_lanes, source_list) =
            if is_plain { SourceList::spelling(&lanes) } else { (None, SourceList::Each(listed)) };
        let element = (bits != permutation.lane_bits() || is_untyped).then(|| format!("i{bits}"));
        // A region that starts on another carrier may end in a plain shuffle.
        let result_carrier = permutation
            .result_carrier
            .or(carrier.filter(|&it| it == Carrier::Accumulator).map(|_| Carrier::Vector));
        let fields = [
            ("element", json!(element.as_ref().or(permutation.element.as_ref()))),
            if let [mask] = &masks[..] { ("mask", json!(mask)) } else { ("results", json!(masks)) },
            ("source_lanes", json!(source_lanes)),
            ("sources", json!(source_list)),
            ("carrier", json!(carrier)),
            ("result_carrier", json!(result_carrier)),
        ];
        let stated = fields.into_iter().filter(|(_, value)| !value.is_null());
        let fields: Fields = stated.map(|(name, value)| (name.to_owned(), value)).collect();
        json::request(fields, &self.options.defaults)
    }
}
