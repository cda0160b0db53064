//! Factoring: a problem as two, from its sources to a midpoint layout and from there to its results.
//!
//! Every midpoint is first rated by solving its halves directly. The best few are factored again.

mod layouts;
mod map;

use lanewright_ir::{Byte, Circuit, Cost, Objective, Problem, Value};
use rustc_hash::FxHashMap;

use crate::bounds::entropy::entropy_bound;
use crate::model::meter::Meter;
pub(crate) use layouts::Family;
use layouts::Midpoint;
use map::Canonical;

/// The direct ways to solve a problem, which differ with the kind of instruction set.
pub(crate) trait Solver {
    /// The kinds of midpoint that are worth trying.
    fn families(&self) -> &'static [Family];

    /// Programs for a problem, found without factoring it.
    fn solve(&self, problem: &Problem, meter: &mut Meter) -> Vec<Circuit>;

    /// One step for each goal, from registers that hold those bytes, some of which are zeros.
    fn join(&self, _inputs: &[Byte], _goals: &[Byte], _: &mut Meter) -> Option<Circuit> {
        None
    }
}

/// How far to factor: how many times over, and how many of the best midpoints each time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Reach {
    pub depth: u32,
    pub breadth: usize,
}

const DIRECT: Reach = Reach { depth: 0, breadth: 0 };

#[derive(Clone)]
struct Solved {
    circuit: Circuit,
    cost: Cost,
}

struct Known {
    best: Option<Solved>,
    reach: Reach,
}

/// Remembers each part that it has solved, from one call to the next.
pub(crate) struct Planner<'a> {
    solver: &'a dyn Solver,
    /// All that the parts have in common.
    pattern: &'a Problem,
    known: FxHashMap<Vec<Byte>, Known>,
}

impl<'a> Planner<'a> {
    pub fn new(solver: &'a dyn Solver, pattern: &'a Problem) -> Self {
        Self { solver, pattern, known: FxHashMap::default() }
    }

    /// A circuit whose results hold those bytes of the inputs.
    pub fn solve(&mut self, bytes: &[Byte], reach: Reach, meter: &mut Meter) -> Option<Circuit> {
        meter.charge(500 + 30 * bytes.len() as u64);
        let part = Canonical::new(self.pattern, bytes);
        let problem = &part.problem;
        if problem.bytes.is_empty() {
            return Some(part.restore(&Circuit::default()));
        }
        if problem.is_wide() {
            return None;
        }
        if !self.known.contains_key(&problem.bytes) {
            self.known.insert(problem.bytes.clone(), Known { best: None, reach: DIRECT });
            self.solve_apart(problem, DIRECT, meter);
            if !self.is_settled(problem) {
                self.solver
                    .solve(problem, meter)
                    .into_iter()
                    .for_each(|circuit| self.offer(problem, Some(circuit), meter));
            }
        }
        if reach.depth > 0
            && self.known[&problem.bytes].reach < reach
            && !self.is_settled(problem)
            && !meter.is_out()
        {
            self.known.get_mut(&problem.bytes)?.reach = reach;
            if map::independent_groups(problem).len() == 1 {
                self.factor(problem, reach, meter);
            }
            self.solve_apart(problem, reach, meter);
        }
        Some(part.restore(&self.known[&problem.bytes].best.as_ref()?.circuit))
    }

    /// The shortest circuit through one midpoint, whose halves are solved directly.
    pub fn factor_once(&mut self, problem: &Problem, meter: &mut Meter) -> Option<Circuit> {
        let midpoints = layouts::midpoints(problem, self.solver.families());
        midpoints
            .iter()
            .filter_map(|(_, midpoint)| self.through(problem, midpoint, DIRECT, meter))
            .min_by_key(Circuit::ops)
    }

    fn best(&self, problem: &Problem) -> Option<&Solved> {
        self.known.get(&problem.bytes)?.best.as_ref()
    }

    /// A program of one step for each result is left alone under any objective.
    fn is_settled(&self, problem: &Problem) -> bool {
        self.best(problem).is_some_and(|best| best.cost.ops <= least_ops(problem))
    }

