//! Circuits that take no search to find.

use std::collections::BTreeMap;

use crate::{Byte, Carrier, Circuit, Problem, Value};

impl Problem {
    /// A circuit in the instruction set that takes no search to find, if there is one.
    pub fn constructed(&self) -> Option<Circuit> {
        crate::checkpoint();

        let usable = |circuit: &Circuit| circuit.nodes.iter().all(|n| self.instructions.has(&n.op));
        let mut baselines = [8, 4, 2, 1].into_iter().filter_map(|bytes| self.baseline(bytes));
        self.selected().or_else(|| baselines.find(usable))
    }

    /// One select for each result register, if each keeps the bytes of two sources in place.
    pub fn selected(&self) -> Option<Circuit> {
        if (self.source_carrier, self.result_carrier) != (Carrier::Vector, Carrier::Vector) {
            return None;
        }
        let mut circuit = Circuit::default();
        for bytes in self.results() {
            let mut taken: BTreeMap<usize, u64> = BTreeMap::new();
            for (place, &byte) in bytes.iter().enumerate().filter(|(_, byte)| **byte != Byte::Any) {
                let Byte::Source(index) = byte else { return None };
                (index as usize % bytes.len() == place).then_some(())?;
                *taken.entry(index as usize / bytes.len()).or_default() |= 1 << place;
            }
            let [(a, first), (b, second)] = Vec::from_iter(taken)[..] else { return None };
            let select = self.instructions.select(first, second)?;
            let output = circuit.push(select, [a, b].map(Value::Input));
            circuit.outputs.push(output);
        }
        Some(circuit)
    }
}
