//! The rows as a search sees them: templates, whose constants it works out from its goal.

use super::floor::Reach;
use std::collections::BTreeMap;

use lanewright_ir::{
    Carrier, Conversion, Field, Instance, InstructionSet, Move, Moves, Op, Operation, Pick,
    Repertoire, Rule, Target, Template,
};

use super::level::Level;
use super::place::Place;
use super::row::{Constant, Kind, Masking};
use super::{Instruction, Mnemonic, X86, timings};

/// A row at one width, with the bits of its immediate that no field chooses.
#[derive(Clone, Copy)]
struct Variant {
    op: Mnemonic,
    width: usize,
    fixed: u8,
    merges: bool,
}

/// A part of a constant: the result bytes that it steers, and its values.
struct Choice {
    bytes: Vec<usize>,
    values: Vec<u8>,
}

impl Variant {
    fn id(self) -> usize {
        u32::from_le_bytes([self.op.0, self.width as u8, self.fixed, self.merges.into()]) as usize
    }

    fn from_id(id: usize) -> Self {
        let [op, width, fixed, merges] = (id as u32).to_le_bytes();
        Self { op: Mnemonic(op), width: width.into(), fixed, merges: merges == 1 }
    }

    fn written(self) -> usize {
        self.op.row().written_bytes(self.width)
    }

    /// A result byte, when its own part of the constant has that value.
    fn pick(self, at: usize, value: u8) -> Pick {
        let row = self.op.row();
        let Kind::Map(_, map) = row.kind else { return Pick::Unknown };
        map(Place {
            at,
            size: row.size,
            width: self.width,
            c: (self.fixed | value).into(),
            mask: 0,
        })
    }

    fn choices(self) -> Vec<Choice> {
        let row = self.op.row();
        let by_lane = |values: Vec<u8>| {
            let lane = |start| Choice {
                bytes: (start..start + row.size).collect(),
                values: values.clone(),
            };
            (0..self.width).step_by(row.size).map(lane).collect()
        };
        let by_bits = |group: u8| {
            let values = Vec::from_iter((0..=group).filter(|value| value & !group == 0));
            let varies =
                |&at: &usize| values.iter().any(|&value| self.pick(at, value) != self.pick(at, 0));
            Choice { bytes: (0..self.written()).filter(varies).collect(), values }
        };
        match (row.kind, row.constant) {
            // An or has no constant, but each of its bytes can come from either operand.
            (Kind::Map(Rule::Disjoint, _), _) => by_lane(vec![0, 1]),
            (_, Constant::Table(values)) => by_lane(values(self.width / row.size)),
            (_, Constant::None | Constant::Each { .. }) => Vec::new(),
            (_, Constant::Packed(_) | Constant::Grouped(_)) => {
                let groups = row
                    .immediates(self.width)
                    .into_iter()
                    .filter(|(fixed, _)| *fixed == self.fixed);
                groups
                    .flat_map(|(_, groups)| groups)
                    .map(by_bits)
                    .filter(|choice| !choice.bytes.is_empty())
                    .collect()
            }
        }
    }

    fn field(self, Choice { bytes, values }: &Choice) -> Field {
        let mut field =
            Field { bytes: bytes.iter().map(|at| 1 << at).sum(), reach: [0; 2], clears: false };
        for &value in values {
            match self.pick(bytes[0], value) {
                Pick::Operand { operand, byte } => field.reach[usize::from(operand)] |= 1 << byte,
                Pick::Constant(_) | Pick::Unknown => field.clears = true,
            }
        }
        field
    }

    fn fields(self) -> Vec<Field> {
        let mut fields = Vec::from_iter(self.choices().iter().map(|choice| self.field(choice)));
        let steered: u64 = fields.iter().map(|field| field.bytes).sum();
        let mut by_distance: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for at in (0..self.written()).filter(|at| steered >> at & 1 == 0) {
            let key = match self.pick(at, 0) {
                Pick::Operand { operand, byte } => {
                    Some((operand, usize::from(byte).wrapping_sub(at)))
                }
                Pick::Constant(_) => None,
                Pick::Unknown => continue,
            };
            by_distance.entry(key).or_default().push(at);
        }
        fields.extend(
            by_distance.into_values().map(|bytes| self.field(&Choice { bytes, values: vec![0] })),
        );
        fields
    }

    /// The instruction that gives those picks, with lanes that hold `kept` bytes left unwritten.
    fn instantiate(self, target: Target, picks: &[Pick], kept: u64) -> Option<Instruction> {
        let (row, mut instruction) = (self.op.row(), Instruction::plain(self.op, self.width));
        let choose = |Choice { bytes, values }: &Choice| {
            let gives = |value: &u8| {
                bytes
                    .iter()
                    .all(|&at| picks[at] == Pick::Unknown || picks[at] == self.pick(at, *value))
            };
            values.iter().copied().find(gives)
        };
        match row.constant {
            Constant::None => {}
            Constant::Table(_) => {
                instruction.table = self.choices().iter().map(choose).collect::<Option<_>>()?
            }
            _ => {
                instruction.imm =
                    Some(self.fixed | self.choices().iter().map(choose).sum::<Option<u8>>()?)
            }
        }
        if kept != 0 || self.merges || row.needs_mask() {
            let bytes = row.mask_bytes(target)?;
            let is_written = |lane: &usize| kept >> (lane * bytes) & ((1 << bytes) - 1) == 0;
            let mask = (0..self.written() / bytes).filter(is_written).map(|lane| 1 << lane).sum();
            instruction = instruction.with_mask(mask, !self.merges);
        }
        Some(instruction)
    }
}

