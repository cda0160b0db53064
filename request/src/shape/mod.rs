//! Gives meaning to a shape's text, and checks each operand against the lanes that it works on.

use std::collections::BTreeMap;

use lanewright_ir::shape::{RunTime, Shape};
use lanewright_ir::{Lane, Parameter, RequestError, Spans, choices};

use syntax::{Flaw, Kind, Term};

mod syntax;

/// A part of a shape may be longer than a result, as when several sources are cut down to one.
const MAX_PART_LANES: usize = 1 << 20;

const USAGES: [&str; 12] = [
    "concat(x, y, ...)",
    "slice(x, start, stride, count)",
    "transpose(x, rows, columns)",
    "permute(x, [dims], [axes])",
    "gather(x, [indices])",
    "reverse(x)",
    "rotate(x, n)",
    "interleave(x, y, ...)",
    "deinterleave(x, factor, index)",
    "broadcast(x, lane, count)",
    "zext(x, factor)",
    "nibbles(x)",
];

/// Errors blame `field`.
pub fn parse(
    field: &str,
    text: &str,
    source_lanes: &Spans,
    parameters: &BTreeMap<String, Parameter>,
) -> Result<Shape, RequestError> {
    let shape = syntax::read(text).and_then(|term| Scope { source_lanes, parameters }.shape(&term));
    shape.map_err(|flaw| flaw.in_field(field, text))
}

struct Scope<'a> {
    source_lanes: &'a Spans,
    parameters: &'a BTreeMap<String, Parameter>,
}

impl Scope<'_> {
    fn shape(&self, term: &Term) -> Result<Shape, Flaw> {
        let shape = match &term.kind {
            Kind::Name(name) => self.source(term, name)?,
            Kind::Call(name, args) => self.call(term, &name.to_ascii_lowercase(), args)?,
            _ => return Err(term.flaw("expected a source, such as src0, or a call")),
        };
        if shape.lanes() > MAX_PART_LANES {
            let detail = format!("has {} lanes; the limit is {MAX_PART_LANES}", shape.lanes());
            return Err(Flaw::too_large(term.offset, detail));
        }
        Ok(shape)
    }

    fn source(&self, term: &Term, name: &str) -> Result<Shape, Flaw> {
        let sources = self.source_lanes.count();
        match name.to_ascii_lowercase().strip_prefix("src").map(str::parse) {
            Some(Ok(index)) if index < sources => Ok(Shape::source(index, self.source_lanes)),
            Some(Ok(_)) => Err(term.flaw(format!("there is no {name}: `sources` is {sources}"))),
            _ => Err(term.flaw(format!("unknown name {name:?}; the sources are src0, src1, ..."))),
        }
    }

    fn call(&self, call: &Term, name: &str, args: &[Term]) -> Result<Shape, Flaw> {
        match (name, args) {
            ("concat", [_, ..]) => Ok(Shape::concat(self.shapes(args)?)),
            ("interleave", [_, ..]) => interleave(self.shapes(args)?, args),
            ("slice", [x, start, stride, count]) => {
                self.slice(self.shape(x)?, start, stride.number()?, count)
            }
            ("broadcast", [x, lane, count]) => self.slice(self.shape(x)?, lane, 0, count),
            ("transpose", [x, rows, columns]) => {
                permute(self.shape(x)?, rows, &[rows.count()?, columns.count()?], &[1, 0])
            }
            ("permute", [x, dims, axes]) => {
                let of = self.shape(x)?;
                let lengths = dims.list(Term::count)?;
                permute(of, dims, &lengths, &axes.axes(lengths.len())?)
            }
            ("gather", [x, indices]) => self.gather(self.shape(x)?, indices),
            ("nibbles", [x]) => Ok(self.shape(x)?.run_time(RunTime::Nibbles)),
            ("reverse", [x]) => Ok(self.shape(x)?.reverse()),
            ("rotate", [x, by]) => Ok(match (self.shape(x)?, self.parameter(by)?) {
                (of, Some((amount, _))) => of.run_time(RunTime::Rotate { amount }),
                (of, None) => of.rotate(by.number()?),
            }),
            ("deinterleave", [x, factor, index]) => deinterleave(self.shape(x)?, factor, index),
            ("zext", [x, factor]) => Ok(self.shape(x)?.zext(factor.count()?)),
            _ => Err(call.flaw(misuse(name, args.len()))),
        }
    }

    fn shapes(&self, terms: &[Term]) -> Result<Vec<Shape>, Flaw> {
        terms.iter().map(|term| self.shape(term)).collect()
    }

    /// The name and range of the parameter that a term names, if it is a name.
    fn parameter(&self, term: &Term) -> Result<Option<(String, Parameter)>, Flaw> {
        let Kind::Name(name) = term.kind else { return Ok(None) };
        let range = self.parameters.get(name);
        let range = range.ok_or_else(|| term.flaw(format!("{name:?} is not in `parameters`")))?;
        Ok(Some((name.to_owned(), *range)))
    }

    fn slice(&self, of: Shape, start: &Term, stride: i64, length: &Term) -> Result<Shape, Flaw> {
        let count = length.count()?;
        if let Some((name, Parameter { min, max })) = self.parameter(start)? {
            for (value, step) in [(min, 0), (max, 0), (min, count - 1), (max, count - 1)] {
                let lane = i64::from(value) + stride * step as i64;
                if !(0..of.lanes() as i64).contains(&lane) {
                    let end = of.lanes() - 1;
                    let detail = format!("when {name} is {value}, lane {lane} is outside 0..{end}");
                    return Err(start.flaw(detail));
                }
            }
            return Ok(of.run_time(RunTime::Slice { start: name, stride, count }));
        }
        let start = start.index(of.lanes())?;
        let last = start as i64 + stride * (count as i64 - 1);
        if !(0..of.lanes() as i64).contains(&last) {
            return Err(length.flaw(format!("lane {last} is outside 0..{}", of.lanes() - 1)));
        }
        Ok(of.slice(start, stride, count))
    }

    fn gather(&self, of: Shape, indices: &Term) -> Result<Shape, Flaw> {
        if let Kind::Name(_) | Kind::Call(..) = indices.kind {
            return Ok(of.run_time(RunTime::Gather { indices: self.shape(indices)? }));
        }
        let lanes = indices.list(|term| match term.kind {
            Kind::Number(-1) | Kind::Name("null") => Ok(Lane::Any),
            Kind::Number(-2) | Kind::Name("zero") => Ok(Lane::Zero),
            _ => Ok(Lane::Source(term.index(of.lanes())? as u32)),
        })?;
        Ok(of.gather(lanes))
    }
}

