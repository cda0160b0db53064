//! Builds with no server: `on_miss` and `--record-misses`.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Run, Server, lanewright};

fn solve(directory: &Path, mask: &str, flags: &str) -> Run {
    let usual = "solve --target aie2p --element i16 --effort quick --json --db cache.db --mask";
    Run::of(lanewright().current_dir(directory).args(format!("{usual} {mask} {flags}").split(' ')))
}

#[test]
fn a_miss_gives_the_proven_baseline_and_stays_a_miss() {
    let server = Server::start(&[]);
    let mut request = json!({"target": "aie2p", "element": "i16", "mask": [1, 0, 1],
        "cache": "only", "on_miss": "baseline"});
    let answer = server.answer(&request);
    assert_eq!((&answer["cost"]["ops"], &answer["baseline"]["ops"]), (&json!(3), &json!(3)));
    assert_eq!((&answer["status"], &answer["cached"]), (&json!("best_known"), &json!(false)));
    let candidate = json!({"request": request, "program": answer["program"]});
    assert_eq!(server.post("/v1/verify", &candidate).json["result"], "equivalent");

    request["on_miss"] = json!("error");
    assert_eq!(server.post("/v1/sequences", &request).problem(), (404, "cache_miss"));
    request["cache"] = json!("use");
    let searched = server.answer(&request);
    (request["cache"], request["on_miss"]) = (json!("only"), json!("baseline"));
    let hit = server.answer(&request);
    assert_eq!((&hit["cached"], &hit["program"]), (&json!(true), &searched["program"]));
}

#[test]
fn the_stand_in_keeps_to_the_instruction_set() {
    let directory = TempDir::new().unwrap();
    let flags = "--cache only --on-miss baseline --without select:16";
    let answer = solve(directory.path(), "1,0", flags).json();
    let steps = answer["program"]["steps"].as_array().unwrap();
    assert!(!steps.iter().any(|step| step["op"] == "select" && step["bits"] == 16), "{answer}");
}

#[test]
fn parallel_jobs_record_each_miss_on_a_line_of_its_own() {
    let directory = TempDir::new().unwrap();
    let path = directory.path();
    let flags = "--cache only --on-miss baseline --record-misses misses.jsonl";
    solve(path, "0,0,0", "--cache use").json();
    std::thread::scope(|jobs| {
        for lane in 0..9 {
            jobs.spawn(move || solve(path, &format!("0,{},{}", lane / 3, lane % 3), flags).json());
        }
    });
    assert_eq!(solve(path, "1,0", "--cache only --record-misses misses.jsonl").status, 1);

    let text = std::fs::read_to_string(path.join("misses.jsonl")).unwrap();
    let misses: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(text.lines().collect::<BTreeSet<_>>().len(), 9, "all but the one hit: {text}");
    assert_eq!(misses[8], json!({"target": "aie2p", "element": "i16", "mask": [1, 0]}));
}

#[test]
fn a_miss_that_cannot_be_recorded_only_warns() {
    let directory = TempDir::new().unwrap();
    let run = solve(directory.path(), "1,0", "--record-misses no/such/folder");
    assert_eq!(run.json()["cached"], false);
    assert!(run.stderr.starts_with("warning: no/such/folder: "), "{run:?}");
}
