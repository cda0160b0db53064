//! Cutting and joining bit-vectors. Lane 0 is always the lowest.

pub use z3::ast::{Ast, BV, Bool};

/// `bits` bits of `value`, from bit `low` up.
pub fn field(value: &BV, low: u32, bits: u32) -> BV {
    value.extract(low + bits - 1, low)
}

pub fn lane(value: &BV, bits: u32, index: u32) -> BV {
    field(value, index * bits, bits)
}

pub fn lanes(value: &BV, bits: u32) -> Vec<BV> {
    (0..value.get_size() / bits).map(|index| lane(value, bits, index)).collect()
}

/// At least one part, laid end to end. The tree is balanced because Z3 flattens it level by level.
pub fn join(parts: &[BV]) -> BV {
    match parts {
        [only] => only.clone(),
        _ => {
            let (low, high) = parts.split_at(parts.len() / 2);
            join(high).concat(join(low))
        }
    }
}

/// Copies of `part` that fill `bits` bits, a power of two times its size.
pub fn repeat(part: BV, bits: u32) -> BV {
    if part.get_size() >= bits { part } else { repeat(part.concat(&part), bits) }
}

/// Bits about which nothing may be assumed.
pub fn unknown(bits: u32) -> BV {
    BV::fresh_const("unknown", bits)
}

/// The definition of a gather: the entry of `table` that `index` names, or zero if there is none.
pub fn pick(index: &BV, table: &[BV]) -> BV {
    let choose = |rest: BV, (at, entry): (u64, &BV)| index.eq(at).ite(entry, &rest);
    (0..).zip(table).fold(BV::from_u64(0, table[0].get_size()), choose)
}

/// A byte's low half and its high half, each as a byte.
pub(crate) fn nibbles(byte: &BV) -> [BV; 2] {
    [0, 4].map(|low| byte.extract(low + 3, low).zero_ext(4))
}
