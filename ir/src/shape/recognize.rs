//! Finds the shape of a plain mask. Each guess is read off a few lanes, then checked against all.

use super::Shape;
use crate::{Lane, Spans};

/// The most parts tried for an interleave or a concat, and the largest factor tried for a zext.
const MAX_PARTS: usize = 8;
/// Any mask can be cut into slices this short, so they say nothing about it.
const MIN_PART_LANES: usize = 3;

/// The longest run of lanes that a swizzle is looked for in.
const MAX_GROUP_LANES: usize = 64;

impl Shape {
    /// A shape that gives every lane that the mask cares for, if a simple one does.
    pub fn recognize(mask: &[Lane], lanes: &Spans) -> Option<Self> {
        let (spanned, within) = spanned_sources(mask, lanes)?;
        let simple = |mask: &[Lane]| simple(mask, &spanned);
        let single = |mask: &[Lane]| simple(mask).or_else(|| zero_extended(mask, simple));
        single(&within).or_else(|| joined(&within, single))
    }

    /// The same, for a person to read: it prefers a swizzle, and makes nothing of parts that fit
    /// only because they are mostly don't-care.
    pub fn describe(mask: &[Lane], lanes: &Spans) -> Option<Self> {
        let (spanned, within) = spanned_sources(mask, lanes)?;
        let simple = |mask: &[Lane]| simple(mask, &spanned);
        let single = |mask: &[Lane]| simple(mask).or_else(|| zero_extended(mask, simple));
        let telling = |part: &[Lane]| {
            let fixed = part.iter().filter(|&&lane| lane != Lane::Any).count();
            (fixed >= MIN_PART_LANES).then(|| single(part))?
        };
        single(&within).or_else(|| swizzled(&within, &spanned)).or_else(|| joined(&within, telling))
    }

    fn satisfies(&self, mask: &[Lane]) -> bool {
        let gives = |(index, &lane): (usize, &Lane)| lane == Lane::Any || lane == self.lane(index);
        self.lanes == mask.len() && mask.iter().enumerate().all(gives)
    }
}

/// The sources from the first to the last that a mask reads, and the mask over just those.
fn spanned_sources(mask: &[Lane], lanes: &Spans) -> Option<(Shape, Vec<Lane>)> {
    let sources = || cared(mask).map(|(_, lane)| lanes.locate(lane as usize).0);
    let (first, last) = (sources().min()?, sources().max()?);
    let within = mask.iter().map(|&lane| match lane {
        Lane::Source(index) => Lane::Source(index - lanes.start(first) as u32),
        constant => constant,
    });
    let spanned = Shape::concat((first..=last).map(|index| Shape::source(index, lanes)).collect());
    Some((spanned, within.collect()))
}

/// The position and source of each lane that has a source.
fn cared(mask: &[Lane]) -> impl Iterator<Item = (i64, i64)> {
    (0..).zip(mask).filter(|(_, lane)| lane.number() >= 0).map(|(at, lane)| (at, lane.number()))
}

/// A slice, a rotation, or a permutation of axes.
fn simple(mask: &[Lane], operand: &Shape) -> Option<Shape> {
    let whole = Shape::source(0, &Spans::equal(1, operand.lanes));
    let fitting = |build: &dyn Fn(Shape) -> Shape| {
        build(whole.clone()).satisfies(mask).then(|| build(operand.clone()))
    };
    let (at, lane) = cared(mask).next()?;
    let count = mask.len();
    let slice = || {
        let stride = cared(mask).nth(1).map_or(1, |(next, then)| (then - lane) / (next - at));
        let start = lane - at * stride;
        let inside = |lane: i64| (0..operand.lanes as i64).contains(&lane);
        (inside(start) && inside(start + stride * (count as i64 - 1)))
            .then(|| fitting(&|of| of.slice(start as usize, stride, count)))?
    };
    let transpose = || {
        let mut rows =
            (2..count).filter(|rows| count == operand.lanes && count.is_multiple_of(*rows));
        rows.find_map(|rows| fitting(&|of| of.permute(&[rows, count / rows], &[1, 0])))
    };
    let permute = || {
        let (dims, axes) =
            axes(mask).filter(|_| at == 0 && lane as usize + count <= whole.lanes)?;
        fitting(&|of| of.slice(lane as usize, 1, count).permute(&dims, &axes))
    };
    slice().or_else(|| fitting(&|of| of.rotate(lane - at))).or_else(transpose).or_else(permute)
}

