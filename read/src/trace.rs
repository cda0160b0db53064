//! Follows every piece of each value back to the values that other code makes.

use std::collections::{HashMap, HashSet};

use lanewright_ir::{Carrier, Label, Lane, Op, Pick, RequestError, Target};

use crate::flow::{Constant, Flow, Kind, Operand, Permutation, Scalar, ValueId};
use crate::geometry::refuse;

/// Wider integers move as several lanes of this many bits.
pub(crate) const WIDEST_LANE: usize = 64;
pub(crate) const ZERO: Origin = Some(Label::Constant(0));

/// Where a piece of a value comes from, or `None` if it may hold anything. Labels number the bits
/// of all sources, laid end to end.
pub(crate) type Origin = Option<Label>;

/// A value in terms of sources, in pieces of `bits` bits.
pub(crate) struct Trace {
    pub bits: usize,
    pub origins: Vec<Origin>,
    /// The value's own lanes may be wider than the pieces.
    pub lane_bits: usize,
    /// The bits that the value has. An instruction's register may have more.
    pub length: usize,
    /// Whether more than arithmetic went into it.
    pub moves_lanes: bool,
}

impl Trace {
    pub fn at(&self, bit: usize) -> Origin {
        Some(match (*self.origins.get(bit / self.bits)?)? {
            Label::Source(first) => Label::Source(first + (bit % self.bits) as u32),
            other => other,
        })
    }

    pub fn pieces(&self, bits: usize) -> impl Iterator<Item = Origin> + Clone {
        (0..self.length).step_by(bits).map(|bit| self.at(bit))
    }

    /// Whether it only moves and clears.
    pub fn is_permutation(&self) -> bool {
        self.pieces(self.bits).all(|it| matches!(it, None | ZERO | Some(Label::Source(_))))
    }
}

pub(crate) struct Source<'a> {
    pub operand: &'a Operand,
    pub first_bit: u32,
    pub bits: usize,
}

/// Lines pasted from several places may use one name for vectors of several types.
type Identity = (ValueId, usize, Option<Carrier>);

pub(crate) struct Tracer<'a> {
    pub flow: &'a Flow,
    /// The values that later operations are traced through.
    pub traced: HashMap<ValueId, Trace>,
    /// In the order in which the file first reads them.
    pub sources: Vec<Source<'a>>,
    /// The values that turned out to be a scalar in every lane.
    pub splats: HashSet<ValueId>,
    numbers: HashMap<Identity, usize>,
    /// The values that hold one scalar and nothing else.
    holders: HashSet<ValueId>,
    pub pieces: usize,
}

/// The bits of an element that a bit cast can take apart or join.
pub(crate) fn castable_bits(element: &str) -> Option<usize> {
    let digits = element.split(|c: char| !c.is_ascii_digit()).find(|run| !run.is_empty())?;
    digits.parse().ok().filter(|bits: &usize| bits.is_power_of_two() && (8..=1024).contains(bits))
}

impl Permutation {
    /// The bits in a lane of its result. An element that no cast can take apart counts as one.
    pub fn lane_bits(&self) -> usize {
        self.element.as_deref().and_then(castable_bits).unwrap_or(1)
    }

    /// The bits in what its masks count.
    fn grain(&self) -> usize {
        if self.is_in_bytes { 8 } else { self.lane_bits() }
    }
}

impl<'a> Tracer<'a> {
    pub fn new(flow: &'a Flow) -> Self {
        let (traced, sources, splats, numbers, holders) = Default::default();
        Self { flow, traced, sources, splats, numbers, holders, pieces: 0 }
    }

    /// The number of the source that has a bit.
    pub fn source_of(&self, bit: u32) -> usize {
        self.sources.partition_point(|source| source.first_bit <= bit) - 1
    }

    /// For an operand of an operation that has been traced.
    pub fn known_number(&self, permutation: &Permutation, operand: &Operand) -> usize {
        self.numbers[&(operand.value, operand.lanes * permutation.grain(), operand.carrier)]
    }

