//! Follows a whole box of lanes through a shape at once, in time that does not grow with the box.

use super::lanes::{part_at, result_axes};
use super::{Node, Shape};
use crate::Lane;

/// The lanes `base + Σ iₖ·stridesₖ`, where each `iₖ` runs from 0 to below a count of at least 2.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ramp {
    pub base: i64,
    pub strides: Vec<i64>,
}

/// Where every lane of a ramp comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin<'a> {
    Source(usize, Ramp),
    /// Lanes of the result of a run-time operation.
    Computed(&'a Shape, Ramp),
    /// Zero or any value, throughout.
    Constant(Lane),
}

impl Shape {
    /// The origin of these lanes, if they exist and it is one ramp. It is exact for every index
    /// below `counts`, never sampled.
    pub fn origin(&self, ramp: Ramp, counts: &[usize]) -> Option<Origin<'_>> {
        if !ramp.is_below(self.lanes, counts) {
            return None;
        }
        let (of, ramp) = match self.node() {
            Node::Source { index, .. } => return Some(Origin::Source(*index, ramp)),
            Node::Concat { parts, starts } => {
                let part = part_at(starts, ramp.base as usize);
                (&parts[part], ramp.scaled(1, -(starts[part] as i64)))
            }
            Node::Interleave(parts) => {
                let (lanes, part) = ramp.divided(parts.len(), counts)?;
                (&parts[part.constant()?], lanes)
            }
            Node::Slice { of, start, stride } => (of, ramp.scaled(*stride, *start as i64)),
            Node::Permute { of, dims, axes } => (of, ramp.permuted(dims, axes, counts)?),
            Node::Rotate { of, by } => {
                (of, ramp.scaled(1, *by as i64).divided(of.lanes, counts)?.1)
            }
            Node::Zext { of, factor } => match ramp.divided(*factor, counts)? {
                (lanes, part) if part.constant()? == 0 => (of, lanes),
                _ => return Some(Origin::Constant(Lane::Zero)),
            },
            Node::Gather { of, indices } => match ramp.gathered(indices, counts)? {
                Origin::Source(_, ramp) => (of, ramp),
                constant => return Some(constant),
            },
            Node::RunTime { .. } => return Some(Origin::Computed(self, ramp)),
        };
        of.origin(ramp, counts)
    }
}

impl Ramp {
    fn is_below(&self, end: usize, counts: &[usize]) -> bool {
        let spans = self.strides.iter().zip(counts).map(|(stride, &n)| stride * (n as i64 - 1));
        let (back, forth) = spans.fold((0, 0), |(b, f), span| (b + span.min(0), f + span.max(0)));
        self.base + back >= 0 && self.base + forth < end as i64
    }

    fn constant(&self) -> Option<usize> {
        self.strides.iter().all(|&stride| stride == 0).then_some(self.base as usize)
    }

    fn scaled(mut self, factor: i64, offset: i64) -> Self {
        self.base = self.base * factor + offset;
        self.strides.iter_mut().for_each(|stride| *stride *= factor);
        self
    }

    /// Quotient and remainder. The first step along each axis fixes their strides; they are right
    /// for every later step exactly if that remainder never leaves `0..divisor`.
    fn divided(mut self, divisor: usize, counts: &[usize]) -> Option<(Self, Self)> {
        let (base, by) = (self.base, divisor as i64);
        let steps = self.strides.iter().map(|stride| (base + stride).rem_euclid(by) - base % by);
        let remainder = Self { base: base % by, strides: steps.collect() };
        self.base /= by;
        for (stride, left) in self.strides.iter_mut().zip(&remainder.strides) {
            *stride = (*stride - left) / by;
        }
        remainder.is_below(divisor, counts).then_some((self, remainder))
    }

    fn permuted(mut self, dims: &[usize], axes: &[usize], counts: &[usize]) -> Option<Self> {
        let mut sum = Self { base: 0, strides: vec![0; counts.len()] };
        for (length, stride) in result_axes(dims, axes) {
            let (rest, digit) = self.divided(length, counts)?;
            let part = digit.scaled(stride as i64, 0);
            sum.base += part.base;
            sum.strides.iter_mut().zip(part.strides).for_each(|(sum, stride)| *sum += stride);
            self = rest;
        }
        Some(sum)
    }

    /// A list has no structure to reason from, so each of the box's entries is read.
    fn gathered(&self, indices: &[Lane], counts: &[usize]) -> Option<Origin<'static>> {
        let first = indices[self.base as usize];
        let step = |stride: &i64| indices[(self.base + stride) as usize].number() - first.number();
        let found = Self { base: first.number(), strides: self.strides.iter().map(step).collect() };
        let listed = |(at, number): (i64, i64)| {
            indices[at as usize].number() == number && (number >= 0) == (found.base >= 0)
        };
        if !self.lanes(counts).zip(found.lanes(counts)).all(listed) {
            return None;
        }
        match first {
            Lane::Source(_) => Some(Origin::Source(0, found)),
            constant => found.constant().map(|_| Origin::Constant(constant)),
        }
    }

    fn lanes(&self, counts: &[usize]) -> impl Iterator<Item = i64> {
        (0..counts.iter().product()).map(move |mut rest: usize| {
            let offsets = self.strides.iter().zip(counts).map(|(stride, count)| {
                let index = rest % count;
                rest /= count;
                stride * index as i64
            });
            self.base + offsets.sum::<i64>()
        })
    }
}
