//! The small pieces that compilers' languages share. Each parser passes over space before it.

use lanewright_ir::RequestError;
use winnow::ascii::digit1;
use winnow::combinator::{alt, opt, preceded};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{one_of, take_till, take_while};

use crate::flow::Scalar;

pub(crate) type Parsed<T> = Result<T, EmptyError>;

/// Why an operation gives no request.
pub(crate) enum Unreadable {
    /// The input was left where it stopped making sense.
    Syntax,
    Refused(RequestError),
}

impl Unreadable {
    pub fn because(cause: impl Into<String>) -> Self {
        Self::Refused(RequestError::invalid("", cause))
    }

    /// `rest` is the input as the parser left it.
    pub fn explain(self, operation: &str, rest: &str) -> RequestError {
        let mut error = match self {
            Self::Refused(error) => error,
            Self::Syntax => {
                let near: String =
                    rest.trim_start().chars().take(32).take_while(|&c| c != '\n').collect();
                let place =
                    if near.is_empty() { "the end".to_owned() } else { format!("`{near}`") };
                RequestError::invalid("", format!("cannot be read at {place}"))
            }
        };
        error.detail = format!("{operation:.64}: {}", error.detail);
        error
    }
}

impl From<EmptyError> for Unreadable {
    fn from(_: EmptyError) -> Self {
        Self::Syntax
    }
}

impl From<RequestError> for Unreadable {
    fn from(error: RequestError) -> Self {
        Self::Refused(error)
    }
}

pub(crate) fn space(input: &mut &str) -> Parsed<()> {
    take_while(0.., char::is_whitespace).void().parse_next(input)
}

pub(crate) fn sign<'a>(text: &'static str) -> impl Parser<&'a str, &'a str, EmptyError> {
    preceded(space, text)
}

/// Passes over `text` if it comes next, and says whether it did.
pub(crate) fn eat(input: &mut &str, text: &str) -> bool {
    input.trim_start().strip_prefix(text).map(|rest| *input = rest).is_some()
}

pub(crate) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '$')
}

pub(crate) fn word<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    preceded(space, take_while(1.., is_word)).parse_next(input)
}

pub(crate) fn integer(input: &mut &str) -> Parsed<i64> {
    preceded(space, (opt('-'), digit1).take().parse_to()).parse_next(input)
}

pub(crate) fn natural(input: &mut &str) -> Parsed<usize> {
    preceded(space, digit1.parse_to()).parse_next(input)
}

/// What stands between double quotes. A string left open ends with its line.
pub(crate) fn string<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    sign("\"").parse_next(input)?;
    let start = *input;
    loop {
        take_till(0.., ['"', '\\', '\n']).parse_next(input)?;
        if opt(('\\', opt(one_of(['"', '\\'])))).parse_next(input)?.is_none() {
            let text = &start[..start.len() - input.len()];
            return opt('"').value(text).parse_next(input);
        }
    }
}

/// What follows `%` or `@`.
pub(crate) fn identifier<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    alt((string, take_while(1.., |c| is_word(c) || c == '-'))).parse_next(input)
}

/// `%name`, or `%name#1` for one of several results.
pub(crate) fn value<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    preceded(space, ('%', identifier, opt(('#', digit1))).take()).parse_next(input)
}

/// A literal of any scalar type.
pub(crate) fn scalar(input: &mut &str) -> Parsed<Scalar> {
    let text = take_while(1.., |c| is_word(c) || c == '-' || c == '+');
    let text = preceded(space, text).parse_next(input)?;
    // LLVM marks the hexadecimal forms of half and bfloat with a letter.
    let digits = text.trim_start_matches("0x").trim_start_matches(['H', 'R']);
    let mantissa = if text.contains('.') { digits.split(['e', 'E']).next() } else { Some(digits) };
    Ok(match text {
        "poison" | "undef" => Scalar::Poison,
        "true" => Scalar::Bits(1),
        "false" | "null" | "zeroinitializer" => Scalar::Bits(0),
        _ if mantissa.is_some_and(|m| !m.is_empty() && m.trim_matches(['0', '.']).is_empty()) => {
            Scalar::Bits(0)
        }
        _ => text.parse().map_or(Scalar::Opaque, Scalar::Bits),
    })
}

/// The text without its comments, on the same lines.
pub(crate) fn uncommented(text: &str, mark: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    for line in text.lines() {
        let mut rest = line;
        while !rest.is_empty() && !rest.starts_with(mark) {
            if !rest.starts_with('"') || string(&mut rest).is_err() {
                rest = &rest[rest.ceil_char_boundary(1)..];
            }
        }
        kept.extend([&line[..line.len() - rest.len()], "\n"]);
    }
    kept
}
