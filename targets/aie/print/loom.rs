//! Loom's Low IR, for AIE2P.

pub(super) mod loops;
mod run_time;

use std::collections::HashMap;

use lanewright_codegen::{Function, parameters};
use lanewright_ir::{Carrier, Operation, Question, SourceRegister};

use super::walk::{StepPrinter, extra_instructions, padded};
use crate::aie::Instruction;

pub(super) fn function(function: &Function) -> String {
    let question = function.question;
    let (sources, carrier) = (question.sources(), question.problem().result_carrier());
    let mut printer = Loom::new(question);
    let parameters = (0..sources.count()).flat_map(|source| printer.parameters(source));
    let scalars = parameters::identifiers(question).into_iter();
    let scalars = scalars.map(|name| format!("%{name}: reg<aie2p.er>"));
    let parameters = parameters.chain(scalars).collect::<Vec<_>>().join(", ");
    let notes =
        extra_instructions(&[*function], takes_two).into_iter().chain(run_time::note(function));

    let (mut names, mut types) = (Vec::new(), Vec::new());
    for (index, registers) in printer.walk(function).into_iter().enumerate() {
        match joined_size(carrier, registers.len()) {
            Some(size) => {
                let (parts, whole) = (padded(&registers, size).join(", "), class(carrier, size));
                let each = vec![class(carrier, 1); size].join(", ");
                let concat = format!("concat({parts}) : ({each}) -> {whole}");
                names.push(printer.define(&format!("result{index}"), &concat));
                types.push(whole);
            }
            None => {
                types.extend(vec![class(carrier, 1); registers.len()]);
                names.extend(registers);
            }
        }
    }
    format!(
        "{}low.func.def target<amd.xdna.aie2p.core> abi(object_function) @{}({parameters}) \
         -> ({}) asm {{\n{}  return {}\n}}\n",
        function.comment("//", notes),
        function.name,
        types.join(", "),
        printer.body,
        names.join(", "),
    )
}

fn takes_two(op: &Instruction) -> Option<&'static str> {
    match op {
        Instruction::BroadcastShuffle { .. } => {
            Some("Loom has no vextbcstshfl (see the loom profile)")
        }
        Instruction::BroadcastBy { .. } => Some("Loom's vextbcst takes only a constant lane"),
        Instruction::IsZero {} => Some("Loom has no veqz (see the loom profile)"),
        Instruction::Shuffle { into: Some(Carrier::Accumulator), .. } => {
            Some("a shuffle reaches an accumulator by a move (see the loom profile)")
        }
        _ => None,
    }
}

/// The size of the value that holds several registers, if Loom has one. Otherwise each register
/// is a value of its own.
fn joined_size(carrier: Carrier, registers: usize) -> Option<usize> {
    let widest = if carrier == Carrier::Accumulator { 4 } else { 2 };
    (2..=widest).contains(&registers).then(|| registers.next_power_of_two())
}

/// Loom counts vectors in 256-bit units.
fn units(carrier: Carrier, registers: usize) -> usize {
    if carrier == Carrier::Vector { 2 * registers } else { registers }
}

fn class(carrier: Carrier, registers: usize) -> String {
    let name = match carrier {
        Carrier::Predicate => "elpredicate",
        Carrier::Accumulator => "mbms",
        _ => "vec256",
    };
    match units(carrier, registers) {
        1 => format!("reg<aie2p.{name}>"),
        count => format!("reg<aie2p.{name} x{count}>"),
    }
}

struct Loom<'a> {
    question: &'a Question,
    body: String,
    /// The value that each constant's instruction has already defined.
    constants: HashMap<String, String>,
    constants_defined: usize,
}

impl<'a> Loom<'a> {
    fn new(question: &'a Question) -> Self {
        Self { question, body: String::new(), constants: HashMap::new(), constants_defined: 0 }
    }

    fn parameters(&self, source: usize) -> Vec<String> {
        let sources = self.question.sources();
        let carrier = sources.carrier_of(source);
        let single = class(carrier, 1);
        let registers = sources.registers.length(source);
        match (registers, joined_size(carrier, registers)) {
            (1, _) => vec![format!("%src{source}: {single}")],
            (_, Some(size)) => vec![format!("%src{source}: {}", class(carrier, size))],
            (count, None) => (0..count).map(|at| format!("%s{source}_{at}: {single}")).collect(),
        }
    }

    fn define(&mut self, name: &str, instruction: &str) -> String {
        self.body += &format!("  %{name} = {instruction}\n");
        format!("%{name}")
    }

    /// Defines a constant under `key` unless it is there already.
    fn constant(&mut self, key: String, define: impl FnOnce(&mut Self, &str) -> String) -> String {
        if let Some(name) = self.constants.get(&key) {
            return name.clone();
        }
        let name = format!("c{}", self.constants_defined);
        self.constants_defined += 1;
        let name = define(self, &name);
        self.constants.insert(key, name.clone());
        name
    }

