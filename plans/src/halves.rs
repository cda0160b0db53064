//! The plan of a request whose sources may share registers.

use lanewright_ir::Question;

use crate::{Draft, Plan};

/// The sources each in a register of its own, or else two to a register.
pub(crate) struct Halves {
    pub apart: Question,
    pub paired: Question,
}

impl Plan for Halves {
    fn question(&self) -> &Question {
        &self.apart
    }

    fn drafts(&self) -> Vec<Draft> {
        vec![self.apart.clone().into(), self.paired.clone().into()]
    }

    fn question_of(&self, program: &lanewright_ir::Program) -> Option<Question> {
        program.has_halves().then(|| self.paired.clone())
    }

    fn is_exhaustive(&self) -> bool {
        true
    }

    fn lower_bound(&self) -> u32 {
        0
    }

    fn identity(&self) -> String {
        format!("{} halves {}", self.apart.problem().key(), self.paired.problem().key())
    }
}
