use serde_json::json;

use crate::question;

#[test]
fn lengths_match_looms_lowering() {
    let cases: [(&str, &str, Vec<i64>, u32); 8] = [
        ("i16", "vector", vec![1, 0, 1], 3),
        ("i1", "predicate", vec![1, 0, 1], 7),
        ("i8", "vector", vec![3, 2, 1, 0], 7),
        ("i8", "vector", (64..128).chain(0..64).collect(), 0),
        ("i32", "vector", (0..16).chain([1]).collect(), 1),
        ("f32", "accumulator", [16, 0].repeat(8).into_iter().chain(0..16).collect(), 6),
        ("i1", "predicate", [64, 0].repeat(32).into_iter().chain(0..64).collect(), 8),
        ("i8", "vector", (0..128).rev().collect(), 254),
    ];
    for (element, carrier, mask, ops) in cases {
        let question = question(json!({"element": element, "carrier": carrier, "mask": mask}));
        let baseline = question.baseline();
        assert_eq!(baseline.ops(), ops, "{element} {mask:?}");
        assert_eq!(question.problem().replay(&baseline), Ok(()));
    }
}

#[test]
fn a_64_bit_lane_sets_two_mask_bits() {
    let question = question(json!({"element": "i64", "mask": [1, 0, 1]}));
    let program = serde_json::to_value(question.program(&question.baseline())).unwrap();
    assert_eq!(
        program["steps"][2],
        json!({"id": "v2", "op": "select", "bits": 32, "mask": "0xc", "args": ["v0", "v1"]})
    );
}

#[test]
fn zero_lanes_take_one_splat_and_dont_cares_nothing() {
    let request = json!({"element": "i32", "sources": 2, "mask": [5, "zero", null, 0, -2]});
    let question = question(request);
    assert_eq!(question.baseline().ops(), 5);
    assert_eq!(question.problem().replay(&question.baseline()), Ok(()));
}
