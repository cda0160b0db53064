//! PostgreSQL behind the real PgBouncer.

use std::time::Duration;

use futures_util::future::join_all;
use lanewright_engine::store::{Browse, Claims, Job, Store, StoreFault};
use lanewright_ir::Effort;
use sqlx::{Connection, PgConnection};

use crate::{Cache, Postgres, ask, problem, put};

async fn use_everything(store: &Store, lane: u32) {
    ask(store, lane, 2);
    store.flush().await.unwrap();
    for ops in [3, 2, 1] {
        assert_eq!(put(store, lane, ops, Claims::default()).await.entry.cost, ops);
        assert_eq!(store.get(&problem(lane)).await.unwrap().unwrap().hits, 2);
    }
    store.enqueue(&Job::new(problem(lane), Effort::Quick, "a test".to_owned())).await.unwrap();
    if let Some(lease) = store.take_job(Duration::from_secs(600)).await.unwrap() {
        store.finish(&lease).await.unwrap();
    }
    assert!(store.browse(&Browse::default()).await.unwrap().total > 0);
    store.probe().await.unwrap();
}

async fn works_behind_pgbouncer(pool_mode: &str) {
    let direct = Cache::postgres(Postgres::shared());
    let (_bouncer, address) = Postgres::shared().bouncer(&direct.address, pool_mode);
    let pooled = Cache { address, ..Cache::sqlite() };
    let stores = join_all([pooled.open(), pooled.open()]).await;
    join_all((1..=4).map(|lane| use_everything(&stores[lane as usize % 2], lane))).await;
    assert_eq!(stores[0].statistics().await.unwrap().rows, 4);

    let mut other = PgConnection::connect(&direct.address).await.unwrap();
    let _lock = other.begin_with("BEGIN; LOCK TABLE jobs").await.unwrap();
    assert_eq!(stores[0].probe().await.unwrap_err().fault, StoreFault::Locked);
}

#[tokio::test]
async fn session_pooling() {
    works_behind_pgbouncer("session").await;
}

#[tokio::test]
async fn transaction_pooling() {
    works_behind_pgbouncer("transaction").await;
}
