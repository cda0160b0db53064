//! Keeps the drafts of each length that get most bytes right, and grafts onto those.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::chains;
use super::draft::Draft;
use super::labelling::Labelling;
use super::proposer::Proposer;
use super::shortlist::{Proposal, Shortlist};
use crate::model::meter::Meter;

/// Proposals built for each draft kept, since their counts of right bytes are only guesses.
const SURPLUS: usize = 4;
/// Drafts that one thread takes at a time, and the most such chunks between two looks at the meter.
const CHUNK: usize = 32;
const ROUND: usize = 64;
/// Only one draft in so many, the best, tries two moves at a time.
const PAIRS_ONE_IN: usize = 8;
/// Whole programs to give, for the cost model to choose from.
const ALTERNATIVES: usize = 4;

pub(super) struct Beam<'a> {
    labelling: &'a Labelling<'a>,
    width: usize,
    pairs_to: u32,
    drafts: Vec<Draft>,
    /// The keys of drafts not to keep again.
    pub seen: FxHashSet<u64>,
    shortlist: Shortlist,
    /// Some draft was left out for want of width.
    pub was_full: bool,
}

impl<'a> Beam<'a> {
    pub fn new(
        labelling: &'a Labelling,
        first: Draft,
        width: usize,
        to_beat: u32,
        pairs_to: u32,
    ) -> Self {
        let (seen, shortlist) = (FxHashSet::default(), Shortlist::new(to_beat, SURPLUS * width));
        Self { labelling, width, pairs_to, drafts: vec![first], seen, shortlist, was_full: false }
    }

    /// The first draft must be the empty one.
    pub fn propose_chains(&mut self, meter: &mut Meter) {
        chains::propose(self.labelling, &self.drafts[0], &mut self.shortlist, self.width, meter);
    }

    pub fn most_met(&self) -> u32 {
        self.drafts.iter().map(Draft::bytes_met).max().unwrap_or(0)
    }

    /// Gives the first drafts that get every byte right.
    pub fn run(&mut self, meter: &mut Meter) -> Vec<Draft> {
        let labelling = self.labelling;
        let (mut longest, mut width) = (self.drafts[0].ops(labelling), 2 * self.width);
        self.survey(0, longest, meter);
        while let Some((ops, proposals)) = self.shortlist.pop().filter(|_| !meter.is_out()) {
            // A graft that replaces as much as it adds brings the search back to the same length.
            width = if ops <= longest { width / 2 } else { self.width };
            longest = longest.max(ops);
            let proposals = &proposals[..proposals.len().min(SURPLUS * width.max(1))];
            meter.charge(proposals.len() as u64 * (300 + 100 * u64::from(ops)));
            let build = |Proposal { parent, graft, .. }: &Proposal| {
                let draft = self.drafts[*parent as usize].grafted(labelling, graft);
                Built { key: draft.key(), pattern: draft.pattern(), met: draft.bytes_met(), draft }
            };
            let built = labelling.context.map(proposals, build);
            let is_whole =
                |built: &&Built| built.met == labelling.bytes_wanted && self.seen.insert(built.key);
            let whole: Vec<Draft> = built
                .iter()
                .filter(is_whole)
                .take(ALTERNATIVES)
                .map(|built| built.draft.clone())
                .collect();
            if !whole.is_empty() {
                return whole;
            }
            let first = self.drafts.len();
            self.keep_best(&built, ops, width);
            self.survey(first, ops, meter);
        }
        Vec::new()
    }

    fn keep_best(&mut self, built: &[Built], ops: u32, width: usize) {
        // Many drafts get the same bytes right in like ways, and would crowd out the rest.
        let mut alike = FxHashMap::<u64, u32>::default();
        let rank = |(index, built): (usize, &Built)| {
            let count = alike.entry(built.pattern).or_default();
            *count += 1;
            (Reverse(built.met.saturating_sub(count.ilog2())), index as u32)
        };
        let is_new = |(_, built): &(usize, &Built)| self.seen.insert(built.key);
        let mut ranks: Vec<_> = built.iter().enumerate().filter(is_new).map(rank).collect();
        ranks.sort_unstable();
        if let Some(&(_, last)) = ranks.get(width.max(1) - 1) {
            self.shortlist.raise_floor(ops, built[last as usize].met);
            self.was_full = true;
        }
        self.drafts.extend(
            ranks.iter().take(width).map(|&(_, index)| built[index as usize].draft.clone()),
        );
    }

    /// Proposes grafts for the drafts from `first` on.
    fn survey(&mut self, first: usize, ops: u32, meter: &mut Meter) {
        let with_pairs =
            first + if ops <= self.pairs_to { self.width.div_ceil(PAIRS_ONE_IN) } else { 0 };
        let starts: Vec<usize> = (first..self.drafts.len()).step_by(CHUNK).collect();
        for round in starts.chunks(ROUND.min(1 + starts.len() / 4)) {
            if meter.is_out() {
                return;
            }
            let room = (256 + 8 * self.width / starts.len()).min(SURPLUS * self.width);
            let scan = |&start: &usize| {
                let (mut proposer, mut branch) =
                    (Proposer::new(self.labelling), self.shortlist.branch(room));
                for (index, draft) in self.drafts.iter().enumerate().skip(start).take(CHUNK) {
                    proposer.survey(draft, index as u32, index < with_pairs, &mut branch);
                }
                (branch.trimmed(), proposer.work)
            };
            for (branch, work) in self.labelling.context.map(round, scan) {
                meter.charge(work);
                self.shortlist.merge(branch);
            }
        }
    }
}

/// A draft, with what choosing among drafts needs to know.
struct Built {
    draft: Draft,
    key: u64,
    pattern: u64,
    met: u32,
}
