//! MLIR for mlir-aie. The aievec ops are in generic form, which any MLIR tool can read.

mod scalars;

use std::collections::BTreeSet;

use lanewright_codegen::{Function, LoopFunction};
use lanewright_ir::{Carrier, Question};

use super::intrinsics::{self, Dialect, Steps, broadcast, parameters, write_body};
use super::nests::{Buffer, Index, Loop, LoopPrinter, signature};
use super::run_time::declare;
use super::ssa::{Body, Scalar, Type, Typed, listed, needs_inreg};
use super::walk::{Passed, extra_instructions, lacks_intrinsic, padded};
use crate::aie::Instruction;

pub(super) fn function(function: &Function, declarations: &mut BTreeSet<String>) -> String {
    let question = function.question;
    let inreg = |carrier| if needs_inreg(question, carrier) { " {llvm.inreg}" } else { "" };
    let parameter = |(name, passed): (String, Passed)| {
        let of = Type::passed(question, passed.carrier);
        match passed.held_in {
            Some(size) => format!("{name}: {}{}", spelt(of.times(size)), inreg(passed.carrier)),
            None => format!("{name}: {}", memref(of, passed)),
        }
    };
    let mut mlir = Mlir { question, body: Body::default() };
    let returned = write_body(&mut mlir, function);
    let mark = inreg(question.problem().result_carrier());
    let returns = listed(returned.iter().map(|value| spelt(value.of) + mark));
    mlir.body.line(match returned.as_slice() {
        [] => "return".to_owned(),
        values => format!("return {} : {}", names(values), types(values)),
    });
    declarations.append(&mut mlir.body.declarations);
    format!(
        "{}func.func @{}({}) -> ({returns}) {{\n{}}}\n",
        function.comment("//", notes(&[*function])),
        function.name,
        listed(declare(question, parameters(question).map(parameter).collect(), |name| format!(
            "%{name}: i32"
        ))),
        mlir.body.text(),
    )
}

pub(super) fn loops(function: &LoopFunction, declarations: &mut BTreeSet<String>) -> String {
    let question = function.bodies[0].question;
    let parameter = |Buffer { name, passed }: &Buffer, _| {
        format!("%{name}: {}", memref(Type::passed(question, passed.carrier), *passed))
    };
    let mut mlir = Mlir { question, body: Body::default() };
    Steps(&mut mlir).walk_loops(function);
    declarations.append(&mut mlir.body.declarations);
    format!(
        "{}func.func @{}({}) {{\n{}  return\n}}\n",
        function.comment("//", notes(&function.bodies)),
        function.name,
        signature(function, parameter, |name| format!("%{name}: i32")),
        mlir.body.text(),
    )
}

fn notes(bodies: &[Function]) -> Vec<String> {
    extra_instructions(bodies, |op| match op {
        Instruction::BroadcastShuffle { .. } => Some("aievec cannot spell vextbcstshfl"),
        _ => lacks_intrinsic(bodies[0].question.target(), op),
    })
}

fn spelt(of: Type) -> String {
    let scalar = match of.scalar {
        Scalar::Integer(bits) => format!("i{bits}"),
        Scalar::Bfloat => "bf16".to_owned(),
        Scalar::Float => "f32".to_owned(),
    };
    of.lanes.map_or(scalar.clone(), |lanes| format!("vector<{lanes}x{scalar}>"))
}

fn memref(register: Type, passed: Passed) -> String {
    spelt(register.times(passed.registers)).replacen("vector", "memref", 1)
}

fn names(values: &[Typed]) -> String {
    listed(values.iter().map(|value| &value.name))
}

fn types(values: &[Typed]) -> String {
    listed(values.iter().map(|value| spelt(value.of)))
}

struct Mlir<'a> {
    question: &'a Question,
    body: Body,
}

impl Mlir<'_> {
    fn casts(&mut self, values: &[Typed], to: Type) -> Vec<Typed> {
        values.iter().map(|value| self.cast(value, to)).collect()
    }

    fn aievec(&mut self, op: &str, args: &[Typed], attribute: &str, returns: Type) -> Typed {
        let attributes = if attribute.is_empty() { "".into() } else { format!(" {{{attribute}}}") };
        let signature = format!("({}) -> {}", types(args), spelt(returns));
        let text = format!("\"aievec.{op}\"({}){attributes} : {signature}", names(args));
        self.body.define(returns, &text)
    }

    /// `aievec.shuffle` knows only AIE2's modes, and lowers to AIE2's intrinsic on any target. Its
    /// verifier wants the mode's own lane width and operand count.
    fn by_mode(&mut self, args: &[Typed], mode: u8) -> Typed {
        if !self.is_aie2() {
            return intrinsics::vshuffle(self, args, mode);
        }
        let mode = crate::aie::modes::known(self.question.target(), mode);
        let of = Type::register(mode.element_bits);
        let args = self.casts(&padded(args, mode.operands), of);
        let attribute = format!("mode = #aievec<mode [{}]>", mode.name.to_lowercase());
        self.aievec("shuffle", &args, &attribute, of)
    }

    fn select(&mut self, args: &[Typed], of: Type, mask: Typed) -> Typed {
        let args = self.casts(args, of);
        let unsigned = format!("builtin.unrealized_conversion_cast {} : i32 to ui32", mask.name);
        let mask = self.body.share(Type::I32, unsigned).name;
        let signature = format!("({}, ui32) -> {}", types(&args), spelt(of));
        self.body.define(of, &format!("\"aievec.sel\"({}, {mask}) : {signature}", names(&args)))
    }

    fn convert(&mut self, value: &Typed, to_accumulator: bool) -> Typed {
        let value = [self.cast(value, Type::WORDS)];
        self.aievec("cast", &value, &format!("isResAcc = {to_accumulator}"), Type::WORDS)
    }

    /// The name of an `arith` op's result, of type `index`.
    fn arith(&mut self, op: String) -> String {
        self.body.share(Type::I32, format!("arith.{op} : index")).name
    }

    /// `%array[%offset] {alignment} : types`, for a register in memory.
    fn address(&mut self, array: &str, of: Type, passed: Passed, index: Index) -> String {
        let mut offset = self.arith(format!("constant {}", index.first * of.lane_count()));
        for (name, step) in index.terms() {
            let step = self.arith(format!("constant {}", step * of.lane_count() as i64));
            let term = self.arith(format!("muli %{name}, {step}"));
            offset = self.arith(format!("addi {offset}, {term}"));
        }
        let (alignment, memref) = (self.alignment(passed.carrier), memref(of, passed));
        format!("{array}[{offset}] {{alignment = {alignment}}} : {memref}, {}", spelt(of))
    }
}

