use lanewright_engine::store::{Change, Claims, Prune, Status, StoreFault};
use lanewright_ir::Effort::{Quick, Standard, Thorough};
use lanewright_request::Request;
use lanewright_smt::{DEFAULT_TIMEOUT, prove};
use sha2::{Digest, Sha256};

use crate::{Cache, circuit, claims, problem, put};

on_both!(
    a_row_outlives_its_store,
    many_rows_are_read_at_once_in_the_order_asked,
    each_part_only_improves,
    ties_do_not_depend_on_order,
    racing_writers_leave_the_best_of_each,
    a_proven_program_voids_a_bound_above_it,
    a_proof_of_another_problem_is_refused,
    an_edited_row_is_never_served,
    a_wrong_program_under_a_right_check_is_never_served,
    another_model_voids_the_claims_and_keeps_the_program,
    an_older_search_counts_for_no_effort,
);

fn check(values: &[&dyn ToString]) -> String {
    let text: String = values.iter().map(|value| value.to_string() + "\n").collect();
    hex::encode(&Sha256::digest(text)[..8])
}

async fn a_row_outlives_its_store(cache: Cache) {
    let store = cache.open().await;
    assert!(store.get(&problem(1)).await.unwrap().is_none());
    assert_eq!(put(&store, 1, 2, claims(1, Some(Standard))).await.change, Change::New);
    store.close().await;
    let entry = cache.open().await.get_by_key(&problem(1).key()).await.unwrap().unwrap();
    assert_eq!((&entry.problem, &entry.circuit), (&problem(1), &circuit(&problem(1), 2, 1)));
    assert_eq!((entry.cost, entry.claims), (2, claims(1, Some(Standard))));
    assert!(entry.satisfies(Quick) && entry.satisfies(Standard) && !entry.satisfies(Thorough));
}

async fn many_rows_are_read_at_once_in_the_order_asked(cache: Cache) {
    let store = cache.open().await;
    for lane in 1..=3 {
        put(&store, lane, lane, Claims::default()).await;
    }
    cache.by_hand("UPDATE sequences SET lower_bound = 2 WHERE ops = 2").await;
    let problems = [3, 9, 2, 1, 3].map(problem);
    let entries = store.get_each(&problems.each_ref().repeat(60)).await.unwrap();
    let costs = Vec::from_iter(entries.into_iter().map(|entry| Some(entry?.cost)));
    assert_eq!(costs, [Some(3), None, None, Some(1), Some(3)].repeat(60));
}

async fn each_part_only_improves(cache: Cache) {
    let store = cache.open().await;
    for (ops, offered, change, cost, held) in [
        (5, claims(1, Some(Quick)), Change::New, 5, claims(1, Some(Quick))),
        (5, claims(1, Some(Quick)), Change::Unchanged, 5, claims(1, Some(Quick))),
        (6, claims(0, None), Change::Unchanged, 5, claims(1, Some(Quick))),
        (6, claims(2, None), Change::Improved, 5, claims(2, Some(Quick))),
        (6, claims(1, Some(Thorough)), Change::Improved, 5, claims(2, Some(Thorough))),
        (2, claims(0, Some(Standard)), Change::Improved, 2, claims(2, Some(Thorough))),
    ] {
        let stored = put(&store, 1, ops, offered).await;
        assert_eq!((stored.change, stored.entry.cost, stored.entry.claims), (change, cost, held));
    }
    assert!(store.get(&problem(1)).await.unwrap().unwrap().is_optimal());
}

async fn ties_do_not_depend_on_order(cache: Cache) {
    let store = cache.open().await;
    for (lane, masks) in [(1, [1, 2]), (2, [2, 1])] {
        let problem = problem(lane);
        for mask in masks {
            let proven = prove(&problem, &circuit(&problem, 2, mask), DEFAULT_TIMEOUT).unwrap();
            store.put(&problem, &proven, Claims::default()).await.unwrap();
        }
        assert_eq!(store.get(&problem).await.unwrap().unwrap().circuit, circuit(&problem, 2, 1));
    }
}

async fn racing_writers_leave_the_best_of_each(cache: Cache) {
    let (first, second) = tokio::join!(cache.open(), cache.open());
    for lane in 1..=8 {
        let (a, b, c) = tokio::join!(
            put(&first, lane, 4, claims(1, None)),
            put(&second, lane, 6, claims(3, Some(Quick))),
            put(&second, lane, 5, claims(2, Some(Thorough))),
        );
        assert_eq!([a, b, c].iter().filter(|stored| stored.change == Change::New).count(), 1);
        let entry = first.get(&problem(lane)).await.unwrap().unwrap();
        assert_eq!((entry.cost, entry.claims), (4, claims(3, Some(Thorough))));
    }
}

