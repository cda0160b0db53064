//! What a shape means: the source of each of its lanes.

use super::{Node, RunTime, Shape};
use crate::Lane;

/// Where a lane comes from, as far back as is known before run time.
pub enum Origination<'a> {
    Fixed(Lane),
    RunTime { of: &'a Shape, operand: &'a RunTime, lane: usize },
}

impl Shape {
    /// The plain mask of a shape that has no run-time operand.
    pub fn mask(&self) -> Vec<Lane> {
        (0..self.lanes).map(|index| self.lane(index)).collect()
    }

    pub fn lane(&self, index: usize) -> Lane {
        match self.origination(index) {
            Origination::Fixed(lane) => lane,
            Origination::RunTime { .. } => unreachable!("a run-time operand has no mask"),
        }
    }

    pub fn origination(&self, index: usize) -> Origination<'_> {
        let (part, lane) = match self.node() {
            Node::Source { first_lane, .. } => {
                return Origination::Fixed(Lane::Source((first_lane + index) as u32));
            }
            Node::Concat { parts, starts } => {
                let part = part_at(starts, index);
                (&parts[part], index - starts[part])
            }
            Node::Interleave(parts) => (&parts[index % parts.len()], index / parts.len()),
            Node::Slice { of, start, stride } => (of, strided(*start, *stride, index)),
            Node::Permute { of, dims, axes } => (of, permuted(dims, axes, index)),
            Node::Rotate { of, by } => (of, (index + by) % self.lanes),
            Node::Zext { of, factor } if index.is_multiple_of(*factor) => (of, index / factor),
            Node::Zext { .. } => return Origination::Fixed(Lane::Zero),
            Node::Gather { of, indices } => match indices[index] {
                Lane::Source(index) => (of, index as usize),
                constant => return Origination::Fixed(constant),
            },
            Node::RunTime { of, operand } => {
                return Origination::RunTime { of, operand, lane: index };
            }
        };
        part.origination(lane)
    }
}

/// Which part of a concat holds a lane.
pub(super) fn part_at(starts: &[usize], index: usize) -> usize {
    starts.partition_point(|&start| start <= index) - 1
}

pub(super) fn strided(start: usize, stride: i64, index: usize) -> usize {
    (start as i64 + stride * index as i64) as usize
}

/// The length of each result axis and its stride in the operand, innermost first.
pub(super) fn result_axes(dims: &[usize], axes: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    axes.iter().rev().map(|&axis| (dims[axis], dims[axis + 1..].iter().product()))
}

pub(super) fn permuted(dims: &[usize], axes: &[usize], index: usize) -> usize {
    let digits = result_axes(dims, axes).scan(index, |rest, (length, stride)| {
        let digit = *rest % length;
        *rest /= length;
        Some(digit * stride)
    });
    digits.sum()
}
