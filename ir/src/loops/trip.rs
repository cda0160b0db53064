//! What one trip of a nest does: where each lane that it stores comes from, on every trip.
//!
//! A run-time operation on a whole buffer becomes a small one for each register that the trip takes
//! from it, over just the window of its operand which that register can reach.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Address, Outline};
use crate::shape::{Node, Origin, Ramp, RunTime, Shape};
use crate::{Lane, MAX_REGISTERS, Question, RunTimeShapes, Spans};

/// Where a lane is, within a trip.
#[derive(Clone, Copy)]
pub(super) enum Held {
    Constant(Lane),
    /// A load's number, and a lane of it.
    Loaded(usize, usize),
    /// The same for an operation.
    Computed(usize, usize),
}

/// A run-time operation on a few registers.
struct Operation {
    operand: Vec<Held>,
    kind: Kind,
}

enum Kind {
    Gather { indices: Vec<Held> },
    Other(RunTime),
}

/// The registers that a trip loads, numbered by first use. All vector lengths share them.
#[derive(Default)]
pub(super) struct Loads {
    pub addresses: Vec<Address>,
    numbers: HashMap<Address, usize>,
}

/// A trip at one vector length.
pub(super) struct Trip<'a> {
    outline: &'a Outline,
    counts: &'a [usize],
    operations: Vec<Operation>,
    /// By the whole operation, a register of its result, and that register's steps.
    numbers: HashMap<(&'a Shape, usize, Vec<i64>), usize>,
}

impl<'a> Trip<'a> {
    pub fn new(outline: &'a Outline, counts: &'a [usize]) -> Self {
        Self { outline, counts, operations: Vec::new(), numbers: HashMap::new() }
    }

    /// The lanes of a result's register that moves by `steps`. `None` unless each keeps its place
    /// in the registers that it is read from.
    pub fn register(
        &mut self,
        loads: &mut Loads,
        result: usize,
        register: usize,
        steps: &[i64],
    ) -> Option<Vec<Held>> {
        let (shape, lanes) = (&self.outline.shapes[result], self.outline.lanes());
        let lane = |at: usize| match at < shape.lanes() {
            true => self.lane(loads, shape, at as i64, steps, 1),
            false => Some(Held::Constant(Lane::Any)),
        };
        (register * lanes..(register + 1) * lanes).map(lane).collect()
    }

    /// Lane `base` of a shape, which moves by `scale` times `steps` registers.
    fn lane(
        &mut self,
        loads: &mut Loads,
        shape: &'a Shape,
        base: i64,
        steps: &[i64],
        scale: i64,
    ) -> Option<Held> {
        let lanes = self.outline.lanes();
        let strides = steps.iter().map(|step| step * scale * lanes as i64).collect();
        let in_registers = |Ramp { base, strides }: Ramp| {
            let step = |stride: i64| (stride % lanes as i64 == 0).then(|| stride / lanes as i64);
            let steps = strides.into_iter().map(step).collect::<Option<Vec<_>>>()?;
            Some((base as usize / lanes, steps, base as usize % lanes))
        };
        match shape.origin(Ramp { base, strides }, self.counts)? {
            Origin::Constant(lane) => Some(Held::Constant(lane)),
            Origin::Source(source, ramp) => {
                let (register, steps, lane) = in_registers(ramp)?;
                let load = Address { source: Some(source), register, steps };
                let number = *loads.numbers.entry(load).or_insert_with_key(|load| {
                    loads.addresses.push(load.clone());
                    loads.addresses.len() - 1
                });
                Some(Held::Loaded(number, lane))
            }
            Origin::Computed(whole, ramp) => {
                let (register, steps, lane) = in_registers(ramp)?;
                let first = self.first_register(whole, register);
                let key = (whole, first, steps);
                if !self.numbers.contains_key(&key) {
                    let operation = self.narrowed(loads, whole, first, &key.2)?;
                    self.numbers.insert(key.clone(), self.operations.len());
                    self.operations.push(operation);
                }
                Some(Held::Computed(self.numbers[&key], (register - first) * lanes + lane))
            }
        }
    }

    /// The first of the registers that one small operation gives along with `register`.
    fn first_register(&self, whole: &Shape, register: usize) -> usize {
        match whole.node() {
            Node::RunTime { operand: RunTime::Nibbles, .. } => register / 2 * 2,
            Node::RunTime { of, operand: RunTime::Rotate { amount } }
                if self.reaches_all(of, amount) =>
            {
                0
            }
            _ => register,
        }
    }

    /// Whether a register of a rotation can hold any lane of its operand.
    fn reaches_all(&self, of: &Shape, amount: &str) -> bool {
        let range = self.outline.parameters[amount];
        of.lanes() <= self.outline.lanes() + (range.max.max(0) - range.min.min(0)) as usize
    }

