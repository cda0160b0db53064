//! A lower bound that holds for every order of the results.
//!
//! A result register is either a source register or some instruction's result. A unit that no
//! source register could deliver, in any order, must be in one of the second kind.

use std::collections::{BTreeSet, HashMap, HashSet};

use lanewright_ir::{Byte, Lane};

use super::Freedom;

impl Freedom<'_> {
    /// No program costs less by the objective, whichever order it gives.
    pub fn lower_bound(&self) -> u32 {
        // A floor reasons from where the source bytes go, which is just what an order changes.
        let mut unplaced = self.question.problem().shortest();
        let sources = unplaced.bytes.iter_mut().filter(|byte| matches!(byte, Byte::Source(_)));
        sources.for_each(|byte| *byte = Byte::Any);
        unplaced.cost_floor(self.counted_bound())
    }

    fn counted_bound(&self) -> u32 {
        let (masks, problem) = (self.question.masks(), self.question.problem());
        let computed = Vec::from_iter(masks.iter().flat_map(|mask| self.computed_units(mask)));

        // One value has room for only so many different first lanes of units.
        let heads = computed.iter().map(|unit| unit[0]).filter(|&lane| lane != Lane::Any);
        let longest = masks.iter().map(Vec::len).max().unwrap_or(0) / self.unit;
        let holding = heads.collect::<HashSet<_>>().len().div_ceil(longest.min(self.slots()));

        let lanes = computed.iter().copied().flatten().filter_map(|&lane| self.locate(lane));
        let sources = lanes.map(|(register, _)| register).collect::<BTreeSet<_>>().len();
        let joining = crate::bound::joining_bound(problem, sources, problem.results().len());
        holding.max(joining).max(computed.len().min(1)) as u32
    }

    fn computed_units<'m>(&self, mask: &'m [Lane]) -> Vec<&'m [Lane]> {
        let problem = self.question.problem();
        let units = mask.len() / self.unit;
        let mut cared = Vec::from_iter(mask.chunks(self.unit));
        cared.retain(|unit| unit.iter().any(|&lane| lane != Lane::Any));
        if problem.source_carrier() != problem.result_carrier() {
            return cared;
        }
        let spare = units - cared.len();
        let mut wanted: HashMap<usize, BTreeSet<usize>> = HashMap::new();
        for (register, slot) in cared.iter().filter_map(|unit| self.intact(unit)) {
            wanted.entry(register).or_default().insert(slot);
        }
        // A source register can stand for one with `length` places only if each of its first
        // `length` slots is wanted, or is matched by a unit that takes any value.
        let lengths = [units.min(self.slots()), units % self.slots()];
        let delivers = |(register, slot): (usize, usize)| {
            let filled = |length: usize| wanted[&register].range(..length).count() + spare;
            lengths.into_iter().any(|length| slot < length && filled(length) >= length)
        };
        cared.retain(|unit| !self.intact(unit).is_some_and(delivers));
        cared
    }

    /// The source register and the slot that hold the unit as it is, if any do.
    fn intact(&self, unit: &[Lane]) -> Option<(usize, usize)> {
        let cared = unit.iter().enumerate().filter(|&(_, &lane)| lane != Lane::Any);
        let mut homes = cared.map(|(offset, &lane)| {
            let (register, lane) = self.locate(lane)?;
            (lane % self.unit == offset).then_some((register, lane / self.unit))
        });
        let first = homes.next()?;
        first.filter(|_| homes.all(|home| home == first))
    }
}
