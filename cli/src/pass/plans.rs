//! Cuts a region into registers, and into calls of programs over them.

use std::collections::{BTreeMap, BTreeSet};

use lanewright_codegen::Service;
use lanewright_ir::{Effort, Element, Format, Lane, Objective, Target};
use lanewright_request::{CacheUse, Layout, Request, SourceList};
use serde::{Deserialize, Serialize};

/// A load or a store can put this many bytes in any such part of a register, with no shuffle.
const BLOCK_BYTES: usize = 16;

/// A map of bytes, from the sources laid end to end.
#[derive(Deserialize)]
pub struct Region {
    sources: Vec<Source>,
    results: Vec<RegionResult>,
}

#[derive(Deserialize)]
struct Source {
    bytes: usize,
    in_memory: bool,
}

#[derive(Deserialize)]
struct RegionResult {
    mask: Vec<Lane>,
    in_memory: bool,
}

/// Bytes of one of a region's sources or results.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Piece {
    value: usize,
    offset: usize,
    length: usize,
}

/// Its pieces start at equal distances.
type Register = Vec<Piece>;

/// With no program, its outputs are zeros.
#[derive(PartialEq, Serialize)]
struct Call {
    program: Option<String>,
    inputs: Vec<Register>,
    outputs: Vec<Register>,
}

#[derive(PartialEq, Serialize)]
pub struct Plan {
    register_bytes: usize,
    calls: Vec<Call>,
}

impl Plan {
    pub fn programs(&self) -> impl Iterator<Item = &String> {
        self.calls.iter().filter_map(|call| call.program.as_ref())
    }
}

pub struct Terms<'a> {
    pub service: &'a Service,
    pub for_size: bool,
    pub effort: Effort,
    pub cache: CacheUse,
}

/// Pieces of the results that share pieces of the sources with each other, and with no others.
#[derive(Clone)]
struct Part {
    inputs: Vec<Piece>,
    outputs: Vec<Piece>,
    /// For each output, over the inputs with each padded to a whole piece.
    masks: Vec<Vec<Lane>>,
}

impl Region {
    /// For the two widest registers that it fills: whole registers, and blocks side by side.
    pub fn plans(&self, terms: &Terms) -> Vec<Plan> {
        let sizes = self
            .sources
            .iter()
            .map(|it| it.bytes)
            .chain(self.results.iter().map(|it| it.mask.len()));
        let (targets, longest) = (&terms.service.targets, sizes.max().unwrap_or(0));
        let filled = targets
            .iter()
            .position(|target| target.register_bytes() / 2 < longest)
            .unwrap_or(targets.len() - 1);
        let mut plans = Vec::new();
        for (rank, &target) in targets[filled..].iter().take(2).enumerate() {
            let mut ways = vec![
                self.parts(target.register_bytes()).into_iter().map(|part| vec![part]).collect(),
            ];
            if rank == 0
                && target.register_bytes() > BLOCK_BYTES
                && !terms.service.models.is_empty()
            {
                let (mut blocks, each) =
                    (self.parts(BLOCK_BYTES), target.register_bytes() / BLOCK_BYTES);
                ways.extend(
                    side_by_side(&blocks, each)
                        .filter(|_| self.sources.iter().all(|it| it.in_memory)),
                );
                blocks.sort_by_key(|part| part.inputs.first().copied());
                ways.extend(
                    side_by_side(&blocks, each)
                        .filter(|_| self.results.iter().all(|it| it.in_memory)),
                );
            }
            for plan in ways.iter().map(|groups| plan(groups, target, terms)) {
                if !plans.contains(&plan) {
                    plans.push(plan);
                }
            }
        }
        plans
    }

