use lanewright_ir::{Address, Lane, Loops, Nest, Question};
use lanewright_plans::Plan;
use lanewright_request::{Form, Request};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::shapes::draw;

fn request(value: Value) -> Request {
    Request::from_json(&value.to_string()).unwrap()
}

fn shaped(element: &str, lanes: usize, shape: &str) -> Request {
    request(json!({
        "target": "aie2p", "element": element, "source_lanes": lanes, "sources": 1, "shape": shape
    }))
}

fn register(address: &Address, counts: &[usize], mut trip: usize) -> usize {
    let offsets = address.steps.iter().zip(counts).map(|(step, count)| {
        let index = trip % count;
        trip /= count;
        step * index as i64
    });
    usize::try_from(address.register as i64 + offsets.sum::<i64>()).unwrap()
}

fn plan(request: &Request) -> Box<dyn Plan> {
    let looped = Request { form: Form::Loops, ..request.clone() };
    lanewright_plans::plan(&looped, Question::try_from(&looped).unwrap()).unwrap()
}

/// Runs every trip of every nest on lane numbers, and compares the outcome with the masks.
fn check(request: &Request) -> Loops {
    let (loops, flat) = (Loops::try_from(request).unwrap(), Question::try_from(request).unwrap());
    let lanes = flat.target().register_bytes() / flat.target().lane_bytes(flat.element());
    let mut memory = vec![None; loops.result_registers() * lanes];
    for nest in loops.nests() {
        for trip in 0..nest.trips() {
            for (store, body) in nest.stores.iter().zip(nest.body.masks()[0].chunks(lanes)) {
                for (place, &lane) in body.iter().enumerate() {
                    let mut lane = lane;
                    if let Lane::Source(index) = lane {
                        let load = &nest.loads[index as usize / lanes];
                        let at =
                            register(load, &nest.counts, trip) * lanes + index as usize % lanes;
                        assert!(
                            at < flat.source_lanes().length(load.source.unwrap()),
                            "{request:?}"
                        );
                        lane = Lane::Source(
                            (flat.source_lanes().start(load.source.unwrap()) + at) as u32,
                        );
                    }
                    let at = register(store, &nest.counts, trip) * lanes + place;
                    assert_eq!(memory[at].replace(lane), None, "stored twice: {request:?}");
                }
            }
        }
    }

    let padded = flat.masks().iter().flat_map(|mask| {
        let padding = mask.len().next_multiple_of(lanes) - mask.len();
        mask.iter().copied().chain(std::iter::repeat_n(Lane::Any, padding))
    });
    assert_eq!(padded.clone().count(), memory.len());
    for (wanted, got) in padded.zip(memory) {
        assert!(got == Some(wanted) || wanted == Lane::Any && got.is_some(), "{request:?}");
    }
    loops
}

fn size(loops: &Loops) -> usize {
    loops.nests().iter().map(|nest| nest.loads.len() + nest.stores.len()).sum()
}

#[test]
fn the_loops_of_any_shape_give_its_mask() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let mut looped = 0;
    for round in 0..3000 {
        let (shape, mask) = draw(&mut rng, round % 5);
        let element = ["i64", "i32"][round % 2];
        for (field, value) in [("shape", json!(shape)), ("mask", json!(mask))] {
            let loops = check(&request(json!({
                "target": "neon", "element": element, "source_lanes": 12, "sources": 3, field: value
            })));
            looped += usize::from(loops.nests().iter().any(|nest| nest.trips() > 1));
        }
    }
    assert!(looped > 3000, "{looped}");
}

#[test]
fn loops_do_not_grow_with_the_lanes() {
    for (element, small, large) in [
        ("i8", (6527, "reverse(src0)"), (65_535, "reverse(src0)")),
        ("i16", (6400, "rotate(src0, 77)"), (64_000, "rotate(src0, 77)")),
        ("i8", (1600, "zext(src0, 4)"), (16_000, "zext(src0, 4)")),
        ("i8", (5760, "transpose(src0, 3, 1920)"), (57_600, "transpose(src0, 3, 19200)")),
        ("i32", (4096, "transpose(src0, 64, 64)"), (61_440, "transpose(src0, 256, 240)")),
        ("i32", (10_000, "transpose(src0, 100, 100)"), (59_536, "transpose(src0, 244, 244)")),
    ] {
        let [small, large] = [small, large].map(|(n, shape)| check(&shaped(element, n, shape)));
        assert_eq!(size(&small), size(&large), "{element}");
        assert_ne!(small.key(), large.key());
    }
}

#[test]
fn results_that_step_together_share_a_body() {
    let planes = [0, 1, 2].map(|index| format!("deinterleave(src0, 3, {index})"));
    let loops = check(&request(
        json!({"target": "aie2", "element": "i8", "source_lanes": 1920, "results": planes}),
    ));
    let [nest] = loops.nests() else { panic!("{loops:?}") };
    assert_eq!((nest.trips(), nest.loads.len(), nest.stores.len()), (10, 3, 3));
}

#[test]
fn the_key_text_lists_each_nest() {
    let loops = check(&shaped("i32", 160, "reverse(src0)"));
    let body = Question::try_from(&shaped("i32", 16, "reverse(src0)")).unwrap().problem().key();
    assert_eq!(
        loops.key_text(),
        format!("lanewright-loops 1\nnest {body} 10\nload 0 9 -1\nstore 0 1\n")
    );
}

