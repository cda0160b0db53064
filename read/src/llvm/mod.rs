//! LLVM IR: `shufflevector`, and the intrinsics that only move lanes.

mod calls;
mod glue;

use winnow::combinator::alt;
use winnow::combinator::{delimited, opt, preceded, repeat, separated};
use winnow::prelude::*;
use winnow::token::take_till;

use crate::flow::{Constant, Flow, Operand, Permutation, Scalar};
use crate::geometry::{self, Mask};
use crate::ssa::{self, Meaning, Scope};
use crate::tokens::{
    Parsed, Unreadable, eat, identifier, integer, natural, scalar, sign, uncommented, value, word,
};
use crate::trace::castable_bits;

/// How far past `call` the callee may stand: flags, attributes and the result's type come first.
const CALLEE_REACH: usize = 1_024;

pub(crate) fn read(flow: Flow, text: &str) -> Flow {
    ssa::read(flow, &uncommented(text, ";"), &operation)
}

fn operation<'a>(
    name: &mut &'a str,
    input: &mut &'a str,
    scope: &mut Scope<'a>,
) -> Result<Meaning<'a>, Unreadable> {
    match *name {
        "shufflevector" => shuffle(input, scope).map(Meaning::Permutation),
        "call" | "tail" | "musttail" | "notail" => match intrinsic(&mut { *input }) {
            Some((callee, kind)) => {
                *name = callee;
                intrinsic(input);
                call(kind, input, scope).map(Meaning::Permutation)
            }
            None => Ok(calls::call(input, scope)),
        },
        "extractvalue" => Ok(member(input).unwrap_or(Meaning::Other)),
        "bitcast" | "freeze" => Ok(bit_cast(input, scope).unwrap_or(Meaning::Other)),
        other => Ok(glue::read(other, input, scope)),
    }
}

#[derive(PartialEq)]
struct Type {
    element: String,
    lanes: usize,
}

fn vector_type(input: &mut &str, scope: &Scope) -> Result<Type, Unreadable> {
    sign("<").parse_next(input)?;
    let mut scale = 1;
    if eat(input, "vscale") {
        scale = scope.flow.setting.vscale.ok_or_else(|| {
            Unreadable::because("a scalable vector has no fixed mask on this target")
        })?;
        sign("x").parse_next(input)?;
    }
    let (lanes, _, element, _) = (natural, sign("x"), scalar_type, sign(">")).parse_next(input)?;
    Ok(Type { element: element.to_owned(), lanes: geometry::lanes(&[lanes, scale])? })
}

fn scalar_type<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    let (name, _) =
        (alt((word, value)), opt((sign("addrspace("), natural, ')'))).parse_next(input)?;
    // Before LLVM 15 a pointer had a type.
    if repeat::<_, _, usize, _, _>(0.., sign("*")).parse_next(input)? > 0 {
        return Ok("index");
    }
    Ok(match name {
        "half" => "f16",
        "bfloat" => "bf16",
        "float" => "f32",
        "double" => "f64",
        "ptr" => "index",
        _ => name,
    })
}

fn constant(input: &mut &str, lanes: usize) -> Result<Constant, Unreadable> {
    let lane = || preceded(scalar_type, scalar);
    if eat(input, "splat") {
        return Ok(Constant::Splat(delimited(sign("("), lane(), sign(")")).parse_next(input)?));
    }
    if !eat(input, "<") {
        let mut whole = scalar
            .verify(|scalar| lanes == 1 || matches!(scalar, Scalar::Poison | Scalar::Bits(0)));
        return Ok(Constant::Splat(whole.parse_next(input)?));
    }
    let (given, _): (Vec<_>, _) =
        (separated(1.., lane(), sign(",")), sign(">")).parse_next(input)?;
    if given.len() != lanes {
        let cause = format!("a constant of {lanes} lanes lists {}", given.len());
        return Err(Unreadable::because(cause));
    }
    Ok(Constant::Lanes(given))
}

