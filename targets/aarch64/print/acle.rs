//! A header of ACLE intrinsics, for C and C++. Between steps, every vector is one of bytes.

use lanewright_codegen::parameters;
use lanewright_ir::{Carrier, Element, Op, Operation};

use super::loops::Looped;
use super::{Body, Place, listed, name, neon_acle, run_time, sve_acle};
use crate::aarch64::Passing;

/// The table that one step reads, if any.
pub(super) struct Step {
    pub table_name: String,
    pub table: Vec<u8>,
}

impl Step {
    /// Has the table defined, and gives its name.
    pub fn table(&mut self, bytes: Vec<u8>) -> &str {
        self.table = bytes;
        &self.table_name
    }
}

pub(super) fn module(bodies: &[Body]) -> String {
    includes(bodies) + &bodies.iter().map(function).collect::<String>()
}

pub(super) fn loops(looped: &Looped) -> String {
    let interface = Interface::new(&looped.bodies[0]);
    let nest = |(body, counts): (&Body, &[usize])| {
        let wrap = |lines: Vec<String>, opening: String| {
            [opening].into_iter().chain(lines.iter().map(indented)).chain(["}".into()]).collect()
        };
        let heads = counts.iter().enumerate().rev();
        let heads =
            heads.map(|(k, count)| format!("for (int i{k} = 0; i{k} < {count}; i{k}++) {{"));
        let block = counts.is_empty().then(|| "{".to_owned());
        heads.chain(block).fold(statements(body, &interface), wrap)
    };
    let unread = looped.unread_sources().map(|source| format!("(void)src{source};"));
    let lines = unread.chain(looped.nests().flat_map(nest));
    let lines: String = lines.map(|line| indented(line) + "\n").collect();
    let (name, scalar) = (looped.function.name, &interface.scalar);
    let sources = listed(looped.sources().map(|source| format!("const {scalar} *src{source}")));
    format!(
        "{}\n{}static inline void {name}({sources}, {scalar} *out) {{\n{lines}}}\n",
        includes(&looped.bodies),
        looped.comment("//")
    )
}

fn indented(line: impl std::fmt::Display) -> String {
    format!("    {line}")
}

fn includes(bodies: &[Body]) -> String {
    match bodies.iter().find(|body| !body.is_scalable()) {
        Some(body) if !body.is_sve() => "#include <arm_neon.h>\n".to_owned(),
        fixed => format!("#include <arm_sve.h>\n{}", fixed.map(length_guard).unwrap_or_default()),
    }
}

fn length_guard(body: &Body) -> String {
    let bits = 8 * body.target.register_bytes();
    format!(
        "\n#if __ARM_FEATURE_SVE_BITS && __ARM_FEATURE_SVE_BITS != {bits}\n\
         #error \"these permutations are for {bits}-bit vectors\"\n#endif\n"
    )
}

/// The type in which a function takes and gives its registers.
struct Interface {
    suffix: String,
    scalar: String,
    vector: String,
    is_sve: bool,
}

impl Interface {
    fn new(body: &Body) -> Self {
        let element = body.function.question.element();
        let (bits, is_sve) = (8 * body.target.lane_bytes(element), body.is_sve());
        let kind = if matches!(element, Element::F16 | Element::F32 | Element::F64) {
            "float"
        } else {
            "uint"
        };
        let vector = match (body.on_predicates(), is_sve) {
            (true, _) => "svbool_t".to_owned(),
            (false, true) => format!("sv{kind}{bits}_t"),
            (false, false) => format!("{kind}{bits}x{}_t", 128 / bits),
        };
        let scalar = if body.on_predicates() { vector.clone() } else { format!("{kind}{bits}_t") };
        Self { suffix: format!("{}{bits}", &kind[..1]), scalar, vector, is_sve }
    }

    fn cast(&self, value: &str, from: &str, to: &str) -> String {
        match (from == to, self.is_sve) {
            (true, _) => value.to_owned(),
            (false, true) => format!("svreinterpret_{to}({value})"),
            (false, false) => format!("vreinterpretq_{to}_{from}({value})"),
        }
    }