#[test]
fn the_bound_counts_every_trip_that_gives_a_new_value() {
    for (shape, expected) in [
        ("reverse(src0)", 256),
        ("transpose(src0, 64, 64)", 1024),
        ("zext(src0, 2)", 512),
        ("broadcast(src0, 5, 4096)", 1),
        ("concat(rotate(src0, 16), src0)", 0),
    ] {
        assert_eq!(plan(&shaped("i32", 4096, shape)).lower_bound(), expected, "{shape}");
    }
}

#[test]
fn lanes_that_take_any_value_never_raise_the_bound() {
    let reversal = |lanes: i64, cared: i64| {
        let mask = (0..lanes).map(|i| if i % cared < 2 { lanes - 1 - i } else { -1 });
        request(json!({"target": "aie2p", "element": "i32", "mask": Vec::from_iter(mask)}))
    };
    let short = reversal(16, 16);
    let flat = Question::try_from(&short).unwrap();
    assert_eq!(check(&short).nests()[0].body.problem(), flat.problem());

    assert!(plan(&short).is_exhaustive());
    // Its loops move all 100 registers, but only two of those matter.
    let long = reversal(1600, 801);
    assert_eq!((check(&long).nests().len(), plan(&long).is_exhaustive()), (1, false));
    assert!(plan(&long).lower_bound() <= 2);
}

#[test]
fn any_change_to_an_address_or_a_count_is_caught() {
    for fields in [
        serde_json::json!({"shape": "concat(transpose(src0, 16, 32), reverse(src1))"}),
        serde_json::json!({"shape": "slice(src0, n, 1, 496)", "parameters": {"n": {"min": 0, "max": 2}}}),
        serde_json::json!({"shape": "gather(slice(src0, 0, 1, 16), src1)"}),
        serde_json::json!({"shape": "reverse(src0)", "target": "sve", "scalable": true}),
    ] {
        assert_faults_are_caught(fields);
    }
}

#[test]
fn run_time_operations_roll_in_any_composition() {
    let rng = &mut <rand_chacha::ChaCha8Rng as rand::SeedableRng>::seed_from_u64(5);
    let steps = [
        "rotate(X, a)",
        "rotate(X, b)",
        "reverse(X)",
        "rotate(X, 7)",
        "slice(concat(X, src1), b, 1, 160)",
        "slice(concat(X, src1, src0), b, 2, 160)",
        "gather(slice(src1, b, 1, 16), X)",
        "gather(slice(X, 3, 1, 20), src1)",
        "slice(interleave(X, broadcast(src1, b, 160)), 0, 1, 160)",
    ];
    let mut rolled = 0;
    for _ in 0..150 {
        let step = |shape: String, _| {
            rand::seq::IndexedRandom::choose(&steps[..], rng).unwrap().replace('X', &shape)
        };
        let shape = (0..2).fold("src0".to_owned(), step);
        let ranges = [("a", -2, 1), ("b", 1, 3)].into_iter().filter(|(name, ..)| {
            shape.contains(&format!(", {name})")) || shape.contains(&format!(", {name},"))
        });
        let parameters =
            serde_json::Map::from_iter(ranges.map(|(name, min, max)| {
                (name.into(), serde_json::json!({"min": min, "max": max}))
            }));
        let request = serde_json::json!({"target": "aie2p", "element": "i32", "form": "loops", "source_lanes": 160, "sources": 2, "shape": shape, "parameters": parameters});
        let request = Request::from_json(&request.to_string()).unwrap();
        let Ok(whole) = Question::try_from(&request) else { continue };
        match Loops::try_from(&request) {
            Ok(loops) => {
                assert_eq!(loops.replay(&whole), Ok(()), "{shape}");
                rolled += usize::from(loops.nests().iter().any(|nest| nest.trips() > 4));
            }
            Err(error) => assert!(error.detail.starts_with("in a loop's body"), "{shape}: {error}"),
        }
    }
    assert!(rolled > 90, "{rolled}");
}

fn assert_faults_are_caught(mut fields: serde_json::Value) {
    let mut request = serde_json::json!({ "target": "aie2p", "element": "i32", "form": "loops", "source_lanes": 512, "sources": 2 });
    request.as_object_mut().unwrap().append(fields.as_object_mut().unwrap());
    let request = Request::from_json(&request.to_string()).unwrap();
    let (loops, whole) =
        (Loops::try_from(&request).unwrap(), Question::try_from(&request).unwrap());
    assert_eq!(loops.replay(&whole), Ok(()));
    let faults: [fn(&mut Nest); 8] = [
        |nest| nest.counts[0] -= 1,
        |nest| nest.counts[0] += 1,
        |nest| nest.loads[0].register += 1,
        |nest| nest.loads[0].steps[0] += 1,
        |nest| nest.loads[0].source = nest.loads[0].source.map(|source| 1 - source),
        |nest| nest.stores[0].register += 1,
        |nest| nest.stores[0].steps[0] = 0,
        |nest| drop(nest.stores.pop()),
    ];
    for (fault, spoil) in faults.iter().enumerate() {
        for nest in 0..loops.nests.len() {
            let mut spoilt = loops.clone();
            spoil(&mut spoilt.nests[nest]);
            assert!(spoilt.replay(&whole).is_err(), "fault {fault} in nest {nest}");
        }
    }
}
