//! What each AArch64 instruction does to bytes.

use lanewright_ir::label::{constant, look_up, number};
use lanewright_ir::{Label, Pick};

use super::instruction::Instruction::{self, *};
use super::instruction::{Constants, Form, Tables};
use super::place::{Place, ZERO, byte};
use super::row::{Kind, Row, Tie};

impl Row<'_> {
    /// The source of result byte `at`, unless that depends on the data.
    pub(super) fn pick(&self, register_bytes: usize, at: usize) -> Option<Pick> {
        let width = if self.form == Form::Half { 8 } else { register_bytes };
        let (size, [i, j]) = (usize::from(self.bits / 8), self.immediates.map(|it| it as usize));
        Some(match self.kind {
            Kind::Computed => return None,
            _ if at >= width => ZERO,
            Kind::Map(map) => map(Place { at, size, width, i, j }),
            Kind::Select(mask) => byte((mask.0 >> at) as usize & 1, at),
            Kind::Lookup(lookup) => {
                let lane = usize::from(lookup.indices_for(register_bytes)[at / size]);
                let index = lane * size + at % size;
                match self.table_operands().nth(index / register_bytes) {
                    Some(table) => byte(table, index % register_bytes),
                    None if self.tie == Tie::Free => ZERO,
                    None => byte(0, at),
                }
            }
        })
    }
}

/// See [`Operation::compute`](lanewright_ir::Operation::compute).
pub(super) fn compute(
    op: &Instruction,
    args: &[&[Label]],
    start: u64,
    width: usize,
) -> Option<Vec<Label>> {
    let size = |bits: u8| usize::from(bits / 8);
    let each = |bits: u8, lane: &dyn Fn(usize) -> Option<u64>| -> Vec<Label> {
        (0..width / size(bits)).flat_map(|at| constant(lane(at), size(bits))).collect()
    };
    let operand = |bits: u8, at: usize| number(&args[0][at * size(bits)..][..size(bits)]);
    Some(match *op {
        Index { bits, step, .. } => {
            each(bits, &|at| Some(start.wrapping_add_signed(at as i64 * i64::from(step))))
        }
        Sub(Constants { bits, ref lanes }) => {
            each(bits, &|at| Some(operand(bits, at)?.wrapping_sub(lanes[at].into())))
        }
        Orr(Constants { bits, ref lanes }) => {
            each(bits, &|at| Some(operand(bits, at)? | u64::from(lanes[at])))
        }
        Uqshl { bits, by } => each(bits, &|at| {
            let shifted = u128::from(operand(bits, at)?) << by;
            Some(if shifted >> bits == 0 { shifted as u64 } else { u64::MAX })
        }),
        TblBy(Tables { bits, .. }) => {
            let (indices, tables) = args.split_last()?;
            look_up(&tables.concat(), indices, size(bits), None)
        }
        TbxBy(Tables { bits, .. }) => {
            let (indices, tables) = args[1..].split_last()?;
            look_up(&tables.concat(), indices, size(bits), Some(args[0]))
        }
        Cmpne {} => args[0].iter().map(|&a| Label::combine([a], |[a]| (a != 0).into())).collect(),
        _ => return None,
    })
}
