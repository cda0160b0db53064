//! Draining the queue that the workers on one PostgreSQL cache share.

use std::time::Duration;

use lanewright_engine::store::{Lease, Location, StoreError};
use tokio::time::sleep;

use super::worker::Worker;
use crate::database::patiently;
use crate::exit::Failure;

/// A job that has outlived this many workers is taken to be what kills them.
const MAX_ATTEMPTS: u32 = 8;

/// How often an idle worker looks for a job.
const POLL: Duration = Duration::from_millis(500);

/// How often the queue's length is read for the progress report.
const CENSUS: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "The shared queue, with --db postgres://")]
pub struct QueueFlags {
    /// Queue the work and exit, leaving it to other workers
    #[arg(long, conflicts_with = "follow")]
    queue_only: bool,
    /// Wait for more work when the queue is empty
    #[arg(long)]
    follow: bool,
    /// How long after a worker dies its jobs pass to others
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    lease: u64,
}

impl QueueFlags {
    pub fn check(self, db: &Location) -> Result<(), Failure> {
        if (self.queue_only || self.follow) && !db.is_shared() {
            return Err(Failure::bad_input("--queue-only and --follow need --db postgres://..."));
        }
        Ok(())
    }

    /// How a run ends on a signal, which is the only way that a follower does.
    pub fn stopped(self) -> Result<(), Failure> {
        let unfinished = || Failure::fault("stopped before the end; the same command resumes");
        self.follow.then_some(()).ok_or_else(unfinished)
    }

    pub async fn drain(self, worker: &Worker) -> Result<(), Failure> {
        if self.queue_only {
            return Ok(());
        }
        let census = async {
            loop {
                worker.store.queued().await.map(|jobs| worker.report.queue_holds(jobs)).ok();
                sleep(CENSUS).await;
            }
        };
        tokio::select! {
            ended = worker.on_each_core(|worker| self.take_jobs(worker)) => ended?,
            () = census => {}
        }
        worker.report.queue_holds(0);
        Ok(())
    }

    /// Waits while others hold jobs, since any of them may die.
    async fn take_jobs(self, worker: Worker) -> Result<(), Failure> {
        let (store, term) = (&worker.store, Duration::from_secs(self.lease));
        loop {
            match patiently(|| store.take_job(term)).await? {
                Some(lease) => work(&worker, &lease, term).await?,
                None if self.follow || patiently(|| store.queued()).await? > 0 => sleep(POLL).await,
                None => return Ok(()),
            }
        }
    }
}

async fn work(worker: &Worker, lease: &Lease, term: Duration) -> Result<(), Failure> {
    if lease.attempts > MAX_ATTEMPTS {
        let cause = format!("given up, since {MAX_ATTEMPTS} workers took it and never finished");
        worker.report.fault(&lease.job.origin, cause);
    } else {
        tokio::select! {
            answered = worker.answer(&lease.job) => answered?,
            never = keep_renewing(worker, lease, term) => match never {},
        }
    }
    Ok(patiently(|| worker.store.finish(lease)).await?)
}

/// A lease that is lost only lets a second worker do the job too, which is harmless.
async fn keep_renewing(worker: &Worker, lease: &Lease, term: Duration) -> std::convert::Infallible {
    loop {
        sleep(term / 3).await;
        let _: Result<bool, StoreError> = worker.store.renew(lease, term).await;
    }
}
