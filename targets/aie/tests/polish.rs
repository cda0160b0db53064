use lanewright_ir::{Circuit, InstructionSet, Objective, Question, SelectMask, Value};
use lanewright_targets::aie::{AIE2P, Instruction};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value as Json, json};

use crate::question;

/// The one select that blends two sources, with `second` saying where a lane comes from.
fn polished_blend(
    element: &str,
    second: &[Option<bool>],
    extra: Json,
) -> Option<(Instruction, Vec<Value>)> {
    let lanes = second.len();
    let mask: Vec<_> =
        (0..lanes).map(|at| second[at].map(|second| at + lanes * usize::from(second))).collect();
    let mut request = json!({"element": element, "sources": 2, "mask": mask});
    request.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    let question = question(request);
    let width = question.target().lane_bytes(question.element());
    let bytes = (0..lanes * width).filter(|byte| second[byte / width] == Some(true));
    let select =
        Instruction::Select { bits: 8, mask: SelectMask(bytes.map(|byte| 1 << byte).sum()) };
    let mut circuit = Circuit::default();
    let blend = circuit.push(select, [Value::Input(0), Value::Input(1)]);
    circuit.outputs.push(blend);
    let (polished, _) = question.problem().polish(&circuit)?;
    assert_eq!(question.problem().replay(&polished), Ok(()));
    Some((polished.nodes[0].op.get::<Instruction>().clone(), polished.nodes[0].args.clone()))
}

fn sides(text: &str) -> Vec<Option<bool>> {
    text.chars().map(|side| (side != '.').then_some(side == 'b')).collect()
}

#[test]
fn dont_cares_buy_a_narrow_select_and_a_short_mask() {
    let blend = |element, text, extra| polished_blend(element, &sides(text), extra).unwrap().0;
    let select = |bits, mask| Instruction::Select { bits, mask: SelectMask(mask) };
    assert_eq!(blend("i8", "a...b..b.a", json!({})), select(32, 0b010));
    assert_eq!(blend("i8", "a...b..b.a", json!({"without": ["select:32"]})), select(16, 0b1100));
    assert_eq!(blend("i32", "aaaaaaaaaa..b", json!({})), select(32, 0xfc00));
}

#[test]
fn operands_swap_when_that_shortens_the_mask() {
    let confirmed = json!({"profile": "confirmed"});
    let (op, args) = polished_blend("i32", &sides("abbbbbbbbbbbbbbb"), confirmed).unwrap();
    assert_eq!(op, Instruction::Select { bits: 32, mask: SelectMask(1) });
    assert_eq!(args, [Value::Input(1), Value::Input(0)]);
}

#[test]
fn limits_that_no_order_meets_give_nothing() {
    let with = |text, limit| polished_blend("i8", &sides(text), limit).is_some();
    assert!(with("abab", json!({"max_vector_registers": 2, "max_scalar_registers": 2})));
    assert!(!with("abab", json!({"max_vector_registers": 1})));
    assert!(!with("abab", json!({"max_scalar_registers": 1})));
    assert!(with("aabb", json!({"max_scalar_registers": 1})));
    assert!(!with("aabb", json!({"max_scalar_registers": 0})));
}

#[test]
fn selects_share_a_mask_where_dont_cares_allow() {
    let results = json!([[0, 17, null, 3], [16, null, 2, 19]]);
    let question =
        question(json!({"element": "i32", "sources": 2, "source_lanes": 16, "results": results}));
    let mut circuit = Circuit::default();
    for mask in [0b0010, 0b1001] {
        let select = Instruction::Select { bits: 32, mask: SelectMask(mask) };
        let blend = circuit.push(select, [Value::Input(0), Value::Input(1)]);
        circuit.outputs.push(blend);
    }
    assert_eq!(question.problem().polish(&circuit).unwrap().1.constants, 1);
}

#[test]
fn steps_are_ordered_for_few_live_registers() {
    let question = question(json!({"element": "i32", "mask": [7, 6, 5, 4, 3, 2, 1, 0]}));
    let mut circuit = Circuit::default();
    let spread = |lane| circuit.push(Instruction::Broadcast { bits: 32, lane }, [Value::Input(0)]);
    let spreads: Vec<Value> = (0..8).rev().map(spread).collect();
    let result = (1..8).fold(spreads[0], |so_far, at| {
        circuit.push(
            Instruction::Select { bits: 32, mask: SelectMask(1 << at) },
            [so_far, spreads[at]],
        )
    });
    circuit.outputs.push(result);
    assert_eq!(question.cost(&circuit).vector_registers, 8);
    assert_eq!(question.problem().polish(&circuit).unwrap().1.vector_registers, 3);
}

fn random_question(rng: &mut ChaCha8Rng) -> Question {
    let mut pick = |choices: &[&'static str]| choices[rng.random_range(0..choices.len())];
    let (target, objective) = (pick(&["aie2", "aie2p"]), pick(&["ops", "inline_cycles", "bytes"]));
    let element = pick(&["i1", "i8", "i16", "i32", "i64"]);
    let carriers: &[&str] = match element {
        "i1" => &["predicate"],
        "i32" | "i64" => &["vector", "accumulator"],
        _ => &["vector"],
    };
    let (carrier, result_carrier) = (pick(carriers), pick(carriers));
    let (lanes, sources) = (rng.random_range(1..=17), rng.random_range(1..=2));
    let mask: Vec<i32> =
        (0..rng.random_range(1..=24)).map(|_| rng.random_range(-2..lanes * sources)).collect();
    question(json!({
        "target": target, "objective": objective, "element": element, "mask": mask,
        "source_lanes": lanes, "sources": sources,
        "carrier": carrier, "result_carrier": result_carrier,
    }))
}

#[test]
fn polishing_keeps_the_result_and_lands_between_the_floor_and_the_original() {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    for _ in 0..400 {
        let question = random_question(&mut rng);
        let (problem, baseline) = (question.problem(), question.baseline());
        let (polished, cost) = problem.polish(&baseline).unwrap();
        let objective = problem.objective();
        assert_eq!(problem.replay(&polished), Ok(()), "{question:?}");
        assert_eq!(cost, question.cost(&polished));
        assert!(cost.rank(objective) <= problem.cost(&baseline).rank(objective));
        assert!(problem.cost_floor(cost.ops) <= cost.by(objective), "{cost:?} {question:?}");
    }
}

#[test]
fn the_floor_is_reached_by_single_instructions() {
    let floor = |objective, mask: &[u8]| {
        let request = json!({"element": "i16", "mask": mask, "objective": objective});
        question(request).problem().cost_floor(1)
    };
    assert_eq!((floor("inline_cycles", &[1, 1]), floor("bytes", &[1, 1])), (1, 16));
    assert_eq!((floor("inline_cycles", &[1, 0]), floor("bytes", &[1, 0])), (2, 18));
}

#[test]
fn frugal_sets_are_distinct_and_narrower() {
    let set = InstructionSet::full(AIE2P).without(&["select"]);
    assert_eq!(set.frugal(Objective::Ops), []);
    assert_eq!(set.frugal(Objective::Bytes), [set.clone().without(&["broadcast_shuffle"])]);
}
