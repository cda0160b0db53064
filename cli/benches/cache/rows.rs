//! As many different problems as a benchmark needs, each answered by one select.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::{Command, Stdio};

use lanewright_ir::{Element, Lane, Problem, Question};
use lanewright_request::Request;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// Bit i is set if lane i comes from the second source. Lane 0 never does, and lane 1 always.
fn choices(number: u64) -> u64 {
    number << 2 | 2
}

pub fn problem(number: u64) -> Problem {
    let lane = |i: u32| Lane::Source(i + 64 * (choices(number) >> i & 1) as u32);
    let mut request =
        Request::new("aie2p".parse().unwrap(), Element::I8, (0..64).map(lane).collect());
    request.sources = Some(lanewright_request::SourceList::Count(2));
    Question::try_from(&request).unwrap().problem().clone()
}

fn program(number: u64) -> Value {
    let mask = format!("{:#x}", choices(number));
    let step =
        json!({"id": "v0", "op": "select", "bits": 8, "mask": mask, "args": ["src0", "src1"]});
    json!({"steps": [step], "result": "v0"})
}

/// Writes straight to the table, since proving a million programs would take most of the run.
pub fn fill(file: &str, rows: u64) {
    let mut sqlite = Command::new("sqlite3");
    sqlite.args(["-bail", file]).stdin(Stdio::piped()).stdout(Stdio::null());
    let mut sqlite = sqlite.spawn().unwrap();
    let mut script = BufWriter::new(sqlite.stdin.take().unwrap());
    let fast = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -400000;";
    writeln!(script, "{fast} BEGIN;").unwrap();
    (0..rows).for_each(|number| writeln!(script, "{}", insert(number)).unwrap());
    writeln!(script, "COMMIT; PRAGMA journal_mode = WAL;").unwrap();
    drop(script);
    assert!(sqlite.wait().unwrap().success());
}

fn insert(number: u64) -> String {
    let (problem, program) = (problem(number), program(number).to_string());
    let (key, request) = (problem.key(), serde_json::to_string(&Request::from(&problem)).unwrap());
    let proof = r#"{"result":"equivalent","method":"none","solver":"none"}"#;
    let check = |values: &str| hex::encode(&Sha256::digest(format!("{key}\n{values}\n"))[..8]);
    let model = problem.target().model_version();
    let program_check = check(&format!("{request}\n{program}\n{proof}\n1\n1\n0"));
    let (bound_check, effort_check) = (check(&format!("1\n{model}")), check("quick\n1"));
    format!(
        "INSERT INTO sequences VALUES (NULL, '{key}', 'aie2p', '{request}', \
         '{program}', '{proof}', 1, 1, 0, '{program_check}', 1, {model}, '{bound_check}', 0, \
         'optimal', 'quick', 1, '{effort_check}', 1, 127, 1000, 0, 1, 0);"
    )
}

/// The first rows, as input for `warm` and for `import`.
pub fn write_inputs(requests: &str, export: &str, rows: u64) {
    let [mut requests, mut export] =
        [requests, export].map(|name| BufWriter::new(File::create(name).unwrap()));
    for number in 0..rows {
        let request = json!(Request::from(&problem(number)));
        writeln!(requests, "{request}").unwrap();
        writeln!(export, "{}", json!({"request": request, "program": program(number)})).unwrap();
    }
}
