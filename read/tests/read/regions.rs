//! What a region takes in, in each language.

use lanewright_ir::Question;
use lanewright_read::read;
use serde_json::json;

use crate::{error, fused, items, options, printed, read_for, summaries};

const SWAP: &str = "%x = shufflevector <2 x i16> %a, <2 x i16> poison, <2 x i32> <i32 1, i32 0>\n";

#[test]
fn llvm_regions_take_in_what_surrounds_a_shuffle() {
    for (rest, meant) in [
        ("%y = trunc <2 x i16> %x to <2 x i8>", "1×4 i8 [2,0]"),
        ("%y = zext nneg <2 x i16> %x to <2 x i32>", "1×2 i16 [1,-2,0,-2]"),
        ("%y = lshr <2 x i16> %x, splat (i16 8)", "1×4 i8 [3,-2,1,-2]"),
        ("%y = lshr <2 x i16> %x, splat (i16 3)", "1×2 i16 [1,0]"),
        (
            "%y = shl <2 x i16> %x, <i16 8, i16 8>\n%z = and <2 x i16> %b, splat (i16 255)\n%w = or disjoint <2 x i16> %y, %z",
            "2×4 i8 [4,2,6,0]",
        ),
        ("%y = or <2 x i16> %x, %b", "1×2 i16 [1,0]"),
        ("%y = select <2 x i1> <i1 true, i1 false>, <2 x i16> %x, <2 x i16> %b", "2×2 i16 [1,3]"),
        (
            "%e = extractelement <2 x i16> %x, i64 0\n%y = insertelement <2 x i16> zeroinitializer, i16 %e, i64 1",
            "1×2 i16 [-2,1]",
        ),
        ("%e = extractelement <2 x i16> %x, i64 0\nret i16 %e", "1×2 i16 [1,0]"),
        (
            "%y = call <4 x i16> @llvm.vector.insert.v4i16.v2i16(<4 x i16> poison, <2 x i16> %x, i64 2)",
            "1×2 i16 [-1,-1,1,0]",
        ),
        (
            "%i = insertelement <2 x i16> poison, i16 %s, i64 0\n%p = shufflevector <2 x i16> %i, <2 x i16> poison, <2 x i32> zeroinitializer\n%y = shufflevector <2 x i16> %x, <2 x i16> %p, <2 x i32> <i32 0, i32 3>",
            "2+2s i16 [1,3]",
        ),
        (
            "%y = shufflevector <2 x i16> %x, <2 x i16> splat (i16 7), <2 x i32> <i32 0, i32 2>",
            "2+2s i16 [1,2]",
        ),
    ] {
        assert_eq!(summaries(&fused(&format!("{SWAP}{rest}"))), [meant], "{rest}");
    }
    assert!(fused("define void @f() {\n%y = trunc <2 x i16> %x to <2 x i8>\n}").is_empty());
}

#[test]
fn siblings_join_unless_one_needs_the_other_first() {
    let second = |other| {
        format!("%y = shufflevector <2 x i16> %a, <2 x i16> {other}, <2 x i32> <i32 0, i32 2>\n")
    };
    let joint = fused(&format!("{SWAP}store <2 x i16> %x, ptr %p\n{}", second("%b")));
    assert_eq!(
        (summaries(&joint), joint[0].apart[0].len()),
        (vec!["2×2 i16 [[1,0],[0,2]]".to_owned()], 2)
    );
    for between in ["%b = add <2 x i16> %x, %x\n", "br label %next\nnext:\n"] {
        assert_eq!(fused(&format!("{SWAP}{between}{}", second("%b"))).len(), 2, "{between}");
    }
}

#[test]
fn mlir_regions_take_in_broadcasts_slices_and_lanes() {
    for (text, meant) in [
        (
            "%b = vector.broadcast %a : vector<2x1xi8> to vector<2x2x2xi8>",
            "1×2 i8 [0,0,1,1,0,0,1,1]",
        ),
        (
            "%s = vector.extract_strided_slice %a offsets = [1], sizes = [2], strides = [1] : vector<4xi8> to vector<2xi8>\n%t = vector.insert_strided_slice %s, %a offsets = [2], strides = [1] : vector<2xi8> into vector<4xi8>",
            "1×4 i8 [0,1,1,2]",
        ),
        (
            "%r = vector.extract %a[1] : vector<2xi8> from vector<2x2xi8>\n%e = vector.extract %a[0, 0] : i8 from vector<2x2xi8>\n%t = vector.insert %e, %r [1] : i8 into vector<2xi8>",
            "1×4 i8 [2,0]",
        ),
        (
            "%s = vector.broadcast %k : i8 to vector<2xi8>\n%t = vector.interleave %a, %s : vector<2xi8> -> vector<4xi8>",
            "2+2s i8 [0,2,1,3]",
        ),
        (
            "%m = arith.constant dense<[false, true]> : vector<2xi1>\n%s = arith.select %m, %a, %b : vector<2xi1>, vector<2xi16>\n%t = arith.trunci %s : vector<2xi16> to vector<2xi8>",
            "2×4 i8 [4,2]",
        ),
    ] {
        assert_eq!(summaries(&fused(text)), [meant], "{text}");
    }
}

