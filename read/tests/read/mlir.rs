use crate::{items, printed, sample, summaries};

#[test]
fn each_operation_is_read_as_written_and_in_every_form_that_mlir_opt_prints() {
    let forms = ["", " --mlir-print-op-generic", " --mlir-print-debuginfo"];
    let reprinted = forms.map(|form| printed(&format!("mlir-opt-22 vectors.mlir{form}")));
    for text in reprinted.into_iter().chain([sample("vectors.mlir")]) {
        let found = items(&text);
        assert_eq!(
            summaries(&found[..6]),
            [
                "2+4 i16 [5,-1,0]",
                "1×6 f32 [3,4,5,-2,-2,-2]",
                "1×6 f32 [0,3,1,4,2,5]",
                "1×6 f32 [0,-2,1,-2,2,-2,3,-2,4,-2,5,-2]",
                "1×4 i16 [[0,2],[1,3]]",
                "1×6 f32 [1,2,4,5]",
            ],
            "{text}"
        );
        let functions: Vec<_> = found.iter().filter_map(|item| item.function.as_deref()).collect();
        assert_eq!(functions, [&["each"; 6][..], &["chain"; 3]].concat());
    }
}

#[test]
fn a_constant_ends_with_its_region() {
    let text = "scf.if %c {\n %k = arith.constant dense<0> : vector<1xi8>\n}\n\
                ^next(%k: vector<1xi8>):\n %r = vector.shuffle %a, %k [1] : vector<1xi8>, vector<1xi8>";
    assert_eq!(summaries(&items(text)), ["2×1 i8 [1]"]);
}

#[test]
fn pointers_move_as_indices() {
    let text = "%r = llvm.shufflevector %a, %b [1, 2] : vector<2x!llvm.ptr>\n\
                %s = llvm.shufflevector %c, %c [1, 0] : vector<2x!llvm.ptr<3>>";
    assert_eq!(summaries(&items(text)), ["2×2 index [1,2]", "1×2 index [1,0]"]);
}

#[test]
fn a_broken_operation_does_not_hide_the_next() {
    let text = "%a = vector.shuffle %v, %v [0, 1\n\
                %b = vector.interleave %v, %v : vector<[4]xi8> -> vector<[8]xi8>\n\
                %c = vector.transpose %m, [1, 1] : vector<2x2xi8> to vector<2x2xi8>\n\
                %d = vector.shuffle %s, %t [1, 0] : vector<f32>, vector<f32>";
    assert_eq!(
        summaries(&items(text)),
        [
            "vector.shuffle: cannot be read at `= vector.interleave %v, %v : vec`",
            "vector.interleave: a scalable or dynamic vector has no fixed mask on this target",
            "vector.transpose: the order must name each of the 2 axes once",
            "2×1 f32 [1,0]",
        ]
    );
}

#[test]
fn type_aliases_are_followed() {
    let text = "!lane = bf16\n!pair = vector<2x!lane>\n!same = !pair\n!four = vector<4xf4E2M1FN>\n\
                func.func @f(%a: !pair, %b: vector<1xbf16>, %c: !four) {\n\
                %r = vector.shuffle %b, %a [2, 0] : vector<1xbf16>, !same\n\
                %s = \"vector.interleave\"(%a, %r) : (!pair, !same) -> vector<4x!lane>\n\
                %t = vector.shuffle %c, %c [2, 3] : !four, !four\n\
                %u = vector.shuffle %d, %d [0] : !missing, !missing";
    assert_eq!(
        summaries(&items(text)),
        [
            "1+2 bf16 [2,0]",
            "2×2 bf16 [0,2,1,3]",
            "1×4 i4 [2,3]",
            "vector.shuffle: its type is an alias that the text does not define",
        ]
    );
}

#[test]
fn an_operation_needs_no_name_for_its_result() {
    let text = "vector.transpose %m, [1, 0] : vector<2x2xi8> to vector<2x2xi8>";
    assert_eq!(summaries(&items(text)), ["1×4 i8 [0,2,1,3]"]);
}
