//! What a request with run-time operands may ask for.

use super::RunTimeShapes;
use crate::shape::{Node, RunTime, Shape};
use crate::{Element, Lane, MAX_REGISTERS, Order, Request, RequestError};

const MAX_PARAMETERS: usize = 4;
const MAX_NAME_BYTES: usize = 32;
/// The most lanes that a run-time operand can have.
const MAX_VALUE: u32 = 512;
/// Each combination of values is proven, and replayed on each read of the cache.
const MAX_CASES: usize = 1024;
const MAX_OPERATIONS: usize = 8;
/// On AIE, predicates and parameters share four pairs of argument registers.
const MAX_PREDICATES: usize = 3;
const MAX_PREDICATE_PARAMETERS: usize = 2;

/// Checks the names and ranges, which shapes are then read against.
pub(crate) fn check_parameters(request: &Request) -> Result<(), RequestError> {
    if request.parameters.len() > MAX_PARAMETERS {
        let detail = format!("has more than {MAX_PARAMETERS} entries");
        return Err(RequestError::too_large("parameters", detail));
    }
    for (name, range) in &request.parameters {
        let in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        if !name.starts_with(|first: char| first.is_ascii_alphabetic())
            || !name.chars().all(in_word)
            || name.len() > MAX_NAME_BYTES
            || name.to_ascii_lowercase().starts_with("src")
        {
            let detail = format!(
                "{name:.64?} is not a name: one has up to {MAX_NAME_BYTES} ASCII letters, digits \
                 and `_`, and starts with a letter but not with `src`"
            );
            return Err(RequestError::invalid("parameters", detail));
        }
        let field = format!("parameters.{name}");
        if range.min > range.max {
            let detail = format!("its min, {}, is above its max, {}", range.min, range.max);
            return Err(RequestError::invalid(field, detail));
        }
        if range.min.unsigned_abs().max(range.max.unsigned_abs()) > MAX_VALUE {
            let detail = format!("a range must lie within -{MAX_VALUE}..{MAX_VALUE}");
            return Err(RequestError::too_large(field, detail));
        }
    }
    match request.parameters.values().map(|range| range.values() as u64).product::<u64>() {
        cases if cases > MAX_CASES as u64 => {
            let detail = format!("the values combine in {cases} ways; the limit is {MAX_CASES}");
            Err(RequestError::too_large("parameters", detail))
        }
        _ => Ok(()),
    }
}

impl RunTimeShapes {
    pub(super) fn check(&self, request: &Request, field: &str) -> Result<(), RequestError> {
        let used =
            |name: &&String| self.operations().any(|(_, it)| it.parameter() == Some(name.as_str()));
        if let Some(unused) = self.parameters.keys().find(|name| !used(name)) {
            return Err(RequestError::invalid(format!("parameters.{unused}"), "no shape uses it"));
        }
        let (place, need) = match request {
            Request { order: Order::Any | Order::Shared, .. } => ("order", "a fixed order"),
            Request { element: Element::I4, .. } => ("element", "lanes of whole bytes, or i1"),
            _ => {
                self.check_sizes(field)?;
                return self.check_gathers().map_err(|cause| RequestError::invalid(field, cause));
            }
        };
        Err(RequestError::invalid(place, format!("run-time operands need {need}")))
    }

    /// Each run-time operation, and what it works on.
    fn operations(&self) -> impl Iterator<Item = (&Shape, &RunTime)> {
        self.shapes.iter().flat_map(Shape::parts).filter_map(|part| match part.node() {
            Node::RunTime { of, operand } => Some((of, operand)),
            _ => None,
        })
    }

    fn check_sizes(&self, field: &str) -> Result<(), RequestError> {
        let registers = |lanes: usize| lanes.div_ceil(self.register_lanes());
        let results: usize = self.shapes.iter().map(|shape| registers(shape.lanes())).sum();
        let widest = self.operations().map(|(of, operand)| of.lanes().max(operand.lanes(of)));
        let mut limits = vec![
            (self.source_registers(), MAX_REGISTERS, "source registers"),
            (results, MAX_REGISTERS, "result registers"),
            (registers(widest.max().unwrap_or(0)), MAX_REGISTERS, "registers in one operation"),
            (self.operations().count(), MAX_OPERATIONS, "run-time operations"),
        ];
        if self.element() == Element::I1 {
            limits.extend([
                (self.source_registers() + results, MAX_PREDICATES, "predicate registers"),
                (self.parameters.len(), MAX_PREDICATE_PARAMETERS, "parameters beside predicates"),
            ]);
        }
        match limits.into_iter().find(|(count, limit, _)| count > limit) {
            Some((count, limit, what)) => {
                let detail = format!(
                    "there are {count} {what}; with run-time operands the limit is {limit}"
                );
                Err(RequestError::too_large(field, detail))
            }
            None => Ok(()),
        }
    }

    fn check_gathers(&self) -> Result<(), &'static str> {
        let is_open = |part: &Shape| matches!(part.node(), Node::Gather { indices, .. } if indices.contains(&Lane::Any));
        let gathers = |part: &Shape| {
            matches!(part.node(), Node::RunTime { operand: RunTime::Gather { .. }, .. })
        };
        for (table, operand) in self.operations() {
            let RunTime::Gather { indices } = operand else { continue };
            if self.element() == Element::I1 {
                return Err("i1 lanes cannot hold the indices of a run-time gather");
            }
            if table.parts().chain(indices.parts()).any(is_open) {
                return Err("the operands of a run-time gather cannot have -1 lanes");
            }
            if indices.parts().any(gathers) {
                return Err("the indices of a run-time gather cannot come from another");
            }
        }
        Ok(())
    }
}