#[test]
fn halide_regions_take_in_transposes_repeats_and_strided_loads() {
    for (body, meant) in [
        ("o[ramp(0, 1, 6)] = transpose_vector(b[ramp(0, 1, 6)], 3)", "1×6 i8 [0,3,1,4,2,5]"),
        ("o[ramp(0, 1, 4)] = repeat_each_lane(b[ramp(9, -1, 2)], 2)", "1×2 i8 [1,1,0,0]"),
        (
            "o[ramp(0, 2, 2)] = b[ramp((x*3), 3, 2)] + b[ramp(((x*3) + 2), 3, 2)]",
            "1×6 i8 [[0,3],[2,5]]",
        ),
    ] {
        assert_eq!(
            summaries(&fused(&format!("allocate b[uint8 * 64]\n{body}"))),
            [meant],
            "{body}"
        );
    }
}

#[test]
fn machine_ir_is_read_from_a_file_and_from_an_error() {
    let file = "name: f\nbody: |\n  %1:_(<4 x s16>) = G_IMPLICIT_DEF\n  %2:_(<2 x s16>) = G_SHUFFLE_VECTOR %0(<4 x s16>), %1, shufflemask(3, 4)";
    let error = "LLVM ERROR: unable to legalize instruction: %2:_(<2 x s32>) = G_SHUFFLE_VECTOR %0:_, %1:_, shufflemask(3, undef) (in function: f)";
    assert_eq!(
        [file, error].map(|text| summaries(&items(text)).concat()),
        ["1×4 i16 [3,-1]", "2×2 i32 [3,-1]"]
    );
}

#[test]
fn scalable_vectors_are_read_at_every_length() {
    let key = |request| Question::try_from(&request).unwrap().problem().key();
    let meant = json!({"target": "sve", "element": "f32", "source_lanes": 4, "sources": 2, "shape": "interleave(src0, src1)", "scalable": true});
    for text in [
        "%r = call <vscale x 8 x float> @llvm.vector.interleave2.nxv8f32(<vscale x 4 x float> %a, <vscale x 4 x float> %b)",
        "%r = vector.interleave %a, %b : vector<[4]xf32> -> vector<[8]xf32>",
    ] {
        assert_eq!(
            key(read_for(json!({"target": "sve"}), text).remove(0).request.unwrap()),
            key(serde_json::from_value(meant.clone()).unwrap())
        );
        assert_eq!(
            read_for(json!({"target": "sve", "vector_bits": 256}), text)[0]
                .request
                .as_ref()
                .unwrap()
                .source_lanes,
            Some(8)
        );
    }
}

#[test]
fn c_is_refused_with_the_command_that_makes_ir() {
    assert!(error(&items(&crate::sample("kernels.c"))[0]).contains("-emit-llvm"));
}

#[test]
fn debug_information_gives_source_lines() {
    let text = printed("clang-22 --target=aarch64-linux-gnu -O2 -g -S -emit-llvm -o - kernels.c");
    let (file, line) = items(&text)[0].source.clone().unwrap();
    assert!(
        file == "kernels.c"
            && crate::sample("kernels.c").lines().nth(line - 1).unwrap().contains("shufflevector"),
        "{file}:{line}"
    );
    let located = "%r = vector.shuffle %a, %a [1] : vector<2xi8>, vector<2xi8> loc(#loc1)\n#loc1 = loc(\"k.py\":7:3)";
    assert_eq!(items(located)[0].source, Some(("k.py".to_owned(), 7)));
}

#[test]
fn what_is_not_understood_is_counted() {
    let text = "%r = call <16 x i32> @llvm.aie2p.vshuffle(<16 x i32> %a, <16 x i32> %b, i32 %mode)\n%e = extractelement <4 x i8> %v, i32 %i\n%s = add <4 x i8> %v, %v";
    assert_eq!(read(text.as_bytes(), &options()).not_understood, Some(2));
}
