//! LLVM's instructions that a region takes in around its shuffles.

use lanewright_ir::Lane;

use super::{Type, any_type, operand, vector_type};
use crate::flow::{Kind, Operand, Permutation, Scalar};
use crate::glue::{self, Arithmetic};
use crate::ssa::{Meaning, Scope};
use crate::tokens::eat;

pub(super) fn read<'a>(name: &str, input: &mut &'a str, scope: &mut Scope<'a>) -> Meaning<'a> {
    let permutation = match name {
        _ if !scope.flow.setting.fuse => None,
        "extractelement" => extract(input, scope),
        "insertelement" => insert(input, scope),
        "select" => select(input, scope),
        "trunc" | "zext" => arithmetic(Arithmetic::Resize, input, scope),
        "shl" => arithmetic(Arithmetic::ShiftLeft, input, scope),
        "lshr" => arithmetic(Arithmetic::ShiftRight, input, scope),
        "and" => arithmetic(Arithmetic::And, input, scope),
        "or" => arithmetic(Arithmetic::Or, input, scope),
        _ => None,
    };
    permutation.map_or(
        if ["extractelement", "insertelement"].contains(&name) {
            Meaning::NotUnderstood
        } else {
            Meaning::Other
        },
        Meaning::Permutation,
    )
}

/// An operand with its type, and any comma after it.
pub(super) fn typed<'a>(input: &mut &'a str, scope: &mut Scope<'a>) -> Option<(Type, Operand)> {
    let kind = any_type(input, scope)?;
    let operand = operand(kind.lanes, input, scope).ok()?;
    eat(input, ",");
    Some((kind, operand))
}

pub(super) fn index<'a>(input: &mut &'a str, scope: &mut Scope<'a>, below: usize) -> Option<u32> {
    let (_, operand) = typed(input, scope)?;
    let Scalar::Bits(index) = scope.flow.value(operand.value).constant.as_ref()?.lane(0) else {
        return None;
    };
    u32::try_from(index).ok().filter(|&index| (index as usize) < below)
}

fn extract<'a>(input: &mut &'a str, scope: &mut Scope<'a>) -> Option<Permutation> {
    let (kind, vector) = typed(input, scope)?;
    let mask = vec![Lane::Source(index(input, scope, kind.lanes)?)];
    Some(Permutation {
        gives_scalar: true,
        ..Permutation::new(Some(kind.element), vec![vector], vec![mask]).of_kind(Kind::Glue)
    })
}

fn insert<'a>(input: &mut &'a str, scope: &mut Scope<'a>) -> Option<Permutation> {
    let ((kind, vector), (lane, scalar)) = (typed(input, scope)?, typed(input, scope)?);
    let mask = glue::insertion(kind.lanes, &[Lane::Source(index(input, scope, kind.lanes)?)]);
    (lane.lanes == 1).then(|| {
        Permutation::new(Some(kind.element), vec![vector, scalar], vec![mask]).of_kind(Kind::Insert)
    })
}

fn select<'a>(input: &mut &'a str, scope: &mut Scope<'a>) -> Option<Permutation> {
    vector_type(&mut { *input }, scope).ok()?;
    let [(by, condition), (kind, a), (other, b)] =
        [typed(input, scope)?, typed(input, scope)?, typed(input, scope)?];
    let mask = glue::select(scope.flow.value(condition.value).constant.as_ref()?, kind.lanes)?;
    (kind == other && by.lanes == kind.lanes)
        .then(|| Permutation::new(Some(kind.element), vec![a, b], vec![mask]).of_kind(Kind::Glue))
}

fn arithmetic<'a>(
    operation: Arithmetic,
    input: &mut &'a str,
    scope: &mut Scope<'a>,
) -> Option<Permutation> {
    while ["nuw ", "nsw ", "nneg ", "exact ", "disjoint "].iter().any(|flag| eat(input, flag)) {}
    let gives_scalar = !input.trim_start().starts_with('<');
    let (from, a) = typed(input, scope)?;
    (!scope.flow.is_big_endian
        && scope.flow.value(a.value).constant.is_none()
        && (!gives_scalar || scope.is_permuted(&a.name)))
    .then_some(())?;
    let (to, b) = match eat(input, "to ") {
        true => (any_type(input, scope)?.element, None),
        false => (from.element.clone(), Some(operand(from.lanes, input, scope).ok()?)),
    };
    let b = b.map(|b| (scope.flow.value(b.value).constant.clone(), b)).map(|(known, b)| (b, known));
    Some(Permutation { gives_scalar, ..glue::arithmetic(operation, [&from.element, &to], a, b)? })
}
