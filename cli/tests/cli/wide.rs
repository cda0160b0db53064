//! Vectors too wide for one search, flat and as loops. Z3 proves each answer whole, against a mask
//! that is worked out here.

use std::collections::BTreeMap;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::harness::{Server, run};
use crate::routes::{assert_right, with};
use crate::shapes::{shaped, solve, transposed, with_mask};

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> i64 {
    value.as_i64().unwrap()
}

fn ops(program: &Value) -> i64 {
    let is_free = |step: &&Value| step["op"] == "slice" || step["op"] == "concat";
    list(&program["steps"]).iter().filter(|step| !is_free(step)).count() as i64
}

/// Gives its ops.
#[track_caller]
fn check_flat(server: &Server, plain: &Value, answer: &Value) -> i64 {
    assert_right(server, plain, answer);
    let ops = ops(&answer["program"]);
    assert_eq!(answer["cost"]["ops"], ops);
    assert!(number(&answer["lower_bound"]) <= ops);
    assert_eq!(answer["status"] == "optimal", answer["lower_bound"] == ops);
    let tiles = list(&answer["tiles"]).iter();
    assert!(ops <= tiles.map(|tile| number(&tile["uses"]) * number(&tile["ops"])).sum());
    assert!(answer["proof"]["method"].as_str().unwrap().contains("tile by tile"));
    ops
}

#[test]
fn the_longest_reversal_takes_three_ops_a_register() {
    let (server, request) = (Server::start(&[]), shaped("i8", 65_535, "reverse(src0)"));
    let answer = server.answer(&with(request.clone(), json!({"effort": "standard"})));
    let plain = with_mask(&request, (0..65_535).rev());
    assert!(check_flat(&server, &plain, &answer) <= 3072, "{}", answer["tiles"]);

    let again = server.answer(&plain);
    assert_eq!((&again["cached"], &again["shape"]["name"]), (&json!(true), &json!("reverse")));
    assert!(again["key"] == answer["key"] && again["program"] == answer["program"]);
}

#[test]
fn a_transpose_goes_in_stages() {
    let server = Server::start(&[]);
    for (element, side, most) in [("i32", 64, 1024), ("i8", 64, 384), ("i16", 32, 160)] {
        let request = shaped(element, side * side, &format!("transpose(src0, {side}, {side})"));
        let (answer, side) = (server.answer(&request), side as i64);
        let ops = check_flat(&server, &with_mask(&request, transposed(side, side)), &answer);
        assert!(ops <= most, "{element}: {}", answer["tiles"]);
    }
}

#[test]
fn a_register_that_reads_more_than_one_search_takes_is_built_in_parts() {
    let server = Server::start(&[]);
    for factor in [16, 64] {
        let request = shaped("i8", 8192, &format!("deinterleave(src0, {factor}, 3)"));
        let (answer, plain) =
            (server.answer(&request), with_mask(&request, (3..8192).step_by(factor)));
        let ops = check_flat(&server, &plain, &answer);
        assert!(ops <= number(&answer["lower_bound"]) * 3 / 2, "{}", answer["tiles"]);
    }
}

#[test]
fn lanes_at_any_other_stride_are_selected_into_one_register_and_then_sorted() {
    let server = Server::start(&[]);
    for factor in [9, 10, 12] {
        let request = shaped("i8", 64 * factor, &format!("deinterleave(src0, {factor}, 3)"));
        let plain = with_mask(&request, (3..64 * factor as i64).step_by(factor));
        let answer = server.answer(&request);
        // A shift and a select for each source, and a network for the one register.
        let most = 2 * factor as i64 + 24;
        assert!(check_flat(&server, &plain, &answer) <= most, "{}", answer["tiles"]);
    }
}

#[test]
fn each_distinct_tile_is_searched_once_and_stored() {
    let server = Server::start(&[]);
    let interleave =
        |lanes| with(shaped("i16", lanes, "interleave(src0, src1)"), json!({"sources": 2}));
    let only = |request| with(request, json!({"cache": "only"}));
    assert_eq!(server.post("/v1/sequences", &only(interleave(640))).problem(), (404, "cache_miss"));

    let answer = server.answer(&interleave(640));
    let [tile] = list(&answer["tiles"]) else { panic!("{}", answer["tiles"]) };
    assert_eq!((&tile["uses"], &tile["ops"]), (&json!(20), &json!(2)));
    assert_eq!((&answer["status"], &answer["cost"]["ops"]), (&json!("optimal"), &json!(40)));
    let stored = server.get(&format!("/v1/sequences/{}", tile["key"].as_str().unwrap()));
    assert_eq!(stored.json["cost"]["ops"], 2);

    for request in
        [interleave(32), interleave(6400), with(interleave(960), json!({"form": "loops"}))]
    {
        let answer = server.answer(&only(request));
        assert_eq!((&answer["cached"], &answer["status"]), (&json!(true), &json!("optimal")));
    }
}

