//! `solve --server`

use std::io::{Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::harness::{Run, Server, lanewright};

fn solve(url: &str, flags: &[&str]) -> Run {
    let usual = "solve --target aie2p --element i16 --mask 1,0,1 --effort quick --json --server";
    Run::of(lanewright().args(usual.split(' ')).arg(url).args(flags).env("NO_PROXY", "127.0.0.1"))
}

/// Checks both ways of treating a service that gives no answer.
#[track_caller]
fn assert_outage(url: &str, flags: &[&str], cause: &str) {
    let run = solve(url, flags);
    assert_eq!(run.json()["proof"]["result"], "equivalent");
    assert!(run.stderr.starts_with("warning: ") && run.stderr.contains(cause), "{run:?}");
    assert_eq!(run.stderr.lines().count(), 1, "{run:?}");
    let strict = solve(url, &[flags, &["--require-server"]].concat());
    assert_eq!((strict.status, strict.stdout.as_str()), (3, ""), "{strict:?}");
    assert!(strict.stderr.contains(cause), "{strict:?}");
}

fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

#[test]
fn the_service_answers_and_its_refusals_stand() {
    let server = Server::start(&["--token", "secret"]);
    let ask = |flags: &[&str]| {
        solve(&format!("{}/", server.url), &[flags, &["--token", "secret"]].concat())
    };
    let miss = ask(&["--cache", "only"]);
    assert_eq!((miss.status, miss.stderr.contains("warning")), (1, false), "{miss:?}");
    assert_eq!(ask(&["--without", "nothing"]).status, 2);
    assert_eq!(ask(&[]).json()["cached"], false);
    let again = ask(&[]);
    assert_eq!((again.json()["cached"].as_bool(), again.stderr.as_str()), (Some(true), ""));
    assert_outage(&server.url, &[], "needs a token");
}

#[test]
fn a_stopped_service_is_replaced_by_the_local_cache() {
    let mut server = Server::start(&[]);
    solve(&server.url, &[]).json();
    server.stop();
    assert_outage(&server.url, &[], "refused");
    let local = solve(&server.url, &["--cache", "only", "--db", server.db().to_str().unwrap()]);
    assert_eq!(local.json()["cached"], true);
}

#[test]
fn a_silent_service_is_not_waited_for() {
    let (_listener, address) = listen();
    for scheme in ["http", "https"] {
        assert_outage(&format!("{scheme}://{address}"), &["--server-timeout-ms", "200"], "timeout");
    }
}

#[test]
fn a_proxys_error_page_is_an_outage() {
    let (listener, address) = listen();
    let proxy = std::thread::spawn(move || {
        for mut client in listener.incoming().take(2).map(Result::unwrap) {
            client.read_exact(&mut [0; 4]).unwrap();
            client.write_all(b"HTTP/1.1 502 Bad Gateway\r\ncontent-length: 3\r\n\r\n<p>").unwrap();
            client.read_to_end(&mut Vec::new()).ok();
        }
    });
    assert_outage(&format!("http://{address}"), &[], "502");
    proxy.join().unwrap();
}

#[test]
fn what_is_no_url_is_bad_usage() {
    let run = solve("127.0.0.1", &[]);
    assert!(run.status == 2 && run.stderr.contains("http://"), "{run:?}");
}

#[test]
fn a_file_of_requests_warns_once() {
    let (_listener, address) = listen();
    let words =
        "solve - --target aie2p --element i16 --effort quick --json --server-timeout-ms 200";
    let mut masks = tempfile::NamedTempFile::new().unwrap();
    masks.write_all(b"1,0\n0,0\n1,1\n").unwrap();
    let mut command = lanewright();
    command.args(words.split(' ')).stdin(masks.reopen().unwrap()).env("NO_PROXY", "127.0.0.1");
    let run = Run::of(command.env("LANEWRIGHT_SERVER", format!("http://{address}")));
    let counts = (run.status, run.stdout.lines().count(), run.stderr.lines().count());
    assert_eq!(counts, (0, 3, 1), "{run:?}");
}

#[test]
fn an_empty_variable_counts_as_unset() {
    let names = ["SERVER", "SERVER_TIMEOUT_MS", "REQUIRE_SERVER", "TOKEN", "DB", "RECORD_MISSES"];
    let words = "solve --target aie2p --element i16 --mask 1,0,1 --effort quick --json";
    let variables = names.map(|name| (format!("LANEWRIGHT_{name}"), ""));
    let run = Run::of(lanewright().args(words.split(' ')).envs(variables));
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
}

/// A service that gives this answer to the next `times` requests.
fn mock(answer: &Value, times: usize) -> String {
    let ((listener, address), body) = (listen(), answer.to_string());
    std::thread::spawn(move || {
        for mut client in listener.incoming().take(times).map(Result::unwrap) {
            client.read_exact(&mut [0; 4]).unwrap();
            let head =
                format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}", body.len());
            write!(client, "{head}\r\n\r\n{body}").unwrap();
            client.read_to_end(&mut Vec::new()).ok();
        }
    });
    format!("http://{address}")
}