    fn holder(&self, carrier: Carrier) -> &'static str {
        match (carrier, self.is_sve) {
            (Carrier::Predicate, _) => "svbool_t",
            (_, true) => "svuint8_t",
            (_, false) => "uint8x16_t",
        }
    }

    fn place(&self, qualifier: &str, place: &Place) -> String {
        let term = |(k, step): (usize, i64)| {
            format!(" {} {} * i{k}", if step < 0 { '-' } else { '+' }, step.abs())
        };
        let (pointer, register) = (&place.pointer, place.register);
        let terms: String = place.terms().map(term).collect();
        let index =
            if terms.is_empty() { register.to_string() } else { format!("({register}{terms})") };
        match (self.scalar == self.vector, self.is_sve) {
            (true, _) => format!(
                "*({qualifier}svbool_t *)(({qualifier}uint8_t *){pointer} + {index} * svcntd())"
            ),
            (false, true) => format!("svptrue_b8(), ({qualifier}uint8_t *){pointer}, {index}"),
            (false, false) => format!("({qualifier}uint8_t *){pointer} + 16 * {index}"),
        }
    }
}

fn function(body: &Body) -> String {
    let interface = Interface::new(body);
    let lines: String =
        statements(body, &interface).iter().map(|line| indented(line) + "\n").collect();
    format!("\n{}static inline {} {{\n{lines}}}\n", body.comment("//"), signature(body, &interface))
}

fn statements(body: &Body, interface: &Interface) -> Vec<String> {
    let holder = interface.holder(body.function.question.sources().carrier);
    let inputs = body.inputs().into_iter().map(|input| receive(body, interface, holder, input));
    let steps = body.steps().flat_map(|(result, instruction, args)| {
        let mut step = Step { table_name: format!("{result}_table"), table: Vec::new() };
        let value = match body.is_sve() {
            _ if instruction.is_run_time() => run_time::acle(body, instruction, &args, &mut step),
            true => sve_acle::expression(instruction, &args, body.target, &mut step),
            false => neon_acle::expression(instruction, &args, &mut step),
        };
        let holder = interface.holder(Op::from(instruction.clone()).result_carrier());
        let table = format!(
            "static const uint8_t {}[] __attribute__((aligned(2))) = {{{}}};",
            step.table_name,
            listed(&step.table)
        );
        (!step.table.is_empty())
            .then_some(table)
            .into_iter()
            .chain([format!("{holder} {result} = {value};")])
    });
    let outputs = (0..body.circuit.outputs.len()).map(|output| give(body, interface, output));
    parameters::unread(body.function).chain(inputs).chain(steps).chain(outputs).collect()
}

fn signature(body: &Body, Interface { scalar, vector, .. }: &Interface) -> String {
    let (name, results) = (&body.function.name, body.circuit.outputs.len());
    let sources =
        body.inputs().into_iter().map(|input| format!("{vector} {}", body.parameter(input)));
    let sources = sources.chain(parameters::declarations(body.function.question));
    match (body.passing, results) {
        (Passing::Memory, _) => format!("void {name}(const {scalar} *src, {scalar} *out)"),
        (_, 1) => format!("{vector} {name}({})", listed(sources)),
        _ => {
            let outputs = (0..results).map(|output| format!("{vector} *out{output}"));
            format!("void {name}({})", listed(sources.chain(outputs)))
        }
    }
}

fn receive(body: &Body, interface: &Interface, holder: &str, input: usize) -> String {
    let (place, value) =
        (interface.place("const ", &body.source_place(input)), lanewright_ir::Value::Input(input));
    let is_read = || {
        body.circuit.outputs.contains(&value)
            || body.circuit.nodes.iter().any(|node| node.args.contains(&value))
    };
    let source = match body.passing {
        Passing::Registers if !is_read() => return format!("(void){};", body.parameter(input)),
        Passing::Registers => interface.cast(&body.parameter(input), &interface.suffix, "u8"),
        Passing::Memory if body.on_predicates() => place,
        Passing::Memory if body.is_sve() => format!("svld1_vnum_u8({place})"),
        Passing::Memory => format!("vld1q_u8({place})"),
    };
    format!("{holder} {} = {source};", name(value))
}

fn give(body: &Body, interface: &Interface, output: usize) -> String {
    let (place, value) =
        (interface.place("", &body.result_place(output)), name(body.circuit.outputs[output]));
    let typed = interface.cast(&value, "u8", &interface.suffix);
    match body.passing {
        Passing::Registers if body.circuit.outputs.len() == 1 => format!("return {typed};"),
        Passing::Registers => format!("*out{output} = {typed};"),
        Passing::Memory if body.on_predicates() => format!("{place} = {value};"),
        Passing::Memory if body.is_sve() => format!("svst1_vnum_u8({place}, {value});"),
        Passing::Memory => format!("vst1q_u8({place}, {value});"),
    }
}
