//! The plan of a request for one straight-line program, with its lanes in the order given.

use lanewright_ir::Question;

use crate::draft::Draft;
use crate::plan::Plan;

pub(crate) struct Flat(pub Question);

impl Plan for Flat {
    fn question(&self) -> &Question {
        &self.0
    }

    fn drafts(&self) -> Vec<Draft> {
        vec![self.0.clone().into()]
    }

    fn is_direct(&self) -> bool {
        true
    }

    fn is_exhaustive(&self) -> bool {
        true
    }

    /// Solving its one part gives a better bound than counting would.
    fn lower_bound(&self) -> u32 {
        0
    }

    fn identity(&self) -> String {
        self.0.problem().key().to_string()
    }
}
