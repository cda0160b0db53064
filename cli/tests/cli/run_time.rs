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

#[test]
fn loops_and_every_vector_length_take_run_time_operands() {
    let folder = tempfile::tempdir().unwrap();
    let db = folder.path().join("cache.db").display().to_string();
    let solve = |request: &Value, cache| {
        run_with_input(
            &["solve", "-", "--json", "--db", &db, "--cache", cache],
            request.to_string(),
        )
        .json()
    };
    let slide = json!({"n": {"min": 0, "max": 7}});
    for (request, ops) in [
        // One shift for each register of the window.
        (
            json!({"target": "aie2p", "element": "i16", "source_lanes": 3232, "shape": "slice(src0, n, 1, 3200)", "parameters": slide, "form": "loops"}),
            100,
        ),
        (
            json!({"target": "aie2p", "profile": "v2", "element": "u4", "source_lanes": 12800, "shape": "zext(src0, 2)", "form": "loops"}),
            200,
        ),
        (
            json!({"target": "neon", "element": "i8", "sources": [{"lanes": 16}, {"lanes": 1600}], "shape": "gather(src0, src1)", "form": "loops"}),
            100,
        ),
        (
            json!({"target": "sve", "scalable": true, "element": "i16", "source_lanes": 8, "shape": "rotate(src0, n)", "parameters": slide}),
            2,
        ),
        (
            json!({"target": "sve", "scalable": true, "element": "i16", "source_lanes": 800, "shape": "reverse(src0)", "form": "loops", "objective": "bytes"}),
            100,
        ),
    ] {
        let answer = solve(&request, "use");
        assert_eq!(answer["cost"]["ops"], ops, "{request}: {answer}");
        assert_eq!(solve(&request, "only")["cost"], answer["cost"], "{request}");
        let candidate = match answer["loops"].get(0) {
            Some(nest) => json!({"request": request, "program": nest["program"], "nest": 0}),
            None => json!({"request": request, "program": answer["program"]}),
        };
        assert_eq!(run_with_input(&["verify", "-"], candidate.to_string()).status, 0, "{request}");
    }
    assert_eq!(run(&["cache", "verify", "--db", &db]).status, 0);

    // By 9 lanes, a rotation wraps at 128 bits and at no other length.
    let wrapping = json!({"target": "sve", "scalable": true, "element": "i16", "source_lanes": 8, "shape": "rotate(src0, n)", "parameters": {"n": {"min": 0, "max": 9}}});
    let refusal = run_with_input(&["solve", "-"], wrapping.to_string());
    assert!(refusal.stderr.contains("other steps at another vector length"), "{}", refusal.stderr);
}
