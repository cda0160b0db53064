//! Proves a program by its parts, so that Z3's work grows with what differs in the program, and
//! not with its length or with the values of its parameters.
//!
//! 1. Z3 reduces the definition of each distinct instruction to one term for each result byte.
//! 2. The circuit runs on symbolic bytes, by substituting into those terms. Nothing is sampled.
//! 3. A lane that ends with the very bytes that it should hold is right. For any other lane Z3
//!    decides whether the two terms are always equal, once for all lanes that differ only in names.

mod meanings;
mod terms;

use std::collections::HashMap;

use lanewright_ir::{Circuit, Gathered, Lane, Target, Value};

use crate::NotProven;
use crate::claim::Claim;
use crate::encode::amount;
use crate::solver::Session;
use meanings::{Call, Meanings, Operand, Origin, ResultByte};
use terms::{Equation, Term, Terms};

/// Keeps what Z3 has said from one claim about a circuit to the next.
pub(crate) struct Prover<'a> {
    session: &'a Session,
    circuit: &'a Circuit,
    meanings: Meanings<'a>,
    verdicts: HashMap<Equation, bool>,
}

/// The bytes of every register after a run.
struct Registers {
    width: usize,
    source_bits: u32,
    /// For each step: the bits in a byte, and the bytes.
    steps: Vec<(u32, Vec<Term>)>,
}

impl Registers {
    fn byte(&self, value: Value, byte: usize) -> Term {
        match value {
            Value::Input(input) => Term::Free((input * self.width + byte) as u32),
            Value::Node(node) => self.steps[node].1[byte],
        }
    }

    fn operand(&self, value: Value) -> Operand {
        let Value::Node(node) = value else {
            return Operand { bits: self.source_bits, constant: None };
        };
        let (bits, bytes) = &self.steps[node];
        let constant = |term: &Term| if let Term::Constant(it) = *term { Some(it) } else { None };
        Operand { bits: *bits, constant: bytes.iter().map(constant).collect() }
    }
}

impl<'a> Prover<'a> {
    pub fn new(session: &'a Session, target: Target, circuit: &'a Circuit) -> Self {
        Self { session, circuit, meanings: Meanings::new(target), verdicts: HashMap::new() }
    }

    /// The position of the claim's first lane that is wrong for some input. The claim's lanes past
    /// the sources' are those of `gathers`.
    pub fn wrong_lane(
        &mut self,
        claim: &Claim,
        gathers: &[Gathered],
    ) -> Result<Option<usize>, NotProven> {
        let (width, size) = (claim.target.register_bytes(), claim.lane_bytes);
        let mut terms = Terms::new(claim.sources.registers.total() * width);
        let registers = self.run(claim, &mut terms)?;

        let fixed = claim.source_lanes.total();
        let wanted = |gathered: &[Term], lane: Option<usize>, byte: usize| match lane {
            None => Term::Constant(0),
            Some(lane) if lane >= fixed => gathered[(lane - fixed) * size + byte],
            Some(lane) => {
                let (input, place) = claim.locate(lane);
                registers.byte(Value::Input(input), place * size + byte)
            }
        };
        let number = |lane: &Lane| usize::try_from(lane.number()).ok();
        let mut gathered = Vec::new();
        for Gathered { table, indices, is_nibbles } in gathers {
            if *is_nibbles {
                let halves = self.meanings.nibbles();
                for (lane, half) in table.iter().flat_map(|lane| halves.map(|half| (lane, half))) {
                    gathered.push(terms.apply(half, vec![wanted(&gathered, number(lane), 0)]));
                }
                continue;
            }
            let lookup = self.meanings.lookup(size, table.len());
            for (index, byte) in indices.iter().flat_map(|it| (0..size).map(move |at| (it, at))) {
                let index = (0..size).map(|byte| wanted(&gathered, number(index), byte));
                let table = table.iter().map(|lane| wanted(&gathered, number(lane), byte));
                gathered.push(terms.apply(lookup, index.chain(table).collect()));
            }
        }

        let mut sides = Vec::new();
        for (position, lane) in claim.lanes.iter().enumerate() {
            let first = lane.position * size;
            let output = self.circuit.outputs[first / width];
            sides.clear();
            sides.extend((0..size).map(|byte| registers.byte(output, first % width + byte)));
            sides.extend((0..size).map(|byte| wanted(&gathered, lane.source, byte)));
            let mut holds = |apart| {
                let equation = terms.equation(&sides, &self.meanings.functions, apart);
                self.holds(equation, claim.byte_bits())
            };
            let is_gathered = lane.source.is_some_and(|source| source >= fixed);
            if !(sides[..size] == sides[size..] || is_gathered && holds(true)? || holds(false)?) {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    fn run(&mut self, claim: &Claim, terms: &mut Terms) -> Result<Registers, NotProven> {
        let (width, source_bits) = (claim.target.register_bytes(), claim.byte_bits());
        let mut registers = Registers { width, source_bits, steps: Vec::new() };
        for node in &self.circuit.nodes {
            self.session.time_left()?;
            let operands = node.args.iter().map(|&arg| registers.operand(arg)).collect();
            let call = Call { op: &node.op, amount: amount(&node.op, &claim.arguments), operands };
            let meaning = self.meanings.of(call);
            let read = |terms: &mut Terms, origin| match origin {
                Origin::Operand { operand, byte } => {
                    registers.byte(node.args[usize::from(operand)], byte.into())
                }
                Origin::Unknown => terms.fresh(),
            };
            let bytes = meaning.bytes.iter().map(|byte| match byte {
                ResultByte::Copied(origin) => read(terms, *origin),
                ResultByte::Constant(value) => Term::Constant(*value),
                ResultByte::Computed(function, origins) => {
                    let arguments = origins.iter().map(|&origin| read(terms, origin)).collect();
                    terms.apply(*function, arguments)
                }
            });
            registers.steps.push((meaning.bits, bytes.collect()));
        }
        Ok(registers)
    }

    fn holds(&mut self, equation: Equation, bits: u32) -> Result<bool, NotProven> {
        self.session.time_left()?;
        if let Some(&verdict) = self.verdicts.get(&equation) {
            return Ok(verdict);
        }
        let fails = equation.fails(&self.meanings.functions, bits, self.session)?;
        let verdict = !self.session.is_possible(&fails)?;
        self.verdicts.insert(equation, verdict);
        Ok(verdict)
    }
}
