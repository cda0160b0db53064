use serde_json::{Value, json};

use super::{Cache, candidate, lines, parsed, with};

#[test]
fn an_export_is_in_key_order_and_round_trips() {
    let (source, copy) = (Cache::warmed(8), Cache::new());
    let export = source.export();
    let rows = parsed(&export);
    assert!(rows.len() == 8 && rows.is_sorted_by_key(|row| row["key"].to_string()));
    assert!(rows.iter().all(|row| row["program"]["steps"].is_array()));
    copy.write("saved.jsonl", format!("\u{feff}{}", export.replace('\n', "\r\n\r\n")));
    assert_eq!(copy.json("import saved.jsonl --trust-bounds")["new"], 8);
    assert_eq!(copy.export(), export);
    assert_eq!(copy.json("import saved.jsonl")["unchanged"], 8);
}

/// Every later release must read this.
const FIRST_FORMAT: &str = concat!(
    r#"{"status":"optimal","lower_bound":1,"effort":"quick","work":7,"#,
    r#""versions":{"model":1,"search":1},"#,
    r#""request":{"target":"aie2","element":"i8","mask":[1],"source_lanes":64,"sources":1},"#,
    r#""program":{"steps":[{"id":"v0","op":"broadcast","bits":8,"lane":1,"args":["src0"]}],"#,
    r#""result":"v0"}}"#,
);

#[test]
fn a_bound_is_taken_only_on_trust_and_for_this_model() {
    let cache = Cache::new();
    let claims = || cache.sql("SELECT status, lower_bound, effort FROM sequences");
    let model = format!(r#""model":{}"#, lanewright_targets::aie::AIE2.model_version());
    let current = FIRST_FORMAT.replace(r#""model":1"#, &model);
    cache.write("row.jsonl", &current);
    cache.write("other-model.jsonl", FIRST_FORMAT);
    cache.write("too-high.jsonl", current.replace(r#"bound":1"#, r#"bound":2"#));
    cache.json("import row.jsonl");
    cache.json("import other-model.jsonl --trust-bounds");
    assert_eq!(cache.run("import too-high.jsonl --trust-bounds").status, 1);
    assert_eq!(claims(), "best_known|0|none");
    assert_eq!(cache.json("import row.jsonl --trust-bounds")["improved"], 1);
    assert_eq!(claims(), "optimal|1|quick");
}

#[test]
fn a_line_that_fails_is_named_and_the_rest_go_in() {
    let cache = Cache::new();
    let wrong = with(candidate(2, 1), "program", candidate(3, 1)["program"].clone());
    let misfiled = with(candidate(4, 1), "key", "0".repeat(64));
    let rows = lines(&[candidate(1, 1), wrong, misfiled, json!([]), candidate(5, 1)]);
    cache.write("in.jsonl", rows + "{\"request\": {\"tar");
    let run = cache.run("import in.jsonl");
    assert_eq!((run.status, cache.rows()), (1, 2), "{run:?}");
    for part in
        ["in.jsonl:2: program: lane 0", "in.jsonl:3: key", "in.jsonl:4: ", "in.jsonl:6: broken"]
    {
        assert!(run.stderr.contains(part), "no {part:?} in {}", run.stderr);
    }
    assert_eq!(run.stdout, "2 new, 0 improved, 0 unchanged, 4 refused\n");
}

#[test]
fn a_file_that_is_no_export_gets_one_message() {
    let cache = Cache::warmed(2);
    let rows = parsed(&cache.export());
    cache.write("array.json", json!(rows).to_string());
    cache.write("indented.json", format!("{:#}", rows[0]));
    cache.write("empty.jsonl", "");
    for (file, status, cause) in [
        ("array.json", 2, "array.json: it is not JSON Lines"),
        ("indented.json", 2, "indented.json: it is not JSON Lines"),
        ("cache.db", 2, "cache.db: it is not text"),
        ("empty.jsonl", 0, "empty.jsonl is empty"),
    ] {
        let run = cache.run(&format!("import {file}"));
        assert!(run.status == status && run.stderr.contains(cause), "{run:?}");
        assert_eq!(run.stderr.lines().count(), 1, "{run:?}");
    }
    let run = cache.run("warm empty.jsonl");
    assert!(run.status == 0 && run.stderr.contains("no permutation"), "{run:?}");
}

#[test]
fn a_mistyped_path_is_not_an_empty_cache() {
    let cache = Cache::new();
    for command in ["export", "cache", "cache verify", "import missing.jsonl", "warm --improve"] {
        assert_eq!(cache.run(command).status, 2, "{command}");
    }
    assert!(!std::fs::exists(&cache.db).unwrap());
}

#[test]
fn verify_stores_a_proven_program_only_if_it_is_better() {
    let cache = Cache::new();
    let offer = |candidate: Value| {
        cache.write("mine.json", candidate.to_string());
        cache.run("verify mine.json --store")
    };
    // Without the baseline's broadcast, a longer program is the best that the cache knows.
    let shifted = |ops| {
        let mut candidate = candidate(3, ops);
        candidate["request"]["without"] = json!(["broadcast"]);
        candidate["program"]["steps"][0] =
            json!({"id": "v0", "op": "shift", "args": ["src1", "src0"], "bytes": 12});
        candidate
    };
    let wrong = with(candidate(2, 1), "program", candidate(3, 1)["program"].clone());
    assert_eq!((offer(wrong).status, cache.rows()), (1, 0));
    for (ops, verdict, held) in
        [(3, "stored", "3"), (4, "not stored", "3"), (3, "not stored", "3"), (1, "stored", "1")]
    {
        let run = offer(shifted(ops));
        assert!(run.status == 0 && run.stderr.starts_with(verdict), "{run:?}");
        assert_eq!(cache.sql("SELECT ops FROM sequences"), held);
    }
    let respelt = "--target aie2p --element f32 --mask 3 --source-lanes 8 --without broadcast";
    let answer = cache.json(&format!("solve {respelt} --cache only"));
    assert_eq!(answer["program"]["steps"][0]["args"], json!(["src0", "src0"]));

    assert!(offer(candidate(7, 5)).stderr.starts_with("not stored"));
    assert_eq!(cache.sql("SELECT max(ops) FROM sequences"), "1");
}
