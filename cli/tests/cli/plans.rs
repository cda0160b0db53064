//! What holds for every kind of request alike.

use serde_json::{Value, json};

use crate::harness::Server;
use crate::routes::with;
use crate::shapes::shaped;

#[test]
fn every_kind_of_request_reports_progress_and_keeps_a_deadline() {
    let server = Server::start(&[]);
    let scalable = json!({"target": "sve", "scalable": true});
    let turn = json!({"parameters": {"n": {"min": 0, "max": 3}}});
    let looped = |shape| with(shaped("i32", 320, shape), json!({"form": "loops"}));
    for request in [
        shaped("i32", 16, "reverse(src0)"),
        shaped("i32", 320, "rotate(src0, 1)"),
        with(shaped("i32", 320, "rotate(src0, 2)"), json!({"form": "loops"})),
        with(shaped("i32", 32, "deinterleave(src0, 2, 1)"), json!({"order": "any"})),
        with(shaped("i32", 16, "rotate(src0, n)"), turn.clone()),
        with(shaped("i32", 4, "reverse(src0)"), scalable.clone()),
        with(with(shaped("i32", 4, "rotate(src0, n)"), turn.clone()), scalable.clone()),
        with(looped("rotate(src0, n)"), turn.clone()),
        with(looped("reverse(src0)"), scalable.clone()),
        with(with(looped("reverse(rotate(src0, n))"), turn), scalable),
    ] {
        let late = json!({"effort": "thorough", "deadline_ms": 0, "cache": "bypass"});
        assert_eq!(server.answer(&with(request.clone(), late))["proof"]["result"], "equivalent");

        let stream = server.post("/v1/sequences/stream", &request).text;
        let events = stream.lines().filter_map(|line| line.strip_prefix("data: "));
        let events = Vec::from_iter(events.map(|data| data.parse::<Value>().unwrap()));
        let [.., progress, answer] = &events[..] else { panic!("{request}: {stream}") };
        assert_eq!(progress["cost"], answer["cost"]["ops"], "{request}");
        assert_eq!(progress["lower_bound"], answer["lower_bound"], "{request}");
    }
}

#[test]
fn a_refusal_says_whether_no_program_exists_or_none_was_found() {
    let server = Server::start(&[]);
    let proven = |request: &Value, fields: Value| {
        let reply = server.post("/v1/sequences", &with(request.clone(), fields));
        assert_eq!(reply.problem(), (422, "infeasible"));
        reply.json["proven"].as_bool().unwrap()
    };
    let stripped = |lanes| {
        let fields = json!({"without": ["shuffle", "shift", "select", "broadcast"]});
        with(shaped("i32", lanes, "reverse(src0)"), fields)
    };
    assert!(proven(&stripped(16), json!({})));
    // What rules out one body or one tile says nothing of the other ways to cut up the whole.
    assert!(!proven(&stripped(320), json!({"form": "loops"})));
    assert!(!proven(&stripped(320), json!({})));
    assert!(!proven(&shaped("i8", 64, "reverse(src0)"), json!({"max_vector_registers": 0})));
}
