//! A valid request: its canonical problem, and the way back to the caller's terms.

use std::sync::Arc;

use crate::run_time::number_parameters;
use crate::shape::{Shape, ShapeName};
use crate::{
    Byte, Circuit, Element, Lane, Problem, Program, ProgramError, RunTimeShapes, SourceRegister,
    Sources, Spans, Target,
};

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
    /// The caller's own question, if this one has its sources two to a register.
    asked: Option<Arc<Question>>,
}

impl Question {
    /// For masks that are known to be in range. All but the bytes is taken from `pattern`.
    pub fn of_masks(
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
        let sources = Sources { registers, carrier: pattern.source_carrier, vectors: Vec::new() };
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
            asked: None,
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
        let mut circuit = self.in_callers_terms(canonical);
        if let Some(shapes) = self.run_time() {
            circuit = shapes.named(circuit);
        }
        let program = Program::from_circuit(&circuit, &self.sources);
        if self.asked.is_some() { program.joining_halves(self) } else { program }
    }

    /// Checks that a caller's program is well formed, and gives its circuit in the caller's terms.
    pub fn circuit(&self, program: &Program) -> Result<Circuit, ProgramError> {
        let Problem { instructions, result_carrier, .. } = &self.problem;
        let circuit = program.over(self)?.to_circuit(
            instructions,
            &self.sources,
            *result_carrier,
            self.problem.results().len(),
        )?;
        number_parameters(self.run_time(), program, circuit)
    }

    /// The same question, in which those sources arrive as vectors.
    pub fn with_vectors(mut self, sources: Vec<usize>) -> Self {
        let inputs = 0..self.source_map.len();
        self.problem.vector_sources =
            inputs.filter(|&input| sources.contains(&self.source_map[input].source)).collect();
        self.sources.vectors = sources;
        self
    }

    pub(crate) fn standing_for(self, asked: Self) -> Self {
        Self { asked: Some(asked.into()), ..self }
    }

    /// The question whose sources a function for this one declares.
    pub fn as_asked(&self) -> &Self {
        self.asked.as_deref().unwrap_or(self)
    }

    /// The same question, known by that shape.
    pub fn with_shape(self, shape: Option<Shape>) -> Self {
        Self { shape, ..self }
    }

    /// For results with run-time operands. All but those is taken from `pattern`.
    pub fn of_shapes(pattern: &Problem, element: Element, shapes: RunTimeShapes) -> Self {
        let masks = shapes.shapes().iter().map(|shape| vec![Lane::Any; shape.lanes()]).collect();
        let mut question = Self::of_masks(pattern, element, shapes.source_lanes().clone(), masks);
        let register = |input| question.sources.register(input);
        question.source_map = (0..question.sources.registers.total()).map(register).collect();
        question.problem.source_registers = question.source_map.len();
        question.problem.run_time = Some(shapes.canonical());
        question.shape = shapes.shapes().first().filter(|_| shapes.shapes().len() == 1).cloned();
        Self { run_time: Some(Arc::new(shapes)), ..question }
    }

    /// Its results, with the caller's names, if they have run-time operands. Its
    /// [`masks`](Self::masks) then only give their lengths.
    pub fn run_time(&self) -> Option<&RunTimeShapes> {
        self.run_time.as_deref()
    }

    /// For a scalable request, the same question at each vector length but the shortest.
    pub fn longer(&self) -> &[Self] {
        &self.longer
    }

    /// It, and then [the same](Self::longer) at any longer vector lengths.
    pub fn lengths(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.longer)
    }

    /// Adds a length, whose source registers take the numbers that they already have here.
    pub fn adopt(&mut self, longer: Self) {
        // A name with a lane count in it, such as a rotation by 7 of 8, is another request's.
        let name = |question: &Self| question.shape().map(|shape| shape.expression);
        if name(self) != name(&longer) {
            self.shape = None;
        }
        let mut problem = longer.problem.clone();
        let width = problem.target().register_bytes();
        for byte in &mut problem.bytes {
            if let Byte::Source(index) = byte {
                let register = longer.source_map[*index as usize / width];
                if !self.source_map.contains(&register) {
                    self.source_map.push(register);
                }
                let number = self.source_map.iter().take_while(|&&known| known != register).count();
                *index = (number * width + *index as usize % width) as u32;
            }
        }
        self.problem.longer.push(problem);
        self.longer.push(longer);
        let count = self.source_map.len();
        self.problem.source_registers = count;
        self.problem.longer.iter_mut().for_each(|longer| longer.source_registers = count);
    }

    /// How many registers each result fills.
    pub fn registers_of_results(&self) -> impl Iterator<Item = usize> {
        let lanes = self.target().register_bytes() / self.target().lane_bytes(self.element());
        self.masks().iter().map(move |mask| mask.len().div_ceil(lanes))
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
