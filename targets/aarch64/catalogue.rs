//! Which instructions NEON and SVE have, under the names that `without` takes.

use lanewright_ir::Amount;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use lanewright_ir::{Operation, SelectMask, Target};

use super::Instruction::{self, *};
use super::constants::{PREFIX_LANES, most_tables};
use super::row::Tie;
use super::{Constants, Form, Lanes, Lookup, Resize, Shift, Tables, is_sve};

const LANE_BITS: [u8; 4] = [64, 32, 16, 8];
const WIDE_BITS: [u8; 3] = [64, 32, 16];
const NARROW_BITS: [u8; 3] = [32, 16, 8];
const PAIRINGS: [fn(Lanes) -> Instruction; 6] = [Zip1, Zip2, Uzp1, Uzp2, Trn1, Trn2];
const SHIFTS: [fn(Shift) -> Instruction; 4] = [Shl, Ushr, Sli, Sri];

struct Catalogue {
    ordered: Vec<Instruction>,
    members: HashSet<Instruction>,
    names: BTreeSet<String>,
}

static CATALOGUES: LazyLock<HashMap<Target, Catalogue>> = LazyLock::new(|| {
    super::NEON.relatives().into_iter().map(|target| (target, Catalogue::new(target))).collect()
});

impl Catalogue {
    fn new(target: Target) -> Self {
        let mut ordered = if is_sve(target) { sve(target.register_bytes() as u8) } else { neon() };
        // A destructive instruction may cost a copy, so the others are preferred.
        ordered.sort_by_key(|instruction| instruction.row(is_sve(target)).tie != Tie::Free);
        let lookups = [("tbl", false), ("tbx", true)].into_iter().flat_map(|(name, merging)| {
            (1..=most_tables(target, merging)).map(move |tables| format!("{name}:{tables}"))
        });
        let select = if is_sve(target) { "sel" } else { "bsl" };
        let names =
            ordered.iter().filter_map(name).chain(lookups).chain([select.to_owned()]).collect();
        Self { members: ordered.iter().cloned().collect(), ordered, names }
    }
}

/// Every instruction but the lookups and whole registers' selects, in order of preference.
pub(super) fn fixed(target: Target) -> &'static [Instruction] {
    &CATALOGUES[&target.on(None)].ordered
}

pub(super) fn names(target: Target) -> Vec<String> {
    CATALOGUES[&target.on(None)].names.iter().cloned().collect()
}

/// Those, and one instruction for each size and form of the others.
pub(super) fn samples(target: Target) -> impl Iterator<Item = Instruction> {
    let mut all = Vec::new();
    for form in [Form::Full, Form::Half, Form::Predicate] {
        let mask = SelectMask(u64::MAX >> (64 - target.register_bytes()));
        all.extend([Bsl { mask, form }, Sel { mask, form }]);
    }
    for bits in LANE_BITS {
        let lanes = |bytes: usize| {
            Vec::from_iter((0..bytes / usize::from(bits / 8)).map(|lane| 3 * lane as u8))
        };
        for tables in 1..=4 {
            for (form, bytes) in [(Form::Full, target.register_bytes()), (Form::Half, 8)] {
                let lookup = Lookup { tables, bits, indices: lanes(bytes), form };
                all.extend([Tbl(lookup.clone()), Tbx(lookup)]);
            }
            all.extend([TblBy, TbxBy].map(|make| make(Tables { tables, bits })));
        }
        let constants = Constants { bits, lanes: lanes(target.register_bytes()) };
        all.extend([Sub(constants.clone()), Orr(constants), Uqshl { bits, by: 1 }]);
        let start = Box::new(Amount { parameter: "n".into(), times: 1, plus: 0, mask: None });
        all.extend([0, 1].map(|step| Index { bits, start: start.clone(), step }));
    }
    all.retain(|instruction| check(instruction, target).is_ok());
    // A select with zeros may be carried out as one of these.
    let clearing = [Form::Full, Form::Half].map(|form| And { bits: 64, keep: 1, form });
    all.extend(clearing.into_iter().filter(|_| !is_sve(target)));
    fixed(target).iter().cloned().chain(all)
}

