//! The grammar of shapes: numbers, names, lists and calls, each with its place in the text.

use lanewright_ir::{RequestError, RequestFault};
use winnow::ascii::{alpha1, alphanumeric1, digit1, multispace0};
use winnow::combinator::{alt, opt, preceded, repeat};
use winnow::error::EmptyError;
use winnow::stream::{LocatingSlice, Location};
use winnow::token::one_of;
use winnow::{Parser, Result as Parsed};

const MAX_DEPTH: usize = 64;
const MAX_CALLS: usize = 4096;
const MAX_TEXT_BYTES: usize = 1 << 20;

type Input<'a> = LocatingSlice<&'a str>;

pub(super) struct Term<'a> {
    /// In bytes from the start of the text.
    pub offset: usize,
    pub kind: Kind<'a>,
}

pub(super) enum Kind<'a> {
    Number(i64),
    Name(&'a str),
    List(Vec<Term<'a>>),
    Call(&'a str, Vec<Term<'a>>),
}

/// What is wrong with a shape, and where.
#[derive(Debug)]
pub(super) struct Flaw {
    offset: usize,
    fault: RequestFault,
    detail: String,
}

impl Flaw {
    pub fn invalid(offset: usize, detail: impl Into<String>) -> Self {
        Self { offset, fault: RequestFault::Invalid, detail: detail.into() }
    }

    pub fn too_large(offset: usize, detail: String) -> Self {
        Self { offset, fault: RequestFault::TooLarge, detail }
    }

    pub fn in_field(self, field: &str, text: &str) -> RequestError {
        let before = &text[..self.offset];
        let (line, start) = before.split('\n').enumerate().last().unwrap_or_default();
        let line = if line == 0 { String::new() } else { format!("line {}, ", line + 1) };
        let detail = format!("{line}column {}: {}", start.chars().count() + 1, self.detail);
        RequestError { fault: self.fault, field: field.to_owned(), detail }
    }
}

pub(super) fn read(text: &str) -> Result<Term<'_>, Flaw> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Flaw::too_large(0, format!("a shape has at most {MAX_TEXT_BYTES} bytes")));
    }
    let mut reader = Reader { input: Input::new(text), calls: 0 };
    let term = reader.term(0)?;
    reader.skip_space();
    if reader.input.is_empty() { Ok(term) } else { Err(reader.expected("the end of the shape")) }
}

fn name<'a>(input: &mut Input<'a>) -> Parsed<&'a str, EmptyError> {
    let rest = repeat::<_, _, (), _, _>(0.., alt((alphanumeric1, "_")));
    (alt((alpha1, "_")), rest).take().parse_next(input)
}

fn integer<'a>(input: &mut Input<'a>) -> Parsed<&'a str, EmptyError> {
    (opt(one_of(['-', '+'])), digit1).take().parse_next(input)
}

struct Reader<'a> {
    input: Input<'a>,
    calls: usize,
}

impl<'a> Reader<'a> {
    fn take<T>(&mut self, token: impl Parser<Input<'a>, T, EmptyError>) -> Option<T> {
        opt(preceded(multispace0, token)).parse_next(&mut self.input).ok().flatten()
    }

    /// Gives the offset of what follows the space.
    fn skip_space(&mut self) -> usize {
        self.take(multispace0);
        self.input.current_token_start()
    }

    fn expected(&mut self, what: &str) -> Flaw {
        let offset = self.skip_space();
        let found = self.input.chars().next().map_or("the end".to_owned(), |c| format!("{c:?}"));
        Flaw::invalid(offset, format!("expected {what}, found {found}"))
    }

    fn term(&mut self, depth: usize) -> Result<Term<'a>, Flaw> {
        let offset = self.skip_space();
        let kind = if let Some(digits) = self.take(integer) {
            let number = digits.parse::<i32>();
            Kind::Number(number.map_err(|_| Flaw::too_large(offset, "too large".into()))?.into())
        } else if let Some(name) = self.take(name) {
            match self.take('(') {
                Some(_) => Kind::Call(name, self.items(')', offset, depth)?),
                None => Kind::Name(name),
            }
        } else if self.take('[').is_some() {
            Kind::List(self.items(']', offset, depth)?)
        } else {
            return Err(self.expected("a source, a call, a number or a list"));
        };
        Ok(Term { offset, kind })
    }

    fn items(&mut self, close: char, offset: usize, depth: usize) -> Result<Vec<Term<'a>>, Flaw> {
        self.calls += 1;
        if depth == MAX_DEPTH {
            return Err(Flaw::too_large(offset, format!("nested more than {MAX_DEPTH} deep")));
        }
        if self.calls > MAX_CALLS {
            return Err(Flaw::too_large(offset, format!("more than {MAX_CALLS} calls and lists")));
        }
        let mut items = Vec::new();
        while self.take(close).is_none() {
            items.push(self.term(depth + 1)?);
            if self.take(',').is_none() {
                let closed = self.take(close).map(|_| items);
                return closed.ok_or_else(|| self.expected(&format!("',' or {close:?}")));
            }
        }
        Ok(items)
    }
}
