//! Live registers, and orders of a circuit's steps that keep them few.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::{Carrier, Circuit, Op, Problem, Value};

/// The greedy orders take quadratic time, so longer circuits get the linear ones only.
const GREEDY_NODES: usize = 256;
/// How many sets of finished steps the exact search may visit.
const EXACT_STATES: usize = 20_000;

/// The most registers of `carrier` that are live at once. A step may overwrite an operand that it
/// is the last to read, and each register of the result counts, even if two are equal.
pub fn peak_live(problem: &Problem, circuit: &Circuit, carrier: Carrier) -> u32 {
    crate::checkpoint();

    let mut pressure = Pressure::new(problem, circuit, carrier, 0..circuit.nodes.len());
    let at_entry = pressure.live;
    let at_exit = if problem.result_carrier == carrier { circuit.outputs.len() as u32 } else { 0 };
    (0..circuit.nodes.len()).map(|node| pressure.run(node)).fold(at_entry.max(at_exit), u32::max)
}

/// Counts one carrier's live registers as steps run.
#[derive(Clone)]
struct Pressure<'a> {
    problem: &'a Problem,
    circuit: &'a Circuit,
    carrier: Carrier,
    /// Reads still to come of each input, then of each node. Being a result is one that never does.
    readers: Vec<u32>,
    live: u32,
}

impl<'a> Pressure<'a> {
    fn new(
        problem: &'a Problem,
        circuit: &'a Circuit,
        carrier: Carrier,
        nodes: impl Iterator<Item = usize>,
    ) -> Self {
        let inputs = problem.source_registers;
        let mut readers = vec![0; inputs + circuit.nodes.len()];
        for value in nodes.flat_map(|node| &circuit.nodes[node].args).chain(&circuit.outputs) {
            readers[value.number(inputs)] += 1;
        }
        let is_live =
            |&input: &usize| readers[input] > 0 && problem.input_carrier(input) == carrier;
        let live = (0..inputs).filter(is_live).count() as u32;
        Self { problem, circuit, carrier, readers, live }
    }

    fn counts(&self, value: Value) -> bool {
        self.problem.carrier_of(self.circuit, value) == self.carrier
    }

    /// The registers that are live just after `node`, were it to run now.
    fn after(&self, node: usize) -> u32 {
        let args = &self.circuit.nodes[node].args;
        let dies = |&(at, &arg): &(usize, &Value)| {
            let reads_from_here = args[at..].iter().filter(|&&other| other == arg).count() as u32;
            self.counts(arg)
                && self.readers[arg.number(self.problem.source_registers)] == reads_from_here
                && !args[..at].contains(&arg)
        };
        self.live + u32::from(self.counts(Value::Node(node)))
            - args.iter().enumerate().filter(dies).count() as u32
    }

    fn run(&mut self, node: usize) -> u32 {
        let (inputs, result) = (self.problem.source_registers, Value::Node(node));
        let after = self.after(node);
        for arg in &self.circuit.nodes[node].args {
            self.readers[arg.number(inputs)] -= 1;
        }
        let unread = self.counts(result) && self.readers[result.number(inputs)] == 0;
        self.live = after - u32::from(unread);
        after
    }
}

/// A circuit's steps that reach its result.
pub(super) struct Graph<'a> {
    circuit: &'a Circuit,
    depth_first: Vec<usize>,
    at_entry: Pressure<'a>,
}

fn nodes_among(values: &[Value]) -> impl DoubleEndedIterator<Item = usize> {
    values.iter().filter_map(|&value| match value {
        Value::Node(node) => Some(node),
        Value::Input(_) => None,
    })
}

/// One result after another, and the deeper operand of each step before the shallower.
fn depth_first(circuit: &Circuit) -> Vec<usize> {
    let mut depths: Vec<u32> = Vec::with_capacity(circuit.nodes.len());
    for node in &circuit.nodes {
        depths.push(nodes_among(&node.args).map(|arg| depths[arg] + 1).max().unwrap_or(0));
    }
    let mut order = Vec::with_capacity(circuit.nodes.len());
    let mut done = vec![false; circuit.nodes.len()];
    let mut stack: Vec<usize> = nodes_among(&circuit.outputs).rev().collect();
    while let Some(&node) = stack.last() {
        let waiting = nodes_among(&circuit.nodes[node].args).filter(|&arg| !done[arg]);
        if let Some(deepest) = waiting.min_by_key(|&arg| Reverse(depths[arg])) {
            stack.push(deepest);
            continue;
        }
        stack.pop();
        if !std::mem::replace(&mut done[node], true) {
            order.push(node);
        }
    }
    order
}

