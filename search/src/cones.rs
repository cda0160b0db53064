//! Takes circuits apart by result, and puts them together again.

use lanewright_ir::{Circuit, Node, Value};

/// The steps that `output` depends on.
pub(crate) fn cone(circuit: &Circuit, output: Value) -> Circuit {
    let mut needed = vec![false; circuit.nodes.len()];
    let mut pending = vec![output];
    while let Some(value) = pending.pop() {
        if let Value::Node(node) = value
            && !std::mem::replace(&mut needed[node], true)
        {
            pending.extend(&circuit.nodes[node].args);
        }
    }
    let rename = |value| match value {
        Value::Node(node) => Value::Node(needed[..node].iter().filter(|&&kept| kept).count()),
        input => input,
    };
    let kept = circuit.nodes.iter().zip(&needed).filter(|(_, kept)| **kept);
    let nodes = kept.map(|(Node { op, args }, _)| Node {
        op: op.clone(),
        args: args.iter().copied().map(rename).collect(),
    });
    Circuit { nodes: nodes.collect(), outputs: vec![rename(output)] }
}

/// Adds the first `steps` of `part` to `whole`, less those that it has. If that is all of them,
/// gives the result of `part`.
pub(crate) fn append(whole: &mut Circuit, part: &Circuit, steps: usize) -> Option<Value> {
    let rename = |names: &[Value], value| match value {
        Value::Node(node) => names.get(node).copied(),
        input => Some(input),
    };
    let mut names = Vec::new();
    for Node { op, args } in part.nodes.iter().take(steps) {
        let args: Vec<Value> = args.iter().filter_map(|&arg| rename(&names, arg)).collect();
        let known = whole.nodes.iter().position(|node| node.op == *op && node.args == args);
        names.push(known.map_or_else(|| whole.push(op.clone(), args), Value::Node));
    }
    rename(&names, part.outputs[0])
}

/// The steps that the outputs reach, each after its operands, whatever order they were in.
pub(crate) fn reachable(circuit: &Circuit) -> Circuit {
    fn place(
        circuit: &Circuit,
        value: Value,
        ordered: &mut Circuit,
        names: &mut [Option<Value>],
    ) -> Value {
        let Value::Node(node) = value else { return value };
        names[node].unwrap_or_else(|| {
            let Node { op, args } = &circuit.nodes[node];
            let args = Vec::from_iter(args.iter().map(|&arg| place(circuit, arg, ordered, names)));
            *names[node].insert(ordered.push(op.clone(), args))
        })
    }
    let (mut ordered, mut names) = (Circuit::default(), vec![None; circuit.nodes.len()]);
    ordered.outputs = circuit
        .outputs
        .iter()
        .map(|&value| place(circuit, value, &mut ordered, &mut names))
        .collect();
    ordered
}
