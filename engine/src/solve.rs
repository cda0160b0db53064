//! From a canonical problem to a proven solution: the cache if it will do, else a search.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use lanewright_ir::{Effort, Problem, Question};
use lanewright_request::{CacheUse, OnMiss, Request};
use lanewright_search::Standing;
use tokio::time::Instant;

use crate::flight::Plan;
use crate::overtime::within_grace;
use crate::pool::Pool;
use crate::store::Claims;
use crate::{Caller, Engine, Error, ErrorCode, Solution, Solved};

/// How long a stalled store may hold up a caller whose deadline has passed.
const LOOKUP_GRACE: Duration = Duration::from_millis(500);

/// What a request says about how to solve its problem.
#[derive(Clone, Copy, Debug)]
pub struct Terms {
    pub effort: Effort,
    pub cache: CacheUse,
    pub deadline: Option<Instant>,
    /// The caller's lane width, if it takes the baseline in place of a miss.
    pub baseline_lane_bytes: Option<usize>,
}

impl Terms {
    /// The deadline counts from now.
    pub fn of(request: &Request, question: &Question) -> Self {
        let after = |ms| Instant::now().checked_add(Duration::from_millis(ms));
        let deadline = request.deadline_ms.and_then(after);
        let lane_bytes = question.target().lane_bytes(question.element());
        let baseline_lane_bytes = (request.on_miss == OnMiss::Baseline).then_some(lane_bytes);
        Self { effort: request.effort, cache: request.cache, deadline, baseline_lane_bytes }
    }

    async fn expiry(&self) {
        match self.deadline {
            Some(deadline) => tokio::time::sleep_until(deadline).await,
            None => std::future::pending().await,
        }
    }
}

impl Engine {
    /// Dropping the future leaves the search, which stops unless others are waiting for it.
    pub async fn solve(
        &self,
        problem: &Problem,
        terms: Terms,
        caller: &Caller,
    ) -> Result<Solved, Error> {
        if problem.is_wide() {
            self.solve_wide(problem, terms, caller).await
        } else {
            self.solve_whole(problem, terms, caller).await
        }
    }

    /// Whether the caller is due the best answer so far.
    pub(crate) fn is_late(&self, terms: Terms) -> bool {
        self.0.draining.is_cancelled() || terms.deadline.is_some_and(|due| due <= Instant::now())
    }

    /// Runs one stage of a request, which fails if it goes on for long once the caller is late.
    pub(crate) async fn in_time<T>(
        &self,
        terms: Terms,
        stage: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        within_grace(async { _ = self.0.draining.run_until_cancelled(terms.expiry()).await }, stage)
            .await
    }

    /// For a problem that one search takes.
    pub(crate) async fn solve_whole(
        &self,
        problem: &Problem,
        terms: Terms,
        caller: &Caller,
    ) -> Result<Solved, Error> {
        let plan = Plan {
            key: problem.key(),
            effort: terms.effort,
            keep: terms.cache != CacheUse::Bypass,
        };
        let known =
            if plan.keep { self.consult(plan, problem, terms, caller).await? } else { None };
        let only = terms.cache == CacheUse::Only;
        if let Some(hit) = known.clone().filter(|known| only || known.satisfies(terms.effort)) {
            count_hit();
            return Ok(Solved::cached(hit));
        }
        metrics::counter!("lanewright_cache_misses_total").increment(plan.keep.into());
        if only && let Some(lane_bytes) = terms.baseline_lane_bytes {
            return self.in_time(terms, self.baseline(problem, lane_bytes)).await;
        }
        if only {
            let detail = format!("no answer is stored under {}, and `cache` is `only`", plan.key);
            return Err(Error::new(ErrorCode::CacheMiss, detail).at("cache"));
        }
        caller.check_may_search()?;

        let flight = caller.held.join(plan, || self.join(plan, problem));
        // A deadline that passes in the queue would leave nothing better than the baseline.
        let needs_stand_in = terms.deadline.is_some() && known.is_none() && flight.best().is_none();
        let stand_in = (needs_stand_in && self.quick_overtakes(terms.effort))
            .then(|| self.join(Plan { effort: Effort::Quick, ..plan }, problem));
        tokio::select! {
            biased;
            result = flight.result(caller) => return no_worse_than(known, result, terms.effort),
            () = terms.expiry() => {}
            () = self.0.draining.cancelled() => {}
        }
        let standings = [Some(flight), stand_in].into_iter().filter_map(|flight| flight?.best());
        let best = standings.min_by_key(|best| (best.cost, Reverse(best.lower_bound)));
        caller.held.release(plan);
        let best = self.in_time(terms, self.best_so_far(problem, best, known)).await?;
        Ok(Solved::searched(best, terms.effort))
    }

    /// Whether a search at that effort has to queue, while a quick one would delay nobody.
    fn quick_overtakes(&self, effort: Effort) -> bool {
        let is_full = |effort| self.0.searchers.get(&effort).is_some_and(Pool::is_full);
        is_full(effort) && !is_full(Effort::Quick)
    }

    /// A store that fails or stalls is a miss, unless the caller takes nothing but a hit.
    async fn consult(
        &self,
        plan: Plan,
        problem: &Problem,
        terms: Terms,
        caller: &Caller,
    ) -> Result<Option<Arc<Solution>>, Error> {
        if caller.may_search() {
            self.note_request(plan.key, problem);
        }
        let lookup = self.look_up(plan.key, problem, terms.effort);
        if terms.cache == CacheUse::Only && terms.baseline_lane_bytes.is_none() {
            return lookup.await;
        }
        let too_late = async {
            terms.expiry().await;
            tokio::time::sleep(LOOKUP_GRACE).await;
        };
        tokio::select! {
            known = lookup => Ok(known.unwrap_or_default()),
            () = too_late => Ok(None),
        }
    }

    /// The better of an unfinished search's program and a row from a lower effort.
    async fn best_so_far(
        &self,
        problem: &Problem,
        found: Option<Standing>,
        known: Option<Arc<Solution>>,
    ) -> Result<Arc<Solution>, Error> {
        let standing = match (found, &known) {
            (Some(found), Some(known)) if known.cost <= found.cost => return Ok(known.clone()),
            (Some(found), _) => found,
            (None, Some(known)) => return Ok(known.clone()),
            (None, None) => self.first_program(problem).await?,
        };
        let proven = self.prove(problem, &standing.best).await?;
        let mut claims = Claims::from(&standing);
        claims.lower_bound = claims.lower_bound.max(known.map_or(0, |row| row.claims.lower_bound));
        Ok(Solution::proven(problem, &proven, standing.cost, claims).into())
    }
}

/// A row may hold a program that this search does not find, such as an imported one. The store
/// keeps the better of the two, but it may have taken no write.
fn no_worse_than(
    known: Option<Arc<Solution>>,
    searched: Result<Arc<Solution>, Error>,
    effort: Effort,
) -> Result<Solved, Error> {
    let is_beaten = |known: &Arc<Solution>| match &searched {
        Ok(found) => found.cost <= known.cost,
        Err(error) => error.code != ErrorCode::Infeasible,
    };
    match known.filter(|known| !is_beaten(known)) {
        Some(solution) => Ok(Solved { solution, cached: false, complete: true }),
        None => Ok(Solved::searched(searched?, effort)),
    }
}

pub(crate) fn count_hit() {
    metrics::counter!("lanewright_cache_hits_total").increment(1);
}