#[test]
fn masks_with_no_structure_are_answered_on_every_target() {
    let (server, mut rng) = (Server::start(&[]), ChaCha8Rng::seed_from_u64(1));
    for (lanes, fields) in [
        (150, json!({"element": "i32"})),
        (150, json!({"element": "i32", "target": "aie2", "carrier": "accumulator"})),
        (600, json!({"element": "i1"})),
        (150, json!({"element": "i16", "target": "neon"})),
        (150, json!({"element": "i32", "target": "sve", "vector_bits": 256})),
    ] {
        let request = with(shaped("", lanes as usize, ""), fields);
        let mut shuffled = Vec::from_iter(0..lanes);
        shuffled.shuffle(&mut rng);
        let drawn = (0..lanes).map(|_| rng.random_range(-9..lanes).max(-2)).collect();
        for mask in [shuffled, drawn] {
            let plain = with_mask(&request, mask);
            let answer = server.answer(&plain);
            assert!(check_flat(&server, &plain, &answer) <= number(&answer["baseline"]["ops"]));
        }
    }
}

#[test]
fn a_shuffled_vector_takes_half_the_baseline_even_if_it_resembles_a_transpose_by_chance() {
    let server = Server::start(&[]);
    for lanes in [555, 600] {
        let mut mask = Vec::from_iter(0..lanes);
        mask.shuffle(&mut ChaCha8Rng::seed_from_u64(1));
        let request = with(shaped("", lanes as usize, ""), json!({"element": "i8"}));
        let answer = server.answer(&with_mask(&request, mask));
        let (ops, baseline) = (ops(&answer["program"]), number(&answer["baseline"]["ops"]));
        assert!(2 * ops <= baseline, "{lanes} lanes: {ops} against {baseline}");
    }
}

#[test]
fn a_deadline_still_gives_a_proven_program() {
    let server = Server::start(&[]);
    let mut mask = Vec::from_iter(0..1500);
    mask.shuffle(&mut ChaCha8Rng::seed_from_u64(2));
    let plain = with_mask(&shaped("i16", 1500, ""), mask);
    let answer =
        server.answer(&with(plain.clone(), json!({"effort": "thorough", "deadline_ms": 1})));
    assert_eq!(answer["complete"], false);
    check_flat(&server, &plain, &answer);
}

#[test]
fn warming_a_wide_request_stores_all_that_it_needs() {
    let directory = tempfile::tempdir().unwrap();
    let [file, db] = ["wide.jsonl", "cache.db"].map(|name| directory.path().join(name));
    let transpose = shaped("i32", 1024, "transpose(src0, 32, 32)");
    let requests = [
        with(transpose.clone(), json!({"form": "loops"})),
        with(shaped("i32", 320, "deinterleave(src0, 2, 1)"), json!({"order": "any"})),
        transpose,
    ];
    std::fs::write(&file, requests.each_ref().map(Value::to_string).join("\n")).unwrap();
    let [file_name, db_name] = [&file, &db].map(|path| path.to_str().unwrap());
    let warmed = run(&["warm", file_name, "--db", db_name, "--effort", "quick"]);
    assert_eq!(warmed.status, 0, "{warmed:?}");
    let server = Server::on(&db);
    for request in requests {
        assert_eq!(server.answer(&with(request, json!({"cache": "only"})))["cached"], true);
    }
}

/// The register at an address on one trip of a nest.
fn register(address: &Value, counts: &[Value], mut trip: i64) -> i64 {
    let offsets = list(&address["steps"]).iter().zip(counts).map(|(step, count)| {
        let index = trip % number(count);
        trip /= number(count);
        number(step) * index
    });
    number(&address["register"]) + offsets.sum::<i64>()
}

