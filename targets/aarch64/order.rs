//! An order of steps that spares copies: a register is overwritten only after its last reader.

use lanewright_ir::{Circuit, Target, Value};

use super::Instruction;

/// The time taken grows with the cube of the length, and copies matter less in a long program.
const MAX_OPS: usize = 64;

/// It assumes that source i arrives in the register in which result i leaves.
pub(super) fn sparing_copies(target: Target, circuit: &Circuit) -> Option<Vec<usize>> {
    let nodes = Some(&circuit.nodes).filter(|nodes| nodes.len() <= MAX_OPS)?;
    let overwritten = |node: usize| {
        let in_place = nodes[node].op.get::<Instruction>().overwrites_first(target);
        let result = circuit.outputs.iter().position(|&output| output == Value::Node(node));
        [in_place.then(|| nodes[node].args[0]), result.map(Value::Input)].into_iter().flatten()
    };
    let (mut pending, mut order) = (Vec::from_iter(0..nodes.len()), Vec::new());
    while !pending.is_empty() {
        let is_due = |node: usize| {
            let waits_for = |other: usize| {
                nodes[node].args.contains(&Value::Node(other))
                    || overwritten(node).any(|value| nodes[other].args.contains(&value))
            };
            !pending.iter().any(|&other| other != node && waits_for(other))
        };
        order.push(pending.remove(pending.iter().position(|&node| is_due(node)).unwrap_or(0)));
    }
    Some(order)
}
