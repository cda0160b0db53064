//! Moves work from the slot of the permutes to that of `vunpack`, which issues beside them.

use lanewright_ir::{Circuit, Node, Objective, Pick, Problem};

use crate::aie::Instruction;

/// The circuit with unpacks for the permutes that they can replace, until the slots are level.
pub(super) fn beside_permutes(problem: &Problem, circuit: &Circuit) -> Option<Circuit> {
    let unpacks = [0, 1].map(|half| lanewright_ir::Op::from(Instruction::Unpack { bits: 8, half }));
    (problem.objective() == Objective::Throughput && problem.instructions().has(&unpacks[0]))
        .then_some(())?;
    let is_unpack = |node: &&Node| matches!(node.op.get(), Instruction::Unpack { .. });
    let mut room =
        (circuit.nodes.len() / 2).checked_sub(circuit.nodes.iter().filter(is_unpack).count())?;
    let (mut changed, target) = (circuit.clone(), problem.target());
    for (node, demanded) in changed.nodes.iter_mut().zip(problem.demanded_bytes(circuit)) {
        let (Instruction::Shuffle { into: None, .. }, Some(picks), 1..) =
            (node.op.get(), node.op.picks(target, node.args.len()), room)
        else {
            continue;
        };
        let read = |picks: &[Pick], args: &[lanewright_ir::Value], byte: usize| match picks[byte] {
            Pick::Operand { operand, byte } => Some((args[usize::from(operand)], byte)),
            _ => None,
        };
        let replacements = unpacks
            .iter()
            .flat_map(|op| node.args.iter().map(|&arg| Node { op: op.clone(), args: vec![arg] }));
        let does_the_same = |other: &Node| {
            let own = other.op.picks(target, 1).expect("it moves bytes");
            (0..64).all(|byte| {
                demanded >> byte & 1 == 0
                    || read(&own, &other.args, byte) == read(&picks, &node.args, byte)
            })
        };
        if let Some(unpack) = Vec::from_iter(replacements).into_iter().find(does_the_same) {
            (*node, room) = (unpack, room - 1);
        }
    }
    (changed != *circuit).then(|| problem.tidy(&changed))
}
