use serde_json::{Value, json};

use crate::harness::{Reply, Server, run};
use crate::routes::{swap, with};

const TOKEN: (&str, &str) = ("authorization", "Bearer s3cret-value");

fn ask(server: &Server, headers: &[(&str, &str)], request: &Value) -> Reply {
    server.send("POST", "/v1/sequences", headers, &request.to_string())
}

#[test]
fn a_token_guards_every_route_but_the_open_ones_and_is_never_logged() {
    let server = Server::start(&["--token", "s3cret-value", "--log-level", "debug"]);
    for _ in 0..2 {
        assert_eq!(ask(&server, &[TOKEN], &swap()).status, 200);
    }
    for wrong in ["Bearer s3cret", "Bearer s3cret-value2", "Basic s3cret-value", "Bearer"] {
        let reply = ask(&server, &[("authorization", wrong)], &swap());
        assert_eq!(
            (reply.problem(), reply.header("www-authenticate")),
            ((401, "unauthorized"), "Bearer")
        );
    }
    let api = server.get("/openapi.json").json;
    for (path, operations) in api["paths"].as_object().unwrap() {
        let method = operations.as_object().unwrap().keys().next().unwrap().to_uppercase();
        let open = ["/", "/healthz", "/readyz", "/v1/targets", "/v1/atlas"];
        let is_open = open.contains(&path.as_str());
        let url = format!("{}?target=aie2", path.replace(['{', '}'], ""));
        let status = server.send(&method, &url, &[], "{}").status;
        assert_eq!(status, if is_open { 200 } else { 401 }, "{path}");
    }
    assert!(!server.log().contains("s3cret"), "{}", server.log());
}

#[test]
fn a_reply_that_leaves_the_body_unread_says_that_the_connection_closes() {
    let server = Server::start(&["--token", "s3cret-value"]);
    let closes = |reply: Reply| (reply.status, reply.header("connection") == "close");
    assert_eq!(closes(ask(&server, &[], &swap())), (401, true));
    assert_eq!(closes(ask(&server, &[("origin", "null")], &swap())), (403, true));
    assert_eq!(closes(server.post("/nowhere", &swap())), (404, true));
    assert_eq!(closes(server.post("/healthz", &swap())), (405, true));

    assert_eq!(closes(ask(&server, &[TOKEN], &swap())), (200, false));
    assert_eq!(closes(ask(&server, &[TOKEN], &json!({}))), (400, false));
    assert_eq!(closes(server.get("/nowhere")), (404, false));
}

#[test]
fn anonymous_callers_can_read_the_cache_but_start_no_work() {
    let server = Server::start(&["--token", "s3cret-value", "--anonymous-reads"]);
    assert_eq!(ask(&server, &[], &swap()).problem(), (401, "unauthorized"));
    let only = with(swap(), json!({"cache": "only"}));
    assert_eq!(ask(&server, &[], &only).problem(), (404, "cache_miss"));

    let answer = ask(&server, &[TOKEN], &swap()).json;
    assert_eq!(server.answer(&swap())["cached"], true);
    assert_eq!(
        server.get(&format!("/v1/sequences/{}", answer["key"].as_str().unwrap())).status,
        200
    );
    let bypass = with(swap(), json!({"cache": "bypass"}));
    assert_eq!(ask(&server, &[], &bypass).problem(), (401, "unauthorized"));
    let candidate = json!({"request": swap(), "program": answer["program"]});
    assert_eq!(server.post("/v1/verify", &candidate).problem(), (401, "unauthorized"));
}

#[test]
fn listening_beyond_loopback_needs_a_token_or_a_flag() {
    let refused = run(&["serve", "--listen", "0.0.0.0:0"]);
    assert!(
        refused.status == 2 && refused.stderr.contains("--allow-unauthenticated"),
        "{refused:?}"
    );
    assert_eq!(run(&["serve", "--listen", "0.0.0.0:0", "--token", ""]).status, 2);
}

#[test]
fn other_sites_can_neither_call_the_api_nor_frame_it() {
    let server = Server::start(&["--allow-host", "lanes.test"]);
    for headers in [
        [("origin", "http://other.test")].as_slice(),
        &[("origin", "null")],
        &[("origin", "http://127.0.0.1:1")],
        &[("sec-fetch-site", "same-site")],
        &[("sec-fetch-site", "cross-site"), ("sec-fetch-dest", "document")],
        &[("host", "rebound.test"), ("origin", "http://rebound.test")],
    ] {
        assert_eq!(ask(&server, headers, &swap()).problem(), (403, "forbidden"), "{headers:?}");
    }
    for headers in [
        [("origin", server.url.as_str())].as_slice(),
        &[("host", "lanes.test:8443"), ("origin", "https://lanes.test:8443")],
        &[("host", "[::1]:80"), ("sec-fetch-site", "same-origin")],
    ] {
        assert_eq!(ask(&server, headers, &swap()).status, 200, "{headers:?}");
    }
    let fetch = |kind| {
        let headers = [("sec-fetch-site", "cross-site"), ("sec-fetch-dest", kind)];
        server.send("GET", "/v1/targets", &headers, "")
    };
    assert_eq!(fetch("iframe").status, 403);
    let followed = fetch("document");
    assert_eq!((followed.status, followed.header("x-frame-options")), (200, "DENY"));
}

#[test]
fn logs_are_json_lines_that_carry_the_request_id() {
    let server = Server::start(&[]);
    assert_eq!(
        ask(&server, &[("x-request-id", "build-17")], &swap()).header("x-request-id"),
        "build-17"
    );
    let refused = server.get("/nowhere");
    let lines: Vec<Value> =
        server.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let messages = |id: &str| -> Vec<&Value> {
        lines
            .iter()
            .filter(|line| line["span"]["request_id"] == id)
            .map(|line| &line["message"])
            .collect()
    };
    assert_eq!(messages("build-17"), ["searched", "answered"]);
    assert_eq!(messages(refused.header("x-request-id")), ["answered"]);
    assert_eq!(server.metric("lanewright_proof_seconds_count"), 1.0);
    assert_eq!(server.metric("lanewright_cache_misses_total"), 1.0);
}
