//! `solve --server`

use std::io::{Read, Write};
use std::net::TcpListener;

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
