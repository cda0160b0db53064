//! The operations of a shape whose operands are known only at run time.

use super::{Node, Shape};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RunTime {
    Rotate {
        amount: String,
    },
    /// A broadcast has stride 0.
    Slice {
        start: String,
        stride: i64,
        count: usize,
    },
    Gather {
        indices: Shape,
    },
    /// Each half of each byte as a byte of its own, the low half first. No map of bytes says that.
    Nibbles,
}

impl RunTime {
    /// The lanes that it gives when applied to `of`.
    pub fn lanes(&self, of: &Shape) -> usize {
        match self {
            Self::Rotate { .. } => of.lanes,
            Self::Slice { count, .. } => *count,
            Self::Gather { indices } => indices.lanes,
            Self::Nibbles => 2 * of.lanes,
        }
    }

    pub fn parameter(&self) -> Option<&str> {
        match self {
            Self::Rotate { amount: name } | Self::Slice { start: name, .. } => Some(name),
            Self::Gather { .. } | Self::Nibbles => None,
        }
    }
}

impl Shape {
    pub fn run_time(self, operand: RunTime) -> Self {
        Self::new(operand.lanes(&self), Node::RunTime { of: self, operand })
    }

    /// It and every shape within it, the indices of run-time gathers included.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let part = pending.pop()?;
            pending.extend(part.children());
            if let Node::RunTime { operand: RunTime::Gather { indices }, .. } = part.node() {
                pending.push(indices);
            }
            Some(part)
        })
    }

    /// Whether it has a run-time operand, and so no mask.
    pub fn varies(&self) -> bool {
        self.parts().any(|part| matches!(part.node(), Node::RunTime { .. }))
    }

    /// Gives each parameter another name.
    pub fn rename(&mut self, new_name: &dyn Fn(&str) -> String) {
        match &mut *self.node {
            Node::Source { .. } => {}
            Node::Concat { parts, .. } | Node::Interleave(parts) => {
                parts.iter_mut().for_each(|part| part.rename(new_name));
            }
            Node::Slice { of, .. }
            | Node::Permute { of, .. }
            | Node::Rotate { of, .. }
            | Node::Zext { of, .. }
            | Node::Gather { of, .. } => of.rename(new_name),
            Node::RunTime { of, operand } => {
                of.rename(new_name);
                match operand {
                    RunTime::Rotate { amount: name } | RunTime::Slice { start: name, .. } => {
                        *name = new_name(name);
                    }
                    RunTime::Gather { indices } => indices.rename(new_name),
                    RunTime::Nibbles => {}
                }
            }
        }
    }
}
