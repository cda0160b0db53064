//! Printers for NEON and SVE.

mod acle;
mod asm;
mod llvm;
mod loops;
mod neon_acle;
mod neon_llvm;
mod run_time;
mod sve_acle;
mod sve_llvm;

use super::row::Ir;
use std::collections::BTreeMap;

use lanewright_codegen::{Function, LoopFunction, Printer, parameters};
use lanewright_ir::{Carrier, Circuit, Format, Nest, Op, RequestError, Target, Value};

use super::{Aarch64, is_sve};
use crate::aarch64::{Instruction, Passing};

impl Printer for Aarch64 {
    fn formats(&self, _: Target) -> &'static [Format] {
        &[Format::Llvm, Format::Cpp, Format::Asm]
    }

    fn module(&self, format: Format, functions: &[Function]) -> Result<String, RequestError> {
        let bodies: Vec<Body> = functions.iter().map(Body::new).collect();
        match format {
            Format::Asm => asm::module(&bodies),
            Format::Llvm => Ok(llvm::module(&bodies)),
            _ => Ok(acle::module(&bodies)),
        }
    }

    fn loops(&self, format: Format, function: &LoopFunction) -> Result<String, RequestError> {
        loops::loops(format, function)
    }

    fn spellings(&self, target: Target, op: &Op) -> BTreeMap<Format, String> {
        let row = op.get::<Instruction>().row(is_sve(target));
        let cpp = row.fill(row.cpp, |letter| match letter {
            'a' | 'b' => Some(letter.into()),
            'c' => Some("constant".into()),
            't' => Some("tables".into()),
            _ => None,
        });
        let llvm = match row.llvm {
            Ir::Shuffle if row.operands.is_empty() => "zeroinitializer".to_owned(),
            Ir::Shuffle | Ir::Splat => "shufflevector".to_owned(),
            Ir::Plain(text) => text.split(" $").next().unwrap_or_default().to_owned(),
            Ir::Call(name, _) => format!("llvm.{}", row.fill(name, |_| None)),
        };
        BTreeMap::from([(Format::Asm, row.sample()), (Format::Cpp, cpp), (Format::Llvm, llvm)])
    }
}

/// A function in the caller's registers.
struct Body<'a> {
    function: &'a Function<'a>,
    target: Target,
    circuit: Circuit,
    passing: Passing,
    /// The loops that it is the body of, if any.
    nest: Option<&'a Nest>,
}

/// A register in memory: `register + Σ iₖ·stepsₖ` past a pointer.
struct Place<'a> {
    pointer: String,
    register: usize,
    steps: &'a [i64],
}

impl<'a> Body<'a> {
    fn new(function: &'a Function) -> Self {
        let question = function.question;
        let circuit = question.in_callers_terms(function.circuit);
        let passing = Passing::of(question.sources(), circuit.outputs.len());
        Self { function, target: question.target(), circuit, passing, nest: None }
    }

    fn source_place(&self, input: usize) -> Place<'a> {
        let plain = || Place { pointer: "src".to_owned(), register: input, steps: &[] };
        self.nest.map_or_else(plain, |nest| Place::of(&nest.loads[input]))
    }

    fn result_place(&self, output: usize) -> Place<'a> {
        let plain = || Place { pointer: "out".to_owned(), register: output, steps: &[] };
        self.nest.map_or_else(plain, |nest| Place::of(&nest.stores[output]))
    }

    /// The parameter that an input arrives in: `src1`, or `src1_0` and so on for a wide source.
    fn parameter(&self, input: usize) -> String {
        match self.function.question.sources().part(input) {
            (source, None) => format!("src{source}"),
            (source, Some(register)) => format!("src{source}_{register}"),
        }
    }

    fn is_sve(&self) -> bool {
        is_sve(self.target)
    }

    fn is_scalable(&self) -> bool {
        self.function.question.problem().is_scalable()
    }

    fn on_predicates(&self) -> bool {
        self.function.question.sources().carrier == Carrier::Predicate
    }

    /// Every source register if they arrive in registers, or else those that it reads.
    fn inputs(&self) -> Vec<usize> {
        let sources = self.function.question.sources();
        if self.passing == Passing::Registers {
            return (0..sources.registers.total()).collect();
        }
        let read =
            self.circuit.nodes.iter().flat_map(|node| &node.args).chain(&self.circuit.outputs);
        let inputs = read
            .filter_map(|&value| if let Value::Input(input) = value { Some(input) } else { None });
        Vec::from_iter(inputs.collect::<std::collections::BTreeSet<_>>())
    }

    /// The name of each step's result, its instruction, and the names of its operands.
    fn steps(&self) -> impl Iterator<Item = (String, &Instruction, Vec<String>)> {
        self.circuit.nodes.iter().enumerate().map(|(index, node)| {
            let instruction = node.op.get();
            (name(Value::Node(index)), instruction, node.args.iter().copied().map(name).collect())
        })
    }

    /// What it asks of the processor.
    fn needs(&self) -> Option<String> {
        let lengths = match self.is_scalable() {
            true => "128-, 256- or 512".to_owned(),
            false => (8 * self.target.register_bytes()).to_string(),
        };
        self.is_sve().then(|| format!("Needs SVE2 with {lengths}-bit vectors."))
    }

    fn comment(&self, marker: &str) -> String {
        let notes: &[&str] = match self.passing {
            Passing::Registers => &[],
            Passing::Memory => &[
                "It reads whole registers from its first pointer, and writes them to its second.",
                "The two must not overlap.",
            ],
        };
        let places = parameters::places(self.function.question);
        let notes = notes.iter().map(|&note| note.to_owned()).chain(places);
        self.function.comment(marker, self.needs().into_iter().chain(notes))
    }
}

fn name(value: Value) -> String {
    match value {
        Value::Input(input) => format!("in{input}"),
        Value::Node(node) => format!("v{node}"),
    }
}

fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
