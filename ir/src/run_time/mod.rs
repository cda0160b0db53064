//! Results that depend on parameters or on a vector of indices, which no map of bytes can say.
//!
//! Such a problem keeps its shapes, and takes every source register in the caller's order. Its byte
//! map only gives the result's size.

mod cases;

mod replay;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::amount::canonical_name;
use crate::shape::Shape;
use crate::{
    Amount, Carrier, Circuit, Element, Node, Program, ProgramError, Sources, Spans, Target,
};

pub use cases::{Case, Gathered};

/// The values that a parameter can have, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "a range, such as {\"min\": 0, \"max\": 15}")]
pub struct Parameter {
    pub min: i32,
    pub max: i32,
}

impl Parameter {
    pub fn new(min: i32, max: i32) -> Self {
        Self { min, max }
    }

    /// How many values it has.
    pub fn values(self) -> usize {
        self.min.abs_diff(self.max) as usize + 1
    }
}

/// Results with run-time operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RunTimeShapes {
    pub(crate) target: Target,
    pub(crate) parameters: BTreeMap<String, Parameter>,
    pub(crate) shapes: Vec<Shape>,
    pub(crate) sources: Sources,
    pub(crate) source_lanes: Spans,
    pub(crate) lane_bytes: usize,
}

impl RunTimeShapes {
    /// The most run-time operations of one program.
    pub const MAX_OPERATIONS: usize = 8;

    /// The shapes must use only those parameters, and sources of those lengths.
    pub fn new(
        target: Target,
        parameters: BTreeMap<String, Parameter>,
        shapes: Vec<Shape>,
        (source_lanes, carrier): (Spans, Carrier),
        element: Element,
    ) -> Self {
        let lane_bytes = target.lane_bytes(element);
        let registers = source_lanes.grouped(target.register_bytes() / lane_bytes);
        Self {
            target,
            parameters,
            shapes,
            sources: Sources { registers, carrier, vectors: Vec::new() },
            source_lanes,
            lane_bytes,
        }
    }

    /// Each parameter's name and range, in the order in which functions take them.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = (&str, Parameter)> {
        self.parameters.iter().map(|(name, &range)| (name.as_str(), range))
    }

    /// Each result, simplified, in the syntax of a request's `shape`.
    pub fn expressions(&self) -> impl Iterator<Item = String> {
        self.shapes.iter().map(Shape::to_string)
    }

    pub fn target(&self) -> Target {
        self.target
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn source_lanes(&self) -> &Spans {
        &self.source_lanes
    }

    pub fn lane_bytes(&self) -> usize {
        self.lane_bytes
    }

    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// The same with its parameters numbered.
    pub fn canonical(&self) -> Arc<Self> {
        let parameters = self.parameters.values().enumerate();
        Arc::new(Self {
            parameters: parameters.map(|(at, &range)| (canonical_name(at), range)).collect(),
            shapes: self.shapes.iter().map(|shape| self.numbered(shape)).collect(),
            ..self.clone()
        })
    }

    fn numbered(&self, shape: &Shape) -> Shape {
        let mut shape = shape.clone();
        shape.rename(&|name| canonical_name(self.position(name).expect("it was parsed")));
        shape
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.parameters.keys().position(|known| known == name)
    }

    /// Lanes in a register.
    pub fn register_lanes(&self) -> usize {
        self.target.register_bytes() / self.lane_bytes
    }

    pub fn source_registers(&self) -> usize {
        self.sources.registers.total()
    }

    /// Where a source lane is among the lanes of the source registers.
    pub(crate) fn place(&self, lane: usize) -> usize {
        let (source, lane) = self.source_lanes.locate(lane);
        self.sources.registers.start(source) * self.register_lanes() + lane
    }

    pub fn element(&self) -> Element {
        match (self.sources.carrier, self.lane_bytes) {
            (Carrier::Predicate, _) => Element::I1,
            _ => self.integer(),
        }
    }

    pub(crate) fn integer(&self) -> Element {
        [Element::I8, Element::I16, Element::I32, Element::I64][self.lane_bytes.ilog2() as usize]
    }

    /// The circuit with these parameters' names in place of their numbers.
    pub fn named(&self, mut circuit: Circuit) -> Circuit {
        for Node { op, .. } in &mut circuit.nodes {
            if let Some(name) = op.amount().and_then(|it| self.parameters.keys().nth(it.position()))
            {
                *op = op.with_parameter(name.clone());
            }
        }
        circuit
    }
}

/// Checks a program's run-time steps, and numbers the parameters in its circuit.
pub fn number_parameters(
    shapes: Option<&RunTimeShapes>,
    program: &Program,
    mut circuit: Circuit,
) -> Result<Circuit, ProgramError> {
    let position = |amount: &Amount| shapes?.position(&amount.parameter);
    let has_predicates = shapes.is_some_and(|shapes| shapes.element() == Element::I1)
        || circuit.nodes.iter().any(|node| node.op.result_carrier() == Carrier::Predicate);
    for ((index, _), Node { op, .. }) in program.instructions().zip(&circuit.nodes) {
        let detail = match op.amount() {
            Some(amount) if position(amount).is_none() => {
                format!("{:?} is not in the request's `parameters`", amount.parameter)
            }
            _ if shapes.is_none() && op.is_run_time() => {
                format!("{} is only for a request with run-time operands", op.name())
            }

            _ if op.excludes_predicates() && has_predicates => {
                format!("{} cannot be in a program that has predicates", op.name())
            }
            _ => continue,
        };
        return Err(ProgramError { place: format!("steps[{index}]"), detail });
    }
    for Node { op, .. } in &mut circuit.nodes {
        if let Some(position) = op.amount().and_then(position) {
            *op = op.with_parameter(canonical_name(position));
        }
    }
    Ok(circuit)
}
