//! A program as a graph over single registers: the form that searches, proofs and costs work on.

use crate::Op;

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
    pub fn push(&mut self, op: Op, args: impl Into<Vec<Value>>) -> Value {
        crate::checkpoint();

        self.nodes.push(Node { op, args: args.into() });
        Value::Node(self.nodes.len() - 1)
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
}
