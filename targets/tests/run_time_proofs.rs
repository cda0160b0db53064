use lanewright_ir::{Question, Target};
use lanewright_request::Request;
use lanewright_smt::{DEFAULT_TIMEOUT, NotProven, prove, smtlib, verify};
use serde_json::{Value, json};

use crate::{program, question};

/// `shape` on two sources of one register, where `N` stands for their lanes.
fn asked(target: Target, element: &str, shape: &str, range: Option<[i32; 2]>) -> Question {
    let lanes = target.register_bytes() / target.lane_bytes(element.parse().unwrap());
    let parameters = range.map_or(json!({}), |[min, max]| json!({"n": {"min": min, "max": max}}));
    question(json!({
        "target": target.name(), "cpu": target.cpu(), "vector_bits": target.vector_bits(), "element": element,
        "source_lanes": lanes, "sources": 2, "shape": shape.replace('N', &lanes.to_string()),
        "parameters": parameters,
    }))
}

fn assert_proven(question: &Question) {
    let (problem, circuit) = (question.problem(), question.baseline());
    let listing = question.program(&circuit).listing(question.target());
    assert_eq!(problem.replay(&circuit), Ok(()), "{listing}");
    assert_eq!(prove(problem, &circuit, DEFAULT_TIMEOUT).err(), None, "{listing}");
    assert!(problem.run_time_bound() <= circuit.ops(), "{listing}");
    assert_eq!(Question::try_from(&Request::from(problem)).unwrap().problem().key(), problem.key());
}

