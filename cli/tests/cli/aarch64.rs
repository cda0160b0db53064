//! What the search finds on NEON and SVE.

use serde_json::{Value, json};

use crate::llc;

const UNCACHED: [&str; 2] = ["--cache", "bypass"];

fn answer(request: Value) -> Value {
    let answer = llc::answers(&[request], &UNCACHED).remove(0);
    assert!(answer["error"].is_null(), "{answer}");
    answer
}

/// The instructions of an answer that must be optimal, in alphabetical order.
fn optimal_ops(answer: &Value) -> Vec<&str> {
    assert_eq!(answer["status"], "optimal", "{answer}");
    let steps = answer["program"]["steps"].as_array().unwrap().iter();
    let mut ops = Vec::from_iter(steps.map(|step| step["op"].as_str().unwrap()));
    ops.retain(|op| !["slice", "concat"].contains(op));
    ops.sort_unstable();
    ops
}

/// The request over whole registers of `i16`, at one vector length or at all of them.
fn sve(bits: Option<usize>, mut fields: Value) -> Value {
    (fields["target"], fields["element"]) = (json!("sve"), json!("i16"));
    (fields["vector_bits"], fields["scalable"]) = (json!(bits), json!(bits.is_none()));
    (fields["source_lanes"], fields["effort"]) = (json!(bits.unwrap_or(128) / 16), json!("quick"));
    fields
}

const LENGTHS: [Option<usize>; 4] = [Some(128), Some(256), Some(512), None];

fn widened_parts(ways: usize, wrapper: &str) -> Vec<String> {
    let part = |index| format!("zext({wrapper}(deinterleave(src0, {ways}, {index})), {ways})");
    (0..ways).map(part).collect()
}

#[test]
fn a_widened_quarter_is_one_op_whether_or_not_it_is_reversed() {
    for bits in LENGTHS {
        let plain = answer(sve(bits, json!({"results": widened_parts(4, "concat")})));
        assert_eq!((optimal_ops(&plain).len(), &plain["cost"]["constants"]), (4, &json!(2)));
        let reversed = answer(sve(bits, json!({"results": widened_parts(4, "reverse")})));
        assert_eq!(optimal_ops(&reversed), ["tbl"; 4]);
    }
}

#[test]
fn bottom_and_top_halves_need_no_table_and_no_copy() {
    for bits in LENGTHS {
        let fields = json!({"results": widened_parts(2, "concat"), "objective": "inline_cycles"});
        let halves = answer(sve(bits, fields));
        assert_eq!(optimal_ops(&halves).len(), 2);
        let cost = &halves["cost"];
        assert_eq!(
            json!([cost["constants"], cost["inline_cycles"], cost["bytes"]]),
            json!([0, 2, 12])
        );
    }
}

#[test]
fn predicates_are_permuted_as_predicates() {
    let fields = json!({"target": "sve", "scalable": true, "element": "i1", "source_lanes": 16, "sources": 2, "shape": "interleave(src0, src1)"});
    assert_eq!(optimal_ops(&answer(fields)), ["zip1", "zip2"]);
}

#[test]
fn a_lookup_wins_in_a_loop_and_loses_when_run_once() {
    let reversal = |objective| {
        let mut request = llc::request("i8", 1, &Vec::from_iter((0..16).rev()));
        request["objective"] = json!(objective);
        answer(request)
    };
    // The default processor runs a `tbx` of one table twice as often as a `tbl`.
    assert_eq!(optimal_ops(&reversal("ops")), ["tbx"]);
    for (objective, cost) in [("bytes", 12), ("inline_cycles", 4)] {
        let answer = reversal(objective);
        assert_eq!((optimal_ops(&answer).len(), &answer["cost"][objective]), (2, &json!(cost)));
    }
}

#[test]
fn a_short_table_beats_a_long_program_in_bytes() {
    let mut request = llc::request("i8", 1, &[5, 0, 7, 2, 2, 6, 1, 4]);
    request["objective"] = json!("bytes");
    let answer = answer(request);
    assert_eq!((optimal_ops(&answer), &answer["cost"]["bytes"]), (vec!["tbx"], &json!(20)));
}

