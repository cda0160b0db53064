//! Sources on two carriers. Such a problem is solved as if all were on the one that is not the
//! vector, and then the conversions that it does not need are dropped.

use crate::{Carrier, Circuit, Moves, Problem, Value};

impl Problem {
    /// The problem with every source on `source_carrier`, unless that is so already.
    pub fn unmixed(&self) -> Option<Self> {
        (!self.vector_sources.is_empty())
            .then(|| Self { vector_sources: Vec::new(), ..self.clone() })
    }

    /// A circuit for the [`unmixed`](Self::unmixed) problem, as one for this.
    pub fn mixed(&self, circuit: &Circuit) -> Option<Circuit> {
        let is_vector = |value: &Value| matches!(value, Value::Input(input) if self.vector_sources.contains(input));
        let (mut mixed, mut values) = (Circuit::default(), Vec::new());
        let renamed = |values: &[Value], value: Value| {
            if let Value::Node(node) = value { values[node] } else { value }
        };
        for node in &circuit.nodes {
            // Only a conversion reads another carrier.
            values.push(match node.args[..] {
                [source] if is_vector(&source) => source,
                _ => mixed.push(
                    node.op.clone(),
                    Vec::from_iter(node.args.iter().map(|&arg| renamed(&values, arg))),
                ),
            });
        }
        for output in &circuit.outputs {
            let mut value = renamed(&values, *output);
            if is_vector(output) {
                let moves = self.target().interface::<dyn Moves>();
                value = mixed.push(
                    moves.conversion(&self.instructions, Carrier::Vector, self.source_carrier)?.op,
                    [value],
                );
            }
            mixed.outputs.push(value);
        }
        Some(mixed)
    }
}
