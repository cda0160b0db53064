//! A permutation as loops over loads, small permutations and stores.
//!
//! Each source is a buffer of whole registers, and so are the results together. For a regular
//! shape, neither the loops nor the time to find them grow with the number of lanes.

mod passes;
mod periods;
mod replay;
mod roll;
mod trip;

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::shape::Shape;
use crate::{Element, Key, Lane, Parameter, Problem, Question, Sources, Spans};
use roll::{Roller, Run};
use trip::{Loads, Trip};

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
    parameters: BTreeMap<String, Parameter>,
}

/// What loops are found in: a request at one vector length.
pub struct Outline {
    /// All but the bytes of each body is taken from it.
    pub blank: Problem,
    /// Of whole bytes.
    pub element: Element,
    pub source_lanes: Spans,
    /// One for each result.
    pub shapes: Vec<Shape>,
    pub parameters: BTreeMap<String, Parameter>,
}

impl Outline {
    /// The lanes in a register.
    fn lanes(&self) -> usize {
        let target = self.blank.target();
        target.register_bytes() / target.lane_bytes(self.element)
    }

    /// The registers that a result fills.
    fn registers(&self, result: usize) -> usize {
        self.shapes[result].lanes().div_ceil(self.lanes())
    }
}

/// A run, with its result's number and the register at which that result starts.
type Placed = (usize, usize, Run);

impl Loops {
    /// Takes a request at each of its vector lengths, the shortest first. Each result must fill
    /// as many registers at all of them. `None` if its run-time operations do not fit a body.
    pub fn new(lengths: &[Outline]) -> Option<Self> {
        let shortest = &lengths[0];
        let mut bodies: Vec<Vec<Placed>> = Vec::new();
        let mut numbers = HashMap::new();
        let mut results: Vec<(Shape, usize)> = Vec::new();
        let mut start = 0;
        for (result, shape) in shortest.shapes.iter().enumerate() {
            for run in (Roller { lengths, result }).runs() {
                let body = *numbers.entry(run.counts.clone()).or_insert(bodies.len());
                bodies.resize(bodies.len().max(body + 1), Vec::new());
                bodies[body].push((result, start, run));
            }
            results.push((shape.clone(), shortest.registers(result)));
            start += shortest.registers(result);
        }
        Some(Self {
            nests: bodies.iter().map(|runs| Nest::new(lengths, runs)).collect::<Option<_>>()?,
            sources: Sources {
                registers: shortest.source_lanes.grouped(shortest.lanes()),
                carrier: shortest.blank.source_carrier,
                vectors: Vec::new(),
            },
            results,
            parameters: shortest.parameters.clone(),
        })
    }

    /// Each run-time parameter's name and range, in the order in which a function takes them.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = (&str, Parameter)> {
        self.parameters.iter().map(|(name, &range)| (name.as_str(), range))
    }

    /// Where each parameter of a nest's body is among [them](Self::parameters).
    pub fn positions(&self, nest: &Nest) -> Vec<usize> {
        let own = nest.body.run_time().into_iter().flat_map(|shapes| shapes.parameters());
        own.filter_map(|(name, _)| self.parameters.keys().position(|it| it == name)).collect()
    }

    /// Whether each body is a mask at one vector length, and so can be cut up or repeated.
    fn has_only_masks(&self) -> bool {
        self.nests.iter().all(|it| it.body.run_time().is_none() && it.body.longer().is_empty())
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
            let positions = Some(self.positions(nest)).filter(|it| !it.is_empty());
            lines.extend(positions.map(|positions| line("parameters".into(), &positions)));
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
    fn new(lengths: &[Outline], runs: &[Placed]) -> Option<Self> {
        let (counts, mut loads, mut trips) =
            (runs[0].2.counts.clone(), Loads::default(), Vec::new());
        for outline in lengths {
            let (mut trip, mut lanes) = (Trip::new(outline, &counts), Vec::new());
            for (result, _, run) in runs {
                lanes.extend(trip.register(&mut loads, *result, run.register, &run.steps)?);
            }
            trips.push((trip, lanes));
        }
        let mut loads = loads.addresses;
        if loads.is_empty() {
            loads.push(Address { source: Some(0), register: 0, steps: vec![0; counts.len()] });
        }
        let mut bodies = trips.iter().map(|(trip, lanes)| trip.body(loads.len(), lanes));
        let mut body = bodies.next()??;
        for longer in bodies {
            body.adopt(longer?);
        }
        let store = |(_, start, run): &Placed| Address {
            source: None,
            register: start + run.register,
            steps: run.steps.clone(),
        };
        Some(Self { counts, loads, body, stores: runs.iter().map(store).collect() })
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
