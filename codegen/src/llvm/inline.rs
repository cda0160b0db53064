//! Inline assembly in LLVM IR.

use super::{Builder, Typed};
use crate::inline::Inline;
use crate::listed;

impl Inline<'_> {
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
