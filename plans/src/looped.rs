//! The plan of a request in loop form.

use lanewright_ir::{Cost, Loops, Objective, Question, RequestError};
use lanewright_request::Request;

use crate::bound::counted_bound;
use crate::draft::Draft;
use crate::plan::Plan;

pub(crate) struct Looped {
    whole: Question,
    /// One pass, with one period in each body.
    plain: Loops,
}

impl Looped {
    pub fn new(request: &Request, whole: Question) -> Result<Self, RequestError> {
        Ok(Self { whole, plain: Loops::try_from(request)? })
    }
}

impl Plan for Looped {
    fn question(&self) -> &Question {
        &self.whole
    }

    fn drafts(&self) -> Vec<Draft> {
        let is_limited = self.whole.problem().limits().vector_registers.is_some();
        let passes =
            [4, 2].into_iter().filter(|_| is_limited).filter_map(|ways| self.plain.in_passes(ways));
        let one_pass =
            [self.plain.clone()].into_iter().chain(self.plain.doubled()).map(Draft::from);
        one_pass.chain(passes.map(|loops| Draft { is_last_resort: true, ..loops.into() })).collect()
    }

    fn is_exhaustive(&self) -> bool {
        self.drafts().len() == 1
            && matches!(self.plain.nests(), [only] if only.body.problem() == self.whole.problem())
    }

    /// Loops unroll to a flat program of as many ops. The other measures have no such relation.
    fn lower_bound(&self) -> u32 {
        let problem = self.whole.problem();
        match (problem.objective(), problem.run_time()) {
            (Objective::Ops, None) => counted_bound(problem),
            (Objective::Ops, Some(_)) => problem.run_time_bound(),
            _ => 0,
        }
    }

    fn baseline_cost(&self) -> Cost {
        self.plain.baseline_cost()
    }

    fn identity(&self) -> String {
        self.plain.key().to_string()
    }
}
