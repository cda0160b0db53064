//! Orders that take each unit where a source register or one instruction leaves it.

use std::collections::{BTreeSet, HashMap, HashSet};

use lanewright_ir::{Lane, Move, Pick};

use super::{Freedom, Partial};

/// One byte of a register: a place in a source register, zero, or of no use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Content {
    Source { register: u16, byte: u8 },
    Zero,
    Other,
}

/// For each slot of a register, the kind of wanted unit that it holds.
type Slots = Vec<Option<usize>>;

/// What is at hand for one result, within one instruction of its sources.
pub(super) struct Supply {
    /// The result's units, with equal ones together, the last first.
    kinds: Vec<Vec<usize>>,
    sources: Vec<Slots>,
    /// In order of preference.
    computed: Vec<Slots>,
}

impl Supply {
    pub fn new(freedom: &Freedom, units: &[&[Lane]]) -> Self {
        let wanted = Vec::from_iter(units.iter().map(|unit| freedom.contents(unit)));
        let (mut kinds, mut numbers) = (Vec::new(), HashMap::new());
        for (unit, contents) in wanted.iter().enumerate().rev() {
            let kind = *numbers.entry(contents.as_slice()).or_insert(kinds.len());
            kinds.resize(kinds.len().max(kind + 1), Vec::new());
            kinds[kind].push(unit);
        }
        let slots = |value: &[Content]| -> Slots {
            value.chunks(wanted[0].len()).map(|slot| numbers.get(slot).copied()).collect()
        };

        let repertoire = freedom.question.problem().repertoire();
        let registers = registers(&wanted, repertoire.register_bytes);
        let repeats = kinds.len() < units.len();
        let moves = repertoire.moves.iter().filter(|step| repeats || !is_broadcast(step));
        let values = moves.flat_map(|step| results(step, &registers)).map(|value| slots(&value));
        let mut seen = HashSet::new();
        let computed = values.filter(|slots| seen.insert(slots.clone())).collect();
        Self { sources: registers.iter().map(|value| slots(value)).collect(), computed, kinds }
    }

    /// Fills each result register from the value that gives it the most units, again and again, as
    /// selects would. A source register, which takes no instruction, counts `source_worth` times.
    pub fn cover(&self, units: usize, slots: usize, source_worth: usize) -> Partial {
        let (mut waiting, mut partial) = (self.kinds.clone(), vec![None; units]);
        let sources = self.sources.iter().map(|value| (value, source_worth));
        let values = sources.chain(self.computed.iter().map(|value| (value, 1)));
        for places in partial.chunks_mut(slots) {
            loop {
                let left = Vec::from_iter(waiting.iter().map(|units| units.len() as u16));
                let scored = values.clone().map(|(v, worth)| (worth * gain(v, places, &left), v));
                // The last of equals wins, so the preferred values come last.
                let Some((1.., best)) = scored.rev().max_by_key(|(score, _)| *score) else { break };
                for (place, kind) in places.iter_mut().zip(best).filter(|(p, _)| p.is_none()) {
                    *place = kind.and_then(|kind| waiting[kind].pop());
                }
            }
        }
        partial
    }
}

/// How many empty places a value fills, with so many units of each kind left.
fn gain(value: &Slots, places: &[Option<usize>], left: &[u16]) -> usize {
    let mut left = left.to_vec();
    let offered = value.iter().zip(places).filter_map(|(kind, at)| kind.filter(|_| at.is_none()));
    offered.filter_map(|kind| left[kind].checked_sub(1).map(|rest| left[kind] = rest)).count()
}

/// The source registers that the units read, and a register of zeros if they hold any.
fn registers(units: &[Vec<Content>], width: usize) -> Vec<Vec<Content>> {
    let read = units.iter().flatten().filter_map(|content| match *content {
        Content::Source { register, .. } => Some(register),
        _ => None,
    });
    let own = |register| (0..width as u8).map(|byte| Content::Source { register, byte }).collect();
    let zeros = units.iter().flatten().find(|&&content| content == Content::Zero);
    BTreeSet::from_iter(read).into_iter().map(own).chain(zeros.map(|&z| vec![z; width])).collect()
}

/// What an instruction makes of each register, and of each two that are neighbours.
fn results(step: &Move, registers: &[Vec<Content>]) -> impl Iterator<Item = Vec<Content>> {
    let neighbours = registers.windows(2).filter(|_| step.operands == 2);
    let pairs = neighbours.flat_map(|two| [[&two[0], &two[1]], [&two[1], &two[0]]]);
    registers.iter().map(|one| [one; 2]).chain(pairs).map(|operands| {
        let content = |pick: &Pick| match *pick {
            Pick::Operand { operand, byte } => operands[usize::from(operand)][usize::from(byte)],
            Pick::Constant(0) => Content::Zero,
            _ => Content::Other,
        };
        step.picks.iter().map(content).collect()
    })
}

/// Whether it fills its result from a quarter of a register or less. Most moves may.
fn is_broadcast(step: &Move) -> bool {
    let bytes = step.picks.iter().map(|pick| match *pick {
        Pick::Operand { operand, byte } => 1 << (64 * u32::from(operand) + u32::from(byte)),
        _ => 0,
    });
    let read = bytes.fold(0, |read: u128, byte| read | byte).count_ones() as usize;
    4 * read <= step.picks.len() && !step.picks.contains(&Pick::Constant(0))
}

impl Freedom<'_> {
    fn contents(&self, unit: &[Lane]) -> Vec<Content> {
        let width = self.question.target().lane_bytes(self.question.element());
        let content = |lane: Lane, byte: usize| match self.locate(lane) {
            Some((register, lane)) => {
                Content::Source { register: register as u16, byte: (lane * width + byte) as u8 }
            }
            None if lane == Lane::Zero => Content::Zero,
            None => Content::Other,
        };
        unit.iter().flat_map(|&lane| (0..width).map(move |byte| content(lane, byte))).collect()
    }
}
