//! LLVM IR. Between steps, every vector is one of bytes.

use std::collections::BTreeSet;
use std::fmt;

use lanewright_codegen::parameters;
use lanewright_ir::{Carrier, Element, Op, Operation, Value};

use super::loops::Looped;
use super::{Body, Place, listed, name, neon_llvm, run_time, sve_llvm};
use crate::aarch64::Passing;

/// An operand with its type.
#[derive(Clone)]
pub(super) struct Typed {
    pub kind: String,
    pub value: String,
}

impl Typed {
    pub fn new(kind: impl Into<String>, value: impl ToString) -> Self {
        Self { kind: kind.into(), value: value.to_string() }
    }
}

impl fmt::Display for Typed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.value)
    }
}

/// A module under construction.
#[derive(Default)]
pub(super) struct Builder {
    text: String,
    globals: Vec<String>,
    declarations: BTreeSet<String>,
    /// The function under way. Its tables take its name, so that modules can be joined.
    function: String,
    /// Starts the names in one nest of loops.
    scope: String,
    /// Values are named after the step that they belong to.
    step: String,
    parts: usize,
}

impl Builder {
    fn begin(&mut self, step: String) {
        (self.step, self.parts) = (step, 0);
    }

    pub fn define(&mut self, kind: &str, instruction: String) -> Typed {
        let value = format!("%{}{}.{}", self.scope, self.step, self.parts);
        self.text += &format!("  {value} = {instruction}\n");
        self.parts += 1;
        Typed::new(kind, value)
    }

    pub fn cast(&mut self, value: &Typed, kind: &str) -> Typed {
        if value.kind == kind {
            value.clone()
        } else {
            self.define(kind, format!("bitcast {value} to {kind}"))
        }
    }

    pub fn call(&mut self, kind: &str, intrinsic: &str, args: &[Typed]) -> Typed {
        let kinds = listed(args.iter().map(|arg| &arg.kind));
        self.declarations.insert(format!("declare {kind} @llvm.{intrinsic}({kinds})\n"));
        self.define(kind, format!("call {kind} @llvm.{intrinsic}({})", listed(args)))
    }

    /// The address of those constant bytes.
    pub fn table(&mut self, bytes: &[u8]) -> Typed {
        let (name, values) = (
            format!("@{}.table.{}", self.function, self.globals.len()),
            listed(bytes.iter().map(|byte| format!("i8 {byte}"))),
        );
        self.globals.push(format!(
            "{name} = private unnamed_addr constant [{} x i8] [{values}]\n",
            bytes.len()
        ));
        Typed::new("ptr", name)
    }

    pub fn load(&mut self, kind: &str, address: &Typed) -> Typed {
        self.define(kind, format!("load {kind}, {address}, align 1"))
    }

    fn register_at(&mut self, kind: &str, place: &Place) -> Typed {
        let index = place.terms().fold(Typed::new("i64", place.register), |sum, (k, step)| {
            let term = self.define("i64", format!("mul nsw i64 %{}i{k}, {step}", self.scope));
            self.define("i64", format!("add nsw {sum}, {}", term.value))
        });
        self.define("ptr", format!("getelementptr {kind}, ptr %{}, {index}", place.pointer))
    }

    /// Writes loops with those counts around whatever `inside` writes.
    fn repeat(&mut self, counts: &[usize], inside: impl FnOnce(&mut Self)) {
        let indices = Vec::from_iter((0..counts.len()).map(|k| format!("{}i{k}", self.scope)));
        for i in &indices {
            self.text += &format!(
                "  br label %{i}.before\n{i}.before:\n  br label %{i}.top\n{i}.top:\n  \
                 %{i} = phi i64 [0, %{i}.before], [%{i}.next, %{i}.bottom]\n"
            );
        }
        inside(self);
        for (i, count) in indices.iter().zip(counts).rev() {
            self.text += &format!(
                "  br label %{i}.bottom\n{i}.bottom:\n  %{i}.next = add nuw nsw i64 %{i}, 1\n  \
                 %{i}.more = icmp ult i64 %{i}.next, {count}\n  \
                 br i1 %{i}.more, label %{i}.top, label %{i}.after\n{i}.after:\n"
            );
        }
    }

    fn open(&mut self, comment: &str, declaration: &str, body: &Body) {
        self.function = body.function.name.to_owned();
        let attributes = if body.is_sve() { sve_llvm::attributes(body) } else { String::new() };
        self.text += &format!("\n{comment}define {declaration} nounwind{attributes} {{\n");
    }

    fn finish(self) -> String {
        let Self { text, globals, declarations, .. } = self;
        let rest: String = globals.into_iter().chain(declarations).collect();
        let gap = if rest.is_empty() { "" } else { "\n" };
        format!("target triple = \"aarch64-unknown-linux-gnu\"\n{text}{gap}{rest}")
    }
}

pub(super) fn module(bodies: &[Body]) -> String {
    let mut builder = Builder::default();
    for body in bodies {
        let (result, parameters) = signature(body, &interface(body));
        let declaration = format!("{result} @{}({parameters})", body.function.name);
        builder.open(&body.comment(";"), &declaration, body);
        let returned = statements(body, &result, &mut builder);
        builder.text += &format!("  ret {returned}\n}}\n");
    }
    builder.finish()
}

pub(super) fn loops(looped: &Looped) -> String {
    let mut builder = Builder::default();
    let sources = listed(looped.sources().map(|source| format!("ptr %src{source}")));
    let declaration = format!("void @{}({sources}, ptr noalias %out)", looped.function.name);
    builder.open(&looped.comment(";"), &declaration, &looped.bodies[0]);
    for (number, (body, counts)) in looped.nests().enumerate() {
        builder.scope = format!("nest{number}.");
        builder.repeat(counts, |builder| _ = statements(body, "void", builder));
    }
    builder.text += "  ret void\n}\n";
    builder.finish()
}

fn register_type(body: &Body, bytes: usize, scalar: &str) -> String {
    format!("<{}{} x {scalar}>", if body.is_sve() { "vscale x " } else { "" }, 16 / bytes)
}

/// The type in which a function takes and gives its registers.
fn interface(body: &Body) -> String {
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
    register_type(body, bytes, scalar)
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
fn statements(body: &Body, result: &str, builder: &mut Builder) -> String {
    let interface = interface(body);
    let holder =
        |carrier| register_type(body, 1, if carrier == Carrier::Predicate { "i1" } else { "i8" });
    let mut values = std::collections::HashMap::new();
    for input in body.inputs() {
        builder.begin(name(Value::Input(input)));
        let source = match body.passing {
            Passing::Registers => Typed::new(&interface, format!("%{}", body.parameter(input))),
            Passing::Memory => {
                let address = builder.register_at(&interface, &body.source_place(input));
                builder.load(&interface, &address)
            }
        };
        let bytes = builder.cast(&source, &holder(body.function.question.sources().carrier));
        values.insert(name(Value::Input(input)), bytes);
    }
    for (step, instruction, args) in body.steps() {
        builder.begin(step.clone());
        let args: Vec<Typed> = args.iter().map(|arg| values[arg].clone()).collect();
        let value = match body.is_sve() {
            _ if instruction.is_run_time() => run_time::llvm(body, instruction, &args, builder),
            true => sve_llvm::execute(instruction, &args, body.target, builder),
            false => neon_llvm::execute(instruction, &args, builder),
        };
        values.insert(
            step,
            builder.cast(&value, &holder(Op::from(instruction.clone()).result_carrier())),
        );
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
