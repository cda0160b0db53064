//! A permutation as loops over loads, small permutations and stores.
//!
//! Each source is a buffer of whole registers, and so are the results together. For a regular
//! shape, neither the loops nor the time to find them grow with the number of lanes.

mod passes;
mod periods;
mod replay;
mod roll;

use std::collections::HashMap;
use std::fmt::Write;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::shape::{Origin, Shape};
use crate::{Element, Key, Lane, Problem, Question, Sources, Spans};
use roll::{Roller, Run};

pub use replay::Miswired;

/// A register in memory: `register + Σ iₖ·stepsₖ` of a buffer, for the loops' indices `iₖ`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Address {
    /// The source that a load reads. A store has none, nor has a load of what an earlier nest stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<usize>,
    pub register: usize,
    pub steps: Vec<i64>,
}

/// Nested loops around one body.
#[derive(Clone, Debug)]
pub struct Nest {
    /// How often each loop runs, outermost first. With none, the body runs once.
    pub counts: Vec<usize>,
    /// Where each of the body's sources, a single register, comes from.
    pub loads: Vec<Address>,
    pub body: Question,
    /// Where each of the body's result registers goes.
    pub stores: Vec<Address>,
}

/// A valid request, as loops.
#[derive(Clone, Debug)]
pub struct Loops {
    pub nests: Vec<Nest>,
    sources: Sources,
    /// Each result, and the registers that it fills.
    results: Vec<(Shape, usize)>,
}

/// What loops are found in.
pub struct Outline {
    /// Of whole bytes.
    pub element: Element,
    pub source_lanes: Spans,
    /// One for each result.
    pub shapes: Vec<Shape>,
}

/// A run, with its result's shape and the register at which that result starts.
type Placed<'a> = (Roller<'a>, usize, Run);

impl Loops {
    /// All but the bytes of each body is taken from `blank`.
    pub fn new(blank: &Problem, outline: Outline) -> Self {
        let Outline { element, source_lanes, shapes } = outline;
        let lanes = blank.target().register_bytes() / blank.target().lane_bytes(element);
        let mut bodies: Vec<Vec<Placed>> = Vec::new();
        let mut numbers = HashMap::new();
        let mut result_registers = 0;
        for roller in shapes.iter().map(|shape| Roller { shape, lanes }) {
            for run in roller.runs() {
                let body = *numbers.entry(run.counts.clone()).or_insert(bodies.len());
                bodies.resize(bodies.len().max(body + 1), Vec::new());
                bodies[body].push((roller, result_registers, run));
            }
            result_registers += roller.shape.lanes().div_ceil(lanes);
        }

        Self {
            nests: bodies.iter().map(|runs| Nest::new(blank, element, runs)).collect(),
            sources: Sources {
                registers: source_lanes.grouped(lanes),
                carrier: blank.source_carrier,
                vectors: Vec::new(),
            },
            results: shapes.iter().map(|it| (it.clone(), it.lanes().div_ceil(lanes))).collect(),
        }
    }

    /// There is at least one.
    pub fn nests(&self) -> &[Nest] {
        &self.nests
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn result_registers(&self) -> usize {
        self.registers_of_results().sum()
    }

    /// How many registers each result fills. A store's run stays within one result.
    pub fn registers_of_results(&self) -> impl Iterator<Item = usize> {
        self.results.iter().map(|(_, registers)| *registers)
    }

    /// Each result as a shape, over the lanes of the bodies' element.
    pub fn expressions(&self) -> impl Iterator<Item = String> {
        self.results.iter().map(|(shape, _)| shape.to_string())
    }

    pub fn key(&self) -> Key {
        Key::of_text(&self.key_text())
    }

    /// The text that [`key`](Self::key) hashes. It is a public format: see `docs/shapes.md`.
    pub fn key_text(&self) -> String {
        let mut lines = vec!["lanewright-loops 1".to_owned()];
        for nest in &self.nests {
            lines.push(line(format!("nest {}", nest.body.problem().key()), &nest.counts));
            let load = |address: &Address| {
                address.source.map_or("reload".into(), |source| format!("load {source}"))
            };
            let verbs = nest.loads.iter().map(load).chain(std::iter::repeat("store".to_owned()));
            lines.extend(nest.loads.iter().chain(&nest.stores).zip(verbs).map(
                |(address, verb)| line(format!("{verb} {}", address.register), &address.steps),
            ));
        }
        lines.join("\n") + "\n"
    }
}

fn line(mut start: String, numbers: &[impl std::fmt::Display]) -> String {
    numbers.iter().try_for_each(|n| write!(start, " {n}")).expect("a string takes any text");
    start
}

impl Nest {
    fn new(blank: &Problem, element: Element, runs: &[Placed]) -> Self {
        let (lanes, counts) = (runs[0].0.lanes, runs[0].2.counts.clone());
        let (mut loads, mut numbers, mut mask) = (Vec::new(), HashMap::new(), Vec::new());
        for (roller, _, run) in runs {
            mask.extend((0..lanes).map(|lane| {
                let origin = roller.origin(run, lane).expect("a run was checked when it was made");
                let (source, ramp) = match origin {
                    Origin::Source(source, ramp) => (Some(source), ramp),
                    Origin::Constant(constant) => return constant,
                };
                let steps = ramp.strides.iter().map(|stride| stride / lanes as i64).collect();
                let load = Address { source, register: ramp.base as usize / lanes, steps };
                let number = *numbers.entry(load).or_insert_with_key(|load| {
                    loads.push(load.clone());
                    loads.len() - 1
                });
                Lane::Source((number * lanes + ramp.base as usize % lanes) as u32)
            }));
        }
        if loads.is_empty() {
            loads.push(Address { source: Some(0), register: 0, steps: vec![0; counts.len()] });
        }
        let store = |(_, start, run): &Placed| Address {
            source: None,
            register: start + run.register,
            steps: run.steps.clone(),
        };

        let body = Question::of_masks(blank, element, Spans::equal(loads.len(), lanes), vec![mask]);
        Self { counts, loads, body, stores: runs.iter().map(store).collect() }
    }

    /// The lanes in a register.
    fn lanes(&self) -> usize {
        self.body.source_lanes().length(0)
    }

    /// A nest like this one, whose body has that mask over those loads.
    fn with(
        &self,
        counts: Vec<usize>,
        loads: Vec<Address>,
        mask: Vec<Lane>,
        stores: Vec<Address>,
    ) -> Self {
        let body = Question::of_masks(
            self.body.problem(),
            self.body.element(),
            Spans::equal(loads.len(), self.lanes()),
            vec![mask],
        );
        Self { counts, loads, body, stores }
    }

    /// How often the body runs.
    pub fn trips(&self) -> usize {
        self.counts.iter().product()
    }
}
