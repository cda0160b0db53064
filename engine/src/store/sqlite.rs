//! Opens a SQLite cache. Nothing is written to a file before it is known to be ours, or empty.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{AssertSqlSafe, Connection, SqliteConnection, SqlitePool};

use super::database::{Database, PATIENCE, Pool};
use super::watch::{self, Watch};
use super::{FORMAT, SCHEMA, StoreFault, StoreOptions, check_format};

pub(super) const APPLICATION_ID: i64 = i32::from_be_bytes(*b"LNWR") as i64;

/// Checking every page of a file up to this size is too quick to notice.
const ALWAYS_CHECKED_BYTES: u64 = 8 << 20;

/// What the log shrinks to after a large write.
const IDLE_LOG_BYTES: u64 = 16 << 20;

const READERS: u32 = 8;

pub(super) async fn open(path: &Path, options: &StoreOptions) -> Result<Database, StoreFault> {
    // SQLite gives relative names such as `:memory:` and `file:x` meanings of its own.
    let path = std::path::absolute(path)?;
    if path.is_dir() {
        return Err(StoreFault::Foreign("it is a folder".to_owned()));
    }
    let may_create = !options.read_only && !options.must_exist;
    if may_create || path.exists() {
        watch::remove_stale_log(&path)?;
    }
    let file = SqliteConnectOptions::new().filename(&path).busy_timeout(PATIENCE);
    let (found, frozen) =
        if path.exists() { inspect(&path, &file, options).await? } else { (Found::Nothing, None) };
    if found == Found::Nothing {
        if !may_create {
            return Err(StoreFault::Missing);
        }
        std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
        create(&file).await?;
    }
    let keeps_log = options.read_only && log_of(&path).exists();
    let reading = file.clone().read_only(keeps_log).pragma("query_only", "ON");
    // A commit survives the process without a sync, and a power cut can only lose the last few.
    let writing = file.journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Normal);
    let writing = writing.pragma("journal_size_limit", IDLE_LOG_BYTES.to_string());
    let watch = Arc::new(Watch::new(&path)?);
    let [reader, writer] = [(READERS, reading), (1, writing)].map(|(connections, file)| {
        Pool::Sqlite(pool(connections).connect_lazy_with(file), watch.clone())
    });
    let frozen = frozen.map(|file| Frozen::new(file, watch));
    Ok(Database { frozen, is_snapshot: found == Found::Snapshot, ..Database::new(reader, writer) })
}

/// If the file has left its path: folds the log into it, wherever it is now, and removes the log.
pub(super) async fn part_from_log(writer: &SqlitePool, watch: &Watch) -> Result<(), StoreFault> {
    if watch.check().is_ok() {
        return Ok(());
    }
    // Only a connection that is open already leads to that file.
    if writer.size() > 0
        && !watch.is_overwritten()
        && let Ok(mut connection) = writer.acquire().await
    {
        sqlx::query("PRAGMA wal_checkpoint(PASSIVE)").execute(&mut *connection).await.ok();
    }
    Ok(watch.remove_orphaned_log()?)
}

/// Pools connect on first use, so that a disk that cannot be written fails only the writes.
/// They keep their connections, since a new one goes by the path, where another file may be.
fn pool(connections: u32) -> SqlitePoolOptions {
    SqlitePoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(PATIENCE + PATIENCE / 2)
        .test_before_acquire(false)
        .idle_timeout(None)
        .max_lifetime(None)
}

/// Reads a file with no locks. Reading in WAL mode makes files beside the cache, which a full or
/// read-only disk refuses; but while the log is empty, the file alone is whole.
pub(super) struct Frozen {
    pool: Pool,
    log: PathBuf,
}

impl Frozen {
    /// A connection never notices a change to the file, so each is soon replaced.
    const LIFETIME: Duration = Duration::from_secs(1);

    fn new(file: SqliteConnectOptions, watch: Arc<Watch>) -> Self {
        let log = log_of(file.get_filename());
        let pool = pool(READERS).max_lifetime(Self::LIFETIME).connect_lazy_with(file);
        Self { pool: Pool::Sqlite(pool, watch), log }
    }

    /// None while somebody is writing.
    pub fn pool(&self) -> Option<&Pool> {
        is_empty(&self.log).then_some(&self.pool)
    }
}

fn is_empty(log: &Path) -> bool {
    !log.metadata().is_ok_and(|log| log.len() > 0)
}

#[derive(PartialEq)]
enum Found {
    Cache,
    /// A cache that has never been written since it was copied, and so is not in WAL mode.
    Snapshot,
    Nothing,
}

/// Finds what a file holds, and how to read it if that can be done only without locks.
async fn inspect(
    path: &Path,
    file: &SqliteConnectOptions,
    options: &StoreOptions,
) -> Result<(Found, Option<SqliteConnectOptions>), StoreFault> {
    let bytes = path.metadata()?.len();
    if bytes == 1 {
        // SQLite would take it for an empty file.
        return Err(not_a_database());
    }
    let whole = options.check_integrity || bytes <= ALWAYS_CHECKED_BYTES;
    // A connection that can write folds a log into the file as it closes; one that cannot would
    // leave a new log behind.
    let log = log_of(path);
    match identify_file(&file.clone().read_only(log.exists()), whole).await {
        Ok(found) => Ok((found, None)),
        Err(StoreFault::ReadOnly | StoreFault::Full | StoreFault::Disk(_)) if is_empty(&log) => {
            let frozen = file.clone().read_only(true).immutable(true);
            Ok((identify_file(&frozen, whole).await?, Some(frozen)))
        }
        Err(fault) => Err(fault),
    }
}

fn log_of(path: &Path) -> PathBuf {
    watch::beside(&path.canonicalize().unwrap_or_else(|_| path.to_owned()), watch::LOG)
}

async fn identify_file(file: &SqliteConnectOptions, whole: bool) -> Result<Found, StoreFault> {
    let mut connection = SqliteConnection::connect_with(file).await?;
    let found = match identify(&mut connection).await {
        Ok(found @ (Found::Cache | Found::Snapshot)) if whole => {
            check_pages(&mut connection).await.map(|()| found)
        }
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
    .fetch_one(&mut *connection)
    .await?;
    let journal: String = sqlx::query_scalar("PRAGMA journal_mode").fetch_one(connection).await?;
    let cache = if journal == "wal" { Found::Cache } else { Found::Snapshot };
    match (application, format, objects) {
        (0, 0, 0) => Ok(Found::Nothing),
        (APPLICATION_ID, FORMAT, _) if tables < 3 => {
            Err(StoreFault::Corrupt("a table is missing".to_owned()))
        }
        (APPLICATION_ID, ..) => check_format(format).map(|()| cache),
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
