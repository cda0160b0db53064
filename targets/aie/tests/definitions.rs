use lanewright_ir::Operation;
use lanewright_ir::{Circuit, Pick, SelectMask, Target, Value};
use lanewright_smt::{DEFAULT_TIMEOUT, NotProven, Refutation, prove, verify};
use lanewright_targets::aie::{AIE2, AIE2P, Instruction, shuffle_modes};
use serde_json::json;

use crate::{program, question};

fn refutation(request: &serde_json::Value, steps: serde_json::Value) -> Refutation {
    match verify(&question(request.clone()), &program(steps), DEFAULT_TIMEOUT) {
        Err(NotProven::Refuted(refutation)) => refutation,
        other => panic!("expected a refutation, got {other:?}"),
    }
}

fn assert_agrees_with_the_tables(target: Target, op: Instruction, operands: usize) {
    let lane = |pick: Pick| match pick {
        Pick::Operand { operand, byte } => i32::from(operand) * 64 + i32::from(byte),
        _ => -1,
    };
    let mask: Vec<i32> = op.picks(target, operands).unwrap().into_iter().map(lane).collect();
    let question = question(
        json!({"target": target.name(), "element": "i8", "sources": 2, "mask": mask, "profile": "v2"}),
    );
    let mut circuit = Circuit::default();
    let result = circuit.push(op.clone(), (0..operands).map(Value::Input).collect::<Vec<_>>());
    circuit.outputs.push(result);
    let program = lanewright_ir::Program::from_circuit(&circuit, question.sources());
    verify(&question, &program, DEFAULT_TIMEOUT).unwrap_or_else(|error| panic!("{op:?}: {error}"));
}

#[test]
fn definitions_agree_with_the_tables_that_the_search_uses() {
    let on_aie2p = |op, operands| assert_agrees_with_the_tables(AIE2P, op, operands);
    for mode in shuffle_modes(AIE2P).iter().map(|mode| mode.number) {
        on_aie2p(Instruction::Shuffle { mode, into: None }, 2);
        on_aie2p(Instruction::Shuffle { mode, into: None }, 1);
        on_aie2p(Instruction::BroadcastShuffle { bits: 16 << (mode % 4), lane: mode % 3, mode }, 1);
    }
    for bytes in 1..64 {
        on_aie2p(Instruction::Shift { bytes }, 2);
    }
    for (step, bytes) in (1..=4).flat_map(|step| (2 << step..64).map(move |bytes| (step, bytes))) {
        assert_agrees_with_the_tables(AIE2, Instruction::ShiftAlign { step, bytes }, 2);
    }
    for bits in [8, 16, 32, 64, 128] {
        on_aie2p(Instruction::Broadcast { bits, lane: 3 }, 1);
    }
    for (bits, mask) in [(8, 0x8123_4567_89ab_cdef), (16, 0x8000_f0f1), (32, 0xa5c3), (8, 0)] {
        on_aie2p(Instruction::Select { bits, mask: SelectMask(mask) }, 2);
    }
}

#[test]
fn baselines_are_proven_on_every_carrier() {
    let reversed = |lanes: i32| (0..lanes).rev().collect::<Vec<_>>();
    for request in [
        json!({"target": "aie2p", "element": "i8", "mask": reversed(128)}),
        json!({"target": "aie2p", "element": "i1", "mask": reversed(70)}),
        json!({"target": "aie2", "element": "i64", "carrier": "accumulator", "mask": [1, -2, -1]}),
        json!({"target": "aie2", "element": "f32", "source_lanes": 3, "results": [[2], [1, 0]]}),
        json!({"target": "aie2", "element": "i8", "mask": [-1]}),
    ] {
        let question = question(request);
        let baseline = question.baseline();
        let proven = prove(question.problem(), &baseline, DEFAULT_TIMEOUT).unwrap();
        assert_eq!(proven.circuit(), &baseline);
        verify(&question, &question.program(&baseline), DEFAULT_TIMEOUT).unwrap();
    }
}

