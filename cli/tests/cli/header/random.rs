//! Random requests, over every field that the header takes.

use lanewright_ir::{Carrier, Element, InstructionSet, Objective, Profile};
use rand::prelude::*;
use serde_json::{Value, json};
use strum::VariantArray;

/// Few lanes from scattered registers, so that searches are short and source maps are varied.
pub fn plain(rng: &mut impl Rng) -> Value {
    let target = *lanewright_targets::all().choose(rng).unwrap();
    let usable = |&&element: &&Element| {
        ![Element::I4, Element::U4].contains(&element) && !target.carriers(element).is_empty()
    };
    let element = *Element::VARIANTS.iter().filter(usable).choose(rng).unwrap();
    let per_register = (target.register_bytes() / target.lane_bytes(element)) as i64;
    let (source_lanes, sources) = (rng.random_range(1..=3 * per_register), rng.random_range(1..=3));
    let results: Vec<_> = (0..rng.random_range(1..=2))
        .map(|_| mask(rng, per_register, source_lanes * sources))
        .collect();
    let carriers = target.carriers(element);
    json!({"target": target.name(), "cpu": target.cpu(), "vector_bits": target.vector_bits(), "element": element,
        "results": results, "source_lanes": source_lanes, "sources": sources,
        "carrier": carriers.choose(rng), "result_carrier": carriers.choose(rng)})
}

fn mask(rng: &mut impl Rng, per_register: i64, lanes: i64) -> Vec<i64> {
    if rng.random_bool(0.15) {
        let start = rng.random_range(0..lanes) / per_register * per_register;
        return (start..lanes.min(start + 2 * per_register)).collect();
    }
    let mut mask = vec![-1; rng.random_range(1..=2 * per_register) as usize];
    for _ in 0..rng.random_range(0..=3) {
        *mask.choose_mut(rng).unwrap() =
            if rng.random_bool(0.15) { -2 } else { rng.random_range(0..lanes) };
    }
    mask
}

/// A request with the rarer fields too, some of which make it invalid.
pub fn varied(rng: &mut impl Rng) -> Value {
    let mut request = plain(rng);
    let target =
        lanewright_targets::all().iter().filter(|target| json!(target.name()) == request["target"]);
    let names = InstructionSet::full(*target.choose(rng).unwrap()).names();
    let name = names.choose(rng).unwrap();
    let fields = [
        ("profile", json!(Profile::VARIANTS.choose(rng))),
        ("objective", json!(Objective::VARIANTS.choose(rng))),
        ("without", json!([name.split(':').next(), names.choose(rng)])),
        ("max_vector_registers", json!(rng.random_range(0..12))),
        ("max_scalar_registers", json!(rng.random_range(0..12))),
        ("carrier", json!(Carrier::VARIANTS.choose(rng))),
        ("cpu", json!(["apple-m1", "neoverse-v2", "znver3"].choose(rng))),
        ("result_carrier", Value::Null),
        ("vector_bits", json!([128, 256, 512].choose(rng))),
        ("source_lanes", Value::Null),
        ("sources", Value::Null),
    ];
    for (field, value) in fields.into_iter().filter(|_| rng.random_bool(0.15)) {
        request[field] = value;
    }
    request
}
