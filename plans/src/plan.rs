//! What every kind of request says about how it may be answered.

use lanewright_ir::{Cost, Effort, Problem, Question, RequestError};

use crate::draft::Draft;
use crate::wide::Tiling;

/// The ways to answer one request, and what holds for all of them.
pub trait Plan: Send + Sync {
    /// The request as it was asked, in flat form.
    fn question(&self) -> &Question;

    /// The ways worth trying. The first is the request as it stands.
    fn drafts(&self) -> Vec<Draft>;

    /// Those that an answer may follow if it gives its lanes in that order.
    fn drafts_in(&self, order: Option<&[Vec<usize>]>) -> Result<Vec<Draft>, RequestError> {
        match order {
            None => Ok(self.drafts()),
            Some(_) => Err(RequestError::invalid("order", "the request's order is fixed")),
        }
    }

    /// The question that a caller's own flat program is to be judged by, if the program decides that.
    fn question_of(&self, _: &lanewright_ir::Program) -> Option<Question> {
        None
    }

    /// Whether its only draft is its own question.
    fn is_direct(&self) -> bool {
        false
    }

    /// Whether every answer follows one of its drafts, each of which has one part. What is proven
    /// of all those parts then holds for the request.
    fn is_exhaustive(&self) -> bool;

    /// No answer costs less by the objective. It takes no search.
    fn lower_bound(&self) -> u32;

    fn baseline_cost(&self) -> Cost {
        self.question().baseline_cost()
    }

    /// Requests with the same text here can share programs and bounds. Lockfiles hold it.
    fn identity(&self) -> String;

    /// Problems that each fit one search, with their efforts. Once they are cached, the request is
    /// answered with no search.
    fn searches(&self, effort: Effort) -> Vec<(Problem, Effort)> {
        let mut searches = Vec::new();
        for draft in self.drafts() {
            for (part, effort) in draft.parts().into_iter().zip(draft.efforts(effort)) {
                let shortest = part.problem().by_ops().filter(|_| draft.is_joined());
                let problems = [part.problem()].into_iter().chain(&shortest);
                searches.extend(problems.flat_map(|problem| tiles(problem, effort)));
            }
        }
        searches
    }
}

fn tiles(problem: &Problem, effort: Effort) -> Vec<(Problem, Effort)> {
    if !problem.is_wide() {
        return vec![(problem.clone(), effort)];
    }
    let tiling = Tiling::new(problem, effort);
    let tiles = tiling.tiles().iter().zip(tiling.efforts());
    tiles.filter_map(|(tile, &effort)| Some((tile.clone(), effort?))).collect()
}
