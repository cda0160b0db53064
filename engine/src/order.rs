//! A request that leaves the order of its lanes open: each promising order is solved like any
//! other question, and the cheapest is the answer.

use std::sync::Arc;

use lanewright_ir::{Cost, Effort, Objective, Question};
use lanewright_plans::{Arrangement, Freedom};
use lanewright_request::Request;

use crate::{Answer, Caller, Engine, Error, ErrorCode, Solution, Solved, Terms, blocking};

/// How many of the best orders at quick effort get the request's own, beside the order given.
const FINALISTS: usize = 2;

/// The orders to try, and what holds for all that are allowed.
struct Field {
    arrangements: Vec<Arrangement>,
    lower_bound: u32,
    exhausted: bool,
}

impl Engine {
    pub(crate) async fn answer_in_any_order(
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
        trial.run(trial.finalists(), terms.effort).await?;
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
            lower_bound: freedom.lower_bound(),
            exhausted: freedom.is_exhausted(),
        })
    }
}

struct Trial<'a> {
    engine: &'a Engine,
    field: &'a Field,
    terms: Terms,
    caller: Caller,
    /// The latest solution of each arrangement, and its cost to the caller.
    solved: Vec<Option<(Solved, Cost)>>,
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
            let best = self.ranking().first().map(|&(_, _, cost)| cost);
            let settled = |(solved, _): &(Solved, _)| solved.solution.satisfies(effort);
            if best.is_some_and(|best| self.is_unbeatable(best, effort)) {
                break;
            } else if self.solved[entrant].as_ref().is_some_and(settled) {
                continue;
            } else if best.is_some() && self.engine.is_late(self.terms) {
                self.complete &= best.is_some_and(|best| self.meets_bound(best));
                break;
            }
            let question = &self.field.arrangements[entrant].question;
            let terms = Terms { effort, ..self.terms };
            match self.engine.solve_question(question, terms, &self.caller).await {
                Ok(solved) => {
                    let solved = self.engine.refit(question, &solved).await?;
                    self.cached &= solved.cached;
                    self.complete &= solved.complete;
                    let (question, solution) = (question.clone(), solved.solution.clone());
                    let cost = blocking(move || question.cost(&solution.circuit)).await?;
                    self.solved[entrant] = Some((solved, cost));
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

    fn objective(&self) -> Objective {
        self.field.arrangements[0].question.problem().objective()
    }

    fn meets_bound(&self, cost: Cost) -> bool {
        cost.by(self.objective()) == self.field.lower_bound
    }

    /// Another order may be as short and need no table, which is worth a quick search.
    fn is_unbeatable(&self, cost: Cost, effort: Effort) -> bool {
        self.meets_bound(cost) && (cost.constants == 0 || effort > Effort::Quick)
    }

    /// The cheapest first, and among equals the earliest.
    fn ranking(&self) -> Vec<(usize, &Solved, Cost)> {
        let entrants = self.solved.iter().zip(0..);
        let mut ranking =
            Vec::from_iter(entrants.filter_map(|(s, n)| s.as_ref().map(|(s, cost)| (n, s, *cost))));
        ranking.sort_by_key(|(_, _, cost)| cost.rank(self.objective()));
        ranking
    }

    /// The best so far, and the order given.
    fn finalists(&self) -> Vec<usize> {
        let best = self.ranking().into_iter().take(FINALISTS).map(|(entrant, ..)| entrant);
        best.chain([0]).collect()
    }

    /// One order's bound says nothing of another's, unless every order has one.
    fn lower_bound(&self) -> u32 {
        let bounds = self.solved.iter().map(|s| Some(s.as_ref()?.0.solution.claims.lower_bound));
        let least = bounds.min().flatten().filter(|_| self.field.exhausted);
        self.field.lower_bound.max(least.unwrap_or(0))
    }

    fn verdict(self) -> Result<(usize, Solved), Error> {
        let Some(&(winner, best, _)) = self.ranking().first() else {
            return Err(self.failure.expect("the first order is always tried"));
        };
        let mut solution = Solution { stored: false, ..Solution::clone(&best.solution) };
        solution.claims.lower_bound = self.lower_bound();
        solution.claims.completed = self.complete.then_some(self.terms.effort);
        let complete = solution.satisfies(self.terms.effort);
        Ok((winner, Solved { solution: Arc::new(solution), cached: self.cached, complete }))
    }
}
