//! A function as the printers of a CPU see it: its steps, and where its registers come and go.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use lanewright_ir::{Address, Carrier, Circuit, Nest, Op, Sources, Target, Value};

use crate::{Function, LoopFunction, parameters};

/// How a function takes its sources and gives its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// Source register i arrives in register i, and result register i leaves in it.
    Registers,
    /// There are too many for that: it reads them from one pointer and writes them to another.
    Memory,
}

impl Passing {
    /// For a calling convention that passes at most so many registers each way.
    pub fn within(most: usize, sources: &Sources, result_registers: usize) -> Self {
        let fits = sources.registers.total().max(result_registers) <= most;
        if fits { Self::Registers } else { Self::Memory }
    }
}

/// A function in the caller's registers.
pub struct Body<'a> {
    pub function: &'a Function<'a>,
    pub target: Target,
    pub circuit: Circuit,
    pub passing: Passing,
    /// What it asks of the processor, for its heading.
    needs: Option<String>,
    /// The loops that it is the body of, if any.
    nest: Option<&'a Nest>,
}

/// An instruction, with the names of its result and its operands.
pub struct Step<'a> {
    pub name: String,
    pub op: &'a Op,
    pub args: Vec<String>,
}

/// A register in memory: `register + Σ iₖ·stepsₖ` past a pointer.
pub struct Place<'a> {
    pub pointer: String,
    pub register: usize,
    steps: &'a [i64],
}

pub(crate) fn name(value: Value) -> String {
    match value {
        Value::Input(input) => format!("in{input}"),
        Value::Node(node) => format!("v{node}"),
    }
}

impl<'a> Body<'a> {
    /// `most_arguments` is as for [`Passing::within`].
    pub fn new(function: &'a Function, most_arguments: usize, needs: Option<String>) -> Self {
        let question = function.question;
        let circuit = question.in_callers_terms(function.circuit);
        let passing = Passing::within(most_arguments, question.sources(), circuit.outputs.len());
        Self { function, target: question.target(), circuit, passing, needs, nest: None }
    }

    /// The carrier of its sources and its results.
    pub fn carrier(&self) -> Carrier {
        self.function.question.sources().carrier
    }

    pub fn comment(&self, marker: &str) -> String {
        self.comment_with(marker, std::iter::empty())
    }

    /// Assembly has no signature to say where its parameters arrive.
    pub fn assembly_comment(&self, marker: &str) -> String {
        self.comment_with(marker, parameters::places(self.function.question))
    }

    fn comment_with(&self, marker: &str, places: impl Iterator<Item = String>) -> String {
        let notes: &[&str] = match self.passing {
            Passing::Registers => &[],
            Passing::Memory => &[
                "It reads whole registers from its first pointer, and writes them to its second.",
                "The two must not overlap.",
            ],
        };
        let notes = notes.iter().map(|&note| note.to_owned()).chain(places);
        self.function.comment(marker, self.needs.clone().into_iter().chain(notes))
    }

    pub(crate) fn source_place(&self, input: usize) -> Place<'a> {
        let plain = || Place { pointer: "src".to_owned(), register: input, steps: &[] };
        self.nest.map_or_else(plain, |nest| Place::of(&nest.loads[input]))
    }

    pub(crate) fn result_place(&self, output: usize) -> Place<'a> {
        let plain = || Place { pointer: "out".to_owned(), register: output, steps: &[] };
        self.nest.map_or_else(plain, |nest| Place::of(&nest.stores[output]))
    }

    /// The parameter that an input arrives in: `src1`, or `src1_0` and so on for a wide source.
    pub(crate) fn parameter(&self, input: usize) -> String {
        match self.function.question.sources().part(input) {
            (source, None) => format!("src{source}"),
            (source, Some(register)) => format!("src{source}_{register}"),
        }
    }

    pub(crate) fn read_inputs(&self) -> BTreeSet<usize> {
        let Circuit { nodes, outputs } = &self.circuit;
        let input = |&value| if let Value::Input(input) = value { Some(input) } else { None };
        nodes.iter().flat_map(|node| &node.args).chain(outputs).filter_map(input).collect()
    }

    /// Every source register if they arrive in registers, or else those that it reads.
    pub(crate) fn inputs(&self) -> BTreeSet<usize> {
        match self.passing {
            Passing::Registers => (0..self.function.question.sources().registers.total()).collect(),
            Passing::Memory => self.read_inputs(),
        }
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        self.circuit.nodes.iter().enumerate().map(|(index, node)| Step {
            name: name(Value::Node(index)),
            op: &node.op,
            args: node.args.iter().copied().map(name).collect(),
        })
    }
}

impl<'a> Place<'a> {
    fn of(address: &'a Address) -> Self {
        let pointer = address.source.map_or("out".to_owned(), |source| format!("src{source}"));
        Self { pointer, register: address.register, steps: &address.steps }
    }

    /// Each loop that moves it, and by how many registers.
    pub fn terms(&self) -> impl Iterator<Item = (usize, i64)> + use<'a> {
        self.steps.iter().copied().enumerate().filter(|&(_, step)| step != 0)
    }
}

/// A function in loop form.
pub struct Looped<'a> {
    pub function: &'a LoopFunction<'a>,
    /// One for each nest.
    pub bodies: Vec<Body<'a>>,
}

impl<'a> Looped<'a> {
    pub fn new(
        function: &'a LoopFunction<'a>,
        body: impl Fn(&'a Function<'a>) -> Body<'a>,
    ) -> Self {
        let nests = function.loops.nests().iter().zip(&function.bodies);
        let bodies = nests.map(|(nest, each)| Body {
            passing: Passing::Memory,
            nest: Some(nest),
            ..body(each)
        });
        Self { function, bodies: bodies.collect() }
    }

    pub fn circuits(&self) -> Vec<Circuit> {
        self.bodies.iter().map(|body| body.circuit.clone()).collect()
    }

    pub fn comment(&self, marker: &str) -> String {
        let names =
            Vec::from_iter(self.function.loops.parameters().map(|(name, _)| name)).join(", ");
        let order = (!names.is_empty()).then(|| format!("After the pointers it takes {names}."));
        self.function.comment(marker, self.bodies[0].needs.clone().into_iter().chain(order))
    }

    /// Each body, with the counts of the loops around it.
    pub(crate) fn nests(&self) -> impl Iterator<Item = (&Body<'_>, &[usize])> {
        self.bodies.iter().zip(self.function.loops.nests().iter().map(|nest| &nest.counts[..]))
    }

    pub(crate) fn sources(&self) -> Range<usize> {
        0..self.function.loops.sources().count()
    }

    pub(crate) fn unread_sources(&self) -> impl Iterator<Item = usize> {
        let nests = self.function.loops.nests().iter().zip(&self.bodies);
        let loads =
            nests.flat_map(|(nest, body)| body.inputs().into_iter().map(|n| &nest.loads[n]));
        let read: HashSet<usize> = loads.filter_map(|load| load.source).collect();
        self.sources().filter(move |source| !read.contains(source))
    }
}
