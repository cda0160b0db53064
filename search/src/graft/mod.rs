//! A beam search over programs that get part of their results right. Each step grafts a move or a
//! select onto any edge, reading any value that the program already has.

mod draft;
mod ground;
mod scout;
mod shortlist;
mod stems;
mod wishes;

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::meter::Meter;
use crate::record::Record;
use crate::task::Context;
use crate::view::View;
use crate::widening::widen;
use draft::{Draft, MOST_NODES};
use ground::Ground;
use scout::Scout;
use shortlist::{Proposal, Shortlist};

/// Bounds a beam's memory: its width times the length to beat.
const MOST_DRAFTS: usize = 500_000;
/// Proposals built for each draft kept, since their counts of right bytes are only guesses.
const SURPLUS: usize = 4;
/// Drafts that one thread takes at a time, and such chunks between two looks at the meter.
const CHUNK: usize = 16;
const ROUND: usize = 32;

pub(crate) fn search(context: Context, view: &View, record: &mut Record, meter: &mut Meter) {
    if let Some(ground) = Ground::new(context, view, record.task) {
        let longest = |record: &Record| record.to_beat.min(MOST_NODES as u32);
        widen(
            MOST_DRAFTS / longest(record).max(1) as usize,
            record,
            meter,
            |width, record, meter| {
                let shortlist = Shortlist::new(longest(record), SURPLUS * width);
                let (drafts, seen) = (vec![Draft::empty(&ground)], FxHashSet::default());
                Beam { ground: &ground, width, drafts, seen, shortlist }.run(record, meter)
            },
        );
    }
}

struct Beam<'a> {
    ground: &'a Ground<'a>,
    width: usize,
    drafts: Vec<Draft>,
    seen: FxHashSet<u64>,
    shortlist: Shortlist,
}

impl Beam<'_> {
    /// Says whether a wider beam might do better.
    fn run(&mut self, record: &mut Record, meter: &mut Meter) -> bool {
        let allowance = meter.left().min(self.width as u64 * 100_000);
        meter.lend(allowance, |meter| {
            stems::propose(self.ground, &self.drafts[0], &mut self.shortlist, self.width, meter)
        });
        self.survey(0, 0, meter);
        let (mut was_full, mut last) = (false, (0, 2 * self.width));
        while let Some((ops, proposals)) = self.shortlist.pop() {
            if meter.is_out() || record.is_settled() {
                break;
            }
            // A graft that replaces as much as it adds brings the search back to the same length.
            let width = if ops <= last.0 { last.1 / 2 } else { self.width };
            last = (ops.max(last.0), width);
            let build = |Proposal { parent, graft, .. }: &Proposal| {
                self.drafts[*parent as usize].grafted(self.ground, graft)
            };
            let proposals = &proposals[..proposals.len().min(SURPLUS * width.max(1))];
            meter.charge(proposals.len() as u64 * (300 + 100 * u64::from(ops)));
            let built = self.ground.context.map(proposals, build);
            for whole in
                built.iter().filter(|draft| draft.bytes_met() == self.ground.bytes_wanted).take(4)
            {
                record.offer(Some(whole.plan(self.ground)), meter);
            }
            self.shortlist.shorten(record.to_beat);
            let first = self.drafts.len();
            was_full |= self.keep_best(built, ops, width);
            if ops < record.to_beat {
                self.survey(first, ops, meter);
            }
        }
        let closest = self.drafts.iter().map(Draft::bytes_met).max().unwrap_or(0);
        let is_too_long =
            record.to_beat > MOST_NODES as u32 && 4 * closest < 3 * self.ground.bytes_wanted;
        was_full && !is_too_long
    }

    /// Says whether it filled the width.
    fn keep_best(&mut self, mut built: Vec<Draft>, ops: u32, width: usize) -> bool {
        built.retain(|draft| self.seen.insert(draft.key()));
        // Many drafts get the same bytes right in like ways, and would crowd out the rest.
        let mut alike = FxHashMap::<_, u32>::default();
        built.sort_by_cached_key(|draft| {
            let count = alike.entry(draft.met).or_default();
            *count += 1;
            Reverse(draft.bytes_met().saturating_sub(count.ilog2()))
        });
        let is_full = built.len() >= width;
        built.truncate(width);
        if let Some(last) = built.last().filter(|_| is_full) {
            self.shortlist.raise_floor(ops, last.bytes_met());
        }
        self.drafts.append(&mut built);
        is_full
    }

    /// Proposes grafts for the drafts from `first` on.
    fn survey(&mut self, first: usize, ops: u32, meter: &mut Meter) {
        let keen = first + if ops == 0 { self.width.div_ceil(8) } else { 0 };
        let starts: Vec<usize> = (first..self.drafts.len()).step_by(CHUNK).collect();
        for round in starts.chunks(ROUND.min(1 + starts.len() / 4)) {
            if meter.is_out() {
                return;
            }
            let scan = |&start: &usize| {
                let room = (256 + self.width * 8 / starts.len()).min(SURPLUS * self.width);
                let (mut scout, mut branch) =
                    (Scout::new(self.ground), self.shortlist.branch(room));
                for (index, draft) in self.drafts.iter().enumerate().skip(start).take(CHUNK) {
                    scout.survey(draft, index as u32, index < keen, &mut branch);
                }
                (branch, scout.work)
            };
            for (branch, work) in self.ground.context.map(round, scan) {
                meter.charge(work);
                self.shortlist.merge(branch);
            }
        }
    }
}
