//! One way to run SQL on either database. Statements are written in the dialect that both share.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::TryStreamExt;
use sqlx::{AssertSqlSafe, Column as _, Connection as _, PgPool, Row as _, SqlitePool};

use super::location::Place;
use super::sqlite::Frozen;
use super::watch::Watch;
use super::{Location, StoreFault, StoreOptions, postgres, sqlite};

/// How long to wait for a lock or a connection before giving up.
pub(super) const PATIENCE: Duration = Duration::from_secs(3);

/// The schema has only integers and text. Anything else in a column is damage.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Integer(i64),
    Text(String),
}

impl From<i64> for Value {
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

impl From<u32> for Value {
    fn from(integer: u32) -> Self {
        Self::Integer(integer.into())
    }
}

impl From<u64> for Value {
    fn from(integer: u64) -> Self {
        Self::Integer(integer.try_into().unwrap_or(i64::MAX))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// Values by column name.
#[derive(Clone, Debug, Default)]
pub(super) struct Row(pub HashMap<String, Value>);

impl Row {
    pub fn text(&self, column: &str) -> Option<&str> {
        match self.0.get(column)? {
            Value::Text(text) => Some(text),
            Value::Integer(_) => None,
        }
    }

    pub fn integer<T: TryFrom<i64>>(&self, column: &str) -> Option<T> {
        match *self.0.get(column)? {
            Value::Integer(integer) => integer.try_into().ok(),
            Value::Text(_) => None,
        }
    }

    /// A count or a sum. SQL gives the sum of no rows as null.
    pub fn count(&self, column: &str) -> u64 {
        self.integer(column).unwrap_or(0)
    }
}

/// SQL with parameters `$1`, `$2`, and so on. Users' text goes only in the parameters.
pub(super) struct Statement {
    sql: String,
    parameters: Vec<Value>,
}

pub(super) fn sql(text: impl Into<String>) -> Statement {
    Statement { sql: text.into(), parameters: Vec::new() }
}

impl Statement {
    pub fn bind(self, value: impl Into<Value>) -> Self {
        self.bind_all([value.into()])
    }

    pub fn bind_all(mut self, values: impl IntoIterator<Item = Value>) -> Self {
        self.parameters.extend(values);
        self
    }
}

#[derive(Clone)]
pub(super) enum Pool {
    Sqlite(SqlitePool, Arc<Watch>),
    Postgres(PgPool),
}

/// Runs the same code on a connection of either driver.
macro_rules! connected {
    ($either:expr, $connection:ident => $body:block) => {
        match $either {
            Pool::Sqlite(pool, watch) => {
                // A connection made after a move would join the new file to the old one's log.
                watch.check()?;
                let result: Result<_, StoreFault> = async {
                    // SQLite has one writer, so waiting for it is waiting for the lock.
                    let mut acquired = pool.acquire().await.map_err(|error| match error {
                        sqlx::Error::PoolTimedOut => StoreFault::Locked,
                        error => error.into(),
                    })?;
                    watch.check()?;
                    let $connection = &mut *acquired;
                    $body
                }
                .await;
                watch.note_log();
                watch.check().and(result)
            }
            Pool::Postgres(pool) => {
                let mut transaction = postgres::begin(pool).await?;
                let $connection = &mut *transaction;
                let result: Result<_, StoreFault> = $body;
                transaction.commit().await?;
                result
            }
        }
    };
}

macro_rules! query {
    ($statement:expr) => {
        $statement.parameters.into_iter().fold(
            sqlx::query(AssertSqlSafe($statement.sql)),
            |query, value| match value {
                Value::Integer(integer) => query.bind(integer),
                Value::Text(text) => query.bind(text),
            },
        )
    };
}

impl Pool {
    /// Converts rows as they arrive, and keeps what `keep` makes of them.
    pub async fn map<T>(
        &self,
        statement: Statement,
        keep: impl Fn(Row) -> Option<T>,
    ) -> Result<Vec<T>, StoreFault> {
        let mut kept = Vec::new();
        connected!(self, connection => {
            let mut rows = query!(statement).fetch(connection);
            while let Some(row) = rows.try_next().await? {
                let values = row.columns().iter().filter_map(|column| {
                    let at = column.ordinal();
                    let integer = || row.try_get(at).ok().flatten().map(Value::Integer);
                    let value = row.try_get(at).ok().flatten().map(Value::Text).or_else(integer)?;
                    Some((column.name().to_owned(), value))
                });
                kept.extend(keep(Row(values.collect())));
            }
            Ok(kept)
        })
    }

    pub async fn rows(&self, statement: Statement) -> Result<Vec<Row>, StoreFault> {
        self.map(statement, Some).await
    }

    /// Reads to the statement's end, since a write is committed only there.
    pub async fn row(&self, statement: Statement) -> Result<Option<Row>, StoreFault> {
        Ok(self.rows(statement).await?.pop())
    }

    /// Gives the number of rows changed.
    pub async fn execute(&self, statement: Statement) -> Result<u64, StoreFault> {
        connected!(self, connection => {
            Ok(query!(statement).execute(connection).await?.rows_affected())
        })
    }

    /// Runs writes in one transaction, and gives the number of rows changed.
    pub async fn execute_all(&self, statements: Vec<Statement>) -> Result<u64, StoreFault> {
        let mut changed = 0;
        connected!(self, connection => {
            let mut transaction = connection.begin().await?;
            for statement in statements {
                changed += query!(statement).execute(&mut *transaction).await?.rows_affected();
            }
            transaction.commit().await?;
            Ok(changed)
        })
    }

    /// Fails if the file that it is connected to is no longer at its path.
    pub fn check(&self) -> Result<(), StoreFault> {
        match self {
            Self::Sqlite(_, watch) => watch.check(),
            Self::Postgres(_) => Ok(()),
        }
    }

    async fn close(&self) {
        match self {
            Self::Sqlite(pool, _) => pool.close().await,
            Self::Postgres(pool) => pool.close().await,
        }
    }

    /// SQL for the database's own clock in milliseconds, which all its clients share.
    pub fn now_ms(&self) -> &'static str {
        match self {
            Self::Sqlite(..) => "CAST(unixepoch('subsec') * 1000 AS BIGINT)",
            Self::Postgres(_) => "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)",
        }
    }
}

/// Reads have connections of their own, so that they never wait behind a write.
pub(super) struct Database {
    pub reader: Pool,
    pub writer: Pool,
    pub frozen: Option<Frozen>,
    pub is_snapshot: bool,
    /// How many files the store has had before this one.
    pub generation: u64,
    /// Damage to the file that was found after opening it. Nothing is written from then on.
    pub corruption: OnceLock<StoreFault>,
}

impl Database {
    pub fn new(reader: Pool, writer: Pool) -> Self {
        let corruption = OnceLock::new();
        Self { reader, writer, frozen: None, is_snapshot: false, generation: 0, corruption }
    }

