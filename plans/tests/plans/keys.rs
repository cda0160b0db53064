use lanewright_ir::{Key, Question};
use lanewright_request::Request;
use serde_json::{Value, json};

use crate::question;

fn key(request: Value) -> Key {
    question(request).problem().key()
}

#[test]
fn every_spelling_shares_a_key() {
    let plain = key(json!({"element": "i16", "mask": [1, 2], "sources": 2}));
    for spelling in [
        json!({"element": "bf16", "mask": [3, 0], "sources": 2}),
        json!({"element": "i8", "mask": [2, 3, 4, 5], "sources": 2}),
        json!({"element": "i16", "mask": [5, 2, null], "source_lanes": 2, "sources": 4}),
        json!({"element": "i16", "results": [[33, 0]], "source_lanes": 64, "effort": "quick"}),
    ] {
        assert_eq!(key(spelling.clone()), plain, "{spelling}");
    }
}

#[test]
fn an_instruction_set_is_keyed_by_its_contents() {
    let with = |profile: &str, without: &[&str]| {
        key(json!({"element": "i8", "mask": [1, 0], "profile": profile, "without": without}))
    };
    assert_eq!(
        with("loom", &[]),
        with("v1", &["shuffle:accumulator", "is_zero", "broadcast_shuffle"])
    );
    assert_eq!(with("v1", &["splat"]), with("v1", &["splat:32", "splat:8", "splat:16", "splat:8"]));
    assert_ne!(with("v1", &[]), with("v1", &["shuffle:40"]));
}

#[test]
fn the_canonical_request_has_the_same_key() {
    for request in [
        json!({"element": "i1", "mask": [70, -2, 3], "source_lanes": 100, "profile": "confirmed"}),
        json!({"element": "f64", "mask": [2, -1, 0], "result_carrier": "accumulator"}),
        json!({"element": "i8", "mask": [-1], "objective": "bytes", "max_vector_registers": 3}),
    ] {
        let asked = question(request);
        let canonical = Question::try_from(&Request::from(asked.problem())).unwrap();
        assert_eq!(canonical.problem(), asked.problem());
    }
}

#[test]
fn the_documented_vectors_hold() {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/cache.md");
    let page = std::fs::read_to_string(page).unwrap();
    let rows = page.lines().filter(|line| line.starts_with("| `{"));
    let vectors: Vec<_> = rows.map(|row| row.split('`').collect::<Vec<_>>()).collect();
    assert!(vectors.len() > 10);
    for cells in &vectors {
        let request = serde_json::from_str(cells[1]).unwrap();
        assert_eq!(key(request).to_string(), cells[3], "{}", cells[1]);
    }
    let text = question(serde_json::from_str(vectors[0][1]).unwrap()).problem().key_text();
    assert!(page.contains(&format!("```text\n{text}```")), "{text}");
}
