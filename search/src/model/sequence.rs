//! A sequence: a program for a task, written in the machine's moves and not yet in instructions.

use lanewright_ir::Value;

use crate::model::content::{Content, ZERO};
use crate::model::machine::{Machine, MoveId};
use crate::model::task::{Context, Task};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    /// A move with one operand has it twice.
    Move(MoveId, [Value; 2]),
    /// Takes the bytes in the mask from its second operand.
    Select(u64, [Value; 2]),
    Zero,
    /// Another name for a value, which tidying removes.
    Same(Value),
}

impl Step {
    /// A step that a backward search has yet to choose.
    pub const OPEN: Self = Self::Same(Value::Input(0));

    pub fn args(&self) -> &[Value] {
        match self {
            Self::Move(_, args) | Self::Select(_, args) => args,
            Self::Zero => &[],
            Self::Same(value) => std::slice::from_ref(value),
        }
    }

    pub fn with_args(self, mut rename: impl FnMut(Value) -> Value) -> Self {
        match self {
            Self::Move(id, args) => Self::Move(id, args.map(rename)),
            Self::Select(mask, args) => Self::Select(mask, args.map(rename)),
            Self::Zero => Self::Zero,
            Self::Same(value) => Self::Same(rename(value)),
        }
    }

    pub fn run(&self, context: Context, read: impl Fn(Value) -> Content) -> Content {
        let Context { machine, simd, .. } = context;
        match *self {
            Self::Move(id, [a, b]) => machine.moves[id].apply(simd, &read(a), &read(b)),
            Self::Select(mask, [a, b]) => simd.blend(&read(a), &read(b), mask),
            Self::Zero => Content::filled(ZERO),
            Self::Same(value) => read(value),
        }
    }

    /// The bytes of each operand that reach those bytes of its result.
    pub fn demands(&self, machine: &Machine, result: u64) -> [u64; 2] {
        match *self {
            Self::Move(id, _) => machine.moves[id].demands(result),
            Self::Select(mask, _) => [result & !mask, result & mask],
            Self::Zero | Self::Same(_) => [result, 0],
        }
    }
}

/// Until it is tidied, its steps may come in any order, and some may be needless.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sequence {
    pub steps: Vec<Step>,
    pub outputs: Vec<Value>,
}

impl Sequence {
    pub fn push(&mut self, step: Step) -> Value {
        self.steps.push(step);
        Value::Node(self.steps.len() - 1)
    }

    /// Adds a step to be chosen later, and gives its place.
    pub fn open(&mut self) -> usize {
        self.steps.push(Step::OPEN);
        self.steps.len() - 1
    }

    /// Adds another sequence's steps, reading `inputs` as its sources. Gives its outputs.
    pub fn splice(&mut self, other: &Self, inputs: &[Value]) -> Vec<Value> {
        let offset = self.steps.len();
        let rename = |value| match value {
            Value::Input(source) => inputs[source],
            Value::Node(step) => Value::Node(offset + step),
        };
        self.steps.extend(other.steps.iter().map(|step| step.with_args(rename)));
        other.outputs.iter().copied().map(rename).collect()
    }

    /// Selects the zeros into the outputs of a sequence that gets every other byte right.
    pub fn with_zeros(mut self, context: Context, task: &Task) -> Option<Self> {
        let Context { machine, simd, .. } = context;
        for (index, goal) in task.goals.iter().enumerate() {
            let zeros = goal.zeros(simd);
            if zeros != 0 {
                let mask = machine.whole_select_lanes(zeros);
                machine.select_bytes.filter(|_| machine.has_zero && mask & goal.cared == zeros)?;
                let zero = self.push(Step::Zero);
                self.outputs[index] = self.push(Step::Select(mask, [self.outputs[index], zero]));
            }
        }
        Some(self)
    }

    /// The steps that the outputs reach, each after its operands.
    pub fn ordered(&self) -> Self {
        let (mut ordered, mut placed) = (Self::default(), vec![None; self.steps.len()]);
        for &output in &self.outputs {
            let output = self.place(output, &mut ordered, &mut placed);
            ordered.outputs.push(output);
        }
        ordered
    }

    fn place(&self, value: Value, ordered: &mut Self, placed: &mut [Option<Value>]) -> Value {
        let Value::Node(node) = value else { return value };
        if let Some(known) = placed[node] {
            return known;
        }
        let value = match self.steps[node].with_args(|arg| self.place(arg, ordered, placed)) {
            Step::Same(value) => value,
            step => ordered.push(step),
        };
        *placed[node].insert(value)
    }

    /// What each step of an ordered sequence holds.
    pub fn contents(&self, context: Context) -> Vec<Content> {
        let mut contents = Vec::with_capacity(self.steps.len());
        for step in &self.steps {
            contents.push(step.run(context, |value| content_of(&contents, value)));
        }
        contents
    }

    /// The bytes of each step of an ordered sequence that reach a cared-for byte.
    pub fn demands(&self, machine: &Machine, task: &Task) -> Vec<u64> {
        let mut demands = vec![0; self.steps.len()];
        let demand = |demands: &mut [u64], value: Value, bytes: u64| {
            if let Value::Node(node) = value {
                demands[node] |= bytes;
            }
        };
        for (&output, goal) in self.outputs.iter().zip(&task.goals) {
            demand(&mut demands, output, goal.cared);
        }
        for (node, step) in self.steps.iter().enumerate().rev() {
            for (&arg, bytes) in step.args().iter().zip(step.demands(machine, demands[node])) {
                demand(&mut demands, arg, bytes);
            }
        }
        demands
    }

    /// The move that makes this output, if it is a finisher and no step reads its result.
    pub fn finishing_move(&self, machine: &Machine, output: Value) -> Option<MoveId> {
        let Value::Node(node) = output else { return None };
        let Step::Move(id, _) = self.steps[node] else { return None };
        let is_read = self.steps.iter().any(|step| step.args().contains(&output));
        (!is_read && machine.finishers.contains(&id)).then_some(id)
    }

    /// The instructions that a tidy sequence takes.
    pub fn ops(&self, machine: &Machine, task: &Task) -> u32 {
        let paid = self.steps.iter().filter(|&&step| !(task.free_zero && step == Step::Zero));
        let needs_finish = |&(index, &output): &(usize, &Value)| {
            task.finished
                && !self.outputs[..index].contains(&output)
                && self.finishing_move(machine, output).is_none()
        };
        (paid.count() + self.outputs.iter().enumerate().filter(needs_finish).count()) as u32
    }
}

pub(crate) fn content_of(contents: &[Content], value: Value) -> Content {
    match value {
        Value::Input(source) => Content::source(source),
        Value::Node(node) => contents[node],
    }
}
