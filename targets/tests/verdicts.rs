use std::process::Command;
use std::time::Duration;

use lanewright_ir::{Circuit, Question, Value};
use lanewright_smt::{DEFAULT_TIMEOUT, NotProven, prove, smtlib, verify};
use serde_json::json;

use crate::{program, question};

fn swap() -> Question {
    question(json!({"target": "aie2p", "element": "i16", "mask": [1, 0, 1]}))
}

#[test]
fn a_timeout_is_neither_a_proof_nor_a_refutation() {
    let question = swap();
    let verdict = |timeout| prove(question.problem(), &question.baseline(), timeout);
    assert!(matches!(verdict(Duration::ZERO), Err(NotProven::Unknown(_))));
    assert!(verdict(DEFAULT_TIMEOUT).unwrap().proof().solver.starts_with("z3 4."));
}

#[test]
fn a_circuit_outside_its_instruction_set_or_its_inputs_is_ill_formed() {
    let narrowed = question(
        json!({"target": "aie2p", "element": "i16", "mask": [1, 0, 1], "without": ["select"]}),
    );
    let stray = |value| Circuit { nodes: Vec::new(), outputs: vec![value] };
    for circuit in
        [swap().baseline(), stray(Value::Input(1)), stray(Value::Node(0)), Circuit::default()]
    {
        let verdict = prove(narrowed.problem(), &circuit, DEFAULT_TIMEOUT);
        assert!(matches!(verdict, Err(NotProven::IllFormed(_))), "{verdict:?}");
    }
}

#[test]
fn the_z3_command_decides_an_exported_query_the_same_way() {
    let question = swap();
    for (program, expected) in
        [(question.program(&question.baseline()), "unsat\n"), (program(json!([])), "sat\n")]
    {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, smtlib(&question, &program).unwrap()).unwrap();
        let output = Command::new("z3").arg("-smt2").arg(file.path()).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
    }
}

#[test]
fn the_solver_is_stopped_on_a_hard_program_and_works_afterwards() {
    let mut steps = vec![json!({"id": "v0", "op": "shuffle", "args": ["src0"], "mode": 35})];
    for round in 0..300 {
        let [before, moved, less, after] = [("v", 0), ("m", 0), ("p", 0), ("v", 1)]
            .map(|(name, next)| format!("{name}{}", round + next));
        steps.push(
            json!({"id": moved, "op": "shift", "args": [before, before], "bytes": round % 61 + 1}),
        );
        steps.push(json!({"id": less, "op": "less_than", "args": [before, moved]}));
        steps.push(json!({"id": after, "op": "select_by", "args": [before, moved, less]}));
    }
    let question = swap();
    let verdict = verify(&question, &program(steps.into()), Duration::from_secs(1));
    assert!(matches!(verdict, Err(NotProven::Unknown(_))), "{verdict:?}");
    prove(question.problem(), &question.baseline(), DEFAULT_TIMEOUT).unwrap();
}

#[test]
fn a_long_program_on_predicates_is_proven_by_its_parts_and_refuted_if_a_step_is_spoilt() {
    let mask = Vec::from_iter((0..2048u64).map(|lane| (lane * lane * lane + lane / 3) % 2039));
    let question = question(json!({"target": "aie2p", "element": "i1", "mask": mask}));
    let circuit = question.baseline();
    prove(question.problem(), &circuit, DEFAULT_TIMEOUT).unwrap();
    let binary = circuit.nodes.iter().enumerate().filter(|(_, node)| node.args.len() > 1);
    for (step, _) in binary.step_by(211) {
        let mut spoilt = circuit.clone();
        spoilt.nodes[step].args.swap(0, 1);
        let verdict = prove(question.problem(), &spoilt, DEFAULT_TIMEOUT);
        assert!(matches!(verdict, Err(NotProven::Refuted(_))), "step {step}: {verdict:?}");
    }
}
