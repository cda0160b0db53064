//! Requests that leave the order of their lanes free.

use rand::SeedableRng;
use rand::seq::index::sample;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::harness::Server;
use crate::routes::{assert_right, with};
use crate::shapes::{shaped, solve};

type Masks = Vec<Vec<i64>>;

fn listed(target: &str, element: &str, lanes: usize, results: &Masks) -> Value {
    let fields = json!({"target": target, "shape": null, "results": results});
    with(shaped(element, lanes, ""), fields)
}

/// The answer, once Z3 has proven that it gives the lanes in the order that it reports.
#[track_caller]
fn freed(server: &Server, request: &Value, freedom: &str) -> Value {
    let free = with(request.clone(), json!({"order": freedom}));
    let answer = server.answer(&free);
    let masks: Masks = serde_json::from_value(request["results"].clone()).unwrap();
    let orders: Vec<Vec<usize>> = serde_json::from_value(answer["order"].clone()).unwrap();
    assert_eq!(orders.len(), masks.len());
    let reordered = masks.iter().zip(&orders).map(|(mask, order)| {
        assert!(order.len() == mask.len() && (0..mask.len()).all(|lane| order.contains(&lane)));
        assert!(freedom == "any" || *order == orders[0]);
        Vec::from_iter(order.iter().map(|&lane| mask[lane]))
    });
    let fixed = json!({"results": Vec::from_iter(reordered), "order_lanes": null});
    assert_right(server, &with(request.clone(), fixed), &answer);

    let measure = request["objective"].as_str().unwrap_or("ops");
    let (bound, cost) = (&answer["lower_bound"], &answer["cost"][measure]);
    assert!(bound.as_u64() <= cost.as_u64(), "{answer}");
    assert_eq!(answer["status"] == "optimal", bound == cost);
    answer
}

fn ops(answer: &Value) -> u64 {
    answer["cost"]["ops"].as_u64().unwrap()
}

fn strided(start: i64, stride: usize, end: i64) -> Vec<i64> {
    (start..end).step_by(stride).collect()
}

fn extended(mask: Vec<i64>, factor: usize) -> Vec<i64> {
    mask.into_iter().flat_map(|lane| [vec![lane], vec![-2; factor - 1]].concat()).collect()
}

#[test]
fn a_shuffle_that_only_reorders_is_dropped_under_every_objective() {
    let server = Server::start(&[]);
    for (target, lanes) in [("aie2p", 32), ("aie2", 640), ("neon", 16), ("sve", 32)] {
        for objective in ["ops", "inline_cycles", "bytes"] {
            let request = listed(target, "i16", lanes, &vec![(0..lanes as i64).rev().collect()]);
            let bits = (target == "sve").then_some(512);
            let request = with(request, json!({"vector_bits": bits, "objective": objective}));
            let answer = freed(&server, &request, "any");
            assert_eq!((ops(&answer), &answer["shape"]["name"]), (0, &json!("reverse")));
            assert!(objective == "bytes" || answer["status"] == "optimal", "{answer}");
        }
    }
}

#[test]
fn planes_that_share_an_order_need_only_selects_and_shifts() {
    let server = Server::start(&[]);
    let planes = Vec::from_iter((0..3).map(|plane| strided(plane, 3, 192)));
    let request = listed("aie2p", "i8", 192, &planes);
    assert!(ops(&freed(&server, &request, "any")) <= 6);
    assert!(ops(&freed(&server, &request, "shared")) <= 8);
}

#[test]
fn packing_scattered_lanes_costs_less_in_a_free_order() {
    let (server, mut rng) = (Server::start(&[]), ChaCha8Rng::seed_from_u64(1));
    for _ in 0..3 {
        let mask = sample(&mut rng, 64, 32).into_iter().map(|lane| lane as i64).collect();
        let request = listed("aie2p", "i8", 64, &vec![mask]);
        let (free, fixed) = (ops(&freed(&server, &request, "any")), ops(&server.answer(&request)));
        assert!(3 * free <= 2 * fixed, "{free} against {fixed}");
    }
}

#[test]
fn a_free_order_avoids_a_table() {
    let server = Server::start(&[]);
    let request =
        listed("sve", "i16", 32, &vec![extended((0..16).rev().map(|i| 2 * i + 1).collect(), 2)]);
    let request = with(request, json!({"vector_bits": 512, "objective": "bytes"}));
    let (fixed, free) = (server.answer(&request), freed(&server, &request, "any"));
    assert!(fixed["cost"]["bytes"].as_u64() > free["cost"]["bytes"].as_u64());
    assert_eq!((ops(&free), &free["cost"]["constants"]), (1, &json!(0)));
}

/// Four widened channels are each multiplied by a reversed vector, and summed.
#[test]
fn a_reversal_moves_into_the_tables_of_the_results_that_it_meets() {
    let server = Server::start(&[]);
    for (bits, lanes) in [(128, 8), (256, 16), (512, 32)] {
        let mut results = Vec::from_iter((0..4).map(|part| extended(strided(part, 4, lanes), 4)));
        results
            .push(strided(lanes, 4, 2 * lanes).iter().rev().flat_map(|&at| at..at + 4).collect());
        let request = listed("sve", "i16", lanes as usize, &results);
        let request = with(request, json!({"vector_bits": bits, "sources": 2}));
        assert_eq!(
            (ops(&server.answer(&request)), ops(&freed(&server, &request, "shared"))),
            (5, 4)
        );
    }
}

