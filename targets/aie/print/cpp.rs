//! C++ for Peano. Inside, every value has an integer type: several of the headers' floating-point
//! overloads pick the wrong lane width.

pub(super) mod api;
pub(super) mod loops;
mod run_time;

use crate::aie::AIE2;
use lanewright_codegen::{Function, parameters};
use lanewright_ir::{Carrier, Element, Operation, Question, SourceRegister, Value};

use super::walk::{Passed, StepPrinter, extra_instructions, lacks_intrinsic, padded};
use crate::aie::{AIE2P, Instruction};

const WORDS: &str = "v16int32";
const BYTES: &str = "v64uint8";
const ACCUMULATOR: &str = "v16acc32";
const PREDICATE: &str = "unsigned long long";

const INTRINSICS: [&str; 11] = [
    "shuffle",
    "shift_bytes",
    "shiftx",
    "sel",
    "lt",
    "eqz",
    "concat",
    "broadcast_v2s32",
    "unpack",
    "insert",
    "aie",
];
const INTRINSIC_FAMILIES: [&str; 3] = ["broadcast_elem", "broadcast_to_v", "extract_v"];
const LANE_TYPES: [&str; 6] = ["int", "uint", "float", "bfloat", "acc", "accfloat"];

/// Whether a function of that name would clash with an intrinsic or a type that the code uses.
pub(in crate::aie) fn is_peano_name(name: &str) -> bool {
    let digit = |letter: char| letter.is_ascii_digit();
    let lane = name.strip_prefix('v').filter(|rest| rest.starts_with(digit));
    let splat = name.strip_prefix("broadcast_").map(|rest| rest.trim_end_matches(digit));
    INTRINSICS.contains(&name)
        || crate::aie::shuffle_modes(crate::aie::AIE2PS).iter().any(|mode| mode.name == name)
        || INTRINSIC_FAMILIES.iter().any(|family| name.starts_with(family))
        || name.ends_with(digit) && LANE_TYPES.contains(&name.trim_end_matches(digit))
        || matches!(splat, Some("s" | "u"))
        || lane.is_some_and(|lane| LANE_TYPES.contains(&lane.trim_matches(digit)))
}

/// Another generation has other modes or other traps, and might still compile the code.
pub(super) fn prologue(target: lanewright_ir::Target) -> String {
    let version = if target == AIE2 {
        20
    } else if target == AIE2P {
        21
    } else {
        22
    };
    format!(
        "#if defined(__AIE_ARCH__) && __AIE_ARCH__ != {version} || defined(__AIEARCH__) && __AIEARCH__ != {version}\n#error \"this code is for {target}\"\n#endif\n\n"
    )
}

/// A step on operands called a, b and c.
pub(super) fn spelling(target: lanewright_ir::Target, op: &Instruction) -> String {
    let operand = |(&carrier, name): (&Carrier, &str)| Expression {
        text: name.to_owned(),
        type_name: String::new(),
        carrier,
    };
    let args = Vec::from_iter(op.operand_carriers(2).iter().zip(["a", "b", "c"]).map(operand));
    call(&lanewright_ir::InstructionSet::full(target), op, &args).1
}

pub(super) fn function(function: &Function) -> String {
    let question = function.question;
    let mut printer = Cpp::new(question);
    let carrier = |index| question.sources().carrier_of(index);
    let declare = |index| match Passed::source(question.as_asked(), index).held_in {
        Some(size) => format!("{} src{index}", users_type(question, carrier(index), size)),
        None => format!("const {} *src{index}", users_type(question, carrier(index), 1)),
    };
    let mut parameters: Vec<String> =
        (0..question.as_asked().sources().count()).map(declare).collect();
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
        let by_words = target != AIE2 && matches!(op, Instruction::BroadcastBy { bits: 64, .. });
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
    let mut read = vec![false; function.question.as_asked().sources().count()];
    read_sources(function)
        .flat_map(|own| function.question.held_by(own))
        .for_each(|source| read[source] = true);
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
        if self.type_name == to || self.type_name.is_empty() {
            self.text.clone()
        } else {
            format!("({to}){}", self.text)
        }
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
    /// Whether sources and results have the types of the AIE API.
    is_api: bool,
}

impl<'a> Cpp<'a> {
    fn new(question: &'a Question) -> Self {
        Self { question, body: String::new(), indent: 1, is_api: false }
    }

    fn line(&mut self, statement: &str) {
        self.body += &format!("{}{statement}\n", "  ".repeat(self.indent));
    }

    fn define(&mut self, name: &str, value: Expression) -> Expression {
        self.line(&format!("const {} {name} = {};", value.type_name, value.text));
        Expression { text: name.to_owned(), ..value }
    }
}

fn broadcast(
    target: lanewright_ir::Target,
    a: &Expression,
    bits: u8,
    lane: impl std::fmt::Display,
) -> String {
    let a = a.cast(lanes_type(bits));
    match (bits, target == AIE2) {
        // AIE2's broadcast_elem_s64 takes a 32-bit lane.
        (64, true) => format!("broadcast_v2s32(extract_v2int32({a}, {lane}))"),
        (64, _) => format!("broadcast_elem_s64({a}, {lane})"),
        (128, _) => format!("broadcast_elem_128({a}, {lane})"),
        _ => format!("broadcast_elem({a}, {lane})"),
    }
}

