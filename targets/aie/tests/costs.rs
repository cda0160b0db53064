use lanewright_ir::Operation;
use lanewright_ir::{Circuit, Cost, Question, SelectMask, Value};
use lanewright_targets::aie::Instruction;
use serde_json::json;

use crate::question;

const A: Value = Value::Input(0);
const B: Value = Value::Input(1);

/// A request that reads two registers and fills one. Costing does not look at what it computes.
fn two_to_one(target: &str) -> Question {
    question(json!({"target": target, "element": "i32", "sources": 2, "mask": [0, 3]}))
}

/// Each op reads the one before, and the second source if it takes two operands.
fn chain(ops: impl IntoIterator<Item = Instruction>) -> Circuit {
    let mut circuit = Circuit::default();
    let last = ops.into_iter().fold(A, |previous, op| {
        let operands = op.operand_carriers(2).len();
        circuit.push(op, &[previous, B][..operands])
    });
    circuit.outputs.push(last);
    circuit
}

fn listing(question: &Question, circuit: &Circuit) -> Vec<String> {
    let line = |bundle: lanewright_ir::Bundle| {
        bundle.instructions.into_iter().map(|it| it.text).collect::<Vec<_>>().join("; ")
    };
    question.schedule(circuit).bundles.into_iter().map(line).collect()
}

/// The instructions that load constants, without their registers.
fn loads(target: &str, op: Instruction) -> Vec<String> {
    let lines = listing(&two_to_one(target), &chain([op]));
    let instructions = lines.iter().flat_map(|line| line.split("; "));
    let load = |text: &str| {
        let (mnemonic, value) = (text.split(' ').next()?, text.split_once('#')?.1);
        mnemonic.starts_with("mov").then(|| format!("{mnemonic} {value}"))
    };
    instructions.filter_map(load).collect()
}

fn select(bits: u8, mask: u64) -> Instruction {
    Instruction::Select { bits, mask: SelectMask(mask) }
}

fn shuffle(mode: u8) -> Instruction {
    Instruction::Shuffle { mode, into: None }
}

fn reversal(registers: usize) -> Circuit {
    let mut circuit = Circuit::default();
    for input in (0..registers).map(Value::Input) {
        let words = circuit.push(shuffle(54), [input]);
        let bytes = circuit.push(shuffle(55), [words]);
        circuit.outputs.push(bytes);
    }
    circuit
}

#[test]
fn looms_reversal_matches_its_published_cost_and_ours_takes_six_cycles() {
    let question = question(json!({"element": "i8", "mask": (0..128).rev().collect::<Vec<_>>()}));
    let loom = question.baseline_cost();
    assert_eq!((loom.ops, loom.cycles), (254, 445));
    assert!(loom.bytes.abs_diff(2296) <= 22, "{}", loom.bytes);
    let bundles = question.baseline_schedule().bundles;
    assert_eq!(bundles.iter().filter(|bundle| bundle.instructions.len() > 1).count(), 63);

    assert_eq!(question.problem().replay(&reversal(2)), Ok(()));
    assert_eq!(question.cost(&reversal(2)).cycles, 6);
}

#[test]
fn a_short_function_starts_with_its_return() {
    let question = question(json!({"element": "i8", "mask": (0..64).rev().collect::<Vec<_>>()}));
    assert_eq!(
        listing(&question, &reversal(1)),
        [
            "ret lr",
            "",
            "mova r0, #54",
            "mova r0, #55; vshuffle x0, x2, x2, r0",
            "vshuffle x0, x0, x0, r0",
            ""
        ]
    );
    let Cost { ops, constants, inline_cycles, cycles, bytes, .. } = question.cost(&reversal(1));
    assert_eq!((ops, constants, inline_cycles, cycles, bytes), (2, 2, 3, 6, 22));
}

#[test]
fn a_long_mask_costs_what_llvm_aie_lists() {
    let cost = two_to_one("aie2p").cost(&chain([select(16, 0xfff0)]));
    assert_eq!((cost.inline_cycles, cost.cycles, cost.bytes), (2, 6, 20));
}

#[test]
fn short_loads_reach_both_ends_of_their_range_and_no_further() {
    for target in ["aie2", "aie2p"] {
        for (word, load) in [(1023, "mova"), (1024, "movxm"), (-1024, "mova"), (-1025, "movxm")] {
            let (bits, expected) = (word as u32, [format!("{load} {word}")]);
            assert_eq!(loads(target, select(16, bits.into())), expected);
            assert_eq!(loads(target, select(32, (bits & 0xffff).into()))[0][..5], expected[0][..5]);
            assert_eq!(loads(target, Instruction::Splat { bits: 32, value: bits }), expected);
            assert_eq!(
                loads(target, Instruction::Splat { bits: 16, value: bits & 0xffff }),
                expected
            );
            let high = loads(target, select(8, u64::from(bits) << 32 | 5));
            assert!(high.iter().any(|it| it.ends_with(&format!(" {word}"))), "{high:?}");
            assert_eq!(high.iter().any(|it| it.starts_with("movxm")), load == "movxm");
        }
    }
}

#[test]
fn a_broadcast_lane_is_an_immediate_wherever_one_exists() {
    let broadcast = |lane| Instruction::Broadcast { bits: 8, lane };
    for (target, lane) in [("aie2", 0), ("aie2", 31), ("aie2p", 0), ("aie2p", 63)] {
        assert_eq!(loads(target, broadcast(lane)), [""; 0]);
    }
    assert_eq!(loads("aie2", broadcast(32)), ["mova 32"]);
}

