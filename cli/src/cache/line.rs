//! One line of an export. Every later release must read it, so fields are only ever added.

use lanewright_engine::store::{Claims, Entry, Status};
use lanewright_ir::{Cost, Effort, Program};
use lanewright_request::Request;
use serde::{Deserialize, Serialize};

/// It holds nothing that depends on the time or the machine, so that equal caches export equal
/// text. Only `request` and `program` are needed to import it.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object with `request` and `program`")]
pub struct Line {
    pub key: Option<String>,
    #[serde(skip_deserializing)]
    status: Option<Status>,
    #[serde(skip_deserializing)]
    cost: Cost,
    lower_bound: Option<u32>,
    effort: Option<Effort>,
    work: Option<u64>,
    versions: Option<Versions>,
    pub request: Request,
    pub program: Program,
}

#[derive(Serialize, Deserialize)]
struct Versions {
    model: u32,
    search: u32,
}

impl From<&Entry> for Line {
    fn from(entry: &Entry) -> Self {
        let Entry { problem, circuit, claims, .. } = entry;
        let model = problem.target().model_version();
        Self {
            key: Some(entry.key.to_string()),
            status: Some(if entry.is_optimal() { Status::Optimal } else { Status::BestKnown }),
            cost: problem.cost(circuit),
            lower_bound: Some(claims.lower_bound),
            effort: claims.completed,
            work: Some(claims.work),
            versions: Some(Versions { model, search: claims.search_version }),
            request: Request::from(problem),
            program: problem.program(circuit),
        }
    }
}

impl Line {
    /// A false bound would pass for `optimal`, and a false effort would stop a search, so both are
    /// taken only on trust, and only for the model that they were made under.
    pub fn claims(&self, trusted: bool, model_version: u32) -> Claims {
        let mut claims = Claims {
            work: self.work.unwrap_or(Claims::IRREPLACEABLE).min(Claims::IRREPLACEABLE),
            ..Claims::default()
        };
        if let Some(Versions { model, search }) = self.versions
            && trusted
            && model == model_version
        {
            claims.lower_bound = self.lower_bound.unwrap_or(0);
            (claims.completed, claims.search_version) = (self.effort, search);
        }
        claims
    }
}
