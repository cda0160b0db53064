//! Finds the loops in a shape, reading only one period of each.
//!
//! Result registers are taken in order. Whenever the latest few repeat, with every lane moving by
//! whole source registers, they become a loop and the registers that it covers are skipped.

use super::Outline;
use super::trip::{Loads, Trip};

/// The most registers and inner loops that one period may hold.
const MAX_PERIOD_PARTS: usize = 320;

/// One result register of a loop body, and the loops around it, outermost first.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub register: usize,
    pub counts: Vec<usize>,
    /// In result registers.
    pub steps: Vec<i64>,
}

/// One result of a request, at each of its vector lengths.
#[derive(Clone, Copy)]
pub(super) struct Roller<'a> {
    pub lengths: &'a [Outline],
    pub result: usize,
}

impl Roller<'_> {
    /// Runs that fill each result register exactly once.
    pub fn runs(self) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        // Where each register or finished loop starts, in `runs`.
        let mut parts: Vec<usize> = Vec::new();
        let mut end = 0;
        while end < self.lengths[0].registers(self.result) {
            parts.push(runs.len());
            runs.push(Run { register: end, counts: Vec::new(), steps: Vec::new() });
            end += 1;
            while let Some((part, count)) = self.latest_repeat(&runs, &parts, end) {
                let body = &mut runs[parts[part]..];
                let period = end - body[0].register;
                body.iter_mut().for_each(|run| *run = run.repeated(count, period));
                parts.truncate(part + 1);
                end += (count - 1) * period;
            }
        }
        runs
    }

    /// The last part from which the runs repeat, and how often they do.
    fn latest_repeat(self, runs: &[Run], parts: &[usize], end: usize) -> Option<(usize, usize)> {
        let full = |outline: &Outline| outline.shapes[self.result].lanes() / outline.lanes();
        let full = self.lengths.iter().map(full).min()?;
        (0..parts.len()).rev().take(MAX_PERIOD_PARTS).find_map(|part| {
            crate::checkpoint();

            let body = &runs[parts[part]..];
            let (start, period) = (body[0].register, end - body[0].register);
            let mut count = full.saturating_sub(start) / period;
            for run in body {
                count =
                    most_that_holds(count, |count| self.is_regular(&run.repeated(count, period)))?;
            }
            Some((part, count))
        })
    }

    /// Whether one body makes the run's register on every trip, at every vector length.
    fn is_regular(self, run: &Run) -> bool {
        self.lengths.iter().all(|outline| {
            let (mut trip, loads) = (Trip::new(outline, &run.counts), &mut Loads::default());
            trip.register(loads, self.result, run.register, &run.steps).is_some()
        })
    }
}

impl Run {
    fn repeated(&self, count: usize, period: usize) -> Self {
        Self {
            register: self.register,
            counts: [&[count], self.counts.as_slice()].concat(),
            steps: [&[period as i64], self.steps.as_slice()].concat(),
        }
    }
}

/// The largest count from 2 to `limit` that holds, given that any below one that holds does.
fn most_that_holds(limit: usize, holds: impl Fn(usize) -> bool) -> Option<usize> {
    if limit < 2 || !holds(2) {
        return None;
    }
    let (mut good, mut bad) = if holds(limit) { (limit, limit + 1) } else { (2, limit) };
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        if holds(middle) { good = middle } else { bad = middle }
    }
    Some(good)
}
