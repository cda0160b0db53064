//! From a canonical problem to a proven solution: the cache if it will do, else a search.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use lanewright_ir::{Circuit, Effort, Problem};
use lanewright_request::CacheUse;
use lanewright_search::Standing;

use crate::flight::Route;

use crate::pool::Pool;
use crate::solution::{Solution, Solved};
use crate::store::Claims;
use crate::terms::Terms;
use crate::{Caller, Engine, Error, ErrorCode, blocking};

/// How long a stalled store may hold up a caller whose deadline has passed.
const LOOKUP_GRACE: Duration = Duration::from_millis(500);

impl Engine {
    /// For a problem that one search takes. Dropping the future leaves the search, which stops
    /// unless others are waiting for it.
    pub(crate) async fn solve_whole(
        &self,
        problem: &Problem,
        terms: Terms,
        caller: &Caller,
    ) -> Result<Solved, Error> {
        let route = Route {
            key: problem.key(),
            effort: terms.effort,
            keep: terms.cache != CacheUse::Bypass,
        };
        let known =
            if route.keep { self.consult(route, problem, terms, caller).await? } else { None };
        let only = terms.cache == CacheUse::Only;
        if let Some(hit) = known.clone().filter(|known| only || known.satisfies(terms.effort)) {
            count_hit();
            return Ok(Solved::cached(hit));
        }
        metrics::counter!("lanewright_cache_misses_total").increment(route.keep.into());
        if only && let Some(lane_bytes) = terms.baseline_lane_bytes {
            return self.in_time(terms, self.baseline(problem, lane_bytes)).await;
        }
        if only {
            let detail = format!("no answer is stored under {}, and `cache` is `only`", route.key);
            return Err(Error::new(ErrorCode::CacheMiss, detail).at("cache"));
        }
        caller.check_may_search()?;

        let flight = caller.held.join(route, || self.join(route, problem));
        // A deadline that passes in the queue would leave nothing better than the baseline.
        let needs_stand_in = terms.deadline.is_some() && known.is_none() && flight.best().is_none();
        let stand_in = (needs_stand_in && self.quick_overtakes(terms.effort))
            .then(|| self.join(Route { effort: Effort::Quick, ..route }, problem));
        tokio::select! {
            biased;
            result = flight.result(|best| caller.report(best.into())) => return no_worse_than(known, result, terms.effort),
            () = terms.expiry() => {}
            () = self.0.draining.cancelled() => {}
        }
        let standings = [Some(flight), stand_in].into_iter().filter_map(|flight| flight?.best());
        let best = standings.min_by_key(|best| (best.cost, Reverse(best.lower_bound)));
        caller.held.release(route);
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
        route: Route,
        problem: &Problem,
        terms: Terms,
        caller: &Caller,
    ) -> Result<Option<Arc<Solution>>, Error> {
        if caller.may_search() {
            self.note_request(route.key, problem);
        }
        let lookup = self.look_up(route.key, problem, terms.effort);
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

    /// The baseline, or the first program in hand if the request rules the baseline out.
    /// It claims no bound and is never stored, so the problem stays a miss.
    async fn baseline(&self, problem: &Problem, lane_bytes: usize) -> Result<Solved, Error> {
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

/// The baseline and its cost by the problem's objective.
fn allowed_baseline(problem: &Problem, lane_bytes: usize) -> Option<(Circuit, u32)> {
    let circuit = problem.baseline(lane_bytes)?;
    let has_instructions = circuit.nodes.iter().all(|node| problem.instructions().has(&node.op));
    let cost = has_instructions.then(|| problem.cost(&circuit))?;
    cost.within(problem.limits()).then(|| (circuit, cost.by(problem.objective())))
}
