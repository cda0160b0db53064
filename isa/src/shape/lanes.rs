//! What a shape means: the source of each of its lanes.

use super::{Node, Shape};
use crate::Lane;

impl Shape {
    /// The plain mask of a shape that has no run-time operand.
    pub fn mask(&self) -> Vec<Lane> {
        (0..self.lanes).map(|index| self.lane(index)).collect()
    }

    pub fn lane(&self, index: usize) -> Lane {
        match self.node() {
            Node::Source(source) => Lane::Source((source * self.lanes + index) as u32),
            Node::Concat { parts, starts } => {
                let part = part_at(starts, index);
                parts[part].lane(index - starts[part])
            }
            Node::Interleave(parts) => parts[index % parts.len()].lane(index / parts.len()),
            Node::Slice { of, start, stride } => of.lane(strided(*start, *stride, index)),
            Node::Permute { of, dims, axes } => of.lane(permuted(dims, axes, index)),
            Node::Rotate { of, by } => of.lane((index + by) % self.lanes),
            Node::Zext { of, factor } if index.is_multiple_of(*factor) => of.lane(index / factor),
            Node::Zext { .. } => Lane::Zero,
            Node::Gather { of, indices } => match indices[index] {
                Lane::Source(index) => of.lane(index as usize),
                constant => constant,
            },
            Node::RunTime { .. } => unreachable!("a run-time operand has no mask"),
        }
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
