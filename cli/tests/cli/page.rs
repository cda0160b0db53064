//! The routes that the web page brought. The page itself is tested in `web/tests`.

use std::collections::HashSet;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Run, Server};
use crate::routes::with;

fn rotation() -> Value {
    json!({"target": "aie2p", "element": "i32", "mask": [1, 2, 3], "source_lanes": 16})
}

fn shift(bytes: u8) -> Value {
    let step = json!({"id": "v0", "op": "shift", "args": ["src0", "src0"], "bytes": bytes});
    json!({"request": rotation(), "program": {"steps": [step], "result": "v0"}})
}

fn events(server: &Server, request: &Value) -> Vec<(String, Value)> {
    let reply = server.post("/v1/sequences/stream", request);
    assert_eq!(reply.header("content-type"), "text/event-stream");
    let event = |block: &str| {
        let (name, data) = block.strip_prefix("event: ")?.split_once("\ndata: ")?;
        Some((name.to_owned(), serde_json::from_str(data).unwrap()))
    };
    reply.text.split("\n\n").filter_map(event).collect()
}

#[test]
fn a_stream_gives_progress_and_then_the_answer() {
    let server = Server::start(&[]);
    let mut events = events(&server, &rotation());
    let (last, answer) = events.pop().unwrap();
    assert_eq!(last, "answer");
    assert_eq!(answer["program"], server.answer(&rotation())["program"]);
    assert!(events.iter().all(|(name, _)| name == "progress"));
    assert_eq!(events.last().unwrap().1["cost"], answer["cost"]["ops"]);
}

#[test]
fn a_stream_refuses_a_bad_request_at_once_and_a_later_failure_by_an_event() {
    let server = Server::start(&[]);
    let mut request = rotation();
    request["cache"] = json!("only");
    let [(name, problem)] = &events(&server, &request)[..] else { panic!("not one event") };
    assert_eq!((name.as_str(), &problem["code"]), ("error", &json!("cache_miss")));
    request["mask"] = json!([99]);
    assert_eq!(server.post("/v1/sequences/stream", &request).problem(), (400, "invalid_request"));
}

#[test]
fn z3_accepts_the_script_of_a_right_program_alone() {
    let server = Server::start(&[]);
    let script = tempfile::NamedTempFile::new().unwrap();
    for (bytes, verdict) in [(4, "unsat\n"), (8, "sat\n")] {
        std::fs::write(&script, server.post("/v1/smtlib", &shift(bytes)).text).unwrap();
        assert_eq!(Run::of(Command::new("z3").arg("-smt2").arg(script.path())).stdout, verdict);
    }
    for route in ["/v1/smtlib", "/v1/explain"] {
        assert_eq!(server.post(route, &shift(64)).json["field"], "program.steps[0]");
    }
}

