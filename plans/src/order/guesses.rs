//! Orders of one result that tend to be cheap. A guess proves nothing: each is searched.

use lanewright_ir::{Lane, MAX_REGISTERS};

use super::supply::Supply;
use super::{Freedom, Partial, UnitOrder};

impl Freedom<'_> {
    pub(super) fn guesses(&self, mask: &[Lane]) -> Vec<UnitOrder> {
        let units = Vec::from_iter(mask.chunks(self.unit));
        let mut sorted = Vec::from_iter(0..units.len());
        sorted.sort_by_key(|&unit| self.home(units[unit]).unwrap_or((usize::MAX, 0)));
        let mut partials = vec![vec![None; units.len()], self.in_place(&units, &sorted)];
        if !self.question.problem().is_wide() {
            let supply = Supply::new(self, &units);
            partials.extend([1, 2].map(|worth| supply.cover(units.len(), self.slots(), worth)));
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
}

/// Puts the units that have no place yet into the empty places, in the order given.
fn completed(partial: Partial, sorted: &[usize]) -> UnitOrder {
    let mut placed = vec![false; partial.len()];
    partial.iter().flatten().for_each(|&unit| placed[unit] = true);
    let mut rest = sorted.iter().copied().filter(|&unit| !placed[unit]);
    partial.into_iter().filter_map(|unit| unit.or_else(|| rest.next())).collect()
}
