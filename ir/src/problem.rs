//! The canonical problem: a map of bytes, with no trace of how a caller spelt it.

use std::sync::Arc;

use crate::run_time::number_parameters;
use crate::{
    Byte, Carrier, Circuit, InstructionSet, MAX_REGISTERS, Objective, Program, ProgramError,
    RunTimeShapes, Sources, Spans, Target, Value,
};

/// Limits on live registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Limits {
    pub vector_registers: Option<u32>,
    pub scalar_registers: Option<u32>,
}

/// A permutation of bytes. Only the source registers that it reads count, numbered by first use.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub instructions: InstructionSet,
    pub source_carrier: Carrier,
    /// The sources that arrive as vectors although `source_carrier` is another.
    pub vector_sources: Vec<usize>,
    pub result_carrier: Carrier,
    pub source_registers: usize,
    pub bytes: Vec<Byte>,
    pub objective: Objective,
    pub limits: Limits,
    pub longer: Vec<Problem>,
    pub run_time: Option<Arc<RunTimeShapes>>,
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
            None => Sources {
                registers: Spans::equal(count, 1),
                carrier,
                vectors: self.vector_sources.clone(),
            },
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

    /// Its results, if they have run-time operands.
    pub fn run_time(&self) -> Option<&RunTimeShapes> {
        self.run_time.as_deref()
    }

    pub fn parameter_count(&self) -> usize {
        self.run_time().map_or(0, |shapes| shapes.parameters().len())
    }

    /// Whether it has more source or result registers than one search takes.
    pub fn is_wide(&self) -> bool {
        self.source_registers.max(self.results().len()) > MAX_REGISTERS
    }
    /// The first source register that already holds these result bytes.
    pub fn alias(&self, bytes: &[Byte]) -> Option<usize> {
        let register = match bytes.iter().find(|&&byte| byte != Byte::Any) {
            Some(Byte::Source(index)) => *index as usize / bytes.len(),
            _ => 0,
        };
        let held = (register * bytes.len()..).map(|index| Byte::Source(index as u32));
        let agrees = |(&wanted, held)| wanted == Byte::Any || wanted == held;
        bytes.iter().zip(held).all(agrees).then_some(register)
    }

    pub fn input_carrier(&self, input: usize) -> Carrier {
        if self.vector_sources.contains(&input) { Carrier::Vector } else { self.source_carrier }
    }

    /// The kind of register that holds a value of `circuit`.
    pub fn carrier_of(&self, circuit: &Circuit, value: Value) -> Carrier {
        match value {
            Value::Input(input) => self.input_carrier(input),
            Value::Node(node) => circuit.nodes[node].op.result_carrier(),
        }
    }

    /// Whether one program must solve it at every vector length. Its own is then the shortest.
    pub fn is_scalable(&self) -> bool {
        !self.longer.is_empty()
    }

    /// For a scalable problem, the plain one at each vector length but the shortest.
    pub fn longer(&self) -> &[Self] {
        &self.longer
    }

    /// The plain problem at its own vector length.
    pub fn shortest(&self) -> Self {
        Self { longer: Vec::new(), ..self.clone() }
    }
}