    /// In the order of their first results.
    fn parts(&self, size: usize) -> Vec<Part> {
        let starts = self
            .sources
            .iter()
            .scan(0, |start, source| Some(std::mem::replace(start, *start + source.bytes)));
        let starts = Vec::from_iter(starts);
        let origin = |lane: &Lane| {
            let index = usize::try_from(lane.number()).ok()?;
            let value = starts.partition_point(|&start| start <= index) - 1;
            let offset = (index - starts[value]) / size * size;
            Some((
                Piece { value, offset, length: size.min(self.sources[value].bytes - offset) },
                (index - starts[value]) % size,
            ))
        };
        type Masks<'a> = BTreeMap<Piece, &'a [Lane]>;
        let mut groups: Vec<(BTreeSet<Piece>, Masks)> = Vec::new();
        for (value, result) in self.results.iter().enumerate() {
            for (number, lanes) in result.mask.chunks(size).enumerate() {
                let read =
                    BTreeSet::from_iter(lanes.iter().filter_map(origin).map(|(piece, _)| piece));
                let mut group = (
                    read.clone(),
                    BTreeMap::from([(
                        Piece { value, offset: number * size, length: lanes.len() },
                        lanes,
                    )]),
                );
                for (inputs, outputs) in
                    groups.extract_if(.., |(inputs, _)| !inputs.is_disjoint(&read))
                {
                    group.0.extend(inputs);
                    group.1.extend(outputs);
                }
                groups.push(group);
            }
        }
        groups.sort_by_key(|(_, outputs)| outputs.keys().next().copied());
        let part = |(inputs, outputs): (BTreeSet<Piece>, BTreeMap<Piece, &[Lane]>)| {
            let own = |lane: &Lane| {
                origin(lane).map_or(*lane, |(piece, at)| {
                    Lane::Source((inputs.range(..piece).count() * size + at) as u32)
                })
            };
            let mask = |lanes: &&[Lane]| {
                lanes.iter().map(own).chain(std::iter::repeat(Lane::Any)).take(size).collect()
            };
            Part {
                masks: outputs.values().map(mask).collect(),
                outputs: outputs.into_keys().collect(),
                inputs: inputs.into_iter().collect(),
            }
        };
        groups.into_iter().map(part).collect()
    }
}

/// Groups of `each` parts that move the same bytes, so that no step need cross a block.
fn side_by_side(parts: &[Part], each: usize) -> Option<Vec<Vec<Part>>> {
    let mut groups: Vec<Vec<Part>> = Vec::new();
    for part in parts {
        match groups.iter_mut().find(|group| group.len() < each && group[0].masks == part.masks) {
            Some(group) => group.push(part.clone()),
            None => groups.push(vec![part.clone()]),
        }
    }
    groups.iter().all(|group| group.len() == each).then_some(groups)
}

/// The register as one piece, if its pieces follow each other.
fn joined(register: &Register) -> Option<Register> {
    let follows = |pair: &[Piece]| {
        (pair[0].value, pair[0].offset + pair[0].length) == (pair[1].value, pair[1].offset)
    };
    let length = register.iter().map(|piece| piece.length).sum();
    register.windows(2).all(follows).then(|| vec![Piece { length, ..register[0] }])
}

fn plan(groups: &[Vec<Part>], target: Target, terms: &Terms) -> Plan {
    let registers = |group: &[Part], side: fn(&Part) -> &Vec<Piece>| -> Vec<Register> {
        (0..side(&group[0]).len())
            .map(|at| group.iter().map(|part| side(part)[at]).collect())
            .collect()
    };
    let call = |group: &Vec<Part>| Call {
        program: (!group[0].inputs.is_empty())
            .then(|| serde_json::json!(request(group, target, terms)).to_string()),
        inputs: registers(group, |part| &part.inputs)
            .into_iter()
            .map(|it| joined(&it).unwrap_or(it))
            .collect(),
        outputs: registers(group, |part| &part.outputs),
    };
    let mut calls = Vec::from_iter(groups.iter().map(call));
    // The pieces of a result must all have one size.
    if calls.iter().flat_map(|call| &call.outputs).all(|register| joined(register).is_some()) {
        calls
            .iter_mut()
            .for_each(|call| call.outputs = call.outputs.iter().filter_map(joined).collect());
    }
    Plan { register_bytes: target.register_bytes(), calls }
}

fn request(group: &[Part], target: Target, terms: &Terms) -> Request {
    let (width, size) = (target.register_bytes(), target.register_bytes() / group.len());
    let result = |mask: &Vec<Lane>| {
        let lane = |at: usize| match mask[at % size] {
            Lane::Source(index) => Lane::Source(
                (index as usize / size * width + at / size * size + index as usize % size) as u32,
            ),
            constant => constant,
        };
        Layout::from(Vec::from_iter((0..width).map(lane)))
    };
    Request {
        mask: None,
        results: Some(group[0].masks.iter().map(result).collect()),
        source_lanes: Some(width as u32),
        sources: Some(SourceList::Count(group[0].inputs.len() as u32)),
        cpu: target.cpu().map(str::to_owned),
        vector_bits: target.vector_bits(),
        profile: terms.service.profile,
        objective: Some(if terms.for_size { Objective::Bytes } else { Objective::Throughput }),
        effort: terms.effort,
        cache: terms.cache,
        emit: vec![Format::Llvm],
        ..Request::new(target.into(), Element::I8, Vec::new())
    }
}
