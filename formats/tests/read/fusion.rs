use crate::{fused, printed, sample, summaries};

#[test]
fn a_chain_passes_through_bit_casts() {
    let text = printed("clang-22 --target=aarch64-linux-gnu -O2 -g -S -emit-llvm -o - kernels.c");
    let found = fused(&text);
    assert_eq!(summaries(&found[3..]), ["2×16 i8 [1,0,17,16,3,2,19,18,5,4,21,20,7,6,23,22]"]);
    assert_eq!(found[3].operands, ["%0", "%1"]);
}

#[test]
fn a_chain_passes_through_one_of_several_results() {
    let found = fused(&sample("intrinsics.ll"));
    let lane = found.iter().position(|item| item.name.as_deref() == Some("%lane")).unwrap();
    assert_eq!(summaries(&found)[lane], "1×4 i32 [2,2,2,2]");
    assert_eq!(found[lane].operands, ["%b"]);
    for text in
        [sample("vectors.mlir"), printed("mlir-opt-22 vectors.mlir --mlir-print-op-generic")]
    {
        assert_eq!(summaries(&fused(&text)[6..]), ["1×4 i8 [3,1]"]);
    }
}

#[test]
fn a_value_that_other_code_reads_ends_a_chain() {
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
        assert_eq!(summaries(&fused(&text)), ["1×3 i8 [1,2,0]"; 2]);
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
