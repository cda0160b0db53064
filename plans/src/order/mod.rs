//! Freedom of order: which orders of a result's lanes to try, and what none of them can beat.

mod bound;
mod guesses;
mod plan;
mod supply;

use std::collections::{BTreeSet, HashSet};

use lanewright_ir::{Lane, Question, RequestError};
use lanewright_request::{Order, Request};

pub(crate) use plan::AnyOrder;

/// With this many units or fewer, every order is tried.
const MAX_EXHAUSTED_UNITS: usize = 4;
/// The most results whose own best orders are tried on all the others.
const MAX_LEADERS: usize = 8;

/// Place i of a result holds the unit that the request listed at `order[i]`.
type UnitOrder = Vec<usize>;
/// Some of a result's places, each with the unit put there.
type Partial = Vec<Option<usize>>;

/// The orders that a request leaves open.
pub struct Freedom<'a> {
    question: &'a Question,
    shared: bool,
    /// The lanes that move together, as the question counts them.
    unit: usize,
    /// The same as the request counts them, which is twice as many for `i4`.
    unit_lanes: usize,
    /// For a scalable question, the same at each longer vector length.
    longer: Vec<Self>,
}

/// One order of the results' lanes, and the question that it makes.
#[derive(Clone, Debug)]
pub struct Arrangement {
    /// Lane i of result r holds what the request asked for in its lane `lanes[r][i]`. For a
    /// scalable request, the results at each longer vector length follow those at the shortest.
    pub lanes: Vec<Vec<usize>>,
    pub question: Question,
}

impl<'a> Freedom<'a> {
    /// For a request whose order is not fixed, and its own question.
    pub fn new(request: &Request, question: &'a Question) -> Result<Self, RequestError> {
        let packing = if request.element.is_nibble() { 2 } else { 1 };
        let unit_lanes = request.order_lanes.map_or(widening(question) * packing, |n| n as usize);
        let unit = unit_lanes / packing;
        if unit * packing != unit_lanes || !register_lanes(question).is_multiple_of(unit) {
            let detail = "must be whole bytes that divide a register evenly";
            return Err(RequestError::invalid("order_lanes", detail));
        }
        let shared = request.order == Order::Shared;
        let at_length =
            |question| Self { question, shared, unit, unit_lanes, longer: Vec::new() }.checked();
        let longer = question.longer().iter().map(at_length).collect::<Result<_, _>>()?;
        Ok(Self { longer, ..at_length(question)? })
    }

    fn checked(self) -> Result<Self, RequestError> {
        let invalid = |field: &str, detail: &str| Err(RequestError::invalid(field, detail));
        let masks = self.question.masks();
        if !masks.iter().all(|mask| mask.len().is_multiple_of(self.unit)) {
            return invalid("order_lanes", "must divide the length of every result");
        }
        if self.shared && masks.iter().any(|mask| mask.len() != masks[0].len()) {
            return invalid("order", "results that share an order must have the same length");
        }
        Ok(self)
    }

    /// Whether [`arrangements`](Self::arrangements) has every order that is allowed.
    pub fn is_exhausted(&self) -> bool {
        let masks = self.question.masks();
        self.longer.is_empty()
            && (self.shared || masks.len() == 1)
            && masks[0].len() / self.unit <= MAX_EXHAUSTED_UNITS
    }

    /// Orders worth a search, each a different problem. The first is the request's own.
    pub fn arrangements(&self) -> Vec<Arrangement> {
        // The same guess is made at every vector length.
        let each_length = Vec::from_iter(self.lengths().map(Self::orders));
        let (mut guessed, mut seen) = (HashSet::new(), HashSet::new());
        let guess = |n: usize| each_length.iter().map(|orders| orders.get(n)).collect();
        (0..)
            .map_while(guess)
            .filter(|orders: &Vec<&Vec<UnitOrder>>| guessed.insert(orders.clone()))
            .map(|orders| self.arranged(&Vec::from_iter(orders.into_iter().flatten().cloned())))
            .filter(|new| seen.insert(new.question.problem().key()))
            .collect()
    }

    /// Ways to order the results at this vector length, each with one order a result.
    fn orders(&self) -> Vec<Vec<UnitOrder>> {
        let masks = self.question.masks();
        let listed = |mask: &Vec<Lane>| Vec::from_iter(0..mask.len() / self.unit);
        let mut orders = vec![Vec::from_iter(masks.iter().map(listed))];
        let guessed = if self.shared { MAX_LEADERS } else { masks.len() };
        let guesses = Vec::from_iter(masks.iter().take(guessed).map(|mask| self.guesses(mask)));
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
        orders
    }

