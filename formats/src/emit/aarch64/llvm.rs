//! LLVM IR. Between steps, every vector is one of bytes.

use std::collections::BTreeSet;
use std::fmt;

use lanewright_isa::aarch64::Passing;
use lanewright_isa::{Carrier, Element, Op, Value};

use super::{Body, listed, name, neon_llvm, sve_llvm};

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
    /// Values are named after the step that they belong to.
    step: String,
    parts: usize,
}

impl Builder {
    fn begin(&mut self, step: String) {
        (self.step, self.parts) = (step, 0);
    }

    pub fn define(&mut self, kind: &str, instruction: String) -> Typed {
        let value = format!("%{}.{}", self.step, self.parts);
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
            format!("@table.{}", self.globals.len()),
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

    fn register_at(&mut self, kind: &str, pointer: &str, index: usize) -> Typed {
        self.define("ptr", format!("getelementptr {kind}, ptr {pointer}, i64 {index}"))
    }
}

pub(super) fn module(bodies: &[Body]) -> String {
    let mut builder = Builder::default();
    bodies.iter().for_each(|body| function(body, &mut builder));
    let Builder { text, globals, declarations, .. } = builder;
    let rest: String = globals.into_iter().chain(declarations).collect();
    let gap = if rest.is_empty() { "" } else { "\n" };
    format!("target triple = \"aarch64-unknown-linux-gnu\"\n{text}{gap}{rest}")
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
    let sources = listed(body.inputs().into_iter().map(|input| format!("{interface} %src{input}")));
    match (body.passing, body.circuit.outputs.len()) {
        (Passing::Memory, _) => {
            ("void".to_owned(), "ptr noalias %src, ptr noalias %out".to_owned())
        }
        (_, 1) => (interface.to_owned(), sources),
        (_, results) => (format!("{{ {} }}", listed(vec![interface; results])), sources),
    }
}

fn function(body: &Body, builder: &mut Builder) {
    let interface = interface(body);
    let holder =
        |carrier| register_type(body, 1, if carrier == Carrier::Predicate { "i1" } else { "i8" });
    let (result, parameters) = signature(body, &interface);
    let attributes = if body.is_sve() { sve_llvm::attributes(body) } else { String::new() };
    let (comment, function) = (body.comment(";"), &body.function.name);
    builder.text +=
        &format!("\n{comment}define {result} @{function}({parameters}) nounwind{attributes} {{\n");

    let mut values = std::collections::HashMap::new();
    for input in body.inputs() {
        builder.begin(name(Value::Input(input)));
        let source = match body.passing {
            Passing::Registers => Typed::new(&interface, format!("%src{input}")),
            Passing::Memory => {
                let address = builder.register_at(&interface, "%src", input);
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
    let returned = give(body.passing, &outputs.collect::<Vec<_>>(), &result, builder);
    builder.text += &format!("  ret {returned}\n}}\n");
}

/// Stores or packs the results, and gives the operand of `ret`.
fn give(passing: Passing, outputs: &[Typed], result: &str, builder: &mut Builder) -> String {
    match (passing, outputs) {
        (Passing::Registers, [only]) => only.to_string(),
        (Passing::Registers, _) => {
            let pack = |so_far, (index, output)| {
                builder.define(result, format!("insertvalue {so_far}, {output}, {index}"))
            };
            outputs.iter().enumerate().fold(Typed::new(result, "poison"), pack).to_string()
        }
        (Passing::Memory, _) => {
            for (index, output) in outputs.iter().enumerate() {
                let address = builder.register_at(&output.kind, "%out", index);
                builder.text += &format!("  store {output}, {address}, align 1\n");
            }
            result.to_owned()
        }
    }
}
