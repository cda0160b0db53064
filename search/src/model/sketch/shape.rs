//! A template seen in lanes of one size, with tables of where each lane can go.

use lanewright_ir::{Field, Rule, Template};

use crate::model::content::{bits, mask_of};

/// The two operands, and then the one that a merging write mask keeps.
pub(super) const SLOTS: usize = 3;
pub(super) const KEPT: usize = 2;

/// Each `unit` of lanes can be any of those in its `block`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Lookup {
    pub unit: usize,
    pub block: usize,
}

pub(crate) struct Shape {
    /// Its position among the repertoire's templates.
    pub(super) template: usize,
    /// The slots that it reads.
    pub(super) slots: Vec<usize>,
    /// As a template's, but in lanes.
    pub(super) fields: Vec<Field>,
    pub(super) rule: Rule,
    pub(super) width: usize,
    pub(super) mask_lanes: Option<usize>,
    pub(super) field_of: [Option<u8>; 64],
    /// For each slot and result lane, the operand's lanes that it can take.
    pub(super) from: [[u64; 64]; SLOTS],
    /// The reverse.
    pub(super) to: [[u64; 64]; SLOTS],
    /// The lanes that it can clear by itself.
    pub(super) zeros: u64,
    pub(super) lookup: Option<Lookup>,
}

pub(super) fn first(lanes: u64) -> usize {
    lanes.trailing_zeros() as usize
}

pub(super) fn run_of(start: usize, length: usize) -> u64 {
    u64::MAX.checked_shr(64 - length as u32).unwrap_or(0).unbounded_shl(start as u32)
}

/// Where an operand's lanes must be, for a field to bring them to `at`.
pub(super) fn reach_of(field: &Field, operand: usize, at: usize) -> u64 {
    field.reach[operand] << (at - first(field.bytes))
}

/// The fields that move whole lanes of `size` bytes. Those that share a lane become one.
fn in_lanes(fields: &[Field], size: usize) -> Vec<Field> {
    let widened =
        |bytes: u64| bits(bytes).fold(0, |whole, at| whole | run_of(at / size * size, size));
    let mut groups: Vec<(u64, Vec<&Field>)> = Vec::new();
    for field in fields {
        let (mut bytes, mut members) = (widened(field.bytes), vec![field]);
        for (theirs, others) in
            groups.extract_if(.., |(theirs, _)| *theirs & widened(field.bytes) != 0)
        {
            bytes |= theirs;
            members.extend(others);
        }
        groups.push((bytes, members));
    }
    let in_units =
        |bytes: u64| mask_of(bits(bytes).filter(|at| at % size == 0).map(|at| at / size));
    let join = |(bytes, members): (u64, Vec<&Field>)| {
        let common = |operand: usize| {
            let reach =
                |field: &&Field| field.reach[operand] >> (first(field.bytes) - first(bytes));
            in_units(members.iter().map(reach).fold(u64::MAX, |all, reach| all & reach))
        };
        let field = Field {
            bytes: in_units(bytes),
            reach: [0, 1].map(common),
            clears: members.iter().all(|it| it.clears),
        };
        let is_whole = members.iter().map(|it| it.bytes).sum::<u64>() == bytes;
        (is_whole && (field.clears || field.reach != [0; 2])).then_some(field)
    };
    groups.into_iter().filter_map(join).collect()
}

fn as_lookup(fields: &[Field], width: usize) -> Option<Lookup> {
    let sample = fields.first()?;
    let unit = sample.bytes.count_ones() as usize;
    let block = unit * sample.reach[0].count_ones() as usize;
    let is_like = |field: &Field| {
        let start = first(field.bytes) / block * block;
        let reach = mask_of((start..(start + block).min(64)).step_by(unit));
        field.bytes == run_of(first(field.bytes) / unit * unit, unit)
            && field.reach == [reach, if sample.reach[1] == 0 { 0 } else { reach }]
            && field.clears == sample.clears
    };
    (block > unit && fields.len() * unit == width && fields.iter().all(is_like))
        .then_some(Lookup { unit, block })
}