async fn a_proven_program_voids_a_bound_above_it(cache: Cache) {
    let store = cache.open().await;
    for (lane, offers) in [(1, [(4, 4), (2, 1)]), (2, [(2, 1), (4, 4)])] {
        for (ops, bound) in offers {
            put(&store, lane, ops, claims(bound, None)).await;
        }
        let entry = store.get(&problem(lane)).await.unwrap().unwrap();
        assert_eq!((entry.cost, entry.claims.lower_bound), (2, 1));
    }
}

async fn a_proof_of_another_problem_is_refused(cache: Cache) {
    let store = cache.open().await;
    let proven = prove(&problem(1), &circuit(&problem(1), 1, 0), DEFAULT_TIMEOUT).unwrap();
    for (lane, bound) in [(2, 0), (1, 2)] {
        let error = store.put(&problem(lane), &proven, claims(bound, None)).await.unwrap_err();
        assert!(matches!(error.fault, StoreFault::Unfit(_)), "{error}");
    }
    assert_eq!(store.statistics().await.unwrap().rows, 0);
}

async fn an_edited_row_is_never_served(cache: Cache) {
    let store = cache.open().await;
    let mut edits = vec![
        "program = replace(program, '\"lane\":1', '\"lane\":2')",
        "program = 'nonsense'",
        "request = '{}'",
        "proof = replace(proof, 'z3', 'faith')",
        "cost = 0, ops = 0",
        "lower_bound = 3, gap = 0, status = 'optimal'",
        "status = 'optimal'",
        "effort = 'thorough'",
        "model_version = 7",
    ];
    if !cache.location().is_shared() {
        edits.extend(["program = x'ff00'", "program = CAST(x'ff' AS TEXT)", "cost = 'few'"]);
    }
    for edit in edits {
        put(&store, 1, 3, claims(1, Some(Quick))).await;
        let mended = store.get(&problem(1)).await.unwrap().unwrap();
        assert_eq!((mended.cost, mended.claims), (3, claims(1, Some(Quick))), "before {edit}");
        cache.by_hand(&format!("UPDATE sequences SET {edit}")).await;
        assert!(store.get(&problem(1)).await.unwrap().is_none(), "{edit}");
        assert!(store.get_by_key(&problem(1).key()).await.unwrap().is_none(), "{edit}");
    }
}

async fn a_wrong_program_under_a_right_check_is_never_served(cache: Cache) {
    let store = cache.open().await;
    let entry = put(&store, 1, 1, claims(1, None)).await.entry;
    let request = serde_json::to_string(&Request::from(&problem(1))).unwrap();
    let proof = serde_json::to_string(&entry.proof).unwrap();
    for (lane, served) in [(1, true), (2, false)] {
        let program = problem(1).program(&circuit(&problem(lane), 1, 0));
        let program = serde_json::to_string_pretty(&program).unwrap();
        let check = check(&[&entry.key, &request, &program, &proof, &1, &1, &0]);
        let edit = format!("UPDATE sequences SET program = '{program}', program_check = '{check}'");
        cache.by_hand(&edit).await;
        assert_eq!(store.get(&problem(1)).await.unwrap().is_some(), served);
    }
}

async fn another_model_voids_the_claims_and_keeps_the_program(cache: Cache) {
    let store = cache.open().await;
    put(&store, 1, 2, claims(2, Some(Thorough))).await;
    let check = check(&[&problem(1).key(), &2, &0]);
    cache
        .by_hand(&format!("UPDATE sequences SET model_version = 0, bound_check = '{check}'"))
        .await;
    let entry = store.get(&problem(1)).await.unwrap().unwrap();
    assert_eq!((entry.cost, entry.claims), (2, Claims::default()));
    assert_eq!(store.statistics().await.unwrap().optimal, 0);
    assert_eq!(store.improvable(Quick, None).await.unwrap(), [problem(1).key()]);
    let optimal = Prune { status: Some(Status::Optimal), ..Prune::default() };
    assert_eq!(store.prune(&optimal).await.unwrap(), 0);
    let entry = put(&store, 1, 4, claims(1, Some(Quick))).await.entry;
    assert_eq!((entry.cost, entry.claims), (2, claims(1, Some(Quick))));
}

async fn an_older_search_counts_for_no_effort(cache: Cache) {
    let store = cache.open().await;
    let mut old = claims(1, Some(Thorough));
    old.search_version = 0;
    assert!(!put(&store, 1, 2, old).await.entry.satisfies(Quick));
    assert_eq!(store.improvable(Quick, None).await.unwrap(), [problem(1).key()]);
    let entry = put(&store, 1, 2, claims(1, Some(Quick))).await.entry;
    assert!(entry.satisfies(Quick) && !entry.satisfies(Standard));
}