/// The type and text of a step's value.
fn call(
    set: &lanewright_ir::InstructionSet,
    op: &Instruction,
    args: &[Expression],
) -> (&'static str, String) {
    let list = |type_name| {
        args.iter().take(2).map(|arg| arg.cast(type_name)).collect::<Vec<_>>().join(", ")
    };
    let words = crate::aie::cost::constant_words(set, op);
    let target = set.target();
    let named = |mode: u8| &crate::aie::modes::known(target, mode).name;
    match *op {
        Instruction::Unpack { bits, half } => {
            let (narrow, wide) = if bits == 4 { ("uint4", BYTES) } else { ("uint8", "v32uint16") };
            let lanes = 256 / usize::from(bits);
            (
                wide,
                format!(
                    "unpack(extract_v{lanes}{narrow}({}, {half}))",
                    list(if bits == 4 { "v128uint4" } else { BYTES })
                ),
            )
        }
        Instruction::PushZero { bits, up: true } => {
            (WORDS, format!("shift_bytes(broadcast_s32(0), {}, {})", list(WORDS), 64 - bits / 8))
        }
        Instruction::PushZero { bits, .. } => {
            (WORDS, format!("shift_bytes({}, broadcast_s32(0), {})", list(WORDS), bits / 8))
        }
        Instruction::InsertZero { bits, lane } => {
            let zero = match bits {
                8 => "(unsigned char)0",
                16 => "(short)0",
                32 => "0",
                _ => "v2int32{}",
            };
            (lanes_type(bits), format!("insert({}, {lane}, {zero})", list(lanes_type(bits))))
        }
        Instruction::WordShift { .. }
        | Instruction::WordAnd { .. }
        | Instruction::WordOr { .. } => (PREDICATE, on_words(op, args)),
        Instruction::Shuffle { mode, into: Some(Carrier::Accumulator) } => {
            let mode = named(mode);
            (ACCUMULATOR, format!("({ACCUMULATOR})shuffle({}, {mode})", list(WORDS)))
        }
        Instruction::Shuffle { mode, .. } => {
            let mode = named(mode);
            (WORDS, format!("shuffle({}, {mode})", list(WORDS)))
        }
        Instruction::Shift { bytes } => (WORDS, format!("shift_bytes({}, {bytes})", list(WORDS))),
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
            (lanes_type(bits), broadcast(target, &args[0], bits, lane))
        }
        // The backend fuses a 64-bit broadcast only in this spelling.
        Instruction::BroadcastShuffle { bits: 64, lane, mode } => {
            let mode = named(mode);
            let lane = format!("extract_v4bfloat16({}, {lane})", list("v32bfloat16"));
            (WORDS, format!("({WORDS})shuffle(broadcast_to_v32bfloat16({lane}), {mode})"))
        }
        Instruction::BroadcastShuffle { bits, lane, mode } => {
            let mode = named(mode);
            let spread = broadcast(target, &args[0], bits, lane);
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

/// A scalar instruction on one word of a predicate.
fn on_words(op: &Instruction, args: &[Expression]) -> String {
    let (word, (kept, read)) =
        (op.word().expect("it is a scalar instruction"), op.kept_and_read(args));
    let part =
        |operand: usize, word: u8| format!("(unsigned)({} >> {})", read[operand].text, 32 * word);
    let value = match *op {
        Instruction::WordShift { from, by, .. } => {
            format!("{} {} {}", part(0, from), if by < 0 { ">>" } else { "<<" }, by.abs())
        }
        Instruction::WordAnd { mask, .. } => format!("{} & {mask}u", part(0, word)),
        _ => format!("{} | {}", part(0, word), part(1, word)),
    };
    let kept = kept.map(|kept| {
        format!(" | ({} & {:#x}ull)", kept.text, u64::from(u32::MAX) << (32 - 32 * word))
    });
    format!("({PREDICATE})({value}) << {}{}", 32 * word, kept.unwrap_or_default())
}

impl StepPrinter for Cpp<'_> {
    type Register = Expression;

    fn source(&mut self, SourceRegister { source, register }: SourceRegister) -> Expression {
        let held = self.question.held_by(source);
        let source = held.start;
        if held.len() == 2 {
            let half = |source| {
                format!(
                    "extract_v8int32({}, 0)",
                    if self.is_api {
                        self.api_register(source, 0).text
                    } else {
                        format!("({WORDS})src{source}")
                    }
                )
            };
            let text = format!("concat({}, {})", half(source), half(source + 1));
            return self.define(
                &format!("h{}", source / 2),
                Expression { text, type_name: WORDS.to_owned(), carrier: Carrier::Vector },
            );
        } else if self.is_api {
            return self
                .define(&format!("s{source}_{register}"), self.api_register(source, register));
        }
        let Passed { carrier, held_in, .. } = Passed::source(self.question.as_asked(), source);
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
        self.define(&format!("s{source}_{register}"), part)
    }

    fn step(&mut self, id: &str, op: &Instruction, args: &[Expression]) -> Expression {
        if op.is_run_time() {
            return self.run_time_step(id, op, args);
        }
        let (type_name, text) = call(self.question.problem().instructions(), op, args);

        let value = Expression { text, type_name: type_name.into(), carrier: op.result_carrier() };
        self.define(id, value)
    }
}
