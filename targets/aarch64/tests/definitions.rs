use lanewright_ir::{Circuit, Op, Pick, Program, Target, Value};
use lanewright_smt::{DEFAULT_TIMEOUT, NotProven, prove, verify};
use lanewright_targets::aarch64::{NEON, SVE128, SVE256, SVE512};
use serde_json::json;

use crate::{program, question};

const ELEMENTS: [(Target, &str); 7] = [
    (NEON, "i8"),
    (SVE128, "i8"),
    (SVE256, "i8"),
    (SVE512, "i8"),
    (SVE128, "i1"),
    (SVE256, "i1"),
    (SVE512, "i1"),
];

fn asking(target: Target, element: &str, mask: Vec<i64>) -> lanewright_ir::Question {
    question(json!({
        "target": target.name(), "vector_bits": target.vector_bits(), "element": element,
        "source_lanes": target.register_bytes(), "sources": 5, "mask": mask,
    }))
}

fn assert_agrees_with_the_tables(target: Target, element: &str, op: Op) {
    let operands = op.operand_carriers(0).len();
    let lane = |pick: Pick| match pick {
        Pick::Operand { operand, byte } => {
            i64::from(operand) * target.register_bytes() as i64 + i64::from(byte)
        }
        _ => -2,
    };
    let mask = op.picks(target, operands).unwrap().into_iter().map(lane).collect();
    let asked = asking(target, element, mask);
    let mut circuit = Circuit::default();
    let result = circuit.push(op.clone(), (0..operands).map(Value::Input).collect::<Vec<_>>());
    circuit.outputs.push(result);
    let verdict =
        verify(&asked, &Program::from_circuit(&circuit, asked.sources()), DEFAULT_TIMEOUT);
    assert!(verdict.is_ok(), "{target:?} {op:?}: {verdict:?}");
}

#[test]
fn definitions_agree_with_the_tables_that_the_search_uses() {
    for (target, element) in ELEMENTS {
        let asked = asking(target, element, vec![0]);
        let (set, repertoire) = (asked.problem().instructions(), asked.problem().repertoire());
        let select = repertoire.select(0x9c35_9c35, !0x9c35_9c35);
        let mut ops = vec![select.unwrap(), repertoire.zero.unwrap()];
        for (merging, most) in
            [(false, repertoire.lookup_registers), (true, repertoire.merging_lookup_registers)]
        {
            for (tables, lanes, stride) in
                (1..=most).flat_map(|n| [(n, 64, 37), (n, 8, 5), (n, 64, 1)])
            {
                let indices: Vec<_> =
                    (0..lanes).map(|at| Some(((8 + at * stride) % 131) as u8)).collect();
                ops.push(set.lookup(tables, merging, &indices).unwrap());
            }
        }
        for op in ops.into_iter().chain(repertoire.moves.into_iter().map(|known| known.op)) {
            assert_agrees_with_the_tables(target, element, op);
        }
    }
}

#[test]
fn baselines_are_proven() {
    for (target, element) in ELEMENTS {
        let lanes = 5 * target.register_bytes() as i64;
        let asked = asking(target, element, (0..lanes).map(|at| at * 23 % lanes - 2).collect());
        prove(asked.problem(), &asked.baseline(), DEFAULT_TIMEOUT).unwrap();
    }
}

#[test]
fn a_program_for_one_vector_length_is_refuted_at_another() {
    let reverse = program(json!([{"id": "a", "op": "rev", "bits": 8, "args": ["src0"]}]));
    let at =
        |target| verify(&asking(target, "i8", (0..16).rev().collect()), &reverse, DEFAULT_TIMEOUT);
    at(SVE128).unwrap();
    let Err(NotProven::Refuted(found)) = at(SVE256) else { panic!("not refuted") };
    assert_eq!((found.lane, found.got.as_str()), (0, "source lane 31"));
}
