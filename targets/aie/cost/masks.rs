//! Spends the bytes of a select that nothing reads on a mask that is cheap to load, or shared.

use lanewright_ir::{Circuit, Pick, Problem, SelectMask, Value};

use super::encoding::{Encoding, SHORT};
use crate::aie::Instruction;

/// How many earlier masks a select may share. Older ones have left their registers anyway.
const SHARED_MASKS: usize = 16;

/// One word of a mask, with only the bits in `care` decided.
#[derive(Clone, Copy, Default)]
struct Word {
    care: u32,
    value: u32,
}

impl Word {
    fn merge(self, other: Self) -> Option<Self> {
        let agree = (self.value ^ other.value) & self.care & other.care == 0;
        agree.then_some(Self { care: self.care | other.care, value: self.value | other.value })
    }

    /// Its value as a short load, if it has one.
    fn short(self, may_be_negative: bool) -> Option<u32> {
        let sign_bits = SHORT.start().cast_unsigned();
        match self.value & sign_bits {
            0 => Some(self.value),
            set if may_be_negative && set == self.care & sign_bits => Some(self.value | sign_bits),
            _ => None,
        }
    }
}

/// The masks of one width that would do for one select, or for several.
#[derive(Clone, Copy)]
struct Pattern {
    bits: u8,
    words: [Word; 2],
    may_be_negative: bool,
}

impl Pattern {
    /// Takes the bytes in `first` from the first operand, and those in `second` from the second.
    fn new(encoding: Encoding, bits: u8, first: u64, second: u64) -> Option<Self> {
        let width = u32::from(bits / 8);
        let lanes = |bytes: u64| {
            let touched = |lane: &u32| bytes >> (lane * width) & ((1 << width) - 1) != 0;
            (0..64 / width).filter(touched).fold(0u64, |mask, lane| mask | 1 << lane)
        };
        let (clear, set) = (lanes(first), lanes(second));
        let word =
            |shift| Word { care: ((clear | set) >> shift) as u32, value: (set >> shift) as u32 };
        let may_be_negative = bits != 32 || encoding.extends_masks;
        (clear & set == 0).then(|| Self { bits, words: [0, 32].map(word), may_be_negative })
    }

    fn merge(self, other: Self) -> Option<Self> {
        let word = |index: usize| self.words[index].merge(other.words[index]);
        (self.bits == other.bits).then(|| Some(Self { words: [word(0)?, word(1)?], ..self }))?
    }

    /// Its words, and how many take a long load. Two long ones are made equal if they can be, so
    /// that one is a copy of the other.
    fn filled(self) -> ([u32; 2], u32) {
        let [low, high] = self.words;
        match self.words.map(|word| word.short(self.may_be_negative)) {
            [Some(low), Some(high)] => ([low, high], 0),
            [Some(low), None] => ([low, high.value], 1),
            [None, Some(high)] => ([low.value, high], 1),
            [None, None] => match low.merge(high) {
                Some(both) => ([both.value; 2], 1),
                None => ([low.value, high.value], 2),
            },
        }
    }

    fn long_loads(self) -> u32 {
        self.filled().1
    }

    fn op(self) -> Instruction {
        let ([low, high], _) = self.filled();
        let lanes = 512 / u32::from(self.bits);
        let mask = (u64::from(high) << 32 | u64::from(low)) & u64::MAX >> (64 - lanes);
        Instruction::Select { bits: self.bits, mask: SelectMask(mask) }
    }
}

/// Which width of select to take, where several would do.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Preference {
    FewestLoads,
    /// The widest lanes, whose masks take one register.
    FewestRegisters,
    /// Byte lanes, whose masks AIE2 need not keep in callee-saved registers.
    NoSaves,
}

/// The bytes that a select must take from each operand.
pub(super) struct Demand {
    node: usize,
    sides: [u64; 2],
}

