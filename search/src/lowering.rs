//! Writes sequences as circuits, with the conversions that their frame needs.

use lanewright_ir::{Circuit, Conversion, Node, Op, Repertoire, Value};

use crate::frame::Frame;
use crate::model::machine::{Machine, MoveId};
use crate::model::sequence::{Sequence, Step};
use crate::model::task::Task;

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

    /// The circuit of a tidy sequence for the frame's task.
    pub fn circuit_of(mut self, sequence: &Sequence) -> Option<Circuit> {
        let values = self.add_sequence(sequence, &self.frame.task)?;
        self.finish(values)
    }

    /// The same for a circuit of the frame's [inner](Frame::inner) problem.
    pub fn framed(mut self, inner: &Circuit) -> Option<Circuit> {
        let mut values = Vec::with_capacity(inner.nodes.len());
        for Node { op, args } in &inner.nodes {
            let args =
                args.iter().map(|&arg| self.value(arg, &values)).collect::<Option<Vec<_>>>()?;
            values.push(self.add(op.clone(), &args)?);
        }
        let outputs = inner
            .outputs
            .iter()
            .map(|&output| self.value(output, &values))
            .collect::<Option<_>>()?;
        self.finish(outputs)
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

    /// Adds a tidy sequence over the frame's sources, and gives its outputs.
    pub fn add_sequence(&mut self, sequence: &Sequence, task: &Task) -> Option<Vec<Value>> {
        let mut values = Vec::with_capacity(sequence.steps.len());
        for (node, (step, needed)) in
            sequence.steps.iter().zip(sequence.demands(self.machine, task)).enumerate()
        {
            let args = step
                .args()
                .iter()
                .map(|&arg| self.value(arg, &values))
                .collect::<Option<Vec<_>>>()?;
            let finishes = || {
                task.finished && sequence.finishing_move(self.machine, Value::Node(node)).is_some()
            };
            values.push(match *step {
                Step::Move(id, _) if finishes() => self.add_finisher(id, &args)?,
                Step::Move(id, _) => {
                    let step = &self.repertoire.moves[id];
                    self.add(step.op.clone(), &args[..step.operands])?
                }
                Step::Select(mask, _) => {
                    self.add(self.repertoire.select(needed & !mask, needed & mask)?, &args)?
                }
                Step::Zero if task.free_zero => {
                    self.add(self.frame.entry.as_ref()?.constants[0].clone(), &[])?
                }
                Step::Zero => self.add(self.repertoire.zero.clone()?, &[])?,
                Step::Same(_) => args[0],
            });
        }
        sequence.outputs.iter().map(|&output| self.value(output, &values)).collect()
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
        self.frame.entry.as_ref().map_or(Some(input), |entry| self.convert(entry, input))
    }

    fn value(&mut self, value: Value, values: &[Value]) -> Option<Value> {
        match value {
            Value::Input(source) => self.source(source),
            Value::Node(node) => Some(values[node]),
        }
    }

    fn convert(&mut self, conversion: &Conversion, value: Value) -> Option<Value> {
        let constants = conversion.constants.iter().map(|op| self.add(op.clone(), &[]));
        let args = constants.chain([Some(value)]).collect::<Option<Vec<_>>>()?;
        self.add(conversion.op.clone(), &args)
    }

    fn result(&mut self, value: Value) -> Option<Value> {
        let Frame { problem, task, exit, .. } = self.frame;
        match exit {
            Some(exit) if !task.finished => self.convert(exit, value),
            Some(_) if problem.carrier_of(&self.circuit, value) != problem.result_carrier() => {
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
        self.convert(self.frame.exit.as_ref()?, args[0]).or_else(|| {
            let copies = |&&other: &&MoveId| other != id && moves[other].index == moves[id].index;
            self.add_finisher(*finishers.iter().find(copies)?, args)
        })
    }
}
