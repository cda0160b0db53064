//! The form of operations that MLIR and Loom share: operands and attributes, a colon, then types.

use lanewright_ir::RequestError;
use winnow::combinator::{alt, opt, preceded, repeat, terminated};
use winnow::prelude::*;
use winnow::token::{any, take_while};

use crate::flow::{Constant, Operand, Permutation, Scalar};
use crate::geometry::{self, Mask};
use crate::ssa::{Meaning, Scope};
use crate::tokens::{Parsed, Unreadable, eat, integer, natural, scalar, sign, string, value, word};
use crate::trace::castable_bits;

#[derive(Clone, PartialEq)]
pub(crate) struct Type {
    pub element: String,
    /// A vector of rank zero has one axis of one lane here.
    pub extents: Vec<usize>,
    pub lanes: usize,
    pub is_scalar: bool,
}

pub(crate) struct Operation<'a> {
    pub operands: Vec<&'a str>,
    /// Each integer, with the name of the attribute that holds it, or "" outside a dictionary.
    pub integers: Vec<(&'a str, i64)>,
    /// The last word among its attributes, such as the name of a mode.
    pub keyword: Option<&'a str>,
    /// At least one. The operands' come first.
    pub types: Vec<Type>,
}

impl<'a> Operation<'a> {
    pub fn parse(input: &mut &'a str, scope: &Scope) -> Result<Self, Unreadable> {
        let (mut operands, mut integers, mut key, mut depth) = (Vec::new(), Vec::new(), "", 0);
        let (mut keyword, mut has_bare_keys) = (None, false);
        while depth > 0 || !eat(input, ":") {
            let start = *input;
            match token(input)? {
                Token::Value(name) => operands.push(name),
                Token::Integer(number) => {
                    integers.push((if depth > 0 || has_bare_keys { key } else { "" }, number))
                }
                Token::Key(name) if depth > 0 => key = name,
                Token::Key(name @ ("offsets" | "sizes" | "strides")) => {
                    (key, has_bare_keys) = (name, true)
                }
                Token::Word(word) if depth > 0 || word == "step" || input.starts_with(']') => {
                    keyword = Some(word)
                }
                Token::Sign('{') => depth += 1,
                Token::Sign('}') if depth > 0 => depth -= 1,
                Token::Sign(sign) if "()[]<>,".contains(sign) || depth > 0 && sign != '=' => {}
                _ => {
                    *input = start;
                    return Err(Unreadable::Syntax);
                }
            }
        }
        Ok(Self { operands, integers, keyword, types: types(input, scope)? })
    }

    /// The integers that stand by themselves, or in an attribute with one of these names.
    pub fn integers(&self, names: &[&str]) -> Vec<i64> {
        let held = self.integers.iter().filter(|(key, _)| key.is_empty() || names.contains(key));
        held.map(|&(_, number)| number).collect()
    }

    pub fn naturals(&self, names: &[&str]) -> Result<Vec<usize>, RequestError> {
        let natural = |number: i64| {
            usize::try_from(number).or_else(|_| geometry::refuse(format!("{number} is negative")))
        };
        self.integers(names).into_iter().map(natural).collect()
    }

