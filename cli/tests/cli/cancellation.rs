//! Work stops when nobody waits for it. The server's counters show that, and no clock does.

use serde_json::{Value, json};

use crate::harness::{Server, wait_until};
use crate::routes::{assert_right, with};

const CANCELLED: &str = "lanewright_cancelled_jobs_total";

/// A map of 65,535 lanes with no structure.
fn scramble(element: &str) -> Value {
    let mask = Vec::from_iter((0..65_535u64).map(|lane| (lane * lane * lane + lane / 3) % 65_521));
    json!({"target": "aie2p", "element": element, "mask": mask, "effort": "quick"})
}

/// A wrong program that compares and selects so often that Z3 cannot tell.
fn hard_candidate() -> Value {
    let round = |n: usize| {
        let before = if n == 0 { "src0".to_owned() } else { format!("v{}", n - 1) };
        let [moved, less, after] = ["m", "p", "v"].map(|name| format!("{name}{n}"));
        [
            json!({"id": moved, "op": "shift", "args": [before, before], "bytes": n % 61 + 1}),
            json!({"id": less, "op": "less_than", "args": [before, moved]}),
            json!({"id": after, "op": "select_by", "args": [before, moved, less]}),
        ]
    };
    json!({
        "request": {"target": "aie2p", "element": "i8", "mask": [1, 0]},
        "program": {"steps": Vec::from_iter((0..300).flat_map(round)), "result": "v299"},
    })
}

#[test]
fn a_hang_up_cancels_the_job_in_every_pool() {
    let server = Server::start(&["--workers", "1", "--proof-timeout-ms", "600000"]);
    let wide = json!({"target": "aie2p", "element": "i64", "source_lanes": 65_535, "shape": "reverse(src0)"});
    let gather = json!({
        "target": "aie2p", "element": "i8", "source_lanes": 256, "sources": 2, "effort": "quick",
        "shape": "gather(rotate(src0, n), src1)", "parameters": {"n": {"min": -512, "max": 511}},
    });
    for (pool, path, body) in [
        ("read", "/v1/read", json!({"text": format!("{wide}\n").repeat(1000)})),
        ("verify", "/v1/verify", hard_candidate()),
        ("tiling", "/v1/sequences", scramble("i1")),
        ("proof", "/v1/sequences", gather),
    ] {
        let running = || server.metric(&format!("lanewright_running_jobs{{pool=\"{pool}\"}}"));
        let before = server.metric(CANCELLED);
        // A job may end between the look at the pool and the hang-up, so this can take a few tries.
        wait_until(&format!("a {pool} job is cancelled"), || {
            let caller = server.begin_at(path, &body);
            wait_until(&format!("a {pool} job runs"), || running() > 0.0);
            drop(caller);
            wait_until(&format!("the {pool} pool is idle"), || running() == 0.0);
            server.metric(CANCELLED) > before
        });
    }
    let request = json!({"target": "aie2p", "element": "i16", "mask": [1, 0, 1]});
    assert_right(&server, &request, &server.answer(&request));
}

#[test]
fn a_baseline_that_breaks_a_register_limit_gives_way_to_a_program_within_it() {
    let server = Server::start(&[]);
    let request = json!({
        "target": "aie2p", "element": "i8", "source_lanes": 64, "shape": "reverse(src0)",
        "max_vector_registers": 2,
    });
    for fields in [json!({"cache": "only", "on_miss": "baseline"}), json!({"deadline_ms": 0})] {
        let answer = server.answer(&with(request.clone(), fields));
        assert!(answer["cost"]["vector_registers"].as_u64().unwrap() <= 2, "{answer}");
        assert_right(&server, &request, &answer);
    }
    let none = json!({"cache": "only", "on_miss": "baseline", "max_vector_registers": 0});
    assert_eq!(server.post("/v1/sequences", &with(request, none)).problem().0, 422);
}
