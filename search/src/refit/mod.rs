//! Fits a program to the registers in which one caller passes its sources.
//!
//! Where instructions overwrite an operand, equally long programs need different numbers of
//! copies, and which needs the fewest depends on those registers. The canonical problem does not
//! know them, so this runs afterwards: it tries other short programs for each result, in other
//! orders.

mod trees;

use lanewright_ir::{Circuit, Objective, Question, Value};

use crate::cones::{append, cone};
use trees::Trees;

/// Longer programs are left alone, since a copy is little of their cost.
const MAX_OPS: u32 = 48;
/// How many programs may be costed.
const TRIALS: usize = 4_000;

/// A circuit that costs this caller less than `circuit` does, if a quick search finds one.
/// Both are in canonical terms.
pub fn refit(question: &Question, circuit: &Circuit) -> Option<Circuit> {
    if !may_refit(question, circuit) {
        return None;
    }
    let problem = question.problem();
    let mut trees = Trees::new(problem);
    let is_allowed =
        |way: &Circuit| way.nodes.iter().all(|node| problem.instructions().has(&node.op));
    let baseline = problem.baseline(1).filter(is_allowed);
    let ways = problem.results().enumerate().map(|(result, bytes)| {
        let own = cone(circuit, circuit.outputs[result]);
        let others = trees.shortest(bytes, own.nodes.len());
        // A constant may cost less than the copies that it spares.
        let plain = baseline.as_ref().map(|baseline| cone(baseline, baseline.outputs[result]));
        [own].into_iter().chain(others).chain(trees.select(bytes)).chain(plain).collect()
    });
    let mut climb = Climb { question, ways: ways.collect(), trials: TRIALS };
    let best = climb.run();
    let cost = |circuit| question.cost(circuit).by(problem.objective());
    (cost(&best) < cost(circuit) && problem.replay(&best).is_ok()).then_some(best)
}

/// Whether [`refit`] has anything to try.
pub fn may_refit(question: &Question, circuit: &Circuit) -> bool {
    let problem = question.problem();
    problem.objective() != Objective::Ops
        && !problem.is_wide()
        && !problem.is_scalable()
        && problem.run_time().is_none()
        && circuit.ops() <= MAX_OPS
        && question.copies(circuit) > 0
}

/// How one result is made.
#[derive(Clone, Copy)]
struct Choice {
    result: usize,
    way: usize,
    /// How many of its steps run before any result is finished, while the sources are intact.
    early: usize,
}

struct Climb<'a> {
    question: &'a Question,
    /// The programs for each result, its present one first.
    ways: Vec<Vec<Circuit>>,
    trials: usize,
}

impl Climb<'_> {
    fn assemble(&self, sequence: &[Choice]) -> Circuit {
        let mut whole =
            Circuit { nodes: Vec::new(), outputs: vec![Value::Input(0); sequence.len()] };
        for choice in sequence {
            append(&mut whole, &self.ways[choice.result][choice.way], choice.early);
        }
        for choice in sequence {
            let value = append(&mut whole, &self.ways[choice.result][choice.way], usize::MAX);
            whole.outputs[choice.result] = value.expect("every step was added");
        }
        whole
    }

    fn rank(&self, sequence: &[Choice]) -> impl Ord + Copy + use<> {
        let (problem, cost) =
            (self.question.problem(), self.question.cost(&self.assemble(sequence)));
        (!cost.within(problem.limits()), cost.rank(problem.objective()))
    }

    /// The sequences that differ in how, or in when, one result is made.
    fn neighbours(&self, sequence: &[Choice], result: usize) -> Vec<Vec<Choice>> {
        let others: Vec<Choice> =
            sequence.iter().copied().filter(|choice| choice.result != result).collect();
        let at = sequence.iter().take_while(|choice| choice.result != result).count();
        let mut sequences = Vec::new();
        for (way, circuit) in self.ways[result].iter().enumerate() {
            let mut timings = vec![
                (at, 0),
                (others.len(), 0),
                (others.len(), circuit.nodes.len().saturating_sub(1)),
            ];
            if way == sequence[at].way {
                timings.extend(
                    (0..sequence.len())
                        .flat_map(|at| (0..circuit.nodes.len()).map(move |early| (at, early))),
                );
            }
            timings.sort_unstable();
            timings.dedup();
            for (at, early) in timings {
                sequences.push(
                    [&others[..at], &[Choice { result, way, early }], &others[at..]].concat(),
                );
            }
        }
        sequences
    }

    /// Improves one result after another, until none improves or the trials are spent.
    fn run(&mut self) -> Circuit {
        let results = self.ways.len();
        let mut sequence: Vec<_> =
            (0..results).map(|result| Choice { result, way: 0, early: 0 }).collect();
        let (mut rank, mut settled) = (self.rank(&sequence), 0);
        for result in (0..results).cycle() {
            if settled == results {
                break;
            }
            settled += 1;
            for neighbour in self.neighbours(&sequence, result).into_iter().take(self.trials) {
                self.trials -= 1;
                let other = self.rank(&neighbour);
                if other < rank {
                    (sequence, rank, settled) = (neighbour, other, 1);
                }
            }
        }
        self.assemble(&sequence)
    }
}
