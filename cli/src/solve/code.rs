//! Joins the code for a file's permutations into text that compiles as one file.

use lanewright_codegen::Printer;
use std::collections::HashMap;

use lanewright_codegen::DEFAULT_NAME;
use lanewright_engine::Answer;
use lanewright_read::Place;
use lanewright_request::Request;

use crate::declarations::Declarations;

#[derive(Default)]
pub struct Code {
    /// Each name in use, and the last number that was put after it.
    names: HashMap<String, usize>,
    declarations: Declarations,
}

impl Code {
    /// Numbers the request's function if an earlier one has its name.
    pub fn name(&mut self, request: &mut Request) {
        let wanted = request.function_name.as_deref().unwrap_or(DEFAULT_NAME).to_owned();
        let (mut name, mut number) =
            (wanted.clone(), self.names.get(&wanted).copied().unwrap_or(1));
        while self.names.contains_key(&name) {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        self.names.extend([(name.clone(), 1), (wanted, number)]);
        request.function_name = Some(name);
    }

    /// The answer's code, headed by where it came from, without the declarations already given.
    pub fn text(
        &mut self,
        label: &str,
        place: &Place,
        request: &Request,
        answer: &Answer,
    ) -> String {
        let mut texts = Vec::new();
        for (format, code) in request.emit.iter().filter_map(|it| answer.code.get_key_value(it)) {
            let mark = request.target.shortest().interface::<dyn Printer>().comment_mark(*format);
            // Quoted, the file's own words cannot end a comment or continue it.
            let mut text = format!("{mark} from {label:?}\n");
            for (source, operand) in place.operands.iter().enumerate() {
                text += &format!("{mark} src{source} is {operand:?}\n");
            }
            texts.push(text + &self.declarations.once(code));
        }
        texts.join("\n")
    }
}
