use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::harness::{Server, lanewright, run, wait_until};
use crate::routes::{swap, with};

#[test]
fn each_limit_refuses_only_what_is_past_it() {
    let limits =
        "--max-body-bytes 400 --max-lanes 4 --max-nesting 1 --max-steps 1 --max-effort quick";
    let server = Server::start(&limits.split(' ').collect::<Vec<_>>());
    server.answer(&with(swap(), json!({"mask": [3, 2, 1, 0]})));
    let shaped = |shape: &str| json!({"mask": null, "shape": shape, "source_lanes": 2});
    server.answer(&with(swap(), shaped("reverse(src0)")));
    let refusal = |path: &str, body: Value| {
        let reply = server.post(path, &body);
        format!("{:?} {}", reply.problem(), reply.json["field"])
    };
    for (fields, expected) in [
        (json!({"mask": [0, 0, 0, 0, 0]}), r#"(413, "too_large") "mask""#),
        (json!({"sources": 2}), r#"(413, "too_large") "source_lanes""#),
        (json!({"mask": vec![0; 400]}), r#"(413, "too_large") null"#),
        (shaped("reverse(reverse(src0))"), r#"(413, "too_large") "shape""#),
        (json!({"effort": "standard"}), r#"(400, "invalid_request") "effort""#),
    ] {
        assert_eq!(refusal("/v1/sequences", with(swap(), fields)), expected);
    }
    let steps = ["a", "b"].map(|id| json!({"id": id, "op": "concat", "args": ["src0"]}));
    let candidate = json!({"request": swap(), "program": {"steps": steps, "result": "b"}});
    assert_eq!(refusal("/v1/verify", candidate), r#"(413, "too_large") "program.steps""#);
}

#[test]
fn a_client_that_sends_all_of_a_huge_body_still_reads_the_refusal() {
    let server = Server::start(&["--max-body-bytes", "1000"]);
    let body = " ".repeat(32 << 20);
    assert_eq!(server.send("POST", "/v1/sequences", &[], &body).problem(), (413, "too_large"));
    let chunked = server.send("POST", "/v1/verify", &[("transfer-encoding", "chunked")], &body);
    assert_eq!(chunked.problem(), (413, "too_large"));
}

#[test]
fn deeply_nested_json_is_refused() {
    let server = Server::start(&[]);
    let body = format!(r#"{{"program": {{"steps": [{{"mode": {}"#, "[".repeat(100_000));
    assert_eq!(server.send("POST", "/v1/verify", &[], &body).problem(), (400, "invalid_request"));
}

#[test]
fn a_slow_client_loses_its_connection_and_frees_its_place() {
    let server = Server::start(&["--client-timeout-ms", "500", "--max-connections", "1"]);
    let stall = |sent: &str| {
        let (mut stream, mut response) =
            (TcpStream::connect(server.address()).unwrap(), String::new());
        stream.write_all(sent.as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    };
    assert_eq!(stall("GET /healthz HTTP/1.1\r\nhost: local"), "");
    let half_a_body = stall("POST /v1/sequences HTTP/1.1\r\ncontent-length: 9\r\n\r\n{");
    assert!(half_a_body.contains("request_timeout"), "{half_a_body}");
    assert_eq!(server.get("/healthz").status, 200);
}

#[test]
fn the_rate_limit_counts_each_token_apart_and_spares_probes() {
    let server = Server::start(&["--rate-limit", "1", "--token", "first,second"]);
    let ask = |token| server.send("GET", "/metrics", &[("authorization", token)], "");
    wait_until("a request is refused", || {
        let reply = ask("Bearer first");
        reply.status != 200
            && (reply.problem(), reply.header("retry-after")) == ((429, "rate_limited"), "1")
    });
    assert_eq!(ask("Bearer second").status, 200);
    assert!((0..5).all(|_| server.get("/healthz").status == 200));
    wait_until("the client is served again", || ask("Bearer first").status == 200);
}

#[test]
fn every_setting_of_serve_has_a_documented_environment_variable() {
    let (help, manual) =
        (run(&["serve", "-h"]).stdout, include_str!("../../../docs/operations.md"));
    for entry in help.split("\n      --").skip(1) {
        let flag = entry.split_whitespace().next().unwrap();
        let variable = entry.split_once("[env: ").unwrap_or_else(|| panic!("--{flag} has none")).1;
        let variable = variable.split(['=', ']']).next().unwrap();
        assert!(manual.contains(&format!("| `--{flag}` | `{variable}` |")), "--{flag} {variable}");
    }
    let server = Server::spawn(lanewright().arg("serve").env("LANEWRIGHT_MAX_BATCH", "7"));
    assert_eq!(server.get("/v1/targets").json["limits"]["max_batch"], 7);
}

#[test]
fn read_only_mode_answers_misses_and_leaves_the_file_as_it_was() {
    let mut writer = Server::start(&[]);
    writer.answer(&swap());
    writer.stop();
    let before = std::fs::read(writer.db()).unwrap();

    let mut reader = Server::start(&["--read-only", "--db", writer.db().to_str().unwrap()]);
    assert_eq!(reader.answer(&swap())["cached"], true);
    for _ in 0..2 {
        let miss = reader.post("/v1/sequences", &with(swap(), json!({"mask": [2, 2, 0]})));
        assert_eq!(
            (&miss.json["cached"], miss.header("lanewright-stored")),
            (&json!(false), "false")
        );
    }
    assert_eq!(reader.get("/readyz").status, 200);
    reader.stop();
    assert!(std::fs::read(writer.db()).unwrap() == before);
}
