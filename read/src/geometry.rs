//! The masks of structured operations on row-major vectors.

use lanewright_ir::{Lane, RequestError};

const MAX_LANES: usize = 65_535;
const MAX_RANK: usize = 32;

pub(crate) type Mask = Vec<Lane>;

pub(crate) fn refuse<T>(cause: impl Into<String>) -> Result<T, RequestError> {
    Err(RequestError::invalid("", cause))
}

/// The lanes in a vector of these extents, if it is within the limits.
pub(crate) fn lanes(extents: &[usize]) -> Result<usize, RequestError> {
    match extents.iter().fold(1, |lanes: usize, &extent| lanes.saturating_mul(extent)) {
        0 => refuse("a vector has no lanes"),
        lanes if lanes <= MAX_LANES && extents.len() <= MAX_RANK => Ok(lanes),
        _ => Err(RequestError::too_large(
            "",
            format!("a vector has more than {MAX_LANES} lanes or {MAX_RANK} axes"),
        )),
    }
}

/// Walks from `first` along axes given as (count, stride), the last fastest.
fn walk(first: usize, axes: &[(usize, usize)]) -> Result<Mask, RequestError> {
    lanes(&axes.iter().map(|&(count, _)| count).collect::<Vec<_>>())?;
    let offsets = axes.iter().fold(vec![first], |starts, &(count, stride)| {
        starts.iter().flat_map(|start| (0..count).map(move |step| start + step * stride)).collect()
    });
    Ok(offsets.into_iter().map(|offset| Lane::Source(offset as u32)).collect())
}

fn stride(extents: &[usize], axis: usize) -> usize {
    extents[axis + 1..].iter().product()
}

/// The lanes before an axis, along it, and after it.
fn around(extents: &[usize], axis: usize) -> Result<[usize; 3], RequestError> {
    match extents.get(axis) {
        Some(&along) => Ok([extents[..axis].iter().product(), along, stride(extents, axis)]),
        None => refuse(format!("a vector of rank {} has no axis {axis}", extents.len())),
    }
}

/// Picks whole rows of `row` lanes from among `rows`. `None` is a row of any value.
pub(crate) fn pick(indices: &[Option<i64>], rows: usize, row: usize) -> Result<Mask, RequestError> {
    let mut mask = Vec::with_capacity(lanes(&[indices.len(), row])?);
    for index in indices {
        match index.map(|index| (index, usize::try_from(index))) {
            None => mask.extend(std::iter::repeat_n(Lane::Any, row)),
            Some((_, Ok(index))) if index < rows => {
                mask.extend((index * row..(index + 1) * row).map(|lane| Lane::Source(lane as u32)));
            }
            Some((index, _)) => return refuse(format!("index {index} is outside 0..{}", rows - 1)),
        }
    }
    Ok(mask)
}

/// `count` lanes from among `total`, starting at `first`. The step may be zero or negative.
pub(crate) fn ramp(
    first: i64,
    step: i64,
    count: usize,
    total: usize,
) -> Result<Mask, RequestError> {
    let index = |lane: usize| Some(first.saturating_add(step.saturating_mul(lane as i64)));
    pick(&(0..lanes(&[count])?).map(index).collect::<Vec<_>>(), total, 1)
}

/// Result axis i is source axis `order[i]`.
pub(crate) fn transpose(extents: &[usize], order: &[usize]) -> Result<Mask, RequestError> {
    if order.len() != extents.len() || !(0..order.len()).all(|axis| order.contains(&axis)) {
        return refuse(format!("the order must name each of the {} axes once", extents.len()));
    }
    walk(0, &order.iter().map(|&axis| (extents[axis], stride(extents, axis))).collect::<Vec<_>>())
}

/// `operands` vectors of the same extents take turns along an axis.
pub(crate) fn interleave(
    extents: &[usize],
    axis: usize,
    operands: usize,
) -> Result<Mask, RequestError> {
    let [before, along, after] = around(extents, axis)?;
    walk(0, &[(before * along, after), (operands, before * along * after), (after, 1)])
}

/// The inverse of [`interleave`]: one mask for each of `results`.
pub(crate) fn deinterleave(
    extents: &[usize],
    axis: usize,
    results: usize,
) -> Result<Vec<Mask>, RequestError> {
    let [before, along, after] = around(extents, axis)?;
    if !along.is_multiple_of(results) {
        return refuse(format!("{along} lanes cannot be dealt evenly to {results} results"));
    }
    let axes = [(before * along / results, results * after), (after, 1)];
    (0..results).map(|result| walk(result * after, &axes)).collect()
}

/// A box within a vector. Axes past those given are taken whole.
pub(crate) fn slice(
    extents: &[usize],
    offsets: &[usize],
    sizes: &[usize],
    steps: &[usize],
) -> Result<Mask, RequestError> {
    if offsets.len() > extents.len() || offsets.len() != sizes.len() {
        return refuse("give one offset and one size for each axis");
    }
    let (mut first, mut axes) = (0, Vec::new());
    for (axis, &extent) in extents.iter().enumerate() {
        let given = |list: &[usize], default| list.get(axis).copied().unwrap_or(default);
        let (offset, size, step) = (given(offsets, 0), given(sizes, extent), given(steps, 1));
        if offset.saturating_add(size.saturating_sub(1).saturating_mul(step)) >= extent {
            return refuse(format!("the slice runs past the {extent} lanes of axis {axis}"));
        }
        first += offset * stride(extents, axis);
        axes.push((size, step.min(extent) * stride(extents, axis)));
    }
    walk(first, &axes)
}

/// Joins vectors that differ only in their extent along an axis.
pub(crate) fn concat(operands: &[&[usize]], axis: usize) -> Result<Mask, RequestError> {
    let parts = operands.iter().map(|extents| around(extents, axis));
    let parts = parts.collect::<Result<Vec<_>, _>>()?;
    let Some(&[before, _, after]) = parts.first() else { return refuse("it has no operands") };
    if parts.iter().any(|part| (part[0], part[2]) != (before, after)) {
        return refuse(format!("the operands differ on an axis other than {axis}"));
    }
    let along = parts.iter().map(|part| part[1]).sum();
    let mut mask = Vec::with_capacity(lanes(&[before, along, after])?);
    for row in 0..before {
        let mut start = 0;
        for run in parts.iter().map(|part| part[1] * after) {
            let first = start + row * run;
            mask.extend((first..first + run).map(|lane| Lane::Source(lane as u32)));
            start += before * run;
        }
    }
    Ok(mask)
}

/// Repeats a vector along new leading axes, and along its axes of one lane.
pub(crate) fn broadcast(from: &[usize], to: &[usize]) -> Result<Mask, RequestError> {
    let axis = |(axis, &extent): (usize, &usize)| match (axis + from.len()).checked_sub(to.len()) {
        Some(own) if from[own] == extent => Ok((extent, stride(from, own))),
        Some(own) if from[own] != 1 => {
            refuse(format!("{} lanes cannot be broadcast to {extent}", from[own]))
        }
        _ => Ok((extent, 0)),
    };
    walk(0, &to.iter().enumerate().map(axis).collect::<Result<Vec<_>, _>>()?)
}
