//! Orders of one result that tend to be cheap. A guess proves nothing: each is searched.

use std::collections::{BTreeSet, HashMap};

use super::{Freedom, UnitOrder};
use crate::{Lane, MAX_REGISTERS, Pick};

/// One byte of a register: a place in a source register, zero, or of no use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Content {
    Source { register: usize, byte: usize },
    Zero,
    Other,
}

/// Some of a result's places, each with the unit put there.
type Partial = Vec<Option<usize>>;

impl Freedom<'_> {
    pub(super) fn guesses(&self, mask: &[Lane]) -> Vec<UnitOrder> {
        let units = Vec::from_iter(mask.chunks(self.unit));
        let mut sorted = Vec::from_iter(0..units.len());
        sorted.sort_by_key(|&unit| self.home(units[unit]).unwrap_or((usize::MAX, 0)));
        let mut partials = vec![vec![None; units.len()], self.in_place(&units, &sorted)];
        if !self.question.problem().is_wide() {
            partials.push(self.as_instructions_leave_them(&units));
        }
        partials.into_iter().map(|partial| completed(partial, &sorted)).collect()
    }

    /// The source register and the slot there of a unit's first source lane.
    fn home(&self, unit: &[Lane]) -> Option<(usize, usize)> {
        let (register, lane) = unit.iter().find_map(|&lane| self.locate(lane))?;
        Some((register, lane / self.unit))
    }

    /// Keeps each source register's units where they are, so that selects can join them, or else
    /// turns them all by as little as lets them fit.
    fn in_place(&self, units: &[&[Lane]], sorted: &[usize]) -> Partial {
        let slots = self.slots();
        let homes = sorted.iter().filter_map(|&unit| Some((self.home(units[unit])?, unit)));
        let mut homes = Vec::from_iter(homes);
        homes.dedup_by_key(|(home, _)| *home);
        let mut partial = vec![None; units.len()];
        let mut open = 0;
        for group in homes.chunk_by(|((a, _), _), ((b, _), _)| a == b) {
            let places = |(register, turn): (usize, usize)| {
                let place = move |slot: usize| register * slots + (slot + turn) % slots;
                group.iter().map(move |&((_, slot), unit)| (place(slot), unit))
            };
            let mut choices =
                (0..slots).flat_map(|turn| (open..open + MAX_REGISTERS).map(move |r| (r, turn)));
            let fits = |&choice: &_| places(choice).all(|(at, _)| partial.get(at) == Some(&None));
            if let Some(choice) = choices.find(fits) {
                places(choice).for_each(|(at, unit)| partial[at] = Some(unit));
                open = open.max((choice.0 + 2).saturating_sub(MAX_REGISTERS));
            }
        }
        partial
    }

    /// Fills each result register as the one instruction does that gives the most units wanted.
    fn as_instructions_leave_them(&self, units: &[&[Lane]]) -> Partial {
        let wanted = Vec::from_iter(units.iter().map(|unit| self.contents(unit)));
        let mut waiting: HashMap<&[Content], Vec<usize>> = HashMap::new();
        for (unit, contents) in wanted.iter().enumerate().rev() {
            waiting.entry(contents).or_default().push(unit);
        }
        let registers = units.iter().copied().flatten().filter_map(|&lane| self.locate(lane));
        let values = self.one_step_values(&registers.map(|(register, _)| register).collect());
        let mut partial = vec![None; units.len()];
        for places in partial.chunks_mut(self.slots()) {
            let (width, length) = (wanted[0].len(), places.len());
            let supplied = |value: &&Vec<Content>| {
                let mut taken: HashMap<&[Content], usize> = HashMap::new();
                let fresh = value.chunks(width).take(length).filter(|slot| {
                    waiting.get(slot).is_some_and(|left| {
                        let taken = taken.entry(slot).or_default();
                        *taken += 1;
                        *taken <= left.len()
                    })
                });
                fresh.count()
            };
            // The last of equals wins, so the preferred values come last.
            let Some(best) = values.iter().rev().max_by_key(supplied) else { break };
            for (place, slot) in places.iter_mut().zip(best.chunks(width)) {
                *place = waiting.get_mut(slot).and_then(Vec::pop);
            }
        }
        partial
    }

    fn contents(&self, unit: &[Lane]) -> Vec<Content> {
        let width = self.question.target().lane_bytes(self.question.element());
        let content = |lane: Lane, byte: usize| match self.locate(lane) {
            Some((register, lane)) => Content::Source { register, byte: lane * width + byte },
            None if lane == Lane::Zero => Content::Zero,
            None => Content::Other,
        };
        unit.iter().flat_map(|&lane| (0..width).map(move |byte| content(lane, byte))).collect()
    }

    /// The registers themselves, then what each instruction makes of one of them or of two.
    fn one_step_values(&self, registers: &BTreeSet<usize>) -> Vec<Vec<Content>> {
        let problem = self.question.problem();
        let repertoire = problem.repertoire();
        let own = |&register: &usize| {
            (0..repertoire.register_bytes).map(|byte| Content::Source { register, byte }).collect()
        };
        let mut values = Vec::from_iter(registers.iter().map(own));
        let registers = Vec::from_iter(registers.iter().copied());
        let neighbours = registers.windows(2).flat_map(|two| [[two[0], two[1]], [two[1], two[0]]]);
        let pairs = Vec::from_iter(registers.iter().map(|&one| [one; 2]).chain(neighbours));
        for step in &repertoire.moves {
            for operands in pairs.iter().filter(|[a, b]| step.operands == 2 || a == b) {
                let content = |pick: &Pick| match *pick {
                    Pick::Operand { operand, byte } => Content::Source {
                        register: operands[usize::from(operand)],
                        byte: byte.into(),
                    },
                    Pick::Constant(0) => Content::Zero,
                    _ => Content::Other,
                };
                values.push(step.picks.iter().map(content).collect());
            }
        }
        values
    }
}

/// Puts the units that have no place yet into the empty places, in the order given.
fn completed(partial: Partial, sorted: &[usize]) -> UnitOrder {
    let mut placed = vec![false; partial.len()];
    partial.iter().flatten().for_each(|&unit| placed[unit] = true);
    let mut rest = sorted.iter().copied().filter(|&unit| !placed[unit]);
    partial.into_iter().filter_map(|unit| unit.or_else(|| rest.next())).collect()
}
