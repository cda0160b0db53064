//! What a solver must prove for a replay to count as a proof.

use std::collections::{HashMap, HashSet};

use crate::{Byte, Carrier, Circuit, Node, Pick, Problem, Value};

/// Instructions that go to the solver in one query.
const BATCH: usize = 32;

impl Problem {
    /// Problems and their circuits, which together say that each distinct instruction of
    /// `circuit` moves the bytes that [`replay`](Self::replay) takes it to move. `None` if some
    /// instruction does more than move bytes.
    pub fn lemmas(&self, circuit: &Circuit) -> Option<impl Iterator<Item = (Self, Circuit)>> {
        let mut seen = HashSet::new();
        let mut kinds: Vec<Vec<&Node>> = Vec::new();
        let mut numbers = HashMap::new();
        for node in circuit.nodes.iter().filter(|node| seen.insert((&node.op, node.args.len()))) {
            self.moved_bytes(node)?;
            let kind = *numbers.entry(carriers(node)?).or_insert(kinds.len());
            kinds.resize(kinds.len().max(kind + 1), Vec::new());
            kinds[kind].push(node);
        }
        let batches = kinds.iter().flat_map(|nodes| nodes.chunks(BATCH)).map(<[_]>::to_vec);
        Some(Vec::from_iter(batches).into_iter().map(|nodes| self.lemma(&nodes)))
    }

    fn moved_bytes(&self, node: &Node) -> Option<Vec<Byte>> {
        let width = self.target().register_bytes() as u32;
        let byte = |pick| match pick {
            Pick::Operand { operand, byte } => {
                Some(Byte::Source(u32::from(operand) * width + u32::from(byte)))
            }
            Pick::Constant(value) => (value == 0).then_some(Byte::Zero),
            Pick::Unknown => Some(Byte::Any),
        };
        node.op.picks(self.target(), node.args.len())?.into_iter().map(byte).collect()
    }

    fn lemma(&self, nodes: &[&Node]) -> (Self, Circuit) {
        const CHECKED: &str = "`lemmas` has checked each instruction";
        let (source_carrier, result_carrier) = carriers(nodes[0]).expect(CHECKED);
        let mut circuit = Circuit::default();
        for node in nodes {
            let operands = Vec::from_iter((0..node.args.len()).map(Value::Input));
            let output = circuit.push(node.op.clone(), operands);
            circuit.outputs.push(output);
        }
        let problem = Self {
            instructions: self.instructions.clone(),
            source_carrier,
            result_carrier,
            source_registers: nodes.iter().map(|node| node.args.len()).fold(1, usize::max),
            bytes: nodes.iter().flat_map(|node| self.moved_bytes(node).expect(CHECKED)).collect(),
            objective: self.objective,
            limits: self.limits,
            longer: Vec::new(),
            run_time: None,
        };
        (problem, circuit)
    }
}

/// The carrier of an instruction's operands and that of its result, if both hold bytes.
fn carriers(node: &Node) -> Option<(Carrier, Carrier)> {
    let operands = node.op.operand_carriers(node.args.len());
    let (from, to) = (*operands.first().unwrap_or(&Carrier::Vector), node.op.result_carrier());
    (to != Carrier::Predicate && !operands.contains(&Carrier::Predicate)).then_some((from, to))
}
