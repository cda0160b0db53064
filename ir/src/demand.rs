//! Which bytes of each step reach a cared-for result byte.

use crate::{Byte, Circuit, Pick, Problem, Value};

impl Problem {
    /// For each node, the bytes that the result depends on, one bit each.
    pub fn demanded_bytes(&self, circuit: &Circuit) -> Vec<u64> {
        let whole = u64::MAX >> (64 - self.target().register_bytes());
        if self.run_time().is_some() {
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
                let read = if node.op.is_bytewise() { wanted } else { whole };
                node.args.iter().for_each(|&arg| demand(&mut demanded, arg, read));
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
}
