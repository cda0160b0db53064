//! NEON masks that `movi` makes with no load.
//!
//! A `movi` counts as an op where a load does not, so the objectives for loops keep the load.

use std::collections::BTreeSet;

use lanewright_ir::{Circuit, Node, Objective, SelectMask, Value};

use crate::aarch64::{Form, Instruction};

/// Where the masks of selects come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Masks {
    Loaded,
    /// From `movi`, if it can make them.
    Immediate,
}

impl Masks {
    pub fn under(objective: Objective) -> Self {
        match objective {
            Objective::Ops | Objective::Throughput => Self::Loaded,
            Objective::Bytes | Objective::InlineCycles => Self::Immediate,
        }
    }

    /// The bytes that `movi` must set in each half of the register.
    pub fn immediate(self, mask: SelectMask, form: Form) -> Option<u8> {
        let [low, high, ..] = mask.0.to_le_bytes();
        (self == Self::Immediate && (form == Form::Half || low == high)).then_some(low)
    }

    /// Each node as it is carried out. A select between zeros and a value, by an immediate, is an
    /// `and` with that immediate, and zeros that served only such selects are not made.
    pub fn steps(self, circuit: &Circuit) -> Vec<Option<Node>> {
        let is_zero = |&value: &Value| {
            matches!(value, Value::Node(node)
                if matches!(circuit.nodes[node].op.get(), Instruction::Zero { .. }))
        };
        let mut spared = BTreeSet::new();
        let mut fused = |node: &Node| {
            let &Instruction::Bsl { mask, form } = node.op.get() else { return None };
            let (second, zero) = (self.immediate(mask, form)?, node.args.iter().position(is_zero)?);
            let keep = if zero == 0 { second } else { !second };
            spared.insert(node.args[zero]);
            let op = Instruction::And { bits: 64, keep, form }.into();
            Some(Node { op, args: vec![node.args[1 - zero]] })
        };
        let nodes = circuit.nodes.iter().map(|node| fused(node).unwrap_or_else(|| node.clone()));
        let nodes = Vec::from_iter(nodes);
        for read in nodes.iter().flat_map(|node| &node.args).chain(&circuit.outputs) {
            spared.remove(read);
        }
        let made = |(index, node)| (!spared.contains(&Value::Node(index))).then_some(node);
        nodes.into_iter().enumerate().map(made).collect()
    }
}