impl Shape {
    /// `None` if it does nothing for whole lanes of `size` bytes.
    pub(super) fn new(
        index: usize,
        template: &Template,
        size: usize,
        lanes: usize,
    ) -> Option<Self> {
        let (fields, width) = (in_lanes(&template.fields, size), template.width / size);
        let rule = match template.rule {
            Rule::Pack(wide) | Rule::SignedPack(wide) | Rule::SignShift(wide) if wide <= size => {
                return None;
            }
            Rule::Pack(wide) => Rule::Pack(wide / size),
            Rule::SignedPack(wide) => Rule::SignedPack(wide / size),
            Rule::SignShift(wide) => Rule::SignShift(wide / size),
            Rule::Always | Rule::Disjoint => template.rule,
        };
        if width == 0 || template.operands > 0 && fields.iter().all(|field| field.reach == [0; 2]) {
            return None;
        }
        let is_zeroing = template.mask_bytes.is_some() && !template.merges;
        let mut shape = Self {
            template: index,
            slots: (0..template.operands).chain(template.merges.then_some(KEPT)).collect(),
            lookup: as_lookup(&fields, width).filter(|_| rule == Rule::Always),
            rule,
            width,
            fields,
            mask_lanes: template.mask_bytes.map(|bytes| bytes.div_ceil(size)),
            field_of: [None; 64],
            from: [[0; 64]; SLOTS],
            to: [[0; 64]; SLOTS],
            zeros: run_of(0, lanes) & !run_of(0, if is_zeroing { 0 } else { width }),
        };
        for (number, field) in shape.fields.iter().enumerate() {
            shape.zeros |= if field.clears { field.bytes } else { 0 };
            for at in bits(field.bytes) {
                shape.field_of[at] = Some(number as u8);
                [shape.from[0][at], shape.from[1][at]] =
                    [0, 1].map(|operand| reach_of(field, operand, at));
            }
        }
        for at in 0..width {
            shape.from[KEPT][at] = u64::from(template.merges) << at;
            for slot in 0..SLOTS {
                bits(shape.from[slot][at]).for_each(|from| shape.to[slot][from] |= 1 << at);
            }
        }
        Some(shape)
    }

    pub(super) fn merges(&self) -> bool {
        self.slots.last() == Some(&KEPT)
    }

    /// How many ways it has to move a lane, added up.
    pub(super) fn freedom(&self) -> u32 {
        self.from.iter().flatten().map(|reach| reach.count_ones()).sum::<u32>()
            + self.zeros.count_ones()
    }

    /// Whether some field has a choice of where to take its lanes from.
    pub(super) fn is_flexible(&self) -> bool {
        self.fields
            .iter()
            .any(|field| field.reach[0].count_ones() + field.reach[1].count_ones() > 1)
    }

    /// Whether it must clear some of a register's `lanes`.
    pub(super) fn makes_zeros(&self, lanes: usize) -> bool {
        self.width < lanes || self.fields.iter().any(|field| field.reach == [0; 2])
    }

    /// The size of the aligned runs of lanes that it can clear whatever else it does.
    fn clears_runs_of(&self) -> Option<usize> {
        let unit = self.width / self.fields.len().max(1);
        let is_own = |field: &Field| {
            field.clears && field.bytes == run_of(first(field.bytes) / unit * unit, unit)
        };
        let by_fields = (unit * self.fields.len() == self.width && self.fields.iter().all(is_own))
            .then_some(unit);
        by_fields.into_iter().chain(self.mask_lanes.filter(|_| !self.merges())).min()
    }

    /// Whether it can give all that `other` can, with any constant. It may miss some that do.
    pub(super) fn subsumes(&self, other: &Self, lanes: usize) -> bool {
        if self.rule != Rule::Always || other.rule != Rule::Always || self.width < other.width {
            return false;
        }
        let is_finer =
            self.mask_lanes.zip(other.mask_lanes).is_some_and(|(own, theirs)| own <= theirs);
        if other.merges() && !(self.merges() && is_finer && self.width == other.width) {
            return false;
        }
        let beyond = Field {
            bytes: run_of(0, lanes) & !run_of(0, other.width),
            reach: [0; 2],
            clears: true,
        };
        let theirs = || other.fields.iter().chain([&beyond]);
        let is_zeroing = other.mask_lanes.filter(|_| !other.merges());
        let in_runs = |unit: usize, lanes: u64| {
            bits(lanes).all(|at| run_of(at / unit * unit, unit) & !lanes == 0)
        };
        let clears_freely = self.clears_runs_of().is_some_and(|unit| {
            is_zeroing.is_none_or(|lanes| unit <= lanes)
                && theirs().all(|field| !field.clears || in_runs(unit, field.bytes))
        });
        if is_zeroing.is_some() && !clears_freely {
            return false;
        }
        let matters = |field: &&Field| !clears_freely || field.reach != [0; 2];
        let needed = theirs().filter(matters).fold(0, |all, field| all | field.bytes)
            & run_of(0, self.width);
        if bits(needed).any(|at| self.field_of[at].is_none()) {
            return false;
        }
        // Each field here must follow at most one of the other's, in all that that one can do.
        let follows = |own: &Field, operands: [usize; 2]| {
            let mut met = theirs().filter(matters).filter(|field| field.bytes & own.bytes != 0);
            let Some(field) = met.next() else { return true };
            let at = first(field.bytes & own.bytes);
            let reaches = |operand: usize| {
                reach_of(field, operand, at) & !reach_of(own, operands[operand], at) == 0
            };
            met.next().is_none()
                && reaches(0)
                && reaches(1)
                && (clears_freely || own.clears || !field.clears)
        };
        [[0, 1], [1, 0]]
            .into_iter()
            .any(|operands| self.fields.iter().all(|own| follows(own, operands)))
    }
}
