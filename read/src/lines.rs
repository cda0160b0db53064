//! A file as numbered lines of bounded length, whatever ends them.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use lanewright_ir::RequestError;

/// The longest line. A mask of 65,535 lanes takes under 1 MiB in any language.
pub const MAX_LINE_BYTES: usize = 16 << 20;
/// The largest file that is read whole. JSON Lines and masks are not, and have no limit.
pub const MAX_DOCUMENT_BYTES: usize = 128 << 20;

/// How many lines `head` gives, and how many it reads at most to find them.
const HEAD_LINES: usize = 3;
const HEAD_REACH: usize = 1_000;

const FAILED_CELLS: [&str; 7] =
    ["#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"];

pub(crate) enum Fault {
    Io(io::Error),
    Refused { line: usize, error: RequestError },
}

pub(crate) struct Line {
    pub number: usize,
    pub text: String,
}

impl Line {
    pub fn is_empty(&self) -> bool {
        is_empty(&self.text)
    }
}

/// Blank, a comment in one of the usual styles, a Markdown fence, or a spreadsheet's `sep=` line.
pub(crate) fn is_empty(line: &str) -> bool {
    let line = line.trim();
    // Not a comment but a row of numbers whose first cell is empty.
    let is_row = || {
        line.chars().all(|c| c.is_ascii_digit() || ";-".contains(c))
            && line.contains(|c: char| c.is_ascii_digit())
    };
    line.is_empty()
        || comment_start(line) == Some(0)
        || line.starts_with(';') && !is_row()
        || ["```", "sep="].iter().any(|mark| line.starts_with(mark))
}

/// Where a `#` or `//` comment starts. What a spreadsheet writes for a failed cell is not one.
pub(crate) fn comment_start(line: &str) -> Option<usize> {
    let is_cell = |at: usize| FAILED_CELLS.iter().any(|cell| line[at..].starts_with(cell));
    let hash = line.match_indices('#').map(|(at, _)| at).find(|&at| !is_cell(at));
    hash.into_iter().chain(line.find("//")).min()
}

pub(crate) struct Lines<'a> {
    input: Box<dyn BufRead + Send + 'a>,
    ahead: VecDeque<Result<Line, Fault>>,
    number: usize,
    after_return: bool,
}

impl<'a> Lines<'a> {
    pub fn new(input: impl Read + Send + 'a) -> Self {
        // The decoder waits for more than a very short line, to see if it is a byte-order mark.
        let mut input = BufReader::new(input);
        let input: Box<dyn BufRead + Send> = match input.fill_buf() {
            Ok([first, ..]) if first.is_ascii() => Box::new(input),
            _ => Box::new(BufReader::new(DecodeReaderBytesBuilder::new().build(input))),
        };
        Self { input, ahead: VecDeque::new(), number: 0, after_return: false }
    }

    /// The first lines that say something, trimmed. They are still to be read afterwards.
    /// It reads no further than a first line that `is_enough`, since the writer may be waiting
    /// for that line's answer.
    pub fn head(&mut self, is_enough: impl Fn(&str) -> bool) -> Vec<String> {
        let (mut head, mut bytes) = (Vec::new(), 0);
        while head.len() < HEAD_LINES && self.ahead.len() < HEAD_REACH && bytes < MAX_LINE_BYTES {
            let Some(line) = self.read() else { break };
            if let Ok(line) = &line {
                bytes += line.text.len();
                head.extend((!line.is_empty()).then(|| line.text.trim().to_owned()));
            }
            self.ahead.push_back(line);
            if matches!(head.as_slice(), [first] if is_enough(first)) {
                break;
            }
        }
        head
    }

    /// All the text, with `\n` ending each line.
    pub fn whole(self) -> Result<String, Fault> {
        let mut whole = String::new();
        for line in self {
            let Line { number, text } = line?;
            if whole.len() + text.len() > MAX_DOCUMENT_BYTES {
                return Err(too_large(number, "file", MAX_DOCUMENT_BYTES));
            }
            whole.extend([&text, "\n"]);
        }
        Ok(whole)
    }

    fn read(&mut self) -> Option<Result<Line, Fault>> {
        let mut bytes = Vec::new();
        match self.read_bytes(&mut bytes) {
            Ok(false) if bytes.is_empty() => return None,
            Ok(_) => self.number += 1,
            Err(error) => {
                self.input = Box::new(io::empty());
                return Some(Err(Fault::Io(error)));
            }
        }
        if bytes.len() > MAX_LINE_BYTES {
            return Some(Err(too_large(self.number, "line", MAX_LINE_BYTES)));
        }
        // Files joined end to end keep their byte-order marks.
        let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned();
        Some(Ok(Line { number: self.number, text }))
    }

    /// Reads through the next line end, keeping just enough to show that a line is too long.
    /// Says whether there was a line end.
    fn read_bytes(&mut self, bytes: &mut Vec<u8>) -> io::Result<bool> {
        loop {
            let buffer = self.input.fill_buf()?;
            let Some(&first) = buffer.first() else { return Ok(false) };
            if std::mem::take(&mut self.after_return) && first == b'\n' {
                self.input.consume(1);
                continue;
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let length = end.unwrap_or(buffer.len());
            bytes.extend(&buffer[..length.min(MAX_LINE_BYTES + 1 - bytes.len())]);
            self.after_return = buffer.get(length) == Some(&b'\r');
            self.input.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}

impl Iterator for Lines<'_> {
    type Item = Result<Line, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        self.ahead.pop_front().or_else(|| self.read())
    }
}

fn too_large(line: usize, what: &str, limit: usize) -> Fault {
    let error = RequestError::too_large("", format!("the {what} is over {} MiB", limit >> 20));
    Fault::Refused { line, error }
}

/// Finds the lines of places in a text, which must be asked for in order.
pub(crate) struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    /// The line on which `part`, a slice of the text, starts.
    pub fn line_of(&mut self, part: &str) -> usize {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        self.line += self.text[self.offset..offset].matches('\n').count();
        self.offset = offset;
        self.line
    }
}
