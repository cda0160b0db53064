//! The rule that rows only improve, as one SQL statement, so that racing writers cannot break it.

use std::sync::LazyLock;

use super::database::{Row, Statement, sql};
use super::record::{BOUND, EFFORT, PROGRAM, Part};

/// Ties fall to the text, so that the order of writes does not matter.
const BETTER_PROGRAM: &str = "(excluded.unconfirmed, excluded.cost, excluded.ops, excluded.program)
    < (held.unconfirmed, held.cost, held.ops, held.program)";

/// A bound above the cost of a confirmed program is false, whichever of the two came first.
const BETTER_BOUND: &str = "((excluded.unconfirmed = 0 AND held.lower_bound > excluded.cost)
    OR (excluded.lower_bound > held.lower_bound
        AND (held.unconfirmed = 1 OR excluded.lower_bound <= held.cost)))";

const BETTER_EFFORT: &str = "(excluded.effort <> 'none' AND (held.effort = 'none'
    OR (excluded.search_version, excluded.effort) > (held.search_version, held.effort)))";

const PARTS: [(Part, &str); 3] =
    [(PROGRAM, BETTER_PROGRAM), (BOUND, BETTER_BOUND), (EFFORT, BETTER_EFFORT)];

/// The columns that a writer gives. The key is first.
fn columns() -> impl Iterator<Item = &'static str> {
    let loose = ["key", "target", "gap", "status", "work", "baseline_ops", "bytes", "updated_at"];
    loose.into_iter().chain(PARTS.iter().flat_map(|(part, _)| checked_columns(part)))
}

fn checked_columns(part: &Part) -> impl Iterator<Item = &'static str> + use<> {
    part.columns.iter().copied().chain([part.check])
}

fn either(column: &str, new_is_better: &str) -> String {
    format!("CASE WHEN {new_is_better} THEN excluded.{column} ELSE held.{column} END")
}

static UPSERT: LazyLock<String> = LazyLock::new(|| {
    let names = columns().collect::<Vec<_>>().join(", ");
    let values: String = (1..=columns().count()).map(|number| format!("${number}, ")).collect();
    let parts: String = PARTS
        .iter()
        .flat_map(|(part, better)| checked_columns(part).map(move |column| (column, better)))
        .map(|(column, better)| format!("{column} = {}, ", either(column, better)))
        .collect();
    let gap =
        format!("{} - {}", either("cost", BETTER_PROGRAM), either("lower_bound", BETTER_BOUND));
    let (work, bytes) =
        (either("work", "excluded.work > held.work"), either("bytes", BETTER_PROGRAM));
    format!(
        "INSERT INTO sequences AS held ({names}, revision, hits)
         VALUES ({values} 1, coalesce((SELECT hits FROM misses WHERE key = $1), 0))
         ON CONFLICT (key) DO UPDATE SET {parts} gap = {gap},
             status = CASE WHEN {gap} = 0 THEN 'optimal' ELSE 'best_known' END,
             work = {work}, bytes = {bytes},
             revision = held.revision + 1, updated_at = excluded.updated_at
         WHERE excluded.model_version = held.model_version
             AND ({BETTER_PROGRAM} OR {BETTER_BOUND} OR {BETTER_EFFORT})
         RETURNING *"
    )
});

/// Gives the merged row, or none if the held row was at least as good in every part.
pub(super) fn upsert(row: &Row) -> Statement {
    sql(UPSERT.as_str()).bind_all(columns().map(|column| row.0[column].clone()))
}

/// Writes a row that stood somewhere before, with its count of hits.
pub(super) fn copy(row: &Row) -> [Statement; 2] {
    let hits = sql("UPDATE sequences SET hits = $2 WHERE key = $1");
    [upsert(row), hits.bind(row.0["key"].clone()).bind(row.count("hits"))]
}