impl<'a> Graph<'a> {
    pub(super) fn new(problem: &'a Problem, circuit: &'a Circuit) -> Self {
        let depth_first = depth_first(circuit);
        let at_entry =
            Pressure::new(problem, circuit, Carrier::Vector, depth_first.iter().copied());
        Self { circuit, depth_first, at_entry }
    }

    pub(super) fn as_given(&self) -> Vec<usize> {
        let mut order = self.depth_first.clone();
        order.sort_unstable();
        order
    }

    /// A few distinct orders worth costing. For `waits`, see `CostModel::waits`.
    pub(super) fn orders(&self, waits: impl Fn(Option<&Op>, &Op) -> bool) -> Vec<Vec<usize>> {
        let mut orders = vec![self.as_given(), self.depth_first.clone()];
        if (2..=GREEDY_NODES).contains(&self.depth_first.len()) {
            orders.push(self.greedy(&waits, |live, waits| (live, waits)));
            orders.push(self.greedy(&waits, |live, waits| (waits, live)));
        }
        orders.sort_unstable_by(|a, b| b.cmp(a));
        orders.dedup();
        orders
    }

    /// Always runs the ready step with the least `badness`.
    fn greedy<B: Ord>(
        &self,
        waits: impl Fn(Option<&Op>, &Op) -> bool,
        badness: impl Fn(u32, bool) -> B,
    ) -> Vec<usize> {
        let nodes = &self.circuit.nodes;
        let mut pressure = self.at_entry.clone();
        let mut done = vec![false; nodes.len()];
        let mut order: Vec<usize> = Vec::with_capacity(nodes.len());
        loop {
            let idles = |node: usize| match order.last() {
                None => waits(None, &nodes[node].op),
                Some(&last) => {
                    nodes[node].args.contains(&Value::Node(last))
                        && waits(Some(&nodes[last].op), &nodes[node].op)
                }
            };
            let ready = self.ready(|node| done[node]);
            let Some(next) = ready.min_by_key(|&node| badness(pressure.after(node), idles(node)))
            else {
                return order;
            };
            pressure.run(next);
            done[next] = true;
            order.push(next);
        }
    }

    fn ready(&self, done: impl Fn(usize) -> bool) -> impl Iterator<Item = usize> {
        let is_ready = move |&node: &usize| {
            !done(node) && nodes_among(&self.circuit.nodes[node].args).all(&done)
        };
        self.depth_first.iter().copied().filter(is_ready)
    }

    /// Searches every order, within a budget, for one with at most `limit` live vector registers.
    pub(super) fn order_within(&self, limit: u32) -> Option<Vec<usize>> {
        let possible = self.circuit.nodes.len() <= u128::BITS as usize
            && self.at_entry.live <= limit
            && self.circuit.outputs.iter().filter(|&&value| self.at_entry.counts(value)).count()
                <= limit as usize;
        let mut order =
            possible.then(|| self.complete(0, &self.at_entry, limit, &mut HashSet::new()))??;
        order.reverse();
        Some(order)
    }

    /// The steps not yet `done`, last first. What is live depends only on that set.
    fn complete(
        &self,
        done: u128,
        pressure: &Pressure,
        limit: u32,
        seen: &mut HashSet<u128>,
    ) -> Option<Vec<usize>> {
        if done.count_ones() as usize == self.depth_first.len() {
            return Some(Vec::new());
        }
        if seen.len() >= EXACT_STATES || !seen.insert(done) {
            return None;
        }
        let ready = self.ready(|node| done >> node & 1 == 1);
        ready.filter(|&node| pressure.after(node) <= limit).find_map(|node| {
            let mut next = pressure.clone();
            next.run(node);
            let mut rest = self.complete(done | 1 << node, &next, limit, seen)?;
            rest.push(node);
            Some(rest)
        })
    }
}