/// `count` operands of one type.
fn operands<'a>(
    count: usize,
    input: &mut &'a str,
    scope: &mut Scope<'a>,
) -> Result<(Type, Vec<Operand>), Unreadable> {
    let kind = vector_type(input, scope)?;
    let mut operands = vec![operand(kind.lanes, input, scope)?];
    while operands.len() < count {
        sign(",").parse_next(input)?;
        if vector_type(input, scope)? != kind {
            return Err(Unreadable::because("its operands differ in type"));
        }
        operands.push(operand(kind.lanes, input, scope)?);
    }
    Ok((kind, operands))
}

fn operand<'a>(
    lanes: usize,
    input: &mut &'a str,
    scope: &mut Scope<'a>,
) -> Result<Operand, Unreadable> {
    let attribute = word.verify(|word: &str| {
        ["noundef", "nofpclass", "returned", "immarg", "inreg"].contains(&word)
    });
    let argument = opt(('(', take_till(0.., [')', '%', '\n']), ')'));
    repeat::<_, _, (), _, _>(0.., (attribute, argument)).parse_next(input)?;
    if let Some(name) = opt(value).parse_next(input)? {
        return Ok(scope.operand(name, lanes));
    }
    let start = *input;
    let constant = constant(input, lanes)?;
    Ok(scope.literal(&start[..start.len() - input.len()], constant, lanes))
}

fn shuffle<'a>(input: &mut &'a str, scope: &mut Scope<'a>) -> Result<Permutation, Unreadable> {
    let (kind, operands) = operands(2, input, scope)?;
    sign(",").parse_next(input)?;
    let lanes = vector_type(input, scope)?.lanes;
    let indices = constant(input, lanes)?;
    let indices = (0..lanes).map(|lane| match indices.lane(lane) {
        Scalar::Bits(index) => Ok(Some(index)),
        Scalar::Poison => Ok(None),
        Scalar::Opaque => Err(Unreadable::because(format!("lane {lane} of its mask is no index"))),
    });
    let mask = geometry::pick(&indices.collect::<Result<Vec<_>, _>>()?, 2 * kind.lanes, 1)?;
    Ok(Permutation::new(Some(kind.element), operands, vec![mask]))
}

#[derive(Clone, Copy)]
enum Intrinsic {
    Reverse,
    /// A negative offset counts back from the end of the first operand.
    Splice,
    SpliceLeft,
    SpliceRight,
    Interleave(usize),
    Deinterleave(usize),
    /// Of a column-major matrix, whose rows and columns follow it.
    Transpose,
}

/// The callee of a call, if it is an intrinsic that permutes.
fn intrinsic<'a>(input: &mut &'a str) -> Option<(&'a str, Intrinsic)> {
    let at = input.bytes().take(CALLEE_REACH).position(|byte| matches!(byte, b'@' | b'%'))?;
    *input = &input[at..];
    let callee = preceded('@', identifier).parse_next(input).ok()?;
    let name = callee.strip_prefix("llvm.")?.trim_start_matches("experimental.");
    if name.starts_with("matrix.transpose") {
        return Some((callee, Intrinsic::Transpose));
    }
    let mut parts = name.strip_prefix("vector.")?.split('.');
    let first = parts.next()?;
    let stem = first.trim_end_matches(|c: char| c.is_ascii_digit());
    let factor = first[stem.len()..].parse().ok().filter(|factor| (2..=64).contains(factor));
    let kind = match (stem, parts.next()) {
        ("reverse", _) => Intrinsic::Reverse,
        ("splice", Some("left")) => Intrinsic::SpliceLeft,
        ("splice", Some("right")) => Intrinsic::SpliceRight,
        ("splice", _) => Intrinsic::Splice,
        ("interleave", _) => Intrinsic::Interleave(factor?),
        ("deinterleave", _) => Intrinsic::Deinterleave(factor?),
        _ => return None,
    };
    Some((callee, kind))
}