#[test]
fn a_mask_whose_halves_are_alike_is_not_loaded_when_run_once() {
    let blend = [16, 17, 2, 3, 20, 5, 22, 23, 24, 25, -1, 11, -1, 13, 30, 31];
    let cleared = [-2, -2, -2, 3, 4, -2, 6, 7, -2, -2, -2, 11, -1, -2, 14, -1];
    for mask in [&blend[..], &cleared, &[0, 1, -2, 3, 4, -2, 6, -2], &[0, -2, -2, -2, -2, -2, 6, 7]]
    {
        for (objective, ops, tables, cost) in
            [("ops", 1, 1, 1), ("bytes", 2, 0, 12), ("inline_cycles", 2, 0, 4)]
        {
            let mut request = llc::request("i8", 2, mask);
            request["objective"] = json!(objective);
            let answer = answer(request);
            let got = json!(["ops", "constants", objective].map(|name| &answer["cost"][name]));
            assert_eq!(got, json!([ops, tables, cost]), "{answer}");
        }
    }
}

#[test]
fn a_select_replaces_a_program_that_would_cost_this_caller_a_copy() {
    let mut request = llc::request("i16", 2, &[8, 9, 2, 11, 12, 13, 6, 15]);
    request["objective"] = json!("bytes");
    assert_eq!(optimal_ops(&answer(request)), ["bsl"]);
}

/// The bound must allow for a select by an immediate before or after the one move.
#[test]
fn a_move_and_a_select_by_an_immediate_take_three_instructions() {
    let moved_or_kept = [7, 17, 18, 4, 20, 2, 1, 23, 15, 25, 26, 12, 28, 10, 9, 31];
    let mut request = llc::request("i8", 2, &moved_or_kept);
    request["objective"] = json!("bytes");
    let answer = answer(request);
    assert_eq!((optimal_ops(&answer), &answer["cost"]["bytes"]), (vec!["bsl", "rev"], &json!(16)));
}

#[test]
fn a_select_of_low_halves_clears_the_high_half_for_nothing() {
    let mut request =
        llc::request("i8", 2, &[&[0, 17, 18, 3, 20, 5, 6, 23][..], &[-2; 8]].concat());
    request["without"] = json!(["tbl", "tbx"]);
    assert_eq!(optimal_ops(&answer(request)), ["bsl"]);
}

#[test]
fn a_run_time_gather_is_one_lookup() {
    let neon = json!({"target": "neon", "element": "i8", "source_lanes": 16});
    for mut request in [neon, sve(Some(128), json!({})), sve(Some(512), json!({}))] {
        (request["sources"], request["shape"]) = (json!(2), json!("gather(src0, src1)"));
        assert_eq!(optimal_ops(&answer(request)), ["tbl_by"]);
    }
}

#[test]
fn a_result_register_that_may_hold_anything_costs_nothing() {
    let mut request = llc::request("i64", 1, &[1, -1, -1, -1, 1, -1, 5, -1]);
    request["objective"] = json!("bytes");
    assert_eq!(answer(request)["cost"]["bytes"], 16);
}

#[test]
fn four_lane_masks_are_never_behind_llvm() {
    let requests = Vec::from_iter(llc::four_lane_requests().step_by(47));
    let theirs = llc::costs(&requests);
    for (measure, flags) in
        [("ops", ["--without", "tbl,tbx,bsl"]), ("bytes", ["--objective", "bytes"])]
    {
        let answers = llc::answers(&requests, &[UNCACHED, flags].concat());
        for ((request, ours), theirs) in requests.iter().zip(answers).zip(&theirs) {
            let cost = ours["cost"][measure].as_u64().unwrap();
            assert!(
                cost <= theirs[measure].as_u64().unwrap(),
                "{request}: {ours}, against {theirs}"
            );
            assert!(measure == "bytes" || ours["status"] == "optimal", "{request}");
        }
    }
}
