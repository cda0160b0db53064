//! Work on the whole cache: the cap, pruning and scans.

use std::sync::Weak;
use std::sync::atomic::Ordering;
use std::time::Duration;

use lanewright_request::TargetName;

use super::database::{Pool, sql};
use super::record::{decode, now};
use super::{Damage, Entry, Shared, Status, Store, StoreError, StoreFault};

const TICK: Duration = Duration::from_secs(1);

/// Applying the cap reads a whole index, so a large cache gets it less often than each tick.
const ROWS_FOR_EACH_TICK_BETWEEN_EVICTIONS: u64 = 50_000;

/// Rows to a statement, so that memory stays flat and other writers get their turn.
const BATCH: u32 = 500;

/// The most that a cache may hold. The rows that are cheapest to find again go first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cap {
    pub rows: Option<u64>,
    /// As [`Statistics::bytes`](super::Statistics::bytes) counts them.
    pub bytes: Option<u64>,
}

/// The rows to delete: those that match every field that is set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prune {
    pub target: Option<TargetName>,
    pub status: Option<Status>,
    /// Asked for at most this often.
    pub max_hits: Option<u64>,
    /// Not improved for at least this long.
    pub older_than: Option<Duration>,
}

/// Every row in the order of its key, a page at a time.
pub struct Scan {
    store: Store,
    after: Option<String>,
}

impl Scan {
    /// None at the end.
    pub async fn next_page(&mut self) -> Result<Option<Vec<Result<Entry, Damage>>>, StoreError> {
        let Some(after) = self.after.clone() else { return Ok(None) };
        let page = sql("SELECT * FROM sequences WHERE key > $1 ORDER BY key LIMIT $2");
        let page = self.store.reader().rows(page.bind(after).bind(BATCH)).await;
        let rows = self.store.at(page)?;
        // A key that is not text sorts after all text, so no page could get past it.
        self.after = rows.last().and_then(|row| row.text("key")).map(str::to_owned);
        Ok((!rows.is_empty()).then(|| rows.iter().map(|row| decode(row, None)).collect()))
    }
}

pub(super) async fn run(shared: Weak<Shared>) {
    let mut ticks_to_eviction = 0;
    loop {
        tokio::time::sleep(TICK).await;
        let Some(store) = shared.upgrade().map(Store) else { return };
        if !store.renew_if_replaced().await {
            return;
        } else if store.is_read_only() {
            continue;
        }
        let due = ticks_to_eviction == 0;
        store.tidy(due).await;
        if !due {
            ticks_to_eviction -= 1;
        } else if store.0.options.cap != Cap::default() {
            let rows = store.count("sequences").await.unwrap_or(0);
            ticks_to_eviction = rows / ROWS_FOR_EACH_TICK_BETWEEN_EVICTIONS;
        }
    }
}

impl Store {
    /// Nobody waits for this work, so its faults are logged. A read-only file is a way to ship a
    /// cache, and worth no warning until an answer is lost to it.
    pub(super) async fn tidy(&self, evict: bool) {
        let cap = if evict { self.0.options.cap } else { Cap::default() };
        let (flushed, evicted) = (self.flush().await, self.evict(cap).await);
        let error = flushed.and(evicted).err().filter(|error| error.fault != StoreFault::ReadOnly);
        let was_failing = self.0.untidy.swap(error.is_some(), Ordering::Relaxed);
        if let Some(error) = error.filter(|_| !was_failing) {
            tracing::warn!("{error}; counting requests and evicting rows must wait");
        }
    }

    /// Deletes rows until the cache is within the cap, and gives their number.
    pub async fn evict(&self, cap: Cap) -> Result<u64, StoreError> {
        if cap == Cap::default() {
            return Ok(0);
        }
        let totals = self.statistics().await?;
        let mut excess_rows = totals.rows.saturating_sub(cap.rows.unwrap_or(u64::MAX));
        let mut excess_bytes = totals.bytes.saturating_sub(cap.bytes.unwrap_or(u64::MAX));
        let mut evicted = 0;
        while excess_rows > 0 || excess_bytes > 0 {
            let cheapest = sql("SELECT id, bytes FROM sequences ORDER BY work, hits, id LIMIT $1");
            let mut deletions = Vec::new();
            for row in self.at(self.reader().rows(cheapest.bind(BATCH)).await)? {
                if excess_rows > 0 || excess_bytes > 0 {
                    deletions
                        .push(sql("DELETE FROM sequences WHERE id = $1").bind(row.0["id"].clone()));
                    excess_rows = excess_rows.saturating_sub(1);
                    excess_bytes = excess_bytes.saturating_sub(row.count("bytes"));
                }
            }
            if deletions.is_empty() {
                break;
            }
            evicted += self.at(self.at(self.writer())?.execute_all(deletions).await)?;
        }
        Ok(evicted)
    }

    /// Deletes the matching rows, and gives their number.
    pub async fn prune(&self, prune: &Prune) -> Result<u64, StoreError> {
        let status = Status::condition(prune.status);
        let latest = prune.older_than.map_or(u64::MAX, |age| now().saturating_sub(age.as_secs()));
        let matching = sql(format!(
            "DELETE FROM sequences
             WHERE $1 IN ('', target) AND {status} AND hits <= $2 AND updated_at <= $3"
        ))
        .bind(prune.target.map(|target| target.to_string()).unwrap_or_default())
        .bind(prune.max_hits.unwrap_or(u64::MAX))
        .bind(latest);
        self.change(matching).await
    }

    pub fn scan(&self) -> Scan {
        Scan { store: self.clone(), after: Some(String::new()) }
    }

    pub async fn remove(&self, entry: &Entry) -> Result<(), StoreError> {
        let delete = sql("DELETE FROM sequences WHERE key = $1").bind(entry.key.to_string());
        self.change(delete).await.map(drop)
    }

    pub async fn remove_damaged(&self, damage: &Damage) -> Result<(), StoreError> {
        self.change(sql("DELETE FROM sequences WHERE id = $1").bind(damage.id)).await.map(drop)
    }

    /// Gives the space of deleted rows back to the file system. PostgreSQL sees to its own.
    pub async fn compact(&self) -> Result<(), StoreError> {
        match self.reader() {
            Pool::Sqlite(..) => self.change(sql("VACUUM")).await.map(drop),
            Pool::Postgres(_) => Ok(()),
        }
    }
}
