//! Problems whose sources are on two carriers.

use lanewright_ir::{Objective, Problem};

use crate::options::{Options, Outcome, Search, Standing};

/// Any program for the problem becomes one for `unmixed` by one conversion of each vector source,
/// so the bound falls by that much.
pub(crate) fn search(
    problem: &Problem,
    unmixed: &Problem,
    options: &Options,
    search: Search,
) -> Outcome {
    let plain = Problem { objective: Objective::Ops, ..unmixed.clone() };
    let standing = |found: &Standing| {
        let circuit = problem
            .mixed(&found.best)
            .filter(|it| it.nodes.iter().all(|node| problem.instructions().has(&node.op)))?;
        let (best, cost) = problem.polish(&circuit)?;
        let ops_bound = found.lower_bound.saturating_sub(problem.vector_sources.len() as u32);
        let lower_bound = if problem.objective() == Objective::Ops { ops_bound } else { 0 };
        Some(Standing { best, cost: cost.by(problem.objective()), lower_bound, ..*found })
    };
    let progress = |found: &Standing| standing(found).iter().for_each(options.progress);
    match search(&plain, &Options { progress: &progress, ..*options }) {
        Outcome::Found(found) => standing(&found)
            .map_or(Outcome::NotFound { completed: found.completed }, Outcome::Found),
        Outcome::Infeasible(_) => Outcome::NotFound { completed: Some(options.effort) },
        not_found => not_found,
    }
}
