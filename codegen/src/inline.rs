//! One instruction as inline assembly, which pins it: the compiler still allocates its registers,
//! moves it and hoists its constants, but cannot merge it with its neighbours or lower it anew.

use crate::listed;
use crate::llvm::{Builder, Typed};

/// Names an operand by its number, the result being 0, with a letter that modifies it or none.
pub type Operand<'a> = &'a dyn Fn(usize, Option<char>) -> String;

pub struct Inline<'a> {
    /// The register class of the result, as GCC spells it.
    pub result: &'static str,
    /// The same for each input. `"0"` ties it to the result.
    pub inputs: Vec<&'static str>,
    pub text: Box<dyn Fn(Operand) -> String + 'a>,
}

impl Inline<'_> {
    /// A statement of C that sets the variable `result`. Where compilers have dialects of assembly,
    /// they read braces as a choice among them.
    pub fn in_c(&self, result: &str, values: &[String], has_dialects: bool) -> String {
        let mut text =
            (self.text)(&|number, letter| format!("%{}{number}", String::from_iter(letter)));
        if has_dialects {
            text = text.replace('{', "%{").replace('}', "%}");
        }
        let inputs =
            self.inputs.iter().zip(values).map(|(class, value)| format!("\"{class}\"({value})"));
        let inputs =
            if values.is_empty() { String::new() } else { format!(" : {}", listed(inputs)) };
        format!("__asm__(\"{text}\" : \"={}\"({result}){inputs});", self.result)
    }

    /// Adds it to a function, with a result of that type.
    pub fn in_llvm(&self, builder: &mut Builder, kind: &str, values: &[Typed]) -> Typed {
        let text = (self.text)(&|number, letter| match letter {
            Some(letter) => format!("${{{number}:{letter}}}"),
            None => format!("${{{number}}}"),
        });
        let class = |name: &&str| match name.len() {
            1 => (*name).to_owned(),
            2 => format!("^{name}"),
            letters => format!("@{letters}{name}"),
        };
        let classes = Vec::from_iter([self.result].iter().chain(&self.inputs).map(class)).join(",");
        let call = format!("call {kind} asm \"{text}\", \"={classes}\"({})", listed(values));
        builder.define(kind, call + " nounwind willreturn memory(none)")
    }
}