/// The entry that it needs, if `without` can leave it out.
pub(super) fn name(instruction: &Instruction) -> Option<String> {
    let row = instruction.row(false);
    match (row.tables, row.tie) {
        (0, _) => (!instruction.is_run_time()).then(|| instruction.name().to_owned()),
        (tables, Tie::Free) => Some(format!("tbl:{tables}")),
        (tables, _) => Some(format!("tbx:{tables}")),
    }
}

pub(super) fn check(instruction: &Instruction, target: Target) -> Result<(), String> {
    if instruction.is_run_time() {
        return check_at_run_time(instruction, target);
    }
    let catalogue = &CATALOGUES[&target.on(None)];
    let known = match instruction {
        Tbl(lookup) | Tbx(lookup) => lookup_fits(lookup, target),
        Bsl { mask, form: Form::Half } => mask.0 >> 8 == 0,
        Bsl { mask, form: Form::Full } | Sel { mask, form: Form::Full | Form::Predicate } => {
            mask.0.unbounded_shr(target.register_bytes() as u32) == 0
        }
        _ if catalogue.members.contains(instruction) => return Ok(()),
        _ => false,
    };
    let name = name(instruction).unwrap_or_else(|| instruction.name().to_owned());
    match (catalogue.names.contains(&name), known) {
        (true, true) => Ok(()),
        (true, false) => Err(format!(
            "{target} has no {} with {}",
            instruction.name(),
            instruction.describe(target)
        )),
        (false, _) => Err(format!("{target} has no {name}")),
    }
}

fn check_at_run_time(instruction: &Instruction, target: Target) -> Result<(), String> {
    let sve = is_sve(target);
    let has_lanes = |bits: u8| bits == 8 || sve && matches!(bits, 16 | 32 | 64);
    let exists = match *instruction {
        Index { bits, ref start, step } => {
            start.check()?;
            if start.plus.unsigned_abs() > 4095 {
                return Err(format!("plus is {}, outside -4095..4095 on {target}", start.plus));
            }
            has_lanes(bits) && (step == 0 || sve && (-16..16).contains(&step))
        }
        Sub(Constants { bits, ref lanes }) | Orr(Constants { bits, ref lanes }) => {
            has_lanes(bits) && lanes.len() * usize::from(bits / 8) == target.register_bytes()
        }
        Uqshl { bits, by } => !sve && matches!(bits, 16 | 32 | 64) && by < bits,
        TblBy(Tables { tables, bits }) | TbxBy(Tables { tables, bits }) => {
            let most = most_tables(target, matches!(instruction, TbxBy(_)));
            has_lanes(bits) && (1..=most).contains(&tables.into())
        }
        _ => false,
    };
    let lacks =
        || format!("{target} has no {} with {}", instruction.name(), instruction.describe(target));
    exists.then_some(()).ok_or_else(lacks)
}

fn lookup_fits(lookup: &Lookup, target: Target) -> bool {
    let bytes = match (is_sve(target), lookup.form, lookup.bits) {
        (false, Form::Half, 8) => 8,
        (false, Form::Full, 8) | (true, Form::Full, 8 | 16 | 32 | 64) => target.register_bytes(),
        _ => return false,
    };
    lookup.indices.len() * usize::from(lookup.bits / 8) == bytes
        || is_sve(target) && lookup.is_scalable()
}

/// Each lane of each of those widths, in a register of that many bytes.
fn lanes(widths: &[u8], bytes: u8) -> impl Iterator<Item = (u8, u8)> {
    widths.iter().flat_map(move |&bits| (0..bytes / (bits / 8)).map(move |lane| (bits, lane)))
}

fn pairings(widths: &[u8], form: Form) -> impl Iterator<Item = Instruction> {
    widths.iter().flat_map(move |&bits| PAIRINGS.map(|make| make(Lanes { bits, form })))
}

fn group_reversals(form: Form) -> impl Iterator<Item = Instruction> {
    WIDE_BITS.into_iter().flat_map(move |within| {
        let narrower = NARROW_BITS.into_iter().filter(move |&bits| bits < within);
        narrower.map(move |bits| Rev { bits, within: Some(within), form })
    })
}