/// Every trip of every nest, as one program in which loads and stores are slices.
fn unrolled(answer: &Value) -> Value {
    let (mut steps, mut stored) = (Vec::new(), BTreeMap::new());
    let slice = |id: &str, of: String, register| json!({"id": id, "op": "slice", "args": [of], "register": register});
    for (index, nest) in list(&answer["loops"]).iter().enumerate() {
        let counts = list(&nest["counts"]);
        for trip in 0..counts.iter().map(number).product() {
            let own = |name: &str| format!("n{index}_{trip}_{name}");
            let renamed = |name: &Value| own(name.as_str().unwrap());
            for (source, load) in list(&nest["loads"]).iter().enumerate() {
                let (id, of) = (own(&format!("src{source}")), format!("src{}", load["source"]));
                steps.push(slice(&id, of, register(load, counts, trip)));
            }
            for step in list(&nest["program"]["steps"]) {
                let args =
                    Vec::from_iter(step["args"].as_array().into_iter().flatten().map(renamed));
                steps.push(with(step.clone(), json!({"id": renamed(&step["id"]), "args": args})));
            }
            for (store, part) in list(&nest["stores"]).iter().zip(0..) {
                let id = own(&format!("store{part}"));
                steps.push(slice(&id, renamed(&nest["program"]["result"]), part));
                assert_eq!(stored.insert(register(store, counts, trip), id), None);
            }
        }
    }
    assert!(stored.keys().copied().eq(0..stored.len() as i64));
    steps.push(json!({"id": "all", "op": "concat", "args": Vec::from_iter(stored.into_values())}));
    json!({"steps": steps, "result": "all"})
}

fn in_loops(server: &Server, request: &Value) -> Value {
    server.answer(&with(request.clone(), json!({"form": "loops"})))
}

#[test]
fn loops_unroll_to_the_mask_and_have_a_key_of_their_own() {
    let server = Server::start(&[]);
    let cases: [(&str, usize, &str, Vec<i64>); 5] = [
        ("i8", 1000, "reverse(src0)", (0..1000).rev().collect()),
        ("i16", 500, "rotate(src0, 77)", (77..500).chain(0..77).collect()),
        ("i32", 1536, "transpose(src0, 32, 48)", transposed(32, 48).collect()),
        ("i32", 480, "transpose(src0, 160, 3)", transposed(160, 3).collect()),
        ("i16", 200, "zext(src0, 2)", (0..200).flat_map(|lane| [lane, -2]).collect()),
    ];
    for (element, lanes, shape, mask) in cases {
        for target in ["aie2p", "neon"] {
            let request = with(shaped(element, lanes, shape), json!({"target": target}));
            let (answer, plain) = (in_loops(&server, &request), with_mask(&request, mask.clone()));
            let program = unrolled(&answer);
            assert_eq!(
                (&answer["cost"]["ops"], &answer["program"]),
                (&json!(ops(&program)), &Value::Null)
            );
            assert_right(&server, &plain, &json!({"program": program}));
            assert_eq!(in_loops(&server, &plain)["key"], answer["key"], "{shape}");

            let flat = server.answer(&request);
            assert_ne!(flat["key"], answer["key"]);
            assert!(number(&answer["lower_bound"]) <= number(&flat["cost"]["ops"]));
        }
    }
}

#[test]
fn the_loops_of_a_regular_shape_do_not_grow_with_its_lanes() {
    let server = Server::start(&[]);
    let bodies = |element, (lanes, shape)| {
        let answer = in_loops(&server, &shaped(element, lanes, shape));
        Vec::from_iter(list(&answer["loops"]).iter().map(|nest| nest["program"].clone()))
    };
    for (element, small, large) in [
        ("i8", (6527, "reverse(src0)"), (65_535, "reverse(src0)")),
        ("i32", (4096, "transpose(src0, 64, 64)"), (61_440, "transpose(src0, 256, 240)")),
    ] {
        assert_eq!(bodies(element, small), bodies(element, large));
    }
}

#[test]
fn a_listing_shows_tiles_or_loops() {
    let flags = "--target aie2p --element i32 --source-lanes 1600";
    let flat = solve(flags, "reverse(src0)").stdout;
    assert!(flat.contains("1 -> 1 registers, 100 x ") && flat.lines().count() < 60, "{flat}");
    let loops = solve(&format!("{flags} --form loops"), "reverse(src0)").stdout;
    assert!(loops.contains("for i0 < 100:\n    src0 = load source0[99 - 1*i0]"), "{loops}");
}
