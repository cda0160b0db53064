//! One job's way into the cache: look it up, search, prove, store.

use std::sync::Arc;

use lanewright_engine::store::{Change, Entry, Job, Store, StoreFault};
use lanewright_engine::{Engine, ErrorCode};
use tokio::sync::mpsc::{Receiver, Sender};
use tokio::task::JoinSet;

use super::report::Report;
use crate::database::patiently;
use crate::exit::Failure;

/// Its methods fail only if the cache does, which ends the run. A failed job is just reported.
#[derive(Clone)]
pub struct Worker {
    engine: Engine,
    pub store: Store,
    pub report: Arc<Report>,
}

impl Worker {
    /// The engine has no store, so that a write that fails is seen here and tried again.
    pub fn new(engine: Engine, store: Store, report: Arc<Report>) -> Self {
        Self { engine, store, report }
    }

    /// Runs a task for each of the engine's cores, until all end or one fails.
    pub async fn on_each_core<Task>(&self, task: impl Fn(Self) -> Task) -> Result<(), Failure>
    where
        Task: Future<Output = Result<(), Failure>> + Send + 'static,
    {
        let cores = self.engine.settings().workers.get();
        let mut tasks: JoinSet<_> = (0..cores).map(|_| task(self.clone())).collect();
        while let Some(ended) = tasks.join_next().await {
            ended.map_err(Failure::fault)??;
        }
        Ok(())
    }

    /// Looks at the row first, which others may have filled while the job waited.
    pub async fn answer(&self, job: &Job) -> Result<(), Failure> {
        let before = patiently(|| self.store.get(&job.problem)).await?;
        if self.is_done(job, before.as_ref()) {
            return Ok(());
        }
        let (proven, claims) = match self.engine.search(&job.problem, job.effort).await {
            Ok(found) => found,
            Err(error) if error.code == ErrorCode::Infeasible => {
                self.report.fail(&job.origin, error);
                let key = job.problem.key();
                return Ok(patiently(|| self.store.forget_miss(&key)).await?);
            }
            Err(error) => {
                self.report.fault(&job.origin, error);
                return Ok(());
            }
        };
        let after = match patiently(|| self.store.put(&job.problem, &proven, claims)).await {
            Ok(stored) => stored,
            Err(error) if matches!(error.fault, StoreFault::Unfit(_)) => {
                self.report.fault(&job.origin, error.fault);
                return Ok(());
            }
            Err(error) => return Err(error.into()),
        };
        let gap = |entry: &Entry| entry.cost - entry.claims.lower_bound;
        self.report.answered(job, &after.entry, |summary| match &before {
            _ if after.change == Change::New => &mut summary.new,
            Some(before) if gap(&after.entry) < gap(before) => &mut summary.improved,
            None if after.change == Change::Improved => &mut summary.improved,
            _ => &mut summary.unchanged,
        });
        Ok(())
    }

    /// Leaves the job for any worker on the shared queue.
    pub async fn enqueue(&self, job: &Job) -> Result<(), Failure> {
        patiently(|| self.store.enqueue(job)).await?;
        self.report.count(|summary| &mut summary.queued);
        Ok(())
    }

    /// Passes on the jobs that the cache has not done. It looks many up at once, which is most of
    /// what makes resuming quick.
    pub async fn sift(&self, mut jobs: Receiver<Job>, undone: Sender<Job>) -> Result<(), Failure> {
        let mut batch = Vec::new();
        while jobs.recv_many(&mut batch, jobs.max_capacity()).await > 0 {
            let problems = Vec::from_iter(batch.iter().map(|job| &job.problem));
            let rows = patiently(|| self.store.get_each(&problems)).await?;
            for (job, held) in batch.drain(..).zip(rows) {
                if !self.is_done(&job, held.as_ref()) {
                    undone.send(job).await.ok();
                }
            }
        }
        Ok(())
    }

    fn is_done(&self, job: &Job, held: Option<&Entry>) -> bool {
        let enough = held.filter(|entry| entry.satisfies(job.effort));
        enough
            .inspect(|entry| self.report.answered(job, entry, |summary| &mut summary.cached))
            .is_some()
    }
}