    /// The arrangement with these [`lanes`](Arrangement::lanes), if the request allows it.
    pub fn arrangement(&self, lanes: &[Vec<usize>]) -> Option<Arrangement> {
        let units = |lanes: &Vec<usize>| -> UnitOrder {
            lanes.iter().step_by(self.unit_lanes).map(|lane| lane / self.unit_lanes).collect()
        };
        let orders = Vec::from_iter(lanes.iter().map(units));
        let mut rest = orders.as_slice();
        let allowed = self.lengths().all(|length| {
            rest.split_off(..length.question.masks().len()).is_some_and(|own| length.allows(own))
        });
        (allowed && rest.is_empty())
            .then(|| self.arranged(&orders))
            .filter(|arrangement| arrangement.lanes == lanes)
    }

    fn allows(&self, orders: &[UnitOrder]) -> bool {
        orders.iter().zip(self.question.masks()).all(|(order, mask)| {
            order.len() == mask.len() / self.unit
                && BTreeSet::from_iter(order.iter().copied()).into_iter().eq(0..order.len())
                && (!self.shared || *order == orders[0])
        })
    }

    /// `orders` has one for each result at each vector length.
    fn arranged(&self, orders: &[UnitOrder]) -> Arrangement {
        lanewright_ir::checkpoint();

        let mut rest = orders.iter();
        let mut question = self.reordered(&mut rest);
        self.longer.iter().for_each(|longer| question.adopt(longer.reordered(&mut rest)));
        let lanes = orders.iter().map(|order| lanes(order, self.unit_lanes).collect()).collect();
        Arrangement { lanes, question }
    }

    /// The plain question at this vector length, which takes an order for each of its results.
    fn reordered<'o>(&self, orders: impl Iterator<Item = &'o UnitOrder>) -> Question {
        let question = self.question;
        let masks = question.masks().iter().zip(orders);
        let masks = masks.map(|(mask, order)| lanes(order, self.unit).map(|i| mask[i]).collect());

        let (pattern, element) = (question.problem().shortest(), question.element());
        Question::of_masks(&pattern, element, question.source_lanes().clone(), masks.collect())
    }

    fn lengths(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.longer)
    }

    /// Units in a register.
    fn slots(&self) -> usize {
        register_lanes(self.question) / self.unit
    }

    /// A source lane's register, counted over all sources, and its place there.
    fn locate(&self, lane: Lane) -> Option<(usize, usize)> {
        let Lane::Source(index) = lane else { return None };
        let lanes = register_lanes(self.question);
        let (source, lane) = self.question.source_lanes().locate(index as usize);
        Some((self.question.sources().registers.start(source) + lane / lanes, lane % lanes))
    }
}

fn register_lanes(question: &Question) -> usize {
    question.target().register_bytes() / question.target().lane_bytes(question.element())
}

fn lanes(order: &UnitOrder, unit: usize) -> impl Iterator<Item = usize> {
    order.iter().flat_map(move |index| index * unit..(index + 1) * unit)
}

/// The largest factor by which a result is zero-extended: its zeros must stay with their lane.
fn widening(question: &Question) -> usize {
    let masks = question.masks();
    let fits = |factor: usize| {
        factor <= register_lanes(question) && masks.iter().all(|m| m.len().is_multiple_of(factor))
    };
    let extends = |mask: &Vec<Lane>, factor: usize| {
        let padded = |unit: &[Lane]| unit[1..].iter().all(|&lane| lane == Lane::Zero);
        mask.chunks(factor).all(padded) && mask.iter().any(|lane| lane.number() >= 0)
    };
    let mut factors = [8, 4, 2].into_iter().filter(|&factor| fits(factor));
    factors.find(|&factor| masks.iter().any(|mask| extends(mask, factor))).unwrap_or(1)
}

fn permutations(length: usize) -> Vec<UnitOrder> {
    (0..length).fold(vec![Vec::new()], |orders, last| {
        let inserted =
            |order: &UnitOrder, at: usize| [&order[..at], &[last], &order[at..]].concat();
        orders.iter().flat_map(|order| (0..=last).map(move |at| inserted(order, at))).collect()
    })
}
