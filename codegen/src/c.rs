//! A header of intrinsics, for C and C++. Between steps, every vector is one of bytes.

use crate::inline::Inline;
use lanewright_ir::{Carrier, Value};

use crate::body::name;
use crate::{Body, Looped, Passing, Place, Step, listed, parameters};

/// What is particular to one family's C.
pub trait Dialect {
    /// What an input must go through before any step reads it.
    fn barrier(&self, _: &Body, _input: usize) -> Option<Inline<'static>> {
        None
    }

    /// The lines at the top of the file.
    fn includes(&self, bodies: &[Body]) -> String;

    /// What stands between `static inline` and a function's type.
    fn attributes(&self, _: &Body) -> String {
        String::new()
    }

    /// A statement that a function starts with.
    fn guard(&self, _: &Body) -> Option<String> {
        None
    }

    /// The type of a buffer's elements, and the type in which a function takes and gives registers.
    fn interface(&self, body: &Body) -> [String; 2];

    /// The type of a value between steps.
    fn holder(&self, body: &Body, carrier: Carrier) -> String;

    /// A value of the interface's type as one of the holder's, or, if not `is_inward`, the reverse.
    fn cast(&self, body: &Body, value: &str, is_inward: bool) -> String;

    /// An expression for that register of a buffer.
    fn load(&self, body: &Body, pointer: &str, register: &str) -> String;

    fn store(&self, body: &Body, pointer: &str, register: &str, value: &str) -> String;

    /// Statements that declare the step's result, of that type, and set it.
    fn step(&self, body: &Body, step: &Step, holder: &str) -> Vec<String>;
}

/// The statement that defines a table of bytes.
pub fn table(name: &str, alignment: usize, bytes: &[u8]) -> String {
    format!(
        "static const uint8_t {name}[] __attribute__((aligned({alignment}))) = {{{}}};",
        listed(bytes)
    )
}

pub fn module(dialect: &dyn Dialect, bodies: &[Body]) -> String {
    let function = |body: &Body| {
        let lines = dialect.guard(body).into_iter().chain(statements(dialect, body));
        definition(dialect, body, &body.comment("//"), &signature(dialect, body), lines)
    };
    dialect.includes(bodies) + &bodies.iter().map(function).collect::<String>()
}

pub fn loops(dialect: &dyn Dialect, looped: &Looped) -> String {
    let nest = |(body, counts): (&Body, &[usize])| {
        let wrap = |lines: Vec<String>, opening: String| {
            [opening].into_iter().chain(lines.iter().map(indented)).chain(["}".into()]).collect()
        };
        let heads = counts.iter().enumerate().rev();
        let heads =
            heads.map(|(k, count)| format!("for (int i{k} = 0; i{k} < {count}; i{k}++) {{"));
        let block = counts.is_empty().then(|| "{".to_owned());
        heads.chain(block).fold(statements(dialect, body), wrap)
    };
    let first = &looped.bodies[0];
    let unread = looped.unread_sources().map(|source| format!("(void)src{source};"));
    let loops = looped.function.loops;
    let unread = unread.chain(parameters::mentions(loops));
    let lines = dialect.guard(first).into_iter().chain(unread).chain(looped.nests().flat_map(nest));
    let [scalar, _] = dialect.interface(first);
    let sources = listed(looped.sources().map(|source| format!("const {scalar} *src{source}")));
    let numbers = String::from_iter(
        parameters::identifiers_in(loops).iter().map(|name| format!(", int {name}")),
    );
    let signature = format!("void {}({sources}, {scalar} *out{numbers})", looped.function.name);
    dialect.includes(&looped.bodies)
        + &definition(dialect, first, &looped.comment("//"), &signature, lines)
}

fn definition(
    dialect: &dyn Dialect,
    body: &Body,
    comment: &str,
    signature: &str,
    lines: impl Iterator<Item = String>,
) -> String {
    let lines: String = lines.map(|line| indented(line) + "\n").collect();
    format!("\n{comment}static inline {}{signature} {{\n{lines}}}\n", dialect.attributes(body))
}

fn indented(line: impl std::fmt::Display) -> String {
    format!("    {line}")
}

fn signature(dialect: &dyn Dialect, body: &Body) -> String {
    let [scalar, vector] = dialect.interface(body);
    let (name, results) = (&body.function.name, body.circuit.outputs.len());
    let sources =
        body.inputs().into_iter().map(|input| format!("{vector} {}", body.parameter(input)));
    let sources = sources.chain(parameters::declarations(body.function.question));
    match (body.passing, results) {
        (Passing::Memory, _) => format!("void {name}(const {scalar} *src, {scalar} *out)"),
        (Passing::Registers, 1) => format!("{vector} {name}({})", listed(sources)),
        (Passing::Registers, _) => {
            let outputs = (0..results).map(|output| format!("{vector} *out{output}"));
            format!("void {name}({})", listed(sources.chain(outputs)))
        }
    }
}

fn register(place: &Place) -> String {
    let term = |(k, step): (usize, i64)| {
        format!(" {} {} * i{k}", if step < 0 { '-' } else { '+' }, step.abs())
    };
    let terms: String = place.terms().map(term).collect();
    if terms.is_empty() {
        place.register.to_string()
    } else {
        format!("({}{terms})", place.register)
    }
}

fn statements(dialect: &dyn Dialect, body: &Body) -> Vec<String> {
    let (holder, read) = (dialect.holder(body, body.carrier()), body.read_inputs());
    let receive = |input: usize| {
        let place = body.source_place(input);
        let source = match body.passing {
            Passing::Registers if !read.contains(&input) => {
                return format!("(void){};", body.parameter(input));
            }
            Passing::Registers => dialect.cast(body, &body.parameter(input), true),
            Passing::Memory => dialect.load(body, &place.pointer, &register(&place)),
        };
        let own = name(Value::Input(input));
        let barrier = dialect
            .barrier(body, input)
            .map(|it| " ".to_owned() + &it.in_c(&own, std::slice::from_ref(&own), false));
        format!("{holder} {own} = {source};{}", barrier.unwrap_or_default())
    };
    let give = |(output, &value): (usize, &Value)| {
        let (place, value) = (body.result_place(output), name(value));
        let typed = dialect.cast(body, &value, false);
        match body.passing {
            Passing::Registers if body.circuit.outputs.len() == 1 => format!("return {typed};"),
            Passing::Registers => format!("*out{output} = {typed};"),
            Passing::Memory => dialect.store(body, &place.pointer, &register(&place), &value),
        }
    };
    let step =
        |step: Step| dialect.step(body, &step, &dialect.holder(body, step.op.result_carrier()));
    let inputs = parameters::unread(body.function).chain(body.inputs().into_iter().map(receive));
    let outputs = body.circuit.outputs.iter().enumerate().map(give);
    inputs.chain(body.steps().flat_map(step)).chain(outputs).collect()
}