    pub async fn open(location: &Location, options: &StoreOptions) -> Result<Self, StoreFault> {
        match &location.0 {
            Place::File(path) => sqlite::open(path, options).await,
            Place::Postgres(server) => postgres::open(server, options).await,
        }
    }

    pub fn reader(&self) -> &Pool {
        self.frozen.as_ref().and_then(Frozen::pool).unwrap_or(&self.reader)
    }

    /// Whether it is a file that is read under locks. One that is read without can look corrupt
    /// just because another process has changed it.
    pub fn is_locked_file(&self) -> bool {
        matches!(self.reader, Pool::Sqlite(..)) && self.frozen.is_none()
    }

    /// Whether it is open, and still what its location names.
    pub fn is_in_place(&self) -> bool {
        if let Pool::Sqlite(_, watch) = &self.writer {
            watch.note_log();
        }
        !self.is_closed() && self.writer.check().is_ok()
    }

    pub fn is_closed(&self) -> bool {
        match &self.reader {
            Pool::Sqlite(pool, _) => pool.is_closed(),
            Pool::Postgres(pool) => pool.is_closed(),
        }
    }

    /// The writer is last, so that it folds SQLite's log into the file. It fails if a log that
    /// would corrupt a new file cannot be removed.
    pub async fn close(&self) -> Result<(), StoreFault> {
        if let Pool::Sqlite(writer, watch) = &self.writer {
            sqlite::part_from_log(writer, watch).await?;
        }
        for pool in [self.reader(), &self.reader, &self.writer] {
            pool.close().await;
        }
        if let Pool::Sqlite(_, watch) = &self.writer {
            watch.close();
            watch.remove_orphaned_log()?;
        }
        Ok(())
    }
}
