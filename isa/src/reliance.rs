//! Which bytes of each step reach a cared-for result byte, and so what a circuit relies on.

use std::collections::BTreeSet;

use crate::aie::semantics;
use crate::{Byte, Carrier, Circuit, Op, Pick, Problem, Value};

impl Problem {
    /// For each node, the bytes that the result depends on, one bit each.
    pub fn demanded_bytes(&self, circuit: &Circuit) -> Vec<u64> {
        if self.run_time().is_some() {
            let whole = u64::MAX >> (64 - self.target().register_bytes());
            return vec![whole; circuit.nodes.len()];
        }
        let mut demanded = vec![0; circuit.nodes.len()];
        let demand = |demanded: &mut [u64], value: Value, bytes: u64| {
            if let Value::Node(node) = value {
                demanded[node] |= bytes;
            }
        };
        for (bytes, &output) in self.results().zip(&circuit.outputs) {
            let cared =
                bytes.iter().rev().fold(0, |bits, &byte| bits << 1 | u64::from(byte != Byte::Any));
            demand(&mut demanded, output, cared);
        }
        for (index, node) in circuit.nodes.iter().enumerate().rev() {
            let wanted = demanded[index];
            let Some(picks) = node.op.picks(self.target(), node.args.len()) else {
                node.args.iter().for_each(|&arg| demand(&mut demanded, arg, wanted));
                continue;
            };
            for (_, pick) in picks.into_iter().enumerate().filter(|(at, _)| wanted >> at & 1 == 1) {
                if let Pick::Operand { operand, byte } = pick {
                    demand(&mut demanded, node.args[usize::from(operand)], 1 << byte);
                }
            }
        }
        demanded
    }

    /// The behaviour, unconfirmed on hardware, that the circuit's result depends on, in words.
    pub fn unconfirmed(&self, circuit: &Circuit) -> Vec<String> {
        let mut reasons = BTreeSet::new();
        for (node, demanded) in circuit.nodes.iter().zip(self.demanded_bytes(circuit)) {
            let doubt = semantics::unconfirmed(&node.op, self.target());
            reasons
                .extend(doubt.filter(|(bytes, _)| bytes & demanded != 0).map(|(_, reason)| reason));
        }
        // Signed and unsigned compares agree unless a top bit can be set.
        let ops = || circuit.nodes.iter().map(|node| &node.op);
        let top_bits = self.source_carrier != Carrier::Predicate
            || ops().any(|op| matches!(op, Op::Splat { value, .. } if value & 0x8080_8080 != 0));
        if top_bits && ops().any(|op| *op == Op::LessThan {}) {
            reasons
                .insert("less_than is unsigned only while the sign control register is 0".into());
        }
        reasons.into_iter().collect()
    }
}
