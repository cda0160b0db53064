//! What the objectives and the register limits promise.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::harness::Server;
use crate::routes::with;

const REGISTERS: [&str; 2] = ["vector_registers", "scalar_registers"];

fn cost(answer: &Value, measure: &str) -> u64 {
    answer["cost"][measure].as_u64().unwrap()
}

/// A few lanes of one register, scattered so that select masks are dear.
fn sparse(rng: &mut ChaCha8Rng) -> Value {
    let types = [("i1", 64), ("i8", 64), ("i16", 32), ("i32", 16), ("i64", 8)];
    let &(element, lanes) = types.choose(rng).unwrap();
    let mut mask = vec![None; lanes];
    for _ in 0..4 {
        let at = rng.random_range(0..lanes);
        mask[at] = [at, at + lanes, rng.random_range(0..2 * lanes)].choose(rng).copied();
    }
    let target = ["aie2", "aie2p"].choose(rng);
    json!({"target": target, "element": element, "sources": 2, "mask": mask, "effort": "quick"})
}

fn shaped(element: &str, lanes: usize, shape: &str) -> Value {
    json!({
        "target": "aie2p", "element": element, "source_lanes": lanes, "shape": shape,
        "effort": "quick",
    })
}

#[test]
fn an_objective_may_take_more_ops_but_never_loses_to_them_on_its_own_measure() {
    let (server, rng) = (Server::start(&[]), &mut ChaCha8Rng::seed_from_u64(4));
    let mut requests = Vec::from_iter((0..30).map(|_| sparse(rng)));
    // Its smallest tiles do not make the smallest whole.
    let wide = shaped("i16", 320, "reverse(slice(src0, 3, 1, 315))");
    requests.push(with(wide, json!({"target": "aie2"})));
    // Nor do the smallest bodies make the smallest loops.
    for looped in
        [shaped("i8", 704, "deinterleave(src0, 8, 5)"), shaped("i32", 189, "reverse(src0)")]
    {
        requests.push(with(looped, json!({"target": "aie2", "form": "loops"})));
    }
    // Nor the fastest stages the fastest program with run-time operands.
    requests.push(json!({
        "target": "sve", "vector_bits": 256, "element": "i16", "source_lanes": 32, "sources": 3,
        "results": ["src2", "permute(reverse(rotate(src1, n)), [2, 2, 8], [2, 1, 0])"],
        "parameters": {"n": {"min": -25, "max": -22}}, "effort": "quick",
    }));
    // Byte selects with long loads, which one more op can do without.
    for lanes in [
        &[(23, 23), (29, 124), (30, 30), (51, 114), (52, 124)][..],
        &[(29, 93), (30, 80), (48, 48), (49, 49), (58, 80), (59, 123)],
        &[(17, 49), (18, 82), (49, 47), (50, 47), (56, 56), (57, 121)],
        &[(14, 78), (15, 84), (16, 16), (54, 118), (55, 84), (57, 84), (58, 122)],
    ] {
        let mut mask = vec![None; 64];
        lanes.iter().for_each(|&(at, lane)| mask[at] = Some(lane));
        let blend = json!({"target": "aie2p", "element": "i8", "sources": 2, "effort": "quick"});
        requests.push(with(blend, json!({"mask": mask})));
    }
    let shortest = Vec::from_iter(requests.iter().map(|request| server.answer(request)));
    for objective in ["inline_cycles", "bytes"] {
        let mut longer_and_better = 0;
        for (request, shortest) in requests.iter().zip(&shortest) {
            let answer = server.answer(&with(request.clone(), json!({"objective": objective})));
            let (own, bound) = (cost(&answer, objective), answer["lower_bound"].as_u64().unwrap());
            assert!(bound <= own && own <= cost(shortest, objective), "{objective}: {request}");
            assert_eq!(answer["status"] == "optimal", bound == own, "{objective}: {request}");
            let is_longer = cost(&answer, "ops") > cost(shortest, "ops");
            longer_and_better += usize::from(is_longer && own < cost(shortest, objective));
        }
        assert!(longer_and_better > 0, "{objective} never chose a longer program");
    }
}

#[test]
fn a_register_limit_is_kept_or_the_request_is_infeasible() {
    let (server, rng) = (Server::start(&[]), &mut ChaCha8Rng::seed_from_u64(5));
    let (mut tightened, mut refused) = (0, 0);
    for request in (0..15).map(|_| sparse(rng)) {
        let free = server.answer(&request);
        for kind in REGISTERS {
            let within = |limit: u64| with(request.clone(), json!({format!("max_{kind}"): limit}));
            let used = cost(&free, kind);
            let same = server.answer(&within(used));
            assert!(
                cost(&same, kind) <= used && cost(&same, "ops") <= cost(&free, "ops"),
                "{same}"
            );
            let Some(fewer) = used.checked_sub(1) else { continue };
            let reply = server.post("/v1/sequences", &within(fewer));
            if reply.status == 200 {
                assert!(cost(&reply.json, kind) <= fewer, "{}", reply.text);
                tightened += 1;
            } else {
                assert_eq!(reply.problem(), (422, "infeasible"));
                refused += 1;
            }
        }
    }
    assert!(tightened > 0 && refused > 0, "{tightened} tightened, {refused} refused");
}

#[test]
fn the_reversal_that_takes_loom_445_cycles_takes_6() {
    let answer = Server::start(&[]).answer(&shaped("i8", 128, "reverse(src0)"));
    assert_eq!((cost(&answer, "cycles"), &answer["baseline"]["cycles"]), (6, &json!(445)));
    assert!(answer["baseline"]["bytes"].as_u64().unwrap().abs_diff(2296) <= 22);
}

#[test]
fn with_no_limit_a_program_too_large_for_the_registers_goes_through_memory() {
    let request = with(shaped("i32", 256, "transpose(src0, 16, 16)"), json!({"emit": ["asm"]}));
    let answer = Server::start(&[]).answer(&request);
    assert!(cost(&answer, "vector_registers") > 12);
    assert!(cost(&answer, "cycles") > cost(&answer, "inline_cycles") + 1);
    assert!(answer["code"]["asm"].as_str().unwrap().contains("vlda x"));
}
