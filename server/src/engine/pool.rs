//! A fixed set of threads behind a bounded queue, so that no heavy work runs on async threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::{Error, ErrorCode};

type Job = Box<dyn FnOnce() + Send>;

pub(super) struct Pool {
    pub name: String,
    jobs: mpsc::Sender<Job>,
    workers: usize,
    queue: usize,
    /// Jobs wait here and not in the channel, so that one whose caller leaves frees its place.
    idle: Arc<Semaphore>,
    places: Arc<Semaphore>,
}

/// The right to run one job at once.
pub(super) struct Worker<'a> {
    pool: &'a Pool,
    permits: [OwnedSemaphorePermit; 2],
}

impl Pool {
    /// The threads run `niceness` steps below the caller's priority, and end with the pool.
    pub fn new(name: &str, workers: usize, queue: usize, niceness: i32) -> Result<Self, Error> {
        let (jobs, receiver) = mpsc::channel::<Job>();
        let receiver = Arc::new(Mutex::new(receiver));
        for _ in 0..workers {
            let receiver = receiver.clone();
            let work = move || {
                lower_priority(niceness);
                std::iter::from_fn(|| receiver.lock().ok()?.recv().ok()).for_each(|job| job());
            };
            let spawned = std::thread::Builder::new().name(name.to_owned()).spawn(work);
            spawned.map_err(|cause| Error::internal("a thread could not be started", cause))?;
        }
        let (idle, places) =
            (Semaphore::new(workers).into(), Semaphore::new(workers + queue).into());
        Ok(Self { name: name.to_owned(), jobs, workers, queue, idle, places })
    }

    /// Waits in turn for a worker, unless the queue is full.
    pub async fn reserve(&self) -> Result<Worker<'_>, Error> {
        let place = self.places.clone().try_acquire_owned().map_err(|_| {
            Error::new(ErrorCode::Busy, format!("the {} queue is full; try again", self.name))
        })?;
        let turn = self.idle.clone().acquire_owned().await.expect("the semaphore is never closed");
        Ok(Worker { pool: self, permits: [place, turn] })
    }

    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        self.reserve().await?.run(job).await
    }

    pub fn running(&self) -> usize {
        self.workers - self.idle.available_permits()
    }

    pub fn waiting(&self) -> usize {
        (self.workers + self.queue - self.places.available_permits()).saturating_sub(self.running())
    }
}

impl Worker<'_> {
    /// A panic fails this job alone.
    pub async fn run<T: Send + 'static>(
        self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let Self { pool, permits } = self;
        let (sender, receiver) = oneshot::channel();
        let span = tracing::Span::current();
        let job = move || {
            let result = catch_unwind(AssertUnwindSafe(|| span.in_scope(job)));
            drop(permits);
            sender.send(result).ok();
        };
        pool.jobs.send(Box::new(job)).ok();
        let result = receiver.await.ok().and_then(Result::ok);
        result.ok_or_else(|| Error::internal(&format!("a {} worker failed", pool.name), "a panic"))
    }
}

/// Only Linux gives each thread a priority of its own. Threads started from this one inherit it.
fn lower_priority(niceness: i32) {
    if cfg!(target_os = "linux")
        && let Err(cause) = rustix::process::nice(niceness)
    {
        tracing::warn!(%cause, "searches run at full priority");
    }
}