    /// The part of a run-time operation that starts at that register of its result.
    fn narrowed(
        &mut self,
        loads: &mut Loads,
        whole: &'a Shape,
        register: usize,
        steps: &[i64],
    ) -> Option<Operation> {
        let Node::RunTime { of, operand } = whole.node() else { unreachable!("it is computed") };
        let (outline, lanes) = (self.outline, self.outline.lanes());
        let count = lanes.min(whole.lanes() - register * lanes);
        let (first, last, length) =
            ((register * lanes) as i64, count as i64 - 1, of.lanes() as i64);
        let range = |name: &str| outline.parameters[name];
        let reaches_all =
            matches!(operand, RunTime::Rotate { amount } if self.reaches_all(of, amount));
        // A negative place is a lane that no value of the parameter reaches.
        let mut window = |shape, places: &mut dyn Iterator<Item = i64>, steps: &[i64], scale| {
            let most = MAX_REGISTERS * lanes;
            let places =
                Some(Vec::from_iter(places.take(most + 1))).filter(|it| it.len() <= most)?;
            let lane = |place: i64| match place {
                ..0 => Some(Held::Constant(Lane::Zero)),
                _ => self.lane(loads, shape, place, steps, scale),
            };
            places.into_iter().map(lane).collect::<Option<Vec<_>>>()
        };
        let (operand, kind) = match operand {
            RunTime::Rotate { .. } if reaches_all => {
                steps.iter().all(|&step| step == 0).then_some(())?;
                (window(of, &mut (0..length), steps, 0)?, operand.clone())
            }
            RunTime::Rotate { amount } => {
                let (min, max) = (i64::from(range(amount).min), i64::from(range(amount).max));
                let place = |at: i64| (first + at).rem_euclid(length);
                if min < 0 {
                    let places = (0..=last + max.max(0)).chain(min..0);
                    (window(of, &mut places.map(place), steps, 1)?, operand.clone())
                } else {
                    let places =
                        &mut (0..=last + max).map(|at| if at < min { -1 } else { place(at) });
                    let slice = RunTime::Slice { start: amount.clone(), stride: 1, count };
                    (window(of, places, steps, 1)?, slice)
                }
            }
            &RunTime::Slice { ref start, stride, .. } => {
                let lowest = i64::from(range(start).min) + (last * stride).min(0);
                let highest = i64::from(range(start).max) + (last * stride).max(0);
                let place = |at: i64| if at < lowest { -1 } else { first * stride + at };
                let slice = RunTime::Slice { start: start.clone(), stride, count };
                (window(of, &mut (0..=highest).map(place), steps, stride)?, slice)
            }
            RunTime::Nibbles => {
                let half = |step: &i64| (step % 2 == 0).then_some(step / 2);
                let steps = steps.iter().map(half).collect::<Option<Vec<_>>>()?;
                let places = &mut (first / 2..length).take(lanes);
                (window(of, places, &steps, 1)?, RunTime::Nibbles)
            }
            RunTime::Gather { indices } => {
                let reach =
                    RunTimeShapes::reach_of(outline.blank.target().lane_bytes(outline.element));
                let operand = window(of, &mut (0..length).take(reach), steps, 0)?;
                let indices = window(indices, &mut (first..=first + last), steps, 1)?;
                return Some(Operation { operand, kind: Kind::Gather { indices } });
            }
        };
        Some(Operation { operand, kind: Kind::Other(kind) })
    }

    /// The body that gives those lanes from so many loads. `None` if it has too many operations.
    pub fn body(&self, loads: usize, lanes: &[Held]) -> Option<Question> {
        let Outline { blank, element, parameters, .. } = self.outline;
        let sources = Spans::equal(loads, self.outline.lanes());
        if self.operations.is_empty() {
            let mask = self.mask(lanes, &BTreeMap::new());
            return Some(Question::of_masks(blank, *element, sources, vec![mask]));
        }
        (self.operations.len() <= RunTimeShapes::MAX_OPERATIONS).then_some(())?;
        let mut built = Vec::new();
        for Operation { operand, kind } in &self.operations {
            let kind = match kind {
                Kind::Gather { indices } => {
                    RunTime::Gather { indices: self.shape(indices, &sources, &built) }
                }
                Kind::Other(kind) => kind.clone(),
            };
            built.push(self.shape(operand, &sources, &built).run_time(kind));
        }
        let used = self.operations.iter().filter_map(|operation| match &operation.kind {
            Kind::Gather { .. } => None,
            Kind::Other(kind) => kind.parameter(),
        });
        let used = used.map(|name| (name.to_owned(), parameters[name])).collect();
        let shapes = vec![self.shape(lanes, &sources, &built)];
        let sources = (sources, blank.source_carrier);
        let shapes = RunTimeShapes::new(blank.target(), used, shapes, sources, *element);
        Some(Question::of_shapes(blank, *element, shapes))
    }

    fn shape(&self, lanes: &[Held], sources: &Spans, built: &[Shape]) -> Shape {
        let operation =
            |held: &Held| if let Held::Computed(at, _) = *held { Some(at) } else { None };
        let (mut parts, mut starts) = (vec![Shape::all_sources(sources)], BTreeMap::new());
        for at in BTreeSet::from_iter(lanes.iter().filter_map(operation)) {
            starts.insert(at, parts.iter().map(Shape::lanes).sum());
            parts.push(built[at].clone());
        }
        Shape::concat(parts).gather(self.mask(lanes, &starts))
    }

    /// Lanes are numbered through the loads, and each operation's from its start.
    fn mask(&self, lanes: &[Held], starts: &BTreeMap<usize, usize>) -> Vec<Lane> {
        let number = |held: &Held| match *held {
            Held::Constant(lane) => lane,
            Held::Loaded(load, lane) => Lane::Source((load * self.outline.lanes() + lane) as u32),
            Held::Computed(operation, lane) => Lane::Source((starts[&operation] + lane) as u32),
        };
        lanes.iter().map(number).collect()
    }
}
