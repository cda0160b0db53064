//! Finds the code around a marker in `llc`'s output, by the comments that it writes on blocks.

/// The instructions of the innermost loop that holds a marker, or else of all that is in no loop.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Excerpt {
    pub code: String,
    pub is_loop: bool,
}

#[derive(Default)]
struct Block<'a> {
    label: &'a str,
    /// The label of its innermost loop's header, without the assembler's prefix.
    header: Option<&'a str>,
    has_marker: bool,
    instructions: Vec<&'a str>,
}

pub fn excerpt(assembly: &str, marker: u32) -> Option<Excerpt> {
    let (marker, mut blocks) = (format!("lanewright marker {marker} "), vec![Block::default()]);
    for line in assembly.lines().take_while(|line| !line.contains("func_end")) {
        let label = line
            .split_once(':')
            .map(|(label, _)| label)
            .filter(|_| !line.starts_with(char::is_whitespace));
        if let Some(label) = label
            .and_then(|label| label.find("BB").or(label.find("%bb.")).map(|start| &label[start..]))
        {
            blocks.push(Block { label, ..Block::default() });
        }
        let block = blocks.last_mut()?;
        if line.contains("This Inner Loop Header") || line.contains("This Loop Header") {
            block.header = Some(block.label);
        } else if let Some((_, rest)) = line.split_once("in Loop: Header=") {
            block.header = rest.split(' ').next();
        }
        block.has_marker |= format!("{line} ").contains(&marker);
        if line
            .strip_prefix('\t')
            .is_some_and(|text| text.starts_with(|first: char| first.is_ascii_lowercase()))
        {
            block.instructions.push(line);
        }
    }
    let header = blocks.iter().find(|block| block.has_marker)?.header;
    let lines =
        blocks.iter().filter(|block| block.header == header).flat_map(|block| &block.instructions);
    Some(Excerpt {
        code: lines.map(|line| format!("{line}\n")).collect(),
        is_loop: header.is_some(),
    })
}
