//! A request that leaves the order of its lanes open: each promising order is solved like any
//! other question, and the cheapest is the answer.

use std::sync::Arc;

use lanewright_isa::{Arrangement, Effort, Freedom, Question, Request};

use super::{Answer, Caller, Engine, Solution, Solved, Terms, blocking};
use crate::{Error, ErrorCode};

/// How many of the best orders at quick effort get the request's own, beside the order given.
const FINALISTS: usize = 2;

/// The orders to try, and what holds for all that are allowed.
struct Field {
    arrangements: Vec<Arrangement>,
    lower_bound: u32,
    exhausted: bool,
}

impl Engine {
    pub(super) async fn answer_in_any_order(
        &self,
        request: Request,
        question: Question,
        terms: Terms,
        caller: &Caller,
    ) -> Result<Answer, Error> {
        let job = move || Field::new(&request, &question).map(|field| (request, question, field));
        let (request, question, field) = self.0.tilers.run(job).await??;
        let mut trial = Trial::new(self, &field, terms, caller);
        trial.run(0..field.arrangements.len(), Effort::Quick).await?;
        let finalists = trial.ranking().into_iter().take(FINALISTS).chain([0]);
        trial.run(Vec::from_iter(finalists), terms.effort).await?;
        let (winner, solved) = trial.verdict()?;
        let Arrangement { lanes, question: arranged, .. } = field.arrangements[winner].clone();
        blocking(move || {
            let mut answer = Answer::render(&request, &arranged, &solved)?;
            (answer.order, answer.shape) = (Some(lanes), question.shape());
            answer.baseline = Some(question.baseline_cost());
            Ok(answer)
        })
        .await?
    }
}

impl Field {
    fn new(request: &Request, question: &Question) -> Result<Self, Error> {
        let freedom = Freedom::new(request, question)?;
        Ok(Self {
            arrangements: freedom.arrangements(),
            lower_bound: question.problem().cost_floor(freedom.counted_bound()),
            exhausted: freedom.is_exhausted(),
        })
    }
}

struct Trial<'a> {
    engine: &'a Engine,
    field: &'a Field,
    terms: Terms,
    caller: Caller,
    /// The latest solution of each arrangement.
    solved: Vec<Option<Solved>>,
    /// Why the first that has none has none.
    failure: Option<Error>,
    cached: bool,
    complete: bool,
}

impl<'a> Trial<'a> {
    fn new(engine: &'a Engine, field: &'a Field, terms: Terms, caller: &Caller) -> Self {
        let (solved, caller) = (vec![None; field.arrangements.len()], caller.unwatched());
        Self { engine, field, terms, caller, solved, failure: None, cached: true, complete: true }
    }

    async fn run(
        &mut self,
        entrants: impl IntoIterator<Item = usize>,
        effort: Effort,
    ) -> Result<(), Error> {
        for entrant in entrants {
            let best = self.solutions().map(|(_, solution)| solution.cost).min();
            let settled = |solved: &Solved| solved.solution.satisfies(effort);
            if best == Some(self.field.lower_bound) {
                break;
            } else if self.solved[entrant].as_ref().is_some_and(settled) {
                continue;
            } else if best.is_some() && self.engine.is_late(self.terms) {
                self.complete = false;
                break;
            }
            let problem = self.field.arrangements[entrant].question.problem();
            match self.engine.solve(problem, Terms { effort, ..self.terms }, &self.caller).await {
                Ok(solved) => {
                    self.cached &= solved.cached;
                    self.complete &= solved.complete;
                    self.solved[entrant] = Some(solved);
                }
                Err(error)
                    if matches!(error.code, ErrorCode::Infeasible | ErrorCode::CacheMiss) =>
                {
                    self.failure.get_or_insert(error);
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn solutions(&self) -> impl Iterator<Item = (usize, &Solution)> {
        let solved = self.solved.iter().enumerate();
        solved.filter_map(|(entrant, solved)| Some((entrant, &*solved.as_ref()?.solution)))
    }

    /// The cheapest first, and among equals the earliest.
    fn ranking(&self) -> Vec<usize> {
        let mut solutions = Vec::from_iter(self.solutions());
        solutions.sort_by_key(|(_, solution)| solution.cost);
        solutions.into_iter().map(|(entrant, _)| entrant).collect()
    }

    /// One order's bound says nothing of another's, unless every order has one.
    fn lower_bound(&self) -> u32 {
        let each = |solved: &Option<Solved>| solved.as_ref().map(|s| s.solution.claims.lower_bound);
        let least = self.solved.iter().map(each).min().flatten().filter(|_| self.field.exhausted);
        self.field.lower_bound.max(least.unwrap_or(0))
    }

    fn verdict(self) -> Result<(usize, Solved), Error> {
        let Some((winner, best)) = self.solutions().min_by_key(|(_, solution)| solution.cost)
        else {
            return Err(self.failure.expect("the first order is always tried"));
        };
        let mut solution = Solution { stored: false, ..best.clone() };
        solution.claims.lower_bound = self.lower_bound();
        solution.claims.completed = self.complete.then_some(self.terms.effort);
        let complete = solution.satisfies(self.terms.effort);
        Ok((winner, Solved { solution: Arc::new(solution), cached: self.cached, complete }))
    }
}
