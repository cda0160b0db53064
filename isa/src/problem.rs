//! The canonical problem: a map of bytes, with no trace of how a caller spelt it.

use std::sync::Arc;

use crate::run_time::number_parameters;
use crate::{
    Carrier, Circuit, Element, InstructionSet, Lane, Objective, Program, ProgramError, Request,
    RunTimeShapes, SourceList, Sources, Spans, Target,
};

/// The most source registers that one search reads, and the most result registers that it fills.
pub const MAX_REGISTERS: usize = 8;

/// What one byte of a result register must hold. For a predicate, a byte stands for a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Byte {
    /// That byte of the source registers laid end to end.
    Source(u32),
    Zero,
    Any,
}

/// Limits on live registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Limits {
    pub vector_registers: Option<u32>,
    pub scalar_registers: Option<u32>,
}

/// A permutation of bytes. Only the source registers that it reads count, numbered by first use.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub(crate) instructions: InstructionSet,
    pub(crate) source_carrier: Carrier,
    pub(crate) result_carrier: Carrier,
    pub(crate) source_registers: usize,
    pub(crate) bytes: Vec<Byte>,
    pub(crate) objective: Objective,
    pub(crate) limits: Limits,
    pub(crate) longer: Vec<Problem>,
    pub(crate) run_time: Option<Arc<RunTimeShapes>>,
}

impl Problem {
    pub fn target(&self) -> Target {
        self.instructions.target()
    }

    pub fn instructions(&self) -> &InstructionSet {
        &self.instructions
    }

    pub fn source_carrier(&self) -> Carrier {
        self.source_carrier
    }

    pub fn result_carrier(&self) -> Carrier {
        self.result_carrier
    }

    /// At least 1, even if no byte is read: a don't-care result is then that register.
    pub fn source_registers(&self) -> usize {
        self.source_registers
    }

    /// The bytes of each result register.
    pub fn results(&self) -> impl ExactSizeIterator<Item = &[Byte]> + Clone {
        self.bytes.chunks(self.target().register_bytes())
    }

    pub fn objective(&self) -> Objective {
        self.objective
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// In canonical terms every source is one register, unless there are run-time operands.
    pub fn sources(&self) -> Sources {
        let (count, carrier) = (self.source_registers, self.source_carrier);
        match self.run_time() {
            Some(shapes) => shapes.sources().clone(),
            None => Sources { registers: Spans::equal(count, 1), carrier },
        }
    }

    /// Writes a circuit as a program in canonical terms.
    pub fn program(&self, circuit: &Circuit) -> Program {
        Program::from_circuit(circuit, &self.sources())
    }

    /// Checks that a program in canonical terms is well formed, and gives its circuit.
    pub fn circuit(&self, program: &Program) -> Result<Circuit, ProgramError> {
        self.longer.iter().try_for_each(|longer| longer.circuit(program).map(drop))?;
        let circuit = program.to_circuit(
            &self.instructions,
            &self.sources(),
            self.result_carrier,
            self.results().len(),
        )?;
        number_parameters(self.run_time(), program, circuit)
    }

    /// A request that has this problem, and whose terms are the canonical ones.
    pub fn request(&self) -> Request {
        let element = match (self.source_carrier, self.result_carrier) {
            (Carrier::Predicate, _) => Element::I1,
            (Carrier::Vector, Carrier::Vector) => Element::I8,
            _ => Element::I32,
        };
        let width = self.target().lane_bytes(element);
        let lane = |byte: &Byte| match *byte {
            Byte::Source(index) => Lane::Source(index / width as u32),
            Byte::Zero => Lane::Zero,
            Byte::Any => Lane::Any,
        };
        let mask = self.bytes.iter().step_by(width).map(lane).collect();
        let plain = Request {
            vector_bits: self.target().vector_bits(),
            scalable: self.is_scalable(),
            longer_results: self.longer_results(),
            source_lanes: Some((self.target().register_bytes() / width) as u32),
            sources: Some(SourceList::Count(self.source_registers as u32)),
            carrier: Some(self.source_carrier),
            result_carrier: Some(self.result_carrier),
            without: self.instructions.left_out().map(str::to_owned).collect(),
            objective: self.objective,
            max_vector_registers: self.limits.vector_registers,
            max_scalar_registers: self.limits.scalar_registers,
            ..Request::new(self.target().name(), element, mask)
        };
        match self.run_time() {
            Some(shapes) => shapes.request(plain),
            None => plain,
        }
    }
}
