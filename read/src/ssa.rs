//! Finds `%name = operation` in LLVM IR, MLIR and Loom, and passes over everything else.

use std::collections::{HashMap, HashSet};

use winnow::combinator::{alt, opt, preceded, separated};
use winnow::prelude::*;

use crate::byte_order::says_big_endian;
use crate::flow::{Constant, Flow, Operand, Permutation, ValueId, shortened};
use crate::lines::LineCounter;
use crate::tokens::{
    Parsed, Unreadable, eat, identifier, is_word, natural, sign, string, value, word,
};

/// What an operation does, as far as permutations are concerned.
pub(crate) enum Meaning<'a> {
    Permutation(Permutation),
    Constant(Constant),
    /// The bits of that value, or of its result with that number, under another name.
    View(&'a str, Option<usize>),
    /// One scalar in every lane.
    Splat,
    /// It seems to move lanes.
    NotUnderstood,
    Other,
}

/// Reads what follows an operation's name. It may put a more exact name in that one's place.
pub(crate) type Dialect<'d, 'a> =
    &'d dyn Fn(&mut &'a str, &mut &'a str, &mut Scope<'a>) -> Result<Meaning<'a>, Unreadable>;

/// The values that have names at one place in a file.
#[derive(Default)]
pub(crate) struct Scope<'a> {
    pub flow: Flow,
    /// The line on which other code makes each value.
    made_on: HashMap<&'a str, usize>,
    names: HashMap<&'a str, Vec<ValueId>>,
    /// The names given within each open brace. Another region may give them again.
    regions: Vec<Vec<&'a str>>,
    /// Names read before they were given, as by a phi.
    awaited: HashSet<&'a str>,
    /// The values that are results of permutations, and so may be fused.
    permuted: HashSet<ValueId>,
    /// What each of MLIR's type aliases stands for.
    aliases: HashMap<&'a str, &'a str>,
}

/// No vector type is longer, and each use of an alias reads its text again.
const MAX_ALIAS_BYTES: usize = 256;

pub(crate) fn read<'a>(flow: Flow, text: &'a str, dialect: Dialect<'_, 'a>) -> Flow {
    let mut scope = Scope { flow, ..Scope::default() };
    let (mut lines, mut input, mut starts_line) = (LineCounter::new(text), text, true);
    while !scope.flow.is_full()
        && let Some(next) = input.chars().next()
    {
        let start = input;
        scope.flow.line = lines.line_of(start);
        match next {
            '%' => scope.statement(&mut input, lines.line_of(start), dialect),
            '"' => {
                let key = string(&mut input).unwrap_or_default();
                scope.flow.is_big_endian |= says_big_endian(key, input);
            }
            '{' => {
                scope.flow.block +=
                    usize::from(input[1..].trim_start_matches([' ', '\r']).starts_with('\n'));
                scope.regions.push(Vec::new());
            }
            '}' => {
                scope.flow.block += usize::from(starts_line);
                scope.close_region();
            }
            '^' => scope.flow.block += 1,
            // Debug records name values without needing them.
            '#' if input.starts_with("#dbg_") => input = input.trim_start_matches(|c| c != '\n'),
            '!' => drop(scope.define_alias(&mut input)),
            _ if is_word(next) => {
                if starts_line {
                    scope.unnamed(start, lines.line_of(start), dialect);
                }
                scope.keyword(&mut input);
            }
            _ => {}
        }
        starts_line = next == '\n' || starts_line && next.is_whitespace();
        if input.len() == start.len() {
            input = &input[next.len_utf8()..];
        }
    }
    scope.flow
}

impl<'a> Scope<'a> {
    /// A named value as an operand. One that is not known is an argument.
    pub fn operand(&mut self, name: &'a str, lanes: usize) -> Operand {
        let value = self.find(name, None).unwrap_or_else(|| {
            let value = self.flow.define(None);
            self.flow.value_mut(value).made_on = self.made_on.get(name).copied().unwrap_or(0);
            self.awaited.insert(name);
            self.bind(name, vec![value]);
            value
        });
        Operand { value, name: shortened(name), lanes, carrier: None }
    }

