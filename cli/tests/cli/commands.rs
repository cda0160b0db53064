use serde_json::json;

use crate::harness::{Run, run, run_with_input};

fn solve(flags: &str) -> Run {
    run(&[&["solve"], flags.split(' ').collect::<Vec<_>>().as_slice()].concat())
}

#[test]
fn solve_prints_a_listing_with_cost_status_and_baseline() {
    let run = solve("--target AIE2P --element i16 --mask 1,1,1");
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    for part in
        ["aie2p: i16x3 -> i16x3", "return v0", "cost      1 op", "baseline  1 op", "optimal"]
    {
        assert!(run.stdout.contains(part), "no {part:?} in {}", run.stdout);
    }
}

#[test]
fn solve_shares_a_cache_between_runs() {
    let directory = tempfile::tempdir().unwrap();
    let db = directory.path().join("cache.db");
    let flags = format!("--target aie2 --element f32 --mask -1,0,-2 --json --db {}", db.display());
    solve(&flags.replace("-1,0,-2", "1,0")).json();
    let miss = solve(&format!("{flags} --cache only"));
    assert_eq!((miss.status, miss.stdout.as_str()), (1, ""));
    let (first, second) = (solve(&flags).json(), solve(&format!("{flags} --cache only")).json());
    assert_eq!((&first["cached"], &second["cached"]), (&json!(false), &json!(true)));
    assert_eq!(first["program"], second["program"]);
}

#[test]
fn solve_takes_several_results() {
    let flags =
        "--target aie2p --element i32 --source-lanes 16 --results 0,1 --results src0 --json";
    assert_eq!(solve(flags).json()["program"]["steps"][0]["args"], json!(["src0", "src0"]));
}

#[test]
fn bad_input_gets_one_line_that_names_the_cause() {
    for (flags, cause) in [
        ("--element i8 --mask 0", "--target is required; valid: aie2p, aie2"),
        ("--target aie3 --element i8 --mask 0", "aie2p, aie2"),
        ("--target aie2 --element i7 --mask 0", "bf16"),
        ("--target aie2 --element i8 --mask 0,9", "index 9 at lane 1"),
        ("--target aie2 --element i8 --mask 0,banana", "banana"),
        ("--target aie2 --element i8", "mask"),
        ("--target aie2 --element i8 --mask 0 --carrier accumulator", "valid: vector"),
        ("--target aie2 --element i8 --mask 0 --carier vector", "--carier"),
    ] {
        let run = solve(flags);
        assert_eq!(
            (run.status, run.stdout.as_str(), run.stderr.lines().count()),
            (2, "", 1),
            "{run:?}"
        );
        assert!(run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn verify_tells_right_from_wrong_from_ill_formed() {
    let file = |lane: u8| {
        let step =
            json!({"id": "v", "op": "broadcast", "args": ["src0"], "bits": 16, "lane": lane});
        let request = json!({"target": "aie2", "element": "i16", "mask": [-1, 1, 1]});
        format!(
            "\u{feff}{}\r\n",
            json!({"request": request, "program": {"steps": [step], "result": "v"}})
        )
    };
    assert_eq!(run_with_input(&["verify", "-", "--json"], file(1)).json()["result"], "equivalent");
    let wrong = run_with_input(&["verify", "-"], file(2));
    let refutation =
        "different: lane 1 of result 0 should hold source lane 1, but holds source lane 2\n";
    assert_eq!((wrong.status, wrong.stdout.as_str()), (1, refutation));
    let ill_formed = run_with_input(&["verify", "-"], file(32));
    assert!(
        ill_formed.status == 2 && ill_formed.stderr.contains("program.steps[0]"),
        "{ill_formed:?}"
    );
    assert_eq!(run_with_input(&["verify", "-", "--proof-timeout-ms", "0"], file(1)).status, 3);
    assert_eq!(run(&["verify", "no-such-file.json"]).status, 2);
}

#[test]
fn solve_emits_code_under_the_name_asked_for() {
    let flags = "--target aie2p --element i16 --mask 1,1 --emit asm --function-name";
    let run = solve(&format!("{flags} second_lane"));
    assert!(run.stdout.contains("second_lane:") && run.stdout.contains("vextbcst.16"), "{run:?}");
    assert_eq!(solve(&format!("{flags} a;b")).status, 2);
}
