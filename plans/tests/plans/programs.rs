use lanewright_ir::{Circuit, Program, Question};
use lanewright_request::from_json;
use serde_json::{Value, json};

use crate::question;

fn one_step(question: &Question, mut step: Value) -> Result<Circuit, String> {
    step["id"] = json!("x");
    let text = json!({"steps": [step], "result": "x"}).to_string();
    let program: Program = from_json(text.as_bytes()).map_err(|error| error.to_string())?;
    question.circuit(&program).map_err(|error| error.to_string())
}

#[test]
fn an_ill_formed_step_is_refused_with_its_cause() {
    let asked = question(json!({"element": "i8", "mask": [0], "without": ["shuffle:40"]}));
    let (one, two) = (json!(["src0"]), json!(["src0", "src0"]));
    for (step, cause) in [
        (json!({"op": "shift", "args": two, "bytes": 64}), "outside 1..63"),
        (json!({"op": "shift", "args": one, "bytes": 1}), "takes (vector, vector)"),
        (json!({"op": "shift", "args": two, "bytes": 1, "mode": 3}), "unknown field `mode`"),
        (json!({"op": "shuffle", "args": one, "mode": 56}), "outside 0..55"),
        (json!({"op": "shuffle", "args": one, "mode": 40}), "leaves out shuffle:40"),
        (json!({"op": "shift_align", "args": two, "step": 3, "bytes": 16}), "no shift_align"),
        (json!({"op": "select", "args": two, "bits": 32, "mask": "0x10000"}), "more bits"),
        (json!({"op": "broadcast", "args": one, "bits": 0, "lane": 0}), "8, 16, 32, 64, 128"),
        (json!({"op": "broadcast", "args": ["y"], "bits": 8, "lane": 0}), "not defined"),
        (json!({"op": "slice", "args": one, "register": 1}), "outside 0..0"),
        (json!({"op": "is_zero", "args": one}), "asks for vector"),
    ] {
        let error = one_step(&asked, step).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn replay_refuses_a_wrong_mode_and_an_unknown_operand() {
    let asked = question(json!({"element": "i16", "mask": [0, 0], "source_lanes": 32}));
    let replay =
        |step| asked.problem().replay(&one_step(&asked, step).unwrap()).map_err(|e| e.byte);
    assert_eq!(replay(json!({"op": "shuffle", "args": ["src0", "src0"], "mode": 18})), Ok(()));
    assert_eq!(replay(json!({"op": "shuffle", "args": ["src0", "src0"], "mode": 20})), Err(1));
    assert_eq!(replay(json!({"op": "shuffle", "args": ["src0"], "mode": 18})), Err(2));
}

#[test]
fn only_a_short_aligning_shift_is_unconfirmed() {
    for (bytes, doubts) in [(32, 0), (31, 1)] {
        let asked = question(json!({"target": "aie2", "element": "i16", "mask": [0]}));
        let step =
            json!({"op": "shift_align", "args": ["src0", "src0"], "step": 3, "bytes": bytes});
        assert_eq!(asked.problem().unconfirmed(&one_step(&asked, step).unwrap()).len(), doubts);
    }
}
