//! Turns a circuit and a claim into Z3 terms.

use std::collections::{BTreeMap, HashSet};

use lanewright_ir::{Circuit, Node, Op, Target, Value};
use z3::ast::{BV, Bool};

use crate::NotProven;
use crate::bits::{field, join};
use crate::claim::{Claim, WantedLane};
use crate::solver::Session;

/// A family's instructions as terms, written apart from the byte maps that the search uses.
pub trait Definitions: Sync {
    /// The result of a well-formed instruction whose run-time amount has that value.
    fn define(&self, op: &Op, args: &[BV], amount: u32, target: Target) -> Option<BV>;
}

pub(crate) fn definition(op: &Op, args: &[BV], amount: u32, target: Target) -> BV {
    let term = target.interface::<dyn Definitions>().define(op, args, amount, target);
    term.expect("every instruction of a well-formed circuit has a definition")
}

/// What the scalar instructions before `op` leave in their register, or 0 if it has none.
pub(crate) fn amount(op: &Op, arguments: &[i32]) -> u32 {
    let Some(amount) = op.amount() else { return 0 };
    let shifted = arguments[amount.position()] << amount.times.trailing_zeros();
    (shifted.wrapping_add(amount.plus.into()) & amount.mask.map_or(-1, i32::from)).cast_unsigned()
}

pub(crate) struct Encoding<'a> {
    pub claim: &'a Claim,
    /// The source registers that have been read, each wholly free.
    pub inputs: BTreeMap<usize, BV>,
    nodes: Vec<BV>,
}

impl<'a> Encoding<'a> {
    pub fn new(claim: &'a Claim) -> Self {
        Self { claim, inputs: BTreeMap::new(), nodes: Vec::new() }
    }

    /// The term for a well-formed node whose operands are all defined.
    pub fn execute(&mut self, node: &Node) -> BV {
        let args: Vec<BV> = node.args.iter().map(|&arg| self.value(arg)).collect();
        let Claim { target, arguments, .. } = self.claim;
        definition(&node.op, &args, amount(&node.op, arguments), *target)
    }

    /// Defines the steps that `outputs` depend on, and gives the others a placeholder.
    pub fn run(
        &mut self,
        circuit: &Circuit,
        outputs: &[Value],
        session: &Session,
    ) -> Result<(), NotProven> {
        let mut needed = HashSet::<Value>::from_iter(outputs.iter().copied());
        for (index, node) in circuit.nodes.iter().enumerate().rev() {
            if needed.contains(&Value::Node(index)) {
                needed.extend(&node.args);
            }
        }
        let placeholder = BV::from_u64(0, 1);
        for (index, node) in circuit.nodes.iter().enumerate() {
            session.time_left()?;
            let term = needed.contains(&Value::Node(index)).then(|| self.execute(node));
            self.define(term.unwrap_or_else(|| placeholder.clone()));
        }
        Ok(())
    }

    /// Makes `term` the value of the next node.
    pub fn define(&mut self, term: BV) {
        self.nodes.push(term);
    }

    pub fn value(&mut self, value: Value) -> BV {
        let claim = self.claim;
        let declare = |&input: &usize| {
            let (source, register) = claim.sources.registers.locate(input);
            let bits = claim.byte_bits() * claim.target.register_bytes() as u32;
            BV::new_const(format!("src{source}_{register}"), bits)
        };
        match value {
            Value::Input(input) => self.inputs.entry(input).or_insert_with_key(declare).clone(),
            Value::Node(node) => self.nodes[node].clone(),
        }
    }

    /// True for the inputs on which one of those lanes is wrong.
    pub fn differs(&mut self, outputs: &[Value], lanes: &[WantedLane]) -> Bool {
        let (claim, register_lanes) = (self.claim, self.claim.register_lanes());
        let registers =
            lanes.chunk_by(|a, b| a.position / register_lanes == b.position / register_lanes);
        let wrong = registers.map(|lanes| {
            let got = lanes.chunk_by(|a, b| a.position + 1 == b.position);
            let got: Vec<BV> = got.map(|run| self.got(outputs, run)).collect();
            let wanted = lanes.chunk_by(|a, b| claim.place(b) == claim.place(a).map(next_lane));
            let wanted: Vec<BV> = wanted.map(|run| self.wanted(run)).collect();
            join(&got).eq(join(&wanted)).not()
        });
        Bool::or(&wrong.collect::<Vec<_>>())
    }

    /// What neighbouring lanes of one result register hold.
    pub fn got(&mut self, outputs: &[Value], run: &[WantedLane]) -> BV {
        let (position, register_lanes) = (run[0].position, self.claim.register_lanes());
        self.span(outputs[position / register_lanes], position % register_lanes, run.len())
    }

    /// What is wanted of lanes that are all zero, or that are neighbours in one source register.
    fn wanted(&mut self, run: &[WantedLane]) -> BV {
        match self.claim.place(&run[0]) {
            Some((input, place)) => self.span(Value::Input(input), place, run.len()),
            None => BV::from_u64(0, self.claim.lane_bits() * run.len() as u32),
        }
    }

    pub fn span(&mut self, register: Value, first_lane: usize, lanes: usize) -> BV {
        let bits = self.claim.lane_bits();
        field(&self.value(register), first_lane as u32 * bits, lanes as u32 * bits)
    }
}

fn next_lane((input, place): (usize, usize)) -> (usize, usize) {
    (input, place + 1)
}
