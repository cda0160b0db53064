//! Operations on lanes that move whole bytes, in whichever language.

use lanewright_ir::Lane;

use crate::flow::{Constant, Kind, Operand, Permutation, Scalar};
use crate::geometry::Mask;
use crate::trace::castable_bits;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Arithmetic {
    Resize,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    SwapBytes,
}

/// `a`, with lanes of `from`, becomes lanes of `to`. `b` is the other operand, and its lanes if it is constant.
pub(crate) fn arithmetic(
    operation: Arithmetic,
    [from, to]: [&str; 2],
    a: Operand,
    b: Option<(Operand, Option<Constant>)>,
) -> Option<Permutation> {
    let (lanes, size, wanted) = (a.lanes, castable_bits(from)? / 8, castable_bits(to)? / 8);
    let number = |lane| match b.as_ref()?.1.as_ref()?.lane(lane) {
        Scalar::Bits(number) if size <= 8 => Some(number as u64),
        _ => None,
    };
    let shift = |lane| {
        number(lane)
            .filter(|bits| bits % 8 == 0 && *bits < 8 * size as u64)
            .map(|bits| bits as usize / 8)
    };
    let byte = |at: usize| {
        let (lane, byte) = (at / wanted, at % wanted);
        let taken = match operation {
            Arithmetic::Resize | Arithmetic::Or => Some(byte),
            Arithmetic::SwapBytes => Some(size - 1 - byte),
            Arithmetic::ShiftLeft => byte.checked_sub(shift(lane)?),
            Arithmetic::ShiftRight => Some(byte + shift(lane)?),
            Arithmetic::And => match number(lane)? >> (8 * byte) & 0xff {
                0 => None,
                0xff => Some(byte),
                _ => return None,
            },
        };
        Some(
            taken
                .filter(|&byte| byte < size)
                .map_or(Lane::Zero, |byte| Lane::Source((lane * size + byte) as u32)),
        )
    };
    let mask = (0..lanes * wanted).map(byte).collect::<Option<Mask>>()?;
    let (kind, other) = match operation {
        Arithmetic::Or => (Kind::Or, Some(b.filter(|(_, constant)| constant.is_none())?.0)),
        Arithmetic::SwapBytes => (Kind::Glue, None),
        _ => (Kind::Arithmetic, None),
    };
    let operands = [a].into_iter().chain(other).map(|it| Operand { lanes: lanes * size, ..it });
    Some(Permutation::in_bytes(kind, Some(to.to_owned()), operands.collect(), mask))
}

/// The first operand where the condition holds, and else the second.
pub(crate) fn select(condition: &Constant, lanes: usize) -> Option<Mask> {
    let lane = |at: usize| match condition.lane(at) {
        Scalar::Bits(bit) => Some(Lane::Source((at + if bit & 1 == 1 { 0 } else { lanes }) as u32)),
        Scalar::Poison => Some(Lane::Any),
        Scalar::Opaque => None,
    };
    (0..lanes).map(lane).collect()
}

/// A vector of so many lanes, with the lanes of a second operand in those `places`.
pub(crate) fn insertion(lanes: usize, places: &[Lane]) -> Mask {
    let mut mask = Mask::from_iter((0..lanes as u32).map(Lane::Source));
    for (place, lane) in places.iter().zip(lanes as u32..) {
        mask[place.number() as usize] = Lane::Source(lane);
    }
    mask
}
