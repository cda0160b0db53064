//! The tests of every family, in one binary so that they are linked once.

#[path = "../aarch64/tests/mod.rs"]
mod aarch64;
#[path = "../aie/tests/mod.rs"]
mod aie;
mod mca;
mod models;
mod run_time_cases;
mod run_time_proofs;
mod sources;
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
