use super::{Cache, lines, parsed, request, requests, with};
use crate::harness::{Server, wait_until};

#[test]
fn statistics_agree_with_the_table() {
    let cache = Cache::warmed(6);
    let stats = cache.json("cache stats");
    let totals = cache.sql("SELECT count(*), sum(status = 'optimal'), sum(ops) FROM sequences");
    assert_eq!(format!("{}|{}|{}", stats["rows"], stats["optimal"], stats["ops"]), totals);
    assert!(cache.run("cache").stdout.contains("rows          6 ("));
}

#[test]
fn verify_names_damaged_rows_and_deletes_them_only_when_told() {
    let cache = Cache::warmed(4);
    assert_eq!(cache.run("cache verify").stdout, "4 proven, 0 bad\n");
    let key = cache.sql("UPDATE sequences SET lower_bound = 9 WHERE id = 2 RETURNING key");
    for command in ["cache verify", "export"] {
        let run = cache.run(command);
        assert!(run.status == 1 && run.stderr.contains(&key), "{run:?}");
    }
    assert_eq!(cache.rows(), 4);
    assert_eq!(cache.run("cache verify --delete").stdout, "3 proven, 1 deleted\n");
    assert_eq!(cache.rows(), 3);
}

#[test]
fn prune_deletes_only_what_it_is_told_to() {
    let cache = Cache::warmed(6);
    cache.json("warm --target neon --element i32 --mask 1,0");
    assert_eq!(cache.run("cache prune").status, 2);
    assert_eq!(cache.run("cache prune --target neon").stdout, "1 rows deleted, 6 left\n");
    assert_eq!(cache.run("cache prune --older-than 1").stdout, "0 rows deleted, 6 left\n");
    assert_eq!(cache.run("cache prune --max-rows 2").stdout, "4 rows deleted, 2 left\n");
}

#[test]
fn a_server_keeps_its_cache_under_the_cap() {
    let cache = Cache::new();
    let server = Server::start(&["--db", &cache.db, "--max-cache-rows", "3"]);
    (0..8).for_each(|number| drop(server.answer(&request(number))));
    wait_until("rows are evicted", || cache.rows() == 3);
}

#[test]
fn a_read_only_server_answers_and_changes_nothing() {
    let cache = Cache::warmed(1);
    let before = std::fs::read(&cache.db).unwrap();
    let mut server = Server::start(&["--db", &cache.db, "--read-only"]);
    assert_eq!(server.answer(&with(request(0), "cache", "only"))["cached"], true);
    assert_eq!(server.answer(&request(1))["cached"], false);
    assert!(server.stop().success());
    assert!(std::fs::read(&cache.db).unwrap() == before);
}

#[test]
fn a_build_that_only_reads_a_snapshot_leaves_it_as_it_is() {
    let (cache, snapshot) = (Cache::warmed(1), Cache::new());
    assert_eq!(cache.run(&format!("cache snapshot {}", snapshot.db)).status, 0);
    let before = std::fs::read(&snapshot.db).unwrap();
    for (file, cause) in [(snapshot.db.as_str(), "exists already"), ("no/s.db", "no such folder")] {
        let run = cache.run(&format!("cache snapshot {file}"));
        assert!(run.status == 2 && run.stderr.contains(cause), "{run:?}");
    }
    let build = cache.write("build.jsonl", lines(&requests(2)));
    let run = snapshot.run(&format!("solve {} --cache only --json", build.display()));
    assert_eq!((run.status, &parsed(&run.stdout)[0]["cached"]), (1, &true.into()), "{run:?}");
    assert!(std::fs::read(&snapshot.db).unwrap() == before);
    assert_eq!(std::fs::read_dir(&snapshot.folder).unwrap().count(), 1);
}