#[test]
fn each_way_of_spoiling_a_program_is_refuted_at_its_first_wrong_lane() {
    let request = json!({"target": "aie2p", "element": "i32", "source_lanes": 16, "sources": 2, "mask": [16, 1, 18]});
    let steps = |mode: u8, operands: [&str; 2], bytes: u8, mask: &str| {
        json!([
            {"id": "zip", "op": "shuffle", "args": operands, "mode": mode},
            {"id": "moved", "op": "shift", "args": ["zip", "zip"], "bytes": bytes},
            {"id": "out", "op": "select", "args": ["moved", "src1"], "bits": 32, "mask": mask},
        ])
    };
    let (ordered, swapped) = (["src0", "src1"], ["src1", "src0"]);
    let good = program(steps(16, ordered, 4, "0x4"));
    verify(&question(request.clone()), &good, DEFAULT_TIMEOUT).unwrap();
    for (spoiled, lane, wanted, got) in [
        (steps(17, ordered, 4, "0x4"), 0, "source lane 16", "source lane 24"),
        (steps(16, swapped, 4, "0x4"), 0, "source lane 16", "source lane 0"),
        (steps(16, ordered, 8, "0x4"), 0, "source lane 16", "source lane 1"),
        (steps(16, ordered, 4, "0x6"), 1, "source lane 1", "source lane 17"),
        (steps(16, ordered, 4, "0x0"), 2, "source lane 18", "source lane 17"),
    ] {
        let found = refutation(&request, spoiled);
        assert_eq!((found.lane, found.wanted.as_str(), found.got.as_str()), (lane, wanted, got));
    }
}

#[test]
fn a_refutation_says_what_the_lane_holds() {
    let request = json!({"target": "aie2p", "element": "i16", "source_lanes": 2, "mask": [-1, -2]});
    let got = |steps| refutation(&request, steps).got;
    let shift =
        |bytes: u8| json!([{"id": "a", "op": "shift", "args": ["src0", "src0"], "bytes": bytes}]);
    assert_eq!(got(shift(63)), "[byte 1 of source lane 0, byte 0 of source lane 1]");
    assert_eq!(got(shift(2)), "an unknown value");
    assert_eq!(
        got(json!([{"id": "a", "op": "splat", "bits": 16, "value": 7}])),
        "[constant 0x07, zero]"
    );
    let no_second_operand = json!([{"id": "a", "op": "shuffle", "args": ["src0"], "mode": 18}]);
    assert_eq!(got(no_second_operand), "an unknown value");
    let computed = json!([
        {"id": "one", "op": "splat", "bits": 8, "value": 1},
        {"id": "p", "op": "is_zero", "args": ["src0"]},
        {"id": "a", "op": "select_by", "args": ["src0", "one", "p"]},
    ]);
    assert_eq!(got(computed), "a value computed from the data");
}

#[test]
fn a_program_that_computes_with_its_data_can_be_right() {
    let request = json!({"target": "aie2", "element": "i8", "mask": [0, 1]});
    let steps = json!([
        {"id": "zero", "op": "splat", "bits": 8, "value": 0},
        {"id": "p", "op": "is_zero", "args": ["src0"]},
        {"id": "a", "op": "select_by", "args": ["src0", "zero", "p"]},
    ]);
    verify(&question(request), &program(steps), DEFAULT_TIMEOUT).unwrap();
}

#[test]
fn predicate_lanes_are_traced_through_their_conversions() {
    let asked = |mask: [i32; 3]| json!({"target": "aie2p", "element": "i1", "mask": mask});
    let other = question(asked([2, 0, 0]));
    let steps = serde_json::to_value(other.program(&other.baseline()).steps).unwrap();
    let found = refutation(&asked([2, 0, 1]), steps);
    assert_eq!(
        found.to_string(),
        "lane 2 of result 0 should hold source lane 1, but holds source lane 0"
    );
}
