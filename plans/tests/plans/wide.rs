use lanewright_ir::{Circuit, Effort, Problem, Question};
use lanewright_plans::Tiling;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::question;

fn shaped(mut request: Value, source_lanes: usize, shape: &str) -> Question {
    (request["source_lanes"], request["shape"]) = (json!(source_lanes), json!(shape));
    question(request)
}

/// Fills every tile with its baseline, and gives how many plans that made.
fn check_every_plan(problem: &Problem) -> usize {
    let tiling = Tiling::new(problem, Effort::Quick);
    let circuits = Vec::from_iter(tiling.tiles().iter().map(Problem::constructed));
    let mut plans = 0;
    for assembly in tiling.assemble(problem, &circuits) {
        let circuit: Circuit = problem.circuit(&problem.program(&assembly.circuit)).unwrap();
        problem.replay(&circuit).unwrap();
        assert!(lanewright_plans::counted_bound(problem) <= circuit.ops());
        plans += 1;
    }
    plans
}

#[test]
fn every_plan_is_wired_right_on_every_carrier() {
    for request in [
        json!({"element": "i16"}),
        json!({"element": "i1"}),
        json!({"element": "i32", "carrier": "accumulator"}),
        json!({"element": "i64", "result_carrier": "accumulator"}),
        json!({"element": "i8", "target": "neon"}),
        json!({"element": "i32", "target": "sve", "vector_bits": 256}),
    ] {
        for shape in ["transpose(src0, 32, 30)", "reverse(transpose(src0, 80, 12))"] {
            assert!(
                check_every_plan(shaped(request.clone(), 960, shape).problem()) > 1,
                "{request} {shape}"
            );
        }
        for shape in ["zext(rotate(src0, 7), 2)", "permute(src0, [6, 10, 16], [2, 0, 1])"] {
            assert!(check_every_plan(shaped(request.clone(), 960, shape).problem()) > 0);
        }
    }
}

#[test]
fn random_masks_with_holes_and_zeros_are_wired_right() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for lanes in [150, 333, 700] {
        let mask = Vec::from_iter((0..lanes).map(|_| rng.random_range(-40..lanes).max(-2)));
        let holed = (0..lanes).map(|i| if rng.random_ratio(1, 9) { -1 } else { i * 25 % lanes });
        for mask in [mask, holed.collect()] {
            assert!(
                check_every_plan(question(json!({"element": "i32", "mask": mask})).problem()) > 0
            );
        }
    }
}

#[test]
fn a_network_routes_any_one_to_one_map() {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    for (element, lanes, carrier) in [("i8", 1000, "vector"), ("i32", 250, "accumulator")] {
        let mut mask = Vec::from_iter(0..lanes);
        mask.shuffle(&mut rng);
        (mask[3], mask[70]) = (-1, -2);
        let question = question(json!({"element": element, "mask": mask, "carrier": carrier}));
        assert!(check_every_plan(question.problem()) > 1);
        // Only a network has stages of selects: 8 of them here, each on up to 8 pairs of registers.
        let tiling = Tiling::new(question.problem(), Effort::Quick);
        let tiles = tiling.tiles().iter().zip(tiling.efforts());
        let selects =
            tiles.filter(|(tile, effort)| tile.source_registers() == 2 && effort.is_none());
        assert!(selects.count() > 32, "{element}");
    }
}

#[test]
fn a_regular_shape_has_few_distinct_tiles() {
    let tiles = |element: &str, lanes, shape| {
        Tiling::new(shaped(json!({"element": element}), lanes, shape).problem(), Effort::Quick)
            .tiles()
            .len()
    };
    assert_eq!(tiles("i8", 65_535, "reverse(src0)"), 2);
    assert_eq!(tiles("i8", 65_535, "broadcast(src0, 9, 6400)"), 1);
    assert!(tiles("i32", 4096, "transpose(src0, 64, 64)") < 24);
}

#[test]
fn a_tile_has_the_key_of_the_same_small_request() {
    let wide = shaped(json!({"element": "i16", "sources": 2}), 3200, "interleave(src1, src0)");
    let small = shaped(json!({"element": "i16", "sources": 2}), 32, "interleave(src0, src1)");
    assert_eq!(Tiling::new(wide.problem(), Effort::Quick).tiles(), [small.problem().clone()]);
    assert_eq!(lanewright_plans::counted_bound(wide.problem()), 200);
}

#[test]
fn the_bound_counts_a_repeated_or_unmoved_register_for_nothing() {
    let bound = |shape| {
        lanewright_plans::counted_bound(shaped(json!({"element": "i8"}), 640, shape).problem())
    };
    assert_eq!(bound("concat(src0, src0)"), 0);
    assert_eq!(bound("broadcast(src0, 3, 6400)"), 1);
    assert_eq!(bound("deinterleave(src0, 10, 0)"), 9);
}

#[test]
fn long_searches_go_only_to_tiles_that_give_much_of_the_result() {
    let mut mask = Vec::from_iter(0..16_384);
    mask.shuffle(&mut ChaCha8Rng::seed_from_u64(6));
    let random = question(json!({"element": "i8", "mask": mask}));
    let most = Tiling::new(random.problem(), Effort::Thorough).efforts().iter().copied().max();
    assert_eq!(most, Some(Some(Effort::Quick)));

    let reversal = shaped(json!({"element": "i8"}), 65_535, "reverse(src0)");
    let efforts = [Effort::Thorough, Effort::Quick].map(Some);
    assert_eq!(Tiling::new(reversal.problem(), Effort::Thorough).efforts(), efforts);
}
