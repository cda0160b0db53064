//! A beam search backward from the results, over sets of pending goals.

mod butterfly;
mod children;
mod state;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::methods::cover::Coverer;
use crate::methods::incumbent::Incumbent;
use crate::methods::widening::widen;
use crate::model::meter::Meter;
use crate::model::sequence::Sequence;
use crate::model::task::{Context, Task};
use crate::model::view::View;
use children::{Child, Expander};
use state::{Change, State};

/// Bounds a beam's memory.
const WIDEST: usize = 30_000;
/// States expanded between two looks at the meter.
const BATCH: usize = 256;
/// Tidying can still find shared steps in a completion that is this much too long.
const SLACK: u32 = 2;

/// A child that has not been built yet.
struct Candidate {
    parent: Arc<State>,
    child: Child,
}

/// The program that covers each result on its own.
pub(crate) fn cover(context: Context, task: &Task, view: &View, merge: bool) -> Option<Sequence> {
    State::start(context, task, merge).completed(&mut Coverer::new(context, view, task.free_zero))
}

pub(crate) fn search(context: Context, view: &View, incumbent: &mut Incumbent, meter: &mut Meter) {
    widen(WIDEST, incumbent, meter, |width, incumbent, meter| {
        Beam { context, view, width, seen: FxHashSet::default() }.run(incumbent, meter)
    });
}

struct Beam<'a> {
    context: Context<'a>,
    view: &'a View,
    width: usize,
    seen: FxHashSet<u64>,
}

impl Beam<'_> {
    /// Says whether any state was left out for want of width.
    fn run(&mut self, incumbent: &mut Incumbent, meter: &mut Meter) -> bool {
        let (context, task) = (self.context, incumbent.task);
        // Children wait at the level of the instructions chosen so far.
        let mut levels: BTreeMap<u32, Vec<Candidate>> = BTreeMap::new();
        let start = |merge| (Arc::new(State::start(context, task, merge)), 0);
        let mut states = vec![start(true), start(false)];
        states.dedup_by_key(|(state, _)| state.pending.len());
        let (mut ops, mut was_full) = (0, false);
        loop {
            let keep = (4 * self.width / states.len().max(1)).max(16);
            for batch in states.chunks(BATCH) {
                if meter.is_out() || incumbent.is_settled() || ops + 1 >= incumbent.to_beat {
                    return was_full;
                }
                let room = incumbent.to_beat - 1 - ops;
                let families =
                    context.map(batch, |(state, _)| self.expand(task, state, room, keep));
                let mut closest: Option<(u32, &Arc<State>, Child)> = None;
                for ((parent, selects), (children, work)) in batch.iter().zip(families) {
                    meter.charge(work);
                    for child in children {
                        let total = child.to_finish.map_or(u32::MAX, |rest| ops + child.ops + rest);
                        if total < closest.map_or(incumbent.to_beat + SLACK, |(best, ..)| best) {
                            closest = Some((total, parent, child));
                        }
                        let child = Child { selects: selects + child.selects, ..child };
                        levels
                            .entry(ops + child.ops)
                            .or_default()
                            .push(Candidate { parent: parent.clone(), child });
                    }
                }
                if let Some((_, parent, child)) = closest {
                    let mut coverer = Coverer::new(context, self.view, task.free_zero);
                    incumbent
                        .offer(self.build(task, parent, &child).completed(&mut coverer), meter);
                }
            }
            let Some((level, candidates)) = levels.pop_first() else { return was_full };
            meter.charge(60 * candidates.len() as u64);
            let chosen = self.choose(candidates);
            was_full |= chosen.len() == self.width;
            let build = |Candidate { parent, child }: &Candidate| {
                (Arc::new(self.build(task, parent, child)), child.selects)
            };
            (ops, states) = (level, context.map(&chosen, build));
        }
    }

    /// The best children of each kind, and the work that finding them took.
    fn expand(&self, task: &Task, state: &State, room: u32, keep: usize) -> (Vec<Child>, u64) {
        let mut expander = Expander::new(self.context, task, self.view, room);
        let mut children = expander.children(state);
        children.sort_unstable_by_key(|child| (child.selects, child.ops, child.score, child.key));
        let kinds = children.chunk_by(|a, b| (a.selects, a.ops) == (b.selects, b.ops));
        let kept = kinds.flat_map(|kind| kind.iter().take(keep)).copied().collect();
        (kept, expander.coverer.work + 2_000 + 30 * children.len() as u64)
    }

    fn build(&self, task: &Task, parent: &State, child: &Child) -> State {
        let mut change = Change::default();
        change.make(self.context, task, parent, &child.action);
        parent.after(change)
    }

    /// Takes the best in turn from each count of selects. A select always lowers the score, and
    /// would otherwise crowd out the moves whose worth shows only later.
    fn choose(&mut self, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
        candidates.sort_by_key(|candidate| (candidate.child.score, candidate.child.key));
        let mut taken = BTreeMap::<u32, usize>::new();
        let mut keys = FxHashSet::default();
        let mut ranked = Vec::new();
        for candidate in candidates {
            let rank = taken.entry(candidate.child.selects).or_default();
            if *rank < self.width
                && !self.seen.contains(&candidate.child.key)
                && keys.insert(candidate.child.key)
            {
                ranked.push((*rank, candidate));
                *rank += 1;
            }
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.truncate(self.width);
        self.seen.extend(ranked.iter().map(|(_, candidate)| candidate.child.key));
        ranked.into_iter().map(|(_, candidate)| candidate).collect()
    }
}
