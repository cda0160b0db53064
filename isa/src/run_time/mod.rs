//! Results that depend on parameters or on a vector of indices, which no map of bytes can say.
//!
//! Such a problem keeps its shapes, and takes every source register in the caller's order. Its byte
//! map only gives the result's size.

mod aarch64;
mod aie;
mod amount;
mod cases;
mod construct;
mod limits;
pub(crate) mod replay;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use amount::{Amount, Arithmetic};
pub use cases::{Case, Gathered};
pub(crate) use limits::check_parameters;

use crate::masks::{Results, Written};
use crate::shape::Shape;
use crate::{
    Carrier, Circuit, Element, Family, Layout, Op, Problem, Program, ProgramError, Request,
    RequestError, SourceList, Sources, Spans, Target,
};
use amount::canonical_name;

/// The values that a parameter can have, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "a range, such as {\"min\": 0, \"max\": 15}")]
#[non_exhaustive]
pub struct Parameter {
    pub min: i32,
    pub max: i32,
}

impl Parameter {
    pub fn new(min: i32, max: i32) -> Self {
        Self { min, max }
    }

    fn values(self) -> usize {
        self.min.abs_diff(self.max) as usize + 1
    }
}

/// Results with run-time operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RunTimeShapes {
    target: Target,
    parameters: BTreeMap<String, Parameter>,
    shapes: Vec<Shape>,
    sources: Sources,
    source_lanes: Spans,
    lane_bytes: usize,
}

impl RunTimeShapes {
    pub(crate) fn new(
        request: &Request,
        blank: &Problem,
        results: &Results,
    ) -> Result<Self, RequestError> {
        let (target, source_lanes) = (blank.target(), &results.source_lanes);
        let shape = |written: &Written| match written {
            Written::Shape(shape) => shape.clone(),
            Written::Mask(mask) => Shape::all_sources(source_lanes).gather(mask.to_vec()),
        };
        let lane_bytes = target.lane_bytes(request.element);
        let registers = source_lanes.grouped(target.register_bytes() / lane_bytes);
        let shapes = Self {
            target,
            parameters: request.parameters.clone(),
            shapes: results.each.iter().map(shape).collect(),
            sources: Sources { registers, carrier: blank.source_carrier },
            source_lanes: source_lanes.clone(),
            lane_bytes,
        };
        shapes.check(request, results.field).map(|()| shapes)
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

    pub(crate) fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// The same with its parameters numbered.
    pub(crate) fn canonical(&self) -> Arc<Self> {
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
    fn register_lanes(&self) -> usize {
        self.target.register_bytes() / self.lane_bytes
    }

    fn source_registers(&self) -> usize {
        self.sources.registers.total()
    }

    /// Where a source lane is among the lanes of the source registers.
    fn place(&self, lane: usize) -> usize {
        let (source, lane) = self.source_lanes.locate(lane);
        self.sources.registers.start(source) * self.register_lanes() + lane
    }

    fn element(&self) -> Element {
        match (self.sources.carrier, self.lane_bytes) {
            (Carrier::Predicate, _) => Element::I1,
            _ => self.integer(),
        }
    }

    fn integer(&self) -> Element {
        [Element::I8, Element::I16, Element::I32, Element::I64][self.lane_bytes.ilog2() as usize]
    }

    /// `plain` with these results in place of its mask.
    pub(crate) fn request(&self, plain: Request) -> Request {
        let (source_lanes, sources) = SourceList::spelling(&self.source_lanes);
        Request {
            element: self.element(),
            mask: None,
            results: Some(self.expressions().map(Layout::Shape).collect()),
            parameters: self.parameters.clone(),
            source_lanes,
            sources: Some(sources),
            ..plain
        }
    }

    /// Gives a program that was written from a circuit these parameters' names.
    pub(crate) fn name_parameters(&self, program: &mut Program) {
        for amount in program.steps.iter_mut().filter_map(|step| step.op.amount_mut()) {
            if let Some(name) = self.parameters.keys().nth(amount.position()) {
                amount.parameter.clone_from(name);
            }
        }
    }
}

/// Checks a program's run-time steps, and numbers the parameters in its circuit.
pub(crate) fn number_parameters(
    shapes: Option<&RunTimeShapes>,
    program: &Program,
    mut circuit: Circuit,
) -> Result<Circuit, ProgramError> {
    let position = |amount: &Amount| shapes?.position(&amount.parameter);
    let has_predicates = shapes.is_some_and(|shapes| shapes.element() == Element::I1)
        || circuit.nodes.iter().any(|node| node.op.result_carrier() == Carrier::Predicate);
    for (index, step) in program.steps.iter().enumerate() {
        let detail = match step.op.amount() {
            Some(amount) if position(amount).is_none() => {
                format!("{:?} is not in the request's `parameters`", amount.parameter)
            }
            _ if shapes.is_none() && step.op.is_run_time() => {
                format!("{} is only for a request with run-time operands", step.op.name())
            }
            // On AIE2 it needs a register that predicates are worked on in.
            _ if matches!(step.op, Op::LoadLane { .. }) && has_predicates => {
                "load_lane cannot be in a program that has predicates".to_owned()
            }
            _ => continue,
        };
        return Err(ProgramError { place: format!("steps[{index}]"), detail });
    }
    for amount in circuit.nodes.iter_mut().filter_map(|node| node.op.amount_mut()) {
        amount.parameter = canonical_name(position(amount).expect("it was just checked"));
    }
    Ok(circuit)
}

impl Problem {
    /// Its results, if they have run-time operands.
    pub fn run_time(&self) -> Option<&RunTimeShapes> {
        self.run_time.as_deref()
    }

    pub(crate) fn parameter_count(&self) -> usize {
        self.run_time().map_or(0, |shapes| shapes.parameters.len())
    }

    /// The scalar registers in which its parameters arrive. On AIE they follow any predicates.
    pub(crate) fn parameter_registers(&self) -> Range<u32> {
        let first = match (self.target().family(), self.source_carrier) {
            (Family::Aie, Carrier::Predicate) => 2 * (self.source_registers + self.results().len()),
            _ => 0,
        };
        first as u32..(first + self.parameter_count()) as u32
    }

    /// The name of the register in which each parameter arrives.
    pub fn parameter_places(&self) -> impl Iterator<Item = String> + use<> {
        let file = if self.target().family() == Family::Aie { 'r' } else { 'w' };
        self.parameter_registers().map(move |number| format!("{file}{number}"))
    }
}