fn shifts(form: Form) -> impl Iterator<Item = Instruction> {
    let amounts = move |bits: u8| (1..bits / 8).map(move |bytes| Shift { bits, bytes, form });
    WIDE_BITS.into_iter().flat_map(amounts).flat_map(|shift| SHIFTS.map(|make| make(shift)))
}

/// Shifts by every whole number of bytes up to the narrow lane's size.
fn resizes() -> impl Iterator<Item = Resize> {
    NARROW_BITS.into_iter().flat_map(|bits| (0..=bits / 8).map(move |bytes| Resize { bits, bytes }))
}

fn neon() -> Vec<Instruction> {
    let mut all = Vec::new();
    for (form, widths, bytes) in [(Form::Full, &LANE_BITS[..], 16), (Form::Half, &NARROW_BITS, 8)] {
        all.extend(lanes(widths, 16).map(|(bits, lane)| Dup { bits, lane, form }));
        all.extend(group_reversals(form).chain(pairings(widths, form)));
        all.extend((1..bytes).map(|bytes| Ext { bytes, form }).chain(shifts(form)));
    }
    all.extend(resizes().flat_map(|resize| [Ushll, Ushll2, Shrn, Shrn2].map(|make| make(resize))));
    for (bits, lane) in lanes(&LANE_BITS, 16) {
        all.extend([DupScalar { bits, lane }, InsZero { bits, lane }]);
        all.extend((0..128 / bits).map(|from| Ins { bits, to: lane, from }));
    }
    for (bits, form) in [(32, Form::Full), (16, Form::Full), (32, Form::Half), (16, Form::Half)] {
        let whole = u8::MAX >> (8 - bits / 8);
        all.extend((0..bits / 8).map(|cleared| And { bits, keep: whole ^ 1 << cleared, form }));
    }
    // These also clear bytes, which no derived select does. The other masks swap the operands.
    all.extend((1..0x80).map(|mask| Bsl { mask: SelectMask(mask), form: Form::Half }));
    all.push(Zero { form: Form::Full });
    all
}

fn sve(bytes: u8) -> Vec<Instruction> {
    let form = Form::Full;
    let dup_bits: &[u8] = if bytes > 16 { &[128, 64, 32, 16, 8] } else { &LANE_BITS };
    let mut all: Vec<_> =
        lanes(dup_bits, bytes).map(|(bits, lane)| Dup { bits, lane, form }).collect();
    for (form, widened) in [(Form::Full, &NARROW_BITS[..]), (Form::Predicate, &[8])] {
        all.extend(LANE_BITS.map(|bits| Rev { bits, within: None, form }));
        all.extend(pairings(&LANE_BITS, form).chain([Zero { form }]));
        all.extend(
            widened
                .iter()
                .flat_map(|&bits| [Uunpklo, Uunpkhi].map(|make| make(Lanes { bits, form }))),
        );
    }
    for resize in resizes() {
        all.extend(
            [Ushllb(resize), Ushllt(resize)].into_iter().filter(|_| resize.bytes < resize.bits / 8),
        );
        all.extend([Shrnb(resize), Shrnt(resize)].into_iter().filter(|_| resize.bytes > 0));
    }
    all.extend(shifts(form).chain(group_reversals(form)));
    all.extend((1..bytes).map(|bytes| Ext { bytes, form }));
    all.extend(LANE_BITS.map(|bits| Insr { bits }));
    all.extend(WIDE_BITS.into_iter().flat_map(byte_runs));
    let prefixes = lanes(&LANE_BITS, bytes).filter(|(_, lanes)| PREFIX_LANES.contains(lanes));
    all.extend(prefixes.map(|(bits, lanes)| Splice { bits, lanes }));
    all.extend([Cpy {}, Cmpne {}]);
    all
}

/// SVE's logical immediates that keep whole bytes: one run in each lane, which may wrap around.
fn byte_runs(bits: u8) -> impl Iterator<Item = Instruction> {
    let size = bits / 8;
    (1..size).flat_map(move |length| {
        let run = move |start: u8| (start..start + length).map(|byte| 1 << (byte % size)).sum();
        (0..size).map(move |start| And { bits, keep: run(start), form: Form::Full })
    })
}
