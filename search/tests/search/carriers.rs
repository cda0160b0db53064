use lanewright_ir::Carrier::{Accumulator, Vector};
use lanewright_ir::Effort::Quick;
use lanewright_ir::Element::{I1, I32};
use lanewright_targets::aie::AIE2P;

use crate::cases::request;
use crate::found;

#[test]
fn accumulators_take_only_the_conversions_that_they_need() {
    let (same, reversed, rotated) =
        (Vec::from_iter(0..16), Vec::from_iter((0..16).rev()), Vec::from_iter((1..16).chain([0])));
    for (mask, from, to, ops) in [
        (&same, Accumulator, Accumulator, 0),
        (&same, Vector, Accumulator, 1),
        (&same, Accumulator, Vector, 1),
        (&reversed, Vector, Accumulator, 1),
        (&reversed, Accumulator, Accumulator, 2),
        (&rotated, Accumulator, Accumulator, 3),
    ] {
        let mut request = request(AIE2P, I32, 16, mask.clone());
        (request.carrier, request.result_carrier) = (Some(from), Some(to));
        assert_eq!(found(&request, Quick), (ops, ops), "{request:?}");
    }
}

#[test]
fn predicates_count_their_way_in_and_out() {
    assert_eq!(found(&request(AIE2P, I1, 64, 0..64), Quick), (0, 0));
    assert_eq!(found(&request(AIE2P, I1, 2, [-2, -2]), Quick), (2, 2));
    assert_eq!(found(&request(AIE2P, I1, 64, (1..64).chain([0])), Quick), (5, 5));
    assert_eq!(found(&request(AIE2P, I1, 64, (1..64).chain([-2])), Quick), (5, 5));
}