/// The dimensions and axes of a mask that steps evenly along each of several axes.
fn axes(mask: &[Lane]) -> Option<(Vec<usize>, Vec<usize>)> {
    let offset = |index: usize| mask[index].number() - mask[0].number();
    // The stride and length of each result axis, outermost first.
    let mut found = Vec::new();
    let mut block = 1;
    while block < mask.len() {
        let stride = offset(block);
        let in_step = |&step: &usize| offset(step * block) == step as i64 * stride;
        let length = (0..mask.len() / block).take_while(in_step).count();
        block *= length;
        if length < 2 || !mask.len().is_multiple_of(block) {
            return None;
        }
        found.insert(0, (stride, length));
    }
    let mut order: Vec<usize> = (0..found.len()).collect();
    order.sort_by_key(|&axis| -found[axis].0);
    let mut axes = vec![0; order.len()];
    for (place, &axis) in order.iter().enumerate() {
        axes[axis] = place;
    }
    Some((order.iter().map(|&axis| found[axis].1).collect(), axes))
}

fn every(mask: &[Lane], start: usize, step: usize) -> Vec<Lane> {
    mask.iter().skip(start).step_by(step).copied().collect()
}

fn part_counts(mask: &[Lane]) -> impl Iterator<Item = usize> {
    (2..=MAX_PARTS).filter(|&parts| mask.len().is_multiple_of(parts))
}

/// One pattern, repeated in each run of lanes.
fn swizzled(mask: &[Lane], operand: &Shape) -> Option<Shape> {
    if mask.len() > operand.lanes || mask.contains(&Lane::Zero) {
        return None;
    }
    let mut groups = (2..=MAX_GROUP_LANES).filter(|&group| mask.len().is_multiple_of(group));
    groups.find_map(|group| {
        let part = |at: usize| {
            let lanes = every(mask, at, group);
            let mut starts = cared(&lanes).map(|(run, lane)| lane - run * group as i64);
            let start = starts.next().filter(|start| (0..group as i64).contains(start))?;
            let repeats = starts.next()? == start && starts.all(|next| next == start);
            repeats.then(|| operand.clone().slice(start as usize, group as i64, lanes.len()))
        };
        (0..group).map(part).collect::<Option<_>>().map(Shape::interleave)
    })
}

fn zero_extended(mask: &[Lane], part: impl Fn(&[Lane]) -> Option<Shape>) -> Option<Shape> {
    mask.contains(&Lane::Zero).then_some(())?;
    part_counts(mask).find_map(|factor| {
        let padded = mask.chunks(factor).flat_map(|lane| &lane[1..]).all(|pad| pad.number() < 0);
        Some(padded.then(|| part(&every(mask, 0, factor)))??.zext(factor))
    })
}

/// An interleave or a concat of a few parts of equal length.
fn joined(mask: &[Lane], part: impl Fn(&[Lane]) -> Option<Shape>) -> Option<Shape> {
    let mut counts = part_counts(mask).filter(|parts| mask.len() / parts >= MIN_PART_LANES);
    counts.find_map(|parts| {
        let interleaved: Option<_> = (0..parts).map(|at| part(&every(mask, at, parts))).collect();
        let in_turn = || mask.chunks(mask.len() / parts).map(&part).collect::<Option<_>>();
        interleaved.map(Shape::interleave).or_else(|| in_turn().map(Shape::concat))
    })
}
