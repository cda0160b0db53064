//! Puts programs in, and tells whether that can be done.

use std::sync::{MutexGuard, PoisonError};
use std::time::Duration;

use lanewright_ir::{MAX_REGISTERS, Problem};
use lanewright_smt::Proven;
use tokio::time::timeout;

use super::database::{Row, sql};
use super::record::{decode, encode, reencode};
use super::{Change, Claims, Entry, Store, StoreError, StoreFault, Stored, merge, versions};

/// Short, so that a lasting lock or outage does not hold up every caller.
const PATIENCE_AFTER_A_FAULT: Duration = Duration::from_millis(500);

impl Store {
    /// Offers a program and what is claimed of it. The row keeps the better program, the higher
    /// bound and the higher effort. A damaged row is replaced.
    pub async fn put(
        &self,
        problem: &Problem,
        proven: &Proven,
        claims: Claims,
    ) -> Result<Stored, StoreError> {
        let unfit = |cause: String| StoreFault::Unfit(cause).at(self.location());
        if proven.key() != problem.key() {
            return Err(unfit("it was proven for another problem".to_owned()));
        }
        if problem.is_wide() {
            let cause =
                format!("a problem of over {MAX_REGISTERS} registers is cached tile by tile");
            return Err(unfit(cause));
        }
        let row = encode(problem, proven.circuit(), proven.proof(), claims).map_err(unfit)?;
        // Replay is all that guards a read, so a right program that it cannot follow stays out.
        let offered = decode(&row, Some(problem)).map_err(|damage| unfit(damage.cause))?;
        let last_fault = self.unwritten().as_ref().map(|(_, fault)| fault.clone());
        let merging = self.merge(&row, offered);
        let stored = match last_fault {
            Some(fault) => timeout(PATIENCE_AFTER_A_FAULT, merging).await.unwrap_or(Err(fault)),
            None => merging.await,
        };
        *self.unwritten() = stored.as_ref().err().map(|fault| (row, fault.clone()));
        self.at(stored)
    }

    /// Checks that the cache can be read and, unless it is read-only, written.
    pub async fn probe(&self) -> Result<(), StoreError> {
        self.at(self.unopened().map_or(Ok(()), Err))?;
        self.at(self.row(String::new()).await)?;
        if self.is_read_only() {
            return Ok(());
        }
        // An empty write finds a lock or a read-only file. Only a real one finds a full disk.
        let unwritten = self.unwritten().as_ref().map(|(row, _)| row.clone());
        let write = unwritten.as_ref().map_or(sql("DELETE FROM jobs WHERE id = -1"), merge::upsert);
        self.change(write).await?;
        self.unwritten().take_if(|_| unwritten.is_some());
        Ok(())
    }

    fn unwritten(&self) -> MutexGuard<'_, Option<(Row, StoreFault)>> {
        self.0.unwritten.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn merge(&self, row: &Row, offered: Entry) -> Result<Stored, StoreFault> {
        let problem = &offered.problem;
        // The merge drops a beaten bound, so that has to be read first.
        let before = self.row(offered.key.to_string()).await?;
        let (mut held, mut change) = self.upsert(row).await?;
        if let Some(before) = before.and_then(|before| decode(&before, Some(problem)).ok())
            && before.is_confirmed
            && offered.is_confirmed
        {
            versions::report_if_beaten(offered.key, before.claims.lower_bound, offered.cost);
            versions::report_if_beaten(offered.key, offered.claims.lower_bound, before.cost);
        }
        let mut entry = self.sound(&held, Some(problem));
        if entry.as_ref().is_none_or(|entry| entry.model_version < offered.model_version) {
            self.replace(&held, entry).await?;
            (held, change) = self.upsert(row).await?;
            entry = self.sound(&held, Some(problem));
        }
        // A row of a newer model is left to the release that knows that model.
        let current = entry.filter(|entry| entry.model_version == offered.model_version);
        Ok(Stored { entry: current.unwrap_or(offered), change })
    }

    async fn upsert(&self, row: &Row) -> Result<(Row, Change), StoreFault> {
        let key = row.0["key"].to_string();
        let Some(held) = self.writer()?.row(merge::upsert(row)).await? else {
            // If it has been evicted meanwhile, the offered row is as good an answer as any.
            return Ok((self.row(key).await?.unwrap_or_else(|| row.clone()), Change::Unchanged));
        };
        if held.count("revision") > 1 {
            return Ok((held, Change::Improved));
        }
        if held.count("hits") > 0 {
            self.writer()?.execute(sql("DELETE FROM misses WHERE key = $1").bind(key)).await?;
        }
        Ok((held, Change::New))
    }

    /// Drops a damaged row, or rewrites a row of an older model without its claims.
    async fn replace(&self, held: &Row, outdated: Option<Entry>) -> Result<(), StoreFault> {
        let mut writes =
            vec![sql("DELETE FROM sequences WHERE key = $1").bind(held.0["key"].clone())];
        if let Some(entry) = outdated {
            writes.extend(merge::copy(&reencode(&entry)?));
        }
        self.writer()?.execute_all(writes).await.map(drop)
    }
}
