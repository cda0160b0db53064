//! The constructors of shapes, each of which simplifies what it builds.
//!
//! Slices move towards the sources and fuse. Reversals move away from them, until they meet a
//! slice or a gather to fold into. Callers check that operands are in range.

use super::lanes::{part_at, permuted, strided};
use super::{Node, Shape};
use crate::Lane;

impl Shape {
    pub fn concat(parts: Vec<Self>) -> Self {
        let mut joined: Vec<Self> = Vec::new();
        for part in parts.into_iter().flat_map(Self::into_parts) {
            match joined.last().and_then(|last| last.continued_by(&part)) {
                Some(both) => *joined.last_mut().expect("it was just read") = both,
                None => joined.push(part),
            }
        }
        if joined.len() == 1 {
            return joined.remove(0);
        }
        if let Some(forward) = all_unreversed(&joined) {
            return Self::concat(forward).reverse();
        }
        let mut lanes = 0;
        let starts = joined.iter().map(|part| {
            lanes += part.lanes;
            lanes - part.lanes
        });
        let starts = starts.collect();
        Self::new(lanes, Node::Concat { parts: joined, starts })
    }

    /// The parts have equal lengths.
    pub fn interleave(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        if let Some(whole) = reassembled(&parts) {
            return whole;
        }
        match all_unreversed(&parts) {
            Some(forward) => Self::interleave(forward).reverse(),
            None => Self::new(parts[0].lanes * parts.len(), Node::Interleave(parts)),
        }
    }

    pub fn slice(self, start: usize, stride: i64, count: usize) -> Self {
        let stride = if count == 1 { 1 } else { stride };
        if (start, stride, count) == (0, 1, self.lanes) {
            return self;
        }
        let last = strided(start, stride, count - 1);
        match self.node() {
            Node::Slice { of, start: first, stride: step } => {
                of.clone().slice(strided(*first, *step, start), stride * step, count)
            }
            Node::Concat { parts, starts } if part_at(starts, start) == part_at(starts, last) => {
                let part = part_at(starts, start);
                parts[part].clone().slice(start - starts[part], stride, count)
            }
            Node::Interleave(parts) if count == 1 || stride % parts.len() as i64 == 0 => {
                let ways = parts.len();
                parts[start % ways].clone().slice(start / ways, stride / ways as i64, count)
            }
            Node::Rotate { of, by } if (start + by) / of.lanes == (last + by) / of.lanes => {
                of.clone().slice((start + by) % of.lanes, stride, count)
            }
            Node::Zext { of, factor }
                if start.is_multiple_of(*factor) && stride % *factor as i64 == 0 =>
            {
                of.clone().slice(start / factor, stride / *factor as i64, count)
            }
            Node::Gather { of, indices } if count <= indices.len() => {
                of.clone().gather((0..count).map(|i| indices[strided(start, stride, i)]).collect())
            }
            _ => Self::new(count, Node::Slice { of: self, start, stride }),
        }
    }

    pub fn reverse(self) -> Self {
        let lanes = self.lanes;
        self.slice(lanes - 1, -1, lanes)
    }

    pub fn permute(self, dims: &[usize], axes: &[usize]) -> Self {
        let (dims, axes) = merged_axes(dims, axes);
        if dims.len() < 2 {
            return self;
        }
        if let Some(forward) = self.unreversed() {
            return forward.clone().permute(&dims, &axes).reverse();
        }
        match self.node() {
            Node::Concat { parts, .. }
                if dims.len() == 2 && parts.iter().all(|part| part.lanes == dims[1]) =>
            {
                Self::interleave(parts.clone())
            }
            Node::Interleave(parts) if dims.len() == 2 && dims[1] == parts.len() => {
                Self::concat(parts.clone())
            }
            Node::Permute { of, dims: inner, axes: order }
                if order.iter().map(|&axis| inner[axis]).eq(dims.iter().copied()) =>
            {
                of.clone().permute(inner, &axes.iter().map(|&axis| order[axis]).collect::<Vec<_>>())
            }
            _ => Self::new(self.lanes, Node::Permute { of: self, dims, axes }),
        }
    }

    pub fn rotate(self, by: i64) -> Self {
        let by = by.rem_euclid(self.lanes as i64);
        if let Some(forward) = self.unreversed() {
            return forward.clone().rotate(-by).reverse();
        }
        match self.node() {
            _ if by == 0 => self,
            Node::Rotate { of, by: earlier } => of.clone().rotate(by + *earlier as i64),
            _ => Self::new(self.lanes, Node::Rotate { of: self, by: by as usize }),
        }
    }