    fn number_of(&mut self, permutation: &Permutation, operand: &'a Operand) -> usize {
        let bits = operand.lanes * permutation.grain();
        *self.numbers.entry((operand.value, bits, operand.carrier)).or_insert_with(|| {
            let first_bit = self.sources.last().map_or(0, |last| last.first_bit + last.bits as u32);
            self.sources.push(Source { operand, first_bit, bits });
            self.sources.len() - 1
        })
    }

    pub fn is_splat(&self, value: ValueId) -> bool {
        let known = self.flow.value(value);
        known.is_splat
            || self.splats.contains(&value)
            || matches!(known.constant, Some(Constant::Splat(_)))
    }

    /// Each result, or none if the operation makes a value that has no lanes of a vector.
    pub fn trace(
        &mut self,
        permutation: &'a Permutation,
        results: &[ValueId],
    ) -> Result<Vec<Trace>, RequestError> {
        let Permutation { operands, masks, kind, .. } = permutation;
        let (grain, lane_bits) = (permutation.grain(), permutation.lane_bits());
        let size =
            masks.iter().map(Vec::len).chain(operands.iter().map(|it| it.lanes)).sum::<usize>()
                * grain;
        if self
            .sources
            .last()
            .is_some_and(|last| last.first_bit as usize + last.bits + size > u32::MAX as usize)
        {
            return refuse("the file has too many lanes; split it");
        }
        let firsts = Vec::from_iter(operands.iter().map(|it| {
            let number = self.number_of(permutation, it);
            self.sources[number].first_bit
        }));
        let chains = operands.iter().filter_map(|operand| self.traced.get(&operand.value));
        if self.flow.is_big_endian && chains.clone().any(|trace| trace.lane_bits != lane_bits) {
            return refuse(
                "the module is big-endian, so a chain cannot be fused through a bit cast that \
 changes its lane width; read the file without fusing",
            );
        }
        let moves_lanes = !matches!(kind, Kind::Arithmetic | Kind::Or)
            || chains.clone().any(|trace| trace.moves_lanes);
        let bits = chains.map(|trace| trace.bits).fold(grain.min(WIDEST_LANE), usize::min);
        self.pieces += masks.iter().map(|mask| mask.len() * grain / bits).sum::<usize>();
        self.flow.check_room(self.pieces)?;
        let origin = |operand: usize, bit: usize| {
            let Operand { value, lanes, .. } = operands[operand];
            match (
                self.traced.get(&value),
                self.flow.value(value).constant.as_ref().map(|known| known.lane(bit / grain)),
            ) {
                (Some(trace), _) => trace.at(bit),
                _ if bit >= lanes * grain => None,
                (_, Some(Scalar::Bits(0))) => ZERO,
                (_, Some(Scalar::Poison)) => None,
                _ => Some(Label::Source(firsts[operand] + bit as u32)),
            }
        };
        let whole = |bits: usize, origins: Vec<Origin>| Trace {
            bits,
            length: origins.len() * bits,
            origins,
            lane_bits,
            moves_lanes,
        };
        let traces = match kind {
            Kind::Step(op, target) => {
                let (bits, origins) = self.run(op, *target, operands, &origin);
                vec![Trace {
                    length: (8 * masks[0].len()).min(bits * origins.len()),
                    ..whole(bits, origins)
                }]
            }
            Kind::Or => {
                let piece = |bit| match (origin(0, bit), origin(1, bit)) {
                    (only, ZERO) | (ZERO, only) => Some(only),
                    (None, None) => Some(None),
                    _ => None,
                };
                Vec::from_iter(
                    (0..8 * masks[0].len())
                        .step_by(bits)
                        .map(piece)
                        .collect::<Option<_>>()
                        .map(|origins| whole(bits, origins)),
                )
            }
            _ => {
                let places = Vec::from_iter(
                    operands
                        .iter()
                        .enumerate()
                        .flat_map(|(at, operand)| (0..operand.lanes).map(move |lane| (at, lane))),
                );
                let piece = |lane: Lane, within: usize| match lane {
                    Lane::Source(index) => {
                        origin(places[index as usize].0, places[index as usize].1 * grain + within)
                    }
                    Lane::Zero => ZERO,
                    Lane::Any => None,
                };
                masks
                    .iter()
                    .map(|mask| {
                        whole(
                            bits,
                            mask.iter()
                                .flat_map(|&lane| {
                                    (0..grain).step_by(bits).map(move |within| piece(lane, within))
                                })
                                .collect(),
                        )
                    })
                    .collect()
            }
        };
        Ok(if self.makes_from_scalar(permutation, results[0], &traces) {
            Vec::new()
        } else {
            traces
        })
    }

