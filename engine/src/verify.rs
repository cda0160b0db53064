//! Proves or refutes a caller's own program.

use lanewright_ir::{Loops, Program, ProgramError, Question};
use lanewright_plans::Freedom;
use lanewright_request::{Form, Order, Request};
use lanewright_smt::{NotProven, Refutation};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::flight::{no_verdict, timed_proof};
use crate::limits::within;
use crate::{Caller, Engine, Error, ErrorCode};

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
        match (self.request.form, self.nest) {
            (Form::Loops, None) => {
                Err(invalid("nest", "is required when the request's form is `loops`"))
            }
            (Form::Loops, Some(nest)) => self.arrange(body(&self.request, nest)?),
            (_, Some(_)) => Err(invalid("nest", "the request's form is flat")),
            (_, None) => self.arrange(whole),
        }
    }

    fn arrange(&self, question: Question) -> Result<Question, Error> {
        match (self.request.order, &self.order) {
            (Order::Fixed, None) => Ok(question),
            (Order::Fixed, Some(_)) => Err(invalid("order", "the request's order is fixed")),
            (_, None) => Err(invalid("order", "is required when the request's order is free")),
            (_, Some(lanes)) => {
                let freedom = Freedom::new(&self.request, &question).map_err(in_request)?;
                let arranged = freedom.arrangement(lanes).map(|arrangement| arrangement.question);
                arranged.ok_or_else(|| invalid("order", "is not one that the request allows"))
            }
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum Verdict {
    /// Right for every input.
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
    pub async fn smtlib(&self, candidate: Candidate) -> Result<String, Error> {
        let (question, program) = self.admit_candidate(candidate)?;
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

fn body(request: &Request, nest: usize) -> Result<Question, Error> {
    let loops = Loops::try_from(request).map_err(in_request)?;
    let outside = || invalid("nest", &format!("{nest} is outside 0..{}", loops.nests().len() - 1));
    Ok(loops.nests().get(nest).ok_or_else(outside)?.body.clone())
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
