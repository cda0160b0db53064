//! Loops of every build, around random bodies.

use lanewright_ir::{Address, Circuit, Format, Loops, Nest, Question};
use lanewright_request::Request;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::programs::{self, Case, Lanes, Register, random_circuit};

/// Each result of a request on three sources, in registers of `L` lanes.
const SHAPES: [(usize, &[&str]); 10] = [
    (40, &["reverse(src0)"]),
    (12, &["slice(rotate(src1, 3), 0, 1, 11L)", "zext(src2, 2)"]),
    (12, &["deinterleave(src0, 3, 0)", "deinterleave(src0, 3, 1)", "deinterleave(src0, 3, 2)"]),
    (24, &["permute(src0, [2, 3, 4, L], [2, 0, 1, 3])"]),
    (30, &["transpose(src2, 10, 3L)"]),
    (1, &["interleave(src0, src1)"]),
    (6, &["interleave(src0, reverse(src1))", "broadcast(src2, 1, 6L)"]),
    // More steps than there are pointers, and more loops than there are counters.
    (
        8,
        &[
            "slice(src0, 0, 1, 2L)",
            "slice(src1, 0, 4, 2L)",
            "interleave(slice(src2, 0, 2, 2L), slice(reverse(src0), 0, 3, 2L))",
        ],
    ),
    (
        8,
        &[
            "slice(interleave(src0, reverse(src1), broadcast(src2, 0, 8L), zext(slice(src0, 0, 1, 4L), 2)), 0, 1, 16L)",
            "slice(src1, 0, 2, 4L)",
        ],
    ),
    (64, &["permute(src0, [2, 2, 2, 2, 2, 2, L], [5, 4, 3, 2, 1, 0, 6])"]),
];

const TYPES: [(&str, usize, [&str; 2]); 5] = [
    ("i32", 16, ["vector", "vector"]),
    ("bf16", 32, ["vector", "vector"]),
    ("f32", 16, ["accumulator", "vector"]),
    ("i64", 8, ["vector", "accumulator"]),
    ("i1", 64, ["predicate", "predicate"]),
];

fn request(value: Value) -> Request {
    Request::from_json(&value.to_string()).unwrap()
}

fn in_lanes(shape: &str, lanes: usize) -> String {
    let word = |word: &str| match word.trim_end_matches([',', ')', ']']).strip_suffix('L') {
        Some(count) => {
            word.replace(&format!("{count}L"), &(count.parse().unwrap_or(1) * lanes).to_string())
        }
        None => word.to_owned(),
    };
    shape.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

pub fn cases(target: &str, count: usize) -> Vec<Case> {
    let case = |number: usize| {
        let (registers, shapes) = SHAPES[number % SHAPES.len()];
        let (element, lanes, [carrier, result_carrier]) =
            TYPES[(number + number / SHAPES.len()) % TYPES.len()];
        let request = request(json!({
            "target": target, "element": element, "carrier": carrier,
            "result_carrier": result_carrier, "sources": 3, "source_lanes": registers * lanes,
            "results": Vec::from_iter(shapes.iter().map(|shape| in_lanes(shape, lanes))),
        }));
        let (loops, flat) =
            (Loops::try_from(&request).unwrap(), Question::try_from(&request).unwrap());
        let rng = &mut ChaCha8Rng::seed_from_u64(number as u64);
        let bodies = loops.nests().iter().map(|nest| random_circuit(rng, &nest.body)).collect();
        let case = Case::new(format!("loops{number}"), flat, Circuit::default());
        Case { loops: Some((loops, bodies)), ..case }
    };
    (0..count)
        .map(case)
        .chain([in_passes(target)])
        .chain(super::run_time::looped_cases(target))
        .collect()
}

/// What the loops leave in the results' registers, by their definition.
pub fn outputs(loops: &Loops, bodies: &[Circuit], sources: &[Vec<Register>]) -> Vec<Lanes> {
    let mut results = vec![Lanes::new(); loops.result_registers()];
    for (nest, body) in loops.nests().iter().zip(bodies) {
        for trip in 0..nest.trips() {
            let load = |at: &Address| vec![sources[at.source.unwrap()][on(nest, trip, at)].clone()];
            let loaded = Vec::from_iter(nest.loads.iter().map(load));
            for (at, value) in nest.stores.iter().zip(programs::outputs(&nest.body, body, &loaded))
            {
                results[on(nest, trip, at)] = value;
            }
        }
    }
    results
}

fn on(nest: &Nest, mut trip: usize, address: &Address) -> usize {
    let mut register = address.register as i64;
    for (count, step) in nest.counts.iter().zip(&address.steps) {
        register += (trip % count) as i64 * step;
        trip /= count;
    }
    register as usize
}

fn reversal(lanes: usize) -> Case {
    let request = request(json!({
        "target": "aie2p", "element": "i64", "source_lanes": lanes, "shape": "reverse(src0)",
    }));
    let loops = Loops::try_from(&request).unwrap();
    let bodies = loops.nests().iter().map(|nest| nest.body.baseline()).collect();
    let case = Case::new("f".into(), Question::try_from(&request).unwrap(), Circuit::default());
    Case { loops: Some((loops, bodies)), ..case }
}

#[test]
fn the_code_does_not_grow_with_the_lanes() {
    let (small, large) = (reversal(1605), reversal(16_005));
    for format in [Format::Loom, Format::Mlir, Format::Llvm, Format::Cpp, Format::Asm] {
        let lines = |case: &Case| case.text(format).lines().count();
        assert!(lines(&large) <= lines(&small) + 2, "{format}");
        for part in ["shape: reverse(src0)", "cost: ops ", "status: best_known"] {
            assert!(large.text(format).contains(part), "{format} has no {part}");
        }
    }
}

#[test]
fn constants_are_loaded_ahead_of_a_loop() {
    let text = reversal(1600).text(Format::Asm);
    let (before, body) = text.split_once("\n.Lf_1:\n").unwrap();
    assert!(before.contains("movxm"), "{text}");
    assert!(!body.contains("mov"), "{text}");
}

#[test]
fn a_nest_reuses_the_constants_that_the_one_before_it_left() {
    let case = reversal(1605);
    let (loops, bodies) = case.loops.as_ref().unwrap();
    let apart = loops.nests().iter().zip(bodies).map(|(nest, body)| nest.body.cost(body).constants);
    let apart = Vec::from_iter(apart);
    assert!(apart.len() == 2 && apart[1] > 0, "{apart:?}");
    assert_eq!(case.cost().constants, apart[0]);
}

#[test]
fn loom_refuses_loops_over_predicates_before_any_search() {
    let error = Request::check_emit(&request(json!({
        "target": "aie2p", "element": "i1", "mask": [0], "form": "loops", "emit": ["loom"],
    })));
    assert!(error.unwrap_err().to_string().contains("no known load of a predicate"));
}

/// A transpose in passes, whose later nests work in place.
fn in_passes(target: &str) -> Case {
    let request = request(
        json!({"target": target, "element": "i32", "source_lanes": 256, "shape": "transpose(src0, 16, 16)"}),
    );
    let (flat, loops) = (
        Question::try_from(&request).unwrap(),
        Loops::try_from(&request).unwrap().in_passes(4).unwrap(),
    );
    loops.replay(&flat).unwrap();
    let bodies = loops.nests().iter().map(|nest| nest.body.baseline()).collect();
    let case = Case::new("passes".to_owned(), flat.clone(), flat.baseline());
    Case {
        wanted: Some(programs::outputs(&flat, &case.circuit, &case.sources)),
        loops: Some((loops, bodies)),
        ..case
    }
}
