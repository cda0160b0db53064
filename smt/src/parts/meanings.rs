//! What each byte of an instruction's result is, as Z3 works it out from the definition.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use lanewright_ir::{Op, Target};
use z3::ast::{Ast, BV, Dynamic};
use z3::{AstKind, FuncDecl, Sort};

use crate::bits::{join, lanes};
use crate::encode::definition;

/// An instruction, and what is known of its operands before any data is.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Call<'a> {
    pub op: &'a Op,
    /// The value of the instruction's run-time amount.
    pub amount: u32,
    pub operands: Vec<Operand>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Operand {
    /// In each byte: 1 for a predicate, else 8.
    pub bits: u32,
    pub constant: Option<Vec<u8>>,
}

/// An instruction's result, for all values of its operands.
pub(super) struct Meaning {
    pub bits: u32,
    pub bytes: Vec<ResultByte>,
}

pub(super) enum ResultByte {
    Copied(Origin),
    Constant(u8),
    /// One of the [`Meanings::functions`], and its arguments.
    Computed(usize, Vec<Origin>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Operand {
        operand: u16,
        byte: u16,
    },
    /// Nothing may be assumed of these bits.
    Unknown,
}

/// One byte as a term over others.
pub(super) struct Function {
    pub parameters: Vec<BV>,
    /// Which parameters are tested, as an index is, and not only passed on.
    pub steers: Vec<bool>,
    pub body: BV,
}

/// Asks Z3 about each distinct call once.
pub(super) struct Meanings<'a> {
    target: Target,
    known: HashMap<Call<'a>, Rc<Meaning>>,
    /// A register of free bytes for each operand number and byte width.
    registers: HashMap<(u16, u32), BV>,
    origins: HashMap<BV, Origin>,
    pub functions: Vec<Function>,
    numbers: HashMap<BV, usize>,
    lookups: HashMap<(usize, usize), usize>,
}

impl<'a> Meanings<'a> {
    pub fn new(target: Target) -> Self {
        let (known, registers, origins, functions, numbers, lookups) = Default::default();
        Self { target, known, registers, origins, functions, numbers, lookups }
    }

    pub fn of(&mut self, call: Call<'a>) -> Rc<Meaning> {
        if let Some(known) = self.known.get(&call) {
            return known.clone();
        }
        let operands = (0..).zip(&call.operands).map(|(at, operand)| self.register(at, operand));
        let result = definition(call.op, &Vec::from_iter(operands), call.amount, self.target);
        let bits = result.get_size() / self.target.register_bytes() as u32;
        let bytes = simplified(&lanes(&result, bits)).iter().map(|byte| self.read(byte)).collect();
        self.known.entry(call).or_insert(Rc::new(Meaning { bits, bytes })).clone()
    }

    /// The definition of a gather, for one byte: a function of an index's bytes, and then of that
    /// byte of each lane of the table.
    pub fn lookup(&mut self, index_bytes: usize, table_lanes: usize) -> usize {
        *self.lookups.entry((index_bytes, table_lanes)).or_insert_with(|| {
            let each = 0..index_bytes + table_lanes;
            let parameters = Vec::from_iter(each.clone().map(|at| parameter(at, 8)));
            let (index, table) = parameters.split_at(index_bytes);
            let body = crate::bits::pick(&join(index), table);
            let steers = each.map(|at| at < index_bytes).collect();
            self.functions.push(Function { parameters, steers, body });
            self.functions.len() - 1
        })
    }

    /// The functions that give a byte's low half and its high half.
    pub fn nibbles(&mut self) -> [usize; 2] {
        crate::bits::nibbles(&parameter(0, 8)).map(|body| {
            self.functions.push(Function {
                parameters: vec![parameter(0, 8)],
                steers: vec![false],
                body,
            });
            self.functions.len() - 1
        })
    }

    fn register(&mut self, operand: u16, Operand { bits, constant }: &Operand) -> BV {
        if let Some(bytes) = constant {
            return join(&Vec::from_iter(bytes.iter().map(|&it| BV::from_u64(it.into(), *bits))));
        }
        let free = || {
            let variable = |byte| {
                let variable = BV::new_const(format!("operand{operand}_{byte}_{bits}"), *bits);
                self.origins.insert(variable.clone(), Origin::Operand { operand, byte });
                variable
            };
            join(&Vec::from_iter((0..self.target.register_bytes() as u16).map(variable)))
        };
        self.registers.entry((operand, *bits)).or_insert_with(free).clone()
    }

    fn read(&mut self, byte: &BV) -> ResultByte {
        if let Some(&origin) = self.origins.get(byte) {
            return ResultByte::Copied(origin);
        }
        if let Some(value) = byte.as_u64() {
            return ResultByte::Constant(value as u8);
        }
        // Numbering the variables in order makes one function of every lane that does the same.
        let variables = variables(byte).into_iter().enumerate().map(|(at, (variable, steers))| {
            let origin = self.origins.get(&variable).copied().unwrap_or(Origin::Unknown);
            ((origin, at), (variable, steers))
        });
        let variables = BTreeMap::from_iter(variables);
        let origins = Vec::from_iter(variables.keys().map(|&(origin, _)| origin));
        if origins.iter().all(|&origin| origin == Origin::Unknown) {
            return ResultByte::Copied(Origin::Unknown);
        }
        let (variables, steers): (Vec<BV>, Vec<bool>) = variables.into_values().unzip();
        let parameters = variables.iter().enumerate().map(|(at, it)| parameter(at, it.get_size()));
        let parameters = Vec::from_iter(parameters);
        let body = byte.substitute(&Vec::from_iter(variables.iter().zip(&parameters))).simplify();
        let key = parameters.iter().fold(body.clone(), |key, parameter| key.concat(parameter));
        let number = *self.numbers.entry(key).or_insert_with(|| {
            self.functions.push(Function { parameters, steers, body });
            self.functions.len() - 1
        });
        ResultByte::Computed(number, origins)
    }
}

fn parameter(position: usize, bits: u32) -> BV {
    BV::new_const(format!("parameter{position}_{bits}"), bits)
}

/// The variables of a term, and whether each occurs in a condition.
fn variables(term: &BV) -> Vec<(BV, bool)> {
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    let mut pending = vec![(Dynamic::from_ast(term), false)];
    while let Some((part, in_condition)) = pending.pop() {
        if !seen.insert((part.clone(), in_condition)) {
            continue;
        }
        let (word, children) = (part.as_bv(), part.children());
        let is_variable = children.is_empty() && part.kind() != AstKind::Numeral;
        if is_variable && !seen.contains(&(part, !in_condition)) {
            found.extend(word.clone());
        }
        pending.extend(children.into_iter().map(|child| (child, in_condition || word.is_none())));
    }
    let steers = |variable: &BV| seen.contains(&(Dynamic::from_ast(variable), true));
    found.iter().map(|variable| (variable.clone(), steers(variable))).collect()
}

/// As arguments of one function, terms are simplified in one pass over the parts that they share.
fn simplified(terms: &[BV]) -> Vec<BV> {
    let list = FuncDecl::new("list", &vec![&terms[0].get_sort(); terms.len()], &Sort::bool());
    let arguments = Vec::from_iter(terms.iter().map(|term| term as &dyn Ast));
    let parts = list.apply(&arguments).simplify().children();
    assert_eq!(parts.len(), terms.len(), "an uninterpreted function keeps its arguments");
    parts.iter().map(|part| part.as_bv().expect("a word stays one")).collect()
}
