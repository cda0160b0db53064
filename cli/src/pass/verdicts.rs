//! What each function's trial decided, kept in a file of its own so that parallel jobs share it.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use lanewright_ir::Key;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Verdict {
    /// The programs that the trial asked for, and a digest of what it was given.
    pub asked: Vec<String>,
    pub answers: String,
    /// As the plugin wrote them.
    pub rulings: serde_json::Value,
}

pub struct Verdicts {
    directory: PathBuf,
}

impl Verdicts {
    /// If the directory cannot be made, [`remember`](Self::remember) says so.
    pub fn new(directory: PathBuf) -> Self {
        fs::create_dir_all(&directory).ok();
        Self { directory }
    }

    pub fn recall(&self, key: Key) -> Option<Verdict> {
        serde_json::from_slice(&fs::read(self.directory.join(key.to_string())).ok()?).ok()
    }

    /// A verdict that is lost only costs another trial.
    pub fn remember(&self, key: Key, verdict: &Verdict) {
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(&self.directory)?;
            file.write_all(&serde_json::to_vec(verdict)?)?;
            file.persist(self.directory.join(key.to_string())).map_err(|failed| failed.error)
        };
        if let Err(cause) = write() {
            crate::exit::warn(format_args!(
                "{}: {cause}; verdicts are not kept",
                self.directory.display()
            ));
        }
    }
}
