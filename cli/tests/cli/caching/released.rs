//! Caches, exports and lockfiles of format 1, which release 0.1.0 wrote under model version 1.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use super::{Cache, lines, parsed};
use crate::harness::{Run, Server, checkout, lanewright};
use crate::header::look_up;

const TARGETS: [&str; 4] = ["aie2p", "aie2", "neon", "sve"];

pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(checkout("cli/tests/format-1").join(name)).unwrap()
}

pub fn fixture_lines(name: &str) -> Vec<Value> {
    parsed(&String::from_utf8(fixture(name)).unwrap())
}

pub fn released_cache() -> Cache {
    let cache = Cache::new();
    fs::write(&cache.db, fixture("cache.sqlite")).unwrap();
    cache
}

fn programs(export: &[Value]) -> BTreeMap<String, (Value, Value)> {
    let row = |line: &Value| (line["request"].clone(), line["program"].clone());
    export.iter().map(|line| (line["key"].to_string(), row(line))).collect()
}

#[track_caller]
fn assert_holds_the_programs_and_no_claims(cache: &Cache) {
    let export = parsed(&cache.export());
    assert_eq!(programs(&export), programs(&fixture_lines("export.jsonl")));
    assert!(export.iter().all(|line| line["lower_bound"] == 0 && line["effort"].is_null()));
    let free = export.iter().filter(|line| line["status"] == "optimal").count();
    assert_eq!(cache.json("cache")["optimal"], free);
}

#[test]
fn a_cache_opens_whole_and_is_not_changed_by_reading() {
    let cache = released_cache();
    assert_holds_the_programs_and_no_claims(&cache);
    assert_eq!(cache.run("cache verify").status, 0);
    assert_eq!(cache.json("cache")["misses"], 2);
    let copy = Cache::new();
    assert_eq!(cache.run(&format!("cache snapshot {}", copy.db)).status, 0);
    assert_holds_the_programs_and_no_claims(&copy);
    assert!(fs::read(&cache.db).unwrap() == fixture("cache.sqlite"));
}

#[test]
fn an_export_is_imported_whole_and_its_bounds_are_not_trusted() {
    let cache = Cache::new();
    cache.write("export.jsonl", fixture("export.jsonl"));
    assert_eq!(cache.json("import export.jsonl --trust-bounds")["refused"], 0);
    assert_holds_the_programs_and_no_claims(&cache);
}

#[test]
fn every_kind_of_request_is_still_a_hit() {
    let cache = released_cache();
    for target in TARGETS {
        cache.write("in.jsonl", fixture(&format!("{target}.jsonl")));
        let run = cache.run("solve in.jsonl --cache only --json");
        let answers = parsed(&run.stdout);
        assert_eq!(answers.len(), fixture_lines(&format!("{target}.jsonl")).len(), "{run:?}");
        for answer in answers {
            // Its program relies on behaviour that is unconfirmed on hardware.
            let is_withheld = answer["name"] == "unconfirmed";
            assert_eq!(answer["cached"] == true, !is_withheld, "{answer}");
        }
    }
}

#[test]
fn the_header_gives_the_programs_and_calls_none_optimal() {
    for target in TARGETS {
        let mut requests = fixture_lines(&format!("{target}.jsonl"));
        requests.retain(|request| request["mask"].is_array() && request["order"].is_null());
        let masked = |request: &Value| {
            let mut request = request.as_object().unwrap().clone();
            request.retain(|field, _| !["name", "effort"].contains(&field.as_str()));
            let mask = request.remove("mask");
            request.insert("results".to_owned(), json!([mask]));
            Value::from(request)
        };
        let found =
            look_up(released_cache().db.as_ref(), &Vec::from_iter(requests.iter().map(masked)));
        assert!(!found.is_empty());
        for (request, found) in requests.iter().zip(found) {
            let outcome = if request["name"] == "unconfirmed" { "miss" } else { "hit" };
            assert_eq!(
                (&found["outcome"], &found["optimal"]),
                (&json!(outcome), &json!(false)),
                "{found}"
            );
        }
    }
}

#[test]
fn improving_searches_the_misses_and_every_withdrawn_bound_again() {
    let cache = released_cache();
    let server = Server::start(&["--db", &cache.db]);
    let listed = |status| server.get(&format!("/v1/cache?status={status}")).json["total"].clone();
    let (optimal, withdrawn) = (listed("optimal"), listed("best_known"));
    assert_eq!(optimal, cache.json("cache")["optimal"]);
    let night = cache.json("warm --improve --effort quick");
    let searched = night["improved"].as_u64().unwrap() + night["unchanged"].as_u64().unwrap();
    assert!(
        night["new"].as_u64() >= Some(2)
            && night["new"].as_u64().unwrap() + searched == 2 + withdrawn.as_u64().unwrap(),
        "{night}"
    );
    assert!(listed("optimal").as_u64() > optimal.as_u64());
    assert_eq!(
        cache.sql("SELECT count(*) FROM sequences WHERE model_version = 1 AND cost > 0"),
        "0"
    );
}

#[test]
fn a_lockfile_gives_its_programs_with_no_cache_and_no_search() {
    for target in TARGETS {
        let [manifest, locked] = ["jsonl", "lock"].map(|extension| {
            let mut entries = fixture_lines(&format!("{target}.{extension}"));
            entries.retain(|entry| entry["name"] != "unconfirmed");
            entries
        });
        let (project, lock) = (Cache::new(), lines(&locked).into_bytes());
        project.write("m.jsonl", lines(&manifest));
        let path = project.write("m.lock", &lock);
        let generate = |flags: &str| {
            let words = format!("generate m.jsonl --emit llvm --cache only {flags}");
            let run = Run::of(lanewright().current_dir(&project.folder).args(words.split(' ')));
            assert_eq!(run.status, 0, "{target}: {run:?}");
            run.stdout
        };
        let code = generate("--locked");
        for entry in manifest {
            assert!(code.contains(&format!("@{}(", entry["name"].as_str().unwrap())), "{entry}");
        }
        assert!(fs::read(&path).unwrap() == lock);

        generate("--update --on-miss baseline");
        let updated = parsed(&fs::read_to_string(path).unwrap());
        for (new, old) in updated.iter().zip(locked).skip(1) {
            for field in ["key", "program", "bodies", "order"] {
                assert_eq!(new[field], old[field], "{target}: {}", old["name"]);
            }
            assert!(new["model"].as_u64() > old["model"].as_u64());
        }
    }
}
