mod asm;
mod compiled;
mod loom;
mod loops;
mod ports;
mod programs;
mod run_time;
mod simulator;
mod texts;

use lanewright_isa::{Question, Request};

fn question(request: serde_json::Value) -> Question {
    Question::new(&Request::from_json(&request.to_string()).unwrap()).unwrap()
}
