//! The cheapest ways to reach every index bit with exchange stages on this machine.
//!
//! A stage lets each lane swap with the one whose index differs by a fixed xor, its direction. The
//! machine has few directions, and switches of layout bring others within reach.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::methods::bit_moves::{Bit, BitMove, BitMoves, MOST_BITS};
use crate::model::content::bits;
use crate::model::machine::Machine;

/// How many instructions more than the cheapest with as many stages a skeleton may take.
const SLACK: u32 = 2;

/// A change of layout. Moves are numbered as in [`BitMoves`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Switch {
    pub there: usize,
    pub back: usize,
    /// The index bit that pairs the registers, if the move takes two.
    pub pairing_bit: usize,
}

impl Switch {
    /// Where the move takes the byte at that index.
    pub fn moved(&self, step: &BitMove, register_bits: usize, index: usize) -> usize {
        let place = |bit: usize| if bit == register_bits { self.pairing_bit } else { bit };
        let copies = step
            .map
            .iter()
            .enumerate()
            .filter_map(|(to, bit)| Some((place(to), place(bit.source()?))));
        copies.fold(index, |moved, (to, from)| moved & !(1 << to) | (index >> from & 1) << to)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Direction {
    /// In the layout of its stage.
    pub xor: usize,
    /// The move that does that, or `None` if it only pairs registers.
    pub step: Option<usize>,
    /// For each register, with its select.
    pub ops: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Layer {
    Switch(Switch),
    Stage(Direction),
}

/// The first half of a network, which the second half mirrors.
#[derive(Clone, Debug, Default)]
pub(super) struct Skeleton {
    pub layers: Vec<Layer>,
    /// Each stage's direction in the layout of the sources. They are linearly independent.
    pub basis: Vec<usize>,
    /// For each register.
    ops: u32,
    /// For each bit of the present layout, that of the sources, as a mask.
    layout: [u16; MOST_BITS],
    /// The basis, reduced so that its highest bits differ.
    echelon: [u16; MOST_BITS],
}

impl Skeleton {
    /// Instructions for each register, when the last `core` stages are not mirrored.
    pub fn network_ops(&self, core: usize) -> u32 {
        let stages = self.layers.iter().rev().filter_map(|layer| match layer {
            Layer::Stage(direction) => Some(direction.ops),
            Layer::Switch(_) => None,
        });
        2 * self.ops - stages.take(core).sum::<u32>()
    }

    fn in_sources(&self, xor: usize) -> u16 {
        bits(xor as u64).fold(0, |sum, bit| sum | self.layout[bit])
    }

    fn staged(&self, direction: Direction) -> Option<Self> {
        let (mut echelon, xor) = (self.echelon, self.in_sources(direction.xor));
        extend_span(&mut echelon, xor).then(|| Self {
            layers: [self.layers.as_slice(), &[Layer::Stage(direction)]].concat(),
            basis: [self.basis.as_slice(), &[xor.into()]].concat(),
            ops: self.ops + direction.ops,
            echelon,
            ..*self
        })
    }

    fn switched(&self, table: &BitMoves, switch: Switch) -> Self {
        let mut next = self.clone();
        for (bit, &origin) in self.layout.iter().enumerate() {
            next.layout[switch
                .moved(&table.moves[switch.there], table.register_bits, 1 << bit)
                .ilog2() as usize] = origin;
        }
        next.layers.push(Layer::Switch(switch));
        next.ops += 1;
        next
    }

    /// Values the new directions that are within reach, the cheap ones most.
    fn promise(&self, directions: &[Direction]) -> u32 {
        let mut echelon = self.echelon;
        let new = directions
            .iter()
            .filter(|direction| extend_span(&mut echelon, self.in_sources(direction.xor)));
        new.map(|direction| 4 - direction.ops).sum()
    }
}

/// Adds a vector to a span, and says whether it was outside.
fn extend_span(echelon: &mut [u16; MOST_BITS], mut vector: u16) -> bool {
    while vector != 0 {
        let row = &mut echelon[vector.ilog2() as usize];
        if *row == 0 {
            *row = vector;
            return true;
        }
        vector ^= *row;
    }
    false
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub lane: usize,
    pub registers: usize,
    /// How many skeletons of each cost to keep.
    pub variety: usize,
}

/// A machine's skeletons, found once for each shape.
#[derive(Default)]
pub(crate) struct Skeletons(Mutex<FxHashMap<Shape, Arc<[Skeleton]>>>);

impl Skeletons {
    pub(super) fn of(machine: &Machine, shape: Shape) -> Arc<[Skeleton]> {
        let known = || {
            machine.derived().skeletons.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
        };
        let cached = known().get(&shape).cloned();
        cached.unwrap_or_else(|| {
            let found: Arc<[Skeleton]> = find(machine.bit_moves(), shape).into();
            known().insert(shape, found.clone());
            found
        })
    }
}

fn directions(table: &BitMoves, shape: Shape) -> Vec<Direction> {
    let between = (0..shape.registers.ilog2() as usize).map(|bit| Direction {
        xor: 1 << (table.register_bits + bit),
        step: None,
        ops: 1,
    });
    let within = table.moves.iter().enumerate().filter_map(|(number, step)| {
        let own = &step.map[..table.register_bits];
        let stays = own.iter().enumerate().all(|(bit, entry)| entry.source() == Some(bit));
        let xor = own.iter().rev().fold(0, |xor, entry| xor << 1 | usize::from(entry.is_flipped()));
        let ops = 1 + step.ops_per_register();
        (stays && step.keeps_lanes(shape.lane)).then_some(Direction {
            xor,
            step: Some(number),
            ops,
        })
    });
    between.chain(within).collect()
}

fn switches(table: &BitMoves, shape: Shape) -> Vec<Switch> {
    let undoes = |there: &BitMove, back: &BitMove| {
        let returns = |(to, bit): (usize, &Bit)| {
            bit.source().is_none_or(|from| back.map[from] == Bit::copy_of(to, false))
        };
        there.map.iter().all(|bit| !bit.is_flipped()) && there.map.iter().enumerate().all(returns)
    };
    let mut switches = Vec::new();
    for (there, step) in
        table.moves.iter().enumerate().filter(|(_, step)| step.keeps_lanes(shape.lane))
    {
        if let Some(back) = table.moves.iter().position(|back| undoes(step, back)) {
            let pairings = if step.is_exchange() { shape.registers.ilog2() as usize } else { 1 };
            switches.extend((0..pairings).map(|bit| Switch {
                there,
                back,
                pairing_bit: table.register_bits + bit,
            }));
        }
    }
    switches
}

/// A beam search over skeletons, by their count of stages and then their cost.
fn find(table: &BitMoves, shape: Shape) -> Vec<Skeleton> {
    let (directions, switches) = (directions(table, shape), switches(table, shape));
    let stages =
        table.register_bits + shape.registers.ilog2() as usize - shape.lane.ilog2() as usize;
    let start = Skeleton { layout: std::array::from_fn(|bit| 1 << bit), ..Skeleton::default() };
    let mut by_cost = BTreeMap::from([(0, vec![start])]);
    for done in 0..=stages {
        let (mut next, mut seen) = (BTreeMap::<u32, Vec<Skeleton>>::new(), FxHashSet::default());
        let Some(dearest) = by_cost.first_key_value().map(|(ops, _)| ops + SLACK) else { break };
        while let Some((ops, mut halves)) = by_cost.pop_first().filter(|(ops, _)| *ops <= dearest) {
            let key = |half: &Skeleton| {
                FxBuildHasher.hash_one((&half.basis, (done < stages).then_some(half.layout)))
            };
            halves.retain(|half| seen.insert(key(half)));
            halves.sort_by_cached_key(|half| (Reverse(half.promise(&directions)), key(half)));
            halves.truncate(shape.variety);
            if done == stages {
                next.insert(ops, halves);
                continue;
            }
            for half in &halves {
                for staged in directions.iter().filter_map(|&direction| half.staged(direction)) {
                    next.entry(staged.ops).or_default().push(staged);
                }
                if ops < dearest {
                    by_cost
                        .entry(ops + 1)
                        .or_default()
                        .extend(switches.iter().map(|&switch| half.switched(table, switch)));
                }
            }
        }
        by_cost = next;
    }
    by_cost.into_values().flatten().collect()
}
