//! Orders of one result that tend to be cheap. A guess proves nothing: each is searched.

use std::cmp::Reverse;

use lanewright_ir::{Lane, MAX_REGISTERS};

use super::supply::Supply;
use super::{Freedom, MAX_LEADERS, Partial, UnitOrder};

impl Freedom<'_> {
    /// The guesses depend on which lanes are asked for, and not on the order that lists them.
    pub(super) fn guesses(&self, mask: &[Lane]) -> Vec<UnitOrder> {
        let sorted = self.sorted(mask);
        let units = Vec::from_iter(sorted.iter().map(|&unit| self.unit_of(mask, unit)));
        let mut partials = vec![vec![None; units.len()], self.in_place(&units), in_rounds(&units)];
        if !self.question.problem().is_wide() {
            let supply = Supply::new(self, &units);
            partials.extend([1, 2].map(|worth| supply.cover(units.len(), self.slots(), worth)));
        }
        let listed = |partial| completed(partial).map(|unit| sorted[unit]).collect();
        partials.into_iter().map(listed).collect()
    }

    fn unit_of<'m>(&self, mask: &'m [Lane], unit: usize) -> &'m [Lane] {
        &mask[unit * self.unit..][..self.unit]
    }

    /// The units in the order of the sources. Equal ones go as the results that share their order
    /// would have them.
    fn sorted(&self, mask: &[Lane]) -> UnitOrder {
        let followers = if self.shared { self.question.masks() } else { &[] };
        let masks = [mask].into_iter().chain(followers.iter().take(MAX_LEADERS).map(Vec::as_slice));
        let mut sorted = Vec::from_iter(0..mask.len() / self.unit);
        sorted.sort_by_cached_key(|&unit| {
            let units = masks.clone().map(|mask| self.unit_of(mask, unit));
            Vec::from_iter(units.map(|lanes| {
                let zeros = lanes.iter().filter(|&&lane| lane == Lane::Zero).count();
                (self.home(lanes).unwrap_or((usize::MAX, 0)), Reverse(zeros))
            }))
        });
        sorted
    }

    /// The source register and the slot there of a unit's first source lane.
    fn home(&self, unit: &[Lane]) -> Option<(usize, usize)> {
        let (register, lane) = unit.iter().find_map(|&lane| self.locate(lane))?;
        Some((register, lane / self.unit))
    }

    /// Keeps each source register's units where they are, so that selects can join them, or else
    /// turns them all by as little as lets them fit.
    fn in_place(&self, units: &[&[Lane]]) -> Partial {
        let slots = self.slots();
        let homes = (0..units.len()).filter_map(|unit| Some((self.home(units[unit])?, unit)));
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
}

/// The first of each run of equal units, then the second of each, and so on.
fn in_rounds(units: &[&[Lane]]) -> Partial {
    let rounds = units.chunk_by(|a, b| a == b).flat_map(|equal| 0..equal.len());
    let mut order = Vec::from_iter(rounds.zip(0..));
    order.sort_unstable();
    order.into_iter().map(|(_, unit)| Some(unit)).collect()
}

/// Puts the units that have no place yet into the empty places, in order.
fn completed(partial: Partial) -> impl Iterator<Item = usize> {
    let mut placed = vec![false; partial.len()];
    partial.iter().flatten().for_each(|&unit| placed[unit] = true);
    let mut rest = (0..placed.len()).filter(move |&unit| !placed[unit]);
    partial.into_iter().filter_map(move |unit| unit.or_else(|| rest.next()))
}
