//! What callers see, recorded so that any change to it shows in review.
//!
//! `UPDATE_EXPECT=1 cargo test --workspace --test cli snapshots` records it again.

mod requests;

use std::fmt::Write;

use serde_json::{Value, json};

use crate::harness::{Server, checkout, run, run_with_input};

/// The depth from which JSON stays on one line, so that each step of a program is one line.
const ANSWER_DEPTH: usize = 3;

fn check(name: &str, text: &str) {
    // The solver's version belongs to the machine.
    let text = text.replace(&lanewright_smt::solver_name(), "z3 VERSION");
    let path = checkout(&format!("cli/tests/cli/snapshots/recorded/{name}.txt"));
    expect_test::expect_file![path].assert_eq(&text);
}

/// JSON with sorted keys, broken into lines down to that depth.
fn outline(value: &Value, depth: usize) -> String {
    fn write(value: &Value, indent: usize, depth: usize) -> String {
        let inner = |part| write(part, indent + 1, depth);
        let (parts, [open, close]): (Vec<String>, _) = match value {
            _ if indent == depth || value.to_string().len() < 100 => return value.to_string(),
            Value::Array(items) => (items.iter().map(inner).collect(), ['[', ']']),
            Value::Object(fields) => {
                let field = |(name, part)| format!("{name:?}: {}", inner(part));
                (fields.iter().map(field).collect(), ['{', '}'])
            }
            _ => return value.to_string(),
        };
        let margin = "  ".repeat(indent);
        format!("{open}\n{margin}  {}\n{margin}{close}", parts.join(&format!(",\n{margin}  ")))
    }
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    write(&sorted, 0, depth) + "\n"
}

fn merged(mut base: Value, more: &Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// The answer, then its code or the refusal in each format, then the verdict on its program.
fn transcript(server: &Server, request: &Value) -> String {
    let reply = server.post("/v1/sequences", request);
    let mut text = outline(request, 0) + &outline(&reply.json, ANSWER_DEPTH);
    if reply.status != 200 {
        return text;
    }
    for format in ["asm", "cpp", "llvm", "mlir", "loom"] {
        let emit = merged(request.clone(), &json!({"emit": [format]}));
        let printed = server.post("/v1/sequences", &emit).json;
        let code = printed["code"][format].as_str().or(printed["detail"].as_str()).unwrap();
        writeln!(text, "\n--- {format}\n{}", code.trim_end()).unwrap();
    }
    let candidate = match &reply.json["loops"][0] {
        Value::Null => json!({"program": reply.json["program"], "order": reply.json["order"]}),
        nest => json!({"program": nest["program"], "nest": 0}),
    };
    let verdict = server.post("/v1/verify", &merged(candidate, &json!({"request": request})));
    text + "\n--- verify\n" + &outline(&verdict.json, 1)
}

#[test]
fn answers_and_code_for_every_kind_of_request() {
    for (name, target, register_bytes) in requests::targets() {
        let server = Server::start(&[]);
        for (kind, fields) in requests::kinds(register_bytes) {
            let request = merged(merged(json!({"effort": "quick"}), &target), &fields);
            check(&format!("{name}-{kind}"), &transcript(&server, &request));
        }
    }
}

#[test]
fn errors_and_refutations() {
    let server = Server::start(&[]);
    let exchanges = include_str!("refused.txt").lines().map(|line| {
        let (path, body) = line.split_once(' ').unwrap();
        format!("{line}\n{}", outline(&server.send("POST", path, &[], body).json, 0))
    });
    check("refused", &Vec::from_iter(exchanges).join("\n"));
}

#[test]
fn descriptions_of_the_service() {
    let server = Server::start(&["--workers", "2"]);
    check("openapi", &outline(&server.get("/openapi.json").json, 6));
    check("targets", &outline(&server.get("/v1/targets").json, ANSWER_DEPTH));
}

#[test]
fn routings_and_schedules() {
    let server = Server::start(&[]);
    for (name, target, _) in requests::targets() {
        let request = merged(target, &json!({"element": "i64", "mask": [1, -2]}));
        let program = &server.answer(&request)["program"];
        let explained =
            server.post("/v1/explain", &json!({"request": request, "program": program}));
        check(&format!("{name}-explain"), &outline(&explained.json, ANSWER_DEPTH));
    }
}

#[test]
fn listings_of_the_command() {
    let listings = requests::targets().into_iter().flat_map(|(_, target, register_bytes)| {
        requests::kinds(register_bytes).into_iter().map(move |(_, fields)| {
            let request = merged(merged(json!({"effort": "quick"}), &target), &fields);
            let solved = run_with_input(&["solve", "-"], request.to_string());
            format!("$ {}exit {}\n{}", outline(&request, 0), solved.status, solved.stdout)
        })
    });
    check("listings", &Vec::from_iter(listings).join("\n"));
    let refused = run(&["solve", "--target", "neon", "--element", "i8", "--mask", "0,9"]);
    check("command-error", &format!("exit {}\n{}", refused.status, refused.stderr));
}
