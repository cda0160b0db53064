//! What is asked for, and how often: counted in memory, and written off the request path.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use lanewright_ir::{Effort, Key, Problem};
use lanewright_request::{Request, TargetName};

use super::database::{Row, Statement, sql};
use super::record::{json, problem_of};
use super::{Cap, Job, Store, StoreError, versions};

/// The most problems that are counted between two writes. Past it, new ones go uncounted.
const MAX_PENDING: usize = 20_000;

/// The most misses that are kept. The least asked for go first.
const MAX_MISSES: u64 = 100_000;

/// Under a cap on bytes, one miss is kept for each of these. It takes about a tenth as many.
const CAP_BYTES_FOR_EACH_MISS: u64 = 8 << 10;

/// Problems to a transaction, so that other writers get their turn.
const BATCH: usize = 250;

/// In key order, so that two servers lock rows in the same order.
type Counts = BTreeMap<Key, (Problem, u64)>;

#[derive(Default)]
pub(super) struct Tally {
    counts: Mutex<Counts>,
    /// Held while counts are on their way to the database, so that closing waits for them.
    writing: tokio::sync::Mutex<()>,
}

impl Tally {
    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, key: Key, problem: &Problem, times: u64) {
        let mut counts = self.counts();
        if let Some((_, count)) = counts.get_mut(&key) {
            *count += times;
        } else if counts.len() < MAX_PENDING {
            counts.insert(key, (problem.clone(), times));
        }
    }
}

/// `count` gives the SQL for the new count, from that of the held one. `times` is `$2`.
fn count_statements(
    key: Key,
    problem: &Problem,
    times: u64,
    count: impl Fn(&str) -> String,
) -> [Statement; 2] {
    let hit = sql(format!("UPDATE sequences SET hits = {} WHERE key = $1", count("hits")));
    let miss = sql(format!(
        "INSERT INTO misses AS held (key, hits, target, request) SELECT $1, $2, $3, $4
         WHERE NOT EXISTS (SELECT 1 FROM sequences WHERE key = $1)
         ON CONFLICT (key) DO UPDATE SET hits = {}",
        count("held.hits")
    ));
    let [hit, miss] = [hit, miss].map(|statement| statement.bind(key.to_string()).bind(times));
    [hit, miss.bind(problem.target().name().to_string()).bind(json(&Request::from(problem)))]
}

impl Store {
    /// Counts a request: as a hit if its problem has a row, and as a miss if not. It does no I/O.
    pub fn note_request(&self, key: Key, problem: &Problem) {
        let is_spared = self.0.options.spare_snapshot && self.database().is_snapshot;
        if !self.is_read_only() && !is_spared {
            self.0.demand.add(key, problem, 1);
        }
    }

    /// Raises each problem's count of requests to at least that, so that doing it twice is harmless.
    pub async fn raise_counts(&self, counts: &[(Problem, u64)]) -> Result<(), StoreError> {
        for batch in counts.chunks(BATCH) {
            let raise = |(problem, times): &(Problem, u64)| {
                let count = |held: &str| format!("CASE WHEN {held} > $2 THEN {held} ELSE $2 END");
                count_statements(problem.key(), problem, *times, count)
            };
            let statements = batch.iter().flat_map(raise).collect();
            self.at(self.at(self.writer())?.execute_all(statements).await)?;
        }
        self.trim_misses().await
    }

    /// Writes the counts now. Those that cannot be written are kept for the next time.
    pub async fn flush(&self) -> Result<(), StoreError> {
        let tally = &self.0.demand;
        let _writing = tally.writing.lock().await;
        let pending = Vec::from_iter(std::mem::take(&mut *tally.counts()));
        if pending.is_empty() {
            return Ok(());
        }
        for (index, batch) in pending.chunks(BATCH).enumerate() {
            let add = |(key, (problem, times)): &(Key, (Problem, u64))| {
                count_statements(*key, problem, *times, |held| format!("{held} + $2"))
            };
            let statements = batch.iter().flat_map(add).collect();
            if let Err(fault) = self.at(self.writer())?.execute_all(statements).await {
                for (key, (problem, times)) in &pending[index * BATCH..] {
                    tally.add(*key, problem, *times);
                }
                return Err(fault.at(self.location()));
            }
        }
        self.trim_misses().await
    }

    async fn trim_misses(&self) -> Result<(), StoreError> {
        let Cap { rows, bytes } = self.0.options.cap;
        let capped = rows.into_iter().chain(bytes.map(|bytes| bytes / CAP_BYTES_FOR_EACH_MISS));
        let excess = self.count("misses").await?.saturating_sub(capped.fold(MAX_MISSES, u64::min));
        if excess > 0 {
            let trim = "DELETE FROM misses
                WHERE key IN (SELECT key FROM misses ORDER BY hits LIMIT $1)";
            self.change(sql(trim).bind(excess)).await?;
        }
        Ok(())
    }

    /// The misses, and the `best_known` rows that have not had this effort: most asked for first.
    /// With no target, it is those of all.
    pub async fn improvable(
        &self,
        effort: Effort,
        target: Option<TargetName>,
    ) -> Result<Vec<Key>, StoreError> {
        let withdrawn = versions::withdrawn();
        let wanted = sql(format!(
            "SELECT key, hits FROM misses WHERE $3 IN ('', target)
                 AND NOT EXISTS (SELECT 1 FROM sequences WHERE sequences.key = misses.key)
             UNION ALL
             SELECT key, hits FROM sequences WHERE $3 IN ('', target)
                 AND (gap > 0 AND (effort < $1 OR search_version < $2) OR {withdrawn})
             ORDER BY hits DESC, key"
        ))
        .bind(effort.to_string())
        .bind(lanewright_search::VERSION)
        .bind(target.map(|target| target.to_string()).unwrap_or_default());
        self.at(self.reader().map(wanted, |row| row.text("key")?.parse().ok()).await)
    }

    /// The job of searching for a row or a miss again, if its request is intact.
    pub async fn job(&self, key: &Key, effort: Effort) -> Result<Option<Job>, StoreError> {
        let requests = sql("SELECT request FROM sequences WHERE key = $1
             UNION ALL SELECT request FROM misses WHERE key = $1");
        let job = |row: Row| {
            let problem = problem_of(row.text("request")?).ok().filter(|own| own.key() == *key)?;
            Some(Job::new(problem, effort, format!("key {key}")))
        };
        Ok(self.at(self.reader().map(requests.bind(key.to_string()), job).await)?.pop())
    }

    /// Forgets a miss that no search can answer.
    pub async fn forget_miss(&self, key: &Key) -> Result<(), StoreError> {
        self.change(sql("DELETE FROM misses WHERE key = $1").bind(key.to_string())).await.map(drop)
    }
}
