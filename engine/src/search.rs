//! The work behind a flight: search, replay, prove, store.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use lanewright_ir::{Cancellation, Circuit, Effort, Problem};
use lanewright_search::{Options, Outcome, Standing};
use lanewright_smt::{NotProven, Proven};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::flight::{Flight, Route, State};
use crate::solution::Solution;
use crate::store::Claims;
use crate::terms::within_grace;
use crate::{Engine, Error, ErrorCode};

impl Engine {
    /// Joins the search with this route, starting it if nobody else is waiting for one.
    pub(crate) fn join(&self, route: Route, problem: &Problem) -> Arc<Flight> {
        let mut flights = self.0.flights.lock().expect("no panic holds this lock");
        if let Some(flight) = flights.get(&route).and_then(Weak::upgrade) {
            metrics::counter!("lanewright_shared_searches_total").increment(1);
            return flight;
        }
        let (sender, state) = watch::channel(State::default());
        let stop = CancellationToken::new();
        let flight = Arc::new(Flight { state, _stop: stop.clone().drop_guard() });
        let own = Arc::downgrade(&flight);
        flights.insert(route, own.clone());

        let (engine, problem) = (self.clone(), problem.clone());
        let task = async move {
            let result = engine.fly(route, problem, sender.clone(), stop).await;
            let mut flights = engine.0.flights.lock().expect("no panic holds this lock");
            if flights.get(&route).is_some_and(|listed| listed.ptr_eq(&own)) {
                flights.remove(&route);
            }
            sender.send_modify(|state| state.result = Some(result));
        };
        self.0.tasks.spawn(task.in_current_span());
        flight
    }

    async fn fly(
        &self,
        route: Route,
        problem: Problem,
        state: watch::Sender<State>,
        stop: CancellationToken,
    ) -> Result<Arc<Solution>, Error> {
        let standing = self.run_search(&problem, route.effort, state, stop.clone()).await?;
        let proven = within_grace(stop.cancelled(), self.prove(&problem, &standing.best)).await?;
        let claims = Claims::from(&standing);
        if route.keep
            && let Some(stored) = self.keep(&problem, &proven, claims).await
        {
            return Ok(stored);
        }
        Ok(Solution::proven(&problem, &proven, standing.cost, claims).into())
    }

    /// Searches and proves, and leaves the cache to the caller. Dropping the future stops it.
    pub async fn search(
        &self,
        problem: &Problem,
        effort: Effort,
    ) -> Result<(Proven, Claims), Error> {
        let stop = CancellationToken::new();
        let _stop_on_drop = stop.clone().drop_guard();
        let standing = self.run_search(problem, effort, watch::Sender::default(), stop).await?;
        Ok((self.prove(problem, &standing.best).await?, Claims::from(&standing)))
    }

    async fn run_search(
        &self,
        problem: &Problem,
        effort: Effort,
        state: watch::Sender<State>,
        stop: CancellationToken,
    ) -> Result<Standing, Error> {
        let pool = self.search_pool(effort)?;
        let worker = stop.run_until_cancelled(pool.reserve()).await.ok_or_else(interrupted)??;
        let cores = self.settings().workers.get();
        let threads = match effort {
            Effort::Quick => 1,
            Effort::Standard => (cores / pool.running()).max(1),
            // More than its share, since it outlasts the searches that run beside it now.
            _ => (2 * cores / pool.running()).clamp(1, cores),
        };
        let searched = problem.clone();
        let job = move || watched_search(&searched, effort, threads, &state, &stop);
        let (outcome, ()) = tokio::join!(worker.run(job), self.prepare_prover());
        let standing = found(outcome?)?;

        // A search that was abandoned is still worth a row if it completed a lower effort.
        if standing.completed.is_none() && standing.lower_bound < standing.cost {
            return Err(interrupted());
        }
        Ok(standing)
    }

    /// Starts Z3 beside the first search: for a one-off command, that takes as long as the rest.
    async fn prepare_prover(&self) {
        let prepare =
            async || self.0.provers.run(lanewright_smt::prepare_thread).await.unwrap_or(());
        self.0.prover_prepared.get_or_init(prepare).await;
    }

