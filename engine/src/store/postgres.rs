//! Opens a PostgreSQL cache, which many servers and workers share.
//!
//! A pooler such as PgBouncer refuses most start-up options, and may give each transaction to
//! another session. So nothing here outlives a transaction: no setting, and no prepared statement.

use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{AssertSqlSafe, Connection, PgConnection, PgPool, PgTransaction};

use super::database::{Database, PATIENCE, Pool};
use super::{FORMAT, SCHEMA, StoreFault, StoreOptions, check_format};

/// The advisory lock that clients take in turn to create the tables.
const CREATION_LOCK: i64 = i64::from_be_bytes(*b"LNWRINIT");

/// Few, since a farm's clients together must stay under the server's `max_connections`.
const READERS: u32 = 4;
const WRITERS: u32 = 2;

/// So that a worker in a long search holds few of those.
const IDLE_LIFETIME: Duration = Duration::from_secs(10);

pub(super) async fn open(
    server: &PgConnectOptions,
    options: &StoreOptions,
) -> Result<Database, StoreFault> {
    let server = server.clone().extra_float_digits(None).statement_cache_capacity(0);
    let connecting = tokio::time::timeout(PATIENCE, PgConnection::connect_with(&server));
    let mut connection = connecting.await.map_err(|_| sqlx::Error::PoolTimedOut)??;
    prepare(&mut connection, options).await?;
    connection.close().await?;
    let pool = |connections| {
        let pool = PgPoolOptions::new().max_connections(connections).acquire_timeout(PATIENCE);
        Pool::Postgres(pool.idle_timeout(IDLE_LIFETIME).connect_lazy_with(server.clone()))
    };
    Ok(Database::new(pool(READERS), pool(WRITERS)))
}

/// Even one statement needs a transaction, since it is parsed and run in separate exchanges.
pub(super) async fn begin(pool: &PgPool) -> Result<PgTransaction<'static>, StoreFault> {
    let begin = format!("BEGIN; SET LOCAL lock_timeout = {}", PATIENCE.as_millis());
    Ok(pool.begin_with(AssertSqlSafe(begin)).await?)
}

async fn prepare(connection: &mut PgConnection, options: &StoreOptions) -> Result<(), StoreFault> {
    let mut transaction = connection.begin().await?;
    let lock = sqlx::query("SELECT pg_advisory_xact_lock($1)").bind(CREATION_LOCK);
    lock.execute(&mut *transaction).await?;
    let ours: bool = sqlx::query_scalar("SELECT to_regclass('lanewright_format') IS NOT NULL")
        .fetch_one(&mut *transaction)
        .await?;
    if ours {
        let format = sqlx::query_scalar("SELECT format FROM lanewright_format");
        check_format(format.fetch_one(&mut *transaction).await?)?;
    } else if options.read_only || options.must_exist {
        return Err(StoreFault::Missing);
    } else {
        sqlx::raw_sql(AssertSqlSafe(schema())).execute(&mut *transaction).await?;
    }
    Ok(transaction.commit().await?)
}

fn schema() -> String {
    let tables = SCHEMA
        .replace("COLLATE BINARY", "COLLATE \"C\"")
        .replace("INTEGER PRIMARY KEY", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY");
    format!("{tables} CREATE TABLE lanewright_format AS SELECT {FORMAT}::bigint AS format;")
}

/// Reads a SQLSTATE.
pub(super) fn fault(code: &str, message: String) -> StoreFault {
    match code {
        "25006" => StoreFault::ReadOnly,
        "42P07" => StoreFault::Foreign(message),
        "53100" => StoreFault::Full,
        "55P03" => StoreFault::Locked,
        "XX001" | "XX002" => StoreFault::Corrupt(message),
        _ => StoreFault::Unavailable(message),
    }
}
