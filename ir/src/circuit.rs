//! A program as a graph over single registers: the form that searches, proofs and costs work on.

use std::collections::HashMap;

use crate::{Label, Op, Target};

/// A register's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// A source register.
    Input(usize),
    /// The result of an earlier node.
    Node(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub args: Vec<Value>,
}

/// Instructions in order, and the value of each result register. It has no `slice` or `concat`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Circuit {
    pub nodes: Vec<Node>,
    pub outputs: Vec<Value>,
}

impl Circuit {
    pub fn ops(&self) -> u32 {
        self.nodes.len() as u32
    }

    /// Appends an instruction, and gives its result.
    pub fn push(&mut self, op: impl Into<Op>, args: impl Into<Vec<Value>>) -> Value {
        crate::checkpoint();

        self.nodes.push(Node { op: op.into(), args: args.into() });
        Value::Node(self.nodes.len() - 1)
    }

    /// Appends another circuit's steps, which read `inputs` as their sources. Gives its outputs.
    pub fn splice(&mut self, other: &Self, inputs: &[Value]) -> Vec<Value> {
        let offset = self.nodes.len();
        let renamed = |values: &[Value]| {
            Vec::from_iter(values.iter().map(|&value| match value {
                Value::Input(input) => inputs[input],
                Value::Node(node) => Value::Node(offset + node),
            }))
        };
        self.nodes.extend(
            other.nodes.iter().map(|node| Node { op: node.op.clone(), args: renamed(&node.args) }),
        );
        renamed(&other.outputs)
    }

    /// The same circuit, reading input `rename(i)` wherever it read input `i`.
    pub fn with_inputs(&self, rename: impl Fn(usize) -> usize) -> Self {
        let mut renamed = self.clone();
        let args = renamed.nodes.iter_mut().flat_map(|node| &mut node.args);
        for value in args.chain(&mut renamed.outputs) {
            if let Value::Input(index) = value {
                *index = rename(*index);
            }
        }
        renamed
    }

    /// What each source register and then each node holds, given the sources laid end to end and the
    /// values of the parameters.
    pub fn run(&self, target: Target, sources: &[Label], arguments: &[i32]) -> Vec<Vec<Label>> {
        let mut values = Vec::from_iter(sources.chunks(target.register_bytes()).map(<[_]>::to_vec));
        let inputs = values.len();
        for Node { op, args } in &self.nodes {
            crate::checkpoint();
            let args = Vec::from_iter(args.iter().map(|arg| &values[arg.number(inputs)][..]));
            values.push(op.run(target, &args, arguments));
        }
        values
    }
}

impl Value {
    /// Numbers the inputs first, then the nodes.
    pub fn number(self, inputs: usize) -> usize {
        match self {
            Self::Input(input) => input,
            Self::Node(node) => inputs + node,
        }
    }
}

/// Adds each distinct instruction to a circuit once.
#[derive(Default)]
pub struct SharedSteps {
    pub circuit: Circuit,
    made: HashMap<Node, Value>,
}

impl SharedSteps {
    pub fn push(&mut self, op: impl Into<Op>, args: &[Value]) -> Value {
        let node = Node { op: op.into(), args: args.to_vec() };
        *self.made.entry(node).or_insert_with_key(|node| self.circuit.push(node.op.clone(), args))
    }
}
