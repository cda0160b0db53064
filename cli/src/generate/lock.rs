//! The lockfile: a line that gives its format, then each entry's program on a line, by name.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use lanewright_ir::json::from_line;
use lanewright_request::TargetName;
use serde::{Deserialize, Serialize};

use super::manifest::Entry;
use super::pin::{Line, Pin};
use crate::exit::Failure;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Heading {
    lanewright_lock: u32,
    target: Option<TargetName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vector_bits: Option<u32>,
}

impl Heading {
    fn of(entries: &[Entry]) -> Self {
        let target = entries[0].target;
        Self {
            lanewright_lock: FORMAT,
            target: Some(target.into()),
            vector_bits: target.vector_bits(),
        }
    }

    /// Another target's programs would all be dropped, which no flag of this run asks for.
    fn check(&self, text: &str) -> Result<(), String> {
        let found: Self = serde_json::from_str(text)
            .map_err(|_| "not a lanewright lockfile; it was left untouched")?;
        let format = found.lanewright_lock;
        if format != FORMAT {
            return Err(format!("it has format {format}, and this lanewright reads {FORMAT}"));
        }
        match found.target {
            Some(target)
                if (found.target, found.vector_bits) != (self.target, self.vector_bits) =>
            {
                let bits = found.vector_bits.map(|bits| format!(" at {bits} bits"));
                let bits = bits.unwrap_or_default();
                Err(format!("it is for {target}{bits}; give this target its own with --lock"))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Default)]
pub struct Lock {
    /// By name, each with its place in the file.
    lines: BTreeMap<String, (String, Line)>,
    /// A name that has each key.
    names: HashMap<String, String>,
}

impl Lock {
    /// A missing file is an empty lock. With `repair`, lines that cannot be read are dropped.
    pub fn read(path: &Path, entries: &[Entry], repair: bool) -> Result<Self, Failure> {
        let refuse = |cause: String| Failure::bad_input(cause).at(path.display());
        let text = match File::open(path).map(DecodeReaderBytes::new).and_then(io::read_to_string) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
            text => text.map_err(|cause| refuse(cause.to_string()))?,
        };
        let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
        let mut lines = lines.filter(|(_, line)| !is_blank_or_comment(line.trim()));
        if let Some((_, heading)) = lines.next() {
            Heading::of(entries).check(heading).map_err(refuse)?;
        }
        let mut lock = Self::default();
        for (number, text) in lines {
            let place = format!("{}:{number}", path.display());
            match lock.add(&place, text) {
                Err(cause) if !repair => return Err(damaged(&place, &cause)),
                _ => {}
            }
        }
        Ok(lock)
    }

    fn add(&mut self, place: &str, text: &str) -> Result<(), String> {
        let line: Line = from_line(text).map_err(|fault| fault.to_string())?;
        if self.lines.contains_key(&line.name) {
            return Err(format!("{:?} is locked twice", line.name));
        }
        self.names.insert(line.key.clone(), line.name.clone());
        self.lines.insert(line.name.clone(), (place.to_owned(), line));
        Ok(())
    }

    /// The entry's own program or, if it is new or renamed, any other for the same problem.
    pub fn pin(&self, entry: &Entry) -> Result<Option<Pin>, Failure> {
        let names = [&entry.name].into_iter().chain(self.names.get(&entry.key));
        let mut lines = names.filter_map(|name| self.lines.get(name));
        let found = lines.find(|(_, line)| line.key == entry.key);
        let pin = found.map(|(place, line)| {
            Pin::of_line(entry, line).map_err(|cause| {
                damaged(place, &format!("the program of {} fails its check: {cause}", line.name))
            })
        });
        pin.transpose()
    }

    /// The first way in which it does not match the manifest.
    pub fn difference(&self, entries: &[Entry]) -> Option<String> {
        let unlocked = entries.iter().find_map(|entry| match self.lines.get(&entry.name) {
            None => Some(format!("{} is not in it", entry.name)),
            Some((_, line)) => {
                (line.key != entry.key).then(|| format!("{} has changed", entry.name))
            }
        });
        let has_extra = self.lines.len() > entries.len();
        unlocked.or_else(|| has_extra.then(|| "it has entries that the manifest lacks".to_owned()))
    }
}

fn is_blank_or_comment(line: &str) -> bool {
    line.is_empty() || line.starts_with('#') || line.starts_with("//")
}

fn damaged(place: &str, cause: &str) -> Failure {
    Failure::bad_input(format!("{place}: {cause}; restore the file, or repair it with --update"))
}

pub fn text(entries: &[Entry], pins: &[Pin]) -> String {
    let mut lines = Vec::from_iter(entries.iter().zip(pins).map(|(entry, pin)| pin.line(entry)));
    lines.sort_by(|a, b| a.name.cmp(&b.name));
    [json_line(&Heading::of(entries))].into_iter().chain(lines.iter().map(json_line)).collect()
}

fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a lockfile's lines are plain data") + "\n"
}
