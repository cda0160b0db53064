//! Chooses the tables of lookups and the masks of selects, spending don't-cares on their size.

use lanewright_ir::{Carrier, SelectMask, Target};

use super::{Form, Instruction, Lookup, is_sve};

/// The index that is out of range in every lookup.
pub(super) const OUTSIDE: u8 = u8::MAX;

/// The numbers of leading lanes that `ptrue` can set, short of a whole register.
pub(super) const PREFIX_LANES: [u8; 10] = [1, 2, 3, 4, 5, 6, 7, 8, 16, 32];

pub(super) fn most_tables(target: Target, merging: bool) -> usize {
    match (is_sve(target), merging) {
        (false, _) => 4,
        (true, false) => 2,
        (true, true) => 1,
    }
}

pub(super) fn lookup(
    target: Target,
    tables: usize,
    merging: bool,
    indices: &[Option<u8>],
) -> Option<Instruction> {
    let mut bytes = indices.to_vec();
    if bytes.len() != Lookup::SCALABLE_BYTES {
        bytes.resize(target.register_bytes(), None);
    }
    let may_clear = |index: &Option<u8>| index.is_none_or(|index| index == OUTSIDE && !merging);
    let half = !is_sve(target) && bytes[8..].iter().all(may_clear);
    let (form, bytes) = if half { (Form::Half, &bytes[..8]) } else { (Form::Full, &bytes[..]) };
    let sizes: &[usize] = if is_sve(target) { &[8, 4, 2, 1] } else { &[1] };
    let (size, indices) = sizes.iter().find_map(|&size| {
        Some((size, bytes.chunks(size).map(lane_index).collect::<Option<_>>()?))
    })?;
    let lookup = Lookup { tables: tables.try_into().ok()?, bits: size as u8 * 8, indices, form };
    Some(if merging { Instruction::Tbx(lookup) } else { Instruction::Tbl(lookup) })
}

/// The index of the lane that these bytes make up, if they make up one.
fn lane_index(bytes: &[Option<u8>]) -> Option<u8> {
    let size = bytes.len() as u8;
    let mut lanes = (0..).zip(bytes).filter_map(|(offset, &index)| match index? {
        OUTSIDE => Some(Some(OUTSIDE)),
        index => Some((index % size == offset).then_some(index / size)),
    });
    let first = lanes.next().unwrap_or(Some(OUTSIDE));
    first.filter(|_| lanes.all(|lane| lane == first))
}

pub(super) fn select(
    target: Target,
    carrier: Carrier,
    first: u64,
    second: u64,
) -> Option<Instruction> {
    let whole = u64::MAX >> (64 - target.register_bytes());
    let (first, second) = (first & whole, second & whole);
    if first & second != 0 {
        return None;
    }
    if !is_sve(target) {
        // `movi` can make a mask whose halves are alike.
        let folded = |bytes: u64| (bytes | bytes >> 8) & 0xff;
        let (mask, form) = match folded(first) & folded(second) {
            _ if (first | second) >> 8 == 0 => (second, Form::Half),
            0 => (folded(second) * 0x101, Form::Full),
            _ => (second, Form::Full),
        };
        return Some(Instruction::Bsl { mask: SelectMask(mask), form });
    }
    let form = Form::of(carrier);
    let masks = Ptrue::all(target).flat_map(|ptrue| ptrue.selects(target, form));
    let mask = masks
        .flat_map(|(_, mask)| [mask, whole ^ mask])
        .find(|mask| mask & first == 0 && mask & second == second);
    Some(Instruction::Sel { mask: SelectMask(mask.unwrap_or(second)), form })
}

/// A predicate that `ptrue` makes with no load: its first `lanes` lanes of `bits`, or all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Ptrue {
    pub bits: u8,
    pub lanes: Option<u8>,
}

impl Ptrue {
    pub(super) const ALL: Self = Self { bits: 8, lanes: None };

    pub(super) fn all(target: Target) -> impl Iterator<Item = Self> {
        [8, 16, 32, 64].into_iter().flat_map(move |bits: u8| {
            let fits = move |&lanes: &u8| {
                usize::from(lanes) * usize::from(bits / 8) < target.register_bytes()
            };
            let prefixes = PREFIX_LANES.into_iter().filter(fits).map(Some);
            [None].into_iter().chain(prefixes).map(move |lanes| Self { bits, lanes })
        })
    }

    /// The bytes that it makes active in a select of each lane width that it can govern.
    pub(super) fn selects(self, target: Target, form: Form) -> impl Iterator<Item = (u8, u64)> {
        let size = usize::from(self.bits / 8);
        let end = self.lanes.map_or(target.register_bytes(), |lanes| usize::from(lanes) * size);
        let widest = if form == Form::Predicate { 8 } else { self.bits };
        [64, 32, 16, 8].into_iter().filter(move |&bits| bits <= widest).map(move |bits| {
            let active = (0..end).filter(|byte| byte % size < usize::from(bits / 8));
            (bits, active.map(|byte| 1 << byte).sum())
        })
    }
}
