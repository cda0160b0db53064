use lanewright_ir::Effort::Quick;
use lanewright_ir::Element::{I8, I16, I32};
use lanewright_search::{Options, Outcome, search};
use lanewright_targets::aie::{AIE2, AIE2P};

use crate::cases::{question, request, scramble, seeded};
use crate::{found, found_with};

fn names(list: &str) -> Vec<String> {
    list.split(' ').map(str::to_owned).collect()
}

#[test]
fn programs_keep_to_the_instructions_that_are_left() {
    let rng = &mut seeded(1);
    for without in [
        "select",
        "select:8",
        "select:8 select:16",
        "shuffle",
        "shift",
        "broadcast shift",
        "shuffle broadcast",
        "select shift",
        "select shuffle",
        "select broadcast",
    ] {
        for (target, element, lanes) in
            [(AIE2P, I32, 16), (AIE2, I32, 20), (AIE2P, I8, 12), (AIE2, I16, 9)]
        {
            let mut request = scramble(target, element, lanes, rng);
            request.without = names(without);
            let (ops, bound) = found(&request, Quick);
            assert!(0 < bound && bound <= ops);
        }
    }
}

#[test]
fn the_bound_is_of_the_narrowed_set() {
    let mut request = request(AIE2P, I32, 16, (0..16).rev());
    assert_eq!(found(&request, Quick), (1, 1));
    request.without = names("shuffle:54");
    assert!(found(&request, Quick).1 > 1);
}

#[test]
fn a_set_that_cannot_move_a_lane_is_infeasible() {
    let mut request = request(AIE2P, I32, 16, [1, 0]);
    request.without = names("shuffle shift broadcast");
    assert!(matches!(
        search(question(&request).problem(), &Options::new(Quick)),
        Outcome::Infeasible(_)
    ));
}

#[test]
fn unconfirmed_behaviour_is_never_used() {
    let relies = |mask: Vec<i64>| {
        let request = request(AIE2, I8, 128, mask);
        let best = found_with(&request, &Options::new(Quick)).best;
        (best.ops(), !question(&request).problem().unconfirmed(&best).is_empty())
    };
    assert_eq!(relies((16..48).collect()), (1, false));
    assert_eq!(relies((16..41).chain(64..103).collect()), (1, false));
    assert_eq!(relies((16..60).chain(64..84).collect()), (2, false));
}

#[test]
fn without_selects_a_lane_takes_two_steps_at_most() {
    let rng = &mut seeded(2);
    for (target, element, lanes) in [(AIE2, I32, 16), (AIE2P, I16, 32), (AIE2P, I8, 128)] {
        let mut request = scramble(target, element, lanes, rng);
        request.without = names("select shuffle");
        assert!(found(&request, Quick).0 < 2 * lanes as u32, "{request:?}");
    }
}
