use lanewright_ir::{Carrier, Circuit, Format, Target, Value};
use lanewright_targets::aie::{AIE2, AIE2P, Instruction};
use serde_json::json;

use super::programs::{Case, cases};
use super::simulator::Machine;
use crate::question;

/// Calls the function as its heading says to, and checks its result and its cost.
fn simulate(case: &Case) -> String {
    let text = case.text(Format::Asm);
    let mut machine = Machine::new(case.question.target());
    let bodies = case.loops.iter().flat_map(|(_, bodies)| bodies).chain([&case.circuit]);
    machine.has_half_predicates =
        bodies.flat_map(|body| &body.nodes).any(|node| node.op.name().starts_with("word_"));
    for line in text.lines().filter_map(|line| line.strip_prefix("// in: ")) {
        let Some((register, place)) =
            line.strip_prefix("src").and_then(|it| it.split_once("] in "))
        else {
            machine.set(
                "[p1, #0]",
                &case.sources[..case.question.sources().count()].concat().concat(),
            );
            continue;
        };
        let (source, register) = register.split_once('[').unwrap();
        let source = &case.sources[source.parse::<usize>().unwrap()];
        machine.set(place, &source[register.parse::<usize>().unwrap()]);
    }
    let parameters = text.lines().filter_map(|line| line.strip_prefix("// parameter: "));
    for (line, value) in parameters.zip(&case.sources[case.question.sources().count()..]) {
        machine.has_parameters = true;
        machine.set(line.split_once(" in ").unwrap().1, &value[0]);
    }
    let (_, body) = text.split_once(&format!("\n{}:\n", case.name)).unwrap();
    let bundles: Vec<&str> = body
        .lines()
        .map(str::trim)
        .filter(|it| !it.starts_with('.') || it.ends_with(':'))
        .collect();
    let run = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| machine.run(&bundles)));
    assert!(run.is_ok(), "{text}");

    let size = if case.question.problem().result_carrier() == Carrier::Predicate { 8 } else { 64 };
    let result = |register: usize| {
        let prefix = format!("// out: result[{register}] in ");
        let place = text.lines().find_map(|line| line.strip_prefix(&prefix));
        machine.get(place.unwrap_or(&format!("[p0, #{}]", register * size)), size)
    };
    let registers = case.question.problem().results().len();
    case.check(&(0..registers).map(result).collect::<Vec<_>>(), &text);
    assert!([0, registers * size].contains(&machine.stored()), "{text}");
    let cost = case.cost();
    assert_eq!(
        (machine.cycle as u32, machine.bytes, machine.stack_bytes),
        (cost.cycles, cost.bytes, cost.stack_bytes)
    );
    assert!(text.contains(&format!(", stack_bytes {},", cost.stack_bytes)), "{text}");
    text
}

#[test]
fn run_time_operands_run_and_cost_what_the_model_says() {
    for target in ["aie2", "aie2p"] {
        super::run_time::cases(target, 5).iter().for_each(|case| _ = simulate(case));
    }
}

#[test]
fn random_programs_run_and_cost_what_the_model_says() {
    for target in ["aie2", "aie2p"] {
        let mut all = String::new();
        for case in cases(target, 300) {
            all += &simulate(&case);
            let (problem, cost) = (case.question.problem(), case.function().cost);
            assert_eq!(problem.cost(&case.circuit), cost, "the spelling changed the cost");
            assert!(cost.ops <= cost.inline_cycles && cost.inline_cycles < cost.cycles, "{cost:?}");
        }
        for rare in ["[p2, ", "padda", "\tlda r", "\tor r"] {
            assert!(all.contains(rare), "no case on {target} has {rare:?}");
        }
    }
}

#[test]
fn loops_run_and_cost_what_the_model_says() {
    for target in ["aie2", "aie2p"] {
        let all: String = super::loops::cases(target, 100).iter().map(simulate).collect();
        let accumulator = if target == "aie2" { "vlda am" } else { "vlda bm" };
        for rare in [accumulator, "[p2, ", "[p5, ", "padda [p1], #", "padda [p1], m0", "_4\n"] {
            assert!(all.contains(rare), "no case on {target} has {rare:?}");
        }
    }
}

#[test]
fn a_frame_too_large_for_one_instruction_is_reserved_whole() {
    const REGISTERS: usize = 4200;
    for target in ["aie2", "aie2p"] {
        let request = json!({"target": target, "element": "i32", "mask": [1, 0]});
        let mut circuit = Circuit::default();
        let shift = |at: usize| Instruction::Shift { bytes: 1 + (at % 63) as u8 };
        let live =
            Vec::from_iter((0..REGISTERS).map(|at| circuit.push(shift(at), [Value::Input(0); 2])));
        let result = live.into_iter().reduce(|a, b| circuit.push(shift(0), [a, b]));
        circuit.outputs.extend(result);
        let case = Case::new("f".into(), question(request), circuit);
        assert!(case.cost().stack_bytes > 1 << 18);
        simulate(&case);
    }
}

