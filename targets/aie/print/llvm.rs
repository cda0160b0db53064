//! LLVM IR with the AIE backend's intrinsics.

mod scalars;

use std::collections::BTreeSet;

use lanewright_codegen::{Function, LoopFunction};
use lanewright_ir::Question;

use super::intrinsics::{Dialect, Steps, broadcast, parameters, write_body};
use super::nests::{Index, Loop, LoopPrinter, signature};
use super::run_time::{ScalarDialect, declare};
use super::ssa::{Body, Scalar, Type, Typed, listed, needs_inreg};
use super::walk::{Passed, extra_instructions, lacks_intrinsic};
use crate::aie::Instruction;

const BFLOATS: Type = Type::vector(32, Scalar::Bfloat);

pub(super) fn function(function: &Function, declarations: &mut BTreeSet<String>) -> String {
    let question = function.question;
    let inreg = |carrier| if needs_inreg(question, carrier) { "inreg " } else { "" };
    let parameter = |(name, passed): (String, Passed)| match passed.held_in {
        Some(size) => {
            let of = Type::passed(question, passed.carrier).times(size);
            format!("{} {}{name}", spelt(of), inreg(passed.carrier))
        }
        None => format!("ptr {name}"),
    };
    let mut llvm = Llvm { question, body: Body::default() };
    let returned = write_body(&mut llvm, function);
    let mark = if returned.is_empty() { "" } else { inreg(question.problem().result_carrier()) };
    let returns = llvm.finish(&returned);
    declarations.append(&mut llvm.body.declarations);
    format!(
        "{}define {mark}{returns} @{}({}) {{\n{}}}\n",
        function.comment(";", notes(&[*function])),
        function.name,
        listed(declare(question, parameters(question).map(parameter).collect(), |name| format!(
            "i32 %{name}"
        ))),
        llvm.body.text(),
    )
}

pub(super) fn loops(function: &LoopFunction, declarations: &mut BTreeSet<String>) -> String {
    let mut llvm = Llvm { question: function.bodies[0].question, body: Body::default() };
    Steps(&mut llvm).walk_loops(function);
    llvm.finish(&[]);
    declarations.append(&mut llvm.body.declarations);
    format!(
        "{}define void @{}({}) {{\n{}}}\n",
        function.comment(";", notes(&function.bodies)),
        function.name,
        signature(
            function,
            |it, _| format!("ptr noalias %{}", it.name),
            |name| format!("i32 %{name}")
        ),
        llvm.body.text(),
    )
}

fn notes(bodies: &[Function]) -> Vec<String> {
    extra_instructions(bodies, |op| lacks_intrinsic(bodies[0].question.target(), op))
}

fn spelt(of: Type) -> String {
    let scalar = match of.scalar {
        Scalar::Integer(bits) => format!("i{bits}"),
        Scalar::Bfloat => "bfloat".to_owned(),
        Scalar::Float => "float".to_owned(),
    };
    of.lanes.map_or(scalar.clone(), |lanes| format!("<{lanes} x {scalar}>"))
}

fn operand(value: &Typed) -> String {
    format!("{} {}", spelt(value.of), value.name)
}

/// What the backend requires of the operand that a fused broadcast does not have.
fn undefined(of: Type) -> Typed {
    Typed { name: "undef".to_owned(), of }
}

struct Llvm<'a> {
    question: &'a Question,
    body: Body,
}

impl Llvm<'_> {
    /// Writes the return, and gives its type.
    fn finish(&mut self, returned: &[Typed]) -> String {
        let (returns, value) = match returned {
            [] => ("void".to_owned(), String::new()),
            [only] => (spelt(only.of), format!(" {}", only.name)),
            _ => {
                let returns = format!("{{ {} }}", listed(returned.iter().map(|it| spelt(it.of))));
                let mut so_far = "poison".to_owned();
                for (index, value) in returned.iter().enumerate() {
                    let insert = format!("insertvalue {returns} {so_far}, {}", operand(value));
                    so_far = format!("%result{index}");
                    self.body.line(format!("{so_far} = {insert}, {index}"));
                }
                (returns, format!(" {so_far}"))
            }
        };
        self.body.line(format!("ret {returns}{value}"));
        returns
    }

    fn extract(&mut self, vector: &Typed, bits: usize, lane: u8) -> Typed {
        let vector = self.cast(vector, Type::register(bits));
        let extract = format!("extractelement {}, i32 {lane}", operand(&vector));
        self.body.define(Type::scalar(vector.of.scalar), &extract)
    }

    /// A vector of type `of` that starts with `scalars`.
    fn gather(&mut self, of: Type, scalars: &[Typed]) -> Typed {
        let empty = Typed { name: "poison".to_owned(), of };
        scalars.iter().enumerate().fold(empty, |vector, (lane, scalar)| {
            let (vector, scalar) = (operand(&vector), operand(scalar));
            self.body.define(of, &format!("insertelement {vector}, {scalar}, i32 {lane}"))
        })
    }

    /// A broadcast in the one shape that the backend fuses with a shuffle.
    fn fusable_broadcast(&mut self, a: &Typed, bits: u8, lane: u8) -> Typed {
        let scalar = match bits {
            16 | 32 => self.extract(a, bits.into(), lane),
            64 => {
                let words = [2 * lane, 2 * lane + 1].map(|word| self.extract(a, 32, word));
                self.gather(Type::PREDICATE, &words)
            }
            _ => return broadcast(self, a, bits, lane),
        };
        if bits == 16 {
            let scalar = self.cast(&scalar, Type::scalar(Scalar::Bfloat));
            return self.splat(BFLOATS, scalar);
        }
        let lane = (&[scalar][..], Type::vector(usize::from(bits / 16), Scalar::Bfloat));
        self.intrinsic(&format!("vbroadcast{bits}.bf512"), BFLOATS, lane, &[])
    }

    /// The operand for a register in memory, with its alignment.
    fn address(&mut self, array: &str, of: Type, passed: Passed, index: Index) -> String {
        let register = index.terms().fold(index.first.to_string(), |sum, (name, step)| {
            let term = match step {
                1 => format!("%{name}"),
                _ => self.body.share(Type::I32, format!("mul i32 %{name}, {step}")).name,
            };
            match sum.as_str() {
                "0" => term,
                _ => self.body.share(Type::I32, format!("add i32 {sum}, {term}")).name,
            }
        });
        let element = format!("getelementptr inbounds {}, ptr {array}, i32 {register}", spelt(of));
        let alignment = self.alignment(passed.carrier);
        format!("ptr {}, align {alignment}", self.body.define(of, &element).name)
    }
}

