//! A valid request: its canonical problem, and the way back to the caller's terms.

mod run_time;
mod scalable;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::choices;
use crate::masks::Results;
use crate::run_time::number_parameters;
use crate::shape::{Shape, ShapeName};
use crate::{
    Byte, Carrier, Circuit, Element, InstructionSet, Lane, Limits, Problem, Program, ProgramError,
    Request, RequestError, RunTimeShapes, Sources, Spans, Target,
};

/// One of the caller's registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SourceRegister {
    pub source: usize,
    pub register: usize,
}

/// A request that has been checked, with its defaults filled in.
#[derive(Clone, Debug)]
pub struct Question {
    element: Element,
    source_lanes: Spans,
    sources: Sources,
    masks: Vec<Vec<Lane>>,
    shape: Option<Shape>,
    source_map: Vec<SourceRegister>,
    problem: Problem,
    longer: Vec<Question>,
    run_time: Option<Arc<RunTimeShapes>>,
}

impl Problem {
    /// Everything that a request says about its problem, but the bytes.
    pub(crate) fn blank(request: &Request) -> Result<Self, RequestError> {
        let (target, element) =
            (Target::new(request.target, request.vector_bits)?, request.element);
        let source_carrier = source_carrier(target, request)?;
        let result_carrier = request.result_carrier.or(Some(source_carrier));
        Ok(Self {
            source_carrier,
            result_carrier: carrier(target, element, "result_carrier", result_carrier)?,
            instructions: InstructionSet::new(target, request.profile, &request.without)?,
            source_registers: 1,
            bytes: Vec::new(),
            longer: Vec::new(),
            run_time: None,
            objective: request.objective,
            limits: Limits {
                vector_registers: request.max_vector_registers,
                scalar_registers: request.max_scalar_registers,
            },
        })
    }
}

impl Question {
    pub fn new(request: &Request) -> Result<Self, RequestError> {
        if request.scalable || request.longer_results.is_some() {
            let question = Self::scalable(request)?;
            let fixed = Some(question).filter(|question| question.run_time.is_none());
            let detail = "run-time operands need one vector length";
            return fixed.ok_or_else(|| RequestError::invalid("scalable", detail));
        }
        let (blank, results) = (Problem::blank(request)?, Results::new(request)?);
        if results.has_run_time_operands() {
            return Self::with_run_time_operands(request, &blank, &results);
        }
        let (element, (masks, source_lanes)) = match request.element {
            Element::I4 => (Element::I8, results.nibbles_as_bytes()?),
            element => (element, (results.masks(), results.source_lanes.clone())),
        };

        Ok(Self {
            shape: results.only_shape(),
            ..Self::of_masks(&blank, element, source_lanes, masks)
        })
    }

    /// For masks that are known to be in range. All but the bytes is taken from `pattern`.
    pub(crate) fn of_masks(
        pattern: &Problem,
        element: Element,
        source_lanes: Spans,
        masks: Vec<Vec<Lane>>,
    ) -> Self {
        let target = pattern.target();
        let lane_bytes = target.lane_bytes(element);
        let (bytes, source_map) =
            byte_map(&masks, &source_lanes, lane_bytes, target.register_bytes());
        let problem = Problem { source_registers: source_map.len(), bytes, ..pattern.clone() };
        let registers = source_lanes.grouped(target.register_bytes() / lane_bytes);
        let sources = Sources { registers, carrier: pattern.source_carrier };
        Self {
            element,
            source_lanes,
            sources,
            masks,
            shape: None,
            source_map,
            problem,
            longer: Vec::new(),
            run_time: None,
        }
    }

    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    pub fn target(&self) -> Target {
        self.problem.target()
    }

    /// Pairs of `i4` lanes count as `i8` lanes, here and in the masks.
    pub fn element(&self) -> Element {
        self.element
    }

