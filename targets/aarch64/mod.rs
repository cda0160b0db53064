//! AArch64: NEON, and SVE with SVE2.

mod baseline;
mod catalogue;
mod constants;
mod copies;
mod cost;
mod decode;
mod definitions;
mod floor;
mod instruction;
mod machine;
mod operation;
mod place;
mod print;
mod recipes;
mod repertoire;
mod row;
mod rows;
mod timings;

mod semantics;

use lanewright_ir::json::from_value;
use lanewright_ir::{
    Carrier, Catalogue, Element, Family, Hardware, Op, Profile, RequestError, Target,
};
use utoipa::openapi::{RefOr, Schema};

pub use instruction::{Constants, Form, Instruction, Lanes, Lookup, Resize, Shift, Tables};
pub use machine::{MachineCode, most_arguments};
pub use timings::timed_instructions;

pub static FAMILY: Family = crate::family!(Aarch64);
pub const NEON: Target = Target::new(&FAMILY, "neon", 16);
pub const SVE128: Target = Target::new(&FAMILY, "sve", 16);
pub const SVE256: Target = Target::new(&FAMILY, "sve", 32);
pub const SVE512: Target = Target::new(&FAMILY, "sve", 64);

struct Aarch64;

fn is_sve(target: Target) -> bool {
    target.name() == SVE128.name()
}

impl Hardware for Aarch64 {
    fn targets(&self) -> Vec<Target> {
        vec![NEON, SVE128, SVE256, SVE512]
    }

    fn cpus(&self, target: Target) -> Vec<&'static str> {
        timings::CPUS[..if is_sve(target) { 1 } else { timings::CPUS.len() }].to_vec()
    }

    fn index_bytes(&self) -> usize {
        8
    }

    fn carriers(&self, target: Target, element: Element) -> &'static [Carrier] {
        match element {
            Element::I1 if is_sve(target) => &[Carrier::Predicate],
            Element::I1 => &[],
            _ => &[Carrier::Vector],
        }
    }

    fn is_scalable(&self, target: Target) -> bool {
        is_sve(target)
    }

    fn model_revision(&self, _: Target) -> u32 {
        2
    }
}

impl Catalogue for Aarch64 {
    fn entries(&self, target: Target) -> Vec<String> {
        catalogue::names(target)
    }

    fn left_out_by(&self, profile: Profile, _: Target) -> Option<Vec<String>> {
        (profile != Profile::Loom).then(Vec::new)
    }

    fn parse(&self, _: Target, written: serde_json::Value) -> Result<Op, RequestError> {
        from_value::<Instruction>(&written).map(Op::from)
    }

    fn samples(&self, target: Target) -> Vec<Op> {
        let samples = catalogue::samples(target).map(Op::from);
        samples.filter(|op| op.check(target).is_ok()).collect()
    }

    fn schemas(&self) -> Vec<(String, RefOr<Schema>)> {
        crate::schemas_of::<Instruction>()
    }
}