fn refutation(question: &Question, steps: Value) -> String {
    let program = program(steps);
    assert!(question.problem().replay(&question.circuit(&program).unwrap()).is_err());
    match verify(question, &program, DEFAULT_TIMEOUT) {
        Err(NotProven::Refuted(refutation)) => refutation.to_string(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn parameters_are_proven_over_their_range() {
    for target in [
        lanewright_targets::aie::AIE2,
        lanewright_targets::aie::AIE2P,
        lanewright_targets::aarch64::NEON,
        lanewright_targets::aarch64::SVE256,
        lanewright_targets::x86::on("x86-64", 16),
        lanewright_targets::x86::on("x86-64-v3", 32),
        lanewright_targets::x86::on("znver4", 64),
    ] {
        for (element, shape, range) in [
            ("i8", "rotate(src0, n)", [-1, 2]),
            ("i16", "slice(concat(src1, src0), n, 1, N)", [0, 8]),
            ("i32", "reverse(rotate(concat(src0, src1), n))", [-20, 20]),
            ("i32", "zext(slice(concat(src0, src1), n, -2, 3), 2)", [4, 7]),
            ("i64", "rotate(interleave(src0, broadcast(src1, n, N)), n)", [0, 1]),
        ] {
            assert_proven(&asked(target, element, shape, Some(range)));
        }
    }
    for target in [lanewright_targets::aie::AIE2P, lanewright_targets::aarch64::SVE128] {
        assert_proven(&asked(target, "i1", "rotate(src1, n)", Some([0, 3])));
    }
}

#[test]
fn gathers_are_proven_for_every_index() {
    for target in [
        lanewright_targets::aie::AIE2P,
        lanewright_targets::aarch64::NEON,
        lanewright_targets::aarch64::SVE256,
        lanewright_targets::x86::on("x86-64", 16),
        lanewright_targets::x86::on("x86-64-v3", 32),
        lanewright_targets::x86::on("znver4", 64),
    ] {
        for element in ["i8", "i32", "i64"] {
            assert_proven(&asked(target, element, "gather(src0, src1)", None));
        }
        let nested =
            "gather(concat(gather(src0, src1), slice(src0, n, 1, 1)), slice(src1, 0, 1, 2))";
        assert_proven(&asked(target, "i64", nested, Some([0, 1])));
    }
}

#[test]
fn a_shift_is_proven_from_zero_and_below_a_register() {
    let shift = json!([{"id": "v", "op": "shift_by", "args": ["src0", "src0"], "bytes": {"parameter": "n", "times": 4}}]);
    let rotation =
        |range| asked(lanewright_targets::aie::AIE2P, "i32", "rotate(src0, n)", Some(range));
    verify(&rotation([0, 15]), &program(shift.clone()), DEFAULT_TIMEOUT).unwrap();
    for (range, wanted) in [([-1, 15], "when n is -1"), ([1, 16], "when n is 16")] {
        let text = refutation(&rotation(range), shift.clone());
        assert!(text.contains(wanted) && text.ends_with("an unknown value"), "{text}");
    }
    let script = smtlib(&rotation([1, 15]), &program(shift)).unwrap();
    assert_eq!(script.matches("(check-sat)").count(), 15);
}

#[test]
fn a_gather_must_give_zero_past_its_table() {
    let shape = "gather(slice(src0, 0, 1, 7), slice(src1, 0, 1, 1))";
    let question = asked(lanewright_targets::aie::AIE2, "i32", shape, None);
    let load = |lanes: u32| json!([{"id": "v", "op": "load_lane", "args": ["src0", "src1", "src0"], "bits": 32, "lane": 0, "table_lanes": lanes}]);
    verify(&question, &program(load(7)), DEFAULT_TIMEOUT).unwrap();
    for lanes in [6, 8] {
        let verdict = verify(&question, &program(load(lanes)), DEFAULT_TIMEOUT);
        assert!(matches!(verdict, Err(NotProven::Refuted(_))), "{verdict:?}");
    }
    // Bytes looked up by word indices.
    let lookup =
        json!([{"id": "v", "op": "tbl_by", "args": ["src0", "src1"], "tables": 1, "bits": 8}]);
    let text = refutation(
        &asked(lanewright_targets::aarch64::NEON, "i32", "gather(src0, src1)", None),
        lookup,
    );
    assert!(
        text.starts_with("lane 0 of result 0 should hold the lane that its index picks"),
        "{text}"
    );
}

#[test]
fn run_time_steps_need_their_request() {
    let fixed = asked(lanewright_targets::aarch64::NEON, "i8", "src0", None);
    let rotation = asked(lanewright_targets::aarch64::NEON, "i8", "rotate(src0, n)", Some([0, 1]));
    let index = |start| json!([{"id": "v", "op": "index", "bits": 8, "step": 0, "start": start}]);
    for (question, steps, cause) in [
        (
            &fixed,
            json!([{"id": "v", "op": "tbl_by", "args": ["src0", "src1"], "tables": 1, "bits": 8}]),
            "only for",
        ),
        (&rotation, index(json!({"parameter": "m"})), "\"m\" is not in"),
        (&rotation, index(json!({"parameter": "n", "times": 3})), "power of two"),
        (&rotation, index(json!({"parameter": "n", "mask": 5})), "one run of ones"),
    ] {
        let error = question.circuit(&program(steps)).unwrap_err().to_string();
        assert!(error.starts_with("steps[0]") && error.contains(cause), "{error}");
    }
}

/// Each of these has thousands of lanes and cases, and only a few distinct questions for Z3.
#[test]
fn gathers_with_parameters_or_shared_operands_are_proven_and_a_spoilt_one_is_refuted() {
    for target in [lanewright_targets::aie::AIE2P, lanewright_targets::aarch64::NEON] {
        let shape = "gather(rotate(concat(src0, src1), n), concat(src1, src0))";
        let question = asked(target, "i8", shape, Some([0, 31]));
        let mut circuit = question.baseline();
        prove(question.problem(), &circuit, DEFAULT_TIMEOUT).unwrap();
        circuit.outputs[1] = circuit.outputs[0];
        let Err(NotProven::Refuted(wrong)) = prove(question.problem(), &circuit, DEFAULT_TIMEOUT)
        else {
            panic!("a wrong gather was not refuted");
        };
        assert_eq!(wrong.lane, target.register_bytes());
    }
}
