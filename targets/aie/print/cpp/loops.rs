//! Loops in C++.

use std::collections::HashSet;

use crate::aie::print::nests::{Buffer, Index, Loop, LoopPrinter, signature};
use lanewright_codegen::{LoopFunction, parameters};
use lanewright_ir::Nest;

use super::{Cpp, Expression, notes, users_type};

pub(in crate::aie::print) fn function(function: &LoopFunction, is_api: bool) -> String {
    let mut printer = Cpp { is_api, ..Cpp::new(function.bodies[0].question) };

    let loads = function.loops.nests().iter().zip(&function.bodies).flat_map(|(nest, body)| {
        super::read_sources(body).filter_map(|load| nest.loads[load].source)
    });
    let read: HashSet<usize> = loads.collect();
    for source in (0..function.loops.sources().count()).filter(|source| !read.contains(source)) {
        printer.line(&format!("(void)src{source};"));
    }
    parameters::mentions(function.loops).for_each(|line| printer.line(&line));
    printer.walk_loops(function);

    let pointer = |buffer: &Buffer, is_source| {
        format!(
            "{}{} *{}",
            if is_source { "const " } else { "" },
            printer.type_in(buffer),
            buffer.name
        )
    };
    format!(
        "{}inline __attribute__((always_inline)) void {}({}) {{\n{}}}\n",
        function.comment("//", notes(&function.bodies)),
        function.name,
        signature(function, pointer, |name| format!("int {name}")),
        printer.body,
    )
}

/// Such as `src0[63 - 4 * i0 + i1]`.
fn element(buffer: &Buffer, index: Index) -> String {
    let mut sum = index.first.to_string();
    for (name, step) in index.terms() {
        let factor = if step.abs() == 1 { String::new() } else { format!("{} * ", step.abs()) };
        sum += &format!(" {} {factor}{name}", if step < 0 { '-' } else { '+' });
    }
    format!("{}[{}]", buffer.name, sum.strip_prefix("0 + ").unwrap_or(&sum))
}

impl Cpp<'_> {
    fn type_in(&self, buffer: &Buffer) -> String {
        if self.is_api {
            return super::api::Lanes::of(self.question).register();
        }
        users_type(self.question, buffer.passed.carrier, 1)
    }
}

impl LoopPrinter for Cpp<'_> {
    fn open(&mut self, loops: &[Loop], _: &Nest) {
        for Loop { index, count } in loops {
            self.line(&format!("for (int {index} = 0; {index} < {count}; {index}++) {{"));
            self.indent += 1;
        }
    }

    fn close(&mut self, loops: &[Loop], _: &Nest) {
        for _ in loops {
            self.indent -= 1;
            self.line("}");
        }
    }

    fn load(&mut self, id: &str, buffer: &Buffer, index: Index) -> Expression {
        let (text, carrier) = (element(buffer, index), buffer.passed.carrier);
        if self.is_api {
            return self.define(id, super::api::as_words(&text));
        }
        self.define(id, Expression { text, type_name: self.type_in(buffer), carrier })
    }

    fn store(&mut self, buffer: &Buffer, index: Index, value: &Expression) {
        let value = if self.is_api {
            super::api::Lanes::of(self.question).wrap(value)
        } else {
            value.cast(&self.type_in(buffer))
        };
        self.line(&format!("{} = {value};", element(buffer, index)));
    }
}
