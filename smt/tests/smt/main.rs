mod aarch64;
mod aie;
mod run_time;
mod verdicts;

use lanewright_isa::{Program, Question, from_json};
use serde_json::Value;

fn question(request: Value) -> Question {
    Question::new(&from_json(request.to_string().as_bytes()).unwrap()).unwrap()
}

/// The last step is the result.
fn program(steps: Value) -> Program {
    let result = steps.as_array().unwrap().last().map_or("src0".into(), |step| step["id"].clone());
    serde_json::from_value(serde_json::json!({"steps": steps, "result": result})).unwrap()
}
