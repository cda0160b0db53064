//! What the cache knows about one problem.

use lanewright_ir::{Circuit, Effort, Key, Problem};
use lanewright_search::Standing;
use lanewright_smt::Proof;

/// A row that has passed its checks, and whose program has been replayed.
#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Key,
    pub problem: Problem,
    /// In canonical terms.
    pub circuit: Circuit,
    /// False if the program relies on behaviour that is unconfirmed on hardware. Such a row is kept
    /// and exported, but it claims nothing and answers no request.
    pub is_confirmed: bool,
    /// By the problem's objective.
    pub cost: u32,
    pub proof: Proof,
    /// Empty if the row was written for another version of the target's model.
    pub claims: Claims,
    pub model_version: u32,
    pub hits: u64,
    /// When it was last improved, in seconds since 1970.
    pub updated_at: u64,
}

impl Entry {
    pub fn is_optimal(&self) -> bool {
        self.claims.lower_bound == self.cost
    }

    /// Whether a search at this effort has nothing to add.
    pub fn satisfies(&self, effort: Effort) -> bool {
        self.is_optimal() || self.claims.cover(effort)
    }
}

/// What a search has established beyond its program. No proof of the program vouches for these.
/// The default claims nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claims {
    /// No program in the search space costs less.
    pub lower_bound: u32,
    /// The highest effort that ran to its end.
    pub completed: Option<Effort>,
    pub search_version: u32,
    /// The work of finding the program again, in the search's units.
    pub work: u64,
}

impl Claims {
    /// The `work` of a program that no search is known to find, which is evicted last.
    pub const IRREPLACEABLE: u64 = (1 << 53) - 1;

    /// Whether this release's search has already been run at that effort.
    pub(crate) fn cover(&self, effort: Effort) -> bool {
        self.search_version >= lanewright_search::VERSION && self.completed >= Some(effort)
    }
}

impl Default for Claims {
    fn default() -> Self {
        let search_version = lanewright_search::VERSION;
        Self { lower_bound: 0, completed: None, search_version, work: 0 }
    }
}

impl From<&Standing> for Claims {
    fn from(standing: &Standing) -> Self {
        let &Standing { lower_bound, completed, work, .. } = standing;
        Self { lower_bound, completed, work, ..Self::default() }
    }
}

/// The row as it stands after a write, and what the write did to it.
#[derive(Clone, Debug)]
pub struct Stored {
    pub entry: Entry,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    New,
    /// It has a better program, a higher bound or a higher effort.
    Improved,
    Unchanged,
}

/// A row that is never served.
#[derive(Clone, Debug, thiserror::Error)]
#[error("row {key} is damaged: {cause}")]
pub struct Damage {
    pub key: String,
    pub cause: String,
    pub(super) id: i64,
}
