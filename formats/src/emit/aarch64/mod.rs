//! Printers for NEON and SVE.

mod acle;
mod asm;
mod llvm;
mod neon_acle;
mod neon_llvm;
mod sve_acle;
mod sve_llvm;

use lanewright_isa::aarch64::{Instruction, Passing};
use lanewright_isa::{Carrier, Circuit, Format, RequestError, Target, TargetName, Value};

use super::Function;

pub(super) fn module(format: Format, functions: &[Function]) -> Result<String, RequestError> {
    let bodies: Vec<Body> = functions.iter().map(Body::new).collect();
    match format {
        Format::Asm => asm::module(&bodies),
        Format::Llvm => Ok(llvm::module(&bodies)),
        _ => Ok(acle::module(&bodies)),
    }
}

/// A function in the caller's registers.
struct Body<'a> {
    function: &'a Function<'a>,
    target: Target,
    circuit: Circuit,
    passing: Passing,
}

impl<'a> Body<'a> {
    fn new(function: &'a Function) -> Self {
        let question = function.question;
        let circuit = question.in_callers_terms(function.circuit);
        let passing = Passing::of(question.sources(), circuit.outputs.len());
        Self { function, target: question.target(), circuit, passing }
    }

    fn is_sve(&self) -> bool {
        self.target.name() == TargetName::Sve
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
            return (0..sources.count * sources.registers_each).collect();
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
            let instruction = node.op.as_aarch64().expect("the circuit is well formed");
            (name(Value::Node(index)), instruction, node.args.iter().copied().map(name).collect())
        })
    }

    fn comment(&self, marker: &str) -> String {
        let mut lines = Vec::new();
        if self.is_scalable() {
            lines.push("Needs SVE2 with 128-, 256- or 512-bit vectors.".to_owned());
        } else if self.is_sve() {
            lines
                .push(format!("Needs SVE2 with {}-bit vectors.", 8 * self.target.register_bytes()));
        }
        if self.passing == Passing::Memory {
            lines.push(
                "It reads whole registers from its first pointer, and writes them to its second."
                    .to_owned(),
            );
            lines.push("The two must not overlap.".to_owned());
        }
        self.function.comment(marker, lines)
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
