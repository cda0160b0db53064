//! What all of an engine's requests share: its workers, its cache and its searches in flight.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};
use tokio::time::Instant;

use lanewright_ir::Effort;
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::error::{Error, ErrorCode};
use crate::flight::Flights;
use crate::memory::Memory;
use crate::pool::Pool;
use crate::settings::EngineSettings;
use crate::store::{Store, StoreError};
use crate::terms::{Terms, within_grace};

/// Each waiting proof belongs to a search or a caller that has already been let in.
const PROOF_QUEUE: usize = 1 << 20;

/// Answers requests. Clones share their workers, their cache and their searches in flight.
#[derive(Clone)]
pub struct Engine(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub settings: EngineSettings,
    pub store: OnceLock<Store>,
    /// Why there is no store yet, if there should be one.
    pub unopened: Mutex<Option<StoreError>>,
    pub memory: Memory,
    pub flights: Flights,
    pub searchers: BTreeMap<Effort, Pool>,
    pub provers: Pool,
    /// Set once a prover has its Z3 context.
    pub prover_prepared: OnceCell<()>,
    /// Apart from `provers`, because a caller's program can keep Z3 busy until its timeout.
    pub verifiers: Pool,
    /// Cuts up and joins wide problems, each of which can take a hundred megabytes meanwhile.
    pub tilers: Pool,
    /// Finds the permutations in callers' texts.
    pub readers: Pool,
    pub tasks: TaskTracker,
    pub draining: CancellationToken,
}

impl Engine {
    /// Without a store, every request is searched.
    pub fn new(store: Option<Store>, settings: EngineSettings) -> Result<Self, Error> {
        let (cores, queue) = (settings.workers.get(), settings.queue as usize);
        let mut searchers = BTreeMap::new();
        for (rank, (effort, workers)) in (0..).zip(settings.workers_by_effort()?) {
            let niceness = if settings.background_searches { 5 * rank } else { 0 };
            searchers.insert(effort, Pool::new(&effort.to_string(), workers, queue, niceness));
        }
        Ok(Self(Arc::new(Shared {
            store: store.map(OnceLock::from).unwrap_or_default(),
            unopened: Mutex::default(),
            memory: Memory::new(u64::from(settings.answer_memory_mib) << 20),
            flights: Flights::default(),
            searchers,
            provers: Pool::new("proof", cores, PROOF_QUEUE, 0),
            prover_prepared: OnceCell::new(),
            verifiers: Pool::new("verify", cores.div_ceil(2), queue, 0),
            tilers: Pool::new("tiling", cores.div_ceil(2), queue, 0),
            readers: Pool::new("read", cores, queue, 0),
            tasks: TaskTracker::new(),
            draining: CancellationToken::new(),
            settings,
        })))
    }

    pub fn settings(&self) -> &EngineSettings {
        &self.0.settings
    }

    pub fn store(&self) -> Option<&Store> {
        self.0.store.get()
    }

    /// From now on every caller gets the best answer so far, as if its deadline had passed.
    pub fn drain(&self) {
        self.0.draining.cancel();
    }

    /// Drains, lets stopped searches store what they found, and closes the store.
    pub async fn close(&self) {
        self.drain();
        self.0.tasks.close();
        self.0.tasks.wait().await;
        if let Some(store) = self.store() {
            store.close().await;
        }
    }

    pub fn draining(&self) -> &CancellationToken {
        &self.0.draining
    }

    /// Each pool's name, and how many of its jobs are running and waiting.
    pub fn load(&self) -> impl Iterator<Item = (&str, usize, usize)> {
        let pools = self.0.searchers.values().chain([
            &self.0.provers,
            &self.0.verifiers,
            &self.0.tilers,
            &self.0.readers,
        ]);
        pools.map(|pool| (pool.name.as_str(), pool.running(), pool.waiting()))
    }

    /// Runs `job` in its turn among the readers. Dropping the future cancels it.
    pub async fn read<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        self.0.readers.run(job).await
    }

    pub(crate) fn search_pool(&self, effort: Effort) -> Result<&Pool, Error> {
        self.0.searchers.get(&effort).ok_or_else(|| {
            let limit = self.settings().max_effort;
            let detail = format!("this service searches at no more than {limit} effort");
            Error::new(ErrorCode::InvalidRequest, detail).at("effort")
        })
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
}
