//! An entry as a row of `sequences`, and back. Nothing that is read is trusted.

use std::time::{SystemTime, UNIX_EPOCH};

use lanewright_ir::{Circuit, Effort, Key, Limits, Objective, Problem, Question};
use lanewright_request::{Request, from_json};
use lanewright_smt::Proof;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::database::{Row, Value};
use super::{Claims, Damage, Entry, StoreFault};

/// Columns that are replaced together, under one check.
pub(super) struct Part {
    pub columns: &'static [&'static str],
    pub check: &'static str,
}

pub(super) const PROGRAM: Part = Part {
    columns: &["request", "program", "proof", "cost", "ops", "unconfirmed"],
    check: "program_check",
};
pub(super) const BOUND: Part =
    Part { columns: &["lower_bound", "model_version"], check: "bound_check" };
pub(super) const EFFORT: Part =
    Part { columns: &["effort", "search_version"], check: "effort_check" };

/// What a row takes in SQLite, given the length of its JSON texts. Short rows share a page, and
/// waste what is left of it.
fn bytes_on_disk(text_bytes: usize) -> usize {
    const PAGE: usize = 4096;
    const OTHER_COLUMNS: usize = 200;
    const INDEX_ENTRIES: usize = 230;
    let record = text_bytes + OTHER_COLUMNS;
    let (whole_pages, rest) = (record / PAGE, (record % PAGE).max(OTHER_COLUMNS));
    whole_pages * PAGE + PAGE / (PAGE / rest) + INDEX_ENTRIES
}

impl Part {
    fn check_of(&self, row: &Row) -> Option<String> {
        let mut hash = Sha256::new();
        for &column in ["key"].iter().chain(self.columns) {
            hash.update(format!("{}\n", row.0.get(column)?));
        }
        Some(hex::encode(&hash.finalize()[..8]))
    }
}

/// Counting instructions needs no schedule, which keeps the usual read quick.
fn cost_of(problem: &Problem, circuit: &Circuit) -> u32 {
    match problem.objective() {
        Objective::Ops => circuit.ops(),
        objective => problem.cost(circuit).by(objective),
    }
}

pub(super) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("requests, programs and proofs have string keys")
}

pub(super) fn problem_of(request: &str) -> Result<Problem, String> {
    let question = Request::from_json(request).and_then(|request| Question::try_from(&request));
    Ok(question.map_err(|cause| format!("its request is invalid: {cause}"))?.problem().clone())
}

pub(super) fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_secs())
}

/// The names sort as the efforts do, which the SQL relies on.
fn effort_name(completed: Option<Effort>) -> String {
    completed.map_or("none".to_owned(), |effort| effort.to_string())
}

fn status(gap: u32) -> &'static str {
    if gap == 0 { "optimal" } else { "best_known" }
}

/// The row that holds a program and its claims, as if it were the first for its problem.
pub(super) fn encode(
    problem: &Problem,
    circuit: &Circuit,
    proof: &Proof,
    claims: Claims,
) -> Result<Row, String> {
    let (cost, is_confirmed) = (cost_of(problem, circuit), problem.unconfirmed(circuit).is_empty());
    // Bounds and efforts speak of confirmed programs only.
    let claims =
        if is_confirmed { claims } else { Claims { work: claims.work, ..Claims::default() } };
    let gap = cost.checked_sub(claims.lower_bound).ok_or_else(|| {
        format!("it costs {cost}, which is under its lower bound of {}", claims.lower_bound)
    })?;
    let texts = [json(&Request::from(problem)), json(&problem.program(circuit)), json(proof)];
    let bytes = bytes_on_disk(texts.iter().map(String::len).sum());
    let [request, program, proof] = texts;
    let baseline = problem.widest_baseline();
    let values: [(&str, Value); 18] = [
        ("key", problem.key().to_string().into()),
        ("target", problem.target().name().to_string().into()),
        ("request", request.into()),
        ("program", program.into()),
        ("proof", proof.into()),
        ("cost", cost.into()),
        ("ops", circuit.ops().into()),
        ("unconfirmed", u32::from(!is_confirmed).into()),
        ("lower_bound", claims.lower_bound.into()),
        ("model_version", problem.target().model_version().into()),
        ("gap", gap.into()),
        ("status", status(gap).to_owned().into()),
        ("effort", effort_name(claims.completed).into()),
        ("search_version", claims.search_version.into()),
        ("work", claims.work.into()),
        ("baseline_ops", baseline.as_ref().unwrap_or(circuit).ops().into()),
        ("bytes", (bytes as u64).into()),
        ("updated_at", now().into()),
    ];
    let mut row = Row(values.map(|(column, value)| (column.to_owned(), value)).into());
    for part in [PROGRAM, BOUND, EFFORT] {
        let check = part.check_of(&row).expect("every column has just been set");
        row.0.insert(part.check.to_owned(), check.into());
    }
    Ok(row)
}

