//! A question whose results have run-time operands.

use std::sync::Arc;

use super::Question;
use crate::masks::Results;
use crate::{Lane, Problem, Request, RequestError, RunTimeShapes};

impl Question {
    pub(super) fn with_run_time_operands(
        request: &Request,
        blank: &Problem,
        results: &Results,
    ) -> Result<Self, RequestError> {
        let shapes = RunTimeShapes::new(request, blank, results)?;
        let masks = shapes.shapes().iter().map(|shape| vec![Lane::Any; shape.lanes()]).collect();
        let mut question =
            Self::of_masks(blank, request.element, results.source_lanes.clone(), masks);
        let register = |input| question.sources.register(input);
        question.source_map = (0..question.sources.registers.total()).map(register).collect();
        question.problem.source_registers = question.source_map.len();
        question.problem.run_time = Some(shapes.canonical());
        question.shape = shapes.shapes().first().filter(|_| results.each.len() == 1).cloned();
        question.run_time = Some(Arc::new(shapes));
        if question.problem.run_time_baseline().is_none() {
            let detail = format!(
                "a run-time operation reaches more lanes than {} can index; narrow its range",
                blank.target()
            );
            return Err(RequestError::too_large(results.field, detail));
        }
        Ok(question)
    }

    /// Its results, with the caller's names, if they have run-time operands. Its
    /// [`masks`](Self::masks) then only give their lengths.
    pub fn run_time(&self) -> Option<&RunTimeShapes> {
        self.run_time.as_deref()
    }
}
