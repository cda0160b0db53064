//! The best grafts proposed so far, for each length of program that they would make.

use std::cmp::Reverse;

use super::draft::Graft;

#[derive(Clone, Copy)]
pub(super) struct Proposal {
    /// The draft's place among all that the search has kept.
    pub parent: u32,
    pub graft: Graft,
    /// The bytes that it expects to have right.
    pub met: u32,
}

#[derive(Default)]
struct Level {
    proposals: Vec<Proposal>,
    /// A proposal must put more bytes right than this.
    floor: u32,
}

pub(super) struct Shortlist {
    levels: Vec<Level>,
    /// How many proposals each level keeps.
    room: usize,
}

impl Shortlist {
    /// For programs of fewer than `to_beat` instructions.
    pub fn new(to_beat: u32, room: usize) -> Self {
        Self { levels: (0..to_beat).map(|_| Level::default()).collect(), room }
    }

    /// An empty list with the same floors, for one thread to fill.
    pub fn branch(&self, room: usize) -> Self {
        let levels =
            self.levels.iter().map(|level| Level { proposals: Vec::new(), floor: level.floor });
        Self { levels: levels.collect(), room }
    }

    pub fn floor(&self, ops: u32) -> u32 {
        self.levels.get(ops as usize).map_or(u32::from(u16::MAX), |level| level.floor)
    }

    pub fn raise_floor(&mut self, ops: u32, floor: u32) {
        if let Some(level) = self.levels.get_mut(ops as usize) {
            level.floor = level.floor.max(floor);
        }
    }

    #[inline]
    pub fn offer(&mut self, ops: u32, met: u32, proposal: impl FnOnce() -> Proposal) {
        if let Some(level) = self.levels.get_mut(ops as usize).filter(|level| met > level.floor) {
            level.proposals.push(proposal());
            if level.proposals.len() >= 2 * self.room {
                level.cut(self.room);
            }
        }
    }

    pub fn trimmed(mut self) -> Self {
        self.levels.iter_mut().for_each(|level| level.cut(self.room));
        self
    }

    pub fn merge(&mut self, branch: Self) {
        for (ops, level) in (0..).zip(branch.levels) {
            for proposal in level.proposals {
                self.offer(ops, proposal.met, || proposal);
            }
        }
    }

    /// Takes the proposals for the shortest programs, the best first.
    pub fn pop(&mut self) -> Option<(u32, Vec<Proposal>)> {
        let (ops, level) =
            (0..).zip(&mut self.levels).find(|(_, level)| !level.proposals.is_empty())?;
        level.cut(self.room);
        Some((ops, std::mem::take(&mut level.proposals)))
    }
}

impl Level {
    fn cut(&mut self, room: usize) {
        self.proposals.sort_by_key(|proposal| Reverse(proposal.met));
        if let Some(first_out) = self.proposals.get(room) {
            self.floor = self.floor.max(first_out.met);
            self.proposals.truncate(room);
        }
    }
}