impl Dialect for Mlir<'_> {
    fn question(&self) -> &Question {
        self.question
    }

    fn body(&mut self) -> &mut Body {
        &mut self.body
    }

    fn bitcast(&mut self, value: &Typed, to: Type) -> Typed {
        let types = format!("{} to {}", spelt(value.of), spelt(to));
        self.body.share(to, format!("vector.bitcast {} : {types}", value.name))
    }

    fn constant(&mut self, of: Type, lanes: &[i32]) -> Typed {
        let value = of.lanes.map_or(listed(lanes), |_| format!("dense<[{}]>", listed(lanes)));
        self.body.share(of, format!("arith.constant {value} : {}", spelt(of)))
    }

    fn call(&mut self, intrinsic: &str, returns: Type, args: &[Typed]) -> Typed {
        let signature = format!("({}) -> {}", types(args), spelt(returns));
        self.body.declarations.insert(format!("func.func private @{intrinsic}{signature}"));
        self.body.define(returns, &format!("func.call @{intrinsic}({}) : {signature}", names(args)))
    }

    fn shuffle(&mut self, a: &Typed, b: &Typed, mask: &[usize]) -> Typed {
        let args = [a.clone(), b.clone()];
        let text = format!("vector.shuffle {} [{}] : {}", names(&args), listed(mask), types(&args));
        self.body.define(Type::vector(mask.len(), a.of.scalar), &text)
    }

    fn load(&mut self, array: &str, of: Type, passed: Passed, index: Index) -> Typed {
        let address = self.address(array, of, passed, index);
        self.body.define(of, &format!("vector.load {address}"))
    }

    fn store(&mut self, array: &str, value: &Typed, passed: Passed, index: Index) {
        let address = self.address(array, value.of, passed, index);
        self.body.line(format!("vector.store {}, {address}", value.name));
    }

    fn open_loop(&mut self, Loop { index, count }: &Loop) {
        let [zero, count, one] = [0, *count, 1].map(|it| self.arith(format!("constant {it}")));
        self.body.open_region(&format!("scf.for %{index} = {zero} to {count} step {one}"));
    }

    fn close_loop(&mut self, _: &Loop) {
        self.body.close_region();
    }

    fn native_step(&mut self, op: &Instruction, args: &[Typed]) -> Option<Typed> {
        let words = crate::aie::cost::constant_words(self.question.problem().instructions(), op);
        Some(match *op {
            Instruction::Shuffle { mode, into: Some(Carrier::Accumulator) } => {
                let vector = self.by_mode(args, mode);
                self.convert(&vector, true)
            }
            Instruction::Shuffle { mode, .. } => self.by_mode(args, mode),
            Instruction::BroadcastShuffle { bits, lane, mode } => {
                let spread = broadcast(self, &args[0], bits, lane);
                self.by_mode(&[spread], mode)
            }
            Instruction::Shift { bytes } => {
                let mut args = self.casts(args, Type::WORDS);
                args.push(self.word(bytes));
                self.aievec("shift", &args, "isAcc = false", Type::WORDS)
            }
            Instruction::Select { bits: bits @ (16 | 32), .. } => {
                let mask = self.word(words[0]);
                self.select(args, Type::register(bits.into()), mask)
            }
            Instruction::Splat { bits, .. } => {
                let of = Type::register(bits.into());
                let value = self.constant(Type::scalar(of.scalar), &words);
                self.aievec("broadcast_scalar", &[value], "", of)
            }
            Instruction::ToVector {} => self.convert(&args[0], false),
            Instruction::ToAccumulator {} => self.convert(&args[0], true),
            _ => return None,
        })
    }

    fn part(&mut self, whole: &Typed, passed: Passed, register: usize) -> Typed {
        if passed.carrier != Carrier::Vector {
            return intrinsics::part(self, whole, passed, register);
        }
        let whole = [self.cast(whole, Type::WORDS.times(2))];
        self.aievec("ext", &whole, &format!("index = {register} : i8"), Type::WORDS)
    }

    fn join(&mut self, low: &Typed, high: &Typed, carrier: Carrier) -> Typed {
        if carrier != Carrier::Vector {
            return intrinsics::join(self, low, high, carrier);
        }
        let halves = [self.cast(low, Type::WORDS), self.cast(high, Type::WORDS)];
        self.aievec("concat", &halves, "", Type::WORDS.times(2))
    }
}
