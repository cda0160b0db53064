//! What is particular to AArch64: NEON, and SVE with SVE2.

mod baseline;
mod catalogue;
mod constants;
pub(crate) mod cost;
mod instruction;
mod machine;
mod order;
mod run_time;
mod semantics;

pub use instruction::{Form, Instruction, Lanes, Lookup, Resize, Shift};
pub use machine::{MachineCode, Passing};
pub use run_time::{Constants, Tables};

use crate::architecture::Architecture;
use crate::{
    Carrier, Circuit, Element, InstructionSet, Move, Op, Pick, Problem, Profile, Repertoire,
    Target, TargetName,
};

/// Leaving a predicate register pays only with an expansion, a permute and a compare.
const PREDICATE_DETOUR_OPS: u32 = 3;

pub(crate) struct Aarch64;

fn is_sve(target: Target) -> bool {
    target.name() == TargetName::Sve
}

impl Op {
    /// The AArch64 instruction that this is, if it is one.
    pub fn as_aarch64(&self) -> Option<&Instruction> {
        match self {
            Self::Aarch64(instruction) => Some(instruction),
            _ => None,
        }
    }
}

impl From<Instruction> for Op {
    fn from(instruction: Instruction) -> Self {
        Self::Aarch64(instruction)
    }
}

impl Architecture for Aarch64 {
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

    fn catalogue(&self, target: Target) -> Vec<String> {
        catalogue::names(target)
    }

    fn left_out_by(&self, profile: Profile, _: Target) -> Option<Vec<String>> {
        (profile != Profile::Loom).then(Vec::new)
    }

    fn needs(&self, op: &Op) -> Vec<String> {
        let name = |instruction: &Instruction| match instruction.is_run_time() {
            true => run_time::needs(instruction),
            false => Some(catalogue::name(instruction)),
        };
        op.as_aarch64().and_then(name).into_iter().collect()
    }

    fn check(&self, op: &Op, target: Target) -> Result<(), String> {
        let instruction =
            op.as_aarch64().ok_or_else(|| format!("{target} has no {}", op.name()))?;
        let check = if instruction.is_run_time() { run_time::check } else { catalogue::check };
        check(instruction, target)
    }

    fn picks(&self, op: &Op, target: Target, _operands: usize) -> Option<Vec<Pick>> {
        semantics::picks(op.as_aarch64()?, target.register_bytes())
    }

    fn repertoire(&self, set: &InstructionSet, carrier: Carrier) -> Repertoire {
        let target = set.target();
        let on_vectors = carrier == Carrier::Vector;
        let describe = |instruction: &Instruction| {
            let op = Op::from(instruction.clone());
            let operands = instruction.operand_carriers();
            let stays = operands.first() == Some(&carrier) && op.result_carrier() == carrier;
            let picks = op.picks(target, operands.len()).filter(|_| stays && set.has(&op))?;
            Some(Move {
                op,
                operands: operands.len(),
                picks,
                unconfirmed: 0,
                into_accumulator: None,
            })
        };
        let most_tables = |merging| {
            let has = |&tables: &usize| on_vectors && set.lookup(tables, merging, &[]).is_some();
            (1..=constants::most_tables(target, merging)).rfind(has).unwrap_or(0)
        };
        let zero = Instruction::Zero { form: Form::of(carrier) }.into();
        Repertoire {
            register_bytes: target.register_bytes(),
            carrier,
            moves: catalogue::fixed(target).iter().filter_map(describe).collect(),
            select_bytes: self.select(set, carrier, 0, 0).map(|_| 1),
            zero: Some(zero).filter(|op| set.has(op)),
            lookup_registers: most_tables(false),
            merging_lookup_registers: most_tables(true),
            detour_ops: (!on_vectors).then_some(PREDICATE_DETOUR_OPS),
            instructions: set.clone(),
        }
    }

    fn select(
        &self,
        set: &InstructionSet,
        carrier: Carrier,
        first: u64,
        second: u64,
    ) -> Option<Op> {
        let select = constants::select(set.target(), carrier, first, second)?;
        Some(select.into()).filter(|op| set.has(op))
    }

    fn lookup(
        &self,
        target: Target,
        tables: usize,
        merging: bool,
        indices: &[Option<u8>],
    ) -> Option<Op> {
        constants::lookup(target, tables, merging, indices).map(Op::from)
    }

    fn baseline(&self, problem: &Problem, lane_bytes: usize) -> Option<Circuit> {
        baseline::build(problem, lane_bytes)
    }
}
