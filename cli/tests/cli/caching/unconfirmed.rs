//! A program that relies on behaviour that is unconfirmed on hardware is kept, but never served.

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::released::{fixture, fixture_lines, released_cache};
use super::{Cache, lines, parsed, with};
use crate::harness::{Run, Server, lanewright};
use crate::header::look_up;

/// One short `shift_align` does it, and two confirmed steps.
fn request() -> Value {
    let mask = Vec::from_iter((16..60).chain(64..84));
    json!({"target": "aie2", "element": "i8", "source_lanes": 64, "sources": 2, "results": [mask]})
}

fn candidate() -> Value {
    let step =
        json!({"id": "v0", "op": "shift_align", "step": 3, "bytes": 20, "args": ["src0", "src1"]});
    json!({"request": request(), "program": {"steps": [step], "result": "v0"}})
}

#[test]
fn an_imported_row_is_withheld_until_a_longer_confirmed_one_takes_its_place() {
    for cache in [Cache::new(), Cache::at(super::postgres::Postgres::shared().database())] {
        cache.write("row.jsonl", lines(&[candidate()]));
        assert_eq!(cache.json("import row.jsonl")["new"], 1);
        let key = parsed(&cache.export())[0]["key"].clone();
        let server = Server::start(&["--db", &cache.db]);
        let only = with(request(), "cache", "only");
        assert_eq!(server.post("/v1/sequences", &only).problem(), (404, "cache_miss"));
        let by_key = format!("/v1/sequences/{}", key.as_str().unwrap());
        assert_eq!(server.get(&by_key).problem(), (404, "cache_miss"));
        assert_eq!(server.get("/v1/cache").json["rows"], json!([]));

        assert_eq!(server.answer(&request())["cost"]["ops"], 2);
        assert_eq!(cache.json("import row.jsonl")["unchanged"], 1);
        let row = cache.sql("SELECT ops, lower_bound, status, unconfirmed FROM sequences");
        assert_eq!(row, "2|2|optimal|0");
        assert_eq!(server.answer(&only)["unconfirmed"], json!([]));
        assert!(!server.get("/metrics").text.contains("lanewright_beaten_bounds_total 1"));
    }
}

#[test]
fn improving_replaces_a_released_row() {
    let cache = released_cache();
    let doubtful = || cache.sql("SELECT count(*) FROM sequences WHERE unconfirmed = 1");
    assert_eq!(doubtful(), "2");
    cache.json("warm --improve --effort quick --target aie2");
    assert_eq!(doubtful(), "0");
}

#[test]
fn a_row_that_only_an_earlier_release_doubted_is_served() {
    let cache = Cache::new();
    let mask = &lanewright_targets::aie::shuffle_modes(lanewright_targets::aie::AIE2P)[40].bytes;
    let request =
        json!({"target": "aie2p", "element": "i8", "source_lanes": 64, "results": [&mask[..]]});
    let step = json!({"id": "v0", "op": "shuffle", "mode": 40, "args": ["src0"]});
    let row = json!({"request": request, "program": {"steps": [step], "result": "v0"}});
    cache.write("row.jsonl", lines(&[row]));
    cache.json("import row.jsonl");
    let row = cache.sql("SELECT key, request, program, proof, cost, ops, 1 FROM sequences");
    let bound = cache.sql("SELECT key, lower_bound, 1 FROM sequences");
    let [row, bound] = [row, bound]
        .map(|columns| hex::encode(&Sha256::digest(columns.replace('|', "\n") + "\n")[..8]));
    cache.sql(&format!(
        "UPDATE sequences
         SET unconfirmed = 1, model_version = 1, program_check = '{row}', bound_check = '{bound}'"
    ));

    assert_eq!(look_up(cache.db.as_ref(), std::slice::from_ref(&request))[0]["outcome"], "hit");
    cache.write("in.jsonl", lines(&[request]));
    assert_eq!(cache.json("solve in.jsonl --cache only")["program"]["steps"][0]["mode"], 40);
}

#[test]
fn verify_accepts_it_and_says_so() {
    let cache = Cache::empty();
    cache.write("candidate.json", candidate().to_string());
    let verdict = cache.json("verify candidate.json");
    assert_eq!(verdict["result"], "equivalent");
    assert!(verdict["unconfirmed"][0].as_str().unwrap().contains("shift_align"), "{verdict}");
    let run = cache.run("verify candidate.json --store");
    assert!(run.stdout.contains("\nunconfirmed: ") && run.stderr.contains("not stored"), "{run:?}");
    assert_eq!((run.status, cache.rows()), (0, 0));
}

#[test]
fn a_locked_program_is_replaced_and_the_others_stay() {
    let project = Cache::new();
    project.write("m.jsonl", fixture("aie2.jsonl"));
    let path = project.write("m.lock", fixture("aie2.lock"));
    let generate = |flags: &[&str]| {
        let words = ["generate", "m.jsonl", "--emit", "asm"];
        Run::of(lanewright().current_dir(&project.folder).args(words).args(flags))
    };
    let refused = generate(&["--locked"]);
    assert_eq!((refused.status, refused.stdout.as_str()), (1, ""));
    assert!(refused.stderr.contains("unconfirmed relies on unconfirmed behaviour"), "{refused:?}");

    assert_eq!((generate(&[]).status, generate(&["--locked"]).status), (0, 0));
    let locked = parsed(&fs::read_to_string(path).unwrap());
    for (new, old) in locked.iter().zip(fixture_lines("aie2.lock")) {
        assert_eq!(new["program"] != old["program"], old["name"] == "unconfirmed", "{new}");
    }
}
