//! `on_miss: baseline`: a proven program for a caller that forbids searching.

use std::sync::Arc;

use lanewright_ir::{Circuit, Problem};

use crate::store::Claims;
use crate::{Engine, Error, Solution, Solved, blocking};

impl Engine {
    /// The baseline, or the first program in hand if the request rules the baseline out.
    /// It claims no bound and is never stored, so the problem stays a miss.
    pub(crate) async fn baseline(
        &self,
        problem: &Problem,
        lane_bytes: usize,
    ) -> Result<Solved, Error> {
        let lowered = problem.clone();
        let (circuit, cost) = match blocking(move || allowed_baseline(&lowered, lane_bytes)).await?
        {
            Some(baseline) => baseline,
            None => self.first_program(problem).await.map(|first| (first.best, first.cost))?,
        };
        let proven = self.prove(problem, &circuit).await?;
        let solution = Arc::new(Solution::proven(problem, &proven, cost, Claims::default()));
        Ok(Solved { complete: solution.is_optimal(), solution, cached: false })
    }
}

/// The baseline and its cost by the problem's objective.
fn allowed_baseline(problem: &Problem, lane_bytes: usize) -> Option<(Circuit, u32)> {
    let circuit = problem.baseline(lane_bytes)?;
    let has_instructions = circuit.nodes.iter().all(|node| problem.instructions().has(&node.op));
    let cost = has_instructions.then(|| problem.cost(&circuit))?;
    cost.within(problem.limits()).then(|| (circuit, cost.by(problem.objective())))
}
