//! `include/lanewright.hpp`, compiled and compared with the service.

mod forged;
mod random;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use lanewright_ir::{InstructionSet, MAX_REGISTERS, Question};
use lanewright_request::Request;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::batch::answers;
use crate::harness::{Run, Server, compile_cpp};

static DRIVER: LazyLock<PathBuf> = LazyLock::new(|| compile_cpp("cli/tests/cli/header/driver.cpp"));

fn words(field: &str, value: &Value) -> String {
    match (field, value) {
        (_, Value::Null) => String::new(),
        ("results", Value::Array(masks)) => {
            masks.iter().map(|mask| format!("result= {}", words("lane", mask))).collect()
        }
        (_, Value::Array(items)) => items.iter().map(|item| words(field, item)).collect(),
        _ => format!("{field}={} ", value.to_string().trim_matches('"')),
    }
}

pub fn look_up(db: &Path, requests: &[Value]) -> Vec<Value> {
    let line = |request: &Value| -> String {
        request.as_object().unwrap().iter().map(|(field, value)| words(field, value)).collect()
    };
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, requests.iter().map(line).collect::<Vec<_>>().join("\n")).unwrap();
    let run = Run::of(Command::new(&*DRIVER).arg(db).stdin(input.reopen().unwrap()));
    assert_eq!((run.status, run.stdout.lines().count()), (0, requests.len()), "{}", run.stderr);
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The key of the one row that answers a request, if it is valid and not too wide for one.
fn row_key(request: &Value) -> Option<String> {
    let question = Question::try_from(&Request::from_json(&request.to_string()).unwrap()).ok()?;
    let problem = question.problem();
    let registers = problem.results().len().max(problem.source_registers());
    (registers <= MAX_REGISTERS).then(|| problem.key().to_string())
}

fn each_instruction_left_out() -> impl Iterator<Item = Value> {
    lanewright_targets::all().iter().flat_map(|target| {
        let relatives = target.relatives().into_iter();
        let names = std::collections::BTreeSet::from_iter(relatives.flat_map(|other| InstructionSet::full(other).names()));
names.into_iter().chain(["tbl", "shift", "por"].map(String::from)).map(move |name| {
            json!({"target": target.name(), "cpu": target.cpu(), "vector_bits": target.vector_bits(), "element": "i8",
                "results": [[0]], "source_lanes": 1, "without": [name]})
        })
    })
}

#[test]
fn keys_and_refusals_match_the_services() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let varied = (0..1500).map(|_| random::varied(&mut rng));
    let requests: Vec<Value> = varied.chain(each_instruction_left_out()).collect();
    let mut refused = 0;
    for (asked, found) in requests.iter().zip(look_up("/no/such.db".as_ref(), &requests)) {
        let key = found["key"].as_str().filter(|key| !key.is_empty());
        assert_eq!(key, row_key(&found["request"]).as_deref(), "{asked}\n{found}");
        if !asked["source_lanes"].is_null() {
            assert_eq!(key, row_key(asked).as_deref(), "{asked}\n{found}");
        }
        refused += usize::from(found["outcome"] == "invalid_request");
    }
    assert!((100..1000).contains(&refused), "{refused}");
}

/// What `Step::numbers` should give for each field.
fn numbers(step: &Value) -> Value {
    let fields = step.as_object().unwrap().iter();
    let constants = fields.filter(|(name, _)| !["id", "op", "args"].contains(&name.as_str()));
    let read = |value: &Value| match value {
        Value::Array(_) => value.clone(),
        Value::String(text) => text
            .strip_prefix("0x")
            .map_or(json!([]), |digits| json!([u64::from_str_radix(digits, 16).unwrap()])),
        Value::Bool(flag) => json!([u8::from(*flag)]),
        _ => json!([value]),
    };
    constants.map(|(name, value)| (name.clone(), read(value))).collect()
}

#[test]
fn rows_map_back_to_the_services_programs() {
    let (server, mut rng) = (Server::start(&[]), ChaCha8Rng::seed_from_u64(2));
    let requests = std::iter::repeat_with(|| random::plain(&mut rng));
    let mut requests: Vec<_> =
        requests.filter(|request| row_key(request).is_some()).take(120).collect();
    let quick = |request: &Value| {
        let mut request = request.clone();
        request["effort"] = json!("quick");
        request
    };
    let whole_source = json!({"target": "aie2", "element": "i64", "results": [Vec::from_iter(16..32)], "source_lanes": 16, "sources": 2});
    requests.push(whole_source);
    let served = answers(&server, &requests.iter().map(quick).collect::<Vec<_>>());
    for (answer, found) in served.iter().zip(look_up(&server.db(), &requests)) {
        assert_eq!(found["outcome"], "hit", "{answer}\n{found}");
        assert_eq!((&found["key"], &found["ops"]), (&answer["key"], &answer["cost"]["ops"]));
        assert_eq!(found["optimal"], answer["status"] == "optimal");
        assert_eq!(found["unconfirmed"], answer["unconfirmed"] != json!([]));
        // The service writes a whole source that passes through without slicing it.
        if answer["program"]["steps"] != json!([]) {
            assert_eq!(found["program"], answer["program"], "{}", found["request"]);
        }
        let steps = found["program"]["steps"].as_array().unwrap();
        assert_eq!(found["numbers"], steps.iter().map(numbers).collect::<Value>());
        let candidate = json!({"request": found["request"], "program": found["program"]});
        assert_eq!(server.post("/v1/verify", &candidate).json["result"], "equivalent", "{found}");
    }
}

#[test]
fn edited_rows_and_other_files_are_refused() {
    let mut server = Server::start(&[]);
    let request = |lane: u32| json!({"target": "aie2p", "element": "i32", "results": [[lane]], "source_lanes": 16});
    server.answer(&request(1));
    server.stop();
    let after = |sql: &str| {
        assert_eq!(Run::of(Command::new("sqlite3").arg(server.db()).arg(sql)).status, 0);
        look_up(&server.db(), &[request(1)]).remove(0)
    };
    assert_eq!(look_up(&server.db(), &[request(2)])[0]["outcome"], "miss");
    assert_eq!(after("SELECT 1")["optimal"], true);
    let unbounded = after("UPDATE sequences SET bound_check = ''");
    assert_eq!((&unbounded["outcome"], &unbounded["optimal"]), (&json!("hit"), &json!(false)));
    let edited = after("UPDATE sequences SET program = replace(program, 'src0', 'src1')");
    assert_eq!(edited["outcome"], "damaged_row");
    for (sql, cause) in
        [("user_version = 2", "format 2"), ("application_id = 0", "not a lanewright")]
    {
        let found = after(&format!("PRAGMA {sql}"));
        assert_eq!(found["outcome"], "database_error");
        assert!(found["error"].as_str().unwrap().contains(cause), "{found}");
    }
}
