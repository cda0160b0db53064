//! The AIE instructions as byte maps. They all work on vectors.

use lanewright_ir::{
    Carrier, Circuit, Conversion, InstructionSet, Move, Moves, Op, Problem, Repertoire, Target,
};

use super::catalogue::{self, SCALAR_BITS};
use super::{Aie, semantics};
use crate::aie::Instruction;

impl Moves for Aie {
    fn repertoire(&self, set: &InstructionSet, sources: Carrier) -> Repertoire {
        let target = set.target();
        let describe = |(instruction, operands): (Instruction, usize)| {
            let into_accumulator = match instruction {
                Instruction::Shuffle { mode, .. } => {
                    Some(Instruction::Shuffle { mode, into: Some(Carrier::Accumulator) }.into())
                }
                _ => None,
            };
            semantics::unconfirmed(&instruction).is_none().then_some(())?;
            let op = Some(Op::from(instruction)).filter(|op| set.has(op))?;
            Some(Move {
                operands,
                picks: op.picks(target, operands)?,
                into_accumulator: into_accumulator.filter(|op| set.has(op)),
                op,
            })
        };
        let has_select =
            |&bits: &u8| catalogue::select(bits, 0, 0).is_some_and(|op| set.has(&op.into()));
        Repertoire {
            register_bytes: target.register_bytes(),
            moves: catalogue::fixed_moves(target).into_iter().filter_map(describe).collect(),
            templates: Vec::new(),
            select_bytes: SCALAR_BITS
                .into_iter()
                .find(has_select)
                .map(|bits| usize::from(bits / 8)),
            zero: Some(byte_splat(set, 0)).filter(|op| set.has(op)),
            carrier: Carrier::Vector,
            lookup_registers: 0,
            merging_lookup_registers: 0,
            detour_ops: (sources == Carrier::Predicate
                && set.edition() == lanewright_ir::Profile::V2)
                .then_some(1),
            instructions: set.clone(),
        }
    }

    /// Wide lanes come first, since their masks are short.
    fn select(&self, set: &InstructionSet, _: Carrier, first: u64, second: u64) -> Option<Op> {
        let selects =
            SCALAR_BITS.into_iter().rev().filter_map(|bits| catalogue::select(bits, first, second));
        selects.map(Op::from).find(|op| set.has(op))
    }

    fn conversion(&self, set: &InstructionSet, from: Carrier, to: Carrier) -> Option<Conversion> {
        // To leave by `is_zero`, a set lane must be the byte zero.
        let by_order = set.has(&Instruction::LessThan {}.into());
        let truth = |value: bool| byte_splat(set, u8::from(value == by_order));
        let (op, constants, name) = match (from, to) {
            (Carrier::Predicate, _) => {
                (Instruction::SelectBy {}, vec![truth(false), truth(true)], "select_by")
            }
            (Carrier::Accumulator, _) => (Instruction::ToVector {}, vec![], "to_vector"),
            (_, Carrier::Predicate) if by_order => {
                (Instruction::LessThan {}, vec![truth(false)], "less_than")
            }
            (_, Carrier::Predicate) => (Instruction::IsZero {}, vec![], "less_than or is_zero"),
            _ => (Instruction::ToAccumulator {}, vec![], "to_accumulator or a shuffle into one"),
        };
        Some(Conversion { op: op.into(), constants, name })
    }

    fn detour(&self, problem: &Problem) -> Option<Circuit> {
        super::predicates::in_scalars(problem)
    }

    fn fan_in(&self, _: Target) -> usize {
        2
    }

    fn unconfirmed(&self, problem: &Problem, circuit: &Circuit) -> Vec<String> {
        semantics::doubts(problem, circuit)
    }

    fn search_space(&self) -> &'static str {
        "On AIE, predicate lanes enter by a select_by of two 8-bit splats and leave by at most one \
         compare for each result register."
    }
}

/// A splat that puts `byte` in every byte: one that the set has, if it has any.
fn byte_splat(set: &InstructionSet, byte: u8) -> Op {
    let splat = |bits: u8| {
        Op::from(Instruction::Splat { bits, value: u32::from_le_bytes([byte; 4]) >> (32 - bits) })
    };
    SCALAR_BITS.into_iter().map(splat).find(|op| set.has(op)).unwrap_or_else(|| splat(8))
}