#[test]
fn only_a_right_program_has_a_schedule_and_it_uses_the_callers_names() {
    let server = Server::start(&[]);
    let mut candidate = shift(4);
    candidate["program"]["steps"][0]["id"] = json!("mine");
    candidate["program"]["result"] = json!("mine");
    let schedule = server.post("/v1/explain", &candidate).json["schedule"].to_string();
    assert!(schedule.contains(r#""step":"mine""#) && schedule.contains("vshift"), "{schedule}");

    candidate["request"]["sources"] = json!(2);
    candidate["program"]["steps"][0]["args"] = json!(["src1", "src1"]);
    for wrong in [shift(8), candidate] {
        let explained = server.post("/v1/explain", &wrong).json;
        assert!(explained["values"].is_array() && explained["schedule"].is_null(), "{wrong}");
    }
}

#[test]
fn the_body_of_each_nest_is_verified_by_its_number() {
    let server = Server::start(&[]);
    let request = json!({
        "target": "aie2p", "element": "i16", "source_lanes": 3210, "sources": 2,
        "shape": "interleave(src0, src1)", "form": "loops", "effort": "quick",
    });
    let loops = &server.answer(&request)["loops"];
    let verify = |body: usize, nest: Value| {
        let program = &loops[body]["program"];
        server
            .post("/v1/verify", &json!({"request": request, "program": program, "nest": nest}))
            .json
    };
    for nest in 0..2 {
        assert_eq!(verify(nest, json!(nest))["result"], "equivalent");
    }
    assert_eq!(verify(1, json!(0))["code"], "invalid_request");
    for nest in [json!(2), Value::Null] {
        assert_eq!(verify(0, nest)["field"], "nest");
    }
}

#[test]
fn a_streamed_search_is_logged_under_its_requests_id() {
    let server = Server::start(&[]);
    let id = [("x-request-id", "streamed-7")];
    server.send("POST", "/v1/sequences/stream", &id, &rotation().to_string());
    let log = server.log();
    assert!(
        log.lines().any(|line| line.contains("searched") && line.contains("streamed-7")),
        "{log}"
    );
}

#[test]
fn every_target_has_an_atlas_of_distinct_instructions() {
    let server = Server::start(&[]);
    for target in
        ["aie2p", "aie2", "neon", "sve&vector_bits=128", "sve&vector_bits=512", "x86&cpu=znver4"]
    {
        let atlas = server.get(&format!("/v1/atlas?target={target}")).json;
        let entries = atlas["instructions"].as_array().unwrap();
        let titles: HashSet<String> = entries.iter().map(|one| one["title"].to_string()).collect();
        assert!(entries.len() > 40 && titles.len() == entries.len(), "{target}: {titles:?}");
        for entry in entries {
            let is_named = |format| entry["names"][format].is_string();
            assert!(entry["summary"].as_str().unwrap().ends_with('.'), "{}", entry["title"]);
            assert!(is_named("cpp") && is_named("asm"), "{target}: {}", entry["title"]);
        }
    }
    assert_eq!(server.get("/v1/atlas?target=sve").json["field"], "vector_bits");
    assert_eq!(server.get("/v1/atlas?target=x86").json["field"], "cpu");
}

#[test]
fn with_tokens_the_page_is_open_and_its_data_is_not() {
    let server = Server::start(&["--token", "secret"]);
    for (path, kind) in [("/?mask=1", "text/html"), ("/assets/main.js", "text/javascript")] {
        assert_eq!(server.get(path).header("content-type"), kind);
    }
    assert_eq!(server.get("/assets/missing.js").problem(), (404, "not_found"));
    for path in ["/v1/cache", "/v1/cache/statistics"] {
        assert_eq!(server.get(path).status, 401);
    }
    for path in ["/v1/sequences/stream", "/v1/explain", "/v1/smtlib"] {
        assert_eq!(server.post(path, &json!({})).status, 401);
    }
}

#[test]
fn solve_shows_progress_on_a_terminal_and_nowhere_else() {
    let mask: Vec<String> = (0..64).map(|lane| (lane * lane % 61).to_string()).collect();
    let solve = format!(
        "'{}' solve --target aie2p --element i8 --mask {} --effort thorough --deadline-ms 2000",
        env!("CARGO_BIN_EXE_lanewright"),
        mask.join(",")
    );
    let directory = tempfile::tempdir().unwrap();
    let run = |program: &str, args: &[&str]| {
        let environment = [("TERM", "xterm"), ("LANEWRIGHT_FAULT", "stall")];
        Run::of(Command::new(program).args(args).envs(environment).current_dir(&directory))
    };
    let on_terminal = run("script", &["-qec", &solve, "/dev/null"]);
    assert!(on_terminal.stdout.contains("searching: best cost"), "{on_terminal:?}");
    assert_eq!(run("sh", &["-c", &solve]).stderr, "");
}

/// Whether `example` could be `real` with some of it left out: it makes up no field and no type.
fn is_excerpt(example: &Value, real: &Value) -> bool {
    match (example, real) {
        (Value::Object(fields), Value::Object(all)) => fields
            .iter()
            .all(|(name, value)| all.get(name).is_some_and(|real| is_excerpt(value, real))),
        (Value::Array(items), Value::Array(all)) => {
            items.iter().all(|item| all.iter().any(|real| is_excerpt(item, real)))
        }
        _ => std::mem::discriminant(example) == std::mem::discriminant(real),
    }
}

#[test]
fn every_route_has_an_example_that_runs_and_lists_its_need_of_a_token() {
    let server = Server::start(&["--token", "secret"]);
    let api = server.get("/openapi.json").json;
    assert_eq!(api["components"]["schemas"]["Form"]["enum"], json!(["flat", "loops"]));
    let token = [("authorization", "Bearer secret")];
    let example = |content: &Value| {
        let media = content.as_object().and_then(|types| types.values().next());
        media.map_or(Value::Null, |media| media["example"].clone())
    };
    let first = example(&api["paths"]["/v1/sequences"]["post"]["requestBody"]["content"]);
    server.send("POST", "/v1/sequences", &token, &first.to_string());
    for (path, methods) in api["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let (mut url, mut query) = (path.clone(), Vec::new());
            for parameter in operation["parameters"].as_array().into_iter().flatten() {
                let (name, Some(value)) = (&parameter["name"], parameter["example"].as_str())
                else {
                    continue;
                };
                match (name.as_str().unwrap(), parameter["in"] == "path") {
                    (name, true) => url = url.replace(&format!("{{{name}}}"), value),
                    (name, false) => query.push(format!("{name}={value}")),
                }
            }
            let (method, url) = (method.to_uppercase(), format!("{url}?{}", query.join("&")));
            let body = example(&operation["requestBody"]["content"]);
            let body = if body.is_null() { String::new() } else { body.to_string() };
            let reply = server.send(&method, &url, &token, &body);
            let shown = example(&operation["responses"]["200"]["content"]);
            assert_eq!(reply.status, 200, "{path}: {}", reply.text);
            let is_text = shown.is_string() && reply.json.is_null();
            assert!(is_text || !shown.is_null() && is_excerpt(&shown, &reply.json), "{path}");
            let is_guarded =
                server.send(&method, &url, &[("connection", "close")], &body).status == 401;
            assert_eq!(operation["responses"]["401"].is_object(), is_guarded, "{path}");
        }
    }
}

#[test]
fn a_cached_row_is_spelt_as_a_person_would_ask_it() {
    let server = Server::start(&[]);
    for (asked, fields, name) in [
        (json!({"element": "f32", "mask": [3, 2, 1, 0]}), json!({"element": "i32"}), "reverse"),
        (json!({"mask": [1, 0, 3, 2], "profile": "loom"}), json!({}), "swap pairs"),
        (
            json!({"mask": [0, 3, 1, 4, 2, 5], "source_lanes": 3, "sources": 2}),
            json!({}),
            "interleave 2",
        ),
    ] {
        let asked = with(json!({"target": "aie2p", "element": "i16"}), asked);
        let key = server.answer(&asked)["key"].clone();
        let row = &server.get(&format!("/v1/cache?key={}", key.as_str().unwrap())).json["rows"][0];
        let wanted = with(with(asked, fields), json!({"carrier": "vector"}));
        assert_eq!((&row["readable"], &row["shape"]["name"]), (&wanted, &json!(name)));
    }
}
