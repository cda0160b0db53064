//! Thorough searches here run until they are stopped, so no test depends on timing.

use std::io::Read;
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::harness::{Server, lanewright, wait_until};
use crate::routes::{assert_right, with};

const RUNNING: &str = r#"lanewright_running_jobs{pool="thorough"}"#;
const QUEUED: &str = r#"lanewright_queued_jobs{pool="thorough"}"#;
const STARTED: &str = r#"lanewright_searches_total{effort="thorough"}"#;

fn faulty(fault: &str, flags: &[&str]) -> Server {
    Server::spawn(lanewright().env("LANEWRIGHT_FAULT", fault).arg("serve").args(flags))
}

/// A scramble that no quick search proves optimal; each `n` gives another.
fn hard(n: u32, effort: &str) -> Value {
    let mask: Vec<u32> = (0..32).map(|lane| (lane * lane * lane + lane / 3 + n) % 61).collect();
    json!({"target": "aie2p", "element": "i8", "source_lanes": 64, "mask": mask, "effort": effort})
}

fn finish(mut stream: TcpStream) -> Value {
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    assert!(response.starts_with("HTTP/1.1 200"), "{response}");
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[track_caller]
fn await_metric(server: &Server, series: &str, value: f64) {
    wait_until(&format!("{series} is {value}"), || server.metric(series) == value);
}

#[test]
fn identical_requests_share_a_search_that_stops_when_the_last_one_leaves() {
    let server = faulty("stall", &[]);
    let request = hard(0, "thorough");
    let first = server.begin(&request);
    let respelt = server.begin(&with(request.clone(), json!({"element": "f8E5M2"})));
    await_metric(&server, "lanewright_shared_searches_total", 1.0);
    await_metric(&server, STARTED, 1.0);

    // Neither one caller's deadline nor another's hanging up ends it for the rest.
    let hurried = server.answer(&with(request, json!({"deadline_ms": 50})));
    assert_eq!(hurried["complete"], false);
    drop(first);
    assert_eq!((server.metric(STARTED), server.metric(RUNNING)), (1.0, 1.0));

    drop(respelt);
    await_metric(&server, "lanewright_abandoned_searches_total", 1.0);
    await_metric(&server, RUNNING, 0.0);
}

#[test]
fn a_full_pool_refuses_its_own_effort_and_delays_no_other_request() {
    let server = faulty("stall", &["--workers", "1", "--queue", "1"]);
    let cached = hard(9, "quick");
    server.answer(&cached);
    let _running = server.begin(&hard(0, "thorough"));
    await_metric(&server, RUNNING, 1.0);
    let queued = server.begin(&hard(1, "thorough"));
    await_metric(&server, QUEUED, 1.0);

    let refused = server.post("/v1/sequences", &hard(2, "thorough"));
    assert_eq!((refused.problem(), refused.header("retry-after")), ((503, "busy"), "1"));
    assert_eq!(server.metric(r#"lanewright_refusals_total{code="busy"}"#), 1.0);
    assert_eq!(server.answer(&cached)["cached"], true);
    assert_eq!(server.answer(&hard(3, "quick"))["complete"], true);

    drop(queued);
    await_metric(&server, QUEUED, 0.0);
    let waiting = with(hard(4, "thorough"), json!({"deadline_ms": 20}));
    let answer = server.answer(&waiting);
    assert_eq!((&answer["complete"], server.metric(STARTED)), (&json!(false), 1.0));
    assert_right(&server, &waiting, &answer);
}

#[test]
fn a_caller_whose_deadline_passes_in_the_queue_gets_a_quick_search() {
    let mut server = faulty("stall", &["--workers", "1"]);
    let _running = server.begin(&hard(0, "thorough"));
    await_metric(&server, RUNNING, 1.0);
    let queued = server.begin(&with(hard(1, "thorough"), json!({"deadline_ms": 600_000})));
    let stored = with(hard(1, "quick"), json!({"cache": "only"}));
    wait_until("it is stored", || server.post("/v1/sequences", &stored).status == 200);
    let quick = server.answer(&stored);
    server.stop();
    let answer = finish(queued);
    assert_eq!((&answer["program"], &answer["complete"]), (&quick["program"], &json!(false)));
}

#[test]
fn more_effort_searches_again_and_a_cut_search_does_not_count_as_complete() {
    let server = faulty("stall", &[]);
    let quick = server.answer(&hard(0, "quick"));
    assert_eq!((&quick["status"], &quick["effort"]), (&json!("best_known"), &json!("quick")));
    for _ in 0..2 {
        let cut = server.answer(&with(hard(0, "thorough"), json!({"deadline_ms": 100})));
        assert_eq!((&cut["cached"], &cut["complete"]), (&json!(false), &json!(false)));
        assert!(cut["cost"]["ops"].as_u64() <= quick["cost"]["ops"].as_u64());
    }
    assert_eq!(server.answer(&hard(0, "quick"))["cached"], true);
    let never_searches = with(hard(0, "thorough"), json!({"cache": "only"}));
    assert_eq!(server.answer(&never_searches)["effort"], "quick");
}

#[test]
fn a_repeated_request_sees_its_row_improve_at_once() {
    let server = Server::start(&[]);
    let request = hard(0, "quick");
    for _ in 0..3 {
        assert_eq!(server.answer(&request)["effort"], "quick");
    }
    let deeper = server.answer(&with(request.clone(), json!({"effort": "standard"})));
    assert_eq!(server.answer(&request), with(deeper, json!({"cached": true})));
}

#[test]
fn sigterm_gives_running_and_queued_callers_their_best_answer_so_far() {
    let mut server = faulty("stall", &["--workers", "1"]);
    let requests = [hard(0, "thorough"), hard(1, "thorough")];
    let callers = requests.each_ref().map(|request| server.begin(request));
    await_metric(&server, QUEUED, 1.0);
    let _idle = TcpStream::connect(server.address()).unwrap();
    assert!(server.stop().success());

    let checker = Server::start(&[]);
    for (request, answer) in requests.iter().zip(callers.map(finish)) {
        assert_eq!(answer["complete"], false);
        assert_right(&checker, request, &answer);
    }
}

#[test]
fn a_search_that_panics_or_is_wrong_fails_that_request_alone() {
    for (fault, logged) in [("panic", "injected fault"), ("wrong", "wrong program")] {
        let server = faulty(fault, &["--workers", "1", "--queue", "0"]);
        for _ in 0..2 {
            let reply = server.post("/v1/sequences", &hard(0, "thorough"));
            assert_eq!(reply.problem(), (500, "internal"));
        }
        assert!(server.log().contains(logged), "{}", server.log());
        assert_eq!(server.answer(&hard(0, "quick"))["cached"], false);
    }
}

#[test]
fn a_program_too_hard_for_z3_fails_its_own_verification_alone() {
    let server = Server::start(&["--workers", "1", "--proof-timeout-ms", "3000"]);
    let round = |n: usize| {
        let before = if n == 0 { "src0".to_owned() } else { format!("v{}", n - 1) };
        let [moved, less, after] = ["m", "p", "v"].map(|name| format!("{name}{n}"));
        [
            json!({"id": moved, "op": "shift", "args": [before, before], "bytes": n % 61 + 1}),
            json!({"id": less, "op": "less_than", "args": [before, moved]}),
            json!({"id": after, "op": "select_by", "args": [before, moved, less]}),
        ]
    };
    let program = json!({"steps": Vec::from_iter((0..1000).flat_map(round)), "result": "v999"});
    let request = hard(0, "quick");
    let reply = server.post("/v1/verify", &json!({"request": request, "program": program}));
    assert_eq!(reply.problem(), (503, "solver_timeout"));
    assert_right(&server, &request, &server.answer(&request));
}

#[test]
fn a_proof_that_times_out_is_neither_returned_nor_stored() {
    let server = Server::start(&["--proof-timeout-ms", "0"]);
    for fields in [json!({}), json!({"deadline_ms": 0})] {
        let reply = server.post("/v1/sequences", &with(hard(0, "quick"), fields));
        assert_eq!(reply.problem(), (503, "solver_timeout"));
    }
    let only = with(hard(0, "quick"), json!({"cache": "only"}));
    assert_eq!(server.post("/v1/sequences", &only).problem(), (404, "cache_miss"));
    assert_eq!(server.get("/readyz").status, 200);
}
