//! Run-time operands, from the command line through the cache and back.

use serde_json::{Value, json};

use crate::harness::{run, run_with_input};

fn solve(db: &str, shape: &str, more: &[&str]) -> Value {
    let fixed = "solve --json --effort quick --element i32 --source-lanes 16 --sources 2 --db";
    let args = fixed.split(' ').chain([db, "--shape", shape]).chain(more.iter().copied());
    run(&Vec::from_iter(args)).json()
}

#[test]
fn answers_are_cached_under_any_name_and_move_between_caches() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] =
        ["a.db", "b.db"].map(|name| folder.path().join(name).display().to_string());
    let flags = |range| ["--target", "aie2p", "--parameters", range, "--emit", "cpp"];
    let answer = solve(&first, "rotate(src1, by)", &flags("by=1..15"));
    assert_eq!((&answer["status"], &answer["cost"]["ops"]), (&json!("optimal"), &json!(1)));
    assert_eq!(answer["program"]["steps"][0]["bytes"], json!({"parameter": "by", "times": 4}));
    assert!(answer["code"]["cpp"].as_str().unwrap().contains("src1, int param_by)"), "{answer}");
    let gather = solve(&first, "gather(src0, src1)", &["--target", "neon"]);

    let exported = run(&["export", "--db", &first]).stdout;
    let import = ["import", "-", "--trust-bounds", "--db", &second];
    assert_eq!(run_with_input(&import, exported).status, 0);
    let again = solve(&second, "rotate(src1, n)", &flags("n=1..15"));
    assert_eq!((&again["cached"], &again["key"]), (&json!(true), &answer["key"]));
    assert_eq!(again["program"]["steps"][0]["bytes"]["parameter"], "n");
    let again = solve(&second, "gather(src0, src1)", &["--target", "neon", "--cache", "only"]);
    assert_eq!(again["program"], gather["program"]);

    let verdict = |min: i32| {
        let request = json!({
            "target": "aie2p", "element": "i32", "source_lanes": 16, "sources": 2,
            "shape": "rotate(src1, by)", "parameters": {"by": {"min": min, "max": 15}},
        });
        let candidate = json!({"request": request, "program": answer["program"]});
        run_with_input(&["verify", "-"], candidate.to_string()).status
    };
    assert_eq!((verdict(0), verdict(-1)), (0, 1));
}

#[test]
fn the_fixed_parts_are_searched() {
    let folder = tempfile::tempdir().unwrap();
    let db = folder.path().join("cache.db").display().to_string();
    let flags = ["--target", "aie2p", "--parameters", "n=0..15"];
    let answer = solve(&db, "rotate(transpose(src0, 4, 4), n)", &flags);
    assert_eq!(answer["cost"]["ops"], 2, "{answer}");
    assert!(answer["baseline"]["ops"].as_u64().unwrap() > 20, "{answer}");
}