#[test]
fn baselines_run_as_loom_lowers_them() {
    let reversal = question(json!({"target": "aie2p", "element": "i1", "mask": [2, 1, 0]}));
    let schedule = reversal.baseline_schedule();
    let line = |bundle: &lanewright_ir::Bundle| {
        let texts: Vec<&str> = bundle.instructions.iter().map(|it| it.text.as_str()).collect();
        if texts.is_empty() { "nop".to_owned() } else { texts.join("; ") }
    };
    let text = schedule.bundles.iter().map(line).collect::<Vec<_>>().join("\n");
    assert!(text.contains("vsub.8"), "{text}");
    // Loom spends a long load even on a small word, which the simulator would refuse.
    let text = text.replace("movxm", "mova").replace("; mova", "; movx");
    let mut machine = Machine::new(AIE2P);
    machine.set(&schedule.sources[0], &[0b011, 0, 0, 0, 0, 0, 0, 0]);
    machine.run(&text.lines().collect::<Vec<_>>());
    assert_eq!(machine.get(&schedule.results[0], 8)[0] & 7, 0b110);
}

fn runs_on(target: Target, bundles: &str) -> bool {
    let target = std::panic::AssertUnwindSafe(target);
    std::panic::catch_unwind(|| {
        let mut machine = Machine::new(*target);
        machine.set("x2", &[7; 64]);
        machine.set("[p1, #0]", &[7; 64]);
        machine.run(&bundles.split(" / ").collect::<Vec<_>>());
    })
    .is_ok()
}

const RETURN: &str = "ret lr / nop / nop / nop / nop / nop";

#[test]
fn the_simulator_refuses_two_uses_of_a_port() {
    let runs = |target, first: &str, distance: usize, second: &str| {
        let gap = if distance == 0 { "; ".into() } else { " / nop".repeat(distance - 1) + " / " };
        let setup = "mova r0, #0; vmov x0, x2 / vmov ACC0, x2 / nop";
        let file = if target == AIE2 { "bml" } else { "bmll" };
        runs_on(target, &format!("{setup} / {first}{gap}{second} / {RETURN}").replace("ACC", file))
    };
    for (target, first, distance, second) in [
        (AIE2, "lda r1, [p1, #0]", 6, "mova r2, #1"),
        (AIE2P, "lda.u8 r1, [p1, #0]", 6, "mova r2, #1"),
        (AIE2P, "mova dj0, #4", 0, "mov dj1, r0"),
        (AIE2P, "veqz.8 r3:r2, x2", 1, "movxm r4, #5000"),
        (AIE2, "st r0, [p0, #0]", 0, "mov r1, r0"),
        (AIE2P, "vst ACC0, [p0, #0]", 0, "vmov x1, ACC0"),
        (AIE2P, "vlda ACC1, [p1, #0]", 5, "vmov ACC2, x2"),
        (AIE2, "vlda amll1, [p1, #0]", 5, "vshuffle x1, x2, x2, r0"),
    ] {
        assert!(!runs(target, first, distance, second), "{first} and {second}");
        assert!(runs(target, first, distance + 1, second), "{first}, then {second}");
    }
    assert!(runs(AIE2P, "vlda ACC1, [p1, #0]", 5, "vshuffle x1, x2, x2, r0"));
}

#[test]
fn the_simulator_refuses_stack_that_is_not_reserved() {
    let runs = |enter: &str, offset: i32, leave: &str| {
        let code = format!("{enter} / mov p2, sp / vst x2, [p2, #{offset}] / {leave} / {RETURN}");
        runs_on(AIE2P, &code)
    };
    let (enter, leave) = ("paddxm [sp], #64", "paddxm [sp], #-64");
    assert!(runs(enter, -64, leave));
    assert!(!runs(enter, 0, leave) && !runs(enter, -128, leave) && !runs(enter, -64, "nop"));
    assert!(!runs("nop", 0, "nop"));
}

#[test]
fn the_simulator_refuses_what_the_hardware_would_get_wrong() {
    let runs = |bundles: &str| runs_on(AIE2P, bundles);
    let fused = "vextbcstshfl.32 x0, x0, r29, r29";
    assert!(runs(&format!("ret lr / mova r29, #1 / vmov x0, x2 / nop / {fused} / nop")));
    assert!(!runs(&format!("ret lr / mova r29, #1 / nop / vmov x0, x2 / {fused} / nop")));
    assert!(!runs("ret lr / nop / nop / nop / nop / vmov x0, x2"));
    assert!(!runs("ret lr / nop / nop / nop / vmov x0, x2; vmov x1, x2 / nop"));
    assert!(!runs("ret lr / mova r8, #1 / nop / nop / nop / nop"));
    assert!(!runs("ret lr / nop / nop / nop / nop"));
}
