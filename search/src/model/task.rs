//! What is left of a problem once its carriers are set aside: goals over source registers.

use crate::model::content::{Content, Goal, Label, ZERO, keeps_lanes};
use crate::model::machine::{LANE_SIZES, Machine};
use crate::model::simd::Simd;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Task {
    pub sources: usize,
    pub goals: Vec<Goal>,
    /// A register of zeros is at hand already.
    pub free_zero: bool,
    /// Each result is written by one of the machine's finishers, and then cannot be read.
    pub finished: bool,
}

/// What every method needs beside its task.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub machine: &'a Machine,
    pub simd: Simd,
    /// The search runs in a thread pool of its own, and may use all of it.
    pub is_parallel: bool,
    /// The task is itself a perfect shuffle, so building it from perfect shuffles would never end.
    pub within_perfect_shuffle: bool,
}

impl<'a> Context<'a> {
    pub fn new(machine: &'a Machine, simd: Simd) -> Self {
        Self { machine, simd, is_parallel: false, within_perfect_shuffle: false }
    }

    /// Maps the items in order, on every thread that the search has.
    pub fn map<T: Sync, U: Send>(&self, items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
        use rayon::prelude::*;
        if self.is_parallel && items.len() > 1 {
            items.par_iter().with_max_len(items.len().div_ceil(64)).map(&work).collect()
        } else {
            items.iter().map(work).collect()
        }
    }
}

impl Task {
    pub fn new(sources: usize, goals: Vec<Goal>) -> Self {
        Self { sources, goals, free_zero: false, finished: false }
    }

    /// The goals as a task with its sources renumbered, and the old number of each new source.
    pub fn part(&self, goals: impl IntoIterator<Item = Goal>) -> (Self, Vec<usize>) {
        let mut used = Vec::new();
        let mut renumber = |(position, label): (usize, Label)| {
            if label == Label::ZERO {
                return (position, label);
            }
            let source = usize::from(label.from);
            let from = used.iter().position(|&known| known == source).unwrap_or_else(|| {
                used.push(source);
                used.len() - 1
            });
            (position, Label { from: from as u8, ..label })
        };
        let goals =
            goals.into_iter().map(|goal| goal.labels().map(&mut renumber).collect()).collect();
        if used.is_empty() {
            used.push(0);
        }
        (Self { sources: used.len(), goals, free_zero: self.free_zero, finished: false }, used)
    }

    /// The source that meets the goal as it is.
    pub fn source_meeting(simd: Simd, goal: &Goal) -> Option<usize> {
        let Some((position, label)) = goal.labels().next() else { return Some(0) };
        let source = usize::from(label.from);
        (usize::from(label.at) == position && goal.is_met_by(simd, &Content::source(source)))
            .then_some(source)
    }

    /// Whether the goal needs no instruction, finishers aside.
    pub fn is_free(&self, simd: Simd, goal: &Goal) -> bool {
        Self::source_meeting(simd, goal).is_some()
            || self.free_zero && goal.is_met_by(simd, &Content::filled(ZERO))
    }

    pub fn wants_zeros(&self, simd: Simd) -> bool {
        self.goals.iter().any(|goal| goal.zeros(simd) != 0)
    }

    /// Whether some result wants one source byte in two places.
    pub fn has_repeats(&self, simd: Simd) -> bool {
        let copied = |goal: &Goal| (goal.cared & !goal.zeros(simd)).count_ones();
        self.goals.iter().any(|goal| goal.distinct_bytes() < copied(goal))
    }

    /// The widest lanes that every goal moves whole.
    pub fn lane_bytes(&self, width: usize) -> usize {
        let keeps = |goal: &Goal, lane: usize| {
            let one_source = |from: &[u8]| from.iter().all(|&byte| byte == from[0]);
            keeps_lanes(&goal.wanted.at, lane) && goal.wanted.from.0.chunks(lane).all(one_source)
        };
        let sizes = (0..LANE_SIZES).rev().map(|bits| 1 << bits).filter(|&lane| lane < width);
        sizes.into_iter().find(|&lane| self.goals.iter().all(|goal| keeps(goal, lane))).unwrap_or(1)
    }
}
