//! A served SQLite file that is deleted or replaced.

use std::fs;
use std::path::PathBuf;

use super::{Cache, lines, request, with};
use crate::harness::{Server, wait_until};

/// A served cache whose rows, for requests 100 to 104, are still in its log.
fn served() -> (Cache, Server) {
    let cache = Cache::new();
    let server = Server::start(&["--db", &cache.db]);
    (100..105).chain([100, 100]).for_each(|number| drop(server.answer(&request(number))));
    (cache, server)
}

/// A snapshot of `other`, beside `cache`.
fn snapshot(other: &Cache, cache: &Cache) -> PathBuf {
    let path = cache.folder.path().join("snapshot.db");
    assert_eq!(other.run(&format!("cache snapshot {}", path.display())).status, 0);
    path
}

fn is_hit(server: &Server, number: usize) -> bool {
    server.post("/v1/sequences", &with(request(number), "cache", "only")).status == 200
}

fn is_stored(server: &Server, number: usize) -> bool {
    server.post("/v1/sequences", &request(number)).header("lanewright-stored") == "true"
}

#[test]
fn after_a_deletion_only_what_the_new_file_holds_is_called_stored() {
    let (cache, server) = served();
    fs::remove_file(&cache.db).unwrap();
    let mut stored = Vec::from_iter([100, 1].into_iter().filter(|&n| is_stored(&server, n)));
    wait_until("it is ready", || server.get("/readyz").status == 200);
    assert!(is_stored(&server, 2) && server.log().contains("deleted or replaced"));
    stored.push(2);
    drop(server);
    cache.write("stored.jsonl", lines(&Vec::from_iter(stored.into_iter().map(request))));
    assert_eq!(cache.run("solve stored.jsonl --cache only").status, 0);
}

#[test]
fn readiness_tells_of_a_file_that_cannot_be_used_until_a_good_one_comes() {
    let (cache, server) = served();
    fs::rename(cache.write("notes", "a shopping list\n"), &cache.db).unwrap();
    assert_eq!(server.get("/readyz").status, 503);
    assert!(!is_stored(&server, 100) && !is_stored(&server, 1));
    wait_until("it says why", || server.get("/readyz").text.contains("not a lanewright cache"));
    assert_eq!(fs::read_to_string(&cache.db).unwrap(), "a shopping list\n");

    fs::rename(snapshot(&Cache::warmed(3), &cache), &cache.db).unwrap();
    wait_until("it is ready", || server.get("/readyz").status == 200);
    assert!(is_hit(&server, 2) && !is_hit(&server, 102) && is_stored(&server, 50));
}

#[test]
fn no_stale_log_spoils_the_file_that_takes_a_caches_place() {
    let other = Cache::warmed(3);
    for (way, ending) in [
        ("move", "stop"),
        ("move", "wait"),
        ("move", "kill"),
        ("copy", "stop"),
        ("copy", "wait"),
        ("move a cache in WAL mode", "stop"),
        ("move a cache in WAL mode", "wait"),
    ] {
        let (cache, mut server) = served();
        let new = snapshot(&other, &cache);
        // A write that is under way cannot be kept out of a file that is overwritten.
        wait_until("the counts are written", || {
            cache.sql("SELECT sum(hits) FROM sequences") == "7"
        });
        if ending == "kill" {
            server.signal("KILL");
        }
        match way {
            "move" => fs::rename(&new, &cache.db),
            "copy" => fs::copy(&new, &cache.db).map(drop),
            _ => fs::copy(&other.db, &new).and_then(|_| fs::rename(&new, &cache.db)),
        }
        .unwrap();
        match ending {
            "stop" => assert!(server.stop().success()),
            "wait" => wait_until("the new file is served", || is_hit(&server, 2)),
            _ => {}
        }
        drop(server);
        assert_eq!(cache.export(), other.export(), "{way}, {ending}");
        assert_eq!(cache.sql("PRAGMA integrity_check"), "ok", "{way}, {ending}");
    }
}

#[test]
fn a_file_that_is_moved_aside_keeps_its_rows() {
    let (cache, mut server) = served();
    let aside = Cache::at(cache.folder.path().join("aside.db").display().to_string());
    fs::rename(&cache.db, &aside.db).unwrap();
    server.stop();
    assert_eq!(aside.rows(), 5);
}
