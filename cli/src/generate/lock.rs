//! The lockfile: a line that gives its format, then each entry's program on a line, by name.

use std::collections::{BTreeMap, HashMap};
use std::io::ErrorKind;
use std::path::Path;

use lanewright_isa::{Circuit, Program, from_json};
use lanewright_server::Answer;
use serde::{Deserialize, Serialize};

use super::manifest::Entry;
use crate::exit::Failure;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Heading {
    lanewright_lock: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    name: String,
    key: String,
    lower_bound: u32,
    /// The version of the target's model that the bound holds for.
    model: u32,
    /// In canonical terms, so that it outlives a change of spelling.
    program: Program,
}

/// A program that has been replayed against its entry.
pub struct Pin {
    /// In canonical terms.
    pub circuit: Circuit,
    /// By the entry's objective.
    pub cost: u32,
    pub lower_bound: u32,
}

impl Pin {
    pub fn of_answer(entry: &Entry, answer: &Answer) -> Result<Self, String> {
        let circuit = entry.question.circuit(&answer.program).map_err(|fault| fault.to_string())?;
        let circuit = entry.question.in_canonical_terms(&circuit);
        Self::checked(entry, circuit, answer.lower_bound, answer.versions.model)
    }

    fn checked(entry: &Entry, circuit: Circuit, bound: u32, model: u32) -> Result<Self, String> {
        let problem = entry.question.problem();
        problem.replay(&circuit).map_err(|mismatch| mismatch.to_string())?;
        let cost = entry.question.cost(&circuit);
        if !cost.within(problem.limits()) {
            return Err("it needs more registers than the entry allows".to_owned());
        }
        let cost = cost.by(problem.objective());
        let lower_bound = if model == problem.target().model_version() { bound } else { 0 };
        if lower_bound > cost {
            return Err(format!("it costs {cost}, which is below its lower bound"));
        }
        Ok(Self { circuit, cost, lower_bound })
    }

    /// An update from an emptier cache, or at a lower effort, must not make a program worse.
    pub fn updated(self, new: Self) -> Self {
        if self.cost < new.cost {
            return self;
        }
        let earlier_bound = Some(self.lower_bound).filter(|&bound| bound <= new.cost);
        Self { lower_bound: new.lower_bound.max(earlier_bound.unwrap_or(0)), ..new }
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
    pub fn read(path: &Path, repair: bool) -> Result<Self, Failure> {
        let text = match std::fs::read_to_string(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
            text => text.map_err(|cause| Failure::bad_input(cause).at(path.display()))?,
        };
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
        let mut lines = lines.filter(|(_, line)| !line.trim().is_empty());
        if let Some((_, heading)) = lines.next() {
            check_heading(heading).map_err(|cause| Failure::bad_input(cause).at(path.display()))?;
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
        let line: Line = from_json(text.as_bytes()).map_err(|fault| fault.to_string())?;
        if self.lines.contains_key(&line.name) {
            return Err(format!("{:?} is locked twice", line.name));
        }
        self.names.insert(line.key.clone(), line.name.clone());
        self.lines.insert(line.name.clone(), (place.to_owned(), line));
        Ok(())
    }

    /// The entry's own program or, if it is new or renamed, any other for the same problem.
    pub fn pin(&self, entry: &Entry) -> Result<Option<Pin>, Failure> {
        let problem = entry.question.problem();
        let key = problem.key().to_string();
        let names = [&entry.name].into_iter().chain(self.names.get(&key));
        let mut lines = names.filter_map(|name| self.lines.get(name));
        let Some((place, line)) = lines.find(|(_, line)| line.key == key) else { return Ok(None) };
        let circuit = problem.circuit(&line.program).map_err(|fault| fault.to_string());
        let pin =
            circuit.and_then(|circuit| Pin::checked(entry, circuit, line.lower_bound, line.model));
        pin.map(Some).map_err(|cause| {
            damaged(place, &format!("the program of {} is wrong: {cause}", line.name))
        })
    }

    /// The first way in which it does not match the manifest.
    pub fn difference(&self, entries: &[Entry]) -> Option<String> {
        let unlocked = entries.iter().find_map(|entry| match self.lines.get(&entry.name) {
            None => Some(format!("{} is not in it", entry.name)),
            Some((_, line)) => (line.key != entry.question.problem().key().to_string())
                .then(|| format!("{} has changed", entry.name)),
        });
        let has_extra = self.lines.len() > entries.len();
        unlocked.or_else(|| has_extra.then(|| "it has entries that the manifest lacks".to_owned()))
    }
}

fn check_heading(text: &str) -> Result<(), String> {
    match serde_json::from_str(text) {
        Ok(Heading { lanewright_lock: FORMAT }) => Ok(()),
        Ok(Heading { lanewright_lock: other }) => Err(format!(
            "the lockfile has format {other}, and this lanewright reads format {FORMAT}"
        )),
        Err(_) => Err("not a lanewright lockfile; it was left untouched".to_owned()),
    }
}

fn damaged(place: &str, cause: &str) -> Failure {
    Failure::bad_input(format!("{place}: {cause}; restore the file, or repair it with --update"))
}

pub fn text(entries: &[Entry], pins: &[Pin]) -> String {
    let line = |(entry, pin): (&Entry, &Pin)| {
        let problem = entry.question.problem();
        Line {
            name: entry.name.clone(),
            key: problem.key().to_string(),
            lower_bound: pin.lower_bound,
            model: problem.target().model_version(),
            program: problem.program(&pin.circuit),
        }
    };
    let mut lines: Vec<Line> = entries.iter().zip(pins).map(line).collect();
    lines.sort_by(|a, b| a.name.cmp(&b.name));
    let heading = json_line(&Heading { lanewright_lock: FORMAT });
    [heading].into_iter().chain(lines.iter().map(json_line)).collect()
}

fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a lockfile's lines are plain data") + "\n"
}
