//! MLIR's vector dialect, in custom and generic form.

mod glue;

use crate::flow::{Constant, Flow, Permutation, Scalar};
use crate::geometry;
use crate::operation::{self, Operation, Type};
use crate::ssa::{self, Meaning, Scope};
use crate::tokens::{Unreadable, uncommented};

type Reader = for<'a> fn(&Operation<'a>, &mut Scope<'a>) -> Result<Permutation, Unreadable>;

pub(crate) fn read(flow: Flow, text: &str) -> Flow {
    ssa::read(flow, &uncommented(text, "//"), &meaning)
}

fn meaning<'a>(
    name: &mut &'a str,
    input: &mut &'a str,
    scope: &mut Scope<'a>,
) -> Result<Meaning<'a>, Unreadable> {
    let reader: Reader = match *name {
        "vector.shuffle" | "llvm.shufflevector" => shuffle,
        "vector.transpose" => transpose,
        "vector.interleave" => interleave,
        "vector.deinterleave" => deinterleave,
        "vector.extract_strided_slice" => slice,
        other => {
            let start = *input;
            return Ok(surrounding(other, input, scope).unwrap_or_else(|| {
                *input = start;
                glue::read(other, input, scope)
            }));
        }
    };
    reader(&Operation::parse(input, scope)?, scope).map(Meaning::Permutation)
}

/// The operations that make constant operands, and those that a chain passes through.
fn surrounding<'a>(name: &str, input: &mut &'a str, scope: &mut Scope<'a>) -> Option<Meaning<'a>> {
    let every_lane = |scalar| Some(Meaning::Constant(Constant::Splat(scalar)));
    match name {
        "arith.constant" | "llvm.mlir.constant" => operation::constant(input),
        "ub.poison" | "llvm.mlir.poison" | "llvm.mlir.undef" => every_lane(Scalar::Poison),
        "llvm.mlir.zero" => every_lane(Scalar::Bits(0)),
        "vector.broadcast" | "vector.splat" => operation::splat(input, scope),
        "vector.shape_cast"
        | "vector.bitcast"
        | "llvm.bitcast"
        | "builtin.unrealized_conversion_cast" => operation::view(input, scope),
        _ => None,
    }
}

/// The mask picks along the first axis, where the operands may differ in extent.
fn shuffle<'a>(op: &Operation<'a>, scope: &mut Scope<'a>) -> Result<Permutation, Unreadable> {
    let (a, b) = (&op.types[0], op.types.get(1).unwrap_or(&op.types[0]));
    if a.extents[1..] != b.extents[1..] {
        return Err(Unreadable::because("its operands differ past their first axis"));
    }
    let indices = op.integers(&["mask"]).into_iter().map(|index| (index != -1).then_some(index));
    let (rows, row) = (a.extents[0] + b.extents[0], a.lanes / a.extents[0]);
    let mask = geometry::pick(&indices.collect::<Vec<_>>(), rows, row)?;
    op.permutation(&[a, b], vec![mask], scope)
}

pub(crate) fn transpose<'a>(
    op: &Operation<'a>,
    scope: &mut Scope<'a>,
) -> Result<Permutation, Unreadable> {
    let (source, mut order) = (&op.types[0], op.naturals(&["permutation", "transp"])?);
    if order.is_empty() && source.extents == [1] {
        order.push(0);
    }
    op.permutation(&[source], vec![geometry::transpose(&source.extents, &order)?], scope)
}

fn last_axis(kind: &Type) -> usize {
    kind.extents.len() - 1
}

fn interleave<'a>(op: &Operation<'a>, scope: &mut Scope<'a>) -> Result<Permutation, Unreadable> {
    let source = &op.types[0];
    let mask = geometry::interleave(&source.extents, last_axis(source), 2)?;
    op.permutation(&[source, source], vec![mask], scope)
}

fn deinterleave<'a>(op: &Operation<'a>, scope: &mut Scope<'a>) -> Result<Permutation, Unreadable> {
    let source = &op.types[0];
    op.permutation(&[source], geometry::deinterleave(&source.extents, last_axis(source), 2)?, scope)
}

fn slice<'a>(op: &Operation<'a>, scope: &mut Scope<'a>) -> Result<Permutation, Unreadable> {
    let [offsets, sizes, strides] = ["offsets", "sizes", "strides"].map(|key| op.naturals(&[key]));
    let (source, offsets) = (&op.types[0], offsets?);
    let mask = geometry::slice(&source.extents, &offsets, &sizes?, &strides?)?;
    if op.types.get(1).is_some_and(|result| result.lanes != mask.len()) {
        return Err(Unreadable::because("its sizes are not those of its result"));
    }
    op.permutation(&[source], vec![mask], scope)
}
