//! What a reader of the code sees: signatures, headings, notes, and refusals.

use lanewright_codegen::{Function, Printer, check_name, formats, module};
use lanewright_ir::{Circuit, Format, Question, Target, Value};
use lanewright_request::Request;
use lanewright_targets::aie::{AIE2, AIE2P, Instruction};
use serde_json::json;

use crate::question;

fn baseline_text(request: serde_json::Value, format: Format) -> String {
    let question = question(request);
    Function::new("f", &question, &question.baseline(), 1).unwrap().text(format).unwrap()
}

fn one_step(question: &Question, op: Instruction, format: Format) -> String {
    let mut circuit = Circuit::default();
    let result = circuit.push(op, [Value::Input(0)]);
    circuit.outputs.push(result);
    Function::new("f", question, &circuit, 1).unwrap().text(format).unwrap()
}

#[test]
fn every_format_is_headed_by_the_mask_cost_and_status() {
    for &format in formats(AIE2P) {
        let request = |mask| json!({"target": "aie2p", "element": "i16", "mask": mask});
        let text = baseline_text(request([1, -1, 0]), format);
        for line in ["mask: [1, -1, 0]", "cost: ops 3,", "best_known by ops, with lower bound 1"] {
            assert!(text.contains(line), "{text}");
        }
        assert!(baseline_text(request([1, 1, 1]), format).contains("status: optimal by ops"));
    }
}

#[test]
fn cpp_takes_and_gives_the_callers_types() {
    let signature = |request| {
        let text = baseline_text(request, Format::Cpp);
        let line =
            text.lines().find_map(|it| it.strip_prefix("inline __attribute__((always_inline)) "));
        line.unwrap().to_owned()
    };
    let halves = json!({"target": "aie2", "element": "bf16", "source_lanes": 64, "mask": [33, 0]});
    assert_eq!(signature(halves), "v32bfloat16 f(v64bfloat16 src0) {");
    let split = json!({
        "target": "aie2p", "element": "f32", "source_lanes": 48, "carrier": "accumulator",
        "result_carrier": "vector", "results": [[0, 3], [1, 4]],
    });
    assert_eq!(
        signature(split),
        "void f(v64accfloat src0, v16float &result0, v16float &result1) {"
    );
    let long = json!({"target": "aie2p", "element": "i8", "mask": vec![1; 192]});
    assert_eq!(signature(long), "void f(const v64int8 *src0, v64int8 *result) {");
}

#[test]
fn llvm_ir_marks_accumulators_and_keeps_64_bit_lanes_out_of_them() {
    let ir = |target, carrier| {
        let request =
            json!({"target": target, "element": "i64", "carrier": carrier, "mask": [1, 0]});
        baseline_text(request, Format::Llvm)
    };
    assert!(ir("aie2", "vector").contains("define <16 x i32> @f(<16 x i32> %src0)"));
    assert!(ir("aie2", "accumulator").contains("define <8 x i64> @f(<8 x i64> %src0)"));
    assert!(
        ir("aie2p", "accumulator").contains("define inreg <16 x i32> @f(<16 x i32> inreg %src0)")
    );
    assert!(!ir("aie2", "vector").contains("shufflevector"));
}

#[test]
fn a_language_that_needs_more_instructions_says_so() {
    let noted = |target, op: &Instruction| {
        let question = question(json!({"target": target, "element": "i64", "mask": [1, 1]}));
        let notes = |&&format: &&Format| {
            one_step(&question, op.clone(), format).contains("note: 1 more instruction than")
        };
        formats(question.target()).iter().filter(notes).copied().collect::<Vec<_>>()
    };
    let (wide, fused) = (
        Instruction::Broadcast { bits: 64, lane: 1 },
        Instruction::BroadcastShuffle { bits: 64, lane: 1, mode: 0 },
    );
    assert_eq!(noted("aie2", &wide), [Format::Mlir, Format::Llvm, Format::Cpp, Format::AieApi]);
    assert_eq!(noted("aie2p", &wide), []);
    assert_eq!(noted("aie2p", &fused), [Format::Loom, Format::Mlir]);
}

#[test]
fn a_run_time_broadcast_takes_its_lane_whole_and_counts_the_extract() {
    let request = json!({
        "target": "aie2p", "element": "i64", "source_lanes": 8,
        "shape": "broadcast(src0, n, 8)", "parameters": {"n": {"min": 0, "max": 7}},
    });
    for (format, extract) in [(Format::Llvm, "extractelement"), (Format::Mlir, "vector.extract")] {
        let text = baseline_text(request.clone(), format);
        assert_eq!(text.matches(extract).count(), 1, "{text}");
        assert!(text.contains("note: 1 more instruction than"), "{text}");
    }
}

#[test]
fn a_format_that_the_target_lacks_is_refused_before_any_search() {
    let request = r#"{"target": "aie2", "element": "i8", "mask": [0], "emit": ["cpp", "loom"]}"#;
    let error = Request::check_emit(&Request::from_json(request).unwrap()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "emit: aie2 has no loom format; it has mlir, llvm, cpp, asm, aie_api"
    );
}

#[test]
fn a_name_is_an_identifier_and_never_code() {
    let long = "a".repeat(201);
    for name in ["", "2x", "a b", "f(){}", "f\n", "é", "int", "main", "__f", "_F", &long] {
        assert_eq!(check_name(name).unwrap_err().field, "function_name", "{name:?}");
    }
    let question = question(json!({"target": "aie2", "element": "i8", "mask": [0]}));
    let circuit = question.baseline();
    let prints =
        |name, format| Function::new(name, &question, &circuit, 0).unwrap().text(format).is_ok();
    for name in ["shuffle", "v16int32", "bfloat16", "broadcast_s16"] {
        assert!(prints(name, Format::Llvm) && !prints(name, Format::Cpp), "{name}");
    }
    for name in ["_f", "Reverse_2", "v2", "broadcast_row", "shuffle_rgb"] {
        assert!(prints(name, Format::Cpp), "{name}");
    }
}

#[test]
fn a_module_holds_one_target_and_no_name_twice() {
    let on = |target| question(json!({"target": target, "element": "i8", "mask": [0]}));
    let (aie2, aie2p) = (on("aie2"), on("aie2p"));
    let circuit = aie2.baseline();
    let function = |name, question| Function::new(name, question, &circuit, 0).unwrap();
    let field = |second| module(Format::Cpp, &[function("f", &aie2), second]).unwrap_err().field;
    assert_eq!(field(function("f", &aie2)), "function_name");
    assert_eq!(field(function("g", &aie2p)), "target");
}

#[test]
fn a_mode_has_a_name_in_each_language() {
    let mode_names = |target: Target, mode| {
        let shuffle = Instruction::Shuffle { mode, into: None }.into();
        target.interface::<dyn Printer>().spellings(target, &shuffle)
    };
    let names = mode_names(AIE2P, 54);
    assert_eq!(names[&Format::Cpp], "T32_1x16_flip");
    assert_eq!(names[&Format::Mlir], "arith.constant 54 : i32");
    assert_eq!(mode_names(AIE2, 0)[&Format::Mlir], "t8_64x2_lo");
}