    fn offer(&mut self, problem: &Problem, circuit: Option<Circuit>, meter: &mut Meter) {
        let Some(circuit) = circuit.map(|circuit| problem.tidy(&circuit)) else { return };
        let objective = problem.objective();
        meter.charge(600 * u64::from(circuit.ops()));
        if objective == Objective::Ops
            && self.best(problem).is_some_and(|best| best.cost.ops < circuit.ops())
        {
            return;
        }
        meter.charge(1_000 + 1_000 * u64::from(circuit.ops()));
        let cost = problem.cost(&circuit);
        if self.best(problem).is_none_or(|best| cost.rank(objective) < best.cost.rank(objective))
            && let Some(known) = self.known.get_mut(&problem.bytes)
        {
            known.best = Some(Solved { circuit, cost });
        }
    }

    /// Groups of results that share no source each on their own, or else each result.
    fn solve_apart(&mut self, problem: &Problem, mut reach: Reach, meter: &mut Meter) {
        let (results, mut groups) =
            (Vec::from_iter(problem.results()), map::independent_groups(problem));
        if groups.len() == 1 {
            groups = (0..results.len()).map(|result| vec![result]).collect();
            reach.depth = reach.depth.saturating_sub(1);
        }
        if groups.len() == 1 {
            return;
        }
        let inputs = Vec::from_iter((0..problem.source_registers).map(Value::Input));
        let mut whole =
            Circuit { nodes: Vec::new(), outputs: vec![Value::Input(0); results.len()] };
        for group in groups {
            let bytes = Vec::from_iter(group.iter().flat_map(|&result| results[result]).copied());
            let Some(part) = self.solve(&bytes, reach, meter) else { return };
            for (result, value) in group.into_iter().zip(whole.splice(&part, &inputs)) {
                whole.outputs[result] = value;
            }
        }
        self.offer(problem, Some(whole), meter);
    }

    fn factor(&mut self, problem: &Problem, reach: Reach, meter: &mut Meter) {
        let mut rated = Vec::new();
        for (family, midpoint) in layouts::midpoints(problem, self.solver.families()) {
            if meter.is_out() {
                return;
            }
            let circuit = self.through(problem, &midpoint, DIRECT, meter);
            rated.extend(
                circuit
                    .as_ref()
                    .map(|circuit| ((family != Family::Blocks, circuit.ops()), midpoint)),
            );
            self.offer(problem, circuit, meter);
        }
        // Regrouping blocks gains nothing until its halves are factored too, so it always goes on.
        rated.sort_by_key(|(rating, _)| *rating);
        let breadth = reach.breadth + rated.partition_point(|((is_rated, _), _)| !is_rated);
        let further = Reach { depth: reach.depth - 1, ..reach };
        for (_, midpoint) in rated.iter().take(if further.depth > 0 { breadth } else { 0 }) {
            if !self.is_settled(problem) {
                let circuit = self.through(problem, midpoint, further, meter);
                self.offer(problem, circuit, meter);
            }
        }
    }

    /// `None` also if it cannot win.
    fn through(
        &mut self,
        problem: &Problem,
        midpoint: &Midpoint,
        reach: Reach,
        meter: &mut Meter,
    ) -> Option<Circuit> {
        let least = |bytes: &[Byte]| least_ops(&Canonical::new(problem, bytes).problem);
        let slack = u32::from(problem.objective() != Objective::Ops) * 2;
        meter.charge(3_000 + 100 * midpoint.first.len() as u64);
        if self.best(problem).is_some_and(|best| {
            least(&midpoint.first) + least(&midpoint.second) >= best.cost.ops + slack
        }) {
            return None;
        }
        let second = match midpoint.first.contains(&Byte::Zero) {
            true => self.solver.join(&midpoint.first, &problem.bytes, meter)?,
            false => self.solve(&midpoint.second, reach, meter)?,
        };
        let mut whole = self.solve(&midpoint.first, reach, meter)?;
        let between = std::mem::take(&mut whole.outputs);
        whole.outputs = whole.splice(&second, &between);
        Some(problem.tidy(&whole))
    }
}

/// For a canonical part, whose results each take a step. It only guides the search.
fn least_ops(problem: &Problem) -> u32 {
    if problem.bytes.is_empty() {
        0
    } else {
        entropy_bound(problem).max(problem.results().len() as u32)
    }
}
