//! C++ for Peano. Inside, every value has an integer type: several of the headers' floating-point
//! overloads pick the wrong lane width.

pub(super) mod loops;
mod run_time;

use crate::aie::AIE2;
use lanewright_codegen::{Function, parameters};
use lanewright_ir::{Carrier, Element, Operation, Question, SourceRegister, Value};

use super::walk::{Passed, StepPrinter, extra_instructions, lacks_intrinsic, padded};
use crate::aie::{AIE2P, Instruction, shuffle_modes};

const WORDS: &str = "v16int32";
const BYTES: &str = "v64uint8";
const ACCUMULATOR: &str = "v16acc32";
const PREDICATE: &str = "unsigned long long";

const INTRINSICS: [&str; 8] =
    ["shuffle", "shift_bytes", "shiftx", "sel", "lt", "eqz", "concat", "broadcast_v2s32"];
const INTRINSIC_FAMILIES: [&str; 3] = ["broadcast_elem", "broadcast_to_v", "extract_v"];
const LANE_TYPES: [&str; 6] = ["int", "uint", "float", "bfloat", "acc", "accfloat"];

/// Whether a function of that name would clash with an intrinsic or a type that the code uses.
pub(in crate::aie) fn is_peano_name(name: &str) -> bool {
    let digit = |letter: char| letter.is_ascii_digit();
    let lane = name.strip_prefix('v').filter(|rest| rest.starts_with(digit));
    let splat = name.strip_prefix("broadcast_").map(|rest| rest.trim_end_matches(digit));
    INTRINSICS.contains(&name)
        || INTRINSIC_FAMILIES.iter().any(|family| name.starts_with(family))
        || name.ends_with(digit) && LANE_TYPES.contains(&name.trim_end_matches(digit))
        || matches!(splat, Some("s" | "u"))
        || lane.is_some_and(|lane| LANE_TYPES.contains(&lane.trim_matches(digit)))
}

pub(super) fn function(function: &Function) -> String {
    let question = function.question;
    let mut printer = Cpp::new(question);
    let carrier = question.sources().carrier;
    let declare = |index| match Passed::source(question, index).held_in {
        Some(size) => format!("{} src{index}", users_type(question, carrier, size)),
        None => format!("const {} *src{index}", users_type(question, carrier, 1)),
    };
    let mut parameters: Vec<String> = (0..question.sources().count()).map(declare).collect();
    parameters.extend(parameters::declarations(question));
    parameters::unread(function).for_each(|statement| printer.line(&statement));

    let (passed, results) = (Passed::results(question), printer.walk(function));
    let mut returns = "void".to_owned();
    for (index, (result, registers)) in passed.iter().zip(&results).enumerate() {
        let name = if passed.len() == 1 { "result".to_owned() } else { format!("result{index}") };
        let type_name = users_type(question, result.carrier, result.held_in.unwrap_or(1));
        match result.held_in {
            Some(size) if passed.len() == 1 => {
                printer.line(&format!("return {};", joined(registers, size).cast(&type_name)));
                returns = type_name;
            }
            Some(size) => {
                printer.line(&format!("{name} = {};", joined(registers, size).cast(&type_name)));
                parameters.push(format!("{type_name} &{name}"));
            }
            None => {
                for (at, register) in registers.iter().enumerate() {
                    printer.line(&format!("{name}[{at}] = {};", register.cast(&type_name)));
                }
                parameters.push(format!("{type_name} *{name}"));
            }
        }
    }
    format!(
        "{}inline __attribute__((always_inline)) {returns} {}({}) {{\n{}{}}}\n",
        function.comment("//", notes(&[*function])),
        function.name,
        parameters.join(", "),
        unread_sources(function),
        printer.body,
    )
}

fn notes(bodies: &[Function]) -> Vec<String> {
    let target = bodies[0].question.target();
    let mut notes = extra_instructions(bodies, |op| match op {
        Instruction::BroadcastShuffle { bits: 16 | 32, .. } => {
            Some("Peano is not known to fuse a 16- or 32-bit broadcast with a shuffle")
        }
        _ => lacks_intrinsic(target, op),
    });
    notes.extend(extra_instructions(bodies, |op| {
        let by_words = target == AIE2P && matches!(op, Instruction::BroadcastBy { bits: 64, .. });
        by_words.then_some("Peano's header extracts a 64-bit lane as two words")
    }));
    notes
}

