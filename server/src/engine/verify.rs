//! Proves or refutes a caller's own program.

use lanewright_isa::{Form, Freedom, Order, Program, ProgramError, Question, Request};
use lanewright_smt::{NotProven, Refutation};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::flight::{no_verdict, timed_proof};
use super::limits::within;
use super::{Caller, Engine};
use crate::{Error, ErrorCode};

/// A program, and the request that it is said to answer.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `request` and `program`")]
#[non_exhaustive]
pub struct Candidate {
    pub request: Request,
    pub program: Program,
    /// The order of the program's lanes, as an answer gives it, if the request leaves that free.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub order: Option<Vec<Vec<usize>>>,
}

impl Candidate {
    pub fn new(request: Request, program: Program) -> Self {
        Self { request, program, order: None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum Verdict {
    /// Right for every input.
    #[non_exhaustive]
    Equivalent {
        method: String,
        solver: String,
    },
    Different(Refutation),
}

impl Engine {
    pub async fn verify(&self, candidate: Candidate, caller: &Caller) -> Result<Verdict, Error> {
        caller.check_may_search()?;
        let (question, program) = self.admit_candidate(candidate)?;
        let timeout = self.settings().proof_timeout();
        let job = move || timed_proof(|| lanewright_smt::verify(&question, &program, timeout));
        match self.0.verifiers.run(job).await? {
            Ok(proof) => Ok(Verdict::Equivalent { method: proof.method, solver: proof.solver }),
            Err(NotProven::Refuted(refutation)) => Ok(Verdict::Different(refutation)),
            Err(NotProven::IllFormed(fault)) => Err(ill_formed(fault)),
            Err(unknown @ NotProven::Unknown(_)) => Err(no_verdict(&unknown)),
        }
    }

    /// The question that `verify` puts to the solver, as a script for any other.
    pub(crate) async fn smtlib(&self, candidate: Candidate) -> Result<String, Error> {
        let (question, program) = self.admit_candidate(candidate)?;
        let job = move || lanewright_smt::smtlib(&question, &program);
        self.0.verifiers.run(job).await?.map_err(ill_formed)
    }

    pub(crate) fn admit_candidate(
        &self,
        candidate: Candidate,
    ) -> Result<(Question, Program), Error> {
        let Candidate { request, program, order } = candidate;
        let question = self.admit(&request).map_err(|error| error.at("request"))?;
        within("program.steps", "steps", program.steps.len(), self.settings().max_steps as usize)?;
        Ok((arranged(&request, question, order)?, program))
    }
}

/// The question that a flat program with its lanes in that order has to answer.
fn arranged(
    request: &Request,
    question: Question,
    order: Option<Vec<Vec<usize>>>,
) -> Result<Question, Error> {
    let invalid = |field, detail| Error::new(ErrorCode::InvalidRequest, detail).at(field);
    match (request.form, request.order, order) {
        (Form::Loops, ..) => Err(invalid("request.form", "only a flat program can be verified")),
        (_, Order::Fixed, None) => Ok(question),
        (_, Order::Fixed, Some(_)) => Err(invalid("order", "the request's order is fixed")),
        (_, _, None) => Err(invalid("order", "is required when the request's order is free")),
        (_, _, Some(lanes)) => {
            let freedom =
                Freedom::new(request, &question).map_err(|e| Error::from(e).at("request"))?;
            let arrangement = freedom.arrangement(&lanes).map(|arrangement| arrangement.question);
            arrangement.ok_or_else(|| invalid("order", "is not one that the request allows"))
        }
    }
}

fn ill_formed(fault: ProgramError) -> Error {
    Error::new(ErrorCode::InvalidRequest, fault.detail).at(&fault.place).at("program")
}
