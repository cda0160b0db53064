//! Cuts stages into tiles, and wires the tiles together.

use std::collections::HashMap;

use lanewright_ir::{Byte, Carrier, Lane, MAX_REGISTERS, Problem};

use super::Stage;

/// Which result registers of a stage share a tile, and so may share instructions.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Grouping {
    SameSources,
    /// All that are linked by common sources, where they fit one search.
    Connected,
}

/// A register between tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wire {
    Source(usize),
    Result { placement: usize, register: usize },
}

/// One use of a tile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Placement {
    pub tile: usize,
    pub inputs: Vec<Wire>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Plan {
    /// Empty once [`renumber`](Self::renumber) has pointed the placements at a shared list.
    pub tiles: Vec<Problem>,
    pub placements: Vec<Placement>,
    pub outputs: Vec<Wire>,
}

impl Plan {
    pub fn new(problem: &Problem, stages: &[Stage], grouping: Grouping) -> Self {
        let outputs = (0..problem.source_registers).map(Wire::Source).collect();
        let mut plan = Self { outputs, ..Self::default() };
        let mut pattern = Problem { bytes: Vec::new(), ..problem.clone() };
        for (index, stage) in stages.iter().enumerate() {
            pattern.result_carrier = match problem.result_carrier {
                Carrier::Accumulator if index + 1 < stages.len() => Carrier::Vector,
                carrier => carrier,
            };
            plan.add(stage, &pattern, grouping);
            pattern.source_carrier = pattern.result_carrier;
        }
        plan
    }

    /// Feeds the outputs so far through one more stage. Its tiles take after `pattern`.
    fn add(&mut self, stage: &Stage, pattern: &Problem, grouping: Grouping) {
        let converts = pattern.source_carrier != pattern.result_carrier;
        let inputs = std::mem::take(&mut self.outputs);
        let mut wires: HashMap<&[Lane], Option<Wire>> = HashMap::new();
        let mut pending = Vec::new();
        for register in stage.registers() {
            wires.entry(register).or_insert_with(|| {
                let alias = stage.alias(register).filter(|_| !converts);
                pending.extend(alias.is_none().then_some(register));
                alias.map(|alias| inputs[alias])
            });
        }
        let mut known: HashMap<Vec<Lane>, usize> = HashMap::new();
        for group in groups(stage, &pending, grouping) {
            lanewright_ir::checkpoint();

            let (reads, map) = in_own_terms(stage, &group);
            let tile = *known.entry(map).or_insert_with_key(|map| {
                self.tiles.push(tile(pattern, map, stage.lanes, reads.len()));
                self.tiles.len() - 1
            });
            let placement = self.placements.len();
            let inputs = reads.into_iter().map(|register| inputs[register]).collect();
            self.placements.push(Placement { tile, inputs });
            for (register, lanes) in group.into_iter().enumerate() {
                wires.insert(lanes, Some(Wire::Result { placement, register }));
            }
        }
        self.outputs = stage.registers().filter_map(|register| wires[register]).collect();
    }

    /// How often each tile is placed.
    pub fn use_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.tiles.len()];
        self.placements.iter().for_each(|placement| counts[placement.tile] += 1);
        counts
    }

    pub fn renumber(&mut self, number: impl Fn(&Problem) -> usize) {
        let numbers: Vec<usize> = self.tiles.drain(..).map(|tile| number(&tile)).collect();
        self.placements.iter_mut().for_each(|placement| placement.tile = numbers[placement.tile]);
    }
}

/// The registers that a group reads, at least one, and its lanes with those numbered from 0.
fn in_own_terms(stage: &Stage, group: &[&[Lane]]) -> (Vec<usize>, Vec<Lane>) {
    let lanes = || group.iter().copied().flatten();
    let reads = stage.reads(lanes());
    let renamed = lanes().map(|&lane| {
        let Lane::Source(index) = lane else { return lane };
        let (register, lane) = (index as usize / stage.lanes, index as usize % stage.lanes);
        let number = reads.iter().take_while(|&&read| read != register).count();
        Lane::Source((number * stage.lanes + lane) as u32)
    });
    let map = renamed.collect();
    (if reads.is_empty() { vec![0] } else { reads }, map)
}

fn tile(pattern: &Problem, map: &[Lane], lanes: usize, source_registers: usize) -> Problem {
    let width = (pattern.target().register_bytes() / lanes) as u32;
    let bytes = map.iter().flat_map(|&lane| {
        (0..width).map(move |byte| match lane {
            Lane::Source(index) => Byte::Source(index * width + byte),
            Lane::Zero => Byte::Zero,
            Lane::Any => Byte::Any,
        })
    });
    Problem { bytes: bytes.collect(), source_registers, ..pattern.clone() }
}

fn groups<'a>(stage: &Stage, registers: &[&'a [Lane]], grouping: Grouping) -> Vec<Vec<&'a [Lane]>> {
    let mut keys: Vec<Vec<usize>> = registers.iter().map(|&lanes| stage.reads(lanes)).collect();
    keys.iter_mut().for_each(|reads| reads.sort_unstable());
    if grouping == Grouping::Connected {
        widen_to_components(&mut keys);
    }
    let mut groups: Vec<Vec<&[Lane]>> = Vec::new();
    let mut open: HashMap<&[usize], usize> = HashMap::new();
    for (&register, reads) in registers.iter().zip(&keys) {
        let room = if reads.len() > MAX_REGISTERS { 1 } else { MAX_REGISTERS };
        match open.get(reads.as_slice()).filter(|&&group| groups[group].len() < room) {
            Some(&group) => groups[group].push(register),
            None => {
                open.insert(reads, groups.len());
                groups.push(vec![register]);
            }
        }
    }
    groups
}

/// Replaces each set of sources by all the sources linked to it, if one search takes that many.
fn widen_to_components(sets: &mut [Vec<usize>]) {
    let sources = sets.iter().flatten().max().map_or(0, |last| last + 1);
    let mut parents = Vec::from_iter(0..sources);
    for pair in sets.iter().flat_map(|set| set.windows(2)) {
        let (first, second) = (root(&mut parents, pair[0]), root(&mut parents, pair[1]));
        parents[first.max(second)] = first.min(second);
    }
    let mut components = vec![Vec::new(); sources];
    for source in 0..sources {
        components[root(&mut parents, source)].push(source);
    }
    for set in sets.iter_mut().filter(|set| !set.is_empty()) {
        let component = &components[root(&mut parents, set[0])];
        if component.len() <= MAX_REGISTERS {
            set.clone_from(component);
        }
    }
}

fn root(parents: &mut [usize], mut member: usize) -> usize {
    while parents[member] != member {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    member
}
