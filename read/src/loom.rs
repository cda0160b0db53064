//! Loom's vector operations, with the carrier that Loom gives each shape .

use lanewright_ir::Carrier;

use crate::flow::{Constant, Flow, Permutation, Scalar};
use crate::operation::{self, Operation, Type};
use crate::ssa::{self, Meaning, Scope};
use crate::tokens::{Unreadable, uncommented};
use crate::{geometry, mlir};

type Reader = for<'a> fn(&mut Operation<'a>, &mut Scope<'a>) -> Result<Permutation, Unreadable>;

/// Loom's carriers are left out unless the target has them.
pub(crate) fn read(flow: Flow, text: &str, has_carriers: bool) -> Flow {
    let text = uncommented(&without_expected_output(text), "//");
    ssa::read(flow, &text, &|name, input, scope| meaning(name, input, scope, has_carriers))
}

/// In a test file, `// ----` opens the output that a case expects, and `// ====` the next case.
pub(crate) fn without_expected_output(text: &str) -> String {
    let mut is_input = true;
    let lines = text.split_inclusive('\n').map(|line| {
        is_input = (is_input && line.trim() != "// ----") || line.trim().starts_with("// ====");
        if is_input { line } else { "\n" }
    });
    lines.collect()
}

fn meaning<'a>(
    name: &str,
    input: &mut &'a str,
    scope: &mut Scope<'a>,
    has_carriers: bool,
) -> Result<Meaning<'a>, Unreadable> {
    let reader: Reader = match name {
        "vector.shuffle" => shuffle,
        "vector.table.lookup" => lookup,
        "vector.transpose" => |op, scope| mlir::transpose(op, scope),
        "vector.interleave" => interleave,
        "vector.deinterleave" => deinterleave,
        "vector.slice" => slice,
        "vector.concat" => concat,
        other => {
            return Ok(surrounding(other, input, scope).unwrap_or(match other {
                "vector.splat" => Meaning::Splat,
                _ if other.starts_with("vector.") => crate::instructions::unread(other),
                _ => Meaning::Other,
            }));
        }
    };
    let mut op = Operation::parse(input, scope)?;
    let mut permutation = reader(&mut op, scope)?;
    let result = &op.types[op.types.len() - 1];
    if permutation.masks.iter().any(|mask| mask.len() != result.lanes) {
        let (gives, has) = (permutation.masks[0].len(), result.lanes);
        return Err(Unreadable::because(format!("it gives {gives} lanes, but its type has {has}")));
    }
    if has_carriers {
        for (operand, kind) in permutation.operands.iter_mut().zip(&op.types) {
            operand.carrier = Some(carrier(kind));
        }
        permutation.result_carrier = Some(carrier(result));
    }
    Ok(Meaning::Permutation(permutation))
}

/// A shape that is too large for any of Loom's carriers is taken as vectors.
fn carrier(kind: &Type) -> Carrier {
    match (kind.element.as_str(), kind.lanes) {
        ("i1", _) => Carrier::Predicate,
        ("f32", 32) if kind.extents.len() == 1 => Carrier::Accumulator,
        ("i32" | "f32" | "index" | "offset", 33..=64) | ("i64", 17..=32) => Carrier::Accumulator,
        _ => Carrier::Vector,
    }
}

/// The operations that make constant indices, and those that a chain passes through.
fn surrounding<'a>(name: &str, input: &mut &'a str, scope: &Scope) -> Option<Meaning<'a>> {
    let mut scalars = || {
        let scalar = |name: &str| scope.constant(name).map_or(Scalar::Opaque, |c| c.lane(0));
        Some(Vec::from_iter(Operation::parse(input, scope).ok()?.operands.into_iter().map(scalar)))
    };
    match name {
        "vector.from_elements" => Some(Meaning::Constant(Constant::Lanes(scalars()?))),
        "vector.iota" => match scalars()?[..] {
            [Scalar::Bits(first), Scalar::Bits(step)] => {
                Some(Meaning::Constant(Constant::Ramp { first, step }))
            }
            _ => None,
        },
        "scalar.constant" | "index.constant" | "vector.constant" | "vector.splati" => {
            operation::constant(input)
        }
        "vector.splat" => operation::splat(input, scope),
        _ => None,
    }
}

fn axis(op: &Operation) -> Result<usize, Unreadable> {
    match op.naturals(&[])?[..] {
        [axis] => Ok(axis),
        _ => Err(Unreadable::because("give one axis, as in `<0>`")),
    }
}

fn shuffle<'a>(op: &mut Operation<'a>, scope: &mut Scope<'a>) -> Result<Permutation, Unreadable> {
    let indices: Vec<_> = op.integers(&[]).into_iter().map(Some).collect();
    let mask = geometry::pick(&indices, op.types[0].lanes, 1)?;
    op.permutation(&[&op.types[0]], vec![mask], scope)
}

fn lookup<'a>(op: &mut Operation<'a>, scope: &mut Scope<'a>) -> Result<Permutation, Unreadable> {
    let (&[_, name], [table, indices, ..]) = (&op.operands[..], &op.types[..]) else {
        return Err(Unreadable::because("it takes a table and indices, with the type of each"));
    };
    let index = |lane| match scope.constant(name).map(|constant| constant.lane(lane)) {
        Some(Scalar::Bits(index)) => Ok(Some(index)),
        _ => Err(Unreadable::because(format!("its indices, {name:.64}, are not constant"))),
    };
    let indices = (0..indices.lanes).map(index).collect::<Result<Vec<_>, _>>()?;
    let mask = geometry::pick(&indices, table.lanes, 1)?;
    op.operands.truncate(1);
    op.permutation(&[table], vec![mask], scope)
}

fn interleave<'a>(
    op: &mut Operation<'a>,
    scope: &mut Scope<'a>,
) -> Result<Permutation, Unreadable> {
    let source = &op.types[0];
    let mask = geometry::interleave(&source.extents, axis(op)?, 2)?;
    op.permutation(&[source, source], vec![mask], scope)
}

fn deinterleave<'a>(
    op: &mut Operation<'a>,
    scope: &mut Scope<'a>,
) -> Result<Permutation, Unreadable> {
    let source = &op.types[0];
    op.permutation(&[source], geometry::deinterleave(&source.extents, axis(op)?, 2)?, scope)
}

fn slice<'a>(op: &mut Operation<'a>, scope: &mut Scope<'a>) -> Result<Permutation, Unreadable> {
    if let Some(offset) = op.operands.get(1) {
        return Err(Unreadable::because(format!("its offset, {offset:.64}, is not fixed")));
    }
    let (source, result) = (&op.types[0], &op.types[op.types.len() - 1]);
    let mask = geometry::slice(&source.extents, &op.naturals(&[])?, &result.extents, &[])?;
    op.permutation(&[source], vec![mask], scope)
}

fn concat<'a>(op: &mut Operation<'a>, scope: &mut Scope<'a>) -> Result<Permutation, Unreadable> {
    let sources: Vec<&Type> = op.types[..op.types.len() - 1].iter().collect();
    let extents: Vec<&[usize]> = sources.iter().map(|kind| &kind.extents[..]).collect();
    op.permutation(&sources, vec![geometry::concat(&extents, axis(op)?)?], scope)
}
