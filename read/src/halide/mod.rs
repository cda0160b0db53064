//! Halide's printed statements: `concat_vectors`, `interleave_vectors`, `slice_vectors`, `shuffle`.
//!
//! Halide prints a type only where it cannot be deduced, so types are followed through every
//! expression. Both sides of an operator have one type, which makes precedence irrelevant.

mod types;

use std::collections::HashMap;

use winnow::combinator::{alt, delimited, opt, preceded};
use winnow::prelude::*;

use super::flow::{Constant, Flow, Operand, Permutation, Scalar, ValueId, shortened};
use super::geometry;
use super::tokens::{Unreadable, eat, sign, string, uncommented, word};
use types::{Expr, buffer, call, literal, type_name, type_named, widest};

/// The text of a load's start, its stride, the whole strides added to the start, and its length.
type Stretch<'a> = (&'a str, i64, i64, usize);

const SHUFFLES: [&str; 6] = [
    "concat_vectors",
    "interleave_vectors",
    "slice_vectors",
    "shuffle",
    "transpose_vector",
    "repeat_each_lane",
];
const OPERATORS: &str = "+-*/%<>=!&|^~:{};?";
const MAX_NESTING: usize = 200;

#[derive(Default)]
struct Reader<'a> {
    flow: Flow,
    variables: HashMap<&'a str, Expr<'a>>,
    buffers: HashMap<&'a str, &'static str>,
    /// The values of this statement's operands, so that one written twice is one source.
    operands: HashMap<&'a str, ValueId>,
    /// The stretches of buffers that strided loads read, by buffer.
    stretches: HashMap<&'a str, HashMap<Stretch<'a>, ValueId>>,
    line: usize,
    nesting: usize,
}

pub(super) fn read(flow: Flow, text: &str) -> Flow {
    let (text, mut reader) = (uncommented(text, "//"), Reader { flow, ..Reader::default() });
    let mut following = text.lines();
    for (index, line) in text.lines().enumerate() {
        following.next();
        (reader.line, reader.nesting, reader.operands) = (index + 1, 0, HashMap::new());
        if index == 0 || opens_module(line) {
            // The body of a parallel loop is printed before the function that gives its types.
            let module = following.clone().take_while(|line| !opens_module(line));
            reader.buffers = module.filter_map(buffer).collect();
        }
        reader.flow.line = index + 1;
        if line.trim_end().ends_with(['{', '}']) {
            reader.flow.block += 1;
            reader.stretches.clear();
        }
        let mut input = line;
        if let Err(fault) = reader.statement(&mut input)
            && let Some(name) = SHUFFLES.iter().find(|name| line.contains(&format!("{name}(")))
        {
            reader.flow.push(index + 1, None, Err(fault.explain(name, input)));
        }
        if reader.flow.is_full() {
            break;
        }
    }
    reader.flow
}

fn opens_module(line: &str) -> bool {
    line.trim_start().starts_with("module name=")
}

impl<'a> Reader<'a> {
    fn statement(&mut self, input: &mut &'a str) -> Result<(), Unreadable> {
        self.buffers.extend(buffer(input));
        let opens_function = alt((sign("func "), (word, sign("func ")).take()));
        if let Some(name) = opt(preceded(opens_function, word)).parse_next(input)? {
            self.flow.function = Some(shortened(name));
            return Ok(());
        }
        if let Ok((_, (_, _, counter, _))) = (word, " (", word, ',').parse_peek(*input) {
            self.variables.insert(counter, Expr::typed(Some("i32"), Some(1)));
        }
        let whole = self.expression(input)?;
        self.escape(&[whole]);
        if input.trim().is_empty() { Ok(()) } else { Err(Unreadable::Syntax) }
    }

    fn escape(&mut self, used: &[Expr]) {
        used.iter().filter_map(|expr| expr.value).for_each(|value| self.flow.escape(value));
    }

