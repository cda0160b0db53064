//! The cheapest way found to write a circuit: its constants, then the order of its steps.

use std::collections::HashMap;

use super::order::Graph;
use super::{Cost, model};
use crate::{Circuit, Node, Problem, Value};

impl Problem {
    /// A circuit with the same result that ranks no worse, and its cost; `None` if no order found
    /// keeps to the register limits.
    ///
    /// It drops dead and repeated steps, spends don't-care bytes on cheap constants, and orders the
    /// steps for few idle cycles and few live registers.
    pub fn polish(&self, circuit: &Circuit) -> Option<(Circuit, Cost)> {
        let own = self.polish_greedily(circuit);
        // Greedy choices by another measure can miss the spelling that `ops` would be given.
        let plain = self.by_ops().and_then(|plain| plain.polish_greedily(circuit));
        own.into_iter().chain(plain).min_by_key(|(_, cost)| cost.rank(self.objective))
    }

    fn polish_greedily(&self, circuit: &Circuit) -> Option<(Circuit, Cost)> {
        let model = model(self.target());
        let mut best = Best::new(self, circuit);
        let tidy = without_repeats(circuit);
        let respelt = model.cheaper_constants(self, &tidy);
        best.consider(std::iter::once(tidy).chain(respelt));

        let unordered = best.circuit.clone();
        let graph = Graph::new(self, &unordered);
        let orders = graph.orders(|producer, op| model.waits(self.target(), producer, op));
        best.consider(orders.iter().map(|order| reordered(&unordered, order)));
        let own = model.own_order(self.target(), &best.circuit);
        best.consider(own.map(|order| reordered(&best.circuit, &order)));
        if let Some(limit) = self.limits.vector_registers
            && best.cost.vector_registers > limit
        {
            best.consider(graph.order_within(limit).map(|order| reordered(&unordered, &order)));
        }
        best.cost.within(self.limits).then_some((best.circuit, best.cost))
    }

    /// The circuit without its dead and repeated steps.
    pub fn tidy(&self, circuit: &Circuit) -> Circuit {
        let merged = without_repeats(circuit);
        reordered(&merged, &Graph::new(self, &merged).as_given())
    }
}

struct Best<'a> {
    problem: &'a Problem,
    circuit: Circuit,
    cost: Cost,
}

impl<'a> Best<'a> {
    fn new(problem: &'a Problem, circuit: &Circuit) -> Self {
        Self { problem, circuit: circuit.clone(), cost: problem.cost(circuit) }
    }

    /// A tie goes to the later candidate, which is the tidier.
    fn consider(&mut self, candidates: impl IntoIterator<Item = Circuit>) {
        let Problem { limits, objective, .. } = *self.problem;
        let rank = |cost: Cost| (cost.excess(limits), cost.rank(objective));
        for circuit in candidates {
            if circuit == self.circuit {
                continue;
            }
            let cost = self.problem.cost(&circuit);
            if rank(cost) <= rank(self.cost) {
                (self.circuit, self.cost) = (circuit, cost);
            }
        }
    }
}

fn renamed(values: &[Value], names: &[Value]) -> Vec<Value> {
    let rename = |&value| match value {
        Value::Node(node) => names[node],
        input => input,
    };
    values.iter().map(rename).collect()
}

fn without_repeats(circuit: &Circuit) -> Circuit {
    let mut merged = Circuit::default();
    let mut made = HashMap::with_capacity(circuit.nodes.len());
    let mut names = Vec::with_capacity(circuit.nodes.len());
    for Node { op, args } in &circuit.nodes {
        let entry = made.entry((op, renamed(args, &names)));
        names.push(*entry.or_insert_with_key(|(_, args)| merged.push(op.clone(), args.clone())));
    }
    merged.outputs = renamed(&circuit.outputs, &names);
    merged
}

/// The circuit with only the nodes in `order`, which lists operands before their readers.
fn reordered(circuit: &Circuit, order: &[usize]) -> Circuit {
    let mut result = Circuit::default();
    let mut names = vec![Value::Node(0); circuit.nodes.len()];
    for &index in order {
        let Node { op, args } = &circuit.nodes[index];
        names[index] = result.push(op.clone(), renamed(args, &names));
    }
    result.outputs = renamed(&circuit.outputs, &names);
    result
}
