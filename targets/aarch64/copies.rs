//! The register copies that overwritten operands and a lookup's consecutive tables cost, and an
//! order of steps that spares them.

use std::collections::{BTreeMap, BTreeSet};

use lanewright_ir::{Circuit, Target, Value};

use super::instruction::Instruction;
use super::is_sve;
use super::row::{Row, Tie};

/// The last step that reads each value. Results outlast them all.
pub(super) struct Lifetimes(BTreeMap<Value, usize>);

impl Lifetimes {
    pub fn new(circuit: &Circuit) -> Self {
        let steps = circuit.nodes.iter().enumerate();
        let reads = steps.flat_map(|(step, node)| node.args.iter().map(move |&arg| (arg, step)));
        Self(reads.chain(circuit.outputs.iter().map(|&value| (value, usize::MAX))).collect())
    }

    /// An encoding of that step which overwrites nothing that is needed later, if it has one.
    pub fn sparing(&self, step: usize, row: &Row, args: &[Value]) -> Option<(Tie, &'static str)> {
        row.encodings().find(|&(tie, _)| match tie {
            Tie::Free => true,
            Tie::Operand(operand) => self.0[&args[operand]] == step,
            Tie::Constant | Tie::Pair => false,
        })
    }
}

/// The copies in a loop, whose sources and results may be in whichever registers suit it.
pub(super) fn in_a_loop(target: Target, circuit: &Circuit) -> usize {
    let lifetimes = Lifetimes::new(circuit);
    let (mut next, mut placed) = (BTreeMap::new(), BTreeSet::new());
    let mut are_neighbours = |low: Value, high: Value| {
        if low < high && !next.contains_key(&low) && placed.insert(high) {
            next.insert(low, high);
        }
        next.get(&low) == Some(&high)
    };
    let mut copies = 0;
    for (step, node) in circuit.nodes.iter().enumerate() {
        let (row, args) = (node.op.get::<Instruction>().row(is_sve(target)), &node.args);
        let is_spared = lifetimes.sparing(step, &row, args).is_some()
            || row.encodings().any(|(tie, _)| tie == Tie::Pair) && are_neighbours(args[0], args[1]);
        let mut tables = args[row.table_operands()].to_vec();
        tables.sort_unstable();
        let strays = tables.windows(2).filter(|pair| !are_neighbours(pair[0], pair[1])).count();
        copies += usize::from(!is_spared) + strays;
    }
    copies
}

/// The time taken grows with the cube of the length, and copies matter less in a long program.
const MAX_OPS: usize = 64;

/// An order in which a register is overwritten only after its last reader. It assumes that source
/// i arrives in the register in which result i leaves.
pub(super) fn sparing_copies(target: Target, circuit: &Circuit) -> Option<Vec<usize>> {
    let nodes = Some(&circuit.nodes).filter(|nodes| nodes.len() <= MAX_OPS)?;
    let overwritten = |node: usize| {
        let in_place = nodes[node].op.get::<Instruction>().row(is_sve(target)).tie != Tie::Free;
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
