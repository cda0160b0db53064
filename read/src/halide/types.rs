//! The types of Halide's expressions.

use winnow::ascii::digit1;
use winnow::combinator::opt;
use winnow::prelude::*;
use winnow::token::one_of;

use crate::flow::ValueId;
use crate::tokens::{Parsed, eat, natural, sign, word};

/// What is known of an expression.
#[derive(Clone, Copy, Default)]
pub(super) struct Expr<'a> {
    pub text: &'a str,
    pub element: Option<&'static str>,
    pub lanes: Option<usize>,
    /// The integer in every lane.
    pub literal: Option<i64>,
    pub value: Option<ValueId>,
    pub is_splat: bool,
    /// The text of a ramp's start, and its stride if that is constant.
    pub ramp: Option<(&'a str, i64)>,
}

impl Expr<'_> {
    pub fn typed(element: Option<&'static str>, lanes: Option<usize>) -> Self {
        Self { element, lanes, ..Self::default() }
    }
}

/// A name such as `uint8` or `float32x4`.
pub(super) fn type_named(name: &str) -> Option<Expr<'static>> {
    let (scalar, lanes) = name.split_once('x').unwrap_or((name, "1"));
    let element = match scalar.strip_prefix('u').unwrap_or(scalar).trim_end_matches("_t") {
        "int1" | "bool" => "i1",
        "int8" => "i8",
        "int16" => "i16",
        "int32" => "i32",
        "int64" => "i64",
        "float16" => "f16",
        "bfloat16" => "bf16",
        "float32" => "f32",
        "float64" => "f64",
        _ => return None,
    };
    Some(Expr::typed(Some(element), Some(lanes.parse().ok()?)))
}

pub(super) fn type_name(input: &mut &str) -> Parsed<Expr<'static>> {
    word.verify_map(type_named).parse_next(input)
}

/// The element type of a buffer, from its `allocate`, its bounds query or the assertion on it.
pub(super) fn buffer(mut line: &str) -> Option<(&str, &'static str)> {
    if eat(&mut line, "allocate ") {
        let (name, _, kind) = (word, '[', type_name).parse_next(&mut line).ok()?;
        return Some((name, kind.element?));
    }
    if let Some((_, call)) = line.split_once("_halide_buffer_init((struct halide_buffer_t *)") {
        // The buffer, its shape, its host, device and interface, and then its type's code and bits.
        let args = Vec::from_iter(call.split(", ").take(7));
        let &[name, _, _, _, _, code, bits] = &args[..] else { return None };
        return Some((
            name.strip_suffix(".buffer")?,
            coded(code.parse().ok()?, bits.parse().ok()?)?,
        ));
    }
    let mut check = (sign("assert("), opt('('), word, sign("=="), sign("(uint32)"), natural);
    let (_, _, field, _, _, code) = check.parse_next(&mut line).ok()?;
    Some((field.strip_suffix(".type")?, coded(code & 0xff, code >> 8 & 0xff)?))
}

/// A type as Halide's runtime numbers it.
fn coded(code: usize, bits: usize) -> Option<&'static str> {
    let family = ["int", "uint", "float", "handle", "bfloat"].get(code)?;
    type_named(&format!("{family}{bits}"))?.element
}

pub(super) fn literal(input: &mut &str) -> Parsed<Expr<'static>> {
    let fraction = ('.', digit1, opt(('e', one_of(['+', '-']), digit1)), opt(one_of(['f', 'h'])));
    let number: &str = (opt('-'), digit1, opt(fraction)).take().parse_next(input)?;
    let element = match number.chars().last() {
        Some('f') => "f32",
        Some('h') => "f16",
        _ if number.contains('.') => "f64",
        _ => "i32",
    };
    let is_zero = number.trim_end_matches(['f', 'h']).parse().map(f64::to_bits) == Ok(0);
    Ok(Expr {
        literal: number.parse().ok().or(is_zero.then_some(0)),
        ..Expr::typed(Some(element), Some(1))
    })
}

/// The type that these share, where some may not show theirs.
pub(super) fn widest(terms: &[Expr]) -> Expr<'static> {
    let lanes = terms.iter().filter_map(|term| term.lanes).max();
    let mut alike = terms.iter().filter(|term| term.lanes == lanes);
    Expr::typed(alike.find_map(|term| term.element), lanes)
}

/// The type of a call that is printed without one.
pub(super) fn call(name: &str, args: &[Expr]) -> Expr<'static> {
    let repeated = |each: &Expr, times: Option<usize>| {
        Expr::typed(each.element, times.map(|times| times.saturating_mul(each.lanes.unwrap_or(1))))
    };
    let count = |arg: &Expr| arg.literal.and_then(|count| count.try_into().ok());
    match (name, args, name.strip_prefix('x').and_then(|times| times.parse().ok())) {
        (_, [each], Some(times)) => Expr {
            literal: each.literal,
            is_splat: each.lanes == Some(1),
            ..repeated(each, Some(times))
        },
        ("ramp", [first, step, times], _) => repeated(&widest(&[*first, *step]), count(times)),
        ("broadcast", [each, times], _) => repeated(each, count(times)),
        ("extract_element", [vector, ..], _) => Expr::typed(vector.element, Some(1)),
        ("select", [_, choices @ ..], _) => widest(choices),
        ("min" | "max" | "likely", ..) => widest(args),
        _ if widest(args).lanes <= Some(1) => Expr::typed(Some("i32"), Some(1)),
        _ => Expr::default(),
    }
}
