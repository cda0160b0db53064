use lanewright_ir::Question;
use lanewright_request::Request;
use serde_json::{Value, json};

use crate::{question, try_question};

fn scalable(mut fields: Value) -> Value {
    let defaults = json!({"target": "sve", "scalable": true, "element": "i16", "source_lanes": 8});
    for (name, value) in defaults.as_object().unwrap() {
        fields.as_object_mut().unwrap().entry(name).or_insert(value.clone());
    }
    fields
}

#[test]
fn the_baseline_is_right_at_every_length_and_the_canonical_request_says_the_same() {
    for fields in [
        json!({"shape": "reverse(src0)"}),
        json!({"shape": "src1", "sources": 2}),
        json!({"shape": "interleave(src2, src0, src1)", "sources": 3}),
        json!({"shape": "rotate(src0, 9)", "source_lanes": 32}),
        json!({"shape": "reverse(src0)", "element": "i1", "source_lanes": 24}),
        json!({"mask": [1], "longer_results": [[[9]], ["slice(src0, 3, 2, 4)"]]}),
    ] {
        let asked = question(scalable(fields));
        let (problem, baseline) = (asked.problem(), asked.baseline());
        assert_eq!(problem.longer().len(), 2);
        assert_eq!(problem.circuit(&problem.program(&baseline)).as_ref(), Ok(&baseline));
        assert_eq!(problem.replay(&baseline), Ok(()));
        assert_eq!(Question::try_from(&Request::from(problem)).unwrap().problem(), problem);
        assert_ne!(problem.key(), problem.shortest().key());
    }
}

#[test]
fn a_program_for_the_shortest_length_alone_does_not_pass() {
    let asked = question(scalable(json!({"shape": "reverse(src0)"})));
    let fixed = asked.problem().shortest().baseline(2).unwrap();
    assert!(asked.problem().circuit(&asked.problem().program(&fixed)).is_err());
}

#[test]
fn a_request_that_does_not_scale_is_refused() {
    for (fields, field, cause) in [
        (json!({"mask": [1, 0]}), "scalable", "a mask has one length"),
        (json!({"shape": "src0", "target": "neon"}), "scalable", "only one vector length"),
        (json!({"shape": "src0", "vector_bits": 256}), "vector_bits", "counted at 128"),
        (json!({"shape": "broadcast(src0, 1, 8)"}), "scalable", "has 8 lanes, not 16"),
        (json!({"shape": "src0", "sources": 9}), "scalable", "may fill 8 registers"),
        (json!({"mask": [0], "longer_results": [[[0]]]}), "longer_results", "each of 2"),
        (
            json!({"mask": [0], "longer_results": [[[0]], [[32]]]}),
            "longer_results[1]",
            "at 512 bits",
        ),
        (json!({"mask": [0], "longer_results": [], "scalable": false}), "longer_results", "needs"),
    ] {
        let error = try_question(scalable(fields)).unwrap_err();
        assert_eq!(error.field, field, "{error}");
        assert!(error.detail.contains(cause), "{error}");
    }
}

#[test]
fn a_name_that_holds_at_one_length_only_is_not_given() {
    let name = |shape| question(scalable(json!({"shape": shape}))).shape().map(|it| it.expression);
    assert_eq!(
        (name("reverse(src0)").as_deref(), name("rotate(src0, -1)")),
        (Some("reverse(src0)"), None)
    );
}
