//! Trades a solution for one that suits the caller's registers better. The store never sees it.

use std::sync::Arc;

use lanewright_ir::Question;

use crate::{Engine, Error, Solution, Solved, blocking};

impl Engine {
    pub(crate) async fn refit(
        &self,
        question: &Question,
        solved: &Solved,
    ) -> Result<Solved, Error> {
        let (problem, known) = (question.problem(), solved.solution.clone());
        // A caller that would not wait for a search does not wait for this either.
        if !solved.complete || !lanewright_search::may_refit(question, &known.circuit) {
            return Ok(solved.clone());
        }
        let (asked, claims) = (question.clone(), known.claims);
        let Some(circuit) =
            blocking(move || lanewright_search::refit(&asked, &known.circuit)).await?
        else {
            return Ok(solved.clone());
        };
        let proven = self.prove(problem, &circuit).await?;
        let cost = problem.cost(&circuit).by(problem.objective());
        Ok(Solved {
            solution: Arc::new(Solution::proven(problem, &proven, cost, claims)),
            ..*solved
        })
    }
}