    /// A value that is defined only once while it is in scope.
    fn shared(&mut self, instruction: String) -> String {
        self.constant(instruction.clone(), |loom, name| loom.define(name, &instruction))
    }

    fn scalar(&mut self, word: i32) -> String {
        let load = if (-1024..1024).contains(&word) { "mova.i32" } else { "mov.i32" };
        let instruction = format!("{load} {word}");
        self.constant(instruction.clone(), |loom, name| loom.define(name, &instruction))
    }

    /// A high word completes its low word in place, so the two are shared only together.
    fn mask(&mut self, words: &[i32]) -> String {
        let low = format!("predicate.constant.low32 {}", words[0]);
        self.constant(format!("{words:?}"), |loom, name| match words.get(1) {
            None => loom.define(name, &low),
            Some(high) => {
                let low = loom.define(&format!("{name}_low"), &low);
                let kind = if *high == 0 { "zero" } else { "constant" };
                loom.define(name, &format!("predicate.complete.{kind}.high32 {low}, {high}"))
            }
        })
    }

    fn shuffle(&mut self, a: &str, b: &str, mode: u8) -> String {
        format!("vshuffle {a}, {b}, {}", self.scalar(mode.into()))
    }
}

fn broadcast(a: &str, bits: u8, lane: u8) -> String {
    match bits {
        128 => format!("vbroadcast.bf16x8.to.bf16x32 {a}, {lane}"),
        _ => format!("vextbcst.{bits} {a}, {lane}"),
    }
}

impl StepPrinter for Loom<'_> {
    type Register = String;

    fn source(&mut self, SourceRegister { source, register }: SourceRegister) -> String {
        let sources = self.question.sources();
        let (carrier, name) = (sources.carrier_of(source), format!("s{source}_{register}"));
        let registers = sources.registers.length(source);
        match (registers, joined_size(carrier, registers)) {
            (1, _) => format!("%src{source}"),
            (_, None) => format!("%{name}"),
            (_, Some(size)) => {
                let (unit, whole) = (units(carrier, register), class(carrier, size));
                let slice =
                    format!("slice %src{source}[{unit}] : {whole} -> {}", class(carrier, 1));
                self.define(&name, &slice)
            }
        }
    }

    fn step(&mut self, id: &str, op: &Instruction, args: &[String]) -> String {
        if op.is_run_time() {
            return self.run_time_step(id, op, args);
        }
        let words = crate::aie::cost::constant_words(self.question.problem().instructions(), op);
        let first_half = format!("{id}_part");
        let instruction = match (op, args) {
            (
                &Instruction::Shuffle { mode, into: Some(Carrier::Accumulator) },
                [a @ b] | [a, b],
            ) => {
                let shuffle = self.shuffle(a, b, mode);
                format!("vmov.vector512.to.accumulator512 {}", self.define(&first_half, &shuffle))
            }
            (&Instruction::Shuffle { mode, .. }, [a @ b] | [a, b]) => self.shuffle(a, b, mode),
            (Instruction::Shift { .. }, [a, b]) => {
                format!("vshift {a}, {b}, {}", self.scalar(words[0]))
            }
            (Instruction::Select { bits: 8, .. }, [a, b]) => {
                format!("vsel.8 {a}, {b}, {}", self.mask(&words))
            }
            (Instruction::Select { bits, .. }, [a, b]) => {
                format!("vsel.{bits}.mask64 {a}, {b}, {}", self.mask(&words))
            }
            (Instruction::SelectBy {}, [a, b, by]) => format!("vsel.8 {a}, {b}, {by}"),
            (&Instruction::Broadcast { bits, lane }, [a]) => broadcast(a, bits, lane),
            (&Instruction::BroadcastShuffle { bits, lane, mode }, [a]) => {
                let spread = self.define(&first_half, &broadcast(a, bits, lane));
                self.shuffle(&spread, &spread, mode)
            }
            (Instruction::Splat { bits, .. }, []) => {
                format!("vbcst.{bits} {}", self.scalar(words[0]))
            }
            (Instruction::LessThan {}, [a, b]) => format!("vlt.u8x64 {a}, {b}"),
            (Instruction::IsZero {}, [a]) => {
                let ones = format!("vbcst.8 {}", self.scalar(1));
                format!("vlt.u8x64 {a}, {}", self.define(&first_half, &ones))
            }
            (Instruction::ToVector {}, [a]) => format!("vmov.accumulator512.to.vector512 {a}"),
            (Instruction::ToAccumulator {}, [a]) => format!("vmov.vector512.to.accumulator512 {a}"),
            _ => unreachable!("{op:?} is not a well-formed AIE2P instruction"),
        };
        self.define(id, &instruction)
    }
}
