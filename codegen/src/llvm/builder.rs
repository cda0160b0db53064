//! The instructions, tables and declarations of a module, as text.

use std::collections::BTreeSet;
use std::fmt;

use lanewright_ir::{Amount, Arithmetic, Pick, Question};

use crate::{Place, listed, parameters};

/// An operand with its type.
#[derive(Clone)]
pub struct Typed {
    pub kind: String,
    pub value: String,
}

impl Typed {
    /// A constant vector.
    pub fn bytes(bytes: &[u8]) -> Self {
        let lanes = listed(bytes.iter().map(|byte| format!("i8 {byte}")));
        Self::new(format!("<{} x i8>", bytes.len()), format!("<{lanes}>"))
    }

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
pub struct Builder {
    pub(super) text: String,
    globals: Vec<String>,
    declarations: BTreeSet<String>,
    /// The function under way. Its tables take its name, so that modules can be joined.
    pub(super) function: String,
    /// Starts the names in one nest of loops.
    pub(super) scope: String,
    /// Values are named after the step that they belong to.
    step: String,
    parts: usize,
}

impl Builder {
    pub(super) fn begin(&mut self, step: String) {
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

    pub(super) fn register_at(&mut self, kind: &str, place: &Place) -> Typed {
        let index = place.terms().fold(Typed::new("i64", place.register), |sum, (k, step)| {
            let term = self.define("i64", format!("mul nsw i64 %{}i{k}, {step}", self.scope));
            self.define("i64", format!("add nsw {sum}, {}", term.value))
        });
        self.define("ptr", format!("getelementptr {kind}, ptr %{}, {index}", place.pointer))
    }

    /// Writes loops with those counts around whatever `inside` writes.
    pub(super) fn repeat(&mut self, counts: &[usize], inside: impl FnOnce(&mut Self)) {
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

    /// The `i32` that an amount comes to.
    pub fn amount(&mut self, question: &Question, amount: &Amount) -> Typed {
        let parameter = format!("%{}", parameters::identifier(question, amount));
        amount.steps().fold(Typed::new("i32", parameter), |value, (operation, by)| {
            let name = match operation {
                Arithmetic::ShiftLeft => "shl",
                Arithmetic::Add => "add",
                Arithmetic::And => "and",
            };
            self.define("i32", format!("{name} {value}, {by}"))
        })
    }

    /// A `shufflevector` of bytes.
    pub fn shuffle(&mut self, a: &Typed, b: &Typed, indices: &[usize]) -> Typed {
        let (lanes, mask) =
            (indices.len(), listed(indices.iter().map(|index| format!("i32 {index}"))));
        self.define(
            &format!("<{lanes} x i8>"),
            format!("shufflevector {a}, {b}, <{lanes} x i32> <{mask}>"),
        )
    }

    /// A byte map of whole registers, as few `shufflevector`s. What no operand gives is zero.
    pub fn pick(&mut self, picks: &[Pick], args: &[Typed]) -> Typed {
        let width = picks.len();
        let zero = Typed::new(format!("<{width} x i8>"), "zeroinitializer");
        let origin = |at: usize| match picks[at] {
            Pick::Operand { operand, byte } => (usize::from(operand), usize::from(byte)),
            Pick::Constant(_) | Pick::Unknown => (args.len(), 0),
        };
        let origins = Vec::from_iter(BTreeSet::from_iter((0..width).map(|at| origin(at).0)));
        if origins[0] == args.len() {
            return zero;
        }
        let (mut so_far, mut places) =
            (args[origins[0]].clone(), Vec::from_iter((0..width).map(|at| origin(at).1)));
        for &next in if origins.len() == 1 { &[usize::MAX][..] } else { &origins[1..] } {
            let index =
                |at: usize| if origin(at).0 == next { width + origin(at).1 } else { places[at] };
            so_far = self.shuffle(
                &so_far,
                args.get(next).unwrap_or(&zero),
                &Vec::from_iter((0..width).map(index)),
            );
            places = (0..width).collect();
        }
        so_far
    }

    /// Stops the program unless the `i1` is true.
    pub fn require(&mut self, condition: &Typed) {
        self.declarations.insert("declare void @llvm.trap()\n".to_owned());
        self.text += &format!(
            "  br {condition}, label %met, label %unmet\nunmet:\n  call void @llvm.trap()\n  unreachable\nmet:\n"
        );
    }

    pub(super) fn finish(self, triple: &str) -> String {
        let Self { text, globals, declarations, .. } = self;
        let rest: String = globals.into_iter().chain(declarations).collect();
        let gap = if rest.is_empty() { "" } else { "\n" };
        format!("target triple = \"{triple}\"\n{text}{gap}{rest}")
    }
}
