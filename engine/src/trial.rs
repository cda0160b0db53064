//! Solves the drafts of a plan, and picks the cheapest.
//!
//! Where there is a choice, each draft gets a quick search first. Then the best few, and the
//! request as it stands, get the request's own effort.

use std::sync::Arc;

use lanewright_ir::{Effort, Objective};
use lanewright_plans::{Draft, Plan};
use lanewright_request::CacheUse;

use crate::entrant::Entrant;
use crate::solution::Solution;
use crate::terms::Terms;
use crate::{Caller, Engine, Error, ErrorCode, Progress};

/// How many of the best drafts at quick effort get the request's own, beside the first.
const FINALISTS: usize = 2;

/// A plan's drafts, and what holds for all of them.
pub(crate) struct Field {
    drafts: Vec<Arc<Draft>>,
    objective: Objective,
    lower_bound: u32,
    is_exhaustive: bool,
    is_direct: bool,
}

/// The best entrant, whose `cached` and `complete` speak for the whole trial.
pub(crate) struct Winner {
    pub entrant: Entrant,
    pub lower_bound: u32,
    /// The highest effort that has been searched to its end.
    pub completed: Option<Effort>,
}

struct Trial<'a> {
    engine: &'a Engine,
    field: &'a Field,
    terms: Terms,
    caller: &'a Caller,
    /// The latest outcome of each draft that has been tried.
    outcomes: Vec<Option<Result<Entrant, Error>>>,
    cached: bool,
    complete: bool,
}

impl Field {
    pub fn new(plan: &dyn Plan) -> Self {
        Self {
            drafts: plan.drafts().into_iter().map(Arc::new).collect(),
            objective: plan.question().problem().objective(),
            lower_bound: plan.lower_bound(),
            is_exhaustive: plan.is_exhaustive(),
            is_direct: plan.is_direct(),
        }
    }

    /// Whether one search answers it, whose progress is then the request's.
    fn is_one_search(&self) -> bool {
        self.is_direct && !self.drafts[0].is_joined()
    }
}

impl From<Entrant> for Winner {
    /// For a draft that is its request's only one, and has one part.
    fn from(entrant: Entrant) -> Self {
        let claims = entrant.parts[0].claims;
        Self { entrant, lower_bound: claims.lower_bound, completed: claims.completed }
    }
}

impl Engine {
    /// Also gives the store's row, if the answer depends on nothing else.
    pub(crate) async fn hold_trial(
        &self,
        field: &Field,
        terms: Terms,
        caller: &Caller,
    ) -> Result<(Winner, Option<Arc<Solution>>), Error> {
        let outcomes = vec![None; field.drafts.len()];
        let mut trial =
            Trial { engine: self, field, terms, caller, outcomes, cached: true, complete: true };
        if field.is_one_search() {
            return trial.run_one_search().await;
        }
        if field.drafts.len() > 1 || caller.is_watching() && terms.effort > Effort::Quick {
            trial.run(0..field.drafts.len(), Effort::Quick).await?;
        }
        trial.run(trial.finalists(), terms.effort).await?;
        Ok((trial.winner()?, None))
    }
}

