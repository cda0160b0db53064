//! AMD's AI Engines, AIE2, AIE2P and AIE2PS.

mod baseline;
mod catalogue;
mod cost;
mod decode;
mod definitions;
mod gathers;
mod instruction;
mod modes;
mod predicates;
mod print;
mod recipes;
mod repertoire;
mod semantics;

use lanewright_ir::json::from_value;
use lanewright_ir::{
    Carrier, Catalogue, Element, Family, Hardware, Op, Profile, RequestError, Target,
};
use utoipa::openapi::{RefOr, Schema};

pub use instruction::Instruction;
pub use modes::{ShuffleMode, shuffle_mode, shuffle_modes};

pub static FAMILY: Family = crate::family!(Aie);
pub const AIE2P: Target = Target::new(&FAMILY, "aie2p", 64);
pub const AIE2: Target = Target::new(&FAMILY, "aie2", 64);

pub const AIE2PS: Target = Target::new(&FAMILY, "aie2ps", 64);

struct Aie;

impl Hardware for Aie {
    fn targets(&self) -> Vec<Target> {
        vec![AIE2P, AIE2, AIE2PS]
    }

    fn index_bytes(&self) -> usize {
        4
    }

    fn carriers(&self, target: Target, element: Element) -> &'static [Carrier] {
        match (element, target.lane_bytes(element)) {
            (Element::I1, _) => &[Carrier::Predicate],
            (_, 4..) => &[Carrier::Vector, Carrier::Accumulator],
            _ => &[Carrier::Vector],
        }
    }

    fn model_revision(&self, _: Target) -> u32 {
        2
    }
}

impl Catalogue for Aie {
    fn entries(&self, target: Target) -> Vec<String> {
        catalogue::catalogue(target)
    }

    fn further_entries(&self, target: Target) -> Vec<String> {
        catalogue::further(target)
    }

    fn left_out_by(&self, profile: Profile, target: Target) -> Option<Vec<String>> {
        Some(catalogue::left_out_by(profile, target))
    }

    fn parse(&self, target: Target, mut written: serde_json::Value) -> Result<Op, RequestError> {
        if let Some(name) = written["mode"].as_str() {
            let unknown =
                || RequestError::invalid("mode", format!("{target} has no mode {name:.64?}"));
            written["mode"] = modes::numbered(target, name).ok_or_else(unknown)?.into();
        }
        from_value::<Instruction>(&written).map(Op::from)
    }

    fn samples(&self, target: Target) -> Vec<Op> {
        catalogue::samples(target).into_iter().map(Op::from).collect()
    }

    fn schemas(&self) -> Vec<(String, RefOr<Schema>)> {
        crate::schemas_of::<Instruction>()
    }
}
