//! One program for every vector length.
//!
//! Each length is searched on its own. A bound at any length bounds them all, and a program found
//! at one is kept, whole or result by result, where it turns out to be right at the others.

use lanewright_ir::{Circuit, Problem};

use crate::campaign;
use crate::cones::{append, cone};
use crate::options::{Options, Outcome, Standing};

pub(crate) fn search(problem: &Problem, options: &Options) -> Outcome {
    let mut best =
        [8, 4, 2, 1].into_iter().find_map(|bytes| usable(problem, &problem.baseline(bytes)?));
    let (mut lower_bound, mut completed, mut work) = (0, Some(options.effort), 0);
    let report = |best: &Option<(Circuit, u32)>, lower_bound, completed, work| {
        let (best, cost) = best.clone()?;
        let standing = Standing { best, cost, lower_bound, completed, work };
        (options.progress)(&standing);
        Some(standing)
    };
    // The longest goes first, since a program is least likely to suit it by accident.
    for length in problem.longer().iter().rev().chain([&problem.shortest()]) {
        if report(&best, lower_bound, None, work).is_some_and(|known| known.cost == lower_bound) {
            break;
        }
        match campaign::run(length, &Options { progress: &|_| (), ..*options }) {
            Outcome::Found(found) => {
                let rank =
                    |(circuit, _): &(Circuit, u32)| problem.cost(circuit).rank(problem.objective());
                best = best.into_iter().chain(usable(problem, &found.best)).min_by_key(rank);
                for result in 0..found.best.outputs.len() {
                    let mixed =
                        best.as_ref().map(|(best, _)| with_result(best, &found.best, result));
                    let mixed = mixed.and_then(|mixed| usable(problem, &mixed));
                    best = best.into_iter().chain(mixed).min_by_key(rank);
                }
                lower_bound = lower_bound.max(found.lower_bound);
                (completed, work) = (completed.min(found.completed), work + found.work);
            }
            Outcome::NotFound { completed: reached } => completed = completed.min(reached),
            infeasible @ Outcome::Infeasible(_) => return infeasible,
        }
    }
    report(&best, lower_bound, completed, work)
        .map_or(Outcome::NotFound { completed }, Outcome::Found)
}

/// The circuit, with one result made as `other` makes it.
fn with_result(circuit: &Circuit, other: &Circuit, result: usize) -> Circuit {
    let (mut mixed, part) = (circuit.clone(), cone(other, other.outputs[result]));
    mixed.outputs[result] = append(&mut mixed, &part, usize::MAX).expect("every step was added");
    mixed
}

/// The circuit, polished, and its cost, if it is right at every length and within the limits.
fn usable(problem: &Problem, circuit: &Circuit) -> Option<(Circuit, u32)> {
    problem.circuit(&problem.program(circuit)).ok()?;
    problem.replay(circuit).ok()?;
    let (circuit, cost) = problem.polish(circuit)?;
    Some((circuit, cost.by(problem.objective())))
}
