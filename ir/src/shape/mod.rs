//! Permutations as small trees, whose size does not depend on the number of lanes.

mod lanes;

mod print;
mod ramp;
mod recognize;
mod run_time;
mod simplify;

use crate::{Lane, Spans};

pub use lanes::Origination;
pub use print::ShapeName;
pub use ramp::{Origin, Ramp};
pub use run_time::RunTime;

/// A simplified expression over the sources. Build one with its constructors, which simplify.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    lanes: usize,
    node: Box<Node>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Source {
        index: usize,
        /// Where it starts among the lanes of the sources laid end to end.
        first_lane: usize,
    },
    Concat {
        parts: Vec<Shape>,
        /// The first lane of each part.
        starts: Vec<usize>,
    },
    Interleave(Vec<Shape>),
    /// Also a reversal, a deinterleave and a broadcast.
    Slice {
        of: Shape,
        start: usize,
        stride: i64,
    },
    /// Also a transpose. No dimension is 1, and no two stay neighbours in order.
    Permute {
        of: Shape,
        dims: Vec<usize>,
        axes: Vec<usize>,
    },
    Rotate {
        of: Shape,
        by: usize,
    },
    Zext {
        of: Shape,
        factor: usize,
    },
    Gather {
        of: Shape,
        indices: Vec<Lane>,
    },
    RunTime {
        of: Shape,
        operand: RunTime,
    },
}

impl Shape {
    fn new(lanes: usize, node: Node) -> Self {
        Self { lanes, node: Box::new(node) }
    }

    pub fn source(index: usize, lanes: &Spans) -> Self {
        Self::new(lanes.length(index), Node::Source { index, first_lane: lanes.start(index) })
    }

    /// Every source, laid end to end.
    pub fn all_sources(lanes: &Spans) -> Self {
        Self::concat((0..lanes.count()).map(|index| Self::source(index, lanes)).collect())
    }

    pub fn lanes(&self) -> usize {
        self.lanes
    }

    pub fn node(&self) -> &Node {
        &self.node
    }

    /// Whether it is only a list of indices.
    pub fn is_list(&self) -> bool {
        matches!(self.node(), Node::Gather { .. })
    }

    pub fn children(&self) -> &[Self] {
        match self.node() {
            Node::Source { .. } => &[],
            Node::Concat { parts, .. } | Node::Interleave(parts) => parts,
            Node::Slice { of, .. }
            | Node::Permute { of, .. }
            | Node::Rotate { of, .. }
            | Node::Zext { of, .. }
            | Node::Gather { of, .. }
            | Node::RunTime { of, .. } => std::slice::from_ref(of),
        }
    }
}
