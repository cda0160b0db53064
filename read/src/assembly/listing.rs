//! The lines of an assembly file: its functions, and the tables that they load.

use lanewright_codegen::decode::{Tables, number, split};

pub(crate) struct Function<'a> {
    pub name: Option<&'a str>,
    /// Each instruction with its line. One that is `None` is a label that code may jump to.
    pub lines: Vec<(usize, Option<String>)>,
}

/// A `#` starts a comment unless it starts an immediate.
fn code(line: &str) -> &str {
    let is_comment = |&(at, _): &(usize, &str)| {
        line[..at].trim().is_empty()
            || line[at + 1..].starts_with([' ', '\t', '#'])
            || at + 1 == line.len()
    };
    let line = &line[..line.match_indices('#').find(is_comment).map_or(line.len(), |(at, _)| at)];
    line.split("//").next().unwrap_or_default().trim()
}

/// Labels that only debug information refers to.
fn marks_no_block(label: &str) -> bool {
    ["Ltmp", "Lfunc_", "LVL"].iter().any(|stem| label.trim_start_matches('.').starts_with(stem))
}

/// Directives that change which instructions there are.
fn makes_code(directive: &str) -> bool {
    [".inst", ".rept", ".irp", ".macro", ".if", ".inc"]
        .iter()
        .any(|stem| directive.starts_with(stem))
}

pub(crate) fn read(text: &str, word_bytes: usize) -> (Vec<Function<'_>>, Tables) {
    let (mut functions, mut tables) =
        (vec![Function { name: None, lines: Vec::new() }], Tables::default());
    let mut follows_code = false;
    for (mut line, at) in text.lines().map(code).zip(1..) {
        if let Some((label, rest)) =
            line.split_once(':').filter(|(label, _)| !label.contains(char::is_whitespace))
        {
            tables.labels.entry(label.to_owned()).or_default().push((at, tables.bytes.len()));
            if label.starts_with(|it: char| it == '.' || it == 'L' || it.is_ascii_digit()) {
                let lines = &mut functions.last_mut().expect("there is always one").lines;
                lines.extend((!marks_no_block(label)).then_some((at, None)));
            } else {
                functions.push(Function { name: Some(label), lines: Vec::new() });
            }
            (line, follows_code) = (rest.trim(), false);
        }
        if line.is_empty() {
            continue;
        }
        let (directive, values) = split(line);
        // Bytes that come straight after an instruction are run as one.
        let is_code = !line.starts_with('.')
            || makes_code(directive)
            || follows_code && [".byte", ".word", ".long"].contains(&directive);
        follows_code = is_code;
        if is_code {
            let lines = &mut functions.last_mut().expect("there is always one").lines;
            lines.push((at, Some(line.to_owned())));
            continue;
        }
        let size = match directive {
            ".byte" => 1,
            ".short" | ".hword" | ".2byte" | ".value" => 2,
            ".word" => word_bytes,
            ".long" | ".4byte" => 4,
            ".quad" | ".xword" | ".8byte" => 8,
            ".zero" | ".space" => {
                let count = values.first().and_then(|it| number(it)).unwrap_or(0).clamp(0, 64);
                tables.bytes.extend(std::iter::repeat_n(
                    values.get(1).and_then(|it| number(it)).unwrap_or(0) as u8,
                    count as usize,
                ));
                continue;
            }
            _ => continue,
        };
        tables.bytes.extend(
            values
                .iter()
                .flat_map(|it| number(it).unwrap_or(0).to_le_bytes().into_iter().take(size)),
        );
    }
    functions.retain(|function| function.lines.iter().any(|(_, line)| line.is_some()));
    (functions, tables)
}

/// Loom's Low IR, as assembly whose registers are its values. Also gives what each function takes and returns.
pub(crate) fn read_low(text: &str) -> Vec<(Function<'_>, [Vec<&str>; 2])> {
    let mut functions: Vec<(Function, [Vec<&str>; 2])> = Vec::new();
    for (line, at) in text.lines().map(code).zip(1..) {
        if let Some((_, signature)) =
            line.strip_prefix("low.func.def").and_then(|rest| rest.rsplit_once('@'))
        {
            let (name, parameters) = signature.split_once('(').unwrap_or((signature, ""));
            functions.push((
                Function { name: Some(name), lines: Vec::new() },
                [
                    parameters.split(") ->").next().unwrap_or_default().split(", ").collect(),
                    Vec::new(),
                ],
            ));
        }
        let Some((function, [_, returned])) = functions.last_mut() else { continue };
        if let Some(values) = line.strip_prefix("return ") {
            *returned = values.split(", ").collect();
        }
        let Some((value, operation)) = line.split_once(" = ").filter(|_| returned.is_empty())
        else {
            continue;
        };
        let (operation, class) = operation.split_once(" : ").unwrap_or((operation, ""));
        let operation = operation.replace('(', " ").replace('[', ", ").replace([')', ']'], "");
        let (mnemonic, operands) = operation.split_once(' ').unwrap_or((&operation, ""));
        let class = if mnemonic == "slice" { class } else { "" };
        function.lines.push((at, Some(format!("{mnemonic} {value}, {operands}, {class}"))));
    }
    functions
}