fn misuse(name: &str, operands: usize) -> String {
    let function = |usage: &'static str| usage.split('(').next().unwrap_or(usage);
    match USAGES.into_iter().find(|usage| function(usage) == name) {
        Some(usage) => format!("expected {usage}, found {operands} operands"),
        None => format!("unknown function {name:?}; valid: {}", choices(USAGES.map(function))),
    }
}

fn interleave(parts: Vec<Shape>, terms: &[Term]) -> Result<Shape, Flaw> {
    let first = parts[0].lanes();
    match parts.iter().zip(terms).find(|(part, _)| part.lanes() != first) {
        Some((part, term)) => {
            Err(term.flaw(format!("has {} lanes, but the first operand has {first}", part.lanes())))
        }
        None => Ok(Shape::interleave(parts)),
    }
}

fn deinterleave(of: Shape, factor: &Term, index: &Term) -> Result<Shape, Flaw> {
    let (ways, lanes) = (factor.count()?, of.lanes());
    if !lanes.is_multiple_of(ways) {
        return Err(factor.flaw(format!("{ways} does not divide the operand's {lanes} lanes")));
    }
    Ok(of.slice(index.index(ways)?, ways as i64, lanes / ways))
}

fn permute(of: Shape, place: &Term, dims: &[usize], axes: &[usize]) -> Result<Shape, Flaw> {
    let lanes = dims.iter().fold(1, |lanes: usize, &dim| lanes.saturating_mul(dim));
    if lanes != of.lanes() {
        let detail =
            format!("the dimensions hold {lanes} lanes, but the operand has {}", of.lanes());
        return Err(place.flaw(detail));
    }
    Ok(of.permute(dims, axes))
}

impl Term<'_> {
    fn flaw(&self, detail: impl Into<String>) -> Flaw {
        Flaw::invalid(self.offset, detail)
    }

    fn number(&self) -> Result<i64, Flaw> {
        match self.kind {
            Kind::Number(number) => Ok(number),
            _ => Err(self.flaw("expected a number")),
        }
    }

    fn count(&self) -> Result<usize, Flaw> {
        let count = usize::try_from(self.number()?).ok().filter(|&count| count > 0);
        count.ok_or_else(|| self.flaw("must be at least 1"))
    }

    fn index(&self, end: usize) -> Result<usize, Flaw> {
        let number = self.number()?;
        let index = usize::try_from(number).ok().filter(|&index| index < end);
        index.ok_or_else(|| self.flaw(format!("{number} is outside 0..{}", end - 1)))
    }

    fn list<T>(&self, item: impl Fn(&Self) -> Result<T, Flaw>) -> Result<Vec<T>, Flaw> {
        match &self.kind {
            Kind::List(items) if !items.is_empty() => items.iter().map(item).collect(),
            _ => Err(self.flaw("expected a list of at least one number, such as [1, 0]")),
        }
    }

    fn axes(&self, rank: usize) -> Result<Vec<usize>, Flaw> {
        let axes = self.list(|axis| axis.index(rank))?;
        let mut sorted = axes.clone();
        sorted.sort_unstable();
        if !sorted.into_iter().eq(0..rank) {
            return Err(self.flaw(format!("must name each of the axes 0..{} once", rank - 1)));
        }
        Ok(axes)
    }
}