impl Dialect for Llvm<'_> {
    fn question(&self) -> &Question {
        self.question
    }

    fn body(&mut self) -> &mut Body {
        &mut self.body
    }

    fn bitcast(&mut self, value: &Typed, to: Type) -> Typed {
        self.body.share(to, format!("bitcast {} to {}", operand(value), spelt(to)))
    }

    fn constant(&mut self, of: Type, lanes: &[i32]) -> Typed {
        let name = match of.lanes {
            None => lanes[0].to_string(),
            Some(_) => format!("<{}>", listed(lanes.iter().map(|lane| format!("i32 {lane}")))),
        };
        Typed { name, of }
    }

    fn call(&mut self, intrinsic: &str, returns: Type, args: &[Typed]) -> Typed {
        let (callee, types) =
            (format!("{} @{intrinsic}", spelt(returns)), args.iter().map(|arg| spelt(arg.of)));
        self.body.declarations.insert(format!("declare {callee}({})", listed(types)));
        self.body.define(returns, &format!("call {callee}({})", listed(args.iter().map(operand))))
    }

    fn shuffle(&mut self, a: &Typed, b: &Typed, mask: &[usize]) -> Typed {
        let reads_b = mask.iter().any(|&lane| lane >= a.of.lane_count());
        let b = if reads_b { operand(b) } else { format!("{} poison", spelt(a.of)) };
        let lanes: Vec<i32> = mask.iter().map(|&lane| lane as i32).collect();
        let mask = self.constant(Type::I32.times(lanes.len()), &lanes);
        let shuffle = format!("shufflevector {}, {b}, {}", operand(a), operand(&mask));
        self.body.define(Type::vector(lanes.len(), a.of.scalar), &shuffle)
    }

    fn load(&mut self, array: &str, of: Type, passed: Passed, index: Index) -> Typed {
        let address = self.address(array, of, passed, index);
        self.body.define(of, &format!("load {}, {address}", spelt(of)))
    }

    fn store(&mut self, array: &str, value: &Typed, passed: Passed, index: Index) {
        let address = self.address(array, value.of, passed, index);
        self.body.line(format!("store {}, {address}", operand(value)));
    }

    fn open_loop(&mut self, Loop { index, .. }: &Loop) {
        for block in ["before", "head"] {
            self.body.line(format!("br label %{index}.{block}"));
            self.body.label(&format!("{index}.{block}"));
        }
        let sources = format!("[ 0, %{index}.before ], [ %{index}.next, %{index}.latch ]");
        self.body.line(format!("%{index} = phi i32 {sources}"));
    }

    fn close_loop(&mut self, Loop { index, count }: &Loop) {
        self.body.line(format!("br label %{index}.latch"));
        self.body.label(&format!("{index}.latch"));
        self.body.line(format!("%{index}.next = add nuw nsw i32 %{index}, 1"));
        self.body.line(format!("%{index}.more = icmp ult i32 %{index}.next, {count}"));
        self.body.line(format!("br i1 %{index}.more, label %{index}.head, label %{index}.after"));
        self.body.label(&format!("{index}.after"));
    }

    fn native_step(&mut self, op: &Instruction, args: &[Typed]) -> Option<Typed> {
        match *op {
            Instruction::BroadcastShuffle { bits, lane, mode } => {
                let spread = [self.fusable_broadcast(&args[0], bits, lane)];
                let rest = [undefined(Type::WORDS), self.word(mode)];
                Some(self.intrinsic("vshuffle", Type::WORDS, (&spread, Type::WORDS), &rest))
            }
            Instruction::Splat { bits, .. } if !self.is_aie2() => {
                let of = Type::register(bits.into());
                let words =
                    crate::aie::cost::constant_words(self.question.problem().instructions(), op);
                let value = self.constant(Type::scalar(of.scalar), &words);
                Some(self.splat(of, value))
            }
            _ => None,
        }
    }
}
