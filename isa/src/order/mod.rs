//! Freedom of order: which orders of a result's lanes to try, and what none of them can beat.

mod bound;
mod guesses;

use std::collections::{BTreeSet, HashSet};

use crate::shape::Inputs;
use crate::{Element, Lane, Order, Question, Request, RequestError};

/// With this many units or fewer, every order is tried.
const MAX_EXHAUSTED_UNITS: usize = 4;
/// The most results whose own best orders are tried on all the others.
const MAX_LEADERS: usize = 4;

/// Place i of a result holds the unit that the request listed at `order[i]`.
type UnitOrder = Vec<usize>;

/// The orders that a request leaves open.
pub struct Freedom<'a> {
    question: &'a Question,
    shared: bool,
    /// The lanes that move together, as the question counts them.
    unit: usize,
    /// The same as the request counts them, which is twice as many for `i4`.
    unit_lanes: usize,
}

/// One order of the results' lanes, and the question that it makes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Arrangement {
    /// Lane i of result r holds what the request asked for in its lane `lanes[r][i]`.
    pub lanes: Vec<Vec<usize>>,
    pub question: Question,
}

impl<'a> Freedom<'a> {
    /// For a request whose order is not fixed, and its own question.
    pub fn new(request: &Request, question: &'a Question) -> Result<Self, RequestError> {
        let invalid = |field: &str, detail: &str| Err(RequestError::invalid(field, detail));
        let (masks, shared) = (question.masks(), request.order == Order::Shared);
        let packing = if request.element == Element::I4 { 2 } else { 1 };
        let unit_lanes = request.order_lanes.map_or(widening(question) * packing, |n| n as usize);
        let unit = unit_lanes / packing;
        let divides = |lanes: usize| unit_lanes > 0 && (lanes * packing) % unit_lanes == 0;
        if unit * packing != unit_lanes || !divides(register_lanes(question)) {
            return invalid("order_lanes", "must be whole bytes that divide a register evenly");
        }
        if !masks.iter().all(|mask| divides(mask.len())) {
            return invalid("order_lanes", "must divide the length of every result");
        }
        if shared && masks.iter().any(|mask| mask.len() != masks[0].len()) {
            return invalid("order", "results that share an order must have the same length");
        }
        Ok(Self { question, shared, unit, unit_lanes })
    }

    /// Whether [`arrangements`](Self::arrangements) has every order that is allowed.
    pub fn is_exhausted(&self) -> bool {
        let masks = self.question.masks();
        (self.shared || masks.len() == 1) && masks[0].len() / self.unit <= MAX_EXHAUSTED_UNITS
    }

    /// Orders worth a search, each a different problem. The first is the request's own.
    pub fn arrangements(&self) -> Vec<Arrangement> {
        let masks = self.question.masks();
        let listed = |mask: &Vec<Lane>| Vec::from_iter(0..mask.len() / self.unit);
        let mut orders = vec![Vec::from_iter(masks.iter().map(listed))];
        let guesses = Vec::from_iter(masks.iter().map(|mask| self.guesses(mask)));
        if !self.shared {
            let each_its_own = |guess: usize| guesses.iter().map(move |own| own[guess].clone());
            orders.extend((0..guesses[0].len()).map(|guess| each_its_own(guess).collect()));
        }
        if masks.iter().all(|mask| mask.len() == masks[0].len()) {
            let mut common = guesses[..masks.len().min(MAX_LEADERS)].concat();
            if self.is_exhausted() {
                common.extend(permutations(masks[0].len() / self.unit));
            }
            orders.extend(common.into_iter().map(|order| vec![order; masks.len()]));
        }
        let mut seen = HashSet::new();
        let arrangements = orders.iter().map(|orders| self.arranged(orders));
        arrangements.filter(|new| seen.insert(new.question.problem().key())).collect()
    }

    /// The arrangement with these [`lanes`](Arrangement::lanes), if the request allows it.
    pub fn arrangement(&self, lanes: &[Vec<usize>]) -> Option<Arrangement> {
        let units = |lanes: &Vec<usize>| -> UnitOrder {
            lanes.iter().step_by(self.unit_lanes).map(|lane| lane / self.unit_lanes).collect()
        };
        let (orders, masks) = (Vec::from_iter(lanes.iter().map(units)), self.question.masks());
        let allowed = |(order, mask): (&UnitOrder, &Vec<Lane>)| {
            order.len() == mask.len() / self.unit
                && BTreeSet::from_iter(order.iter().copied()).into_iter().eq(0..order.len())
                && (!self.shared || *order == orders[0])
        };
        (orders.len() == masks.len() && orders.iter().zip(masks).all(allowed))
            .then(|| self.arranged(&orders))
            .filter(|arrangement| arrangement.lanes == lanes)
    }

    fn arranged(&self, orders: &[UnitOrder]) -> Arrangement {
        let lanes = |order: &UnitOrder, unit: usize| -> Vec<usize> {
            order.iter().flat_map(|index| index * unit..(index + 1) * unit).collect()
        };
        let question = self.question;
        let masks = question.masks().iter().zip(orders).map(|(mask, order)| {
            lanes(order, self.unit).into_iter().map(|lane| mask[lane]).collect()
        });
        let inputs =
            Inputs { source_lanes: question.source_lanes(), sources: question.sources().count };
        let (pattern, element) = (question.problem(), question.element());
        Arrangement {
            lanes: orders.iter().map(|order| lanes(order, self.unit_lanes)).collect(),
            question: Question::of_masks(pattern, element, inputs, masks.collect()),
        }
    }

    /// Units in a register.
    fn slots(&self) -> usize {
        register_lanes(self.question) / self.unit
    }

    /// A source lane's register, counted over all sources, and its place there.
    fn locate(&self, lane: Lane) -> Option<(usize, usize)> {
        let Lane::Source(index) = lane else { return None };
        let (each, lanes) = (self.question.source_lanes(), register_lanes(self.question));
        let (source, lane) = (index as usize / each, index as usize % each);
        Some((source * self.question.sources().registers_each + lane / lanes, lane % lanes))
    }
}

fn register_lanes(question: &Question) -> usize {
    question.target().register_bytes() / question.target().lane_bytes(question.element())
}

/// The factor by which every result is zero-extended: its zeros must stay with their lane.
fn widening(question: &Question) -> usize {
    let extended = |mask: &Vec<Lane>, factor: usize| {
        let padded = |unit: &[Lane]| unit[1..].iter().all(|&lane| lane == Lane::Zero);
        mask.len().is_multiple_of(factor) && mask.chunks(factor).all(padded)
    };
    let mut factors = [8, 4, 2].into_iter().filter(|&factor| factor <= register_lanes(question));
    factors.find(|&factor| question.masks().iter().all(|mask| extended(mask, factor))).unwrap_or(1)
}

fn permutations(length: usize) -> Vec<UnitOrder> {
    (0..length).fold(vec![Vec::new()], |orders, last| {
        let inserted =
            |order: &UnitOrder, at: usize| [&order[..at], &[last], &order[at..]].concat();
        orders.iter().flat_map(|order| (0..=last).map(move |at| inserted(order, at))).collect()
    })
}
