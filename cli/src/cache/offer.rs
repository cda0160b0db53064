//! A program from outside on its way into a cache.

use std::time::Duration;

use lanewright_engine::store::{Claims, Store, StoreError, Stored};
use lanewright_ir::{Problem, Program, Question};
use lanewright_smt::{NotProven, Proven, prove};

use crate::database::patiently;

pub struct Offer {
    problem: Problem,
    proven: Proven,
    /// Goes in too if it is shorter, so that the cache never serves less than the baseline.
    baseline: Option<Proven>,
}

impl Offer {
    /// Proves a program that is written in its request's terms. It blocks.
    pub fn prove(
        question: &Question,
        program: &Program,
        timeout: Duration,
    ) -> Result<Self, NotProven> {
        let problem = question.problem().clone();
        let circuit = question.in_canonical_terms(&question.circuit(program)?);
        let proven = prove(&problem, &circuit, timeout)?;
        let shorter = problem.widest_baseline().filter(|baseline| baseline.ops() < circuit.ops());
        let baseline = shorter.and_then(|baseline| prove(&problem, &baseline, timeout).ok());
        Ok(Self { problem, proven, baseline })
    }

    pub fn is_confirmed(&self) -> bool {
        self.problem.unconfirmed(self.proven.circuit()).is_empty()
    }

    /// What the program costs by its objective, and then its instructions.
    pub fn rank(&self) -> (u32, u32) {
        let cost = self.problem.cost(self.proven.circuit());
        (cost.by(self.problem.objective()), cost.ops)
    }

    pub async fn store(&self, store: &Store, claims: Claims) -> Result<Stored, StoreError> {
        let mut stored = patiently(|| store.put(&self.problem, &self.proven, claims)).await?;
        // It may not fit the request's register limits, and then the offered program stands.
        if let Some(baseline) = &self.baseline
            && let Ok(shorter) = store.put(&self.problem, baseline, Claims::default()).await
        {
            stored.entry = shorter.entry;
        }
        Ok(stored)
    }
}
