//! The cache: the best proven program for each problem, in SQLite or PostgreSQL.
//!
//! Only a proven program goes in, rows only improve, and whatever comes out has been replayed.
//! `schema.sql` describes the tables.

mod browse;
mod database;
mod demand;
mod entry;
mod error;
mod location;
mod merge;
mod postgres;
mod queue;
mod record;
mod renewal;
mod snapshot;
mod sqlite;
mod upkeep;
mod versions;
mod watch;
mod write;

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, RwLock};

use lanewright_ir::{Key, Problem};

pub use browse::{Browse, LengthCount, Page, Sort, Statistics, Status};
use database::{Database, Pool, Row, sql};
pub use entry::{Change, Claims, Damage, Entry, Stored};
pub use error::{StoreError, StoreFault};
pub use location::Location;
pub use queue::{Job, Lease};
pub use upkeep::{Cap, Prune, Scan};

/// The version of the tables that this release reads and writes.
pub const FORMAT: i64 = 1;

const SCHEMA: &str = include_str!("../../schema.sql");

const KEYS_IN_A_QUERY: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct StoreOptions {
    /// Never write, not even a count of hits.
    pub read_only: bool,
    /// Refuse to create the cache.
    pub must_exist: bool,
    /// Check every page of a SQLite file on opening it, and add any index that it lacks. The pages
    /// of small files are always checked.
    pub check_integrity: bool,
    /// Count no requests in a snapshot, so that lookups leave it as it is.
    pub spare_snapshot: bool,
    pub cap: Cap,
}

/// A cache. Clones share their connections.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    location: Location,
    options: StoreOptions,
    /// Swapped when another file takes the cache's place.
    database: RwLock<Arc<Database>>,
    /// Why that other file would not open.
    unopened: Mutex<Option<StoreFault>>,
    /// Held while the database is swapped or closed.
    closed: tokio::sync::Mutex<bool>,
    demand: demand::Tally,
    /// The last row that could not be written and why, unless a later one was.
    unwritten: Mutex<Option<(Row, StoreFault)>>,
    /// Whether background work is failing, which is logged only as it starts to.
    untidy: AtomicBool,
}

impl Store {
    /// Opens the cache, creating it if need be. Counts of requests, the cap and a replaced file are
    /// seen to in the background, until it is closed or dropped.
    pub async fn open(location: &Location, options: &StoreOptions) -> Result<Self, StoreError> {
        let database = Database::open(location, options).await;
        let store = Self(Arc::new(Shared {
            database: RwLock::new(database.map_err(|fault| fault.at(location))?.into()),
            unopened: Mutex::default(),
            closed: false.into(),
            location: location.clone(),
            options: options.clone(),
            demand: demand::Tally::default(),
            unwritten: Mutex::default(),
            untidy: AtomicBool::default(),
        }));
        if options.check_integrity {
            store.index_model_versions().await;
        }
        tokio::spawn(upkeep::run(Arc::downgrade(&store.0)));
        Ok(store)
    }

    pub fn location(&self) -> &Location {
        &self.0.location
    }

    pub fn is_read_only(&self) -> bool {
        self.0.options.read_only
    }

    /// The row for a problem. A damaged row is logged and counts as none, as an unconfirmed one does.
    pub async fn get(&self, problem: &Problem) -> Result<Option<Entry>, StoreError> {
        let row = self.at(self.row(problem.key().to_string()).await)?;
        Ok(row.and_then(|row| self.servable(&row, Some(problem))))
    }

    /// The same for many problems, in order, with one query for each few hundred.
    pub async fn get_each(&self, problems: &[&Problem]) -> Result<Vec<Option<Entry>>, StoreError> {
        let mut entries = Vec::with_capacity(problems.len());
        for batch in problems.chunks(KEYS_IN_A_QUERY) {
            let keys = Vec::from_iter(batch.iter().map(|problem| problem.key().to_string()));
            let places = Vec::from_iter((1..=keys.len()).map(|number| format!("${number}")));
            let query = sql(format!("SELECT * FROM sequences WHERE key IN ({})", places.join(",")));
            let query = query.bind_all(keys.iter().cloned().map(Into::into));
            let keyed = |row: Row| Some((row.text("key")?.to_owned(), row));
            let rows = self.at(self.reader().map(query, keyed).await)?;
            let rows = HashMap::<_, _>::from_iter(rows);
            let entry = |(key, &problem)| self.servable(rows.get(key)?, Some(problem));
            entries.extend(keys.iter().zip(batch).map(entry));
        }
        Ok(entries)
    }

    pub async fn get_by_key(&self, key: &Key) -> Result<Option<Entry>, StoreError> {
        let row = self.at(self.row(key.to_string()).await)?;
        Ok(row.and_then(|row| self.servable(&row, None)))
    }

    /// Writes what is pending, applies the cap, and closes the connections of every clone.
    pub async fn close(&self) {
        if std::mem::replace(&mut *self.0.closed.lock().await, true) {
            return;
        }
        if !self.is_read_only() {
            self.tidy(true).await;
        }
        if let Err(fault) = self.database().close().await {
            tracing::error!("{}", fault.at(self.location()));
        }
    }

    async fn row(&self, key: String) -> Result<Option<Row>, StoreFault> {
        self.reader().row(sql("SELECT * FROM sequences WHERE key = $1").bind(key)).await
    }

    fn servable(&self, row: &Row, asked: Option<&Problem>) -> Option<Entry> {
        self.sound(row, asked).filter(|entry| entry.is_confirmed)
    }

    fn sound(&self, row: &Row, asked: Option<&Problem>) -> Option<Entry> {
        let warn = |damage: &Damage| tracing::warn!("{}: {damage}", self.location());
        record::decode(row, asked).inspect_err(warn).ok()
    }

    fn reader(&self) -> Pool {
        self.database().reader().clone()
    }

    fn writer(&self) -> Result<Pool, StoreFault> {
        let database = self.database();
        match database.corruption.get() {
            Some(fault) => Err(fault.clone()),
            None if self.is_read_only() => Err(StoreFault::ReadOnly),
            None => Ok(database.writer.clone()),
        }
    }

    /// Runs one write, and gives the number of rows changed.
    async fn change(&self, statement: database::Statement) -> Result<u64, StoreError> {
        self.at(self.at(self.writer())?.execute(statement).await)
    }

    /// Names this cache in a fault, and remembers a corrupt file.
    fn at<T>(&self, result: Result<T, StoreFault>) -> Result<T, StoreError> {
        if let Err(fault @ StoreFault::Corrupt(_)) = &result
            && let database = self.database()
            && database.is_locked_file()
        {
            database.corruption.get_or_init(|| fault.clone());
        }
        result.map_err(|fault| fault.at(self.location()))
    }
}

fn check_format(format: i64) -> Result<(), StoreFault> {
    match format {
        FORMAT => Ok(()),
        newer if newer > FORMAT => Err(StoreFault::Newer(newer)),
        _ => Err(StoreFault::Corrupt(format!("no release has format {format}"))),
    }
}
