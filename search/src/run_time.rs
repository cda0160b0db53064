//! Problems with run-time operands: fixed recipes, between stages that are searched as usual.

use std::collections::HashMap;

use lanewright_ir::{Circuit, Cost, Effort, Problem};

use crate::options::{Options, Outcome, Search, Standing};

/// Tries every layout of the operands at quick effort, and then the best at the effort asked for.
pub(crate) fn search(problem: &Problem, options: &Options, search: Search) -> Outcome {
    let (objective, lower_bound) = (problem.objective(), problem.run_time_bound());
    let mut efforts = vec![Effort::Quick, options.effort];
    efforts.dedup();
    let mut best: Option<(usize, Circuit, Cost)> = None;
    let (mut completed, mut work, mut standing) = (None, 0, None);
    for effort in efforts {
        let options_of_stage = Options { effort, progress: &|_| (), ..*options };
        let mut stages = HashMap::new();
        let mut solver = |stage: &Problem| {
            let solved = stages.entry(stage.clone());
            solved.or_insert_with(|| solve(search, stage, &options_of_stage, &mut work)).clone()
        };
        let layouts = best.as_ref().map_or(0..problem.run_time_layouts(), |it| it.0..it.0 + 1);
        let built = layouts.filter_map(|layout| {
            let circuit = problem.run_time_circuit(layout, &mut solver)?;
            circuit.nodes.iter().all(|node| problem.instructions().has(&node.op)).then_some(())?;
            problem.polish(&circuit).map(|(circuit, cost)| (layout, circuit, cost))
        });
        best = best.into_iter().chain(built).min_by_key(|(_, _, cost)| cost.rank(objective));
        // Stages that are each the cheapest can join into a dearer whole than the shortest do.
        let shortest =
            problem.by_ops().and_then(|plain| solve(search, &plain, &options_of_stage, &mut work));
        let stopped = (options.stop)();
        if !stopped {
            completed = Some(effort);
        }
        let own = best.clone().map(|(_, circuit, cost)| (cost, circuit));
        let others = standing.map(|earlier: Standing| earlier.best).into_iter().chain(shortest);
        let others = others.map(|circuit| (problem.cost(&circuit), circuit));
        let cheapest = own.into_iter().chain(others).min_by_key(|(cost, _)| cost.rank(objective));
        standing = cheapest.map(|(cost, best)| Standing {
            best,
            cost: cost.by(objective),
            lower_bound,
            completed,
            work,
        });
        standing.iter().for_each(options.progress);
        if stopped {
            break;
        }
    }
    standing.map_or(Outcome::NotFound { completed }, Outcome::Found)
}

fn solve(search: Search, stage: &Problem, options: &Options, work: &mut u64) -> Option<Circuit> {
    if stage.is_wide() {
        return stage.constructed();
    }
    let Outcome::Found(found) = search(stage, options) else { return None };
    *work += found.work;
    Some(found.best)
}