/// The row for an entry that was read, under the current model.
pub(super) fn reencode(entry: &Entry) -> Result<Row, StoreFault> {
    let Entry { problem, circuit, proof, claims, hits, updated_at, .. } = entry;
    let mut row = encode(problem, circuit, proof, *claims).map_err(StoreFault::Unfit)?;
    row.0.insert("hits".to_owned(), (*hits).into());
    row.0.insert("updated_at".to_owned(), (*updated_at).into());
    Ok(row)
}

/// Checks a row and replays its program: against `asked`, or else against its own request.
pub(super) fn decode(row: &Row, asked: Option<&Problem>) -> Result<Entry, Damage> {
    read(row, asked).map_err(|cause| Damage {
        key: row.text("key").unwrap_or_default().escape_debug().to_string(),
        cause,
        id: row.integer("id").unwrap_or_default(),
    })
}

fn read(row: &Row, asked: Option<&Problem>) -> Result<Entry, String> {
    for part in [PROGRAM, BOUND, EFFORT] {
        if part.check_of(row).is_none_or(|check| row.text(part.check) != Some(&check)) {
            return Err(format!("{} does not match its columns", part.check));
        }
    }
    let text = |column| row.text(column).ok_or_else(|| format!("{column} is not text"));
    let number = |column| row.integer::<u32>(column).ok_or(format!("{column} is out of range"));
    let key: Key = text("key")?.parse().map_err(|cause| format!("{cause}"))?;
    let problem = match asked {
        Some(problem) => problem.clone(),
        None => Some(problem_of(text("request")?)?)
            .filter(|problem| problem.key() == key)
            .ok_or("its request has another key")?,
    };
    let circuit = replayed(&problem, text("program")?)?;
    let proof = from_json(text("proof")?.as_bytes()).map_err(|cause| format!("proof: {cause}"))?;
    let (cost, model_version) = (cost_of(&problem, &circuit), number("model_version")?);
    let mut claims = Claims { work: row.count("work"), ..Claims::default() };
    if model_version == problem.target().model_version() {
        claims.lower_bound = number("lower_bound")?;
        claims.completed = text("effort")?.parse().ok();
        claims.search_version = number("search_version")?;
        let gap = number("gap")?;
        if (number("cost")?, cost.checked_sub(claims.lower_bound)) != (cost, Some(gap))
            || text("status")? != status(gap)
        {
            return Err("its cost, bound and status do not fit its program".to_owned());
        }
    }
    let (hits, updated_at) = (row.count("hits"), row.count("updated_at"));
    // The column may be an earlier release's, which doubted more.
    let is_confirmed = problem.unconfirmed(&circuit).is_empty();
    Ok(Entry {
        key,
        problem,
        circuit,
        is_confirmed,
        cost,
        proof,
        claims,
        model_version,
        hits,
        updated_at,
    })
}

fn replayed(problem: &Problem, program: &str) -> Result<Circuit, String> {
    let program = from_json(program.as_bytes()).map_err(|cause| format!("program: {cause}"))?;
    let circuit = problem.circuit(&program).map_err(|cause| format!("program: {cause}"))?;
    problem.replay(&circuit).map_err(|cause| format!("replay fails: {cause}"))?;
    let limits = problem.limits();
    if limits != Limits::default() && !problem.cost(&circuit).within(limits) {
        return Err("it needs more registers than the request allows".to_owned());
    }
    Ok(circuit)
}