impl Trial<'_> {
    async fn run_one_search(self) -> Result<(Winner, Option<Arc<Solution>>), Error> {
        let entrant = self.engine.enter(&self.field.drafts[0], self.terms, self.caller).await?;
        let row = Some(entrant.parts[0].clone()).filter(|row| row.stored);
        Ok((self.engine.refit(entrant, self.terms).await?.into(), row))
    }

    async fn run(
        &mut self,
        drafts: impl IntoIterator<Item = usize>,
        effort: Effort,
    ) -> Result<(), Error> {
        let (terms, caller) = (Terms { effort, ..self.terms }, self.caller.unwatched());
        for number in drafts {
            let (draft, earlier) = (&self.field.drafts[number], self.entrant(number));
            if let Some(&(_, best)) = self.ranking().first() {
                let meets_bound = best.cost.by(self.field.objective) == self.field.lower_bound;
                if meets_bound && (effort > Effort::Quick || !best.draft.has_blemish(best.cost)) {
                    break;
                } else if earlier.map_or(draft.is_last_resort, |it| it.satisfies(effort)) {
                    continue;
                } else if self.engine.is_late(terms) {
                    self.complete &= meets_bound;
                    break;
                }
            }
            let outcome = match self.engine.enter(draft, terms, &caller).await {
                Ok(entrant) => self.engine.refit(entrant, terms).await,
                failed => failed,
            };
            self.record(number, outcome)?;
            if let Some(&(_, best)) = self.ranking().first() {
                let (cost, lower_bound) = (best.cost.by(self.field.objective), self.lower_bound());
                let completed = self.complete.then_some(Effort::Quick);
                self.caller.report(Progress { cost, lower_bound, completed });
            }
        }
        Ok(())
    }

    /// Fails only for a fault that another draft would meet as well.
    fn record(&mut self, number: usize, outcome: Result<Entrant, Error>) -> Result<(), Error> {
        use ErrorCode::{CacheMiss, Infeasible, Interrupted, Unauthorized};
        match &outcome {
            Ok(entrant) => {
                self.cached &= entrant.cached;
                self.complete &= entrant.complete;
            }
            Err(error) if matches!(error.code, Infeasible | CacheMiss | Unauthorized) => {}
            Err(error) if error.code == Interrupted && !self.ranking().is_empty() => {
                self.complete = false;
            }
            Err(error) => return Err(error.clone()),
        }
        // A search that was cut short may not have caught up with the quick one.
        let cost = |entrant: &Entrant| entrant.cost.by(self.field.objective);
        let supersedes =
            |earlier| outcome.as_ref().is_ok_and(|new| new.complete || cost(new) <= cost(earlier));
        if self.entrant(number).is_none_or(supersedes) {
            self.outcomes[number] = Some(outcome);
        }
        Ok(())
    }

    fn entrant(&self, number: usize) -> Option<&Entrant> {
        self.outcomes[number].as_ref()?.as_ref().ok()
    }

    /// The cheapest first, and among equals the earliest.
    fn ranking(&self) -> Vec<(usize, &Entrant)> {
        let entrants = (0..self.outcomes.len()).filter_map(|n| Some((n, self.entrant(n)?)));
        let mut ranking = Vec::from_iter(entrants);
        ranking.sort_by_key(|(_, it)| it.draft.rank(it.cost, self.field.objective));
        ranking
    }

    fn finalists(&self) -> Vec<usize> {
        let best = self.ranking().into_iter().take(FINALISTS).map(|(number, _)| number);
        let mut finalists = Vec::from_iter(best);
        if !finalists.contains(&0)
            && (self.outcomes[0].is_none() || self.terms.effort > Effort::Quick)
        {
            finalists.push(0);
        }
        finalists
    }

    /// One draft's bound says nothing of another's, unless every possible draft has one.
    fn lower_bound(&self) -> u32 {
        let bound = |number| Some(self.entrant(number)?.parts[0].claims.lower_bound);
        let least = (0..self.outcomes.len()).map(bound).min().flatten();
        self.field.lower_bound.max(least.filter(|_| self.field.is_exhaustive).unwrap_or(0))
    }

    fn winner(self) -> Result<Winner, Error> {
        let Some(&(_, best)) = self.ranking().first() else { return Err(self.failure()) };
        let (mut entrant, lower_bound) = (best.clone(), self.lower_bound());
        // Where nothing may be searched, the drafts that lost have cost the caller nothing.
        if self.terms.cache != CacheUse::Only {
            (entrant.cached, entrant.complete) = (self.cached, self.complete);
        }
        let completed = entrant.complete.then_some(self.terms.effort);
        entrant.complete |= entrant.cost.by(self.field.objective) == lower_bound;
        Ok(Winner { entrant, lower_bound, completed })
    }

    /// Why no draft has a program. One that was not searched may yet have one.
    fn failure(&self) -> Error {
        let errors = || self.outcomes.iter().map(|it| it.as_ref()?.as_ref().err());
        let first = errors().flatten().min_by_key(|error| error.code == ErrorCode::Infeasible);
        let first = first.expect("the first draft is always tried");
        let is_proven = errors().all(|error| error.is_some_and(|it| it.proven == Some(true)));
        if first.proven != Some(true) || is_proven && self.field.is_exhaustive {
            return first.clone();
        }
        let detail = "no program was found, though one may exist; in the first way that was tried,";
        Error::infeasible(format!("{detail} {}", first.detail), false)
    }
}