    /// Notes a vector that is built from a scalar of other code, and the splat that may follow.
    fn makes_from_scalar(
        &mut self,
        permutation: &Permutation,
        result: ValueId,
        traces: &[Trace],
    ) -> bool {
        let ([trace], Some(last)) = (traces, permutation.operands.last()) else { return false };
        let mut read = trace.pieces(trace.lane_bits).flatten();
        let only = read.next().filter(|first| read.all(|other| other == *first));
        if permutation.kind == Kind::Insert
            && !self.traced.contains_key(&last.value)
            && !matches!(
                self.flow.value(last.value).constant,
                Some(Constant::Splat(Scalar::Bits(0) | Scalar::Poison))
            )
        {
            self.holders.extend(only.map(|_| result));
            return true;
        }
        let Some(Label::Source(bit)) = only else { return false };
        self.holders.contains(&self.sources[self.source_of(bit)].operand.value)
            && self.splats.insert(result)
    }

    /// The bits in each piece of an instruction's result, and those pieces.
    fn run(
        &self,
        op: &Op,
        target: Target,
        operands: &[Operand],
        origin: &dyn Fn(usize, usize) -> Origin,
    ) -> (usize, Vec<Origin>) {
        let (picks, width) = (op.picks(target, operands.len()), target.register_bytes());
        let register = |(at, &carrier): (usize, &Carrier)| {
            let constant =
                self.flow.value(operands[at].value).constant.as_ref().filter(|_| picks.is_none());
            let lane = |lane: usize| match (carrier, constant.map(|it| it.lane(lane))) {
                (Carrier::Predicate, _) => origin(at, lane).map(|it| {
                    if let Label::Source(bit) = it { Label::of_source(carrier, bit) } else { it }
                }),
                (_, Some(Scalar::Bits(byte))) => Some(Label::Constant(byte as u8)),
                _ => origin(at, 8 * lane),
            };
            Vec::from_iter((0..width).map(lane))
        };
        let args =
            Vec::from_iter(op.operand_carriers(operands.len()).iter().enumerate().map(register));
        let known = Vec::from_iter(
            args.iter()
                .map(|arg| Vec::from_iter(arg.iter().map(|it| it.unwrap_or(Label::Unknown)))),
        );
        let pick = |pick: Pick| match pick {
            Pick::Operand { operand, byte } => args[usize::from(operand)][usize::from(byte)],
            Pick::Constant(byte) => Some(Label::Constant(byte)),
            Pick::Unknown => None,
        };
        let computed = || {
            op.run(target, &Vec::from_iter(known.iter().map(Vec::as_slice)), &[])
                .into_iter()
                .map(Some)
                .collect()
        };
        let result: Vec<Origin> =
            picks.map_or_else(computed, |picks| picks.into_iter().map(pick).collect());
        if op.result_carrier() != Carrier::Predicate {
            return (8, result);
        }
        let bit = |label| {
            if let Label::Chosen { lane, clear: 0, set: 1 } = label {
                Label::Source(lane)
            } else {
                label
            }
        };
        (1, result.into_iter().map(|it| it.map(bit)).collect())
    }
}
