//! The same C++, on `aie::vector`s of the request's own element and length.

use lanewright_codegen::{Function, parameters};
use lanewright_ir::{Carrier, Element, Question, Target};

use super::super::walk::StepPrinter;
use super::{Cpp, Expression, WORDS, notes, unread_sources};

pub(in crate::aie::print) fn prologue(target: Target) -> String {
    "#include <aie_api/aie.hpp>\n\n".to_owned() + &super::prologue(target)
}

/// The API's type for an element. One that it lacks travels as integers.
pub(super) struct Lanes {
    name: &'static str,
    bytes: usize,
}

impl Lanes {
    pub(super) fn of(question: &Question) -> Self {
        let (name, bytes) =
            match (question.element(), question.target().lane_bytes(question.element())) {
                (Element::U8, _) => ("uint8", 1),
                (Element::U16, _) => ("uint16", 2),
                (Element::U32 | Element::U64, _) => ("uint32", 4),
                (Element::Bf16, _) => ("bfloat16", 2),
                (Element::F32, _) => ("float", 4),
                (Element::Cint16, _) => ("cint16", 4),
                (Element::Cint32, _) => ("cint32", 8),
                (Element::Cbfloat16, _) => ("cbfloat16", 4),
                (Element::Cfloat, _) => ("cfloat", 8),
                (_, 1) => ("int8", 1),
                (_, 2) => ("int16", 2),
                _ => ("int32", 4),
            };
        Self { name, bytes }
    }

    /// The length of the shortest vector that holds so many of the request's lanes.
    fn count(&self, question: &Question, lanes: usize) -> usize {
        (lanes * question.target().lane_bytes(question.element())).next_power_of_two().max(16)
            / self.bytes
    }

    fn in_register(&self) -> usize {
        64 / self.bytes
    }

    fn vector(&self, count: usize) -> String {
        format!("aie::vector<{}, {count}>", self.name)
    }

    pub(super) fn register(&self) -> String {
        self.vector(self.in_register())
    }

    pub(super) fn wrap(&self, value: &Expression) -> String {
        format!("aie::vector<int32, 16>({}).cast_to<{}>()", value.cast(WORDS), self.name)
    }
}

pub(super) fn as_words(register: &str) -> Expression {
    Expression {
        text: format!("{register}.cast_to<int32>().to_native()"),
        type_name: WORDS.to_owned(),
        carrier: Carrier::Vector,
    }
}

impl Cpp<'_> {
    pub(super) fn api_register(&self, source: usize, register: usize) -> Expression {
        let lanes = Lanes::of(self.question);
        let (count, each) = (
            lanes.count(self.question, self.question.as_asked().source_lanes().length(source)),
            lanes.in_register(),
        );
        let part = match count.cmp(&each) {
            std::cmp::Ordering::Less => format!("src{source}.grow<{each}>()"),
            std::cmp::Ordering::Equal => format!("src{source}"),
            std::cmp::Ordering::Greater => format!("src{source}.extract<{each}>({register})"),
        };
        as_words(&part)
    }
}

pub(in crate::aie::print) fn function(function: &Function) -> String {
    let (question, lanes) = (function.question, Lanes::of(function.question));
    let mut printer = Cpp { is_api: true, ..Cpp::new(question) };
    let declare = |(source, length)| {
        format!("const {} &src{source}", lanes.vector(lanes.count(question, length)))
    };
    let mut parameters =
        Vec::from_iter(question.as_asked().source_lanes().lengths().enumerate().map(declare));
    parameters.extend(parameters::declarations(question));
    parameters::unread(function).for_each(|statement| printer.line(&statement));
    let (results, mut returns) = (printer.walk(function), "void".to_owned());
    for (index, (registers, mask)) in results.iter().zip(question.masks()).enumerate() {
        let (count, mut name) = (lanes.count(question, mask.len()), "result".to_owned());
        if results.len() == 1 {
            returns = lanes.vector(count);
            printer.line(&format!("{returns} result;"));
        } else {
            name += &index.to_string();
            parameters.push(format!("{} &{name}", lanes.vector(count)));
        }
        for (at, register) in registers.iter().map(|register| lanes.wrap(register)).enumerate() {
            printer.line(&match count.cmp(&lanes.in_register()) {
                std::cmp::Ordering::Less => format!("{name} = {register}.extract<{count}>(0);"),
                std::cmp::Ordering::Equal => format!("{name} = {register};"),
                std::cmp::Ordering::Greater => format!("{name}.insert({at}, {register});"),
            });
        }
    }
    if results.len() == 1 {
        printer.line("return result;");
    }
    format!(
        "{}inline __attribute__((always_inline)) {returns} {}({}) {{\n{}{}}}\n",
        function.comment("//", notes(&[*function])),
        function.name,
        parameters.join(", "),
        unread_sources(function),
        printer.body
    )
}
