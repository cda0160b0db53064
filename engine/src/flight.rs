//! One search, shared by every caller that wants it: search, replay, prove, store.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use lanewright_ir::{Cancellation, Circuit, Effort, Key, Problem};
use lanewright_search::{Options, Outcome, Standing};
use lanewright_smt::{NotProven, Proven};
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};
use tracing::Instrument;

use crate::overtime::within_grace;
use crate::store::Claims;
use crate::{Caller, Engine, Error, ErrorCode, Solution};

/// Searches with equal plans give equal results, so they are run once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Plan {
    pub key: Key,
    pub effort: Effort,
    /// Whether the result goes into the cache.
    pub keep: bool,
}

#[derive(Default)]
struct State {
    best: Option<Standing>,
    result: Option<Result<Arc<Solution>, Error>>,
}

/// A caller's hold on a search, which stops when the last hold is dropped.
pub(crate) struct Flight {
    state: watch::Receiver<State>,
    _stop: DropGuard,
}

pub(crate) type Flights = Mutex<HashMap<Plan, Weak<Flight>>>;

impl Flight {
    pub async fn result(&self, caller: &Caller) -> Result<Arc<Solution>, Error> {
        let ended = |state: &State| {
            state.best.iter().for_each(|standing| caller.report(standing));
            state.result.is_some()
        };
        let result = self.state.clone().wait_for(ended).await.map(|state| state.result.clone());
        result.ok().flatten().unwrap_or_else(|| Err(Error::internal("a search failed", "a panic")))
    }

    pub fn best(&self) -> Option<Standing> {
        self.state.borrow().best.clone()
    }
}

/// The searches that one batch has joined. Holding on to them keeps their results for its
/// duplicates, even where no cache does. The default holds none.
#[derive(Clone, Default)]
pub(crate) struct Held(Option<Arc<Mutex<HeldFlights>>>);

type HeldFlights = HashMap<Plan, Arc<Flight>>;

impl Held {
    /// Bounds the memory of a batch whose wide requests have many tiles each.
    const MOST: usize = 16_384;

    pub fn new() -> Self {
        Self(Some(Arc::default()))
    }

    pub fn join(&self, plan: Plan, join: impl FnOnce() -> Arc<Flight>) -> Arc<Flight> {
        match self.flights().filter(|held| held.len() < Self::MOST || held.contains_key(&plan)) {
            Some(mut held) => held.entry(plan).or_insert_with(join).clone(),
            None => join(),
        }
    }

    /// Lets a search stop, unless another request is waiting for it.
    pub fn release(&self, plan: Plan) {
        if let Some(mut held) = self.flights() {
            held.remove(&plan);
        }
    }

    fn flights(&self) -> Option<MutexGuard<'_, HeldFlights>> {
        self.0.as_ref().map(|held| held.lock().expect("no panic holds this lock"))
    }
}

impl Engine {
    /// Joins the search with this plan, starting it if nobody else is waiting for one.
    pub(crate) fn join(&self, plan: Plan, problem: &Problem) -> Arc<Flight> {
        let mut flights = self.0.flights.lock().expect("no panic holds this lock");
        if let Some(flight) = flights.get(&plan).and_then(Weak::upgrade) {
            metrics::counter!("lanewright_shared_searches_total").increment(1);
            return flight;
        }
        let (sender, state) = watch::channel(State::default());
        let stop = CancellationToken::new();
        let flight = Arc::new(Flight { state, _stop: stop.clone().drop_guard() });
        let own = Arc::downgrade(&flight);
        flights.insert(plan, own.clone());

        let (engine, problem) = (self.clone(), problem.clone());
        let task = async move {
            let result = engine.fly(plan, problem, sender.clone(), stop).await;
            let mut flights = engine.0.flights.lock().expect("no panic holds this lock");
            if flights.get(&plan).is_some_and(|listed| listed.ptr_eq(&own)) {
                flights.remove(&plan);
            }
            sender.send_modify(|state| state.result = Some(result));
        };
        self.0.tasks.spawn(task.in_current_span());
        flight
    }

    async fn fly(
        &self,
        plan: Plan,
        problem: Problem,
        state: watch::Sender<State>,
        stop: CancellationToken,
    ) -> Result<Arc<Solution>, Error> {
        let standing = self.run_search(&problem, plan.effort, state, stop.clone()).await?;
        let proven = within_grace(stop.cancelled(), self.prove(&problem, &standing.best)).await?;
        let claims = Claims::from(&standing);
        if plan.keep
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
        Outcome::Infeasible(reason) => Err(Error::new(ErrorCode::Infeasible, reason)),
        Outcome::NotFound { completed: None } => Err(interrupted()),
        Outcome::NotFound { completed: Some(effort) } => {
            let detail = format!(
                "no program within the instruction set (`profile`, `without`) and the register \
                 limits was found at {effort} effort"
            );
            Err(Error::new(ErrorCode::Infeasible, detail))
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
