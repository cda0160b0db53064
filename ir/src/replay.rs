//! Runs a circuit on labels instead of data, and compares the result with the problem.
//!
//! It trusts nothing of how the circuit was found. What it accepts is right for every input; it
//! may refuse a right circuit that computes with its data, which only the solver can judge.

use crate::{Byte, Circuit, Label, Mismatch, Problem};

impl Problem {
    /// Checks a well-formed circuit in canonical terms, in microseconds and without a solver.
    pub fn replay(&self, circuit: &Circuit) -> Result<(), Mismatch> {
        if let Some(shapes) = self.run_time() {
            shapes.replay(circuit)?;
            return self.longer.iter().try_for_each(|longer| longer.replay(circuit));
        }
        let width = self.target().register_bytes();
        let inputs = self.source_registers;
        let source = |index: usize| Label::of_source(self.source_carrier, index as u32);
        let values =
            circuit.run(self.target(), &Vec::from_iter((0..inputs * width).map(source)), &[]);
        for (register, bytes) in self.results().enumerate() {
            for (byte, &wanted) in bytes.iter().enumerate() {
                let label = match wanted {
                    Byte::Source(index) => Label::of_source(self.source_carrier, index),
                    Byte::Zero => Label::Constant(0),
                    Byte::Any => continue,
                };
                if circuit.outputs.get(register).map(|value| values[value.number(inputs)][byte])
                    != Some(label)
                {
                    return Err(Mismatch { register, byte, wanted });
                }
            }
        }
        self.longer.iter().try_for_each(|longer| longer.replay(circuit))
    }
}