fn read_sources(function: &Function) -> impl Iterator<Item = usize> {
    let values = function.circuit.nodes.iter().flat_map(|node| &node.args);
    values.chain(&function.circuit.outputs).filter_map(|value| match *value {
        Value::Input(input) => Some(function.question.source_map()[input].source),
        Value::Node(_) => None,
    })
}

/// Keeps `-Wunused-parameter` quiet.
fn unread_sources(function: &Function) -> String {
    let mut read = vec![false; function.question.sources().count()];
    read_sources(function).for_each(|source| read[source] = true);
    (0..read.len()).filter(|&at| !read[at]).map(|at| format!("  (void)src{at};\n")).collect()
}

/// The type of that many registers of the caller's element. Peano has no 8-, 16- or 64-bit IEEE
/// floats, so those travel as integers.
fn users_type(question: &Question, carrier: Carrier, registers: usize) -> String {
    let bits = 8 * question.target().lane_bytes(question.element());
    let lane = match (carrier, question.element()) {
        (Carrier::Predicate, _) => return PREDICATE.to_owned(),
        (Carrier::Accumulator, Element::F32) => "accfloat".to_owned(),
        (Carrier::Accumulator, _) => format!("acc{bits}"),
        (_, Element::F32) => "float".to_owned(),
        (_, Element::Bf16) => "bfloat16".to_owned(),
        _ => format!("int{bits}"),
    };
    format!("v{}{lane}", 512 * registers / bits)
}

/// The type that `extract_` and `concat` work on.
fn working_type(carrier: Carrier, registers: usize) -> String {
    format!("v{}{}32", 16 * registers, if carrier == Carrier::Accumulator { "acc" } else { "int" })
}

fn lanes_type(bits: u8) -> &'static str {
    match bits {
        8 => BYTES,
        16 => "v32int16",
        _ => WORDS,
    }
}

#[derive(Clone)]
struct Expression {
    text: String,
    type_name: String,
    carrier: Carrier,
}

impl Expression {
    fn cast(&self, to: &str) -> String {
        if self.type_name == to { self.text.clone() } else { format!("({to}){}", self.text) }
    }
}

fn joined(registers: &[Expression], size: usize) -> Expression {
    let carrier = registers[0].carrier;
    if size == 1 {
        return registers[0].clone();
    }
    let part = |register: &Expression| register.cast(&working_type(carrier, 1));
    let parts: Vec<String> = padded(registers, size).iter().map(part).collect();
    let text = format!("concat({})", parts.join(", "));
    Expression { text, type_name: working_type(carrier, size), carrier }
}

struct Cpp<'a> {
    question: &'a Question,
    body: String,
    indent: usize,
}

impl<'a> Cpp<'a> {
    fn new(question: &'a Question) -> Self {
        Self { question, body: String::new(), indent: 1 }
    }

    fn line(&mut self, statement: &str) {
        self.body += &format!("{}{statement}\n", "  ".repeat(self.indent));
    }

    fn define(&mut self, name: &str, value: Expression, remark: &str) -> Expression {
        self.line(&format!("const {} {name} = {};{remark}", value.type_name, value.text));
        Expression { text: name.to_owned(), ..value }
    }

    fn broadcast(&self, a: &Expression, bits: u8, lane: impl std::fmt::Display) -> String {
        let a = a.cast(lanes_type(bits));
        match (bits, self.question.target() == AIE2) {
            // AIE2's broadcast_elem_s64 takes a 32-bit lane.
            (64, true) => format!("broadcast_v2s32(extract_v2int32({a}, {lane}))"),
            (64, _) => format!("broadcast_elem_s64({a}, {lane})"),
            (128, _) => format!("broadcast_elem_128({a}, {lane})"),
            _ => format!("broadcast_elem({a}, {lane})"),
        }
    }

