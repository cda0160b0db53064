//! What each AArch64 instruction does to bytes.

use lanewright_ir::label::{constant, look_up, number};
use lanewright_ir::{Label, Pick};

use super::Instruction::{self, *};
use super::{Constants, Form, Lookup, Resize, Shift, Tables};

const ZERO: Pick = Pick::Constant(0);

pub(super) fn picks(instruction: &Instruction, register_bytes: usize) -> Option<Vec<Pick>> {
    (0..register_bytes).map(|at| pick_in_any_form(instruction, register_bytes, at)).collect()
}

/// The place, in whichever operand, from which result byte `at` comes.
pub(super) fn source_byte(
    instruction: &Instruction,
    register_bytes: usize,
    at: usize,
) -> Option<usize> {
    match pick_in_any_form(instruction, register_bytes, at)? {
        Pick::Operand { byte, .. } => Some(byte.into()),
        _ => None,
    }
}

fn pick_in_any_form(instruction: &Instruction, register_bytes: usize, at: usize) -> Option<Pick> {
    let width = if instruction.form() == Form::Half { 8 } else { register_bytes };
    if at < width { pick(instruction, width, register_bytes, at) } else { Some(ZERO) }
}

fn byte(operand: usize, byte: usize) -> Pick {
    Pick::Operand { operand: operand as u8, byte: byte as u8 }
}

/// A result byte's lane, its offset in that lane, and the bytes in a lane.
fn split(at: usize, bits: u8) -> (usize, usize, usize) {
    let size = usize::from(bits / 8);
    (at / size, at % size, size)
}

/// The source of result byte `at`, for an instruction that works on the first `width` bytes.
fn pick(instruction: &Instruction, width: usize, register_bytes: usize, at: usize) -> Option<Pick> {
    let joined = |index: usize| byte(index / width, index % width);
    let second =
        matches!(instruction, Zip2(_) | Uzp2(_) | Trn2(_) | Ushll2(_) | Ushllt(_) | Uunpkhi(_));
    let part = usize::from(second);
    Some(match *instruction {
        Zip1(lanes) | Zip2(lanes) => {
            let (lane, offset, size) = split(at, lanes.bits);
            byte(lane % 2, part * width / 2 + lane / 2 * size + offset)
        }
        Uzp1(lanes) | Uzp2(lanes) => {
            let (lane, offset, size) = split(at, lanes.bits);
            joined((2 * lane + part) * size + offset)
        }
        Trn1(lanes) | Trn2(lanes) => {
            let (lane, offset, size) = split(at, lanes.bits);
            byte(lane % 2, (lane / 2 * 2 + part) * size + offset)
        }
        Ext { bytes, .. } => joined(at + usize::from(bytes)),
        Rev { bits, within, .. } => {
            let group = within.map_or(width, |bits| usize::from(bits / 8));
            byte(0, at ^ (group - usize::from(bits / 8)))
        }
        DupScalar { bits, .. } if split(at, bits).0 > 0 => ZERO,
        Dup { bits, lane, .. } | DupScalar { bits, lane } => {
            let (_, offset, size) = split(at, bits);
            byte(0, usize::from(lane) * size + offset)
        }
        Ins { bits, to, from } => match split(at, bits) {
            (lane, offset, size) if lane == usize::from(to) => {
                byte(1, usize::from(from) * size + offset)
            }
            _ => byte(0, at),
        },
        InsZero { bits, lane } if split(at, bits).0 == usize::from(lane) => ZERO,
        And { bits, keep, .. } if keep >> split(at, bits).1 & 1 == 0 => ZERO,
        InsZero { .. } | And { .. } | Cpy {} => byte(0, at),
        Insr { bits } => {
            at.checked_sub(usize::from(bits / 8)).map_or(byte(1, at), |at| byte(0, at))
        }
        Splice { bits, lanes } => {
            let kept = usize::from(bits / 8) * usize::from(lanes);
            at.checked_sub(kept).map_or(byte(0, at), |at| byte(1, at))
        }
        Tbl(ref lookup) => looked_up(lookup, 0, register_bytes, at).unwrap_or(ZERO),
        Tbx(ref lookup) => looked_up(lookup, 1, register_bytes, at).unwrap_or(byte(0, at)),
        Bsl { mask, .. } | Sel { mask, .. } => byte((mask.0 >> at) as usize & 1, at),
        Shl(shift) => shifted_left(shift, 0, at).unwrap_or(ZERO),
        Sli(shift) => shifted_left(shift, 1, at).unwrap_or(byte(0, at)),
        Ushr(shift) => shifted_right(shift, 0, at).unwrap_or(ZERO),
        Sri(shift) => shifted_right(shift, 1, at).unwrap_or(byte(0, at)),
        Ushll(resize) | Ushll2(resize) => {
            widened(resize, at, |lane, size| part * width / 2 + lane * size)
        }
        Uunpklo(lanes) | Uunpkhi(lanes) => {
            let resize = Resize { bits: lanes.bits, bytes: 0 };
            widened(resize, at, |lane, size| part * width / 2 + lane * size)
        }
        Ushllb(resize) | Ushllt(resize) => {
            widened(resize, at, |lane, size| (2 * lane + part) * size)
        }
        Shrn(resize) if at < width / 2 => narrowed(resize, 0, at, 1),
        Shrn2(resize) if at >= width / 2 => narrowed(resize, 1, at - width / 2, 1),
        Shrnb(resize) if split(at, resize.bits).0.is_multiple_of(2) => narrowed(resize, 0, at, 2),
        Shrnt(resize) if split(at, resize.bits).0 % 2 == 1 => narrowed(resize, 1, at, 2),
        Shrn(_) | Shrnb(_) | Zero { .. } => ZERO,
        Shrn2(_) | Shrnt(_) => byte(0, at),
        Cmpne {} | Index { .. } | Sub(_) | Orr(_) | Uqshl { .. } | TblBy(_) | TbxBy(_) => {
            return None;
        }
    })
}

fn looked_up(lookup: &Lookup, first: usize, register_bytes: usize, at: usize) -> Option<Pick> {
    let (lane, offset, size) = split(at, lookup.bits);
    let index = usize::from(lookup.indices_for(register_bytes)[lane]) * size + offset;
    let table = index / register_bytes;
    (table < usize::from(lookup.tables)).then(|| byte(first + table, index % register_bytes))
}

fn shifted_left(shift: Shift, operand: usize, at: usize) -> Option<Pick> {
    let by = usize::from(shift.bytes);
    (split(at, shift.bits).1 >= by).then(|| byte(operand, at - by))
}

fn shifted_right(shift: Shift, operand: usize, at: usize) -> Option<Pick> {
    let ((_, offset, size), by) = (split(at, shift.bits), usize::from(shift.bytes));
    (offset + by < size).then(|| byte(operand, at + by))
}

/// `start` gives the first source byte of a wide lane, from its number and the narrow size.
fn widened(resize: Resize, at: usize, start: impl Fn(usize, usize) -> usize) -> Pick {
    let (lane, offset, wide) = split(at, resize.bits * 2);
    let taken = offset.checked_sub(resize.bytes.into()).filter(|&offset| offset < wide / 2);
    taken.map_or(ZERO, |offset| byte(0, start(lane, wide / 2) + offset))
}

/// The narrowed lanes lie `stride` lanes apart.
fn narrowed(resize: Resize, operand: usize, at: usize, stride: usize) -> Pick {
    let (lane, offset, size) = split(at, resize.bits);
    byte(operand, lane / stride * 2 * size + usize::from(resize.bytes) + offset)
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
