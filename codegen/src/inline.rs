//! One instruction as inline assembly, which pins it: the compiler still allocates its registers,
//! moves it and hoists its constants, but cannot merge it with its neighbours or lower it anew.

use crate::listed;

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
}