    /// The same bits as a named value, whose lanes change from one size to another.
    pub fn view(&mut self, name: &'a str, lanes: usize, sizes: Option<[usize; 2]>) -> Meaning<'a> {
        if let Some(constant) = self.constant(name) {
            return Meaning::Constant(
                sizes.map_or(constant.clone(), |[from, to]| constant.recast(lanes, from, to)),
            );
        }
        // Two views of one value are one source.
        if self.flow.setting.fuse && !self.flow.is_big_endian {
            let value = self.operand(name, lanes).value;
            let is_splat = self.flow.value(value).is_splat;
            self.flow.value_mut(value).name.get_or_insert_with(|| shortened(name));
            if !is_splat || sizes.is_none_or(|[from, to]| from == to) {
                self.permuted.insert(value);
            }
        }
        Meaning::View(name, None)
    }

    /// Whether a value is the result of a permutation.
    pub fn is_permuted(&self, name: &str) -> bool {
        self.find(name, None).is_some_and(|value| self.permuted.contains(&value))
    }

    /// A constant that is written in place.
    pub fn literal(&mut self, text: &str, constant: Constant, lanes: usize) -> Operand {
        let value = self.flow.define(Some(constant));
        Operand { value, name: shortened(text.trim()), lanes, carrier: None }
    }

    pub fn constant(&self, name: &str) -> Option<&Constant> {
        self.flow.value(self.find(name, None)?).constant.as_ref()
    }

    /// Passes over a type alias if one comes next, and gives the type that it stands for.
    pub fn alias(&self, input: &mut &str) -> Option<&'a str> {
        let (rest, name) = preceded(sign("!"), word).parse_peek(*input).ok()?;
        self.aliases.get(name).copied().inspect(|_| *input = rest)
    }

    /// `!name = type`
    fn define_alias(&mut self, input: &mut &'a str) -> Option<()> {
        let (mut rest, (_, name, _)) = ('!', word, sign("=")).parse_peek(*input).ok()?;
        let written = &rest[..rest.floor_char_boundary(MAX_ALIAS_BYTES)];
        let meant = self.alias(&mut rest).unwrap_or(written);
        // LLVM writes its metadata in the same way.
        if word.parse_peek(meant).is_ok_and(|(_, first)| first != "distinct") {
            self.aliases.insert(name, meant);
        }
        Some(())
    }

    fn find(&self, name: &str, result: Option<usize>) -> Option<ValueId> {
        if let Some(values) = self.names.get(name) {
            return values.get(result.unwrap_or(0)).copied();
        }
        let (group, result) = name.rsplit_once('#')?;
        self.names.get(group)?.get(result.parse::<usize>().ok()?).copied()
    }

    fn bind(&mut self, name: &'a str, values: Vec<ValueId>) {
        self.names.insert(name, values);
        if let Some(region) = self.regions.last_mut() {
            region.push(name);
        }
    }

    fn define(&mut self, name: &'a str, values: Vec<ValueId>) {
        self.bind(name, values);
        if self.awaited.remove(name) {
            self.escape(name);
        }
    }

    fn escape(&mut self, name: &'a str) {
        let values = self.names.get(name).cloned().or_else(|| Some(vec![self.find(name, None)?]));
        match values {
            Some(values) => values.into_iter().for_each(|value| self.flow.escape(value)),
            None => drop(self.awaited.insert(name)),
        }
    }

    fn close_region(&mut self) {
        for name in self.regions.pop().unwrap_or_default() {
            self.names.remove(name);
        }
    }

