use std::fs;

use lanewright_engine::store::{Claims, Location, Store, StoreError, StoreFault, StoreOptions};
use lanewright_smt::{DEFAULT_TIMEOUT, prove};
use sqlx::Connection;

use crate::{Cache, Postgres, ask, circuit, problem, put};

on_both!(
    read_only_mode_writes_nothing,
    another_programs_database_is_refused,
    a_newer_format_is_refused,
    many_may_create_one_cache_at_once,
);

async fn try_put(store: &Store, lane: u32) -> Result<(), StoreError> {
    let proven = prove(&problem(lane), &circuit(&problem(lane), 1, 0), DEFAULT_TIMEOUT).unwrap();
    store.put(&problem(lane), &proven, Claims::default()).await.map(drop)
}

/// Checks that the refusal names the cache, and that the folder is as it was.
async fn refusal(cache: &Cache) -> StoreFault {
    let files = || -> std::collections::BTreeMap<_, _> {
        let paths = fs::read_dir(cache.folder.path()).unwrap().map(|file| file.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
    };
    let before = files();
    let error = Store::open(&cache.location(), &StoreOptions::default()).await.err().unwrap();
    let message = error.to_string();
    assert!(error.is_refusal(), "{message}");
    assert!(message.starts_with(&cache.address.replace(":secret", "")), "{message}");
    assert!(files() == before, "the files changed");
    error.fault
}

async fn read_only_mode_writes_nothing(cache: Cache) {
    let options = StoreOptions { read_only: true, ..StoreOptions::default() };
    let missing = Store::open(&cache.location(), &options).await.err().unwrap();
    assert_eq!(missing.fault, StoreFault::Missing);
    let writer = cache.open().await;
    try_put(&writer, 1).await.unwrap();
    let reader = Store::open(&cache.location(), &options).await.unwrap();
    assert_eq!(try_put(&reader, 2).await.unwrap_err().fault, StoreFault::ReadOnly);
    try_put(&writer, 3).await.unwrap();
    assert!(reader.get(&problem(3)).await.unwrap().is_some());
    reader.probe().await.unwrap();
    ask(&reader, 1, 1);
    reader.close().await;
    assert_eq!(writer.get(&problem(1)).await.unwrap().unwrap().hits, 0);
}

async fn another_programs_database_is_refused(cache: Cache) {
    cache.by_hand("CREATE TABLE sequences (dna TEXT)").await;
    assert!(matches!(refusal(&cache).await, StoreFault::Foreign(_)));
}

async fn a_newer_format_is_refused(cache: Cache) {
    cache.open().await.close().await;
    let shared = cache.location().is_shared();
    let edit = if shared { "UPDATE lanewright_format SET format" } else { "PRAGMA user_version" };
    cache.by_hand(&format!("{edit} = 2")).await;
    assert_eq!(refusal(&cache).await, StoreFault::Newer(2));
}

async fn many_may_create_one_cache_at_once(cache: Cache) {
    let writer = async |lane| try_put(&cache.open().await, lane).await.unwrap();
    futures_util::future::join_all((1..=6).map(writer)).await;
    assert_eq!(cache.open().await.statistics().await.unwrap().rows, 6);
}

#[tokio::test]
async fn a_file_that_is_no_database_is_refused() {
    let cache = Cache::sqlite();
    for text in ["x", "notes\n", &"notes\n".repeat(2000)] {
        fs::write(&cache.address, text).unwrap();
        assert!(matches!(refusal(&cache).await, StoreFault::Foreign(_)));
    }
    fs::remove_file(&cache.address).unwrap();
    cache.by_hand("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)").await;
    assert!(matches!(refusal(&cache).await, StoreFault::Foreign(_)));
}

#[tokio::test]
async fn a_corrupt_file_is_refused() {
    let cache = Cache::sqlite();
    let store = cache.open().await;
    put(&store, 1, 1, Claims::default()).await;
    store.close().await;
    let whole = fs::read(&cache.address).unwrap();
    let mut scribbled = whole.clone();
    scribbled[4096..8192].fill(0x5a);
    for bytes in [&whole[..whole.len() / 2], &scribbled] {
        fs::write(&cache.address, bytes).unwrap();
        assert!(matches!(refusal(&cache).await, StoreFault::Corrupt(_)));
    }
}

#[tokio::test]
async fn a_file_that_is_found_corrupt_while_open_is_written_no_more() {
    let cache = Cache::sqlite();
    let store = cache.open().await;
    try_put(&store, 1).await.unwrap();
    store.close().await;
    let store = cache.open().await;
    let mut scribbled = fs::read(&cache.address).unwrap();
    scribbled[4096..8192].fill(0x5a);
    fs::write(&cache.address, &scribbled).unwrap();

    assert!(store.get(&problem(1)).await.unwrap_err().is_refusal());
    assert!(store.probe().await.unwrap_err().is_refusal());
    ask(&store, 2, 1);
    store.close().await;
    assert!(fs::read(&cache.address).unwrap() == scribbled);
}

#[tokio::test]
async fn an_empty_file_becomes_a_cache_in_wal_mode() {
    let cache = Cache::sqlite();
    fs::write(&cache.address, "").unwrap();
    cache.open().await.close().await;
    let mode = sqlx::query_scalar::<_, String>("PRAGMA journal_mode");
    assert_eq!(mode.fetch_one(&mut cache.connect().await).await.unwrap(), "wal");
}

#[tokio::test]
async fn a_lock_fails_writes_only_and_only_while_it_is_held() {
    let cache = Cache::sqlite();
    let store = cache.open().await;
    try_put(&store, 1).await.unwrap();
    let mut other = cache.connect().await;
    let lock = other.begin_with("BEGIN EXCLUSIVE").await.unwrap();
    let latecomer = cache.open().await;
    assert!(latecomer.get(&problem(1)).await.unwrap().is_some());
    let (written, probed) = tokio::join!(try_put(&store, 2), latecomer.probe());
    assert_eq!(
        [written, probed].map(|result| result.unwrap_err().fault),
        [const { StoreFault::Locked }; 2]
    );
    lock.rollback().await.unwrap();
    store.probe().await.unwrap();
    assert!(store.get(&problem(2)).await.unwrap().is_some());
}

#[tokio::test]
async fn a_store_outlives_a_restart_of_its_database() {
    let server = Postgres::new();
    let store = Cache::postgres(&server).open().await;
    try_put(&store, 1).await.unwrap();
    server.stop();
    let error = store.probe().await.unwrap_err();
    assert!(!error.is_refusal() && !error.to_string().contains("secret"), "{error}");
    server.start();
    assert!(store.get(&problem(1)).await.unwrap().is_some());
    try_put(&store, 2).await.unwrap();
}

#[test]
fn an_unknown_scheme_is_not_taken_for_a_file() {
    let error = "mysql://me:secret@db/cache".parse::<Location>().unwrap_err();
    assert!(error.contains("mysql://") && !error.contains("secret"), "{error}");
}
