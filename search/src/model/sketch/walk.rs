//! Lists the sketches of one length, last step first. It follows a few of the wanted lanes, its
//! probes, back through each step as sets of places, and drops a sketch as soon as one has none.

use std::ops::ControlFlow::{self, Break, Continue};

use lanewright_ir::{Circuit, Repertoire, Rule};

use super::kit::{Kit, Tier, price};
use super::puzzle::{MOST_INPUTS, Puzzle, Wish, ZERO};
use super::router::{Node, Routed, Router};
use super::shape::{SLOTS, Shape};
use crate::model::content::bits;
use crate::model::meter::Meter;

pub(crate) const LONGEST: usize = 6;
const PROBES: usize = 16;
/// The most ways to say which step is which goal.
const MOST_ASSIGNMENTS: usize = 256;

/// The steps that a router may take on one sketch, if a bound depends on it and if not.
const THOROUGH_PATIENCE: u64 = 200_000;
const PATIENCE: u64 = 2_000;

type Places = [u64; PROBES];

/// Where each probe may be, among the steps that are yet to be chosen.
#[derive(Clone, Copy)]
struct Frontier {
    places: [Places; LONGEST],
    /// The probes that no input is known to be able to supply.
    open: u64,
    /// The steps that something reads.
    read: u64,
    price: u32,
}

pub(crate) struct Walked {
    /// The first, or in a priced tier the cheapest.
    pub found: Option<Circuit>,
    /// Every sketch of the tier was tried to the end, unless one was found.
    pub is_complete: bool,
}

pub(crate) struct Walk<'a> {
    repertoire: &'a Repertoire,
    puzzle: &'a Puzzle,
    tier: Tier,
    /// Each with its price.
    shapes: Vec<(&'a Shape, u32)>,
    probes: Vec<Wish>,
    /// Whether it may skip nothing.
    is_exact: bool,
}

struct Run<'a, 'b, 'c> {
    walk: &'a Walk<'a>,
    router: Router<'a>,
    meter: &'b mut Meter<'c>,
    result: Walked,
    /// Only a sketch with a lower price is wanted.
    ceiling: u32,
}

impl<'a> Walk<'a> {
    pub fn new(repertoire: &'a Repertoire, kit: &'a Kit, puzzle: &'a Puzzle, tier: Tier) -> Self {
        let priced = |shape: &'a Shape| (shape, price(&repertoire.templates[shape.template], tier));
        let shapes = kit.shapes(repertoire, puzzle.size, tier).into_iter().map(priced).collect();
        // A stride with no factor in common with their number visits each, and soon visits all parts.
        let count = puzzle.wishes.len();
        let is_coprime = |stride: &usize| {
            (2..=*stride)
                .all(|factor| !stride.is_multiple_of(factor) || !count.is_multiple_of(factor))
        };
        let stride = (count * 5 / 8..).find(is_coprime).unwrap_or(1).max(1);
        let probes = (0..count.min(PROBES)).map(|at| puzzle.wishes[at * stride % count]).collect();
        Self { repertoire, puzzle, tier, shapes, probes, is_exact: false }
    }

    pub fn exact(self) -> Self {
        Self { is_exact: true, ..self }
    }

    pub fn shape_count(&self) -> usize {
        self.shapes.len()
    }

