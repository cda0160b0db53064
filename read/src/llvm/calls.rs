//! Calls in LLVM IR: of the target's intrinsics, of inline assembly, and of the parts of a vector.

use lanewright_ir::Lane;

use super::glue::{index, typed};
use super::{CALLEE_REACH, Type, vector_type};
use crate::flow::{Kind, Permutation};
use crate::glue::{self, Arithmetic};
use crate::instructions::{Call, unread};
use crate::ssa::{Meaning, Scope};
use crate::tokens::{eat, identifier, string};

pub(super) fn call<'a>(input: &mut &'a str, scope: &mut Scope<'a>) -> Meaning<'a> {
    let head = &input[..input.floor_char_boundary(CALLEE_REACH)];
    let Some(at) = head.find(['@', '"', '%', '\n']) else { return Meaning::Other };
    let returned =
        head[..at].find('<').and_then(|start| vector_type(&mut &head[start..], scope).ok());
    *input = &input[at..];
    let Some(returned) = returned else { return Meaning::Other };
    if !eat(input, "@") {
        let Ok(text) = string(input) else { return Meaning::Other };
        return inline(text, &returned, input, scope).unwrap_or_else(|| unread(text));
    }
    let Some(name) = identifier(input).ok().filter(|name| name.starts_with("llvm.")) else {
        return Meaning::Other;
    };
    let meaning = match name.replacen("experimental.", "", 1).split('.').collect::<Vec<_>>()[..] {
        [_, "vector", "extract" | "insert", ..] | [_, "bswap", _] if scope.flow.setting.fuse => {
            generic(name, returned, input, scope).map(Meaning::Permutation)
        }
        _ => arguments(&returned, input, scope).and_then(|call| call.intrinsic(name, scope)),
    };
    meaning.unwrap_or_else(|| unread(&name.replace('.', "")))
}

fn arguments<'a>(returned: &Type, input: &mut &'a str, scope: &mut Scope<'a>) -> Option<Call> {
    let mut call = Call::new(&returned.element, returned.lanes).filter(|_| eat(input, "("))?;
    while !eat(input, ")") {
        let (kind, operand) = typed(input, scope)?;
        call.add(operand, &kind.element, scope)?;
    }
    Some(call)
}

fn inline<'a>(
    text: &str,
    returned: &Type,
    input: &mut &'a str,
    scope: &mut Scope<'a>,
) -> Option<Meaning<'a>> {
    eat(input, ",");
    let constraints = string(input).ok()?;
    if !text.is_empty() {
        return arguments(returned, input, scope)?.inline(text, constraints, scope);
    }
    // It only hides a constant from the compiler.
    let (_, operand) =
        (constraints.ends_with(",0") && eat(input, "(")).then(|| typed(input, scope))??;
    scope.flow.value(operand.value).constant.clone().map(Meaning::Constant)
}

fn generic<'a>(
    name: &str,
    returned: Type,
    input: &mut &'a str,
    scope: &mut Scope<'a>,
) -> Option<Permutation> {
    let (whole, first) = eat(input, "(").then(|| typed(input, scope))??;
    if name.contains("bswap") {
        (!scope.flow.is_big_endian && scope.flow.value(first.value).constant.is_none())
            .then_some(())?;
        return glue::arithmetic(Arithmetic::SwapBytes, [&whole.element; 2], first, None);
    }
    let part = if name.contains("insert") { Some(typed(input, scope)?.1) } else { None };
    let lanes = part.as_ref().map_or(returned.lanes, |part| part.lanes);
    // An index into a scalable part counts its least length.
    let types = Vec::from_iter(name.rsplit('.').take(2));
    let scale = if types[usize::from(part.is_none())].starts_with("nx") {
        scope.flow.setting.vscale?
    } else {
        1
    };
    let start = index(input, scope, whole.lanes)? * scale as u32;
    let places = Vec::from_iter((start..start + lanes as u32).map(Lane::Source));
    let mask = (start as usize + lanes <= whole.lanes).then(|| {
        if part.is_some() { glue::insertion(whole.lanes, &places) } else { places.clone() }
    })?;
    Some(
        Permutation::new(
            Some(whole.element),
            [first].into_iter().chain(part).collect(),
            vec![mask],
        )
        .of_kind(Kind::Glue),
    )
}