/// Every variant in the set. A compression or an expansion is left to the lookup that can do the same.
fn variants(set: &InstructionSet) -> impl Iterator<Item = Variant> {
    let (target, left_out) = (set.target(), Vec::from_iter(set.left_out()));
    let is_used = move |op: &Mnemonic| {
        let row = op.row();
        matches!(row.kind, Kind::Map(..))
            && !matches!(row.masking, Masking::Steering(_))
            && !left_out.iter().any(|name| **name == *row.name)
    };
    Mnemonic::all().filter(is_used).flat_map(move |op| {
        op.row().widths(target).flat_map(move |width| {
            op.row().immediates(width).into_iter().map(move |(fixed, _)| Variant {
                op,
                width,
                fixed,
                merges: false,
            })
        })
    })
}

/// An instruction of each variant, and how far it can take a byte.
pub(super) fn reaches(set: &InstructionSet) -> impl Iterator<Item = (Instruction, Reach)> {
    let (target, anything) = (set.target(), [Pick::Unknown; 64]);
    variants(set).flat_map(move |variant| {
        let of_field = |field: &Field| {
            let (first, places) =
                (field.bytes.trailing_zeros() as usize, field.reach[0] | field.reach[1]);
            let set = |bits: u64| (0..64).filter(move |at| bits >> at & 1 == 1);
            set(field.bytes)
                .flat_map(|to| set(places).map(move |from| Reach::between(to, from + to - first)))
                .max()
        };
        let reach = variant.fields().iter().filter_map(of_field).max().unwrap_or(Reach::Nothing);
        let masked = [(false, 0), (false, 1), (variant.op.row().can_merge(), 1)].into_iter();
        masked.filter_map(move |(merges, kept)| {
            Some((Variant { merges, ..variant }.instantiate(target, &anything, kept)?, reach))
        })
    })
}

impl Moves for X86 {
    fn repertoire(&self, set: &InstructionSet, _: Carrier) -> Repertoire {
        let (target, mut repertoire) = (set.target(), Repertoire::empty(set));
        let anything = vec![Pick::Unknown; target.register_bytes()];
        for variant in variants(set) {
            let row = variant.op.row();
            let Kind::Map(rule, _) = row.kind else { continue };
            let Some(sample) = variant.instantiate(target, &anything, 0) else { continue };
            let template = Template {
                id: variant.id(),
                operands: row.operands,
                fields: variant.fields(),
                rule,
                mask_bytes: row.mask_bytes(target),
                merges: false,
                width: variant.written(),
                weight: timings::core(target).throughput([timings::of(&sample, target)]),
                table_bytes: sample.table.len() * row.size,
            };
            let id = Variant { merges: true, ..variant }.id();
            let merging = (template.mask_bytes.is_some() && row.can_merge()).then(|| Template {
                id,
                merges: true,
                ..template.clone()
            });
            let is_fixed = variant.choices().is_empty()
                && !row.needs_mask()
                && row.widths(target).last() == Some(variant.width);
            match sample.picks(target, row.operands).filter(|_| is_fixed) {
                Some(_) if row.operands == 0 => repertoire.zero = Some(sample.into()),
                Some(picks) => repertoire.moves.push(Move {
                    op: sample.into(),
                    operands: row.operands,
                    picks,
                    into_accumulator: None,
                }),
                None => {}
            }
            repertoire.templates.extend([template].into_iter().chain(merging));
        }
        repertoire
    }

    fn instantiate(&self, set: &InstructionSet, instance: &Instance) -> Option<Op> {
        Variant::from_id(instance.template)
            .instantiate(set.target(), &instance.picks, instance.kept)
            .map(Op::from)
    }

    fn conversion(&self, set: &InstructionSet, from: Carrier, _: Carrier) -> Option<Conversion> {
        let name = if from == Carrier::Predicate { "vpmovm2b" } else { "vpmovb2m" };
        let op = Instruction::named(name, set.target().register_bytes()).into();
        Some(Conversion { op, constants: Vec::new(), name })
    }

    /// A merging write mask reads a third register.
    fn fan_in(&self, target: Target) -> usize {
        if Level::of(target) >= Level::Avx512 { 3 } else { 2 }
    }

    fn search_space(&self) -> &'static str {
        "Bytes stay in vector registers: nothing passes through a general register or memory, and \
         predicates enter by vpmovm2b and leave by vpmovb2m. An or joins bytes that are zero or equal, \
         and a pack takes lanes whose high half is zero or comes straight from psrad."
    }
}
