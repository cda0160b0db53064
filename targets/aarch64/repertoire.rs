//! The NEON and SVE instructions as byte maps.

use lanewright_ir::{Carrier, InstructionSet, Move, Moves, Op, Repertoire, Target};

use super::{Aarch64, Form, Instruction, catalogue, constants};

/// Leaving a predicate register pays only with an expansion, a permute and a compare.
const PREDICATE_DETOUR_OPS: u32 = 3;

impl Moves for Aarch64 {
    fn repertoire(&self, set: &InstructionSet, carrier: Carrier) -> Repertoire {
        let target = set.target();
        let on_vectors = carrier == Carrier::Vector;
        let describe = |instruction: &Instruction| {
            let op = Op::from(instruction.clone());
            let operands = instruction.operands();
            let stays = operands.first() == Some(&carrier) && op.result_carrier() == carrier;
            let picks = op.picks(target, operands.len()).filter(|_| stays && set.has(&op))?;
            Some(Move { op, operands: operands.len(), picks, into_accumulator: None })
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
            templates: Vec::new(),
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

    /// A `tbx` has four tables.
    fn fan_in(&self, _: Target) -> usize {
        5
    }

    fn search_space(&self) -> &'static str {
        "On SVE they move by predicate permutes, or enter by cpy and leave by cmpne."
    }
}
