//! The program that a compiler falls back on, which answers are compared with.

use crate::{Circuit, Problem, Question};

/// A family's way to make any map of bytes with no search.
pub trait Baseline: Sync {
    /// See [`Problem::baseline`].
    fn build(&self, problem: &Problem, lane_bytes: usize) -> Option<Circuit>;
}

impl Question {
    /// The baseline at the caller's element width, for the canonical problem. It may use
    /// instructions that the request leaves out.
    pub fn baseline(&self) -> Circuit {
        let lane_bytes = self.target().lane_bytes(self.element());
        self.problem().baseline(lane_bytes).expect("a mask moves whole lanes")
    }
}

impl Problem {
    /// The baseline with lanes of 1, 2, 4 or 8 bytes, or `None` if the map splits such lanes.
    pub fn baseline(&self, lane_bytes: usize) -> Option<Circuit> {
        if let Some(unmixed) = self.unmixed() {
            return self.mixed(&unmixed.baseline(lane_bytes)?);
        }
        match self.run_time() {
            Some(_) => self.run_time_baseline(),
            None => self.target().interface::<dyn Baseline>().build(self, lane_bytes),
        }
    }

    /// The baseline with the widest lanes that the map does not split.
    pub fn widest_baseline(&self) -> Option<Circuit> {
        [8, 4, 2, 1].into_iter().find_map(|lane_bytes| self.baseline(lane_bytes))
    }
}
