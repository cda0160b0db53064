//! An answer from another process, of which nothing is taken on trust that can be checked.

use std::sync::Arc;

use lanewright_ir::{Limits, Loops, Program, Question};
use lanewright_request::{Form, Request};
use lanewright_smt::{DEFAULT_TIMEOUT, prove};

use crate::store::Claims;
use crate::{Answer, Candidate, Solution, Solved, Tile, loops};

type Fault = Box<dyn std::error::Error + Send + Sync>;

impl Answer {
    /// Replays the answer's programs against `request`, and works out the rest again from them:
    /// costs, status and code. It blocks.
    pub fn rechecked(&self, request: &Request) -> Result<Self, Fault> {
        request.check_emit()?;
        let own = match request.form {
            Form::Loops => self.rechecked_loops(request)?,
            _ => self.rechecked_flat(request)?,
        };
        let cost = own.cost.by(request.objective());
        if own.lower_bound > cost {
            return Err(format!("it costs {cost}, which is below its lower bound").into());
        }
        Ok(own)
    }

    fn rechecked_flat(&self, request: &Request) -> Result<Self, Fault> {
        let program = self.program.as_ref().ok_or("it has no program")?;
        let mut candidate = Candidate::new(request.clone(), program.clone());
        candidate.order = self.order.clone();
        let arranged = candidate.question()?;
        let solved = self.solved(&arranged, program, self.lower_bound, &self.tiles)?;
        let mut own = Self::render(request, &arranged, &solved)?;
        if self.order.is_some() {
            let listed = Question::try_from(request)?;
            (own.order, own.shape) = (candidate.order, listed.shape());
            own.baseline = Some(listed.baseline_cost());
        }
        Ok(own)
    }

    fn rechecked_loops(&self, request: &Request) -> Result<Self, Fault> {
        let derived = Loops::try_from(request)?;
        let nests = derived.nests().iter();
        let given = self.loops.iter().map(|nest| (&nest.counts, &nest.loads, &nest.stores));
        if !given.eq(nests.clone().map(|nest| (&nest.counts, &nest.loads, &nest.stores))) {
            return Err("its loops and addresses are not those of the request".into());
        }
        let bodies = nests.zip(&self.loops).map(|(nest, given)| {
            self.solved(&nest.body, &given.program, given.lower_bound, &given.tiles)
        });
        Ok(loops::render(request, &derived, &bodies.collect::<Result<Vec<_>, _>>()?)?)
    }

    fn solved(
        &self,
        question: &Question,
        program: &Program,
        lower_bound: u32,
        tiles: &[Tile],
    ) -> Result<Solved, Fault> {
        let problem = question.problem();
        let circuit = question.in_canonical_terms(&question.circuit(program)?);
        problem.replay(&circuit)?;
        // A replay tries only some of the values that run-time operands can have.
        if problem.run_time().is_some() {
            prove(problem, &circuit, DEFAULT_TIMEOUT)?;
        }
        let cost = problem.cost(&circuit);
        if problem.limits() != Limits::default() && !cost.within(problem.limits()) {
            return Err("it needs more registers than the request allows".into());
        }
        let mut claims = Claims { search_version: self.versions.search, ..Claims::default() };
        if self.versions.model == problem.target().model_version() {
            (claims.lower_bound, claims.completed) = (lower_bound, self.effort);
        }
        let solution = Arc::new(Solution {
            key: problem.key(),
            problem: problem.clone(),
            circuit,
            cost: cost.by(problem.objective()),
            proof: self.proof.clone(),
            claims,
            stored: false,
            tiles: tiles.to_vec(),
        });
        Ok(Solved { solution, cached: self.cached, complete: self.complete })
    }
}
