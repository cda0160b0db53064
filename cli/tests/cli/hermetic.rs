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
    solve(directory.path(), "0,0", "--cache use").json();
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

#[test]
fn a_miss_does_not_join_an_unfinished_line() {
    let directory = TempDir::new().unwrap();
    let file = directory.path().join("misses.jsonl");
    std::fs::write(&file, "{\"target\":").unwrap();
    solve(directory.path(), "1,0", "--record-misses misses.jsonl").json();
    let text = std::fs::read_to_string(file).unwrap();
    let last: Value = serde_json::from_str(text.lines().last().unwrap()).unwrap();
    assert_eq!(last["mask"], json!([1, 0]));
}

#[test]
fn every_kind_of_request_has_a_stand_in_and_is_a_hit_once_its_miss_is_warmed() {
    let directory = TempDir::new().unwrap();
    let run = |words: &str| {
        let run = Run::of(lanewright().current_dir(&directory).args(words.split(' ')));
        assert_eq!(run.status, 0, "{words}: {run:?}");
        let answers = run.stdout.lines().filter_map(|line| serde_json::from_str(line).ok());
        Vec::from_iter(answers.map(|answer: Value| answer["cached"].clone()))
    };
    let requests = json!([
        {"target": "aie2", "element": "i1", "mask": [1, 0]},
        {"target": "neon", "element": "i8", "mask": [1, 0]},
        {"target": "sve", "scalable": true, "element": "i32", "shape": "reverse(src0)", "source_lanes": 4},
        {"target": "aie2p", "element": "i32", "shape": "reverse(src0)", "source_lanes": 160},
        {"target": "aie2p", "element": "i64", "shape": "reverse(src0)", "source_lanes": 800, "form": "loops"},
        {"target": "aie2p", "element": "i16", "mask": [5, 3], "source_lanes": 8, "order": "any"},
        {"target": "aie2p", "element": "i32", "shape": "rotate(src0, n)", "source_lanes": 16, "parameters": {"n": {"min": 1, "max": 7}}},
    ]);
    std::fs::write(directory.path().join("in.json"), requests.to_string()).unwrap();
    run("import - --db cache.db");
    let build = "solve in.json --json --db cache.db --cache only";
    assert_eq!(
        run(&format!("{build} --on-miss baseline --record-misses misses.jsonl")),
        [false; 7]
    );
    run("warm misses.jsonl --db cache.db --effort quick");
    assert_eq!(run(build), [true; 7]);
}
