//! Opens a SQLite cache. Nothing is written to a file before it is known to be ours, or empty.

use std::path::{Path, PathBuf};

use sqlx::sqlite::{
    SqliteConnectOptions, SqliteJournalMode, SqlitePool, SqlitePoolOptions, SqliteSynchronous,
};
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

use super::database::{Database, PATIENCE, Pool};
use super::{FORMAT, SCHEMA, StoreFault, StoreOptions, check_format};

const APPLICATION_ID: i64 = i32::from_be_bytes(*b"LNWR") as i64;

/// Checking every page of a file up to this size is too quick to notice.
const ALWAYS_CHECKED_BYTES: u64 = 8 << 20;

const READERS: u32 = 8;

pub(super) async fn open(path: &Path, options: &StoreOptions) -> Result<Database, StoreFault> {
    // SQLite gives relative names such as `:memory:` and `file:x` meanings of its own.
    let path = std::path::absolute(path)?;
    if path.is_dir() {
        return Err(StoreFault::Foreign("it is a folder".to_owned()));
    }
    let file = SqliteConnectOptions::new().filename(&path).busy_timeout(PATIENCE);
    let (reading, found) = if path.exists() {
        inspect(&path, &file, options).await?
    } else {
        (file.clone(), Found::Nothing)
    };
    if found == Found::Nothing {
        if options.read_only || options.must_exist {
            return Err(StoreFault::Missing);
        }
        std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
        create(&file).await?;
    }
    // A commit survives the process without a sync, and a power cut can only lose the last few.
    let writing = file.journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Normal);
    let reader = pool(reading.pragma("query_only", "ON"), READERS);
    Ok(Database { reader: Pool::Sqlite(reader), writer: Pool::Sqlite(pool(writing, 1)) })
}

/// Connects on first use, so that a disk that cannot be written fails only the writes.
fn pool(options: SqliteConnectOptions, connections: u32) -> SqlitePool {
    SqlitePoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(PATIENCE + PATIENCE / 2)
        .test_before_acquire(false)
        .connect_lazy_with(options)
}

#[derive(PartialEq)]
enum Found {
    Cache,
    Nothing,
}

/// Finds what a file holds, and a way to read it.
async fn inspect(
    path: &Path,
    file: &SqliteConnectOptions,
    options: &StoreOptions,
) -> Result<(SqliteConnectOptions, Found), StoreFault> {
    let bytes = path.metadata()?.len();
    if bytes == 1 {
        // SQLite would take it for an empty file.
        return Err(not_a_database());
    }
    let whole = options.check_integrity || bytes <= ALWAYS_CHECKED_BYTES;
    // A connection that can write folds a log into the file as it closes; one that cannot would
    // leave a new log behind.
    let has_log = log_of(path).exists();
    match identify_file(&file.clone().read_only(has_log), whole).await {
        Ok(found) => Ok((file.clone().read_only(options.read_only && has_log), found)),
        // Reading in WAL mode makes files beside the cache. With no log, the file alone is whole.
        Err(StoreFault::ReadOnly | StoreFault::Full | StoreFault::Disk(_))
            if !log_of(path).metadata().is_ok_and(|log| log.len() > 0) =>
        {
            let frozen = file.clone().read_only(true).immutable(true);
            let found = identify_file(&frozen, whole).await?;
            Ok((frozen, found))
        }
        Err(fault) => Err(fault),
    }
}

fn log_of(path: &Path) -> PathBuf {
    let mut name = path.canonicalize().unwrap_or_else(|_| path.to_owned()).into_os_string();
    name.push("-wal");
    name.into()
}

async fn identify_file(file: &SqliteConnectOptions, whole: bool) -> Result<Found, StoreFault> {
    let mut connection = SqliteConnection::connect_with(file).await?;
    let found = match identify(&mut connection).await {
        Ok(Found::Cache) if whole => check_pages(&mut connection).await.map(|()| Found::Cache),
        other => other,
    };
    connection.close().await?;
    found
}

async fn identify(connection: &mut SqliteConnection) -> Result<Found, StoreFault> {
    let (application, format, objects, tables): (i64, i64, i64, i64) = sqlx::query_as(
        "SELECT (SELECT * FROM pragma_application_id), (SELECT * FROM pragma_user_version),
                count(*), count(*) FILTER (WHERE name IN ('sequences', 'misses', 'jobs'))
         FROM sqlite_schema",
    )
    .fetch_one(connection)
    .await?;
    match (application, format, objects) {
        (0, 0, 0) => Ok(Found::Nothing),
        (APPLICATION_ID, FORMAT, _) if tables < 3 => {
            Err(StoreFault::Corrupt("a table is missing".to_owned()))
        }
        (APPLICATION_ID, ..) => check_format(format).map(|()| Found::Cache),
        _ => Err(StoreFault::Foreign("it is another program's SQLite database".to_owned())),
    }
}

async fn check_pages(connection: &mut SqliteConnection) -> Result<(), StoreFault> {
    let verdict: String = sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(connection).await?;
    if verdict == "ok" {
        return Ok(());
    }
    Err(StoreFault::Corrupt(verdict.lines().last().unwrap_or_default().to_owned()))
}

/// Many processes may race to create one cache. The first does, and the rest find it made.
async fn create(file: &SqliteConnectOptions) -> Result<(), StoreFault> {
    let mut connection =
        SqliteConnection::connect_with(&file.clone().create_if_missing(true)).await?;
    let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
    if identify(&mut transaction).await? == Found::Nothing {
        let marks =
            format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};");
        sqlx::raw_sql(AssertSqlSafe(marks + SCHEMA)).execute(&mut *transaction).await?;
    }
    transaction.commit().await?;
    enter_wal_mode(&mut connection).await?;
    Ok(connection.close().await?)
}

/// SQLite does not wait for this lock, so racing processes have to try again.
async fn enter_wal_mode(connection: &mut SqliteConnection) -> Result<(), StoreFault> {
    const TRIES: u32 = 200;
    for _ in 0..TRIES {
        let entered = sqlx::query("PRAGMA journal_mode = WAL").execute(&mut *connection).await;
        match entered.map_err(StoreFault::from) {
            Err(StoreFault::Locked) => tokio::time::sleep(PATIENCE / TRIES).await,
            other => return other.map(drop),
        }
    }
    Err(StoreFault::Locked)
}

fn not_a_database() -> StoreFault {
    StoreFault::Foreign("it is not a SQLite database, or its header is corrupt".to_owned())
}

/// Reads an extended result code, whose low byte is the primary one.
pub(super) fn fault(code: &str, message: String) -> StoreFault {
    match code.parse::<u32>().unwrap_or(0) & 0xff {
        5 | 6 => StoreFault::Locked,
        8 => StoreFault::ReadOnly,
        10 | 14 => StoreFault::Disk(message),
        11 => StoreFault::Corrupt(message),
        13 => StoreFault::Full,
        26 => not_a_database(),
        _ => StoreFault::Unavailable(message),
    }
}