    /// Terms and operators, up to a comma, a closing bracket, or the `in` of a `let`.
    fn expression(&mut self, input: &mut &'a str) -> Result<Expr<'a>, Unreadable> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(Unreadable::because(format!("it is nested over {MAX_NESTING} deep")));
        }
        while let Some((_, name, _)) = opt((sign("let "), word, sign("="))).parse_next(input)? {
            self.bind(name, input)?;
        }
        let start = *input;
        let (mut terms, mut operators) = (Vec::new(), String::new());
        loop {
            let rest =
                input.trim_start_matches(|c: char| c.is_whitespace() || OPERATORS.contains(c));
            let signs = input[..input.len() - rest.len()].trim();
            *input = rest;
            operators.push_str(signs);
            // A buffer or a variable may be called `in` too.
            let ends_let = rest.starts_with("in ") && signs.is_empty() && !terms.is_empty();
            if ends_let || rest.is_empty() || rest.starts_with([',', ')', ']']) {
                break;
            }
            terms.extend(self.term(input)?);
        }
        self.nesting -= 1;
        let text = start[..start.len() - input.len()].trim();
        Ok(Expr { text, ..self.combine(&terms, &operators) })
    }

    fn combine(&mut self, terms: &[Expr<'a>], operators: &str) -> Expr<'a> {
        match (terms, operators) {
            ([term], "") => *term,
            // A float's negative zero has a bit set.
            ([term], "-") if term.literal.is_some() && term.element == Some("i32") => {
                Expr { literal: term.literal.map(i64::saturating_neg), value: None, ..*term }
            }
            _ => {
                self.escape(terms);
                let compares = operators.contains(['<', '>', '=']);
                Expr {
                    element: compares.then_some("i1").or(widest(terms).element),
                    ..widest(terms)
                }
            }
        }
    }

    fn bind(&mut self, name: &'a str, input: &mut &'a str) -> Result<(), Unreadable> {
        self.variables.remove(name);
        let mut bound = self.expression(input)?;
        let value = self.value_of(&bound);
        if let Some(last) = self.flow.operations.last_mut().filter(|last| last.results == [value]) {
            last.name.get_or_insert_with(|| name.to_owned());
        }
        bound.value = Some(value);
        self.variables.insert(name, bound);
        eat(input, "in ");
        Ok(())
    }

    /// `None` for the alignment that follows an index.
    fn term(&mut self, input: &mut &'a str) -> Result<Option<Expr<'a>>, Unreadable> {
        let stated = opt(delimited('(', type_name, ')')).parse_next(input)?;
        let term = if let Some(number) = opt(literal).parse_next(input)? {
            number
        } else if opt(string).parse_next(input)?.is_some() {
            Expr::default()
        } else if eat(input, "(") {
            let inner = self.list(input, ")")?;
            self.combine(&inner, "")
        } else if eat(input, "[") {
            let inner = self.list(input, "]")?;
            self.combine(&inner, ",")
        } else {
            match word(input)? {
                "aligned" if eat(input, "(") => return self.list(input, ")").map(|_| None),
                name => self.named(name, input)?,
            }
        };
        Ok(Some(stated.map_or(term, |kind| Expr {
            element: kind.element,
            lanes: kind.lanes,
            ..term
        })))
    }

    fn list(
        &mut self,
        input: &mut &'a str,
        closer: &'static str,
    ) -> Result<Vec<Expr<'a>>, Unreadable> {
        let mut items = vec![self.expression(input)?];
        while eat(input, ",") {
            items.push(self.expression(input)?);
        }
        sign(closer).parse_next(input)?;
        Ok(items)
    }

    /// A variable, a load or a call.
    fn named(&mut self, name: &'a str, input: &mut &'a str) -> Result<Expr<'a>, Unreadable> {
        let stated = opt(delimited('<', type_name, '>')).parse_next(input)?;
        if eat(input, "[") {
            let index = self.list(input, "]")?;
            self.escape(&index);
            let loaded = Expr::typed(self.buffers.get(name).copied(), index[0].lanes);
            if input.starts_with(" = ") {
                self.stretches.remove(name);
                return Ok(loaded);
            }
            return Ok(Expr {
                value: self.strided_load(name, loaded.element, &index[0]),
                ..loaded
            });
        }
        let Some(rest) = input.strip_prefix('(') else {
            return Ok(self.variables.get(name).copied().unwrap_or_default());
        };
        *input = rest;
        let args = self.list(input, ")")?;
        if SHUFFLES.contains(&name) {
            return self.shuffle(name, &args);
        }
        self.escape(&args);
        let ramp = if let ("ramp", [start, stride, _]) = (name, &args[..]) {
            stride
                .literal
                .filter(|_| start.lanes.is_none_or(|it| it == 1))
                .map(|stride| (start.text, stride))
        } else {
            None
        };
        Ok(Expr {
            ramp,
            ..stated.or_else(|| type_named(name)).unwrap_or_else(|| call(name, &args))
        })
    }

    /// A load by a reversed or strided ramp, as a permutation of the stretch that it reads from.
    fn strided_load(
        &mut self,
        buffer: &'a str,
        element: Option<&str>,
        index: &Expr<'a>,
    ) -> Option<ValueId> {
        const MAX_STRIDE: u64 = 64;
        let ((start, stride), lanes) =
            (index.ramp.filter(|(_, stride)| *stride != 1 && *stride != 0)?, index.lanes?);
        if !self.flow.setting.fuse || stride.unsigned_abs() > MAX_STRIDE || element.is_none() {
            self.flow.miss();
            return None;
        }
        // The loads of one pixel's channels start a constant apart, and so share a stretch.
        let plus = || {
            start
                .rsplit_once(" + ")
                .and_then(|(base, offset)| Some((base, offset.trim_end_matches(')').parse().ok()?)))
        };
        let (base, offset): (_, i32) =
            start.parse().ok().map(|offset| ("", offset)).or_else(plus).unwrap_or((start, 0));
        let (size, offset) = (stride.abs(), i64::from(offset));
        let total = geometry::lanes(&[lanes, size as usize]).ok()?;
        let first = offset.rem_euclid(size) + if stride < 0 { total as i64 - size } else { 0 };
        let mask = geometry::ramp(first, stride, lanes, total).ok()?;
        let stretch = self.stretches.entry(buffer).or_default().entry((
            base.trim_matches(['(', ')']),
            stride,
            offset.div_euclid(size),
            lanes,
        ));
        let value = *stretch.or_insert_with(|| self.flow.define(None));
        let name =
            shortened(&format!("the {total} lanes of {buffer} that [{}] reads from", index.text));
        let permutation = Permutation::new(
            element.map(str::to_owned),
            vec![Operand { value, name, lanes: total, carrier: None }],
            vec![mask],
        );
        self.flow.push(self.line, None, Ok(permutation)).first().copied()
    }

    fn value_of(&mut self, expr: &Expr) -> ValueId {
        let constant = expr.literal.map(|number| Constant::Splat(Scalar::Bits(number)));
        expr.value.unwrap_or_else(|| {
            let value = self.flow.define(constant);
            (self.flow.value_mut(value).is_splat, self.flow.value_mut(value).made_on) =
                (expr.is_splat, self.line - 1);
            value
        })
    }

    fn shuffle(&mut self, name: &str, args: &[Expr<'a>]) -> Result<Expr<'a>, Unreadable> {
        let is_number = |arg: &&Expr| arg.text.parse::<i64>().is_ok();
        let numbers = match name {
            "shuffle" | "slice_vectors" | "transpose_vector" | "repeat_each_lane" => {
                args.iter().rev().take_while(is_number).count()
            }
            _ => 0,
        };
        let (vectors, numbers) = args.split_at(args.len() - numbers);
        let numbers: Vec<i64> = numbers.iter().filter_map(|number| number.literal).collect();
        let element = vectors.iter().find_map(|vector| vector.element);
        let permutation = self.permutation(name, element, vectors, &numbers);
        let lanes = permutation.as_ref().ok().map(|permutation| permutation.masks[0].len());
        if permutation.is_err() {
            self.escape(vectors);
        }
        if self.flow.is_full() {
            return Ok(Expr::default());
        }
        let results = self.flow.push(self.line, None, permutation.map_err(|e| e.explain(name, "")));
        Ok(Expr { value: results.first().copied(), ..Expr::typed(element, lanes) })
    }

    fn permutation(
        &mut self,
        name: &str,
        element: Option<&str>,
        vectors: &[Expr<'a>],
        numbers: &[i64],
    ) -> Result<Permutation, Unreadable> {
        let operands = vectors.iter().map(|vector| self.operand(vector));
        let operands = operands.collect::<Result<Vec<_>, _>>()?;
        let total = geometry::lanes(&[operands.iter().map(|operand| operand.lanes).sum()])?;
        let mask = match (name, numbers) {
            ("concat_vectors", _) => geometry::ramp(0, 1, total, total)?,
            ("interleave_vectors", _) if operands.iter().all(|o| o.lanes == operands[0].lanes) => {
                geometry::interleave(&[operands[0].lanes], 0, operands.len())?
            }
            ("interleave_vectors", _) => {
                return Err(Unreadable::because("its operands differ in length"));
            }
            ("slice_vectors", &[first, step, count]) => {
                geometry::ramp(first, step, count.try_into().unwrap_or(0), total)?
            }
            ("transpose_vector", &[columns @ (1..)]) if total as i64 % columns == 0 => {
                geometry::transpose(&[total / columns as usize, columns as usize], &[1, 0])?
            }
            ("repeat_each_lane", &[times @ (1..)]) => {
                geometry::broadcast(&[total, 1], &[total, times as usize])?
            }
            ("shuffle", [_, ..]) => {
                geometry::pick(&numbers.iter().copied().map(Some).collect::<Vec<_>>(), total, 1)?
            }
            _ => return Err(Unreadable::because("the numbers after its operands are missing")),
        };
        Ok(Permutation::new(element.map(str::to_owned), operands, vec![mask]))
    }

    fn operand(&mut self, vector: &Expr<'a>) -> Result<Operand, Unreadable> {
        let Some(lanes) = vector.lanes else {
            let cause = format!("the file does not say how many lanes `{:.64}` has", vector.text);
            return Err(Unreadable::because(cause));
        };
        let fresh = self.value_of(vector);
        let value =
            vector.value.unwrap_or_else(|| *self.operands.entry(vector.text).or_insert(fresh));
        let (name, lanes) = (shortened(vector.text), geometry::lanes(&[lanes])?);
        Ok(Operand { value, name, lanes, carrier: None })
    }
}
