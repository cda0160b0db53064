//! A bounded set of threads behind a bounded queue, so that no heavy work runs on async threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};

use lanewright_ir::Cancellation;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::{Error, ErrorCode};

type Job = Box<dyn FnOnce() + Send>;

/// A thread's Z3 context grows a little with every proof, so the thread is replaced in time.
const JOBS_PER_THREAD: u32 = 4096;

/// It ends when the last clone is dropped.
#[derive(Clone)]
struct Thread {
    jobs: mpsc::Sender<Job>,
    jobs_left: u32,
}

pub(crate) struct Pool {
    pub name: String,
    /// The thread that finished last goes first, so only as many hold memory as were ever busy.
    resting: Arc<Mutex<Vec<Thread>>>,
    niceness: i32,
    workers: usize,
    queue: usize,
    /// Jobs wait here and not in a channel, so that one whose caller leaves frees its place.
    idle: Arc<Semaphore>,
    places: Arc<Semaphore>,
}

/// The right to run one job at once.
pub(crate) struct Worker<'a> {
    pool: &'a Pool,
    permits: [OwnedSemaphorePermit; 2],
}

impl Pool {
    /// Threads start when needed, run `niceness` steps below the process, and end with the pool.
    pub fn new(name: &str, workers: usize, queue: usize, niceness: i32) -> Self {
        let (idle, places) =
            (Semaphore::new(workers).into(), Semaphore::new(workers + queue).into());
        let (name, resting) = (name.to_owned(), Arc::default());
        Self { name, resting, niceness, workers, queue, idle, places }
    }

    fn thread(&self) -> Result<Thread, Error> {
        if let Some(thread) = self.resting.lock().expect("no panic holds this lock").pop() {
            return Ok(thread);
        }
        let ((jobs, received), niceness) = (mpsc::channel::<Job>(), self.niceness);
        let work = move || {
            lower_priority(niceness);
            received.into_iter().for_each(|job| job());
        };
        let spawned = std::thread::Builder::new().name(self.name.clone()).spawn(work);
        spawned.map_err(|cause| Error::internal("a thread could not be started", cause))?;
        Ok(Thread { jobs, jobs_left: JOBS_PER_THREAD })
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

    /// Whether a new job would have to wait.
    pub fn is_full(&self) -> bool {
        self.running() == self.workers
    }

    pub fn running(&self) -> usize {
        self.workers - self.idle.available_permits()
    }

    pub fn waiting(&self) -> usize {
        (self.workers + self.queue - self.places.available_permits()).saturating_sub(self.running())
    }
}

impl Worker<'_> {
    /// A panic fails this job alone. Dropping the future cancels the job.
    pub async fn run<T: Send + 'static>(
        self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let Self { pool, permits } = self;
        let (sender, receiver) = oneshot::channel();
        let span = tracing::Span::current();
        let thread = pool.thread()?;
        let resting = pool.resting.clone();
        let again = Some(Thread { jobs_left: thread.jobs_left - 1, ..thread.clone() });
        let (_cancel_on_drop, cancellation) = CancelOnDrop::new();
        let job = move || {
            let result = catch_unwind(AssertUnwindSafe(|| {
                span.in_scope(|| unless_cancelled(&cancellation, job))
            }));
            // A Z3 context that was interrupted may refuse further work.
            let again = again.filter(|thread| thread.jobs_left > 0 && !cancellation.is_cancelled());
            resting.lock().expect("no panic holds this lock").extend(again);
            drop(permits);
            sender.send(result).ok();
        };
        thread.jobs.send(Box::new(job)).ok();
        let result = receiver.await.ok().and_then(Result::ok).flatten();
        result.ok_or_else(|| Error::internal(&format!("a {} worker failed", pool.name), "a panic"))
    }
}

struct CancelOnDrop(Cancellation);

impl CancelOnDrop {
    fn new() -> (Self, Cancellation) {
        let cancellation = Cancellation::default();
        (Self(cancellation.clone()), cancellation)
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// Runs work that is too long for an async thread, and usually too short to be worth a queue.
/// Dropping the future cancels the work.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    let (_cancel_on_drop, cancellation) = CancelOnDrop::new();
    let joined = tokio::task::spawn_blocking(move || unless_cancelled(&cancellation, work));
    let result = joined.await.ok().flatten();
    result.ok_or_else(|| Error::internal("the answer could not be written", "a panic"))
}

fn unless_cancelled<T>(cancellation: &Cancellation, work: impl FnOnce() -> T) -> Option<T> {
    let result = cancellation.run(work);
    metrics::counter!("lanewright_cancelled_jobs_total").increment(result.is_none().into());
    result
}

/// Only Linux gives each thread a priority of its own. Threads started from this one inherit it.
fn lower_priority(niceness: i32) {
    if cfg!(target_os = "linux")
        && let Err(cause) = rustix::process::nice(niceness)
    {
        tracing::warn!(%cause, "searches run at full priority");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn jobs_that_come_one_by_one_share_a_thread_through_a_panic_until_it_retires() {
        let pool = Pool::new("test", 8, 0, 0);
        let thread = || pool.run(|| std::thread::current().id());
        let first = thread().await.unwrap();
        assert_eq!(pool.run(|| panic!()).await.unwrap_err().code, ErrorCode::Internal);
        for _ in 2..JOBS_PER_THREAD {
            assert_eq!(thread().await.unwrap(), first);
        }
        assert_ne!(thread().await.unwrap(), first);
    }
}
