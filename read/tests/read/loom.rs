use lanewright_ir::Carrier::{Accumulator, Predicate, Vector};
use lanewright_read::read_text;

use crate::{items, options, sample, summaries};

#[test]
fn each_operation_is_read_and_expected_output_is_not() {
    let found = items(&sample("vectors.loom"));
    assert_eq!(
        summaries(&found),
        [
            "1×4 i16 [2,3,1,1]",
            "1×4 i8 [0,2,1,3]",
            "2×4 i8 [0,1,4,5,2,3,6,7]",
            "1×8 i8 [[0,1,4,5],[2,3,6,7]]",
            "1×8 i8 [3,5]",
            "2+4 i8 [0,2,3,1,4,5]",
            "1×4 i16 [2,2,1]",
            "1×4 i16 [3,3,3]",
            "1×4 i16 [1,2,3]",
            "vector.table.lookup: its indices, %free, are not constant",
            "vector.slice: its offset, %at, is not fixed",
        ]
    );
    assert_eq!((found[0].function.as_deref(), found[0].line), (Some("each"), 3));
}

#[test]
fn each_shape_has_the_carrier_that_loom_gives_it() {
    for (source, result, carriers) in [
        ("32xf32", "31xf32", (Accumulator, Vector)),
        ("4x8xf32", "4x8xf32", (Vector, Vector)),
        ("33xi32", "32xi32", (Accumulator, Vector)),
        ("65xindex", "64xindex", (Vector, Accumulator)),
        ("17xi64", "16xi64", (Accumulator, Vector)),
        ("17xf64", "16xf64", (Vector, Vector)),
        ("128xi1", "2xi1", (Predicate, Predicate)),
    ] {
        let offsets = if source.starts_with("4x") { "0, 0" } else { "0" };
        let text =
            format!("%r = vector.slice %v[{offsets}] : vector<{source}> -> vector<{result}>");
        let request = items(&text).remove(0).request.unwrap();
        assert_eq!(request.carrier.zip(request.result_carrier), Some(carriers), "{source}");
    }
}

#[test]
fn carriers_apply_on_aie_alone() {
    let text = "%r = vector.concat<0> %a, %b : vector<32xf32>, vector<1xf32> -> vector<33xf32>";
    let request = serde_json::json!(items(text).remove(0).request.unwrap());
    assert_eq!([&request["carrier"], &request["sources"][1]["carrier"]], ["accumulator", "vector"]);
    let mut options = options();
    options.defaults.insert("target".into(), "neon".into());
    assert_eq!(read_text(text, &options).remove(0).request.unwrap().carrier, None);
}