    /// The permutation of operands of these types.
    pub fn permutation(
        &self,
        types: &[&Type],
        masks: Vec<Mask>,
        scope: &mut Scope<'a>,
    ) -> Result<Permutation, Unreadable> {
        if self.operands.len() != types.len() {
            let cause = format!("it takes {} operands, not {}", types.len(), self.operands.len());
            return Err(Unreadable::because(cause));
        }
        if types.iter().any(|kind| kind.element != types[0].element) {
            return Err(Unreadable::because("its operands differ in element type"));
        }
        let operand = |(name, kind): (&&'a str, &&Type)| scope.operand(name, kind.lanes);
        let operands: Vec<Operand> = self.operands.iter().zip(types).map(operand).collect();
        Ok(Permutation::new(Some(types[0].element.clone()), operands, masks))
    }
}

enum Token<'a> {
    Value(&'a str),
    Integer(i64),
    Key(&'a str),
    Word(&'a str),
    Sign(char),
}

fn token<'a>(input: &mut &'a str) -> Parsed<Token<'a>> {
    alt((
        value.map(Token::Value),
        integer.map(Token::Integer),
        terminated(word, sign("=")).map(Token::Key),
        alt((word, string)).map(Token::Word),
        preceded(sign(""), any).map(Token::Sign),
    ))
    .parse_next(input)
}

fn types(input: &mut &str, scope: &Scope) -> Result<Vec<Type>, Unreadable> {
    eat(input, "(");
    let mut types = vec![named_type(input, scope)?];
    loop {
        let mut rest = *input;
        let mut between = || {
            ["(", ")", ",", "->", "to ", "into ", "from "].iter().any(|sign| eat(&mut rest, sign))
        };
        if std::iter::from_fn(|| between().then_some(())).count() == 0
            || !(["vector<", "!"].iter().any(|start| rest.trim_start().starts_with(start))
                || scalar_type(&mut { rest }).is_some())
        {
            return Ok(types);
        }
        *input = rest;
        types.push(named_type(input, scope)?);
    }
}

/// A vector type, or an alias of one.
fn named_type(input: &mut &str, scope: &Scope) -> Result<Type, Unreadable> {
    match scope.alias(input) {
        Some(mut meant) => vector_type(&mut meant, scope),
        None if input.trim_start().starts_with('!') => {
            Err(Unreadable::because("its type is an alias that the text does not define"))
        }
        None => scalar_type(input).map_or_else(|| vector_type(input, scope), Ok),
    }
}

fn scalar_type(input: &mut &str) -> Option<Type> {
    let (rest, name) = word.parse_peek(*input).ok()?;
    let is_sized = name
        .trim_start_matches(['s', 'u', 'b'])
        .strip_prefix(['i', 'f'])
        .is_some_and(|bits| bits.parse::<u8>().is_ok());
    (is_sized || name == "index").then(|| {
        *input = rest;
        Type { element: element_name(name).to_owned(), extents: vec![1], lanes: 1, is_scalar: true }
    })
}

fn vector_type(input: &mut &str, scope: &Scope) -> Result<Type, Unreadable> {
    sign("vector<").parse_next(input)?;
    let scalable = (sign("["), natural, sign("]"))
        .verify_map(|(_, least, _)| least.checked_mul(scope.flow.setting.vscale?));
    let mut extents: Vec<usize> =
        repeat(0.., terminated(alt((natural, scalable)), sign("x"))).parse_next(input)?;
    if eat(input, "[") || eat(input, "?") {
        return Err(Unreadable::because(
            "a scalable or dynamic vector has no fixed mask on this target",
        ));
    }
    let pointer = (sign("!llvm.ptr"), opt(('<', natural, '>'))).value("index");
    let element = match scope.alias(input) {
        Some(mut meant) => word(&mut meant)?,
        None => alt((pointer, word)).parse_next(input)?,
    };
    sign(">").parse_next(input)?;
    if extents.is_empty() {
        extents.push(1);
    }
    Ok(Type {
        element: element_name(element).to_owned(),
        lanes: geometry::lanes(&extents)?,
        is_scalar: false,
        extents,
    })
}

/// Signs and the flavours of small floats do not change how lanes move.
fn element_name(name: &str) -> &str {
    let flavour = ["f8E4M3", "f8E5M2"].into_iter().find(|family| name.starts_with(family));
    match flavour {
        Some(family) => family,
        None if name.starts_with("f8") => "i8",
        None if name.starts_with("f4") => "i4",
        None if name.starts_with("si") || name.starts_with("ui") => &name[1..],
        None => name,
    }
}

/// `0`, `dense<0.0>`, `dense<[[0, 1], [2, 3]]>`, and the same as a generic attribute.
pub(crate) fn constant<'a>(input: &mut &str) -> Option<Meaning<'a>> {
    let generic = (sign("()"), opt(sign("<")), sign("{"), sign("value"), sign("="));
    (opt(generic), opt(sign("(")), opt(sign("dense<"))).parse_next(input).ok()?;
    if !eat(input, "[") {
        return Some(Meaning::Constant(Constant::Splat(scalar(input).ok()?)));
    }
    let between = take_while(0.., |c: char| c.is_whitespace() || "[],".contains(c));
    let lanes: Vec<Scalar> = repeat(1.., preceded(between, scalar)).parse_next(input).ok()?;
    Some(Meaning::Constant(Constant::Lanes(lanes)))
}

/// A scalar constant in every lane.
pub(crate) fn splat<'a>(input: &mut &str, scope: &Scope) -> Option<Meaning<'a>> {
    let name = preceded(opt('('), value).parse_next(input).ok()?;
    let constant = scope.constant(name).filter(|constant| matches!(constant, Constant::Splat(_)));
    constant.cloned().map(Meaning::Constant)
}

/// The same bits with other extents or another element type.
pub(crate) fn view<'a>(input: &mut &'a str, scope: &mut Scope<'a>) -> Option<Meaning<'a>> {
    let operation = Operation::parse(input, scope).ok()?;
    let (&[name], [from, to]) = (&operation.operands[..], &operation.types[..]) else {
        return None;
    };
    let bits = |kind: &Type| castable_bits(&kind.element).map(|bits| bits * kind.lanes);
    let reshaped = from.element == to.element && from.lanes == to.lanes;
    if reshaped {
        return Some(scope.view(name, from.lanes, None));
    }
    let sizes = [castable_bits(&from.element)?, castable_bits(&to.element)?];
    (bits(from)? == bits(to)?).then(|| scope.view(name, from.lanes, Some(sizes)))
}
