//! The tests of every family, in one binary so that they are linked once.

#[path = "../aarch64/tests/mod.rs"]
mod aarch64;
#[path = "../aie/tests/mod.rs"]
mod aie;
mod conformance;
mod enumerator;
mod header;
mod mca;
mod models;
mod pinned;
mod planted;
mod run_time_cases;
mod run_time_proofs;
mod sources;
mod toy;
mod verdicts;
#[path = "../x86/tests/mod.rs"]
mod x86;

use lanewright_ir::{Program, Question, RequestError};
use lanewright_request::Request;
use serde_json::{Value, json};

/// Validates a request, on AIE2P unless it names a target.
fn try_question(mut request: Value) -> Result<Question, RequestError> {
    request.as_object_mut().unwrap().entry("target").or_insert(json!("aie2p"));
    Question::try_from(&Request::from_json(&request.to_string())?)
}

fn question(request: Value) -> Question {
    try_question(request).unwrap()
}

/// The last step is the result.
fn program(steps: Value) -> Program {
    let result = steps.as_array().unwrap().last().map_or("src0".into(), |step| step["id"].clone());
    serde_json::from_value(serde_json::json!({"steps": steps, "result": result})).unwrap()
}

/// The request with the fields that name a target.
fn for_target(target: lanewright_ir::Target, mut request: Value) -> Value {
    (request["target"], request["cpu"]) = (json!(target.name()), json!(target.cpu()));
    request["vector_bits"] = json!(target.vector_bits());
    request
}

/// Runs a line of shell in a folder, and gives what it prints.
fn shell(folder: &std::path::Path, command: &str) -> Vec<u8> {
    let output = std::process::Command::new("sh")
        .args(["-c", command])
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{command}: {}\n{:.3000}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}
