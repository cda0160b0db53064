//! Bounds that no longer hold: those of an earlier model, and those that a program has beaten.

use lanewright_ir::Key;
use lanewright_request::TargetName;

use super::Store;
use super::database::sql;

/// A condition on `sequences`: the row's bound and effort are void, whatever its `gap` says. A
/// program that costs nothing is optimal under any model.
pub(super) fn withdrawn() -> String {
    let targets = TargetName::all().map(TargetName::shortest);
    let versions: String = targets
        .map(|target| format!("WHEN '{}' THEN {} ", target.name(), target.model_version()))
        .collect();
    format!("(cost > 0 AND model_version < CASE target {versions}ELSE 0 END)")
}

/// A condition on `sequences`: the row is served as `optimal`.
pub(super) fn optimal() -> String {
    format!("(gap = 0 AND NOT {})", withdrawn())
}

/// A sound search never gives a bound that a program from its search space beats.
pub(super) fn report_if_beaten(key: Key, lower_bound: u32, cost: u32) {
    if cost < lower_bound {
        metrics::counter!("lanewright_beaten_bounds_total").increment(1);
        tracing::error!(
            %key, lower_bound, cost,
            "a proven program beats a lower bound, which is dropped; \
             unless the program is from outside the search space, the search has a bug"
        );
    }
}

impl Store {
    /// Totals are right without this index, which an earlier release's cache lacks, but slower.
    pub(super) async fn index_model_versions(&self) {
        let create = sql("CREATE INDEX IF NOT EXISTS sequences_totals_by_model
             ON sequences (target, ops, gap, cost, model_version, baseline_ops, bytes)");
        if self.change(create).await.is_ok() {
            self.change(sql("DROP INDEX IF EXISTS sequences_totals")).await.ok();
        }
    }
}