    /// The first program that a search has in hand, found without waiting for a search worker.
    pub(crate) async fn first_program(&self, problem: &Problem) -> Result<Standing, Error> {
        let problem = problem.clone();
        let job = move || {
            let (cancellation, has_one) = (Cancellation::current(), AtomicBool::new(true));
            let stop = || has_one.load(Relaxed) || cancellation.iter().any(|it| it.is_cancelled());
            let progress = |_: &Standing| has_one.store(true, Relaxed);
            let mut options = Options::new(Effort::Quick);
            (options.stop, options.progress) = (&stop, &progress);
            match lanewright_search::search(&problem, &options) {
                // The limits rule out every program that takes no search, so search until one fits.
                Outcome::NotFound { .. } => has_one.store(false, Relaxed),
                outcome => return outcome,
            }
            lanewright_search::search(&problem, &options)
        };
        found(self.0.provers.run(job).await?)
    }

    pub(crate) async fn prove(&self, problem: &Problem, found: &Circuit) -> Result<Proven, Error> {
        let (problem, circuit) = (problem.clone(), found.clone());
        let timeout = self.settings().proof_timeout();
        self.0.provers.run(move || checked_proof(&problem, &circuit, timeout)).await?
    }
}

/// Replays a circuit that ought to be right, then proves it.
pub(crate) fn checked_proof(
    problem: &Problem,
    circuit: &Circuit,
    timeout: Duration,
) -> Result<Proven, Error> {
    let wrong = |cause: &dyn std::error::Error| {
        Error::internal("the search gave a wrong program, which was discarded", cause)
    };
    problem.replay(circuit).map_err(|mismatch| wrong(&mismatch))?;
    match timed_proof(|| lanewright_smt::prove(problem, circuit, timeout)) {
        Ok(proven) => Ok(proven),
        Err(unknown @ NotProven::Unknown(_)) => Err(no_verdict(&unknown)),
        Err(refuted) => Err(wrong(&refuted)),
    }
}

fn watched_search(
    problem: &Problem,
    effort: Effort,
    threads: usize,
    state: &watch::Sender<State>,
    stop: &CancellationToken,
) -> Outcome {
    let stopped = || stop.is_cancelled();
    let progress = |best: &Standing| state.send_modify(|state| state.best = Some(best.clone()));
    let mut options = Options::new(effort);
    (options.threads, options.stop, options.progress) = (threads, &stopped, &progress);

    let (started, label) = (Instant::now(), [("effort", effort.to_string())]);
    metrics::counter!("lanewright_searches_total", &label).increment(1);
    #[cfg(feature = "fault-injection")]
    let outcome = crate::faults::search(problem, &options);
    #[cfg(not(feature = "fault-injection"))]
    let outcome = lanewright_search::search(problem, &options);
    metrics::histogram!("lanewright_search_seconds", &label).record(started.elapsed());
    if stopped() {
        metrics::counter!("lanewright_abandoned_searches_total").increment(1);
    }
    let (key, seconds) = (problem.key(), started.elapsed().as_secs_f64());
    tracing::info!(%key, %effort, seconds, abandoned = stopped(), "searched");
    outcome
}

fn found(outcome: Outcome) -> Result<Standing, Error> {
    match outcome {
        Outcome::Found(standing) => Ok(standing),
        Outcome::Infeasible(reason) => Err(Error::infeasible(reason, true)),
        Outcome::NotFound { completed: None } => Err(interrupted()),
        Outcome::NotFound { completed: Some(effort) } => {
            let detail = format!(
                "no program within the instruction set (`profile`, `without`) and the register \
                 limits was found at {effort} effort, though one may exist"
            );
            Err(Error::infeasible(detail, false))
        }
    }
}

fn interrupted() -> Error {
    Error::new(ErrorCode::Interrupted, "the search was stopped before it found any program")
}

pub(crate) fn timed_proof<T>(proof: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let verdict = proof();
    metrics::histogram!("lanewright_proof_seconds").record(started.elapsed());
    verdict
}

pub(crate) fn no_verdict(unknown: &NotProven) -> Error {
    tracing::info!("{unknown}");
    Error::new(ErrorCode::SolverTimeout, unknown.to_string())
}
