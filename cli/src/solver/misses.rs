//! `--record-misses`: a file of requests for `warm`, which parallel jobs may share.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::{Mutex, Once};

use lanewright_request::Request;

/// Fields that say how one caller wanted its answer. Left in, they would bind `warm` too.
const CALLERS_OWN: [&str; 6] =
    ["effort", "cache", "on_miss", "deadline_ms", "emit", "function_name"];

pub struct MissFile {
    path: PathBuf,
    /// Each is written once, so that a run over the file itself comes to an end.
    recorded: Mutex<HashSet<String>>,
    warning: Once,
}

impl MissFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path, recorded: Mutex::default(), warning: Once::new() }
    }

    /// A miss that cannot be recorded is not worth a broken build.
    pub fn record(&self, request: &Request) {
        if let Err(cause) = self.append(request) {
            let message = format!("{}: {cause}; misses are not recorded", self.path.display());
            self.warning.call_once(|| crate::exit::warn(message));
        }
    }

    fn append(&self, request: &Request) -> io::Result<()> {
        let mut fields: serde_json::Map<_, _> =
            serde_json::from_value(serde_json::to_value(request)?)?;
        fields.retain(|field, _| !CALLERS_OWN.contains(&field.as_str()));
        let line = serde_json::to_string(&fields)? + "\n";
        if !self.recorded.lock().expect("no panic holds this lock").insert(line.clone()) {
            return Ok(());
        }
        let mut file = File::options().create(true).read(true).append(true).open(&self.path)?;
        // Appends are not atomic on a network file system.
        file.lock()?;
        let gap = if ends_mid_line(&file)? { "\n" } else { "" };
        file.write_all((gap.to_owned() + &line).as_bytes())
    }
}

/// An editor, or a job whose disk filled, can leave it so.
fn ends_mid_line(file: &File) -> io::Result<bool> {
    let mut last = *b"\n";
    if let Some(offset) = file.metadata()?.len().checked_sub(1) {
        file.read_exact_at(&mut last, offset)?;
    }
    Ok(last != *b"\n")
}
