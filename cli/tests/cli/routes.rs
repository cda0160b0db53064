use serde_json::{Value, json};

use crate::harness::Server;

pub fn swap() -> Value {
    json!({"target": "aie2p", "element": "i16", "mask": [1, 0, 1], "effort": "quick"})
}

/// `request` with some fields replaced.
pub fn with(mut request: Value, fields: Value) -> Value {
    request.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    request
}

#[track_caller]
pub fn assert_right(server: &Server, request: &Value, answer: &Value) {
    let verdict =
        server.post("/v1/verify", &json!({"request": request, "program": answer["program"]}));
    assert_eq!(verdict.json["result"], "equivalent", "{}", verdict.text);
}

#[test]
fn an_answer_is_proven_and_comes_from_the_cache_after_a_restart() {
    let mut server = Server::start(&[]);
    let reply = server.post("/v1/sequences", &swap());
    assert_eq!(reply.header("lanewright-stored"), "true");
    let first = reply.json;
    assert_eq!((&first["cached"], &first["complete"]), (&json!(false), &json!(true)));
    assert_eq!(
        (&first["proof"]["result"], &first["baseline"]["ops"]),
        (&json!("equivalent"), &json!(3))
    );
    assert_right(&server, &swap(), &first);
    assert!(server.stop().success());

    let restarted = Server::on(&server.db());
    for _ in 0..3 {
        assert_eq!(restarted.answer(&swap()), with(first.clone(), json!({"cached": true})));
    }
    assert_eq!(restarted.metric("lanewright_cache_hits_total"), 3.0);
}

#[test]
fn every_spelling_shares_one_row_and_gets_its_own_terms() {
    let server = Server::start(&[]);
    let spelt = |fields| with(json!({"target": "aie2", "effort": "quick"}), fields);
    let first = server.answer(&spelt(json!({"element": "f32", "mask": [1, 2], "sources": 2})));
    for request in [
        spelt(json!({"element": "i32", "mask": [3, 0], "sources": 2})),
        spelt(json!({"element": "i16", "mask": [10, 11, 4, 5], "sources": 3})),
    ] {
        let answer = server.answer(&request);
        assert_eq!((&answer["key"], &answer["cached"]), (&first["key"], &json!(true)));
        assert_ne!(answer["source_map"], first["source_map"]);
        assert_right(&server, &request, &answer);
    }
}

#[test]
fn a_null_field_is_one_that_was_left_out() {
    let server = Server::start(&[]);
    let nulls = json!({"carrier": null, "profile": null, "without": null, "emit": null});
    assert_eq!(server.answer(&with(swap(), nulls))["key"], server.answer(&swap())["key"]);
}

#[test]
fn a_key_fetches_the_canonical_answer_and_never_searches() {
    let server = Server::start(&[]);
    let bypassed = server.answer(&with(swap(), json!({"cache": "bypass"})));
    let path = format!("/v1/sequences/{}", bypassed["key"].as_str().unwrap());
    let only = with(swap(), json!({"cache": "only"}));
    assert_eq!(server.get(&path).problem(), (404, "cache_miss"));
    assert_eq!(server.post("/v1/sequences", &only).problem(), (404, "cache_miss"));

    server.answer(&swap());
    let stored = server.get(&path).json;
    assert!(stored.get("baseline").is_none());
    assert_right(&server, &stored["request"], &stored);
    assert_eq!(
        server.answer(&with(stored["request"].clone(), json!({"cache": "only"})))["key"],
        bypassed["key"]
    );
    assert_eq!(server.answer(&with(swap(), json!({"cache": "bypass"}))), bypassed);
    assert_eq!(server.get("/v1/sequences/xyz").problem(), (400, "invalid_request"));
}