    /// Passes over a word, and notes the function that it may open.
    fn keyword(&mut self, input: &mut &'a str) {
        let keyword = word(input).unwrap_or_default();
        self.flow.is_big_endian |= says_big_endian(keyword, input);
        let name = match keyword {
            "sym_name" => preceded(sign("="), string).parse_next(input).ok(),
            "define" | "func" => function_name(input),
            word if word.ends_with(".func") || word.ends_with(".def") => function_name(input),
            _ => None,
        };
        if let Some(name) = name {
            self.flow.function = Some(shortened(name));
            (self.names, self.awaited, self.made_on) = Default::default();
            self.flow.block += 1;
            let line = input.lines().next().unwrap_or_default();
            let parameters =
                line.match_indices('%').filter_map(|(at, _)| value(&mut &line[at..]).ok());
            for (number, name) in parameters.take_while(|_| !line.contains(" = ")).enumerate() {
                let parameter = self.flow.define(None);
                self.flow.value_mut(parameter).parameter = Some(number);
                self.names.insert(name, vec![parameter]);
            }
        }
    }

    /// A permutation may leave its result without a name, as one that is pasted alone often does.
    /// It must fit its line, since no `=` marks where the next one starts.
    fn unnamed(&mut self, text: &'a str, line: usize, dialect: Dialect<'_, 'a>) {
        let mut input = text.lines().next().unwrap_or_default();
        let mut operation = word(&mut input).unwrap_or_default();
        // A label.
        if input.starts_with(':') {
            self.flow.block += 1;
            return;
        }
        let permutation = match dialect(&mut operation, &mut input, self) {
            Ok(Meaning::Permutation(permutation))
                if permutation.kind == crate::flow::Kind::Shuffle =>
            {
                Ok(permutation)
            }
            Ok(_) => return,
            Err(fault) => Err(fault.explain(operation, input)),
        };
        self.flow.push(line, None, permutation);
    }

    fn statement(&mut self, input: &mut &'a str, line: usize, dialect: Dialect<'_, 'a>) {
        let Ok(names) = result_names(input) else { return };
        if !eat(input, "=") {
            return names.into_iter().for_each(|name| self.escape(name));
        }
        let mut operation = opt(alt((string, word))).parse_next(input).ok().flatten().unwrap_or("");
        let mut rest = *input;
        let values = match dialect(&mut operation, &mut rest, self) {
            Ok(Meaning::Permutation(permutation)) => {
                *input = rest;
                let results = self.flow.push(line, Some(names.join(", ")), Ok(permutation));
                self.permuted.extend(&results);
                results
            }
            Ok(Meaning::Constant(constant)) => vec![self.flow.define(Some(constant))],
            Ok(Meaning::View(name, result)) => {
                let viewed = self.find(name, result).filter(|value| self.permuted.contains(value));
                viewed.inspect(|_| *input = rest).into_iter().collect()
            }
            Ok(Meaning::Splat) => {
                let splat = self.flow.define(None);
                (self.flow.value_mut(splat).is_splat, self.flow.value_mut(splat).made_on) =
                    (true, line);
                vec![splat]
            }
            Ok(Meaning::NotUnderstood) => {
                self.flow.miss();
                Vec::new()
            }
            Ok(Meaning::Other) => Vec::new(),
            Err(fault) => {
                self.flow.push(line, Some(names.join(", ")), Err(fault.explain(operation, rest)))
            }
        };
        match names[..] {
            [name] if !values.is_empty() => self.define(name, values),
            _ if names.len() == values.len() => {
                names.iter().zip(values).for_each(|(name, value)| self.define(name, vec![value]));
            }
            _ => {
                for name in names {
                    self.names.remove(name);
                    self.made_on.insert(name, line);
                }
            }
        }
    }
}

/// `%a, %b` or `%pair:2`.
fn result_names<'a>(input: &mut &'a str) -> Parsed<Vec<&'a str>> {
    let name = (value, opt((':', natural))).map(|(name, _)| name);
    separated(1.., name, sign(",")).parse_next(input)
}

/// The first symbol on the line that is not in brackets, as Loom's `target(@t)` is.
fn function_name<'a>(input: &mut &'a str) -> Option<&'a str> {
    let mut depth = 0;
    let at = input.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == '\n' || c == '%' && depth > 0 || c == '@' && depth == 0
    })?;
    *input = &input[at..];
    preceded('@', identifier).parse_next(input).ok()
}