pub(super) fn demands(problem: &Problem, circuit: &Circuit) -> Vec<Demand> {
    let is_select =
        |&node: &usize| matches!(circuit.nodes[node].op.get(), Instruction::Select { .. });
    let selects: Vec<usize> = (0..circuit.nodes.len()).filter(is_select).collect();
    if selects.is_empty() {
        return Vec::new();
    }
    let demanded = problem.demanded_bytes(circuit);
    let demand = |node: usize| {
        let mut sides = [0; 2];
        let picks = circuit.nodes[node].op.picks(problem.target(), 2).unwrap_or_default();
        for (byte, pick) in picks.into_iter().enumerate() {
            if let Pick::Operand { operand, .. } = pick {
                sides[usize::from(operand)] |= demanded[node] & 1 << byte;
            }
        }
        Demand { node, sides }
    };
    selects.into_iter().map(demand).collect()
}

/// One way to write a select.
struct Choice {
    pattern: Pattern,
    swapped: bool,
    /// The earlier mask that it joins, if any.
    shares: Option<usize>,
}

/// The circuit with each select's width, mask and operand order chosen afresh from `widths`.
pub(super) fn respell(
    encoding: Encoding,
    circuit: &Circuit,
    demands: &[Demand],
    widths: &[u8],
    preference: Preference,
) -> Circuit {
    let mut respelt = circuit.clone();
    let mut masks: Vec<Pattern> = Vec::new();
    let mut users = Vec::with_capacity(demands.len());
    for demand in demands {
        let choices = choices(encoding, demand.sides, widths, &masks);
        let Some(choice) = choices.min_by_key(|choice| choice.price(&masks, preference)) else {
            continue;
        };
        let mask = choice.shares.unwrap_or(masks.len());
        masks.resize(masks.len().max(mask + 1), choice.pattern);
        masks[mask] = choice.pattern;
        users.push((demand.node, mask));
        if choice.swapped {
            respelt.nodes[demand.node].args.swap(0, 1);
        }
    }
    for (node, mask) in users {
        respelt.nodes[node].op = masks[mask].op().into();
    }
    bypass_one_sided(respelt, circuit, demands)
}

fn choices(
    encoding: Encoding,
    [first, second]: [u64; 2],
    widths: &[u8],
    masks: &[Pattern],
) -> impl Iterator<Item = Choice> {
    let spellings = widths.iter().flat_map(|&bits| [(bits, false), (bits, true)]);
    let patterns = spellings.filter_map(move |(bits, swapped)| {
        let (first, second) = if swapped { (second, first) } else { (first, second) };
        Some((Pattern::new(encoding, bits, first, second)?, swapped))
    });
    patterns.flat_map(move |(pattern, swapped)| {
        let recent = (masks.len().saturating_sub(SHARED_MASKS)..masks.len()).rev();
        let shared = recent.filter_map(move |mask| {
            Some(Choice { pattern: masks[mask].merge(pattern)?, swapped, shares: Some(mask) })
        });
        shared.chain([Choice { pattern, swapped, shares: None }])
    })
}

impl Choice {
    fn price(&self, masks: &[Pattern], preference: Preference) -> [u32; 3] {
        let words = if self.pattern.bits == 8 { 2 } else { 1 };
        let (already_long, new_words) =
            self.shares.map_or((0, words), |mask| (masks[mask].long_loads(), 0));
        let unwanted = match preference {
            Preference::FewestLoads => 0,
            Preference::FewestRegisters => words,
            Preference::NoSaves => 2 - words,
        };
        [unwanted, self.pattern.long_loads().saturating_sub(already_long), new_words]
    }
}

/// Has the readers of a select that needs only one of its operands read that operand instead.
fn bypass_one_sided(mut respelt: Circuit, original: &Circuit, demands: &[Demand]) -> Circuit {
    let mut names: Vec<Value> = (0..original.nodes.len()).map(Value::Node).collect();
    let named = |names: &[Value], value| match value {
        Value::Node(node) => names[node],
        input => input,
    };
    for Demand { node, sides } in demands {
        if let Some(unused) = sides.iter().position(|&bytes| bytes == 0) {
            names[*node] = named(&names, original.nodes[*node].args[1 - unused]);
        }
    }
    for value in
        respelt.nodes.iter_mut().flat_map(|node| &mut node.args).chain(&mut respelt.outputs)
    {
        *value = named(&names, *value);
    }
    respelt
}