    pub fn source_lanes(&self) -> &Spans {
        &self.source_lanes
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// The mask of each result. Each result starts a register of its own.
    pub fn masks(&self) -> &[Vec<Lane>] {
        &self.masks
    }

    /// The shape of the one result, simplified, or recognized in its mask.
    pub fn shape(&self) -> Option<ShapeName> {
        self.shape.as_ref().map(Shape::name)
    }

    /// Which of the caller's registers each canonical source is.
    pub fn source_map(&self) -> &[SourceRegister] {
        &self.source_map
    }

    /// A circuit for the canonical problem, reading the caller's registers instead.
    pub fn in_callers_terms(&self, canonical: &Circuit) -> Circuit {
        canonical.with_inputs(|input| self.sources.input(self.source_map[input]))
    }

    /// The reverse. A right circuit ignores the registers that its problem does not read, so any
    /// will do for them.
    pub fn in_canonical_terms(&self, callers: &Circuit) -> Circuit {
        let inputs = self.source_map.iter().map(|&used| self.sources.input(used));
        let numbers: std::collections::HashMap<usize, usize> = inputs.zip(0..).collect();
        callers.with_inputs(|input| numbers.get(&input).copied().unwrap_or(0))
    }

    /// Writes a circuit for the canonical problem as a program in the caller's terms.
    pub fn program(&self, canonical: &Circuit) -> Program {
        let mut program = Program::from_circuit(&self.in_callers_terms(canonical), &self.sources);
        self.run_time().inspect(|shapes| shapes.name_parameters(&mut program));
        program
    }

    /// Checks that a caller's program is well formed, and gives its circuit in the caller's terms.
    pub fn circuit(&self, program: &Program) -> Result<Circuit, ProgramError> {
        let Problem { instructions, result_carrier, .. } = &self.problem;
        let circuit = program.to_circuit(
            instructions,
            &self.sources,
            *result_carrier,
            self.problem.results().len(),
        )?;
        number_parameters(self.run_time(), program, circuit)
    }
}

/// The one carrier that all of a request's sources have.
fn source_carrier(target: Target, request: &Request) -> Result<Carrier, RequestError> {
    let usual = carrier(target, request.element, "carrier", request.carrier)?;
    let mut common = None;
    for (index, source) in request.listed_sources().into_iter().flatten().enumerate() {
        let field = format!("sources[{index}].carrier");
        let own = carrier(target, request.element, &field, source.carrier.or(Some(usual)))?;
        let first = *common.get_or_insert(own);
        if own != first {
            let detail = format!("is {own}, but the first source's is {first}; they must agree");
            return Err(RequestError::invalid(field, detail));
        }
    }
    Ok(common.unwrap_or(usual))
}

fn carrier(
    target: Target,
    element: Element,
    field: &str,
    chosen: Option<Carrier>,
) -> Result<Carrier, RequestError> {
    let valid = target.carriers(element);
    let Some(&default) = valid.first() else {
        return Err(RequestError::invalid("element", format!("{target} has no {element} lanes")));
    };
    match chosen.unwrap_or(default) {
        carrier if valid.contains(&carrier) => Ok(carrier),
        carrier => {
            let detail = format!("{carrier} cannot hold {element}; valid: {}", choices(valid));
            Err(RequestError::invalid(field, detail))
        }
    }
}

/// Expands lanes to bytes, numbering the source registers by first use.
fn byte_map(
    masks: &[Vec<Lane>],
    source_lanes: &Spans,
    lane_bytes: usize,
    register_bytes: usize,
) -> (Vec<Byte>, Vec<SourceRegister>) {
    let mut bytes = Vec::new();
    let mut source_map = Vec::new();
    let mut numbers = std::collections::BTreeMap::new();
    for mask in masks {
        for &lane in mask {
            match lane {
                Lane::Any => bytes.resize(bytes.len() + lane_bytes, Byte::Any),
                Lane::Zero => bytes.resize(bytes.len() + lane_bytes, Byte::Zero),
                Lane::Source(index) => {
                    let (source, lane) = source_lanes.locate(index as usize);
                    let offset = lane * lane_bytes;
                    let register = offset / register_bytes;
                    let number = *numbers.entry((source, register)).or_insert_with(|| {
                        source_map.push(SourceRegister { source, register });
                        source_map.len() - 1
                    });
                    let first = number * register_bytes + offset % register_bytes;
                    bytes.extend((first..first + lane_bytes).map(|byte| Byte::Source(byte as u32)));
                }
            }
        }
        bytes.resize(bytes.len().next_multiple_of(register_bytes), Byte::Any);
    }
    if source_map.is_empty() {
        source_map.push(SourceRegister { source: 0, register: 0 });
    }
    (bytes, source_map)
}
