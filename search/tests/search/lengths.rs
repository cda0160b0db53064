use lanewright_ir::Effort::{Quick, Standard};
use lanewright_ir::Element::{I8, I16, I32, I64};
use lanewright_targets::aie::{AIE2, AIE2P};
use rand::Rng;

use crate::cases::{planted, request, scramble, seeded};
use crate::found;

#[test]
fn short_programs_are_proven_shortest() {
    assert_eq!(found(&request(AIE2P, I8, 128, (0..128).rev()), Quick), (4, 4));
    assert_eq!(found(&request(AIE2P, I16, 3, [1, 0, 1]), Quick), (1, 1));
    assert_eq!(found(&request(AIE2, I8, 128, (64..128).chain(0..64)), Quick), (0, 0));
}

#[test]
fn planted_programs_of_four_steps_are_matched() {
    let rng = &mut seeded(1);
    for round in 0..24 {
        let request = planted(AIE2P, 4, 1 + round % 2, 1, rng);
        assert!(found(&request, Standard).0 <= 4, "{request:?}");
    }
}

#[test]
fn index_bit_maps_share_work_between_registers() {
    let transpose = (0..256).map(|lane| lane % 16 * 16 + lane / 16);
    assert!(found(&request(AIE2P, I16, 256, transpose), Standard).0 <= 24);
    assert!(found(&request(AIE2, I32, 16, (0..16).rev()), Standard).0 <= 6);
}

#[test]
fn strides_of_three_take_perfect_shuffles() {
    let (split, merge) = (
        (0..192).map(|lane| lane % 64 * 3 + lane / 64),
        (0..192).map(|lane| lane % 3 * 64 + lane / 3),
    );
    assert!(found(&request(AIE2P, I8, 192, split), Standard).0 <= 30);
    assert!(found(&request(AIE2P, I8, 192, merge), Standard).0 <= 36);
}

#[test]
fn a_conversion_is_no_longer_than_its_split_and_its_merge() {
    let length = |mask: Vec<i64>| found(&request(AIE2P, I16, 96, mask), Standard).0;
    let padded = |from: fn(i64, i64) -> i64| {
        (0..128).map(|lane| if lane % 4 == 3 { -2 } else { from(lane / 4, lane % 4) }).collect()
    };
    let split = length((0..96).map(|lane| lane % 32 * 3 + lane / 32).collect());
    let merge = length(padded(|pixel, channel| 32 * channel + pixel));
    assert!(length(padded(|pixel, channel| 3 * pixel + channel)) <= split + merge);
}

#[test]
fn random_maps_keep_within_the_networks() {
    let rng = &mut seeded(2);
    for (element, lanes, most) in [(I32, 16, 10), (I16, 32, 18), (I8, 64, 24), (I8, 128, 50)] {
        for _ in 0..8 {
            let request = scramble(AIE2P, element, lanes, rng);
            assert!(found(&request, Quick).0 <= most, "{request:?}");
        }
    }
}

#[test]
fn any_map_beats_the_baseline() {
    let rng = &mut seeded(3);
    for round in 0..48 {
        let (element, per_register) = [(I8, 64), (I16, 32), (I32, 16), (I64, 8)][round % 4];
        let [lanes, wanted] = [(); 2].map(|()| rng.random_range(per_register..=8 * per_register));
        let mask: Vec<i64> = (0..wanted).map(|_| rng.random_range(-2..lanes as i64)).collect();
        let request = request([AIE2, AIE2P][round / 4 % 2], element, lanes, mask);
        let baseline = crate::cases::question(&request).baseline().ops();
        assert!(found(&request, Quick).0 < baseline, "{request:?}");
    }
}
