use lanewright_ir::{Loops, Question};
use lanewright_plans::Freedom;
use lanewright_request::Request;
use serde_json::{Value, json};

use crate::{question, try_question};

fn listed(lanes: &[u32], mut fields: Value) -> Value {
    fields["sources"] = lanes.iter().map(|lanes| json!({"lanes": lanes})).collect();
    fields.as_object_mut().unwrap().entry("element").or_insert(json!("i32"));
    fields.as_object_mut().unwrap().entry("target").or_insert(json!("neon"));
    fields
}

fn request(fields: &Value) -> Request {
    Request::from_json(&fields.to_string()).unwrap()
}

fn numbers(asked: &Question) -> Vec<i64> {
    asked.masks()[0].iter().map(|lane| lane.number()).collect()
}

fn registers(asked: &Question) -> Vec<(usize, usize)> {
    asked.source_map().iter().map(|at| (at.source, at.register)).collect()
}

#[test]
fn masks_and_shapes_index_the_sources_laid_end_to_end() {
    let asked = question(listed(&[3, 9, 2], json!({"mask": [2, 3, 11, 12]})));
    assert_eq!(registers(&asked), [(0, 0), (1, 0), (1, 2), (2, 0)]);
    let program = asked.program(&asked.baseline());
    let slices = program.steps.iter().filter(|step| step.written.op == "slice");
    assert_eq!(Vec::from_iter(slices.map(|step| &step.id)), ["s1_0", "s1_2"]);
    assert_eq!(asked.circuit(&program), Ok(asked.in_callers_terms(&asked.baseline())));

    let shaped = question(listed(&[3, 9, 2], json!({"shape": "concat(reverse(src2), src0)"})));
    assert_eq!(numbers(&shaped), [13, 12, 0, 1, 2]);
    let recognized = question(listed(&[3, 4], json!({"mask": [6, 5, 4, 3]})));
    assert_eq!(recognized.shape().unwrap().expression, "reverse(src1)");
    let nibbles = question(listed(&[3, 6], json!({"element": "i4", "mask": [5, 6, 0, 1]})));
    assert_eq!(numbers(&nibbles), [3, 0]);
}

#[test]
fn a_routing_numbers_the_bytes_of_the_sources_end_to_end() {
    let asked = question(listed(&[1, 5], json!({"mask": [0, 5]})));
    let routing = asked.routing(&asked.program(&asked.baseline())).unwrap();
    let [short, long] = [0, 1].map(|at| &routing.values[at]);
    assert_eq!(
        (&*short.name, short.bytes[3].source, short.bytes[4].source),
        ("src0", Some(3), None)
    );
    assert_eq!(
        (&*long.name, long.bytes[0].source, long.bytes[4].source),
        ("src1.1", Some(20), None)
    );
}

#[test]
fn a_list_of_equal_lengths_has_the_key_of_the_plain_form() {
    for fields in [
        json!({"mask": [9, 0, 6]}),
        json!({"shape": "rotate(src1, n)", "parameters": {"n": {"min": 0, "max": 3}}}),
        json!({"shape": "reverse(src1)", "target": "sve", "scalable": true}),
    ] {
        let list = listed(&[8, 8], fields);
        let mut plain = list.clone();
        (plain["sources"], plain["source_lanes"]) = (json!(2), json!(8));
        assert_eq!(question(list).problem().key(), question(plain).problem().key());
    }
}

#[test]
fn run_time_and_scalable_problems_keep_each_length() {
    let gather = |lanes| question(listed(lanes, json!({"shape": "gather(src0, src1)"})));
    assert!(gather(&[7, 3]).problem().key_text().contains("run_time 4 2 7 3\n"));
    let fields = json!({"shape": "concat(src1, reverse(src0))", "target": "sve", "scalable": true});
    let scalable = question(listed(&[4, 8], fields));
    assert_eq!(Vec::from_iter(scalable.longer()[1].source_lanes().lengths()), [16, 32]);
    for asked in [gather(&[7, 3]), scalable] {
        let problem = asked.problem();
        assert_eq!(problem.replay(&asked.baseline()), Ok(()));
        assert_eq!(Question::try_from(&Request::from(problem)).unwrap().problem(), problem);
    }
}

#[test]
fn loops_and_free_orders_find_each_source() {
    let loops =
        Loops::try_from(&request(&listed(&[2, 40], json!({"shape": "reverse(src1)"})))).unwrap();
    assert_eq!(Vec::from_iter(loops.sources().registers.lengths()), [1, 10]);
    let load = &loops.nests()[0].loads[0];
    assert_eq!((load.source, load.register, &load.steps[..]), (Some(1), 9, &[-1][..]));

    let free = request(&listed(&[3, 8], json!({"mask": [10, 9, 8, 7], "order": "any"})));
    let asked = Question::try_from(&free).unwrap();
    let arrangements = Freedom::new(&free, &asked).unwrap().arrangements();
    let in_order = arrangements.iter().find(|it| it.lanes == [[3, 2, 1, 0]]).unwrap();
    assert_eq!(
        (registers(&in_order.question), in_order.question.baseline().ops()),
        (vec![(1, 1)], 0)
    );
}

#[test]
fn a_bad_list_is_refused_at_its_place() {
    let held = json!({"lanes": 4, "carrier": "accumulator"});
    let ask = |sources: Value, source_lanes: Option<u32>| {
        try_question(
            json!({"element": "i32", "mask": [7], "sources": sources, "source_lanes": source_lanes}),
        )
    };
    assert_eq!(
        ask(json!([held, held]), None).unwrap().sources().carrier.to_string(),
        "accumulator"
    );
    for (sources, source_lanes, field, cause) in [
        (json!([]), None, "sources", "is empty"),
        (json!([{"lanes": 8}, {"lanes": 0}]), None, "sources[1].lanes", "at least 1"),
        (json!([{"lanes": 8}, 4]), None, "sources[1]", "such as"),
        (json!([{"lanes": u32::MAX}, {"lanes": 1}]), None, "sources", "in all"),
        (json!([{"lanes": 4}, {"lanes": 3}]), None, "mask", "lanes 0..6"),
        (json!([{"lanes": 4}, {"lanes": 8}]), Some(4), "source_lanes", "leave it out"),
    ] {
        let error = ask(sources, source_lanes).unwrap_err();
        assert_eq!(error.field, field, "{error}");
        assert!(error.detail.contains(cause), "{error}");
    }
}
