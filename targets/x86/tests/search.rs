//! What the search finds on x86.

use lanewright_ir::{Effort, Question};
use lanewright_search::{Options, Outcome, Standing, search};
use lanewright_smt::{DEFAULT_TIMEOUT, prove};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use crate::{question, try_question};

fn asked(cpu: &str, element: &str, lanes: usize, mut fields: Value) -> Question {
    (fields["target"], fields["cpu"], fields["element"], fields["source_lanes"]) =
        (json!("x86"), json!(cpu), json!(element), json!(lanes));
    fields.as_object_mut().unwrap().entry("objective").or_insert(json!("ops"));
    question(fields)
}

fn solved(question: &Question, effort: Effort) -> Standing {
    let Outcome::Found(found) = search(question.problem(), &Options::new(effort)) else {
        panic!("no program for {question:?}")
    };
    prove(question.problem(), &found.best, DEFAULT_TIMEOUT).unwrap();
    found
}

fn planes(ways: usize) -> Value {
    json!({"results": Vec::from_iter((0..ways).map(|plane| format!("deinterleave(src0, {ways}, {plane})")))})
}

#[test]
fn short_programs_are_proven_shortest() {
    let reversal = || json!({"shape": "reverse(src0)"});
    for (cpu, element, lanes, fields, ops) in [
        ("x86-64", "i32", 4, reversal(), 1),
        ("x86-64", "i16", 8, reversal(), 3),
        ("x86-64-v3", "i8", 32, reversal(), 2),
        ("x86-64-v4", "i8", 64, reversal(), 2),
        ("znver4", "i8", 64, reversal(), 1),
        ("znver4", "i1", 64, reversal(), 3),
        ("x86-64", "i8", 32, json!({"shape": "deinterleave(src0, 2, 0)"}), 3),
        ("x86-64-v3", "f32", 64, json!({"shape": "transpose(src0, 8, 8)"}), 24),
    ] {
        let found = solved(&asked(cpu, element, lanes, fields), Effort::Quick);
        assert_eq!((found.cost, found.lower_bound), (ops, ops), "{cpu} {element}");
    }
}

#[test]
fn results_share_their_steps_as_in_hand_written_kernels() {
    let merge = || json!({"shape": "interleave(src0, src1, src2)", "sources": 3});
    for (cpu, lanes, fields, by_hand) in [
        ("x86-64", 64, planes(4), 16),
        ("x86-64", 16, merge(), 36),
        ("x86-64-v2", 48, planes(3), 9),
        ("x86-64-v2", 16, merge(), 9),
        ("x86-64-v3", 32, merge(), 12),
        ("x86-64-v4", 128, planes(2), 4),
    ] {
        let found = solved(&asked(cpu, "i8", lanes, fields.clone()), Effort::Standard);
        assert!(found.cost <= by_hand, "{cpu} {fields}: {}", found.cost);
    }
}

#[test]
fn any_order_of_bytes_takes_at_most_four_ops_from_avx2_on() {
    let rng = &mut rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for (cpu, lanes) in [("x86-64-v3", 32), ("x86-64-v4", 64)].repeat(5) {
        let mut mask = Vec::from_iter(0..lanes);
        mask.shuffle(rng);
        assert!(solved(&asked(cpu, "i8", lanes, json!({"mask": mask})), Effort::Quick).cost <= 4);
    }
}

#[test]
fn the_fastest_program_need_not_be_the_shortest() {
    let mask = Vec::from_iter((0..32).map(|lane| lane ^ 8));
    let cost = |objective| {
        let question = asked(
            "skylake-avx512",
            "i16",
            32,
            json!({"mask": mask.iter().map(|lane| lane ^ 1).collect::<Vec<_>>(), "objective": objective}),
        );
        question.cost(&solved(&question, Effort::Quick).best)
    };
    let (shortest, fastest) = (cost("ops"), cost("throughput"));
    assert_eq!((shortest.ops, shortest.throughput), (1, 200));
    assert!(fastest.ops > 1 && fastest.throughput < 200, "{fastest:?}");
}

#[test]
fn a_request_must_name_a_processor_that_has_its_registers() {
    for (fields, field) in [
        (json!({"element": "i8"}), "cpu"),
        (json!({"element": "i8", "cpu": "pentium"}), "cpu"),
        (json!({"element": "i8", "cpu": "x86-64-v2", "vector_bits": 256}), "vector_bits"),
        (json!({"element": "i1", "cpu": "x86-64-v3"}), "element"),
    ] {
        let mut fields = fields;
        (fields["target"], fields["mask"]) = (json!("x86"), json!([0]));
        assert_eq!(try_question(fields).unwrap_err().field, field);
    }
}
