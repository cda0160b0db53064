//! The requests whose answers are recorded: every kind, on every target.

use serde_json::{Value, json};

/// A name for each target, the fields that choose it, and the bytes in its registers.
pub fn targets() -> Vec<(&'static str, Value, usize)> {
    vec![
        ("aie2p", json!({"target": "aie2p"}), 64),
        ("aie2", json!({"target": "aie2"}), 64),
        ("sse2", json!({"target": "x86", "cpu": "x86-64"}), 16),
        ("icelake", json!({"target": "x86", "cpu": "icelake-server"}), 64),
        ("neon", json!({"target": "neon"}), 16),
        ("sve128", json!({"target": "sve", "vector_bits": 128}), 16),
        ("sve512", json!({"target": "sve", "vector_bits": 512}), 64),
    ]
}

/// A target that lacks a kind has its refusal recorded.
pub fn kinds(register_bytes: usize) -> Vec<(&'static str, Value)> {
    let words = register_bytes / 4;
    let shape = |registers: usize, shape: &str, more: Value| {
        let fields = json!({"element": "i32", "source_lanes": registers * words, "shape": shape});
        super::merged(fields, &more)
    };
    let turn = json!({"n": {"min": 0, "max": 3}});
    let halves = ["deinterleave(src0, 2, 0)", "deinterleave(src0, 2, 1)"];
    vec![
        ("mask", json!({"element": "i16", "mask": [5, -1, -2, 0], "sources": 2})),
        ("results", json!({"element": "f32", "source_lanes": 2 * words, "results": halves})),
        ("predicate", json!({"element": "i1", "mask": [1, 0, 3, 2]})),
        ("nibbles", json!({"element": "i4", "mask": [2, 3, 0, 1]})),
        ("accumulator", json!({"element": "f32", "mask": [1, 0], "carrier": "accumulator"})),
        ("bytes", shape(1, "reverse(src0)", json!({"objective": "bytes"}))),
        ("cycles", shape(1, "rotate(src0, 1)", json!({"objective": "inline_cycles"}))),
        ("limits", shape(1, "reverse(src0)", json!({"max_vector_registers": 2}))),
        ("profile", shape(1, "zext(src0, 2)", json!({"profile": "loom"}))),
        ("wide", shape(9, "rotate(src0, 1)", json!({}))),
        ("loops", shape(10, "interleave(src0, src1)", json!({"sources": 2, "form": "loops"}))),
        ("order", shape(2, "deinterleave(src0, 2, 1)", json!({"order": "any"}))),
        ("rotation", shape(1, "rotate(src0, n)", json!({"parameters": turn}))),
        ("gather", shape(1, "gather(src0, slice(src1, 0, 1, 2))", json!({"sources": 2}))),
        ("scalable", shape(1, "reverse(src0)", json!({"scalable": true}))),
        (
            "miss",
            json!({"element": "i8", "mask": [2, 0, 1], "cache": "only", "on_miss": "baseline"}),
        ),
    ]
}
