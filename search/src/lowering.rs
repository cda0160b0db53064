//! Writes plans as circuits, with the conversions that their frame needs.

use lanewright_isa::{Carrier, Circuit, Node, Op, Repertoire, Value};

use crate::frame::Frame;
use crate::machine::{Machine, MoveId};
use crate::plan::{Plan, Step};
use crate::task::Task;

/// Each method gives `None` if the instruction set lacks something that it needs.
pub(crate) struct Lowering<'a> {
    frame: &'a Frame<'a>,
    repertoire: &'a Repertoire,
    machine: &'a Machine,
    circuit: Circuit,
}

impl<'a> Lowering<'a> {
    pub fn new(frame: &'a Frame, repertoire: &'a Repertoire, machine: &'a Machine) -> Self {
        Self { frame, repertoire, machine, circuit: Circuit::default() }
    }

    /// The circuit of a tidy plan for the frame's task.
    pub fn circuit_of(mut self, plan: &Plan) -> Option<Circuit> {
        let values = self.add_plan(plan, &self.frame.task)?;
        self.finish(values)
    }

    /// Adds an instruction, unless it is there already.
    pub fn add(&mut self, op: Op, args: &[Value]) -> Option<Value> {
        let node = Node { op, args: args.to_vec() };
        let known = self.circuit.nodes.iter().position(|other| *other == node).map(Value::Node);
        known.or_else(|| {
            self.frame
                .problem
                .instructions()
                .has(&node.op)
                .then(|| self.circuit.push(node.op, node.args))
        })
    }

    /// Adds a tidy plan over the frame's sources, and gives its outputs.
    pub fn add_plan(&mut self, plan: &Plan, task: &Task) -> Option<Vec<Value>> {
        let mut values = Vec::with_capacity(plan.steps.len());
        for (node, (step, needed)) in
            plan.steps.iter().zip(plan.demands(self.machine, task)).enumerate()
        {
            let args = step
                .args()
                .iter()
                .map(|&arg| self.value(arg, &values))
                .collect::<Option<Vec<_>>>()?;
            let finishes =
                || task.finished && plan.finishing_move(self.machine, Value::Node(node)).is_some();
            values.push(match *step {
                Step::Move(id, _) if finishes() => self.add_finisher(id, &args)?,
                Step::Move(id, _) => {
                    let step = &self.repertoire.moves[id];
                    self.add(step.op.clone(), &args[..step.operands])?
                }
                Step::Select(mask, _) => {
                    self.add(self.repertoire.select(needed & !mask, needed & mask)?, &args)?
                }
                Step::Zero if task.free_zero => self.truth(false)?,
                Step::Zero => self.add(self.repertoire.zero.clone()?, &[])?,
                Step::Same(_) => args[0],
            });
        }
        plan.outputs.iter().map(|&output| self.value(output, &values)).collect()
    }

    /// Takes the values of the task's goals.
    pub fn finish(mut self, values: Vec<Value>) -> Option<Circuit> {
        let mut values = values.into_iter();
        for alias in &self.frame.aliases {
            let output = match *alias {
                Some(source) => Value::Input(source),
                None => self.result(values.next()?)?,
            };
            self.circuit.outputs.push(output);
        }
        Some(self.circuit)
    }

    /// One of the task's sources, on the carrier that moves work on.
    pub fn source(&mut self, source: usize) -> Option<Value> {
        let input = Value::Input(self.frame.sources[source]);
        match self.frame.entry {
            None => Some(input),
            Some(Carrier::Predicate) => {
                let args = [self.truth(false)?, self.truth(true)?, input];
                self.add(Op::SelectBy {}, &args)
            }
            Some(_) => self.add(Op::ToVector {}, &[input]),
        }
    }

    fn value(&mut self, value: Value, values: &[Value]) -> Option<Value> {
        match value {
            Value::Input(source) => self.source(source),
            Value::Node(node) => Some(values[node]),
        }
    }

    fn compares_by_order(&self) -> bool {
        self.frame.problem.instructions().has(&Op::LessThan {})
    }

    /// The bytes that stand for a predicate's lanes. To leave by `is_zero`, true must be zero.
    fn truth(&mut self, value: bool) -> Option<Value> {
        let byte = u8::from(value == self.compares_by_order());
        self.add(self.frame.problem.instructions().byte_splat(byte)?, &[])
    }

    fn result(&mut self, value: Value) -> Option<Value> {
        match self.frame.exit {
            Some(Carrier::Predicate) if self.compares_by_order() => {
                let args = [self.truth(false)?, value];
                self.add(Op::LessThan {}, &args)
            }
            Some(Carrier::Predicate) => self.add(Op::IsZero {}, &[value]),
            Some(carrier) if self.frame.problem.carrier_of(&self.circuit, value) != carrier => {
                self.add_finisher(self.machine.identity(), &[value; 2])
            }
            _ => Some(value),
        }
    }

    fn add_finisher(&mut self, id: MoveId, args: &[Value]) -> Option<Value> {
        let Machine { moves, finishers, .. } = self.machine;
        if let Some(step) = self.repertoire.moves.get(id) {
            return self.add(step.into_accumulator.clone()?, &args[..step.operands]);
        }
        self.add(Op::ToAccumulator {}, &args[..1]).or_else(|| {
            let copies = |&&other: &&MoveId| other != id && moves[other].index == moves[id].index;
            self.add_finisher(*finishers.iter().find(copies)?, args)
        })
    }
}