#[test]
fn a_scalable_request_has_an_order_at_each_length() {
    let server = Server::start(&[]);
    let fields = json!({
        "target": "sve", "scalable": true, "sources": 2, "order": "shared", "shape": null,
        "results": ["reverse(src0)", "reverse(src1)"]
    });
    let request = with(shaped("i64", 2, ""), fields);
    let answer = server.answer(&request);
    let orders = [2, 2, 4, 4, 8, 8].map(|lanes| Vec::from_iter((0..lanes).rev()));
    assert_eq!((ops(&answer), &answer["order"]), (0, &json!(orders)));

    let verify = |order: &[Vec<i32>]| {
        let candidate = json!({"request": request, "program": answer["program"], "order": order});
        server.post("/v1/verify", &candidate)
    };
    assert_eq!(verify(&orders).json["result"], "equivalent");
    assert_eq!(verify(&orders[..2]).json["field"], "order");
    let mut wrong_at_512 = orders.clone();
    wrong_at_512[4..].iter_mut().for_each(|order| order.swap(0, 1));
    assert_eq!(verify(&wrong_at_512).json["result"], "different");
}

/// Few enough lanes for every order to be asked for as a fixed one.
#[test]
fn with_four_lanes_the_answer_is_the_cheapest_of_all_orders() {
    let (server, mut rng) = (Server::start(&[]), ChaCha8Rng::seed_from_u64(2));
    for _ in 0..4 {
        let mask = Vec::from_iter(sample(&mut rng, 12, 4).into_iter().map(|lane| lane as i64));
        let request = |mask| {
            with(listed("neon", "i32", 12, &vec![mask]), json!({"without": ["tbl", "tbx", "bsl"]}))
        };
        let digits = (0..256).map(|n| [0, 2, 4, 6].map(|shift| n >> shift & 3));
        let orders = digits.filter(|order| (0..4).all(|lane| order.contains(&lane)));
        let answer = freed(&server, &request(mask.clone()), "any");
        let each = orders.map(|order| server.answer(&request(order.map(|i| mask[i]).to_vec())));
        assert_eq!(Some(ops(&answer)), each.map(|fixed| ops(&fixed)).min(), "{mask:?}");
    }
}

#[test]
fn verify_holds_a_program_to_the_freedom_that_was_given() {
    let server = Server::start(&[]);
    let program =
        json!({"steps": [{"id": "r", "op": "concat", "args": ["src0", "src0"]}], "result": "r"});
    let outcome = |freedom: &str, order: Value| {
        let request = listed("aie2p", "i32", 2, &vec![vec![1, 0], vec![0, 1]]);
        let request = with(request, json!({"order": freedom}));
        let candidate = json!({"request": request, "program": program, "order": order});
        let reply = server.post("/v1/verify", &candidate);
        reply.json[if reply.status == 200 { "result" } else { "field" }].clone()
    };
    assert_eq!(outcome("any", json!([[1, 0], [0, 1]])), "equivalent");
    assert_eq!(outcome("shared", json!([[1, 0], [1, 0]])), "different");
    for (freedom, order) in [
        ("shared", json!([[1, 0], [0, 1]])),
        ("fixed", json!([[1, 0], [0, 1]])),
        ("any", json!([[1, 1], [0, 1]])),
        ("any", json!([[1, 0]])),
        ("any", Value::Null),
    ] {
        assert_eq!(outcome(freedom, order), "order");
    }
}

#[test]
fn a_listing_reports_the_order() {
    let listing =
        solve("--target neon --element i32 --source-lanes 4 --order any", "rotate(src0, 1)");
    assert!(listing.stdout.contains("order     3,0,1,2\n"), "{listing:?}");
}

#[test]
fn a_free_order_is_no_dearer_than_the_fixed_one_when_tiles_are_joined() {
    let server = Server::start(&[]);
    let request = json!({
        "target": "sve", "vector_bits": 512, "element": "i64", "source_lanes": 16, "sources": 2,
        "results": [
            "concat(src0, src0)",
            "rotate(deinterleave(src0, 2, 0), 13)",
            "zext(broadcast(src1, 1, 11), 4)",
        ],
        "objective": "inline_cycles", "effort": "quick",
    });
    let [fixed, free] = ["fixed", "any"].map(|order| {
        let answer = server.answer(&with(request.clone(), json!({"order": order})));
        answer["cost"]["inline_cycles"].as_u64().unwrap()
    });
    assert!(free <= fixed, "{free} against {fixed}");
}

#[test]
fn results_that_each_repeat_lanes_find_the_order_that_suits_them_all() {
    let (server, mut rng) = (Server::start(&[]), ChaCha8Rng::seed_from_u64(3));
    // The operands of an outer product.
    let operands = |order: &[usize]| {
        let each = |lane: fn(i64) -> i64| order.iter().map(|&at| lane(at as i64)).collect();
        listed("aie2p", "i8", 64, &vec![each(|at| at / 8), each(|at| 8 + at % 8)])
    };
    let easy = ops(&server.answer(&operands(&Vec::from_iter(0..64))));
    let scrambled = operands(&sample(&mut rng, 64, 64).into_vec());
    assert!(ops(&freed(&server, &scrambled, "shared")) <= easy);
}
