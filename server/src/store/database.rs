//! One way to run SQL on either database. Statements are written in the dialect that both share.

use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use futures_util::TryStreamExt;
use sqlx::{AssertSqlSafe, Column as _, PgPool, Row as _, SqlitePool};

use super::StoreFault;
use super::sqlite::Frozen;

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

pub(super) enum Pool {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

/// Compiles the same code once for each driver.
macro_rules! on_either {
    ($either:expr, $pool:ident => $body:expr) => {
        match $either {
            Pool::Sqlite($pool) => $body,
            Pool::Postgres($pool) => $body,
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
        on_either!(self, pool => {
            let mut connection = pool.acquire().await.map_err(|error| self.fault(error))?;
            let mut rows = query!(statement).fetch(&mut *connection);
            while let Some(row) = rows.try_next().await? {
                let values = row.columns().iter().filter_map(|column| {
                    let at = column.ordinal();
                    let integer = || row.try_get(at).ok().flatten().map(Value::Integer);
                    let value = row.try_get(at).ok().flatten().map(Value::Text).or_else(integer)?;
                    Some((column.name().to_owned(), value))
                });
                kept.extend(keep(Row(values.collect())));
            }
        });
        Ok(kept)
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
        on_either!(self, pool => query!(statement).execute(pool).await.map(|done| done.rows_affected()))
            .map_err(|error| self.fault(error))
    }

    /// Runs writes in one transaction, and gives the number of rows changed.
    pub async fn execute_all(&self, statements: Vec<Statement>) -> Result<u64, StoreFault> {
        let mut changed = 0;
        on_either!(self, pool => {
            let mut transaction = pool.begin().await.map_err(|error| self.fault(error))?;
            for statement in statements {
                changed += query!(statement).execute(&mut *transaction).await?.rows_affected();
            }
            transaction.commit().await?;
        });
        Ok(changed)
    }

    /// SQLite has one writer, so waiting for it is waiting for the lock.
    fn fault(&self, error: sqlx::Error) -> StoreFault {
        match (self, error) {
            (Self::Sqlite(_), sqlx::Error::PoolTimedOut) => StoreFault::Locked,
            (_, error) => error.into(),
        }
    }

    /// SQL for the database's own clock in milliseconds, which all its clients share.
    pub fn now_ms(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "CAST(unixepoch('subsec') * 1000 AS BIGINT)",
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
}

impl Database {
    pub fn reader(&self) -> &Pool {
        self.frozen.as_ref().and_then(Frozen::pool).unwrap_or(&self.reader)
    }

    /// Whether it is a file that is read under locks. One that is read without can look corrupt
    /// just because another process has changed it.
    pub fn is_locked_file(&self) -> bool {
        matches!(self.reader, Pool::Sqlite(_)) && self.frozen.is_none()
    }

    pub fn is_closed(&self) -> bool {
        on_either!(&self.reader, pool => pool.is_closed())
    }

    /// The writer is last, so that it folds SQLite's log into the file.
    pub async fn close(&self) {
        for either in [self.reader(), &self.reader, &self.writer] {
            on_either!(either, pool => pool.close().await);
        }
    }
}
