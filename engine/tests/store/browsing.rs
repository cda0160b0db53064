use lanewright_engine::store::{Browse, Claims, Store};
use lanewright_ir::Effort::{Quick, Standard};
use serde_json::{Value, json};

use crate::{Cache, ask, claims, problem, put};

on_both!(pages_are_filtered_and_sorted, totals_count_every_row, demand_becomes_the_nights_work);

/// Lanes 1 to 4 have 1, 2, 5 and 4 ops, are 0, 0, 1 and 3 from their bounds, and have 4 to 1 hits.
async fn filled(cache: &Cache) -> Store {
    let store = cache.open().await;
    for (lane, ops, bound) in [(1, 1, 1), (2, 2, 2), (3, 5, 4), (4, 4, 1)] {
        put(&store, lane, ops, claims(bound, Some(Quick))).await;
        ask(&store, lane, 5 - lane);
    }
    store.flush().await.unwrap();
    store
}

async fn pages_are_filtered_and_sorted(cache: Cache) {
    let store = filled(&cache).await;
    let prefix = problem(3).key().to_string()[..9].to_uppercase();
    let cases: [(Value, u64, &[u32]); 11] = [
        (json!({}), 4, &[1, 2, 3, 4]),
        (json!({"sort": "ops"}), 4, &[3, 4, 2, 1]),
        (json!({"sort": "ops", "ascending": true, "offset": 1, "limit": 2}), 4, &[2, 4]),
        (json!({"sort": "gap", "status": "best_known"}), 2, &[4, 3]),
        (json!({"sort": "updated", "limit": 1}), 4, &[4]),
        (json!({"status": "optimal", "target": "aie2p"}), 2, &[1, 2]),
        (json!({"min_ops": 2, "max_ops": 4}), 2, &[2, 4]),
        (json!({"target": "aie2"}), 0, &[]),
        (json!({"key": prefix}), 1, &[3]),
        (json!({"key": "%' OR 1 = 1 --\0"}), 0, &[]),
        (json!({"offset": u64::MAX}), 4, &[]),
    ];
    for (query, total, lanes) in cases {
        let browse: Browse = serde_json::from_value(query.clone()).unwrap();
        let page = store.browse(&browse).await.unwrap();
        let keys: Vec<_> = page.entries.iter().map(|entry| entry.key).collect();
        let expected: Vec<_> = lanes.iter().map(|&lane| problem(lane).key()).collect();
        assert_eq!((page.total, keys), (total, expected), "{query}");
    }
}

async fn totals_count_every_row(cache: Cache) {
    let store = filled(&cache).await;
    put(&store, 5, 2, Claims::default()).await;
    let totals = store.statistics().await.unwrap();
    assert_eq!((totals.rows, totals.optimal, totals.ops, totals.baseline_ops), (5, 2, 14, 5));
    let lengths: Vec<_> = totals.lengths.iter().map(|at| (at.ops, at.rows, at.optimal)).collect();
    assert_eq!(lengths, [(1, 1, 1), (2, 2, 1), (4, 1, 0), (5, 1, 0)]);
}

async fn demand_becomes_the_nights_work(cache: Cache) {
    let store = filled(&cache).await;
    ask(&store, 9, 3);
    store.flush().await.unwrap();
    ask(&store, 9, 4);
    ask(&store, 4, 4);
    store.close().await;

    let store = cache.open().await;
    let keys = [9, 4, 3].map(|lane| problem(lane).key());
    assert_eq!(store.improvable(Standard, None).await.unwrap(), keys);
    assert_eq!(store.improvable(Quick, None).await.unwrap(), keys[..1]);
    assert_eq!(store.improvable(Standard, Some("aie2p".parse().unwrap())).await.unwrap(), keys);
    assert_eq!(store.improvable(Standard, Some("aie2".parse().unwrap())).await.unwrap(), []);
    assert_eq!(store.job(&keys[0], Quick).await.unwrap().unwrap().problem, problem(9));
    assert_eq!(put(&store, 9, 1, claims(1, None)).await.entry.hits, 7);
    assert_eq!(store.statistics().await.unwrap().misses, 0);
}
