//! Writes a shape as an expression, and names it in words.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Node, RunTime, Shape};
use crate::error::choices;

/// What a permutation is, as a shape.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ShapeName {
    /// In words, such as "transpose 8×8".
    pub name: String,
    /// Simplified, in the syntax of a request's `shape`.
    pub expression: String,
}

/// The most specific way to say a slice.
enum Slicing {
    Reverse,
    Broadcast,
    Deinterleave,
    Other,
}

impl Shape {
    pub fn name(&self) -> ShapeName {
        ShapeName { name: self.words(), expression: self.to_string() }
    }

    fn slicing(&self) -> Slicing {
        match *self.node() {
            _ if self.unreversed().is_some() => Slicing::Reverse,
            Node::Slice { stride: 0, .. } => Slicing::Broadcast,
            Node::Slice { ref of, stride: stride @ 2.., .. }
                if self.lanes * stride as usize == of.lanes =>
            {
                Slicing::Deinterleave
            }
            _ => Slicing::Other,
        }
    }

    /// If it applies one pattern to each run of an operand's lanes: the operand and the pattern.
    fn swizzle(&self) -> Option<(&Self, Vec<usize>)> {
        let Node::Interleave(parts) = self.node() else { return None };
        let operand = parts[0].children().first()?;
        let start = |part: &Self| match part.node() {
            Node::Slice { of, start, stride } if of == operand && *stride == parts.len() as i64 => {
                Some(*start).filter(|&start| start < parts.len())
            }
            _ => None,
        };
        Some((operand, parts.iter().map(start).collect::<Option<_>>()?))
    }

    fn words(&self) -> String {
        if let Some((operand, pattern)) = self.swizzle() {
            return operand.after(swizzle_words(&pattern));
        }
        let by = |dims: &[usize]| choices(dims).replace(", ", "×");
        let own = match self.node() {
            Node::Source { .. } => "identity".to_owned(),
            Node::Concat { parts, .. } => format!("concat {}", parts.len()),
            Node::Interleave(parts) => format!("interleave {}", parts.len()),
            Node::Slice { start, stride, .. } => match self.slicing() {
                Slicing::Reverse => "reverse".to_owned(),
                Slicing::Broadcast => format!("broadcast lane {start}"),
                Slicing::Deinterleave => format!("deinterleave {stride}, part {start}"),
                Slicing::Other if *stride == 1 => format!("slice from {start}"),
                Slicing::Other => format!("slice from {start}, stride {stride}"),
            },
            Node::Permute { dims, .. } if dims.len() == 2 => format!("transpose {}", by(dims)),
            Node::Permute { dims, axes, .. } => format!("permute {} to {axes:?}", by(dims)),
            Node::Rotate { by, .. } => format!("rotate by {by}"),
            Node::Zext { factor, .. } => format!("zext ×{factor}"),
            Node::Gather { .. } => "gather".to_owned(),
            Node::RunTime { operand, .. } => match operand {
                RunTime::Rotate { amount } => format!("rotate by {amount}"),
                RunTime::Slice { start, stride: 0, .. } => format!("broadcast lane {start}"),
                RunTime::Slice { start, stride: 1, .. } => format!("slice from {start}"),
                RunTime::Slice { start, stride, .. } => {
                    format!("slice from {start}, stride {stride}")
                }
                RunTime::Gather { .. } => "run-time gather".to_owned(),
                RunTime::Nibbles => "4-bit lanes widened".to_owned(),
            },
        };
        match self.children() {
            [only] => only.after(own),
            _ => own,
        }
    }

    /// The name of an operation that has this as its one operand.
    fn after(&self, operation: String) -> String {
        if self.is_sources() { operation } else { format!("{operation} of {}", self.words()) }
    }

    fn is_sources(&self) -> bool {
        matches!(self.node(), Node::Source { .. } | Node::Concat { .. })
            && self.children().iter().all(Self::is_sources)
    }
}

fn swizzle_words(pattern: &[usize]) -> String {
    let (group, first) = (pattern.len(), pattern[0]);
    let is = |lane: &dyn Fn(usize) -> usize| pattern.iter().copied().eq((0..group).map(lane));
    if pattern == [1, 0] {
        "swap pairs".to_owned()
    } else if is(&|at| group - 1 - at) {
        format!("reverse each {group} lanes")
    } else if is(&|at| (first + at) % group) {
        format!("rotate each {group} lanes by {first}")
    } else if is(&|_| first) {
        format!("broadcast lane {first} of each {group}")
    } else {
        format!("swizzle each {group} lanes to {pattern:?}")
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lanes = self.lanes;
        match self.node() {
            Node::Source { index, .. } => write!(f, "src{index}"),
            Node::Concat { parts, .. } => write!(f, "concat({})", choices(parts)),
            Node::Interleave(parts) => write!(f, "interleave({})", choices(parts)),
            Node::Slice { of, start, stride } => match self.slicing() {
                Slicing::Reverse => write!(f, "reverse({of})"),
                Slicing::Broadcast => write!(f, "broadcast({of}, {start}, {lanes})"),
                Slicing::Deinterleave => write!(f, "deinterleave({of}, {stride}, {start})"),
                Slicing::Other => write!(f, "slice({of}, {start}, {stride}, {lanes})"),
            },
            Node::Permute { of, dims, .. } if dims.len() == 2 => {
                write!(f, "transpose({of}, {})", choices(dims))
            }
            Node::Permute { of, dims, axes } => write!(f, "permute({of}, {dims:?}, {axes:?})"),
            Node::Rotate { of, by } => write!(f, "rotate({of}, {by})"),
            Node::Zext { of, factor } => write!(f, "zext({of}, {factor})"),
            Node::Gather { of, indices } => write!(f, "gather({of}, [{}])", choices(indices)),
            Node::RunTime { of, operand } => match operand {
                RunTime::Rotate { amount } => write!(f, "rotate({of}, {amount})"),
                RunTime::Slice { start, stride: 0, count } => {
                    write!(f, "broadcast({of}, {start}, {count})")
                }
                RunTime::Slice { start, stride, count } => {
                    write!(f, "slice({of}, {start}, {stride}, {count})")
                }
                RunTime::Gather { indices } => write!(f, "gather({of}, {indices})"),
                RunTime::Nibbles => write!(f, "nibbles({of})"),
            },
        }
    }
}
