//! One suite for both databases, and what only one of them can get wrong.

mod postgres;

use lanewright_engine::store::{Claims, Location, Store, StoreOptions, Stored};
use lanewright_ir::{Circuit, Effort, Problem, Question, SelectMask};
use lanewright_request::Request;
use lanewright_smt::{DEFAULT_TIMEOUT, prove};
use serde_json::json;
use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};
use tempfile::TempDir;

use postgres::Postgres;

/// Runs each named function, which takes a [`Cache`], on SQLite and on PostgreSQL.
macro_rules! on_both {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn sqlite() {
                super::$test(crate::Cache::sqlite()).await;
            }

            #[tokio::test]
            async fn postgres() {
                super::$test(crate::Cache::postgres(crate::Postgres::shared())).await;
            }
        }
    )*};
}

mod browsing;
mod opening;
mod pooling;
mod queue;
mod rows;
mod upkeep;

/// A place for a new cache.
struct Cache {
    address: String,
    folder: TempDir,
}

impl Cache {
    fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { address: folder.path().join("a cache?.db").display().to_string(), folder }
    }

    fn postgres(server: &Postgres) -> Self {
        Self { address: server.database(), folder: tempfile::tempdir().unwrap() }
    }

    fn location(&self) -> Location {
        self.address.parse().unwrap()
    }

    async fn open(&self) -> Store {
        Store::open(&self.location(), &StoreOptions::default()).await.unwrap()
    }

    async fn by_hand(&self, sql: &str) {
        let sql = sqlx::raw_sql(AssertSqlSafe(sql));
        if self.location().is_shared() {
            sql.execute(&mut PgConnection::connect(&self.address).await.unwrap()).await.unwrap();
        } else {
            let mut file = self.connect().await;
            sql.execute(&mut file).await.unwrap();
            file.close().await.unwrap();
        }
    }

    async fn connect(&self) -> SqliteConnection {
        let file = sqlx::sqlite::SqliteConnectOptions::new().filename(&self.address);
        SqliteConnection::connect_with(&file.create_if_missing(true)).await.unwrap()
    }
}

/// A different problem for each lane from 1 to 15. Its baseline is one broadcast.
fn problem(lane: u32) -> Problem {
    let request = json!({"target": "aie2p", "element": "i32", "mask": [lane], "source_lanes": 16});
    Question::try_from(&Request::from_json(&request.to_string()).unwrap())
        .unwrap()
        .problem()
        .clone()
}

/// A right circuit of this length. Each `mask` gives another.
fn circuit(problem: &Problem, ops: u32, mask: u64) -> Circuit {
    let mut circuit = problem.baseline(4).unwrap();
    let select = lanewright_targets::aie::Instruction::Select { bits: 32, mask: SelectMask(mask) };
    while circuit.ops() < ops {
        let last = circuit.outputs[0];
        circuit.outputs[0] = circuit.push(select.clone(), [last, last]);
    }
    circuit
}

fn claims(lower_bound: u32, completed: Option<Effort>) -> Claims {
    let mut claims = Claims::default();
    (claims.lower_bound, claims.completed) = (lower_bound, completed);
    claims
}

async fn put(store: &Store, lane: u32, ops: u32, claims: Claims) -> Stored {
    let problem = problem(lane);
    let proven = prove(&problem, &circuit(&problem, ops, 1), DEFAULT_TIMEOUT).unwrap();
    store.put(&problem, &proven, claims).await.unwrap()
}

fn ask(store: &Store, lane: u32, times: u32) {
    (0..times).for_each(|_| store.note_request(problem(lane).key(), &problem(lane)));
}