    /// Looks for a program of exactly `length` steps. No goal may be an input already.
    pub fn run(&self, length: usize, meter: &mut Meter) -> Walked {
        meter.charge(1_000 + 30 * self.shapes.len() as u64);
        let assignments = length
            .checked_pow(self.puzzle.goals as u32)
            .filter(|&count| count <= MOST_ASSIGNMENTS && length <= LONGEST);
        let result = Walked { found: None, is_complete: assignments.is_some() };
        let Some(&(shape, _)) = self.shapes.first() else { return result };
        let mut run =
            Run { walk: self, router: Router::new(self.puzzle), meter, result, ceiling: u32::MAX };
        run.router.nodes = vec![Node { shape, args: [0; SLOTS] }; length];
        _ = (0..assignments.unwrap_or(0)).try_for_each(|assignment| {
            let outputs = Vec::from_iter(
                (0..self.puzzle.goals as u32).map(|goal| assignment / length.pow(goal) % length),
            );
            let mut frontier = Frontier {
                places: [[0; PROBES]; LONGEST],
                open: (1 << self.probes.len()) - 1,
                read: 0,
                price: 0,
            };
            outputs.iter().for_each(|node| frontier.read |= 1 << node);
            for (number, probe) in self.probes.iter().enumerate() {
                frontier.places[outputs[usize::from(probe.goal)]][number] = 1 << probe.at;
            }
            run.router.outputs = outputs;
            run.choose(length - 1, &frontier)
        });
        run.result
    }
}

/// What one shape does for the probes, in each slot.
struct Supply {
    places: [Places; SLOTS],
    /// The probes that each input can supply, and then those that an earlier step might.
    probes: [[u64; MOST_INPUTS + 1]; SLOTS],
    /// The probes that are zeros which it can make itself.
    cleared: u64,
}

impl<'a> Run<'a, '_, '_> {
    fn choose(&mut self, node: usize, frontier: &Frontier) -> ControlFlow<()> {
        if frontier.read >> node & 1 == 0 {
            return Continue(());
        }
        if self.meter.is_out() {
            self.result.is_complete = false;
            return Break(());
        }
        let (walk, here) = (self.walk, &frontier.places[node]);
        let has_other_hope =
            |probe: &usize| frontier.places[..node].iter().any(|places| places[*probe] != 0);
        let vital = bits(frontier.open)
            .filter(|probe| !has_other_hope(probe))
            .fold(0, |all, probe| all | 1 << probe);
        // The first step reads only inputs, so a probe must be where one of them has it.
        let starts: Places = std::array::from_fn(|probe| match (node, walk.probes.get(probe)) {
            (0, Some(wish)) => walk.puzzle.places[usize::from(wish.code)]
                .iter()
                .fold(0, |all, places| all | places),
            _ => u64::MAX,
        });
        let least_price = walk.shapes[0].1 * node as u32;
        for &(shape, price) in &walk.shapes {
            if frontier.price + price + least_price >= self.ceiling {
                break;
            }
            let mut looks = 0;
            let survives = |probe: usize| {
                looks += 1;
                let reaches = |&slot: &usize| match node {
                    0 => bits(starts[probe]).any(|from| shape.to[slot][from] & here[probe] != 0),
                    _ => bits(here[probe]).any(|at| shape.from[slot][at] != 0),
                };
                shape.slots.iter().any(reaches)
                    || walk.probes[probe].code == ZERO && shape.zeros & here[probe] != 0
            };
            let is_promising = bits(vital).all(survives);
            self.meter.charge(3 + 4 * looks);
            if is_promising {
                let supply = self.supply(shape, here, node == 0);
                self.connect(
                    node,
                    shape,
                    &supply,
                    vital,
                    &Frontier { price: frontier.price + price, ..*frontier },
                )?;
            }
        }
        Continue(())
    }

    fn supply(&mut self, shape: &Shape, here: &Places, is_first: bool) -> Supply {
        let Walk { puzzle, probes, .. } = self.walk;
        let mut supply = Supply {
            places: [[0; PROBES]; SLOTS],
            probes: [[0; MOST_INPUTS + 1]; SLOTS],
            cleared: 0,
        };
        let mut work = 60;
        for (number, probe) in probes.iter().enumerate().filter(|&(number, _)| here[number] != 0) {
            supply.cleared |=
                u64::from(probe.code == ZERO && shape.zeros & here[number] != 0) << number;
            let held = &puzzle.places[usize::from(probe.code)][..puzzle.inputs];
            for &slot in &shape.slots {
                work += 4 + puzzle.inputs as u64;
                if is_first {
                    for (input, &held) in held.iter().enumerate() {
                        supply.probes[slot][input] |= u64::from(
                            bits(held).any(|from| shape.to[slot][from] & here[number] != 0),
                        ) << number;
                    }
                    continue;
                }
                work += u64::from(here[number].count_ones());
                let places = bits(here[number]).fold(0, |all, at| all | shape.from[slot][at]);
                supply.places[slot][number] = places;
                supply.probes[slot][MOST_INPUTS] |= u64::from(places != 0) << number;
                for (input, &held) in held.iter().enumerate() {
                    supply.probes[slot][input] |= u64::from(held & places != 0) << number;
                }
            }
        }
        self.meter.charge(work);
        supply
    }

