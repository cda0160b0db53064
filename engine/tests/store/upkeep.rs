use std::fs;
use std::time::Duration;

use lanewright_engine::store::{Cap, Claims, Prune, Status, Store, StoreOptions};
use lanewright_ir::Effort;

use crate::{Cache, ask, claims, problem, put};

on_both!(
    the_cap_evicts_the_cheapest_rows,
    the_cap_keeps_only_the_most_asked_for_misses,
    pruning_takes_the_rows_that_match_every_filter,
    a_scan_is_in_key_order_and_finds_damage,
    a_snapshot_is_one_file_with_every_row,
);

async fn lanes(store: &Store) -> Vec<u32> {
    let mut lanes = Vec::new();
    for lane in 1..=6 {
        lanes.extend(store.get(&problem(lane)).await.unwrap().map(|_| lane));
    }
    lanes
}

async fn the_cap_evicts_the_cheapest_rows(cache: Cache) {
    let mut options = StoreOptions::default();
    options.cap.rows = Some(3);
    let store = Store::open(&cache.location(), &options).await.unwrap();
    ask(&store, 3, 1);
    for (lane, work) in [(1, Claims::IRREPLACEABLE), (2, 1), (3, 50), (4, 50), (5, 900)] {
        let claims = Claims { work, ..Claims::default() };
        put(&store, lane, 1, claims).await;
    }
    let within_cap = async {
        while store.statistics().await.unwrap().rows > 3 {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), within_cap).await.unwrap();
    assert_eq!(lanes(&store).await, [1, 3, 5]);
    let bytes = store.statistics().await.unwrap().bytes;
    assert_eq!(store.evict(Cap { rows: None, bytes: Some(bytes / 2) }).await.unwrap(), 2);
    assert_eq!(lanes(&store).await, [1]);
}

async fn the_cap_keeps_only_the_most_asked_for_misses(cache: Cache) {
    let mut options = StoreOptions::default();
    options.cap.rows = Some(2);
    let store = Store::open(&cache.location(), &options).await.unwrap();
    [(1, 1), (2, 9), (3, 2), (4, 5)].into_iter().for_each(|(lane, times)| ask(&store, lane, times));
    store.flush().await.unwrap();
    let kept = store.improvable(Effort::Quick, None).await.unwrap();
    assert_eq!(kept, [2, 4].map(|lane| problem(lane).key()));
}

async fn pruning_takes_the_rows_that_match_every_filter(cache: Cache) {
    let store = cache.open().await;
    for (lane, ops) in [(1, 1), (2, 2), (3, 2)] {
        put(&store, lane, ops, claims(1, None)).await;
    }
    ask(&store, 3, 1);
    store.flush().await.unwrap();
    let [mut other_target, mut old, mut unused] = [(); 3].map(|()| Prune::default());
    other_target.target = Some("aie2".parse().unwrap());
    old.older_than = Some(Duration::from_secs(3600));
    (unused.status, unused.max_hits) = (Some(Status::BestKnown), Some(0));
    for (prune, deleted) in [(other_target, 0), (old, 0), (unused, 1)] {
        assert_eq!(store.prune(&prune).await.unwrap(), deleted, "{prune:?}");
    }
    store.compact().await.unwrap();
    assert_eq!(lanes(&store).await, [1, 3]);
}

async fn a_scan_is_in_key_order_and_finds_damage(cache: Cache) {
    let store = cache.open().await;
    for lane in 1..=6 {
        put(&store, lane, lane, Claims::default()).await;
    }
    cache.by_hand("UPDATE sequences SET lower_bound = 4 WHERE ops = 4").await;
    let mut scan = store.scan();
    let page = scan.next_page().await.unwrap().unwrap();
    assert!(scan.next_page().await.unwrap().is_none());
    assert!(page.len() == 6 && page.iter().flatten().is_sorted_by_key(|entry| entry.key));
    let damage = page.into_iter().find_map(Result::err).unwrap();
    assert_eq!(damage.key, problem(4).key().to_string());
    store.remove_damaged(&damage).await.unwrap();
    assert_eq!(store.statistics().await.unwrap().rows, 5);
}

async fn a_snapshot_is_one_file_with_every_row(cache: Cache) {
    let store = cache.open().await;
    put(&store, 1, 1, claims(1, Some(Effort::Quick))).await;
    put(&store, 2, 3, Claims::default()).await;
    let copy = Cache::sqlite();
    assert_eq!(store.snapshot(copy.address.as_ref()).await.unwrap(), 2);
    let before = fs::read(&copy.address).unwrap();
    let snapshot = copy.open().await;
    assert_eq!(lanes(&snapshot).await, [1, 2]);
    assert!(snapshot.get(&problem(1)).await.unwrap().unwrap().is_optimal());
    assert!(snapshot.snapshot(copy.address.as_ref()).await.is_err());
    assert_eq!(fs::read_dir(copy.folder.path()).unwrap().count(), 1);
    assert!(fs::read(&copy.address).unwrap() == before);
}

#[tokio::test]
async fn the_size_that_the_cap_goes_by_is_near_the_files() {
    for ops in [16, 24, 80] {
        let cache = Cache::sqlite();
        cache.open().await.close().await;
        let size = || fs::metadata(&cache.address).unwrap().len() as f64;
        let (empty, store) = (size(), cache.open().await);
        for lane in 1..=15 {
            put(&store, lane, ops, Claims::default()).await;
        }
        let estimate = store.statistics().await.unwrap().bytes as f64;
        store.close().await;
        let ratio = (size() - empty) / estimate;
        assert!((0.85..1.15).contains(&ratio), "{ops} ops: {ratio}");
    }
}