fn ask(url: &str, request: &Value) -> Run {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, request.to_string()).unwrap();
    let mut command = lanewright();
    command.args(["solve", "--json", "--require-server", "--server", url]).arg(file.path());
    Run::of(command.env("NO_PROXY", "127.0.0.1"))
}

#[test]
fn every_kind_of_answer_is_checked_and_its_code_is_written_again() {
    let server = Server::start(&[]);
    let shaped = |lanes: u32, shape: &str, more: Value| {
        let mut request = json!({"target": "neon", "element": "i32", "source_lanes": lanes,
            "shape": shape, "effort": "quick", "emit": ["cpp", "asm"]});
        request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        request
    };
    let (looped, free) = (json!({"form": "loops"}), json!({"order": "any"}));
    let amount = json!({"parameters": {"n": {"min": 1, "max": 3}}});
    let scalable = json!({"target": "sve", "scalable": true});
    for (request, spoilt) in [
        (
            shaped(4, "reverse(src0)", json!({})),
            vec![
                ("/program/result", json!("src0")),
                ("/program/result", json!("nothing")),
                ("/program", json!(null)),
                ("/lower_bound", json!(99)),
            ],
        ),
        (shaped(64, "reverse(src0)", json!({})), vec![("/program/result", json!("src0"))]),
        (shaped(4, "reverse(src0)", scalable), vec![("/program/result", json!("src0"))]),
        (shaped(4, "rotate(src0, n)", amount), vec![("/program/result", json!("src0"))]),
        (
            shaped(4, "gather(src0, src1)", json!({"sources": 2})),
            vec![("/program/result", json!("src1"))],
        ),
        (
            shaped(12, "slice(src0, 0, 3, 4)", free),
            vec![
                ("/order", json!([[0, 0, 1, 2]])),
                ("/order", json!(null)),
                ("/program/result", json!("src0")),
            ],
        ),
        (
            shaped(400, "reverse(src0)", looped),
            vec![
                ("/loops/0/program/result", json!("src0")),
                ("/loops/0/counts/0", json!(1)),
                ("/loops/0/loads/0/register", json!(7)),
                ("/loops/0/stores/0/steps/0", json!(5)),
                ("/loops", json!([])),
            ],
        ),
    ] {
        let sound = server.answer(&request);
        let mut dressed = sound.clone();
        (dressed["code"]["asm"], dressed["cost"]["ops"]) = (json!("udf #0"), json!(0));
        let printed = ask(&mock(&dressed, 1), &request).json();
        for (field, value) in sound.as_object().unwrap() {
            assert_eq!(&printed[field], value, "{field} of {request}");
        }
        for (pointer, value) in spoilt {
            let mut wrong = sound.clone();
            *wrong.pointer_mut(pointer).unwrap() = value;
            let run = ask(&mock(&wrong, 1), &request);
            let is_refused = run.status == 3 && run.stderr.contains("fails its check");
            assert!(is_refused && !run.stdout.contains("steps"), "{pointer} of {request}: {run:?}");
        }
    }
}

#[test]
fn a_wrong_answer_is_an_outage_and_another_models_bound_is_dropped() {
    let mut answer = solve(&Server::start(&[]).url, &[]).json();
    answer["versions"]["model"] = json!(1);
    let outdated = solve(&mock(&answer, 1), &[]).json();
    assert_eq!((&outdated["program"], &outdated["lower_bound"]), (&answer["program"], &json!(0)));
    answer["program"]["result"] = json!("src0");
    assert_outage(&mock(&answer, 2), &[], "fails its check");
}