fn call<'a>(
    intrinsic: Intrinsic,
    input: &mut &'a str,
    scope: &mut Scope<'a>,
) -> Result<Permutation, Unreadable> {
    let count = match intrinsic {
        Intrinsic::Reverse | Intrinsic::Deinterleave(_) | Intrinsic::Transpose => 1,
        Intrinsic::Interleave(factor) => factor,
        _ => 2,
    };
    sign("(").parse_next(input)?;
    let (Type { element, lanes }, operands) = operands(count, input, scope)?;
    let masks = match intrinsic {
        Intrinsic::Reverse => vec![geometry::ramp(lanes as i64 - 1, -1, lanes, lanes)?],
        Intrinsic::Interleave(factor) => vec![geometry::interleave(&[lanes], 0, factor)?],
        Intrinsic::Deinterleave(factor) => geometry::deinterleave(&[lanes], 0, factor)?,
        Intrinsic::Transpose => vec![transpose(lanes, input)?],
        _ => vec![splice(intrinsic, lanes, input)?],
    };
    sign(")").parse_next(input)?;
    Ok(Permutation::new(Some(element), operands, masks))
}

fn transpose(lanes: usize, input: &mut &str) -> Result<Mask, Unreadable> {
    let extent = || preceded((sign(","), word, opt(sign("immarg"))), natural);
    let (rows, columns) = (extent(), extent()).parse_next(input)?;
    if rows.checked_mul(columns) != Some(lanes) {
        return Err(Unreadable::because(format!("{rows} by {columns} is not its {lanes} lanes")));
    }
    Ok(geometry::transpose(&[columns, rows], &[1, 0])?)
}

fn splice(intrinsic: Intrinsic, lanes: usize, input: &mut &str) -> Result<Mask, Unreadable> {
    (sign(","), word, opt(sign("immarg"))).parse_next(input)?;
    if eat(input, "%") {
        return Err(Unreadable::because("its offset is not a constant"));
    }
    let offset = integer(input)?;
    let first = match intrinsic {
        Intrinsic::SpliceRight => (lanes as i64).saturating_sub(offset),
        Intrinsic::Splice if offset < 0 => lanes as i64 + offset,
        _ => offset,
    };
    if !(0..=lanes as i64).contains(&first) {
        return Err(Unreadable::because(format!("offset {offset} is outside its {lanes} lanes")));
    }
    Ok(geometry::ramp(first, 1, lanes, 2 * lanes)?)
}

/// `extractvalue { … } %pair, 1`
fn member<'a>(input: &mut &'a str) -> Option<Meaning<'a>> {
    let mut member = (take_till(0.., ['%', '\n']), value, sign(","), natural);
    let (_, name, _, index) = member.parse_next(input).ok()?;
    Some(Meaning::View(name, Some(index)))
}

/// A vector type, or a scalar one as a vector of one lane.
fn any_type(input: &mut &str, scope: &Scope) -> Option<Type> {
    if input.trim_start().starts_with('<') {
        return vector_type(input, scope).ok();
    }
    Some(Type { element: scalar_type(input).ok()?.to_owned(), lanes: 1 })
}

fn bit_cast<'a>(input: &mut &'a str, scope: &mut Scope<'a>) -> Option<Meaning<'a>> {
    let from = any_type(input, scope)?;
    let written = *input;
    let name = value(input).ok();
    let known = if name.is_some() {
        None
    } else {
        *input = written;
        Some(constant(input, from.lanes).ok()?)
    };
    let to = if eat(input, "to ") {
        any_type(input, scope)?
    } else {
        return Some(scope.view(name?, from.lanes, None));
    };
    let sizes = [castable_bits(&from.element)?, castable_bits(&to.element)?];
    (sizes[0] * from.lanes == sizes[1] * to.lanes).then_some(())?;
    name.map(|name| scope.view(name, from.lanes, Some(sizes)))
        .or(known.map(|it| Meaning::Constant(it.recast(from.lanes, sizes[0], sizes[1]))))
}
