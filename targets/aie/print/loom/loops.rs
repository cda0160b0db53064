//! Loops in Low IR: blocks that carry an index, and a byte offset for each distinct step.

use std::collections::BTreeSet;

use crate::aie::print::nests::{Buffer, Index, Loop, LoopPrinter, buffers};
use crate::aie::print::ssa::listed;
use crate::aie::print::walk::extra_instructions;
use lanewright_codegen::{LoopFunction, parameters};
use lanewright_ir::{Carrier, Nest};

use super::{Loom, takes_two};

const SCALAR: &str = "reg<aie2p.er>";
const POINTER: &str = "reg<aie2p.ep>";
const REGISTER_BYTES: i32 = 64;

pub(in crate::aie::print) fn function(function: &LoopFunction) -> String {
    let mut printer = Loom::new(function.bodies[0].question);
    for (index, buffer) in buffers(function).iter().flatten().enumerate() {
        let attributes = format!("index = {index}, source_type = buffer");
        printer.define(
            &buffer.name,
            &format!("resource<native_pointer> {{{attributes}}} : {POINTER}"),
        );
    }
    printer.walk_loops(function);
    format!(
        "{}low.func.def target<amd.xdna.aie2p.core> abi(object_function) @{}({}) asm {{\n{}  return\n}}\n",
        function.comment(
            "//",
            extra_instructions(&function.bodies, takes_two)
                .into_iter()
                .chain(function.bodies.iter().find_map(super::run_time::note))
        ),
        function.name,
        scalars(parameters::identifiers_in(function.loops).iter().map(|name| format!("%{name}"))),
        printer.body,
    )
}

/// The distinct steps of the loop at `depth`.
fn steps(nest: &Nest, depth: usize) -> BTreeSet<i64> {
    let steps = nest.loads.iter().chain(&nest.stores).map(|address| address.steps[depth]);
    steps.filter(|&step| step != 0).collect()
}

/// The value that holds `index * step` registers, in bytes.
fn offset(index: &str, step: i64) -> String {
    format!("{index}_{}{}", if step < 0 { "down" } else { "up" }, step.abs())
}

fn scalars(names: impl Iterator<Item = String>) -> String {
    listed(names.map(|name| format!("{name}: {SCALAR}")))
}

/// What a loop carries: each value's name, and what a trip adds to it.
fn carried(index: &str, nest: &Nest, depth: usize) -> Vec<(String, i32)> {
    let offsets = steps(nest, depth).into_iter();
    let offsets = offsets.map(|step| (offset(index, step), step as i32 * REGISTER_BYTES));
    std::iter::once((index.to_owned(), 1)).chain(offsets).collect()
}

impl Loom<'_> {
    /// A mnemonic's suffix and its address operands. `padda` consumes its pointer, hence the copy.
    fn address(&mut self, buffer: &Buffer, index: Index) -> (&'static str, String) {
        let mut bytes = self.scalar(index.first as i32 * REGISTER_BYTES);
        for (name, step) in index.terms() {
            bytes = self.shared(format!("add.rr {bytes}, %{}", offset(name, step)));
        }
        if buffer.passed.carrier == Carrier::Vector {
            let index = self.shared(format!("mov.address-index {bytes}"));
            return ("512.i8x64.index", format!("%{}, {index}", buffer.name));
        }
        let modifier = self.shared(format!("mov.modifier {bytes}"));
        let pointer = self.constant(format!("{} {modifier}", buffer.name), |loom, name| {
            let copy = format!("copy %{} : {POINTER} -> {POINTER}", buffer.name);
            let copy = loom.define(&format!("{name}_start"), &copy);
            loom.define(name, &format!("padda.modifier {copy}, {modifier}"))
        });
        ("acc", format!("{pointer}, 0"))
    }
}

impl LoopPrinter for Loom<'_> {
    fn open(&mut self, loops: &[Loop], nest: &Nest) {
        for (depth, Loop { index, count }) in loops.iter().enumerate() {
            let (zero, count) = (self.scalar(0), self.scalar(*count as i32));
            let carried = carried(index, nest, depth);
            let initial = scalars(carried.iter().map(|_| zero.clone()));
            let arguments = scalars(carried.iter().map(|(name, _)| format!("%{name}")));
            self.body +=
                &format!("  low.br ^{index}_head({initial})\n^{index}_head({arguments}):\n");
            let more = self.define(&format!("{index}_more"), &format!("lt %{index}, {count}"));
            let targets = format!("^{index}_body, ^{index}_after");
            self.body += &format!("  low.cond_br {more}, {targets} : {SCALAR}\n^{index}_body:\n");
        }
    }

    fn close(&mut self, loops: &[Loop], nest: &Nest) {
        for (depth, Loop { index, .. }) in loops.iter().enumerate().rev() {
            let next = scalars(carried(index, nest, depth).into_iter().map(|(name, step)| {
                let sum = format!("add.rr %{name}, {}", self.scalar(step));
                self.define(&format!("{name}_next"), &sum)
            }));
            self.body += &format!("  low.br ^{index}_head({next})\n^{index}_after:\n");
            self.constants.clear();
        }
    }

    fn load(&mut self, id: &str, buffer: &Buffer, index: Index) -> String {
        let (form, address) = self.address(buffer, index);
        self.define(id, &format!("vlda.{form} {address}"))
    }

    fn store(&mut self, buffer: &Buffer, index: Index, value: &String) {
        let (form, address) = self.address(buffer, index);
        self.body += &format!("  vst.{form} {value}, {address}\n");
    }
}
