use lanewright_codegen::Function;
use lanewright_ir::{Format, Question};
use lanewright_request::Request;

use crate::{fused, printed, sample, summaries};

#[test]
fn a_chain_passes_through_bit_casts() {
    let text = printed("clang-22 --target=aarch64-linux-gnu -O2 -g -S -emit-llvm -o - kernels.c");
    let found = fused(&text);
    assert_eq!(summaries(&found[2..]), ["2×16 i8 [1,0,17,16,3,2,19,18,5,4,21,20,7,6,23,22]"]);
    assert_eq!(found[2].operands, ["%0", "%1"]);
}

#[test]
fn a_chain_passes_through_one_of_several_results() {
    let sample_ir = sample("intrinsics.ll");
    let chain = sample_ir.lines().filter(|line| {
        !["%back", "%tail", "%head", "%same", "%late", "%scalable"]
            .iter()
            .any(|it| line.contains(it))
    });
    let found = fused(&Vec::from_iter(chain).join("\n"));
    assert_eq!(summaries(&found), ["1×4 i32 [0,1,2,3]", "1×4 i32 [2,2,2,2]"]);
    assert_eq!(found[1].operands, ["%b"]);
    for text in
        [sample("vectors.mlir"), printed("mlir-opt-22 vectors.mlir --mlir-print-op-generic")]
    {
        assert_eq!(summaries(&fused(&text)[2..]), ["1×4 i8 [3,1]"]);
    }
}

#[test]
fn a_value_that_other_code_reads_is_a_result_of_its_region() {
    let turn = |to, from| {
        format!(
            "{to} = shufflevector <3 x i8> {from}, <3 x i8> poison, <3 x i32> <i32 1, i32 2, i32 0>\n"
        )
    };
    let chain = turn("%x", "%a") + &turn("%y", "%x");
    assert_eq!(summaries(&fused(&chain)), ["1×3 i8 [2,0,1]"]);
    let stored = format!("{chain}store <3 x i8> %x, ptr %p");
    let looped = format!("%p = phi <3 x i8> [ %a, %entry ], [ %x, %loop ]\n{chain}");
    for text in [stored, looped] {
        assert_eq!(summaries(&fused(&text)), ["1×3 i8 [[1,2,0],[2,0,1]]"]);
    }
}

#[test]
fn nested_and_named_halide_shuffles_fuse() {
    let text = "let t = concat_vectors((int8x2)a, (int8x2)b)\n\
                out[ramp(0, 1, 2)] = slice_vectors(shuffle(t, 3, 2, 1, 0), 0, 2, 2)";
    let found = fused(text);
    assert_eq!(summaries(&found), ["2×2 i8 [3,1]"]);
    assert_eq!(found[0].operands, ["(int8x2)a", "(int8x2)b"]);
}

#[test]
fn a_big_endian_chain_cannot_change_its_lane_width() {
    let llvm = "%x = shufflevector <2 x i16> %a, <2 x i16> poison, <2 x i32> <i32 1, i32 0>
        %y = bitcast <2 x i16> %x to <4 x i8>
        %z = shufflevector <4 x i8> %y, <4 x i8> poison, <1 x i32> <i32 0>";
    let mlir = "%x = vector.shuffle %a, %a [1, 0] : vector<2xi16>, vector<2xi16>
        %y = vector.bitcast %x : vector<2xi16> to vector<4xi8>
        %z = vector.shuffle %y, %y [0] : vector<4xi8>, vector<4xi8>";
    let module = |attribute: &str| format!("module attributes {{{attribute}}} {{\n{mlir}\n}}");
    for text in [
        format!("target datalayout = \"E-p:32:32\"\n{llvm}"),
        format!("target triple = \"powerpc64-ibm-aix\"\n{llvm}"),
        module("llvm.data_layout = \"m:e-E\""),
        module("dlti.dl_spec = #dlti.dl_spec<\"dlti.endianness\" = \"big\">"),
    ] {
        let found = summaries(&fused(&text));
        assert!(found.len() == 1 && found[0].contains("big-endian"), "{text}: {found:?}");
    }
    for text in [
        format!("target datalayout = \"e-p:32:32\"\ntarget triple = \"powerpc64le\"\n{llvm}"),
        module("dlti.dl_spec = #dlti.dl_spec<\"dlti.endianness\" = \"little\">"),
    ] {
        assert_eq!(summaries(&fused(&text)), ["1×4 i8 [2]"], "{text}");
    }
    let same_width = llvm.replace("4 x i8", "2 x half");
    let found = fused(&format!("target datalayout = \"E\"\n{same_width}"));
    assert_eq!(summaries(&found), ["1×2 f16 [1]"]);
}

#[test]
fn each_operand_keeps_its_length_its_registers_and_its_name() {
    let found = fused("%r = vector.shuffle %key, %table [1, 5] : vector<2xi64>, vector<6xi64>");
    assert_eq!(summaries(&found), ["2+6 i64 [1,5]"]);
    let mut request: Request = found[0].request.clone().unwrap();
    request.target = "neon".parse().unwrap();
    let question = Question::try_from(&request).unwrap();
    let circuit = question.baseline();
    let text = |format| Function::new("f", &question, &circuit, 0).unwrap().text(format).unwrap();
    let names = ["src0", "src1_0", "src1_1", "src1_2"];
    for (format, kind) in [(Format::Llvm, "<2 x i64> %"), (Format::Cpp, "uint64x2_t ")] {
        let parameters = names.map(|name| format!("{kind}{name}")).join(", ");
        assert!(text(format).contains(&format!("f({parameters})")), "{}", text(format));
    }
    let mut places = question.schedule(&circuit).sources;
    places.sort();
    assert_eq!(places, ["v0", "v2"]);
}
