//! Turns a circuit and a claim into Z3 terms.

use std::collections::BTreeMap;

use lanewright_isa::{Node, Op, Value};
use z3::ast::{BV, Bool};

use crate::bits::{join, lane};
use crate::claim::{Claim, WantedLane};
use crate::{aarch64, aie};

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
        match &node.op {
            Op::Aarch64(instruction) => aarch64::execute(instruction, &args, self.claim.target),
            op => aie::execute(op, &args, self.claim.target),
        }
        .expect("every instruction of a well-formed circuit has a definition")
    }

    /// Makes `term` the value of the next node.
    pub fn define(&mut self, term: BV) {
        self.nodes.push(term);
    }

    pub fn value(&mut self, value: Value) -> BV {
        let claim = self.claim;
        let declare = |&input: &usize| {
            let each = claim.sources.registers_each;
            let bits = claim.byte_bits() * claim.target.register_bytes() as u32;
            BV::new_const(format!("src{}_{}", input / each, input % each), bits)
        };
        match value {
            Value::Input(input) => self.inputs.entry(input).or_insert_with_key(declare).clone(),
            Value::Node(node) => self.nodes[node].clone(),
        }
    }

    /// True for the inputs on which one of those lanes is wrong.
    pub fn differs(&mut self, outputs: &[Value], lanes: &[WantedLane]) -> Bool {
        let register_lanes = self.claim.register_lanes();
        let registers =
            lanes.chunk_by(|a, b| a.position / register_lanes == b.position / register_lanes);
        let wrong = registers.map(|lanes| {
            let (got, wanted): (Vec<BV>, Vec<BV>) =
                lanes.iter().map(|lane| (self.got(outputs, lane), self.wanted(lane))).unzip();
            join(&got).eq(join(&wanted)).not()
        });
        Bool::or(&wrong.collect::<Vec<_>>())
    }

    pub fn got(&mut self, outputs: &[Value], wanted: &WantedLane) -> BV {
        let register_lanes = self.claim.register_lanes();
        let register = self.value(outputs[wanted.position / register_lanes]);
        lane(&register, self.claim.lane_bits(), (wanted.position % register_lanes) as u32)
    }

    fn wanted(&mut self, wanted: &WantedLane) -> BV {
        let bits = self.claim.lane_bits();
        match wanted.source.map(|source| self.claim.locate(source)) {
            Some((input, place)) => lane(&self.value(Value::Input(input)), bits, place as u32),
            None => BV::from_u64(0, bits),
        }
    }
}
