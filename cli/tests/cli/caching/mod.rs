//! The commands that fill, move and maintain a cache, and the cache's faults.

mod families;
mod farm;
mod faults;
mod kinds;
mod maintenance;
#[path = "../../../../engine/tests/store/postgres.rs"]
mod postgres;
mod reading;
mod released;
mod replaced;
mod transfer;
mod unconfirmed;
mod warming;

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Run, lanewright};

const BINARY: &str = env!("CARGO_BIN_EXE_lanewright");

/// A cache, and a folder in which commands on it run.
struct Cache {
    db: String,
    folder: TempDir,
}

impl Cache {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { db: folder.path().join("cache.db").display().to_string(), folder }
    }

    fn at(db: String) -> Self {
        Self { db, ..Self::new() }
    }

    /// Exists, and has no rows.
    fn empty() -> Self {
        let cache = Self::new();
        cache.json("import -");
        cache
    }

    /// Holds the answers to [`requests`].
    fn warmed(count: usize) -> Self {
        let cache = Self::new();
        cache.write("requests.jsonl", lines(&requests(count)));
        cache.json("warm requests.jsonl");
        cache
    }

    fn command(&self, words: &str) -> Command {
        let mut command = lanewright();
        command.current_dir(&self.folder).args(words.split(' ')).args(["--db", &self.db]);
        command
    }

    fn run(&self, words: &str) -> Run {
        Run::of(&mut self.command(words))
    }

    #[track_caller]
    fn json(&self, words: &str) -> Value {
        self.run(&format!("{words} --json")).json()
    }

    /// 0 until the cache exists.
    fn rows(&self) -> u64 {
        let stats = serde_json::from_str::<Value>(&self.run("cache --json").stdout);
        stats.map_or(0, |stats| stats["rows"].as_u64().unwrap())
    }

    #[track_caller]
    fn export(&self) -> String {
        let run = self.run("export");
        assert_eq!(run.status, 0, "{run:?}");
        run.stdout
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// Runs SQL with the stock client.
    #[track_caller]
    fn sql(&self, sql: &str) -> String {
        let run = if self.db.starts_with("postgres://") {
            Run::of(Command::new("psql").args(["-XAt", "-c", sql, &self.db]))
        } else {
            Run::of(Command::new("sqlite3").args(["-cmd", ".timeout 60000", &self.db, sql]))
        };
        assert_eq!(run.status, 0, "{run:?}");
        run.stdout.trim().to_owned()
    }
}

/// A process that is killed when dropped.
struct Background(Child);

impl Background {
    fn start(command: &mut Command) -> Self {
        Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// A different easy problem for each number up to 255.
fn request(number: usize) -> Value {
    let mask = [number % 16, number / 16, 1];
    json!({"target": "aie2p", "element": "i32", "mask": mask, "source_lanes": 16, "effort": "quick"})
}

fn requests(count: usize) -> Vec<Value> {
    (0..count).map(request).collect()
}

fn lines(values: &[Value]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

fn parsed(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn with(mut request: Value, field: &str, value: impl Into<Value>) -> Value {
    request[field] = value.into();
    request
}

/// A right program of `ops` instructions for lane `lane` of an i32 vector, which needs only one.
fn candidate(lane: u32, ops: usize) -> Value {
    let first = json!({"id": "v0", "op": "broadcast", "args": ["src1"], "bits": 32, "lane": lane});
    let padding = (1..ops).map(|step| {
        let (id, last) = (format!("v{step}"), format!("v{}", step - 1));
        json!({"id": id, "op": "select", "args": [last, "src0"], "bits": 32, "mask": "0x0"})
    });
    let steps: Vec<Value> = std::iter::once(first).chain(padding).collect();
    json!({
        "request": {"target": "aie2p", "element": "i32", "mask": [16 + lane], "source_lanes": 16, "sources": 2},
        "program": {"steps": steps, "result": format!("v{}", ops - 1)},
    })
}
