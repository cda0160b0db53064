mod keys;
mod loops;

mod orders;

mod programs;
mod requests;
mod routings;
mod run_time;

mod shapes;
mod source_lists;
mod wide;

use lanewright_ir::{Question, RequestError};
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
