//! An answer from another process, of which nothing is taken on trust that can be checked.

use std::sync::Arc;

use lanewright_ir::{Circuit, Problem, Program, Question};
use lanewright_plans::{Draft, Fault, Fitted, Frame, Plan};
use lanewright_request::Request;
use lanewright_smt::{DEFAULT_TIMEOUT, prove};

use crate::Answer;
use crate::entrant::Entrant;
use crate::solution::Solution;
use crate::store::Claims;
use crate::trial::Winner;

impl Answer {
    /// Replays the answer's programs against `request`, and works out the rest again from them:
    /// costs, status and code. It blocks.
    pub fn rechecked(&self, request: &Request) -> Result<Self, Fault> {
        request.check_emit()?;
        let plan = lanewright_plans::plan(request, Question::try_from(request)?)?;
        let fitted = self.fitted(&*plan)?;
        if let Some(doubt) = fitted.doubts().next() {
            return Err(format!("it is unconfirmed on hardware: {doubt}").into());
        }
        let Fitted { draft, circuits, cost } = fitted;
        let is_current = self.versions.model == plan.question().target().model_version();
        let bound = |claimed: u32| if is_current { claimed } else { 0 };
        let (spent, lower_bound) = (cost.by(request.objective()), bound(self.lower_bound));
        if lower_bound > spent {
            return Err(format!("it costs {spent}, which is below its lower bound").into());
        }

        let parts = draft.parts().into_iter().zip(circuits).enumerate();
        let parts = parts.map(|(number, (part, circuit))| {
            let (problem, nest) = (part.problem(), self.loops.get(number));
            let claims = Claims {
                lower_bound: nest.map_or(lower_bound, |nest| bound(nest.lower_bound)),
                search_version: self.versions.search,
                ..Claims::default()
            };
            Arc::new(Solution {
                key: problem.key(),
                problem: problem.clone(),
                cost: problem.cost(&circuit).by(problem.objective()),
                circuit,
                proof: self.proof.clone(),
                claims,
                stored: false,
                tiles: nest.map_or(&self.tiles, |nest| &nest.tiles).clone(),
            })
        });
        let (parts, cached, complete) = (parts.collect(), self.cached, self.complete);
        let entrant = Entrant { draft: draft.into(), parts, cost, cached, complete };
        let winner = Winner { entrant, lower_bound, completed: self.effort.filter(|_| is_current) };
        Ok(Self::render(request, &*plan, &winner)?)
    }

    /// The draft of the plan that it follows, with its programs checked. It blocks.
    pub fn fitted(&self, plan: &dyn Plan) -> Result<Fitted, Fault> {
        let mut drafts = plan.drafts_in(self.order.as_deref())?;
        drafts.retain(|draft| self.has_addresses_of(draft));
        let bodies = self.loops.iter().map(|nest| &nest.program);
        let programs = Vec::from_iter(self.program.iter().chain(bodies));
        Fitted::new(plan.question(), drafts, &programs, |part: &Question, program: &Program| {
            proven_if_needed(part.problem(), part.in_canonical_terms(&part.circuit(program)?))
        })
    }

    fn has_addresses_of(&self, draft: &Draft) -> bool {
        let nests = match &draft.frame {
            Frame::Flat(_) => &[],
            Frame::Loops(loops) => loops.nests(),
        };
        let given = self.loops.iter().map(|nest| (&nest.counts, &nest.loads, &nest.stores));
        given.eq(nests.iter().map(|nest| (&nest.counts, &nest.loads, &nest.stores)))
    }
}

/// Proves a circuit that a replay cannot vouch for: that tries only some of the values that
/// run-time operands can have.
pub fn proven_if_needed(problem: &Problem, circuit: Circuit) -> Result<Circuit, Fault> {
    if problem.run_time().is_some() {
        prove(problem, &circuit, DEFAULT_TIMEOUT)?;
    }
    Ok(circuit)
}