    /// The type and text of a step's value.
    fn call(&self, op: &Instruction, args: &[Expression]) -> (&'static str, String) {
        let list = |type_name| {
            args.iter().take(2).map(|arg| arg.cast(type_name)).collect::<Vec<_>>().join(", ")
        };
        let words = crate::aie::cost::constant_words(self.question.problem().instructions(), op);
        match *op {
            Instruction::Shuffle { mode, into: Some(Carrier::Accumulator) } => {
                (ACCUMULATOR, format!("({ACCUMULATOR})shuffle({}, {mode})", list(WORDS)))
            }
            Instruction::Shuffle { mode, .. } => {
                (WORDS, format!("shuffle({}, {mode})", list(WORDS)))
            }
            Instruction::Shift { bytes } => {
                (WORDS, format!("shift_bytes({}, {bytes})", list(WORDS)))
            }
            Instruction::ShiftAlign { step, bytes } => {
                (WORDS, format!("shiftx({}, {step}, {bytes})", list(WORDS)))
            }
            Instruction::Select { bits: 8, mask } => {
                (BYTES, format!("sel({}, {mask}ull)", list(BYTES)))
            }
            Instruction::Select { bits, .. } => {
                (lanes_type(bits), format!("sel({}, {:#x}u)", list(lanes_type(bits)), words[0]))
            }
            Instruction::SelectBy {} => (BYTES, format!("sel({}, {})", list(BYTES), args[2].text)),
            Instruction::Broadcast { bits, lane } => {
                (lanes_type(bits), self.broadcast(&args[0], bits, lane))
            }
            // The backend fuses a 64-bit broadcast only in this spelling.
            Instruction::BroadcastShuffle { bits: 64, lane, mode } => {
                let lane = format!("extract_v4bfloat16({}, {lane})", list("v32bfloat16"));
                (WORDS, format!("({WORDS})shuffle(broadcast_to_v32bfloat16({lane}), {mode})"))
            }
            Instruction::BroadcastShuffle { bits, lane, mode } => {
                let spread = self.broadcast(&args[0], bits, lane);
                (lanes_type(bits), format!("shuffle({spread}, {mode})"))
            }
            Instruction::Splat { bits: 8, value } => (BYTES, format!("broadcast_u8({value})")),
            Instruction::Splat { bits, .. } => {
                (lanes_type(bits), format!("broadcast_s{bits}({})", words[0]))
            }
            Instruction::LessThan {} => (PREDICATE, format!("lt({})", list(BYTES))),
            Instruction::IsZero {} => (PREDICATE, format!("eqz({})", list(BYTES))),
            Instruction::ToVector {} => (WORDS, list(WORDS)),
            Instruction::ToAccumulator {} => (ACCUMULATOR, list(ACCUMULATOR)),
            _ => unreachable!("{op:?} is not an AIE instruction"),
        }
    }
}

impl StepPrinter for Cpp<'_> {
    type Register = Expression;

    fn source(&mut self, SourceRegister { source, register }: SourceRegister) -> Expression {
        let Passed { carrier, held_in, .. } = Passed::source(self.question, source);
        let type_name = users_type(self.question, carrier, held_in.unwrap_or(1));
        let whole = Expression { text: format!("src{source}"), type_name, carrier };
        let part = match held_in {
            Some(1) => return whole,
            Some(size) => {
                let (type_name, whole) =
                    (working_type(carrier, 1), whole.cast(&working_type(carrier, size)));
                let text = format!("extract_{type_name}({whole}, {register})");
                Expression { text, type_name, carrier }
            }
            None => Expression { text: format!("src{source}[{register}]"), ..whole },
        };
        self.define(&format!("s{source}_{register}"), part, "")
    }

    fn step(&mut self, id: &str, op: &Instruction, args: &[Expression]) -> Expression {
        if op.is_run_time() {
            return self.run_time_step(id, op, args);
        }
        let (type_name, text) = self.call(op, args);
        let remark = match *op {
            Instruction::Shuffle { mode, .. } | Instruction::BroadcastShuffle { mode, .. } => {
                format!(" // {}", shuffle_modes(self.question.target())[usize::from(mode)].name)
            }
            _ => String::new(),
        };
        let value = Expression { text, type_name: type_name.into(), carrier: op.result_carrier() };
        self.define(id, value, &remark)
    }
}
