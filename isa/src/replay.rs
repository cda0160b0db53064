//! Runs a circuit on labels instead of data, and compares the result with the problem.
//!
//! It trusts nothing of how the circuit was found. What it accepts is right for every input; it
//! may refuse a right circuit that computes with its data, which only the solver can judge.

use crate::aarch64::Instruction;
use crate::{Byte, Carrier, Circuit, Node, Op, Pick, Problem, Target, Value};

/// The first result byte that a circuit is not seen to get right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("byte {byte} of result register {register} is not {wanted:?}")]
#[non_exhaustive]
pub struct Mismatch {
    pub register: usize,
    pub byte: usize,
    pub wanted: Byte,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Label {
    Source(u32),
    Constant(u8),
    /// One of two constants, chosen by that lane of a source predicate.
    Chosen {
        lane: u32,
        clear: u8,
        set: u8,
    },
    Unknown,
}

impl Label {
    /// Combines labels that depend on at most one predicate lane between them.
    fn combine<const N: usize>(labels: [Self; N], function: impl Fn([u8; N]) -> u8) -> Self {
        let (mut shared, mut when_clear, mut when_set) = (None, [0; N], [0; N]);
        for (index, label) in labels.into_iter().enumerate() {
            (when_clear[index], when_set[index]) = match label {
                Self::Constant(value) => (value, value),
                Self::Chosen { lane, clear, set } if *shared.get_or_insert(lane) == lane => {
                    (clear, set)
                }
                _ => return Self::Unknown,
            };
        }
        match (shared, function(when_clear), function(when_set)) {
            (Some(lane), clear, set) if clear != set => Self::Chosen { lane, clear, set },
            (_, value, _) => Self::Constant(value),
        }
    }

    pub(crate) fn of_source(carrier: Carrier, index: u32) -> Self {
        match carrier {
            Carrier::Predicate => Self::Chosen { lane: index, clear: 0, set: 1 },
            _ => Self::Source(index),
        }
    }
}

pub(crate) fn execute(
    node: &Node,
    target: Target,
    read: impl Fn(Value, usize) -> Label,
) -> Vec<Label> {
    let arg = |operand: usize, byte: usize| read(node.args[operand], byte);
    if let Some(picks) = node.op.picks(target, node.args.len()) {
        let label = |pick| match pick {
            Pick::Operand { operand, byte } => arg(operand.into(), byte.into()),
            Pick::Constant(value) => Label::Constant(value),
            Pick::Unknown => Label::Unknown,
        };
        return picks.into_iter().map(label).collect();
    }
    let label = |byte| match node.op {
        Op::SelectBy {} => Label::combine(
            [0, 1, 2].map(|operand| arg(operand, byte)),
            |[a, b, p]| {
                if p == 0 { a } else { b }
            },
        ),
        Op::LessThan {} => Label::combine([arg(0, byte), arg(1, byte)], |[a, b]| (a < b).into()),
        Op::IsZero {} => Label::combine([arg(0, byte)], |[a]| (a == 0).into()),
        Op::Aarch64(Instruction::Cmpne {}) => Label::combine([arg(0, byte)], |[a]| (a != 0).into()),
        _ => Label::Unknown,
    };
    (0..target.register_bytes()).map(label).collect()
}

impl Problem {
    /// Checks a well-formed circuit in canonical terms, in microseconds and without a solver.
    pub fn replay(&self, circuit: &Circuit) -> Result<(), Mismatch> {
        if let Some(shapes) = self.run_time() {
            return shapes.replay(circuit);
        }
        let width = self.target().register_bytes();
        let read = |values: &[Vec<Label>], value: Value, byte: usize| match value {
            Value::Input(input) => {
                Label::of_source(self.source_carrier, (input * width + byte) as u32)
            }
            Value::Node(node) => values[node][byte],
        };
        let mut values = Vec::with_capacity(circuit.nodes.len());
        for node in &circuit.nodes {
            crate::checkpoint();

            values.push(execute(node, self.target(), |value, byte| read(&values, value, byte)));
        }
        for (register, bytes) in self.results().enumerate() {
            for (byte, &wanted) in bytes.iter().enumerate() {
                let label = match wanted {
                    Byte::Source(index) => Label::of_source(self.source_carrier, index),
                    Byte::Zero => Label::Constant(0),
                    Byte::Any => continue,
                };
                if circuit.outputs.get(register).map(|&value| read(&values, value, byte))
                    != Some(label)
                {
                    return Err(Mismatch { register, byte, wanted });
                }
            }
        }
        self.longer.iter().try_for_each(|longer| longer.replay(circuit))
    }
}
