use lanewright_read::read_text;

use crate::{error, items, options, sample, summaries};

#[test]
fn what_halide_prints_is_read_with_the_types_of_its_buffers() {
    let found = items(&sample("pipelines.stmt"));
    assert_eq!(
        summaries(&found),
        ["1×12 i8 [0,3,6,9]", "1×12 i8 [2,5,8,11]", "2×4 i16 [0,4,1,5,2,6,3,7]"]
    );
    let functions: Vec<_> = found.iter().filter_map(|item| item.function.as_deref()).collect();
    assert_eq!(functions, ["gray", "gray", "gains"]);
}

#[test]
fn a_parallel_loop_takes_its_types_from_the_bounds_query_of_its_own_module() {
    let found = items(&(sample("parallel.stmt") + &sample("pipelines.stmt")));
    assert_eq!(
        summaries(&found[..3]),
        ["1×8 f64 [0,2,4,6]", "1×8 f64 [1,3,5,7]", "1×12 i8 [0,3,6,9]"]
    );
}

#[test]
fn types_are_followed_through_expressions() {
    let prelude =
        "allocate in[float32 * 16] in Register\nlet t = in[ramp(i, 1, 2) aligned(2, 0)]\n";
    for (expression, summary) in [
        ("shuffle(t, t*x2(2.000000f), 3, 0)", "2×2 f32 [3,0]"),
        ("slice_vectors(t, t, 3, -1, 3)", "1×2 f32 [1,0,1]"),
        ("concat_vectors(uint8x2(t), (uint8x3)f(t, 1))", "2+3 i8 [0,1,2,3,4]"),
        ("interleave_vectors((uint8x2)v, x2((uint8)0))", "1×2 i8 [0,-2,1,-2]"),
        ("shuffle(select(t < t, t, x2(0.500000f)), 1, 1, 0)", "1×2 f32 [1,1,0]"),
        ("shuffle(t <= x2(1.000000f), 1, 0)", "1×2 i1 [1,0]"),
        ("shuffle(reinterpret<int8x8>(t), 7, 0)", "1×8 i8 [7,0]"),
        ("shuffle(ramp(ramp(0, 1, 2), x2(8), 3), 5, 0)", "1×6 i32 [5,0]"),
        ("(let u = t + in[ramp(0, 1, 2)] in shuffle(u, 1, 0))", "1×2 f32 [1,0]"),
        ("interleave_vectors(x2(1.000000e-09f), t)", "2×2 f32 [0,2,1,3]"),
        ("interleave_vectors(t, x2(0.000000f))", "1×2 f32 [0,-2,1,-2]"),
        ("interleave_vectors(t, x2(-0.000000f))", "2×2 f32 [0,2,1,3]"),
        ("shuffle(a, 1, 0)", "shuffle: the file does not say how many lanes `a` has"),
        ("slice_vectors(t, 1, 1, 2)", "slice_vectors: index 2 is outside 0..1"),
        ("shuffle(t, 1, 0", "shuffle: cannot be read at the end"),
    ] {
        let found = items(&format!("{prelude}out[ramp(0, 1, 2)] = {expression}"));
        assert_eq!(summaries(&found), [summary], "{expression}");
    }
}

#[test]
fn an_element_that_the_file_does_not_state_is_the_callers() {
    let text = "let t = shuffle(in[ramp(0, 1, 2)], 1, 0)";
    assert_eq!(summaries(&items(text)), ["1×2 i16 [1,0]"]);
    let mut options = options();
    options.defaults.remove("element");
    assert!(
        error(&read_text(text, &options)[0]).starts_with("element: the text does not state it")
    );
}
