//! MLIR's operations that a region takes in around its shuffles, and the target's own.

use lanewright_codegen::decode::Argument;
use lanewright_ir::Lane;

use crate::flow::{Kind, Permutation};
use crate::geometry::{self, Mask};
use crate::glue::{self, Arithmetic};
use crate::instructions::{Call, bits_of, unread};
use crate::operation::{Operation, Type};
use crate::ssa::{Meaning, Scope};
use crate::tokens::{eat, identifier};

const STANDARD_DIALECTS: [&str; 8] =
    ["vector", "arith", "llvm", "func", "memref", "scf", "tensor", "affine"];

pub(super) fn read<'a>(name: &str, input: &mut &'a str, scope: &mut Scope<'a>) -> Meaning<'a> {
    let is_call = name.ends_with("call") && eat(input, "@");
    let callee = if is_call { identifier(input).unwrap_or_default() } else { name };
    let dialect = name.split('.').next().unwrap_or_default();
    if is_call && callee.starts_with("llvm.")
        || name.contains('.') && !STANDARD_DIALECTS.contains(&dialect)
    {
        return instruction(callee, input, scope).unwrap_or_else(|| unread(callee));
    }
    let meaning =
        ["vector", "arith"].contains(&dialect).then(|| moved(name, input, scope)).flatten();
    meaning.unwrap_or_else(|| if dialect == "vector" { unread(name) } else { Meaning::Other })
}

fn instruction<'a>(name: &str, input: &mut &'a str, scope: &mut Scope<'a>) -> Option<Meaning<'a>> {
    let op = Operation::parse(input, scope).ok()?;
    let result = op.types.last()?;
    let mut call = Call::new(&result.element, result.lanes)?;
    for (at, &name) in op.operands.iter().enumerate() {
        // One type may stand for all the operands.
        let kind = &op.types[if op.types.len() > op.operands.len() { at } else { 0 }];
        call.add(scope.operand(name, kind.lanes), &kind.element, scope)?;
    }
    call.args.extend(op.integers.iter().map(|(_, number)| Argument {
        bytes: 8,
        constant: Some(number.to_le_bytes().into()),
        keyword: None,
    }));
    let keywords = op
        .keyword
        .map(str::to_owned)
        .into_iter()
        .chain(bits_of(&result.element).map(|bits| bits.to_string()));
    call.args
        .extend(keywords.map(|keyword| Argument { keyword: Some(keyword), ..Argument::default() }));
    call.intrinsic(name, scope)
}

fn moved<'a>(name: &str, input: &mut &'a str, scope: &mut Scope<'a>) -> Option<Meaning<'a>> {
    let op = Operation::parse(input, scope).ok()?;
    let (first, last) = (&op.types[0], op.types.last()?);
    let is_from_scalar = first.is_scalar || name == "vector.splat";
    if ["vector.broadcast", "vector.splat"].contains(&name)
        && is_from_scalar
        && !scope.is_permuted(op.operands.first()?)
    {
        return Some(Meaning::Splat);
    }
    scope.flow.setting.fuse.then_some(())?;
    let scalar = Type { extents: vec![1], lanes: 1, is_scalar: true, ..last.clone() };
    let mut glue = |types: &[&Type], mask: Mask| {
        op.permutation(types, vec![mask], scope).ok().map(|it| it.of_kind(Kind::Glue))
    };
    // The lanes at a position along the first axes.
    let at = |whole: &Type| {
        let position = op.naturals(&["static_position"]).ok()?;
        geometry::slice(&whole.extents, &position, &vec![1; position.len()], &[]).ok()
    };
    Some(Meaning::Permutation(match name {
        "vector.broadcast" | "vector.splat" => {
            let from = if is_from_scalar { &scalar } else { first };
            glue(&[from], geometry::broadcast(&from.extents, &last.extents).ok()?)?
        }
        "vector.extract" => {
            let whole = op
                .types
                .iter()
                .max_by_key(|kind| (kind.lanes, kind.extents.len(), !kind.is_scalar))?;
            Permutation {
                gives_scalar: op.types.iter().any(|kind| kind.is_scalar),
                ..glue(&[whole], at(whole)?)?
            }
        }
        "vector.insert" | "vector.insert_strided_slice" => {
            let places = if name == "vector.insert" {
                at(last)?
            } else {
                let mut sizes = vec![1; last.extents.len().checked_sub(first.extents.len())?];
                sizes.extend(&first.extents);
                geometry::slice(&last.extents, &op.naturals(&["offsets"]).ok()?, &sizes, &[])
                    .ok()?
            };
            // The part is written first, and glue has it last.
            let mut permutation = glue(
                &[first, last],
                (places.len() == first.lanes).then(|| glue::insertion(last.lanes, &places))?,
            )?;
            permutation.operands.reverse();
            permutation.of_kind(if first.is_scalar { Kind::Insert } else { Kind::Glue })
        }
        "vector.from_elements" if op.operands.len() == last.lanes => {
            let permutation = glue(
                &vec![&scalar; last.lanes],
                (0..last.lanes as u32).map(Lane::Source).collect(),
            )?;
            op.operands
                .iter()
                .all(|name| scope.is_permuted(name) || scope.constant(name).is_some())
                .then_some(permutation)?
        }
        "arith.select" => {
            let &[condition, a, b] = &op.operands[..] else { return None };
            let mask = glue::select(scope.constant(condition)?, last.lanes)?;
            let operands = [a, b].map(|name| scope.operand(name, last.lanes));
            Permutation::new(Some(last.element.clone()), operands.into(), vec![mask])
                .of_kind(Kind::Glue)
        }
        _ => arithmetic(name, &op, scope)?,
    }))
}

fn arithmetic<'a>(name: &str, op: &Operation<'a>, scope: &mut Scope<'a>) -> Option<Permutation> {
    let operation = match name {
        "arith.trunci" | "arith.extui" => Arithmetic::Resize,
        "arith.shli" => Arithmetic::ShiftLeft,
        "arith.shrui" => Arithmetic::ShiftRight,
        "arith.andi" => Arithmetic::And,
        "arith.ori" => Arithmetic::Or,
        _ => return None,
    };
    let (from, to, a) = (&op.types[0], op.types.last()?, *op.operands.first()?);
    (!scope.flow.is_big_endian
        && scope.constant(a).is_none()
        && (!from.is_scalar || scope.is_permuted(a)))
    .then_some(())?;
    let b = op
        .operands
        .get(1)
        .map(|&name| (scope.operand(name, from.lanes), scope.constant(name).cloned()));
    let permutation =
        glue::arithmetic(operation, [&from.element, &to.element], scope.operand(a, from.lanes), b)?;
    Some(Permutation { gives_scalar: from.is_scalar, ..permutation })
}