    pub fn zext(self, factor: usize) -> Self {
        match self.node() {
            _ if factor == 1 => self,
            Node::Zext { of, factor: earlier } => of.clone().zext(factor * earlier),
            _ => Self::new(self.lanes * factor, Node::Zext { of: self, factor }),
        }
    }

    pub fn gather(self, indices: Vec<Lane>) -> Self {
        let through = |of: &Self, lane: &dyn Fn(usize) -> Lane| {
            let moved = indices.iter().map(|&index| match index {
                Lane::Source(index) => lane(index as usize),
                constant => constant,
            });
            of.clone().gather(moved.collect())
        };
        let at = |index: usize| Lane::Source(index as u32);
        match self.node() {
            Node::Slice { of, start, stride } => through(of, &|i| at(strided(*start, *stride, i))),
            Node::Permute { of, dims, axes } => through(of, &|i| at(permuted(dims, axes, i))),
            Node::Rotate { of, by } => through(of, &|i| at((i + by) % of.lanes)),
            Node::Gather { of, indices: inner } => through(of, &|i| inner[i]),
            _ => match progression(&indices) {
                Some((start, stride)) => self.slice(start, stride, indices.len()),
                None => Self::new(indices.len(), Node::Gather { of: self, indices }),
            },
        }
    }

    /// What this is the reversal of.
    pub(super) fn unreversed(&self) -> Option<&Self> {
        match self.node() {
            Node::Slice { of, stride: -1, .. } if of.lanes == self.lanes => Some(of),
            _ => None,
        }
    }

    fn into_parts(self) -> Vec<Self> {
        match *self.node {
            Node::Concat { parts, .. } => parts,
            _ => vec![self],
        }
    }

    /// Two slices as one, if the second goes on where the first stops.
    fn continued_by(&self, next: &Self) -> Option<Self> {
        let (
            Node::Slice { of, start, stride },
            Node::Slice { of: other, start: then, stride: step },
        ) = (self.node(), next.node())
        else {
            return None;
        };
        (stride == step && strided(*start, *stride, self.lanes) == *then && of == other)
            .then(|| of.clone().slice(*start, *stride, self.lanes + next.lanes))
    }
}

/// If every part is a reversal, what they reverse, last part first.
fn all_unreversed(parts: &[Shape]) -> Option<Vec<Shape>> {
    let forward: Option<Vec<&Shape>> = parts.iter().rev().map(Shape::unreversed).collect();
    Some(forward?.into_iter().cloned().collect())
}

/// The slice that the parts were deinterleaved from, if there is one.
fn reassembled(parts: &[Shape]) -> Option<Shape> {
    let Node::Slice { of, start, .. } = parts[0].node() else { return None };
    let in_place = |(index, part): (usize, &Shape)| {
        matches!(part.node(), Node::Slice { of: other, start: first, stride }
            if *first == start + index && *stride == parts.len() as i64 && other == of)
    };
    let lanes = parts[0].lanes * parts.len();
    parts.iter().enumerate().all(in_place).then(|| of.clone().slice(*start, 1, lanes))
}

/// The start and stride of indices that step evenly.
fn progression(indices: &[Lane]) -> Option<(usize, i64)> {
    let Lane::Source(start) = indices[0] else { return None };
    let stride = indices.get(1).map_or(1, |second| second.number() - i64::from(start));
    let in_step = |(index, lane): (usize, &Lane)| matches!(*lane, Lane::Source(at) if at as usize == strided(start as usize, stride, index));
    indices.iter().enumerate().all(in_step).then_some((start as usize, stride))
}

/// The same permutation with the fewest dimensions.
fn merged_axes(dims: &[usize], axes: &[usize]) -> (Vec<usize>, Vec<usize>) {
    // Each run is its first axis, its last axis and its length.
    let mut runs: Vec<(usize, usize, usize)> = Vec::new();
    for &axis in axes.iter().filter(|&&axis| dims[axis] > 1) {
        match runs.last_mut() {
            Some((_, last, length))
                if *last < axis && dims[*last + 1..axis].iter().all(|&dim| dim == 1) =>
            {
                (*last, *length) = (axis, *length * dims[axis]);
            }
            _ => runs.push((axis, axis, dims[axis])),
        }
    }
    let mut in_operand = runs.clone();
    in_operand.sort_unstable();
    let axes = runs.iter().map(|run| in_operand.partition_point(|other| other < run)).collect();
    (in_operand.into_iter().map(|(_, _, length)| length).collect(), axes)
}
