//! Ranks finished circuits by the problem's objective, and tells the caller of each improvement.

use crate::options::Outcome;
use std::cell::RefCell;

use lanewright_ir::{Circuit, Cost, Effort, Problem};

use crate::options::{Options, Standing};

struct Entry {
    circuit: Circuit,
    cost: Cost,
}

#[derive(Default)]
struct State {
    best: Option<Entry>,
    /// The fewest ops of any circuit. It does not depend on the objective, so
    /// every objective sees the circuits that `ops` does.
    shortest: Option<u32>,
    ops_bound: u32,
    frugal_bound: u32,
    completed: Option<Effort>,
    work: u64,
}

pub(crate) struct Ranking<'a> {
    problem: &'a Problem,
    options: &'a Options<'a>,
    state: RefCell<State>,
}

impl<'a> Ranking<'a> {
    pub fn new(problem: &'a Problem, options: &'a Options) -> Self {
        Self { problem, options, state: RefCell::default() }
    }

    /// Takes a circuit within the instruction set, if one could be made.
    pub fn offer(&self, circuit: Option<Circuit>) {
        let Some(circuit) = circuit else { return };
        let (problem, mut state) = (self.problem, self.state.borrow_mut());

        let length = circuit.ops();
        state.shortest = Some(state.shortest.map_or(length, |shortest| shortest.min(length)));
        let objective = problem.objective();
        let is_hopeless =
            |best: &Entry| problem.cost_floor(circuit.ops()) > best.cost.by(objective);
        if state.best.as_ref().is_some_and(is_hopeless) {
            return;
        }
        let Some((circuit, cost)) = problem.polish(&circuit) else { return };
        let entry = Entry { circuit, cost };
        let rank = |entry: &Entry| entry.cost.rank(objective);
        if state.best.as_ref().is_none_or(|best| rank(&entry) < rank(best)) {
            let replayed = problem.replay(&entry.circuit);
            assert!(replayed.is_ok(), "the search made a wrong circuit: {replayed:?}");
            state.best = Some(entry);
            drop(state);
            self.announce();
        }
    }

    /// No program has fewer ops.
    pub fn raise_bound(&self, ops: u32) {
        if ops > self.state.borrow().ops_bound {
            self.state.borrow_mut().ops_bound = ops;
            self.announce();
        }
    }

    /// No program of some frugal instruction set has fewer ops.
    pub fn raise_frugal_bound(&self, ops: u32) {
        let mut state = self.state.borrow_mut();
        state.frugal_bound = state.frugal_bound.max(ops);
    }

    pub fn complete(&self, effort: Effort) {
        self.state.borrow_mut().completed = Some(effort);
        self.announce();
    }

    pub fn add_work(&self, work: u64) {
        self.state.borrow_mut().work += work;
    }

    pub fn outcome(&self) -> Outcome {
        self.standing()
            .map_or(Outcome::NotFound { completed: self.state.borrow().completed }, Outcome::Found)
    }

    pub fn is_optimal(&self) -> bool {
        self.standing().is_some_and(|it| it.cost == it.lower_bound)
    }

    pub fn shortest(&self) -> Option<u32> {
        self.state.borrow().shortest
    }

    /// The best cost by the objective.
    pub fn cost(&self) -> Option<u32> {
        self.state.borrow().best.as_ref().map(|best| best.cost.by(self.problem.objective()))
    }

    pub fn standing(&self) -> Option<Standing> {
        let State { best, ops_bound, frugal_bound, completed, work, .. } = &*self.state.borrow();
        let (cost, lower_bound) =
            (self.cost()?, self.problem.frugal_cost_floor(*ops_bound, *frugal_bound));
        assert!(lower_bound <= cost, "a program of cost {cost} disproves the bound {lower_bound}");
        Some(Standing {
            best: best.as_ref()?.circuit.clone(),
            cost,
            lower_bound,
            completed: *completed,
            work: *work,
        })
    }

    fn announce(&self) {
        self.standing().inspect(|standing| (self.options.progress)(standing));
    }
}
