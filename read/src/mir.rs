//! LLVM's machine IR, in a file or in a pasted error. It is rewritten as LLVM IR, line for line.

use std::collections::HashMap;

/// Such as `<4 x s32>` as `<4 x i32>`, from the start of a text.
fn vector(text: &str) -> Option<(usize, String)> {
    let (lanes, element) = text.split_once('>')?.0.rsplit_once('<')?.1.split_once(" x ")?;
    let element = match element.split_at_checked(1)? {
        ("p", _) => "ptr".to_owned(),
        ("s", bits) => format!("i{bits}"),
        _ => element.to_owned(),
    };
    Some((lanes.parse().ok()?, element))
}

fn name(operand: &str) -> &str {
    operand.trim().split([':', '(', ' ']).next().unwrap_or_default()
}

pub(crate) fn as_llvm(text: &str) -> String {
    let (mut types, mut undefined) = (HashMap::new(), Vec::new());
    let mut line = |line: &'_ str| {
        if let Some(function) = line.strip_prefix("name:") {
            (types, undefined) = Default::default();
            return Some(format!("define @{}()", function.trim()));
        }
        let (defined, rest) = line
            .split_once(" = ")
            .filter(|(_, rest)| rest.contains("G_") || rest.contains("COPY"))?;
        let (defined, (operation, operands)) =
            (&defined[defined.rfind('%')?..], rest.split_once(' ').unwrap_or((rest, "")));
        let (result, (lanes, element)) = (name(defined).to_owned(), vector(defined)?);
        types.insert(result.clone(), (lanes, element.clone()));
        if operation == "G_IMPLICIT_DEF" {
            undefined.push(result.clone());
        }
        let (operands, mask) =
            operands.split_once("shufflemask(").map_or((operands, ""), |(operands, mask)| {
                (operands, mask.split(')').next().unwrap_or_default())
            });
        let (operands, mask) = (
            Vec::from_iter(operands.split(',').filter(|it| it.contains('%'))),
            Vec::from_iter(mask.split(',').map(str::trim)),
        );
        let stated =
            operands.iter().find_map(|it| vector(it).or_else(|| types.get(name(it)).cloned()));
        // An error may not say how long the operands are. They are then as long as the result, if that can be.
        let reach = mask
            .iter()
            .filter_map(|it| it.parse::<u16>().ok())
            .max()
            .map_or(0, |last| usize::from(last) / 2 + 1);
        let (length, from) = stated.unwrap_or((
            if reach > lanes { reach.next_power_of_two() } else { lanes },
            element.clone(),
        ));
        let typed = |operand: &str| {
            format!(
                "<{length} x {from}> {}",
                if undefined.iter().any(|it| it == name(operand)) {
                    "poison"
                } else {
                    name(operand)
                }
            )
        };
        match (operation, &operands[..]) {
            ("G_SHUFFLE_VECTOR", [a, b]) => Some(format!(
                "{result} = shufflevector {}, {}, <{} x i32> <i32 {}>",
                typed(a),
                typed(b),
                mask.len(),
                mask.join(", i32 ")
            )),
            ("G_BITCAST" | "COPY", [a]) => {
                Some(format!("{result} = bitcast {} to <{lanes} x {element}>", typed(a)))
            }
            _ => Some(format!(
                "{result} = other {}",
                Vec::from_iter(operands.iter().map(|it| name(it))).join(" ")
            )),
        }
    };
    // A `.mir` file may start with the IR that it was made from.
    let mut is_embedded = false;
    let each = text.lines().map(|written| {
        is_embedded = written.starts_with("--- |")
            || is_embedded && written.starts_with(' ')
            || is_embedded && written.is_empty();
        let uses = || {
            written
                .split(|it: char| it.is_whitespace() || it == ',')
                .filter(|it| it.starts_with('%'))
                .map(name)
                .collect::<Vec<_>>()
                .join(" ")
        };
        if is_embedded { "\n".to_owned() } else { line(written).unwrap_or_else(uses) + "\n" }
    });
    each.collect()
}
