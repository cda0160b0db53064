//! LLVM IR. Between steps, every vector is one of bytes.

mod builder;
mod inline;

use crate::inline::Inline;
use std::collections::HashMap;

use lanewright_ir::{Carrier, Element, Op, Value};

pub use builder::{Builder, Typed};

use crate::body::name;
use crate::{Body, Looped, Passing, listed, parameters};

/// What is particular to one family's IR.
pub trait Dialect {
    /// What an input must go through before any step reads it.
    fn barrier(&self, _: &Body, _input: usize) -> Option<Inline<'static>> {
        None
    }

    fn triple(&self) -> &'static str;

    /// A function's attributes, each after a space.
    fn attributes(&self, body: &Body) -> String;

    /// Writes what a function starts with.
    fn guard(&self, _: &Body, _: &mut Builder) {}

    /// A whole register, as lanes of that many bytes and that type.
    fn register_type(&self, body: &Body, bytes: usize, scalar: &str) -> String;

    /// Writes one step. Its result may have any type of its register's size.
    fn step(&self, body: &Body, op: &Op, args: &[Typed], builder: &mut Builder) -> Typed;
}

pub fn module(dialect: &dyn Dialect, bodies: &[Body]) -> String {
    let mut builder = Builder::default();
    for body in bodies {
        let (result, parameters) = signature(body, &interface(dialect, body));
        let declaration = format!("{result} @{}({parameters})", body.function.name);
        open(dialect, body, &body.comment(";"), &declaration, &mut builder);
        let returned = statements(dialect, body, &result, &mut builder);
        builder.text += &format!("  ret {returned}\n}}\n");
    }
    builder.finish(dialect.triple())
}

pub fn loops(dialect: &dyn Dialect, looped: &Looped) -> String {
    let mut builder = Builder::default();
    let sources = listed(looped.sources().map(|source| format!("ptr %src{source}")));
    let numbers = parameters::identifiers_in(looped.function.loops).into_iter();
    let numbers = String::from_iter(numbers.map(|name| format!(", i32 %{name}")));
    let declaration =
        format!("void @{}({sources}, ptr noalias %out{numbers})", looped.function.name);
    open(dialect, &looped.bodies[0], &looped.comment(";"), &declaration, &mut builder);
    for (number, (body, counts)) in looped.nests().enumerate() {
        builder.scope = format!("nest{number}.");
        builder.repeat(counts, |builder| _ = statements(dialect, body, "void", builder));
    }
    builder.text += "  ret void\n}\n";
    builder.finish(dialect.triple())
}

fn open(
    dialect: &dyn Dialect,
    body: &Body,
    comment: &str,
    declaration: &str,
    builder: &mut Builder,
) {
    builder.function = body.function.name.to_owned();
    builder.text +=
        &format!("\n{comment}define {declaration} nounwind{} {{\n", dialect.attributes(body));
    builder.begin("guard".to_owned());
    dialect.guard(body, builder);
}

/// The type in which a function takes and gives its registers.
fn interface(dialect: &dyn Dialect, body: &Body) -> String {
    let element = body.function.question.element();
    let bytes = body.target.lane_bytes(element);
    let integer = format!("i{}", 8 * bytes);
    let scalar = match element {
        Element::I1 => "i1",
        Element::F16 => "half",
        Element::Bf16 => "bfloat",
        Element::F32 => "float",
        Element::F64 => "double",
        _ => &integer,
    };
    dialect.register_type(body, bytes, scalar)
}

fn signature(body: &Body, interface: &str) -> (String, String) {
    let sources =
        body.inputs().into_iter().map(|input| format!("{interface} %{}", body.parameter(input)));
    let scalars = parameters::identifiers(body.function.question).into_iter();
    let sources = listed(sources.chain(scalars.map(|name| format!("i32 %{name}"))));
    match (body.passing, body.circuit.outputs.len()) {
        (Passing::Memory, _) => {
            ("void".to_owned(), "ptr noalias %src, ptr noalias %out".to_owned())
        }
        (_, 1) => (interface.to_owned(), sources),
        (_, results) => (format!("{{ {} }}", listed(vec![interface; results])), sources),
    }
}

/// Writes the loads, the steps and the stores, and gives the operand of `ret`.
fn statements(dialect: &dyn Dialect, body: &Body, result: &str, builder: &mut Builder) -> String {
    let interface = interface(dialect, body);
    let holder = |carrier| {
        dialect.register_type(body, 1, if carrier == Carrier::Predicate { "i1" } else { "i8" })
    };
    let mut values = HashMap::new();
    for input in body.inputs() {
        builder.begin(name(Value::Input(input)));
        let source = match body.passing {
            Passing::Registers => Typed::new(&interface, format!("%{}", body.parameter(input))),
            Passing::Memory => {
                let address = builder.register_at(&interface, &body.source_place(input));
                builder.load(&interface, &address)
            }
        };
        let mut held = builder.cast(&source, &holder(body.carrier()));
        if let Some(barrier) = dialect.barrier(body, input) {
            held = barrier.in_llvm(builder, &held.kind, std::slice::from_ref(&held));
        }
        values.insert(name(Value::Input(input)), held);
    }
    for step in body.steps() {
        builder.begin(step.name.clone());
        let args = Vec::from_iter(step.args.iter().map(|arg| values[arg].clone()));
        let value = dialect.step(body, step.op, &args, builder);
        values.insert(step.name, builder.cast(&value, &holder(step.op.result_carrier())));
    }
    builder.begin("result".to_owned());
    let outputs =
        body.circuit.outputs.iter().map(|&value| builder.cast(&values[&name(value)], &interface));
    give(body, &outputs.collect::<Vec<_>>(), result, builder)
}

fn give(body: &Body, outputs: &[Typed], result: &str, builder: &mut Builder) -> String {
    match (body.passing, outputs) {
        (Passing::Registers, [only]) => only.to_string(),
        (Passing::Registers, _) => {
            let pack = |so_far, (index, output)| {
                builder.define(result, format!("insertvalue {so_far}, {output}, {index}"))
            };
            outputs.iter().enumerate().fold(Typed::new(result, "poison"), pack).to_string()
        }
        (Passing::Memory, _) => {
            for (index, output) in outputs.iter().enumerate() {
                let address = builder.register_at(&output.kind, &body.result_place(index));
                builder.text += &format!("  store {output}, {address}, align 1\n");
            }
            result.to_owned()
        }
    }
}