#[test]
fn a_bad_request_gets_a_problem_document_that_names_the_field() {
    let server = Server::start(&[]);
    for (fields, field, cause) in [
        (json!({"mask": [0, 7]}), "mask", "index 7"),
        (json!({"mask": []}), "mask", "empty"),
        (json!({"element": "i7"}), "element", "bf16"),
        (json!({"element": 16}), "element", "a name in quotes"),
        (json!({"target": null}), "target", "a name in quotes"),
        (json!({"carier": "vector"}), "carier", "carrier"),
        (json!({"carrier": "accumulator"}), "carrier", "valid: vector"),
        (json!({"without": ["teleport"]}), "without[0]", "shuffle"),
    ] {
        let reply = server.post("/v1/sequences", &with(swap(), fields));
        assert_eq!(
            (reply.problem(), &reply.json["field"]),
            ((400, "invalid_request"), &json!(field))
        );
        assert!(reply.json["detail"].as_str().unwrap().contains(cause), "{}", reply.text);
    }
    assert_eq!(
        server.send("POST", "/v1/sequences", &[], "{\"tar").problem(),
        (400, "invalid_request")
    );
    assert_eq!(
        server.send("POST", "/v1/sequences", &[], &format!("\u{feff}{}", swap())).status,
        200
    );
    let listed = server.post("/v1/sequences", &json!([swap()]));
    assert_eq!(listed.json["detail"], "expected a JSON object, not a list");
    assert_eq!(server.get("/v1/sequences").problem(), (405, "method_not_allowed"));
    assert_eq!(server.get("/v2/sequences").problem(), (404, "not_found"));

    let stripped = json!({"without": ["shuffle", "shift", "select", "broadcast"]});
    assert_eq!(
        server.post("/v1/sequences", &with(swap(), stripped)).problem(),
        (422, "infeasible")
    );
}

#[test]
fn verify_refutes_with_a_lane_and_refuses_what_the_instruction_set_lacks() {
    let server = Server::start(&[]);
    let step = json!({"id": "v", "op": "broadcast", "args": ["src0"], "bits": 16, "lane": 1});
    let verify = |request| {
        server.post(
            "/v1/verify",
            &json!({"request": request, "program": {"steps": [step], "result": "v"}}),
        )
    };
    let refutation = json!({
        "result": "different", "result_index": 0, "lane": 1,
        "wanted": "source lane 0", "got": "source lane 1",
    });
    assert_eq!(verify(swap()).json, refutation);
    let narrowed = verify(with(swap(), json!({"without": ["broadcast:16"]})));
    assert_eq!(narrowed.problem(), (400, "invalid_request"));
    assert_eq!(narrowed.json["field"], "program.steps[0]");
    assert_eq!(verify(with(swap(), json!({"mask": [9]}))).json["field"], "request.mask");
}

#[test]
fn the_api_describes_its_targets_and_its_routes() {
    let server = Server::start(&["--max-lanes", "4096"]);
    let described = server.get("/v1/targets").json;
    assert_eq!(described["limits"]["max_lanes"], 4096);
    let aie2p = &described["targets"][0];
    assert_eq!(aie2p["name"], "aie2p");
    let elements = aie2p["elements"].as_array().unwrap();
    for (name, lanes) in [("i1", 64), ("i4", 128), ("i8", 64), ("i64", 8)] {
        assert_eq!(elements.iter().find(|each| each["name"] == name).unwrap()["lanes"], lanes);
    }
    assert!(aie2p["instructions"].as_array().unwrap().contains(&json!("shuffle:55")));
    assert!(aie2p["profiles"]["confirmed"].as_array().unwrap().contains(&json!("shuffle:40")));

    let api = server.get("/openapi.json");
    for path in ["/v1/sequences", "/v1/sequences/{key}", "/v1/verify", "/v1/targets", "/healthz"] {
        assert!(api.json["paths"][path].is_object(), "{path} is not described");
    }
    for reference in api.text.split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(api.json.pointer(pointer).is_some(), "{pointer} is not defined");
    }
}

#[test]
fn a_missing_or_malformed_field_is_named_wherever_it_is() {
    let server = Server::start(&[]);
    let step = |fields| with(json!({"id": "v", "op": "shuffle", "args": ["src0"]}), fields);
    let candidate = |step| json!({"request": swap(), "program": {"steps": [step], "result": "v"}});
    let half_a_range = with(swap(), json!({"parameters": {"n": {"min": 0}}}));
    for (body, field) in [
        (json!({"request": swap()}), "program"),
        (json!({"request": half_a_range}), "request.parameters.n.max"),
        (candidate(json!({"op": "concat"})), "program.steps[0].id"),
        (candidate(step(json!({}))), "program.steps[0].mode"),
        (candidate(step(json!({"mode": "odd"}))), "program.steps[0].mode"),
        (candidate(step(json!({"mode": 0, "lane": 0}))), "program.steps[0].lane"),
        (candidate(step(json!({"op": "slice"}))), "program.steps[0].register"),
        (candidate(step(json!({"op": "spin", "mode": 0}))), "program.steps[0]"),
    ] {
        let reply = server.post("/v1/verify", &body);
        assert_eq!((reply.status, &reply.json["field"]), (400, &json!(field)), "{}", reply.text);
    }
    let query = server.get("/v1/cache?sort=a:%20b").json;
    assert_eq!(query["field"], "sort");
    assert!(query["detail"].as_str().unwrap().starts_with("unknown variant `a: b`"), "{query}");
}
