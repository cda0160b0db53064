//! What every answer promises, whatever is asked.

use serde_json::{Value, json};

use crate::harness::Server;
use crate::routes::{assert_right, swap, with};

const ELEMENTS: [&str; 13] = [
    "i1", "i8", "f8E4M3", "f8E5M2", "i16", "f16", "bf16", "i32", "f32", "i64", "f64", "index",
    "offset",
];

fn ops(answer: &Value) -> u64 {
    answer["cost"]["ops"].as_u64().unwrap()
}

#[track_caller]
fn sound_answer(server: &Server, request: &Value) -> Value {
    let answer = server.answer(request);
    assert_right(server, request, &answer);
    let bound = answer["lower_bound"].as_u64().unwrap();
    assert!(bound <= ops(&answer), "{request}: {answer}");
    assert_eq!(answer["status"] == "optimal", bound == ops(&answer), "{request}: {answer}");
    answer
}

#[test]
fn every_type_on_every_carrier_gets_a_program_no_longer_than_the_baseline() {
    let server = Server::start(&[]);
    for (target, element) in ["aie2p", "aie2"].into_iter().flat_map(|t| ELEMENTS.map(|e| (t, e))) {
        let carriers: &[&str] = match element {
            "i1" => &["predicate"],
            "i32" | "f32" | "i64" | "f64" | "index" | "offset" => &["vector", "accumulator"],
            _ => &["vector"],
        };
        for (from, to) in carriers.iter().flat_map(|from| carriers.iter().map(move |to| (from, to)))
        {
            let request = json!({
                "target": target, "element": element, "carrier": from, "result_carrier": to,
                "sources": 2, "source_lanes": 9, "mask": [17, null, 0, 0, "zero", 8, -1, -2, 9],
                "effort": "quick",
            });
            let answer = sound_answer(&server, &request);
            assert!(ops(&answer) <= answer["baseline"]["ops"].as_u64().unwrap(), "{request}");
        }
    }
}

#[test]
fn eight_registers_move_whole_for_nothing() {
    let server = Server::start(&[]);
    let mask: Vec<u32> = (0..64).map(|lane| lane ^ 56).collect();
    for carrier in ["vector", "accumulator"] {
        let fields = json!({"element": "i64", "mask": mask, "carrier": carrier});
        let answer = sound_answer(&server, &with(swap(), fields));
        assert_eq!((ops(&answer), &answer["status"]), (0, &json!("optimal")));
    }
}

#[test]
fn the_shortest_programs_are_found_and_survive_a_restart() {
    let mut server = Server::start(&[]);
    let reversal = json!({"element": "i8", "mask": Vec::from_iter((0..128).rev())});
    let cases = [(swap(), 1, 3), (with(swap(), reversal), 4, 254)];
    let check = |server: &Server, cached: bool| {
        for (request, shortest, baseline) in &cases {
            let answer = sound_answer(server, request);
            assert_eq!((ops(&answer), &answer["baseline"]["ops"]), (*shortest, &json!(baseline)));
            assert_eq!(answer["cached"], cached);
        }
    };
    check(&server, false);
    server.stop();
    check(&Server::on(&server.db()), true);
}

#[test]
fn a_narrower_instruction_set_has_its_own_row_program_and_bound() {
    let server = Server::start(&[]);
    let full = server.answer(&swap());
    let without = json!({"without": ["broadcast_shuffle", "shuffle", "shift"]});
    let narrow = sound_answer(&server, &with(swap(), without));
    assert_ne!(narrow["key"], full["key"]);
    assert!(narrow["lower_bound"].as_u64().unwrap() > ops(&full), "{narrow}");
}

#[test]
fn no_answer_relies_on_unconfirmed_behaviour() {
    let server = Server::start(&[]);
    let mask: Vec<u32> = (16..60).chain(64..84).collect();
    let aligned =
        json!({"target": "aie2", "element": "i8", "sources": 2, "mask": mask, "effort": "quick"});
    let answer = sound_answer(&server, &aligned);
    assert_eq!((&answer["unconfirmed"], ops(&answer)), (&json!([]), 2));
}
