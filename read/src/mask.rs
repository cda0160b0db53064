//! Masks as people type them: `3,2,1,0`, `[3 2 1 0]`, `<3, 2, u, 0>`.

use lanewright_ir::{Lane, RequestError};
use winnow::ascii::digit1;
use winnow::combinator::{alt, opt};
use winnow::prelude::*;
use winnow::token::{one_of, take_till, take_while};

use crate::Item;
use crate::json::{self, Fields};
use crate::lines::{Fault, Line, Lines, MAX_LINE_BYTES, comment_start};

const OPENERS: [char; 4] = ['[', '<', '(', '{'];
const CLOSERS: [char; 4] = [']', '>', ')', '}'];
const SEPARATORS: [char; 3] = [',', ';', '|'];
const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];

/// Reads one mask. Its lanes are parted by commas, semicolons or spaces, with or without brackets.
///
/// `u`, `undef`, `poison`, `null`, `_`, `?`, `x` and -1 are any value; `z`, `zero` and -2 are zero.
pub fn parse_mask(text: &str) -> Result<Vec<Lane>, RequestError> {
    let mut rest = text;
    lanes(&mut rest).map_err(|cause| {
        let before = &text[..text.len() - rest.len()];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        RequestError::invalid("mask", format!("column {column}: {cause}"))
    })
}

/// On failure, `input` is left at the fault.
fn lanes(input: &mut &str) -> Result<Vec<Lane>, String> {
    skip(input, padding);
    skip(input, ('<', digit1, " x i", digit1, '>', padding));
    let opener = OPENERS.iter().position(|&opener| skip(input, (opener, padding)));
    let mut lanes = Vec::new();
    while !input.is_empty() && !input.starts_with(CLOSERS) {
        skip(input, ('i', digit1, ' ', padding));
        let start = *input;
        let ends = |c: char| is_padding(c) || SEPARATORS.contains(&c) || CLOSERS.contains(&c);
        let word = take_till::<_, _, ()>(0.., ends).parse_next(input).unwrap_or_default();
        lanes.push(lane(word).inspect_err(|_| *input = start)?);
        skip(input, (padding, opt(one_of(SEPARATORS)), padding));
    }
    if let Some(closer) = opener.map(|kind| CLOSERS[kind])
        && !skip(input, (closer, padding, opt(one_of(SEPARATORS)), padding))
    {
        return Err(format!("expected `{closer}`"));
    }
    match input.chars().next() {
        Some(extra) => Err(format!("unexpected `{extra}` after the mask")),
        None if lanes.is_empty() => Err("the mask is empty; give at least one lane".to_owned()),
        None => Ok(lanes),
    }
}

fn lane(word: &str) -> Result<Lane, String> {
    let spelt = word.to_lowercase().replace(['−', '–'], "-");
    let number = match spelt.as_str() {
        "" => return Err("a lane is missing; write u if any value will do".to_owned()),
        "u" | "undef" | "poison" | "null" | "any" | "_" | "?" | "x" => return Ok(Lane::Any),
        "z" | "zero" => return Ok(Lane::Zero),
        _ => match spelt.strip_prefix("0x") {
            Some(digits) => i64::from_str_radix(digits, 16),
            None => whole_part(&spelt).parse(),
        },
    };
    number.ok().and_then(Lane::from_number).ok_or_else(|| {
        format!(
            "`{word:.24}` is not a lane; write an index, u or -1 for any value, z or -2 for zero"
        )
    })
}

/// A column of numbers that has a gap is often saved as `3.0`.
fn whole_part(number: &str) -> &str {
    let is_zero =
        |fraction: &str| !fraction.is_empty() && fraction.bytes().all(|digit| digit == b'0');
    number
        .split_once('.')
        .filter(|(_, fraction)| is_zero(fraction))
        .map_or(number, |(whole, _)| whole)
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || QUOTES.contains(&c)
}

fn padding(input: &mut &str) -> Result<(), ()> {
    take_while(0.., is_padding).void().parse_next(input)
}

/// Passes over what `parser` matches, and says whether it did.
fn skip<'a, T>(input: &mut &'a str, parser: impl Parser<&'a str, T, ()>) -> bool {
    alt((parser.map(|_| true), "".value(false))).parse_next(input) == Ok(true)
}

/// One mask a line. A mask in brackets may run over several.
pub(crate) fn lines(lines: Lines, defaults: Fields) -> impl Iterator<Item = Result<Item, Fault>> {
    let mut lines = lines.filter(|line| !line.as_ref().is_ok_and(is_blank_row)).peekable();
    std::iter::from_fn(move || {
        let first = match lines.next()? {
            Ok(line) => line,
            Err(fault) => return Some(Err(fault)),
        };
        let mut text = uncommented(&first).to_owned();
        let mut open = text.matches(OPENERS).count() > text.matches(CLOSERS).count();
        let continues = |line: &Line| !line.text.contains(OPENERS);
        while open
            && text.len() < MAX_LINE_BYTES
            && let Some(Ok(line)) = lines.next_if(|line| line.as_ref().is_ok_and(continues))
        {
            open = !uncommented(&line).contains(CLOSERS);
            text.extend(["\n", uncommented(&line)]);
        }
        // A spreadsheet pads short rows with empty cells.
        let request = parse_mask(text.trim_end_matches(is_filler)).and_then(|mask| {
            let mask = mask.iter().map(|lane| lane.number()).collect();
            json::request(Fields::from_iter([("mask".to_owned(), mask)]), &defaults)
        });
        Some(Ok(Item::at(first.number, request)))
    })
}

fn is_filler(c: char) -> bool {
    is_padding(c) || SEPARATORS.contains(&c)
}

fn is_blank_row(line: &Line) -> bool {
    line.is_empty() || line.text.chars().all(is_filler)
}

fn uncommented(line: &Line) -> &str {
    &line.text[..comment_start(&line.text).unwrap_or(line.text.len())]
}