#[test]
fn the_confirmed_profile_sets_no_mask_bit_past_the_last_lane() {
    assert_eq!(loads("aie2p", select(32, 0xfff0)), ["mova -16"]);
    let request = json!({"element": "i32", "sources": 2, "mask": [0, 3], "profile": "confirmed"});
    let lines = listing(&question(request), &chain([select(32, 0xfff0)]));
    assert!(lines.contains(&"movxm r16, #65520".to_owned()), "{lines:?}");
}

#[test]
fn a_held_constant_is_reused_or_copied() {
    let question = two_to_one("aie2p");
    let cost = question.cost(&chain([
        shuffle(2),
        Instruction::Shift { bytes: 2 },
        shuffle(3),
        shuffle(2),
    ]));
    assert_eq!((cost.constants, cost.scalar_registers, cost.inline_cycles), (2, 2, 5));
    assert_eq!(loads("aie2p", select(8, 0x5555_5555_5555_5555)), ["movxm 1431655765"]);
}

#[test]
fn gaps_and_steps_cost_cycles() {
    let fused = Instruction::BroadcastShuffle { bits: 32, lane: 1, mode: 38 };
    let inline =
        |target, ops: &[Instruction]| two_to_one(target).cost(&chain(ops.to_vec())).inline_cycles;
    assert_eq!(inline("aie2p", &[Instruction::Broadcast { bits: 8, lane: 40 }]), 1);
    assert_eq!(inline("aie2p", std::slice::from_ref(&fused)), 2);
    assert_eq!(inline("aie2p", &[shuffle(2), fused]), 4);
    let align = Instruction::ShiftAlign { step: 3, bytes: 32 };
    assert_eq!(inline("aie2", &[align.clone(), align]), 3);
}

#[test]
fn a_long_load_makes_way_for_the_return() {
    let masks = (1..=8).map(|step| select(16, 0x1234_5678 + step));
    for steps in 3..8 {
        for tail in [vec![], vec![shuffle(1)]] {
            let cost = two_to_one("aie2p").cost(&chain(masks.clone().take(steps + 1).chain(tail)));
            assert_eq!(cost.cycles, cost.inline_cycles + 1, "{steps} steps");
        }
    }
}

#[test]
fn an_identity_is_free_inline_and_a_move_in_a_function() {
    let question = question(json!({"element": "i32", "mask": [0, 1]}));
    let cost = question.cost(&question.baseline());
    assert_eq!((cost.ops, cost.inline_cycles, cost.cycles, cost.bytes), (0, 0, 6, 16));
    assert!(listing(&question, &question.baseline()).contains(&"vmov x0, x2".to_owned()));
}

#[test]
fn results_take_their_registers_first() {
    let places = |request| {
        let question = question(request);
        let schedule = question.schedule(&question.baseline());
        format!("{} <- {}", schedule.results.join(" "), schedule.sources.join(" "))
    };
    let pair = json!({"element": "i32", "source_lanes": 32, "sources": 2, "mask": vec![63; 32]});
    assert_eq!(places(pair), "x4 x5 <- x9");
    assert_eq!(places(json!({"element": "i32", "sources": 2, "mask": [2, 0]})), "x0 <- x4 x2");
    let mut accumulator =
        json!({"element": "i32", "mask": [1, 0], "result_carrier": "accumulator"});
    assert_eq!(places(accumulator.clone()), "bmll0 <- x0");
    (accumulator["target"], accumulator["carrier"]) = (json!("aie2"), json!("accumulator"));
    assert_eq!(places(accumulator), "bml0 <- bml1");
    assert_eq!(places(json!({"element": "i1", "sources": 2, "mask": [3, 2]})), "r1:r0 <- r5:r4");
    let far = json!({"element": "i32", "sources": 40, "mask": [79, 2]});
    assert_eq!(places(far), "x0 <- x4 x2");
}

#[test]
fn memory_counts_in_cycles_and_bytes_only() {
    let question = question(json!({"element": "i8", "mask": (0..512).rev().collect::<Vec<_>>()}));
    let cost = question.cost(&reversal(8));
    assert_eq!((cost.ops, cost.inline_cycles, cost.vector_registers), (16, 17, 8));
    assert!(cost.cycles > 18);
    assert_eq!(question.schedule(&reversal(8)).results[7], "[p0, #448]");
}

#[test]
fn the_halves_of_an_aie2_register_load_in_consecutive_cycles() {
    let mask = Vec::from_iter(0..16 * 20);
    let question = question(json!({"target": "aie2", "element": "i32", "mask": mask}));
    let lines = listing(&question, &question.baseline());
    assert_eq!(lines[..2], ["vlda wl0, [p1, #0]", "vlda wh0, [p1, #32]"]);
}

#[test]
fn only_a_function_that_spills_has_a_frame() {
    for (target, adjust) in [("aie2", "padda [sp]"), ("aie2p", "paddxm [sp]")] {
        let question = two_to_one(target);
        assert_eq!(question.cost(&chain([shuffle(2)])).stack_bytes, 0);

        let mut circuit = Circuit::default();
        let live = Vec::from_iter(
            (1..=20).map(|bytes| circuit.push(Instruction::Shift { bytes }, [A, B])),
        );
        let result = live.into_iter().reduce(|a, b| circuit.push(shuffle(2), [a, b]));
        circuit.outputs.extend(result);
        let (bytes, lines) = (question.cost(&circuit).stack_bytes, listing(&question, &circuit));
        assert!((8 * 64..=10 * 64).contains(&bytes), "{bytes}");
        assert_eq!(lines[0], format!("{adjust}, #{bytes}"));
        assert!(lines.iter().any(|line| line.contains(&format!("{adjust}, #-{bytes}"))));
    }
}
