//! Resubstitution, as in logic synthesis: makes a step afresh from the program's other values, in
//! place of the few steps that only it needs.

use lanewright_ir::{Byte, Circuit, Label, Problem, Value};

use super::sketching::Sketcher;
use crate::cones::reachable;
use crate::model::meter::Meter;
use crate::model::sketch::{MOST_INPUTS, Puzzle, Tier};

/// How to remake a window.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aim {
    /// With fewer steps, from windows of up to so many.
    Shorter(usize),
    /// With as many steps, up to so many, that cost less.
    Cheaper(usize),
}

pub(crate) fn improve(
    sketcher: &Sketcher,
    problem: &Problem,
    mut circuit: Circuit,
    aim: Aim,
    meter: &mut Meter,
) -> Circuit {
    let rank = |circuit: &Circuit| problem.cost(circuit).rank(problem.objective());
    let (Aim::Shorter(most) | Aim::Cheaper(most)) = aim;
    for size in 1..=most {
        let (mut node, mut values) = (circuit.nodes.len(), Values::new(problem, &circuit, meter));
        while node > 0 && !meter.is_out() {
            node -= 1;
            let share = meter.left() / (node as u64 / 2 + 1);
            for window in windows(&circuit, node, size) {
                let remade = meter.lend(share, |meter| {
                    values.remake(sketcher, problem, &circuit, &window, aim, meter)
                });
                meter.charge(if remade.is_some() {
                    4_000 * circuit.nodes.len() as u64
                } else {
                    2_000
                });
                if let Some(better) =
                    remade.filter(|it| rank(it) < rank(&circuit) && problem.replay(it).is_ok())
                {
                    node = if better.ops() < circuit.ops() { better.nodes.len() } else { node };
                    values = Values::new(problem, &better, meter);
                    circuit = better;
                    break;
                }
            }
        }
    }
    circuit
}

/// Sets of `size` steps that only the first of them needs.
fn windows(circuit: &Circuit, node: usize, size: usize) -> Vec<Vec<usize>> {
    (1..size).fold(vec![vec![node]], |windows, _| {
        let grown = |window: &Vec<usize>| {
            let is_private = |&inner: &usize| {
                let mut readers = (inner..circuit.nodes.len())
                    .filter(|&at| circuit.nodes[at].args.contains(&Value::Node(inner)));
                !circuit.outputs.contains(&Value::Node(inner))
                    && readers.all(|at| window.contains(&at))
            };
            Vec::from_iter(
                (0..window[window.len() - 1])
                    .filter(is_private)
                    .map(|inner| [window, &[inner][..]].concat()),
            )
        };
        windows.iter().flat_map(grown).collect()
    })
}

/// What each input and step of a circuit holds, and which of each step's bytes matter.
struct Values {
    labels: Vec<Vec<Label>>,
    demanded: Vec<u64>,
}

fn known(label: Label) -> Byte {
    match label {
        Label::Source(index) => Byte::Source(index),
        Label::Constant(0) => Byte::Zero,
        _ => Byte::Any,
    }
}

impl Values {
    fn new(problem: &Problem, circuit: &Circuit, meter: &mut Meter) -> Self {
        let sources = Vec::from_iter(
            (0..(problem.source_registers * problem.target().register_bytes()) as u32)
                .map(Label::Source),
        );
        meter.charge(1_500 * circuit.nodes.len() as u64);
        Self {
            labels: circuit.run(problem.target(), &sources, &[]),
            demanded: problem.demanded_bytes(circuit),
        }
    }

    fn remake(
        &self,
        sketcher: &Sketcher,
        problem: &Problem,
        circuit: &Circuit,
        window: &[usize],
        aim: Aim,
        meter: &mut Meter,
    ) -> Option<Circuit> {
        let (node, sources) = (window[0], problem.source_registers);
        let held = |value: Value| self.labels[value.number(sources)].iter().copied().map(known);
        let goal = held(Value::Node(node))
            .enumerate()
            .map(|(at, byte)| if self.demanded[node] >> at & 1 == 1 { byte } else { Byte::Any });
        let goal = Vec::from_iter(goal);
        let mut is_barred = vec![false; circuit.nodes.len()];
        for (at, step) in circuit.nodes.iter().enumerate() {
            is_barred[at] = window.contains(&at)
                || step
                    .args
                    .iter()
                    .any(|&arg| matches!(arg, Value::Node(it) if it >= node && is_barred[it]));
        }
        let others = (0..sources)
            .map(Value::Input)
            .chain((0..circuit.nodes.len()).filter(|&at| !is_barred[at]).map(Value::Node));
        let is_read =
            |value: Value| window.iter().any(|&at| circuit.nodes[at].args.contains(&value));
        let worth = |value: Value| {
            held(value).filter(|byte| *byte != Byte::Any && goal.contains(byte)).count()
        };
        let mut pool = Vec::from_iter(
            others
                .map(|value| (is_read(value), worth(value), value))
                .filter(|&(is_read, worth, _)| is_read || worth > 0),
        );
        meter.charge((self.labels.len() * goal.len() * goal.len() / 4) as u64);
        pool.sort_by_key(|&(is_read, worth, _)| std::cmp::Reverse((is_read, worth)));
        let serves = |&value: &Value| {
            held(value).zip(&goal).all(|(byte, &wanted)| wanted == Byte::Any || wanted == byte)
        };
        let mut pool = Vec::from_iter(pool.into_iter().map(|(.., value)| value));
        let part = match pool.iter().position(serves) {
            Some(at) => Circuit { nodes: Vec::new(), outputs: vec![Value::Input(at)] },
            None => {
                pool.resize(pool.len().clamp(1, MOST_INPUTS), Value::Input(0));
                let inputs = Vec::from_iter(pool.iter().flat_map(|&value| held(value)));
                match aim {
                    Aim::Shorter(_) => sketcher.shortest(
                        &inputs,
                        &goal,
                        (window.len() - 1).max(1)..window.len(),
                        meter,
                    )?,
                    Aim::Cheaper(_) => {
                        let puzzle = Puzzle::new(&inputs, &goal, goal.len(), 1)?;
                        sketcher.walk(
                            &puzzle,
                            Tier::Priced(problem.objective()),
                            window.len(),
                            meter,
                        )?
                    }
                }
            }
        };
        let mut whole = circuit.clone();
        let new = whole.splice(&part, &pool)[0];
        let readers = whole.nodes[..circuit.nodes.len()]
            .iter_mut()
            .flat_map(|step| &mut step.args)
            .chain(&mut whole.outputs);
        readers.filter(|value| **value == Value::Node(node)).for_each(|value| *value = new);
        Some(problem.tidy(&reachable(&whole)))
    }
}