    /// Tries every choice of the step's operands that serves all the `vital` probes.
    fn connect(
        &mut self,
        node: usize,
        shape: &'a Shape,
        supply: &Supply,
        vital: u64,
        frontier: &Frontier,
    ) -> ControlFlow<()> {
        let Walk { puzzle, is_exact, probes, .. } = self.walk;
        let served = |slot: usize, value: usize| {
            supply.probes[slot][if value < puzzle.inputs { value } else { MOST_INPUTS }]
        };
        // An operand that serves no probe can be any value, if the probes are all that is wanted.
        let may_skip =
            shape.rule == Rule::Always && (!is_exact || probes.len() == puzzle.wishes.len());
        let options: [u64; SLOTS] = std::array::from_fn(|slot| {
            let is_needed = |&value: &usize| {
                !may_skip || served(slot, value) != 0 || value >= puzzle.inputs && *is_exact
            };
            let needed =
                (0..puzzle.inputs + node).filter(is_needed).fold(0, |all, value| all | 1 << value);
            if shape.slots.contains(&slot) {
                needed | u64::from(needed & ((1 << puzzle.inputs) - 1) == 0)
            } else {
                1
            }
        });
        let is_hopeless = |args: &[usize; SLOTS]| {
            shape
                .slots
                .iter()
                .fold(vital & !supply.cleared, |left, &slot| left & !served(slot, args[slot]))
                != 0
        };
        self.meter.charge(
            20 + 3 * options.iter().map(|values| u64::from(values.count_ones())).product::<u64>(),
        );
        let tuples = bits(options[0]).flat_map(|a| {
            bits(options[1]).flat_map(move |b| bits(options[2]).map(move |kept| [a, b, kept]))
        });
        for args in tuples.filter(|args| !is_hopeless(args)) {
            self.router.nodes[node] = Node { shape, args: args.map(|value| value as u8) };
            if node == 0 {
                self.finish(frontier.price)?;
                continue;
            }
            let mut next = Frontier { open: frontier.open & !supply.cleared, ..*frontier };
            for &slot in &shape.slots {
                match args[slot].checked_sub(puzzle.inputs) {
                    None => next.open &= !served(slot, args[slot]),
                    Some(earlier) => {
                        next.read |= 1 << earlier;
                        next.places[earlier]
                            .iter_mut()
                            .zip(&supply.places[slot])
                            .for_each(|(all, places)| *all |= places);
                    }
                }
            }
            self.meter.charge(40);
            self.choose(node - 1, &next)?;
        }
        Continue(())
    }

    fn finish(&mut self, price: u32) -> ControlFlow<()> {
        if price >= self.ceiling {
            return Continue(());
        }
        let routed = self.router.route(if self.walk.is_exact {
            THOROUGH_PATIENCE.min(self.meter.left())
        } else {
            PATIENCE
        });
        self.meter.charge(30 + 15 * self.router.steps);
        match routed {
            Routed::No => {}
            Routed::Undecided => self.result.is_complete = false,
            Routed::Yes => {
                self.meter.charge(4_000 * self.router.nodes.len() as u64);
                let circuit = self
                    .router
                    .circuit(self.walk.repertoire)
                    .expect("a template has every instance of its fields");
                (self.result.found, self.ceiling) = (Some(circuit), price);
                if !matches!(self.walk.tier, Tier::Priced(_)) {
                    return Break(());
                }
            }
        }
        Continue(())
    }
}
