//! Stored bounds hold for a model version, so a model must not change under its version.

use std::fmt::Write;

use lanewright_ir::{AnyOp, Carrier, Circuit, Element, InstructionSet, Op, Problem, Target, Value};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::question;

/// Each target's name or CPU, vector bits, model version and fingerprint. Once a version is released, its
/// line never changes: raise `Target::model_version`, and add a line.
const MODELS: &[(&str, usize, u32, &str)] = &[
    ("aie2p", 512, 2, "905a3d8ddbeefb7a"),
    ("aie2", 512, 2, "20804a1966b6842a"),
    ("aie2ps", 512, 2, "5438ccfd37b28dc5"),
    ("neon", 128, 2, "9c9f64d245ce4883"),
    ("sve", 128, 2, "b053661fc6249243"),
    ("sve", 256, 2, "4ce2bb1daa50b8db"),
    ("sve", 512, 2, "00888289775a12be"),
    ("x86-64", 128, 1, "1471896f496bfb31"),
    ("x86-64-v2", 128, 1, "18acb2661e529bb9"),
    ("x86-64-v3", 256, 1, "1a2f6429a97229b1"),
    ("x86-64-v4", 512, 1, "a9961628fc40b192"),
    ("skylake", 256, 1, "f2116dcc62a150ac"),
    ("skylake-avx512", 512, 1, "a9961628fc40b192"),
    ("icelake-server", 512, 1, "248e8e30db436676"),
    ("znver3", 256, 1, "92a3459ff9c5d4df"),
    ("znver4", 512, 1, "cbc028b743805393"),
];

fn written(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap()
}

/// One result register from two source registers.
fn problem(target: Target, carrier: Carrier) -> Problem {
    let element = if carrier == Carrier::Predicate { Element::I1 } else { Element::I32 };
    let lanes = target.register_bytes() / target.lane_bytes(element);
    let request = json!({"target": target.name(), "cpu": target.cpu(), "vector_bits": target.vector_bits(),
        "element": element, "mask": [0, lanes], "source_lanes": lanes, "sources": 2});
    question(request).problem().clone()
}

/// Every instruction with a fixed byte map, and samples of those with a mask or a table.
fn instructions(problem: &Problem) -> Vec<(Op, usize)> {
    let (repertoire, set) = (problem.repertoire(), problem.instructions());
    let all_bytes = u64::MAX >> (64 - repertoire.register_bytes);
    let masks = [1, 0xff, 0xf0f0, 0x3333_3333, 0x5a5a_5a5a_5a5a_5a5a].map(|mask| mask & all_bytes);
    let selects = masks.map(|mask| repertoire.select(all_bytes & !mask, mask));
    let indices = Vec::from_iter((0..repertoire.register_bytes as u8).rev().map(Some));
    let lookups = (1..=4).flat_map(|tables| [false, true].map(|m| set.lookup(tables, m, &indices)));
    let others = selects.into_iter().chain(lookups).chain([repertoire.zero.clone()]).flatten();
    let others = others.filter(|op| op.result_carrier() == repertoire.carrier).map(|op| {
        let operands = op.operand_carriers(2).len();
        (op, operands)
    });
    // The constants of templates are too many to be among the moves.
    let samples = crate::planted::vector_instructions(problem.target())
        .into_iter()
        .filter(|_| !repertoire.templates.is_empty());
    let samples = samples.step_by(7).map(|op| (op.clone(), op.operand_carriers(2).len()));
    repertoire
        .moves
        .iter()
        .map(|each| (each.op.clone(), each.operands))
        .chain(others)
        .chain(samples)
        .collect()
}

fn describe_instructions(target: Target, carrier: Carrier, text: &mut String) {
    let problem = problem(target, carrier);
    let mut lines = Vec::from_iter(instructions(&problem).into_iter().map(|(op, operands)| {
        let mut circuit = Circuit::default();
        let result = circuit.push(
            op.clone(),
            Vec::from_iter((0..operands).map(|operand| Value::Input(operand % 2))),
        );
        circuit.outputs = vec![result];
        let (picks, cost) = (op.picks(target, operands), problem.cost(&circuit));
        format!("{} {picks:?} {}\n", written(&AnyOp::from(&op)), written(&cost))
    }));
    // The order of preference is the search's business.
    lines.sort();
    text.extend(lines);
}

/// Whole programs, which also cost moves between carriers, spills and run-time operands.
fn describe_baselines(target: Target, text: &mut String) {
    let shapes = [("reverse(src0)", 1), ("reverse(src0)", 8), ("gather(src0, src1)", 1)];
    for element in [Element::I1, Element::I32] {
        let lanes = target.register_bytes() / target.lane_bytes(element);
        let shapes = &shapes[..if element == Element::I1 { 1 } else { 3 }];
        for carrier in target.carriers(element) {
            for (shape, registers) in shapes {
                let request = json!({"target": target.name(), "cpu": target.cpu(), "vector_bits": target.vector_bits(),
                    "element": element, "shape": shape, "source_lanes": lanes * registers,
                    "sources": 2, "carrier": carrier});
                let cost = crate::try_question(request).map(|question| question.baseline_cost());
                writeln!(text, "{}", written(&cost.ok())).unwrap();
            }
        }
    }
}

fn fingerprint(target: Target) -> String {
    let mut names = InstructionSet::full(target).names();
    names.sort();
    let mut text = names.join(" ");
    describe_instructions(target, Carrier::Vector, &mut text);
    if has_predicate_moves(target) {
        describe_instructions(target, Carrier::Predicate, &mut text);
    }
    describe_baselines(target, &mut text);
    Sha256::digest(text)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn has_predicate_moves(target: Target) -> bool {
    !target.carriers(Element::I1).is_empty()
        && problem(target, Carrier::Predicate).repertoire().carrier == Carrier::Predicate
}

#[test]
fn instructions_byte_maps_and_costs_change_only_with_the_model_version() {
    let mut unrecorded = String::new();
    for &target in lanewright_targets::all() {
        let (name, fingerprint) =
            (target.cpu().unwrap_or(target.name()).to_owned(), fingerprint(target));
        let line =
            (name.as_str(), 8 * target.register_bytes(), target.model_version(), &*fingerprint);
        let own =
            MODELS.iter().filter(|known| (known.0, known.1, known.2) == (line.0, line.1, line.2));
        if !own.eq([&line]) {
            writeln!(unrecorded, "    {line:?},").unwrap();
        }
    }
    assert!(unrecorded.is_empty(), "a released model needs a new version to change:\n{unrecorded}");
}
