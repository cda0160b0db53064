//! The processors' timings against `llvm-mca`, and what the search makes of them.

use lanewright_ir::{Effort, Question};
use lanewright_search::{Options, Outcome, Standing, search};
use lanewright_targets::aarch64::{NEON, SVE128, SVE512, timed_instructions};
use serde_json::{Value, json};

use crate::{mca, question, try_question};

#[test]
fn every_instruction_has_the_timing_that_llvm_mca_gives_it() {
    let timings = |cpu| {
        let targets = [NEON, SVE128, SVE512].into_iter().filter(|it| it.cpus().contains(&cpu));
        mca::timings("aarch64", cpu, &Vec::from_iter(targets.flat_map(timed_instructions)))
    };
    let text = Vec::from_iter(NEON.cpus().into_iter().map(timings)).join("\n");
    expect_test::expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/aarch64/timings.txt")]
        .assert_eq(&text);
}

fn neon(cpu: &str, element: &str, lanes: usize, mut fields: Value) -> Question {
    (fields["target"], fields["cpu"]) = (json!("neon"), json!(cpu));
    (fields["element"], fields["source_lanes"]) = (json!(element), json!(lanes));
    question(fields)
}

fn solved(question: &Question) -> Standing {
    match search(question.problem(), &Options::new(Effort::Quick)) {
        Outcome::Found(found) => found,
        _ => panic!("no program for {question:?}"),
    }
}

#[test]
fn everyday_shapes_come_out_at_their_fastest() {
    let shape = |text: &str, sources: usize| json!({"shape": text, "sources": sources});
    let planes = |ways: usize| {
        let plane = |index| format!("deinterleave(src0, {ways}, {index})");
        json!({"results": Vec::from_iter((0..ways).map(plane))})
    };
    let rgb = Vec::from_iter((0..48).map(|at| at / 3 * 4 + at % 3));
    let bgra = Vec::from_iter((0..16).map(|at| at / 4 * 4 + [2, 1, 0, 3][at % 4]));
    for (element, lanes, fields, cost, bound) in [
        ("f32", 16, shape("transpose(src0, 4, 4)", 1), 200, 200),
        ("i16", 64, shape("transpose(src0, 8, 8)", 1), 600, 600),
        ("i8", 32, planes(2), 50, 50),
        ("i8", 48, planes(3), 150, 125),
        ("i8", 64, planes(4), 200, 200),
        ("i8", 16, shape("interleave(src0, src1, src2)", 3), 150, 125),
        ("i8", 16, shape("interleave(src0, src1, src2, src3)", 4), 200, 200),
        ("i8", 64, json!({"mask": rgb}), 100, 75),
        ("i8", 16, json!({"mask": bgra}), 25, 25),
        ("i8", 16, json!({"mask": [3, 20, 9, 31, 0, 0, 17, 5, 8], "sources": 2}), 50, 50),
    ] {
        let found = solved(&neon("neoverse-v2", element, lanes, fields.clone()));
        assert_eq!((found.cost, found.lower_bound), (cost, bound), "{fields}");
    }
}

#[test]
fn each_processor_gets_the_program_that_suits_it() {
    for (cpu, cost, ops) in [("neoverse-n1", 400, 8), ("cortex-a55", 400, 4), ("apple-m1", 134, 4)]
    {
        let found = solved(&neon(cpu, "f32", 16, json!({"shape": "transpose(src0, 4, 4)"})));
        assert_eq!((found.cost, found.best.ops()), (cost, ops), "{cpu}");
    }
}

#[test]
fn a_tie_in_ops_goes_to_the_faster_program() {
    let fields = json!({"shape": "reverse(src0)", "objective": "ops"});
    let asked = neon("neoverse-v2", "i8", 16, fields);
    let cost = asked.cost(&solved(&asked).best);
    assert_eq!((cost.ops, cost.throughput, asked.baseline_cost().throughput), (1, 25, 50));
}

#[test]
fn a_loop_pays_for_copies_of_operands_but_not_for_the_calling_convention() {
    let throughput = |steps: Value| {
        let asked = neon("neoverse-v2", "i64", 2, json!({"mask": [0, 2, 4, 1], "sources": 3}));
        let circuit = asked.circuit(&crate::program(steps)).unwrap();
        asked.cost(&asked.in_canonical_terms(&circuit)).throughput
    };
    let both = json!({"id": "r", "op": "concat", "args": ["x", "y"]});
    let zip = |id, a| json!({"id": id, "op": "zip1", "bits": 64, "args": [a, "src1"]});
    let ins = |id| json!({"id": id, "op": "ins", "bits": 64, "to": 0, "from": 0, "args": ["src0", "src2"]});
    assert_eq!(throughput(json!([zip("x", "src0"), zip("y", "src0"), both])), 50);
    assert_eq!(throughput(json!([zip("x", "src0"), ins("y"), both])), 50);
    assert_eq!(throughput(json!([ins("y"), zip("x", "src0"), both])), 75);
}

#[test]
fn no_bound_is_above_the_cost_of_a_planted_program() {
    use rand::SeedableRng;
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(4);
    for target in [NEON, SVE128] {
        for cpu in target.cpus() {
            for &carrier in super::carriers(target) {
                for objective in ["throughput", "throughput", "inline_cycles"].repeat(12) {
                    let target = target.on(Some(cpu));
                    let case = super::cases::short_program(target, carrier, objective, &mut rng);
                    let problem = case.question.problem();
                    let cost = problem.cost(&problem.tidy(&case.circuit)).by(problem.objective());
                    let bound = solved(&case.question).lower_bound;
                    assert!(bound <= cost, "{bound} > {cost} on {cpu}: {:?}", case.circuit);
                }
            }
        }
    }
}

#[test]
fn sve_is_refused_on_a_processor_that_lacks_it() {
    let on = |cpu| {
        try_question(
            json!({"target": "sve", "vector_bits": 128, "cpu": cpu, "element": "i8", "mask": [1, 0]}),
        )
    };
    assert!(on("neoverse-v2").is_ok());
    let error = on("apple-m1").unwrap_err();
    assert_eq!(error.field, "cpu");
    assert!(error.detail.ends_with("valid: neoverse-v2"), "{error}");
}
