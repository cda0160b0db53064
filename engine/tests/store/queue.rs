use std::collections::BTreeSet;
use std::time::Duration;

use lanewright_engine::store::{Job, Store};
use lanewright_ir::Effort::{self, Quick, Thorough};

use crate::{Cache, problem};

on_both!(
    racing_workers_take_each_job_once,
    an_ended_lease_passes_to_another_worker,
    a_job_whose_effort_was_raised_is_done_again,
);

const LONG: Duration = Duration::from_secs(600);

fn job(lane: u32, effort: Effort) -> Job {
    Job::new(problem(lane), effort, format!("masks:{lane}"))
}

async fn drain(store: &Store) -> Vec<String> {
    let mut done = Vec::new();
    while let Some(lease) = store.take_job(LONG).await.unwrap() {
        store.finish(&lease).await.unwrap();
        done.push(lease.job.origin);
    }
    done
}

async fn racing_workers_take_each_job_once(cache: Cache) {
    let (first, second) = (cache.open().await, cache.open().await);
    for job in (1..=15).map(|lane| job(lane, Quick)) {
        tokio::try_join!(first.enqueue(&job), second.enqueue(&job)).unwrap();
    }
    assert_eq!(first.queued().await.unwrap(), 15);
    let done = <[_; 3]>::from(tokio::join!(drain(&first), drain(&second), drain(&second))).concat();
    assert_eq!((done.len(), BTreeSet::from_iter(&done).len()), (15, 15));
    assert_eq!(first.queued().await.unwrap(), 0);
}

async fn an_ended_lease_passes_to_another_worker(cache: Cache) {
    let store = cache.open().await;
    store.enqueue(&job(1, Quick)).await.unwrap();
    let first = store.take_job(LONG).await.unwrap().unwrap();
    assert!(store.take_job(LONG).await.unwrap().is_none());
    assert!(store.renew(&first, Duration::ZERO).await.unwrap());
    let second = store.take_job(LONG).await.unwrap().unwrap();
    assert_eq!((&second.job, second.attempts), (&job(1, Quick), 2));
    assert!(!store.renew(&first, LONG).await.unwrap());
    assert!(store.take_job(LONG).await.unwrap().is_none());
}

async fn a_job_whose_effort_was_raised_is_done_again(cache: Cache) {
    let store = cache.open().await;
    store.enqueue(&job(1, Quick)).await.unwrap();
    let lease = store.take_job(LONG).await.unwrap().unwrap();
    store.enqueue(&job(1, Thorough)).await.unwrap();
    store.enqueue(&job(1, Quick)).await.unwrap();
    store.finish(&lease).await.unwrap();
    assert_eq!(store.take_job(LONG).await.unwrap().unwrap().job.effort, Thorough);
}
