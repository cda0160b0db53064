use lanewright_ir::{Lane, Program, RequestFault, Routing};
use lanewright_request::from_json;
use serde_json::{Value, json};

use crate::question;

fn program(program: Value) -> Program {
    from_json(program.to_string().as_bytes()).unwrap()
}

/// The source byte that a chain of `from` leads to.
fn origin(routing: &Routing, value: usize, byte: usize) -> Option<usize> {
    let held = routing.values[value].bytes[byte];
    match held.from {
        Some(from) => origin(routing, from.value, from.byte),
        None => held.source.filter(|_| routing.values[value].op.is_none()),
    }
}

#[test]
fn every_result_byte_leads_back_to_the_lane_that_the_mask_names() {
    let mask = json!([79, 0, -2, 41, -1, 39, 40, 5]);
    for mut request in [
        json!({"target": "aie2p", "element": "i16"}),
        json!({"target": "aie2", "element": "i32", "carrier": "accumulator"}),
        json!({"target": "aie2p", "element": "i1"}),
        json!({"target": "neon", "element": "i32"}),
        json!({"target": "sve", "vector_bits": 256, "element": "i1"}),
    ] {
        request["results"] = json!([mask, [3, 2]]);
        request["source_lanes"] = json!(40);
        request["sources"] = json!(2);
        let question = question(request.clone());
        let routing = question.routing(&question.program(&question.baseline())).unwrap();
        let mut seen = vec![Vec::<Lane>::new(); 2];
        for result in &routing.results {
            assert_eq!(result.first_lane, seen[result.result].len());
            seen[result.result].extend(&result.lanes);
            for byte in 0..result.lanes.len() * routing.lane_bytes {
                let held = routing.values[result.value].bytes[byte];
                match result.lanes[byte / routing.lane_bytes] {
                    Lane::Source(lane) => {
                        let wanted = lane as usize * routing.lane_bytes + byte % routing.lane_bytes;
                        assert_eq!(held.source, Some(wanted), "{request}");
                        assert_eq!(origin(&routing, result.value, byte), Some(wanted), "{request}");
                    }
                    Lane::Zero => assert_eq!(held.constant, Some(0), "{request}"),
                    Lane::Any => {}
                }
            }
        }
        assert_eq!(seen, question.masks());
    }
}

#[test]
fn a_wrong_program_is_followed_as_it_is_written() {
    let question = question(json!({"target": "aie2p", "element": "i32", "mask": [0, 1]}));
    let steps = json!([{"id": "mine", "op": "shift", "args": ["src0", "src0"], "bytes": 4}]);
    let routing = question.routing(&program(json!({"steps": steps, "result": "mine"}))).unwrap();
    let step = &routing.values[1];
    assert_eq!((step.name.as_str(), step.op), ("mine", Some("shift")));
    assert_eq!(step.bytes[0].source, Some(4));
    assert_eq!(step.bytes[4].source, None, "it lies past the source's last lane");
}

#[test]
fn a_very_long_program_is_refused() {
    let question = question(json!({"target": "aie2p", "element": "i32", "mask": [0, 1]}));
    let step = |id| json!({"id": format!("v{id}"), "op": "splat", "bits": 8, "value": 0});
    let steps: Vec<Value> = (0..2000).map(step).collect();
    let error = question.routing(&program(json!({"steps": steps, "result": "v0"}))).unwrap_err();
    assert_eq!(error.fault, RequestFault::TooLarge);
}

#[test]
fn run_time_programs_are_followed_for_the_values_given() {
    for target in [
        json!({"target": "aie2p"}),
        json!({"target": "neon"}),
        json!({"target": "sve", "vector_bits": 256}),
    ] {
        for shape in ["rotate(src0, n)", "broadcast(src0, n, 5)", "rotate(gather(src0, src1), n)"] {
            let mut request = target.clone();
            request.as_object_mut().unwrap().extend([
                ("element".into(), json!("i32")),
                ("source_lanes".into(), json!(14)),
                ("sources".into(), json!(2)),
                ("shape".into(), json!(shape)),
                ("parameters".into(), json!({"n": {"min": 0, "max": 7}})),
            ]);
            let question = question(request.clone());
            let program = question.program(&question.baseline());
            let when = |n| question.routing_when(&program, &[("n".to_owned(), n)].into());
            assert_eq!(when(8).unwrap_err().field, "arguments.n");
            for n in [0, 1, 7] {
                let routing = when(n).unwrap();
                assert_eq!(routing.sample_indices, shape.contains("gather"));
                if !routing.sample_indices {
                    assert_eq!(routing.results[0].lanes[0], Lane::Source(n as u32), "{request}");
                }
                for result in &routing.results {
                    for (at, lane) in result.lanes.iter().enumerate() {
                        let wanted = match *lane {
                            Lane::Source(lane) => (Some(4 * lane as usize), None),
                            _ => (None, Some(0)),
                        };
                        let constant = routing.values[result.value].bytes[4 * at].constant;
                        let got = (origin(&routing, result.value, 4 * at), constant);
                        assert_eq!(got, wanted, "{request}, n = {n}");
                    }
                }
            }
        }
    }
}
