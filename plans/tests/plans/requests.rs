use lanewright_ir::RequestFault;
use lanewright_request::Request;
use serde_json::json;

use crate::try_question;

#[test]
fn a_bad_request_names_its_field_and_cause() {
    for (request, field, cause) in [
        (json!({"element": "i8", "mask": [0, 2]}), "mask", "index 2 at lane 1"),
        (json!({"element": "i8", "mask": [-3]}), "mask[0]", "a lane index"),
        (json!({"element": "i8", "mask": []}), "mask", "empty"),
        (json!({"element": "i7", "mask": [0]}), "element", "`bf16`"),
        (json!({"mask": [0]}), "element", "missing"),
        (json!({"element": "i8", "mask": [0], "carier": "vector"}), "carier", "unknown field"),
        (
            json!({"element": "i8", "mask": [0], "carrier": "accumulator"}),
            "carrier",
            "valid: vector",
        ),
        (json!({"element": "i1", "mask": [0], "result_carrier": "vector"}), "result_carrier", "i1"),
        (json!({"element": "i8", "mask": [0], "sources": 0}), "sources", "at least 1"),
        (json!({"element": "i8", "results": [[0]]}), "source_lanes", "required"),
        (
            json!({"element": "i8", "mask": [0], "without": ["select:64"]}),
            "without[0]",
            "8, 16, 32",
        ),
    ] {
        let error = try_question(request.clone()).unwrap_err();
        assert_eq!(
            (error.fault, error.field.as_str()),
            (RequestFault::Invalid, field),
            "{request}"
        );
        assert!(error.detail.contains(cause), "{error}");
    }
}

#[test]
fn broken_json_names_its_place() {
    let error = Request::from_json("{\"target\": \"aie2\",\n }").unwrap_err();
    assert!(error.detail.contains("broken JSON") && error.detail.contains("line 2"), "{error}");
}

#[test]
fn huge_sources_are_refused_before_any_work() {
    let request =
        json!({"element": "i8", "mask": [0], "source_lanes": u32::MAX, "sources": u32::MAX});
    assert_eq!(try_question(request).unwrap_err().fault, RequestFault::TooLarge);
}
