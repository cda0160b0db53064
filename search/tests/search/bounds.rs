use lanewright_ir::Effort::{Quick, Standard};
use lanewright_ir::Element::{I8, I32};
use lanewright_ir::Lane;
use lanewright_targets::aie::{AIE2, AIE2P};
use rand::Rng;

use crate::cases::{planted, question, request, scramble, seeded};
use crate::found;

#[test]
fn planted_programs_of_three_steps_are_matched_and_proven() {
    let rng = &mut seeded(1);
    for round in 0..400 {
        let (steps, target) = (1 + round % 3, [AIE2, AIE2P][round % 2]);
        let (sources, results) = (rng.random_range(1..=2), rng.random_range(1..=steps.min(2)));
        let request = planted(target, steps, sources, results, rng);
        let (ops, bound) = found(&request, Standard);
        assert!(ops <= steps as u32 && bound == ops, "{ops} ops, bound {bound}: {request:?}");
    }
}

#[test]
fn no_bound_passes_a_planted_length() {
    let rng = &mut seeded(2);
    for round in 0..280 {
        let (steps, target) = (4 + round % 7, [AIE2, AIE2P][round % 2]);
        let (sources, results) = (rng.random_range(1..=4), rng.random_range(1..=4));
        let mut request = planted(target, steps, sources, results, rng);
        let share = [0.0, 0.2, 0.9][round % 3];
        request
            .mask
            .iter_mut()
            .flatten()
            .filter(|_| rng.random_bool(share))
            .for_each(|lane| *lane = Lane::Any);
        assert!(found(&request, Quick).1 <= steps as u32, "{request:?}");
    }
}

#[test]
fn standard_effort_exhausts_three_steps_for_two_results() {
    assert!(found(&scramble(AIE2P, I32, 32, &mut seeded(3)), Standard).1 >= 4);
}

#[test]
fn results_that_differ_only_in_unwanted_lanes_are_one_value() {
    let rotated =
        |keep: i64| (0..64).map(move |lane| if lane % 2 == keep { (lane + 5) % 64 } else { -1 });
    assert_eq!(found(&request(AIE2P, I8, 64, rotated(0).chain(rotated(1))), Quick), (1, 1));
}

#[test]
fn joining_eight_sources_takes_seven_steps() {
    assert_eq!(
        found(&request(AIE2P, I32, 128, (0..16).map(|lane| lane % 8 * 16 + lane)), Quick),
        (7, 7)
    );
}

#[test]
fn entropy_proves_transposes_of_any_width() {
    let transpose = |rows: i64| {
        let mask = (0..16 * rows).map(|lane| lane % rows * 16 + lane / rows);
        request(AIE2P, I32, 16 * rows as usize, mask)
    };
    assert_eq!(found(&transpose(4), Quick), (8, 8));
    assert_eq!(lanewright_search::entropy_bound(question(&transpose(16)).problem()), 64);
}
