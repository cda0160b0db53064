use crate::{error, items, printed, sample, summaries};

#[test]
fn what_clang_prints_is_read_with_its_functions_and_lines() {
    let text = printed("clang-22 --target=aarch64-linux-gnu -O2 -g -S -emit-llvm -o - kernels.c");
    let found = items(&text);
    assert_eq!(
        summaries(&found[..3]),
        ["1×8 i16 [7,6,5,4,3,2,-1,0]", "1×8 i16 [0,-2,1,-2,2,-2,3,-2]", "1×4 f32 [0,0,0,0]"]
    );
    let functions: Vec<_> = found.iter().filter_map(|item| item.function.as_deref()).collect();
    assert_eq!(functions, ["mirror", "widen", "splat", "chain", "chain"]);
    for item in &found {
        let opening = format!("  {} = shufflevector", item.name.as_ref().unwrap());
        assert!(text.lines().nth(item.line - 1).unwrap().starts_with(&opening));
    }
}

#[test]
fn intrinsics_and_constants_are_read_as_written_and_as_opt_prints_them() {
    for text in [sample("intrinsics.ll"), printed("opt-22 -S intrinsics.ll")] {
        let found = items(&text);
        assert_eq!(
            summaries(&found),
            [
                "1×4 i32 [3,2,1,0]",
                "2×4 i32 [3,4,5,6]",
                "2×4 i32 [1,2,3,4]",
                "2×4 i32 [0,4,1,5,2,6,3,7]",
                "1×8 i32 [[0,2,4,6],[1,3,5,7]]",
                "1×4 i32 [2,2,2,2]",
                "1×4 i32 [3,-1]",
                "1×4 i32 [1,-2,0]",
                "llvm.vector.reverse.nxv4i32: a scalable vector has no fixed mask on this target",
            ]
        );
        assert_eq!(found[0].function.as_deref(), Some("all; of them"));
        assert_eq!(found[7].operands, ["%b"]);
    }
}

#[test]
fn only_zero_bits_are_zero() {
    let constant = "<float -0.000000e+00, float 0.000000e+00, float 0x3FF0000000000000>";
    let text = format!(
        "%r = shufflevector <3 x float> {constant}, <3 x float> poison, \
         <4 x i32> <i32 0, i32 1, i32 2, i32 3>"
    );
    assert_eq!(summaries(&items(&text)), ["1×3 f32 [0,-2,2,-1]"]);
}

#[test]
fn a_wide_integer_moves_as_several_lanes() {
    let text = "%r = shufflevector <2 x i128> %a, <2 x i128> poison, <2 x i32> <i32 1, i32 0>";
    assert_eq!(summaries(&items(text)), ["1×4 i64 [2,3,0,1]"]);
}

#[test]
fn a_shuffle_that_cannot_be_handled_is_reported() {
    for (operands, cause) in [
        ("<2 x i8> %a, <2 x i8> %b, <1 x i32> <i32 4>", "index 4 is outside 0..3"),
        ("<2 x i8> %a, <2 x i8> %b, <2 x i32> <i32 1>", "a constant of 2 lanes lists 1"),
        ("<2 x i8> %a, <4 x i8> %b, <1 x i32> <i32 1>", "differ in type"),
        ("<2 x i8> %a, <2 x i8> %b, <2 x i32> %m", "cannot be read at `%m`"),
        ("<2 x i24> %a, <2 x i24> %b, <1 x i32> <i32 1>", "`i24`"),
        ("<2 x i8> %a, <2 x i8> %b, <70000 x i32> poison", "more than 65535 lanes"),
    ] {
        let found = items(&format!("\n%r = shufflevector {operands}"));
        assert_eq!((found.len(), found[0].line), (1, 2));
        assert!(error(&found[0]).contains(cause), "{}", error(&found[0]));
    }
}

#[test]
fn an_instruction_needs_no_name_for_its_result() {
    let text = "shufflevector:\n\
                shufflevector <2 x i8> %a, <2 x i8> %b, <2 x i32> <i32 3, i32 0>\n\
                tail call <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8> %a)\n\
                %r = tail call <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8> %b)\n\
                declare <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8>)";
    let found = items(text);
    assert_eq!(summaries(&found), ["2×2 i8 [3,0]", "1×2 i8 [1,0]", "1×2 i8 [1,0]"]);
    assert_eq!(Vec::from_iter(found.iter().map(|item| item.line)), [2, 3, 4]);
}

#[test]
fn a_matrix_transpose_is_what_llvm_lowers_it_to() {
    let whole = items(&sample("matrix.ll"));
    assert_eq!(summaries(&whole), ["1×6 f32 [-2,2,4,1,3,5]"]);
    let lowered = printed("opt-22 -S -passes=lower-matrix-intrinsics,instcombine matrix.ll");
    assert!(
        lowered.contains("<float 0.000000e+00, float 2.000000e+00, float 4.000000e+00, float 1.")
    );
}
