use lanewright_isa::{Carrier, Family, InstructionSet, Op, Pick, Question, Target};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::{question, try_question};

fn targets() -> impl Iterator<Item = Target> {
    Target::all().iter().copied().filter(|target| target.family() == Family::Aarch64)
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
                assert_eq!(Question::new(&problem.request()).unwrap().problem(), problem);
            }
        }
    }
}

#[test]
fn predicates_have_a_repertoire_of_their_own() {
    let asked = question(request(Target::SVE256, json!({"element": "i1", "mask": [1, 0]})));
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
        json!(lookup(Target::SVE128, &indices)),
        json!({"op": "tbl", "tables": 1, "bits": 32, "indices": [2, 255, 255, 255]})
    );
    let half = lookup(Target::NEON, &indices);
    assert_eq!(json!(half)["form"], "half");
    assert_eq!(half.picks(Target::NEON, 1).unwrap()[5], Pick::Constant(0));
}

#[test]
fn an_instruction_is_refused_where_it_does_not_exist() {
    for (target, op, cause) in [
        (Target::NEON, json!({"op": "zip1", "bits": 64, "form": "half"}), "no zip1 with bits 64"),
        (Target::NEON, json!({"op": "splice", "bits": 8, "lanes": 1}), "neon has no splice"),
        (Target::NEON, json!({"op": "shift", "bytes": 1}), "neon has no shift"),
        (Target::NEON, json!({"op": "bsl", "mask": "0x10000"}), "no bsl with"),
        (Target::NEON, json!({"op": "tbl", "tables": 1, "bits": 8, "indices": [0]}), "no tbl with"),
        (Target::SVE128, json!({"op": "tbl", "tables": 3, "bits": 64, "indices": [0, 1]}), "tbl:3"),
        (Target::SVE128, json!({"op": "dup", "bits": 0, "lane": 0}), "no dup with"),
        (Target::AIE2P, json!({"op": "zip1", "bits": 8}), "aie2p has no zip1"),
    ] {
        let op: Op = serde_json::from_value(op).unwrap();
        let error = InstructionSet::full(target).check(&op).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    let misspelt = serde_json::from_value::<Op>(json!({"op": "zip1", "bits": 8, "from": "half"}));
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
