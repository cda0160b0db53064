use lanewright_ir::{Question, RequestError};
use lanewright_request::Request;
use serde_json::{Value, json};

fn asked(fields: Value) -> Result<Question, RequestError> {
    let mut request =
        json!({"target": "aie2p", "element": "i32", "source_lanes": 16, "sources": 2});
    request.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    Question::try_from(&Request::from_json(&request.to_string())?)
}

fn with_range(shape: &str, min: i32, max: i32) -> Value {
    json!({"shape": shape, "parameters": {"N": {"min": min, "max": max}}})
}

#[test]
fn each_case_is_the_shape_with_that_number_in_it() {
    for (shape, min, max) in [
        ("rotate(src0, N)", -40, 40),
        ("reverse(rotate(slice(src1, 1, 1, 13), N))", -3, 30),
        ("slice(concat(src0, src1), N, 1, 16)", 0, 16),
        ("zext(slice(reverse(src0), N, -3, 4), 2)", 9, 15),
        ("interleave(broadcast(src1, N, 16), transpose(rotate(src0, N), 4, 4))", 0, 15),
        ("gather(rotate(rotate(src0, N), N), [3, -1, zero, 0])", 0, 9),
    ] {
        let question = asked(with_range(shape, min, max)).unwrap();
        let cases = Vec::from_iter(question.run_time().unwrap().cases());
        assert!(cases.iter().map(|case| case.arguments[0]).eq(min..=max));
        for case in cases {
            let fixed = json!({"shape": shape.replace('N', &case.arguments[0].to_string())});
            assert_eq!(case.masks, asked(fixed).unwrap().masks(), "{shape} {:?}", case.arguments);
        }
        assert_eq!(question.problem().replay(&question.baseline()), Ok(()), "{shape}");
    }
}

#[test]
fn the_key_knows_the_range_but_not_the_spelling() {
    let key = |fields| asked(fields).unwrap().problem().key();
    let rotation = key(with_range("rotate(src0, N)", 0, 15));
    let respelt = json!({
        "shape": "slice(concat(src0, src0), by, 1, 16)", "element": "f32",
        "parameters": {"by": {"min": 0, "max": 15}},
    });
    assert_eq!(key(respelt), rotation);
    assert_ne!(key(with_range("rotate(src0, N)", 0, 14)), rotation);
    assert_ne!(key(with_range("rotate(src1, N)", 0, 15)), rotation);
    assert_ne!(key(with_range("rotate(src0, N)", 3, 3)), key(json!({"shape": "rotate(src0, 3)"})));
}

#[test]
fn only_what_varies_is_in_a_register() {
    let assembly = |shape| {
        let question = asked(with_range(shape, 0, 15)).unwrap();
        let bundles = question.schedule(&question.baseline()).bundles.into_iter();
        Vec::from_iter(bundles.flat_map(|bundle| bundle.instructions).map(|it| it.text))
    };
    let texts = assembly("concat(broadcast(src0, N, 16), broadcast(src1, 5, 16))");
    let lanes = texts.iter().filter(|text| text.starts_with("vextbcst.32"));
    let mut lanes = Vec::from_iter(lanes.map(|text| text.rsplit(", ").next().unwrap()));
    lanes.sort_unstable();
    assert_eq!((lanes, texts.len()), (vec!["#5", "r0"], 3), "{texts:?}");
}

#[test]
fn faults_name_their_place_and_cause() {
    let with = |field: &str, value: Value| {
        let mut fields = with_range("rotate(src0, N)", 0, 3);
        fields[field] = value;
        fields
    };
    let range = json!({"min": 0, "max": 40});
    for (fields, wanted) in [
        (json!({"shape": "rotate(src0, n)"}), "shape: column 14: \"n\" is not in `parameters`"),
        (
            with_range("slice(src0, N, 2, 4)", 0, 10),
            "shape: column 13: when N is 10, lane 16 is outside",
        ),
        (with_range("broadcast(src0, N, 4)", -1, 3), "shape: column 17: when N is -1"),
        (with_range("rotate(src0, N)", 2, 1), "parameters.N: its min, 2, is above"),
        (
            with_range("rotate(src0, N)", i32::MIN, i32::MAX),
            "parameters.N: a range must lie within",
        ),
        (with_range("reverse(src0)", 0, 1), "parameters.N: no shape uses it"),
        (with_range("gather(src0, N)", 0, 1), "shape: column 14: unknown name"),
        (with("parameters", json!({"a b": range})), "parameters: \"a b\" is not a name"),
        (
            with("parameters", json!({"N": range, "M": range})),
            "parameters: the values combine in 1681",
        ),
        (with("parameters", json!({"N": {"min": 0}})), "parameters.N.max: missing"),
        (with("order", json!("any")), "order: run-time operands need"),
        (
            json!({"shape": "rotate(src0, n)", "parameters": {"n": {"min": 0, "max": 1}}, "element": "i1", "form": "loops"}),
            "element: run-time operands need",
        ),
        (with("element", json!("i4")), "element: run-time operands need"),
        (with("source_lanes", json!(80)), "shape: there are 10 source registers"),
        (json!({"shape": "gather(src0, src1)", "element": "i1"}), "shape: i1 lanes cannot"),
        (json!({"shape": "gather(src0, gather(src1, src1))"}), "shape: the indices of"),
        (
            json!({"shape": "gather(src0, src1)", "target": "sve", "source_lanes": 16, "scalable": true}),
            "scalable: its run-time",
        ),
    ] {
        let error = asked(fields).unwrap_err().to_string();
        assert!(error.starts_with(wanted), "{error}");
    }
}
