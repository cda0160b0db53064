//! x86-64, from SSE2 to AVX-512 VBMI2.

mod baseline;
mod cost;
mod decode;
mod definitions;
mod floor;
mod instruction;
mod level;
mod machine;
mod place;
mod print;
mod recipes;
mod row;
mod rows;
mod semantics;
mod service;
mod templates;
mod timings;

use lanewright_ir::json::from_value;
use lanewright_ir::{
    Carrier, Catalogue, Element, Family, Hardware, Op, RequestError, Target, choices,
};
use utoipa::openapi::{RefOr, Schema};

pub use instruction::{Instruction, Mnemonic};
use level::{CPUS, Level};
pub use timings::timed_instructions;

pub static FAMILY: Family = crate::family!(X86);

struct X86;

/// The target on that processor, with registers of that many bytes.
pub const fn on(cpu: &'static str, register_bytes: usize) -> Target {
    Target::new(&FAMILY, "x86", register_bytes).on(Some(cpu))
}

impl Hardware for X86 {
    /// Each processor with its widest registers.
    fn targets(&self) -> Vec<Target> {
        CPUS.iter().map(|&(cpu, level)| on(cpu, level.register_bytes())).collect()
    }

    fn cpus(&self, _: Target) -> Vec<&'static str> {
        CPUS.iter().map(|&(cpu, _)| cpu).collect()
    }

    fn choose(&self, named: Target, vector_bits: Option<u32>) -> Result<Target, RequestError> {
        let Some(cpu) = named.cpu() else {
            let detail = format!("is required for {named}; valid: {}", choices(named.cpus()));
            return Err(RequestError::invalid("cpu", detail));
        };
        let widest = 8 * Level::of(named).register_bytes() as u32;
        let valid = Vec::from_iter([128, 256, 512].into_iter().filter(|&bits| bits <= widest));
        match vector_bits.unwrap_or(widest) {
            bits if valid.contains(&bits) => Ok(on(cpu, bits as usize / 8)),
            bits => {
                let detail = format!("{cpu} has no {bits}-bit vectors; valid: {}", choices(valid));
                Err(RequestError::invalid("vector_bits", detail))
            }
        }
    }

    fn carriers(&self, target: Target, element: Element) -> &'static [Carrier] {
        match element {
            Element::I1 if Level::of(target) >= Level::Avx512 => &[Carrier::Predicate],
            Element::I1 => &[],
            _ => &[Carrier::Vector],
        }
    }

    fn model_revision(&self, _: Target) -> u32 {
        1
    }
}

impl Catalogue for X86 {
    fn entries(&self, target: Target) -> Vec<String> {
        let has = |op: &Mnemonic| op.row().widths(target).next().is_some() && !op.row().is_run_time;
        Mnemonic::all().filter(has).map(|op| op.row().name.to_owned()).collect()
    }

    fn parse(&self, _: Target, written: serde_json::Value) -> Result<Op, RequestError> {
        from_value::<Instruction>(&written).map(Op::from)
    }

    fn schemas(&self) -> Vec<(String, RefOr<Schema>)> {
        crate::schemas_of::<Instruction>()
    }

    fn samples(&self, target: Target) -> Vec<Op> {
        Instruction::samples(target).into_iter().map(Op::from).collect()
    }
}
