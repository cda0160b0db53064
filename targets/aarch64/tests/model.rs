use lanewright_ir::{AnyOp, Carrier, Catalogue, InstructionSet, Pick, Question, Target};
use lanewright_request::Request;
use lanewright_targets::aarch64::{NEON, SVE128, SVE256};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::{question, try_question};

fn targets() -> impl Iterator<Item = Target> {
    NEON.relatives().into_iter()
}

fn request(target: Target, mut fields: Value) -> Value {
    fields["target"] = json!(target.name());
    fields["vector_bits"] = json!(target.vector_bits());
    fields
}

#[test]
fn the_baseline_is_right_with_and_without_lookups() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for target in targets() {
        for element in ["i1", "i8", "f16", "i32", "index"] {
            if target.carriers(element.parse().unwrap()).is_empty() {
                continue;
            }
            for without in [&[][..], &["tbl:2", "tbl:4"], &["tbl", "tbx"]] {
                let each = target.register_bytes() / target.lane_bytes(element.parse().unwrap());
                let lanes = (each * rng.random_range(1..=8)) as i64;
                let mask: Vec<i64> = (0..lanes).map(|_| rng.random_range(-2..lanes)).collect();
                let fields = json!({"element": element, "mask": mask, "without": without});
                let asked = question(request(target, fields));
                let (problem, baseline) = (asked.problem(), asked.baseline());
                assert_eq!(problem.replay(&baseline), Ok(()), "{target} {element} {without:?}");
                let written = serde_json::to_string(&problem.program(&baseline)).unwrap();
                assert_eq!(problem.circuit(&serde_json::from_str(&written).unwrap()), Ok(baseline));
                assert_eq!(Question::try_from(&Request::from(problem)).unwrap().problem(), problem);
            }
        }
    }
}

#[test]
fn predicates_have_a_repertoire_of_their_own() {
    let asked = question(request(SVE256, json!({"element": "i1", "mask": [1, 0]})));
    let repertoire = asked.problem().repertoire();
    assert_eq!((repertoire.carrier, repertoire.lookup_registers), (Carrier::Predicate, 0));
    let select = repertoire.select(1, 2).unwrap();
    let mut ops = repertoire.moves.iter().map(|known| &known.op).chain([&select]);
    assert!(ops.all(|op| op.result_carrier() == Carrier::Predicate));
}

#[test]
fn a_lookup_spends_dont_cares_on_a_short_table() {
    let lookup = |target, indices: &[Option<u8>]| {
        InstructionSet::full(target).lookup(1, false, indices).unwrap()
    };
    let indices = [Some(8), None, Some(10), Some(11), None, Some(255)];
    assert_eq!(
        json!(AnyOp::from(&lookup(SVE128, &indices))),
        json!({"op": "tbl", "tables": 1, "bits": 32, "indices": [2, 255, 255, 255]})
    );
    let half = lookup(NEON, &indices);
    assert_eq!(half.fields()["form"], "half");
    assert_eq!(half.picks(NEON, 1).unwrap()[5], Pick::Constant(0));
}

#[test]
fn an_instruction_is_refused_where_it_does_not_exist() {
    for (target, op, cause) in [
        (NEON, json!({"op": "zip1", "bits": 64, "form": "half"}), "no zip1 with bits 64"),
        (NEON, json!({"op": "splice", "bits": 8, "lanes": 1}), "neon has no splice"),
        (NEON, json!({"op": "shift", "bytes": 1}), "unknown variant `shift`"),
        (NEON, json!({"op": "bsl", "mask": "0x10000"}), "no bsl with"),
        (NEON, json!({"op": "tbl", "tables": 1, "bits": 8, "indices": [0]}), "no tbl with"),
        (SVE128, json!({"op": "tbl", "tables": 3, "bits": 64, "indices": [0, 1]}), "tbl:3"),
        (SVE128, json!({"op": "dup", "bits": 0, "lane": 0}), "no dup with"),
        (
            lanewright_targets::aie::AIE2P,
            json!({"op": "zip1", "bits": 8}),
            "unknown variant `zip1`",
        ),
    ] {
        let op = target
            .interface::<dyn Catalogue>()
            .parse(target, op)
            .map_err(|cause| cause.to_string());
        let error = op.and_then(|op| InstructionSet::full(target).check(&op)).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    let misspelt = NEON
        .interface::<dyn Catalogue>()
        .parse(NEON, json!({"op": "zip1", "bits": 8, "from": "half"}));
    assert!(misspelt.unwrap_err().to_string().contains("unknown field `from`"));
}

#[test]
fn a_bad_request_names_its_field() {
    for (mut fields, field) in [
        (json!({"target": "sve"}), "vector_bits"),
        (json!({"target": "sve", "vector_bits": 384}), "vector_bits"),
        (json!({"target": "neon", "vector_bits": 256}), "vector_bits"),
        (json!({"target": "neon", "element": "i1"}), "element"),
        (json!({"target": "neon", "carrier": "accumulator"}), "carrier"),
        (json!({"target": "neon", "profile": "loom"}), "profile"),
        (json!({"target": "neon", "without": ["shuffle"]}), "without[0]"),
    ] {
        fields["mask"] = json!([0]);
        fields.as_object_mut().unwrap().entry("element").or_insert(json!("i32"));
        assert_eq!(try_question(fields).unwrap_err().field, field);
    }
}
