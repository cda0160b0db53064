//! Typed values and function bodies, as LLVM IR and MLIR both have them.

use std::collections::{BTreeSet, HashMap};

use lanewright_ir::{Carrier, Element, Question};

use super::run_time::Spill;
use crate::aie::{AIE2, AIE2P};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scalar {
    Integer(usize),
    Bfloat,
    Float,
}

/// A vector, or a scalar if it has no lanes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Type {
    pub lanes: Option<usize>,
    pub scalar: Scalar,
}

impl Type {
    pub(super) const I32: Self = Self::scalar(Scalar::Integer(32));
    pub(super) const BYTES: Self = Self::register(8);
    pub(super) const WORDS: Self = Self::register(32);
    pub(super) const PREDICATE: Self = Self::vector(2, Scalar::Integer(32));

    pub(super) const fn scalar(scalar: Scalar) -> Self {
        Self { lanes: None, scalar }
    }

    pub(super) const fn vector(lanes: usize, scalar: Scalar) -> Self {
        Self { lanes: Some(lanes), scalar }
    }

    /// One register of integers of that width.
    pub(super) const fn register(bits: usize) -> Self {
        Self::vector(512 / bits, Scalar::Integer(bits))
    }

    pub(super) fn lane_count(self) -> usize {
        self.lanes.unwrap_or(1)
    }

    pub(super) fn times(self, count: usize) -> Self {
        Self::vector(self.lane_count() * count, self.scalar)
    }

    /// One register in a signature. The backend picks a register file by type, so 64-bit lanes in
    /// a vector travel as 32-bit ones, and every AIE2 accumulator as 64-bit ones.
    pub(super) fn passed(question: &Question, carrier: Carrier) -> Self {
        let target = question.target();
        match (carrier, question.element()) {
            (Carrier::Predicate, _) => Self::PREDICATE,
            (Carrier::Accumulator, _) if target == AIE2 => Self::register(64),
            (_, Element::F32) => Self::vector(16, Scalar::Float),
            (_, Element::Bf16) => Self::vector(32, Scalar::Bfloat),
            (_, element) => Self::register(8 * target.lane_bytes(element).min(4)),
        }
    }
}

/// Whether a value in a signature needs `inreg`, which is how AIE2P marks an accumulator.
pub(super) fn needs_inreg(question: &Question, carrier: Carrier) -> bool {
    carrier == Carrier::Accumulator && question.target() == AIE2P
}

#[derive(Clone)]
pub(super) struct Typed {
    pub name: String,
    pub of: Type,
}

/// The lines of one function, and the intrinsics that it calls.
#[derive(Default)]
pub(super) struct Body {
    lines: Vec<String>,
    temporaries: usize,
    /// The regions that are open.
    depth: usize,
    /// The value that each cast or constant has already defined.
    shared: HashMap<String, Typed>,
    pub declarations: BTreeSet<String>,
    /// By the names of the registers that they hold.
    pub spills: HashMap<Vec<String>, Spill>,
}

impl Body {
    pub(super) fn line(&mut self, text: String) {
        self.lines.push("  ".repeat(self.depth + 1) + &text);
    }

    pub(super) fn label(&mut self, label: &str) {
        self.lines.push(format!("{label}:"));
    }

    pub(super) fn open_region(&mut self, head: &str) {
        self.line(format!("{head} {{"));
        self.depth += 1;
    }

    /// What the region defined cannot be shared after it.
    pub(super) fn close_region(&mut self) {
        self.depth -= 1;
        self.line("}".to_owned());
        self.shared.clear();
    }

    pub(super) fn define(&mut self, of: Type, instruction: &str) -> Typed {
        let name = format!("%t{}", self.temporaries);
        self.temporaries += 1;
        self.line(format!("{name} = {instruction}"));
        Typed { name, of }
    }

    /// Like [`define`](Self::define), but ahead of any loop, so that the stack does not grow.
    pub(super) fn allocate(&mut self, of: Type, instruction: &str) -> Typed {
        let depth = std::mem::take(&mut self.depth);
        let array = self.define(of, instruction);
        self.depth = depth;
        self.lines.rotate_right(1);
        array
    }

    /// Like [`define`](Self::define), but only the first time.
    pub(super) fn share(&mut self, of: Type, instruction: String) -> Typed {
        if let Some(value) = self.shared.get(&instruction) {
            return value.clone();
        }
        let value = self.define(of, &instruction);
        self.shared.insert(instruction, value.clone());
        value
    }

    /// Calls `value` by `id`, if the last line defined it and nothing else can know of it yet.
    pub(super) fn name(&mut self, value: Typed, id: &str) -> Typed {
        let Some(line) = self.lines.last_mut() else { return value };
        match line.trim_start().strip_prefix(&format!("{} = ", value.name)) {
            Some(instruction)
                if value.name.starts_with("%t") && !self.shared.contains_key(instruction) =>
            {
                *line = line.replacen(&value.name, &format!("%{id}"), 1);
                self.temporaries -= 1;
                Typed { name: format!("%{id}"), ..value }
            }
            _ => value,
        }
    }

    pub(super) fn text(&self) -> String {
        self.lines.iter().map(|line| format!("{line}\n")).collect()
    }
}

pub(super) fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
