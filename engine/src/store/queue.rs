//! A queue of searches that workers on many machines drain. A job is leased, not handed over, so a
//! worker that dies only delays it.

use std::time::Duration;

use lanewright_ir::{Effort, Problem};
use lanewright_request::Request;

use super::database::{Pool, Row, Statement, sql};
use super::record::{json, problem_of};
use super::{Store, StoreError};

/// A search to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    pub problem: Problem,
    pub effort: Effort,
    /// What the answer is compared with in a summary.
    pub baseline_ops: u32,
    /// Where the request came from, such as `masks.jsonl:12`.
    pub origin: String,
}

impl Job {
    /// A job that is compared with the problem's widest baseline.
    pub fn new(problem: Problem, effort: Effort, origin: String) -> Self {
        let baseline_ops = problem.widest_baseline().map_or(0, |baseline| baseline.ops());
        Self { problem, effort, baseline_ops, origin }
    }
}

/// A worker's hold on a job.
#[derive(Clone, Debug)]
pub struct Lease {
    pub job: Job,
    /// How often the job has been taken, this time included.
    pub attempts: u32,
    id: i64,
}

impl Lease {
    fn read(row: &Row) -> Option<Self> {
        let job = Job {
            problem: problem_of(row.text("request")?).ok()?,
            effort: row.text("effort")?.parse().ok()?,
            baseline_ops: row.integer("baseline_ops")?,
            origin: row.text("origin")?.to_owned(),
        };
        Some(Self { job, attempts: row.integer("attempts")?, id: row.integer("id")? })
    }

    /// A statement that finds the job only while this lease is its latest.
    fn on_job(&self, action: &str) -> Statement {
        sql(format!("{action} WHERE id = $1 AND attempts = $2")).bind(self.id).bind(self.attempts)
    }
}

fn milliseconds(duration: Duration) -> u64 {
    duration.as_millis().min(u32::MAX.into()) as u64
}

impl Store {
    /// Queues a job. One that is queued already keeps its place, at the higher of the two efforts.
    pub async fn enqueue(&self, job: &Job) -> Result<(), StoreError> {
        let Job { problem, effort, baseline_ops, origin } = job;
        let insert = sql("INSERT INTO jobs AS held
                 (key, request, effort, origin, baseline_ops, attempts, leased_until)
             VALUES ($1, $2, $3, $4, $5, 0, 0)
             ON CONFLICT (key) DO UPDATE SET effort = excluded.effort
             WHERE excluded.effort > held.effort");
        let (key, request) = (problem.key().to_string(), json(&Request::from(problem)));
        let texts = [key, request, effort.to_string(), origin.clone()];
        self.change(insert.bind_all(texts.map(Into::into)).bind(*baseline_ops)).await.map(drop)
    }

    /// Leases the first job that nobody holds.
    pub async fn take_job(&self, lease: Duration) -> Result<Option<Lease>, StoreError> {
        let writer = self.at(self.writer())?;
        let now = writer.now_ms();
        let lock = if matches!(&writer, Pool::Postgres(_)) { "FOR UPDATE SKIP LOCKED" } else { "" };
        loop {
            let take = sql(format!(
                "UPDATE jobs SET attempts = attempts + 1, leased_until = {now} + $1 WHERE id =
                     (SELECT id FROM jobs WHERE leased_until <= {now} ORDER BY id LIMIT 1 {lock})
                 RETURNING *"
            ));
            let Some(row) = self.at(writer.row(take.bind(milliseconds(lease))).await)? else {
                return Ok(None);
            };
            if let Some(lease) = Lease::read(&row) {
                return Ok(Some(lease));
            }
            let origin = row.text("origin").unwrap_or_default();
            tracing::warn!("{}: dropping the unreadable job from {origin}", self.location());
            self.change(sql("DELETE FROM jobs WHERE id = $1").bind(row.0["id"].clone())).await?;
        }
    }

    /// Extends a lease from now. False if the job has passed to another worker.
    pub async fn renew(&self, held: &Lease, lease: Duration) -> Result<bool, StoreError> {
        let extend = format!("UPDATE jobs SET leased_until = {} + $3", self.reader().now_ms());
        Ok(self.change(held.on_job(&extend).bind(milliseconds(lease))).await? > 0)
    }

    /// Takes a job off the queue, or puts it back if its effort was raised while it ran.
    pub async fn finish(&self, held: &Lease) -> Result<(), StoreError> {
        let done = sql("DELETE FROM jobs WHERE key = $1 AND effort <= $2");
        let done = done.bind(held.job.problem.key().to_string()).bind(held.job.effort.to_string());
        if self.change(done).await? == 0 {
            self.change(held.on_job("UPDATE jobs SET leased_until = 0")).await?;
        }
        Ok(())
    }

    /// The jobs that are waiting or leased.
    pub async fn queued(&self) -> Result<u64, StoreError> {
        self.count("jobs").await
    }
}
