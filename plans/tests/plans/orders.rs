use lanewright_ir::{Lane, Question};
use lanewright_plans::Freedom;
use lanewright_request::Request;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

fn read(value: Value) -> (Request, Question) {
    let request = Request::from_json(&value.to_string()).unwrap();
    let question = Question::try_from(&request).unwrap();
    (request, question)
}

#[test]
fn every_arrangement_reorders_the_lanes_asked_for_and_respects_the_bound() {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    for round in 0..400 {
        let (order, length) = (["any", "shared"][round % 2], rng.random_range(1..7));
        let mask =
            |rng: &mut ChaCha8Rng| Vec::from_iter((0..length).map(|_| rng.random_range(-2..6)));
        let results = Vec::from_iter((0..rng.random_range(1..3)).map(|_| mask(&mut rng)));
        let (request, question) = read(json!({
            "target": "neon", "element": "i64", "source_lanes": 3, "sources": 2,
            "results": results, "order": order, "order_lanes": 1
        }));
        let freedom = Freedom::new(&request, &question).unwrap();
        for arrangement in freedom.arrangements() {
            for (result, lanes) in arrangement.lanes.iter().enumerate() {
                let moved: Vec<Lane> = lanes.iter().map(|&i| question.masks()[result][i]).collect();
                assert_eq!(arrangement.question.masks()[result], moved);
                assert!((0..length).all(|lane| lanes.contains(&lane)) && lanes.len() == length);
                assert!(order == "any" || *lanes == arrangement.lanes[0]);
            }
            let ops = arrangement.question.baseline().ops();
            assert!(freedom.lower_bound() <= ops, "{results:?} as {:?}", arrangement.lanes);
        }
    }
}

#[test]
fn zeros_stay_with_the_lane_that_they_extend() {
    let (request, question) = read(json!({
        "target": "neon", "element": "i16", "source_lanes": 8, "shape": "zext(reverse(src0), 4)",
        "order": "any"
    }));
    for arrangement in Freedom::new(&request, &question).unwrap().arrangements() {
        let mask = &arrangement.question.masks()[0];
        assert!(mask.chunks(4).all(|unit| unit[0] != Lane::Zero && unit[1..] == [Lane::Zero; 3]));
    }
}

#[test]
fn a_freedom_that_makes_no_sense_is_refused() {
    for (order, lanes, results, field) in [
        ("any", 0, json!([[0, 1]]), "order_lanes"),
        ("any", 3, json!([[0, 1, 2]]), "order_lanes"),
        ("any", 2, json!([[0, 1, 2]]), "order_lanes"),
        ("shared", 1, json!([[0, 1], [2]]), "order"),
    ] {
        let (request, question) = read(json!({
            "target": "aie2", "element": "i8", "source_lanes": 4, "results": results,
            "order": order, "order_lanes": lanes
        }));
        assert_eq!(Freedom::new(&request, &question).err().unwrap().field, field);
    }
}
