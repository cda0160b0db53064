//! Proves or refutes a caller's own program.

use std::cmp::Reverse;

use lanewright_ir::{Program, ProgramError, Question};
use lanewright_plans::Frame;
use lanewright_request::Request;
use lanewright_smt::{NotProven, Refutation};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::limits::within;
use crate::search::{no_verdict, timed_proof};
use crate::{Caller, Engine, Error, ErrorCode, blocking};

/// A program, and the request that it is said to answer.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `request` and `program`")]
pub struct Candidate {
    pub request: Request,
    pub program: Program,
    /// The order of the program's lanes, as an answer gives it, if the request leaves that free.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub order: Option<Vec<Vec<usize>>>,
    /// With `form: loops`: which entry of the answer's `loops` the program is the body of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nest: Option<usize>,
}

impl Candidate {
    pub fn new(request: Request, program: Program) -> Self {
        Self { request, program, order: None, nest: None }
    }

    /// The flat question, in a fixed order, that the program has to answer.
    pub fn question(&self) -> Result<Question, Error> {
        self.narrow(Question::try_from(&self.request).map_err(in_request)?)
    }

    fn narrow(&self, whole: Question) -> Result<Question, Error> {
        let plan = lanewright_plans::plan(&self.request, whole).map_err(in_request)?;
        let drafts = plan.drafts_in(self.order.as_deref())?;
        let nest = match (&drafts[0].frame, self.nest) {
            (Frame::Flat(question), None) => {
                return Ok(plan
                    .question_of(&self.program)
                    .unwrap_or_else(|| Question::clone(question)));
            }
            (Frame::Flat(_), Some(_)) => Err("the request's form is flat"),
            (Frame::Loops(_), nest) => nest.ok_or("is required when the request's form is `loops`"),
        };
        let nest = nest.map_err(|detail| invalid("nest", detail))?;
        // The answer may have followed any of the drafts, so take the body that the program suits.
        let misfit = |body: &&Question| match body.circuit(&self.program) {
            Ok(circuit) => {
                let is_wrong = body.problem().replay(&body.in_canonical_terms(&circuit)).is_err();
                (false, is_wrong, Reverse(body.problem().results().len()))
            }
            Err(_) => (true, true, Reverse(0)),
        };
        let bodies = drafts.iter().filter_map(|draft| draft.parts().get(nest).copied());
        bodies.min_by_key(misfit).cloned().ok_or_else(|| {
            let last = drafts.iter().map(|draft| draft.parts().len() - 1).fold(0, usize::max);
            invalid("nest", &format!("{nest} is outside 0..{last}"))
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum Verdict {
    /// Right for every input.
    Equivalent {
        method: String,
        solver: String,
        /// Behaviour that the result depends on, and that nobody has confirmed on hardware.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        unconfirmed: Vec<String>,
    },
    Different(Refutation),
}

impl Engine {
    pub async fn verify(&self, candidate: Candidate, caller: &Caller) -> Result<Verdict, Error> {
        caller.check_may_search()?;
        let engine = self.clone();
        let (question, program) = blocking(move || engine.admit_candidate(candidate)).await??;
        let timeout = self.settings().proof_timeout();
        let job = move || {
            let proof = timed_proof(|| lanewright_smt::verify(&question, &program, timeout))?;
            let circuit = question.in_canonical_terms(&question.circuit(&program)?);
            Ok((proof, question.problem().unconfirmed(&circuit)))
        };
        match self.0.verifiers.run(job).await? {
            Ok((proof, unconfirmed)) => {
                Ok(Verdict::Equivalent { method: proof.method, solver: proof.solver, unconfirmed })
            }
            Err(NotProven::Refuted(refutation)) => Ok(Verdict::Different(refutation)),
            Err(NotProven::IllFormed(fault)) => Err(ill_formed(fault)),
            Err(unknown @ NotProven::Unknown(_)) => Err(no_verdict(&unknown)),
        }
    }

    /// The question that `verify` puts to the solver, as a script for any other.
    pub async fn smtlib(&self, candidate: Candidate) -> Result<String, Error> {
        let engine = self.clone();
        let (question, program) = blocking(move || engine.admit_candidate(candidate)).await??;
        let job = move || lanewright_smt::smtlib(&question, &program);
        self.0.verifiers.run(job).await?.map_err(ill_formed)
    }

    pub fn admit_candidate(&self, candidate: Candidate) -> Result<(Question, Program), Error> {
        let whole = self.admit(&candidate.request).map_err(in_request)?;
        let steps = candidate.program.steps.len();
        within("program.steps", "steps", steps, self.settings().max_steps as usize)?;
        Ok((candidate.narrow(whole)?, candidate.program))
    }
}

fn invalid(field: &str, detail: &str) -> Error {
    Error::new(ErrorCode::InvalidRequest, detail).at(field)
}

fn in_request(error: impl Into<Error>) -> Error {
    error.into().at("request")
}

fn ill_formed(fault: ProgramError) -> Error {
    Error::new(ErrorCode::InvalidRequest, fault.detail).at(&fault.place).at("program")
}
