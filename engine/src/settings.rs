//! How much work an engine takes on.

use std::num::NonZeroUsize;
use std::time::Duration;

use lanewright_ir::Effort;
use strum::VariantArray;

use crate::{Error, ErrorCode};

/// An engine's resources and limits.
#[derive(Clone, Debug)]
pub struct EngineSettings {
    /// Cores to search on, and the most searches of each effort that run at once.
    pub workers: NonZeroUsize,
    /// Searches of each effort that may wait for a worker.
    pub queue: u32,
    /// Memory for running searches, in MiB; fewer run at once if they would not fit.
    pub search_memory_mib: u32,
    /// Memory for recent answers, in MiB.
    pub answer_memory_mib: u32,
    /// The highest effort to search at: quick, standard or thorough.
    pub max_effort: Effort,
    /// The most lanes in a request's sources, and in its results.
    pub max_lanes: u16,
    /// The deepest nesting of a shape, up to 64.
    pub max_nesting: u8,
    /// The most steps in a program to verify.
    pub max_steps: u32,
    /// The time that Z3 has for one program.
    pub proof_timeout_ms: u32,
    /// Run long searches at a lower priority than the rest of the process.
    pub background_searches: bool,
}

impl Default for EngineSettings {
    fn default() -> Self {
        Self {
            workers: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            queue: 256,
            search_memory_mib: 4096,
            answer_memory_mib: 64,
            max_effort: Effort::Thorough,
            max_lanes: u16::MAX,
            max_nesting: 64,
            max_steps: 50_000,
            proof_timeout_ms: lanewright_smt::DEFAULT_TIMEOUT.as_millis() as u32,
            background_searches: false,
        }
    }
}

impl EngineSettings {
    pub(crate) fn proof_timeout(&self) -> Duration {
        Duration::from_millis(self.proof_timeout_ms.into())
    }

    /// How many searches of each allowed effort may run at once. Every effort has workers of its
    /// own, so that none can starve another, and they take turns to claim the memory.
    pub(crate) fn workers_by_effort(&self) -> Result<Vec<(Effort, usize)>, Error> {
        let mib = |effort: Effort| lanewright_search::peak_bytes(effort).div_ceil(1 << 20);
        let allowed = Effort::VARIANTS.iter().filter(|&&effort| effort <= self.max_effort);
        let mut shares: Vec<(Effort, usize)> = allowed.map(|&effort| (effort, 1)).collect();
        let least: u64 = shares.iter().map(|&(effort, _)| mib(effort)).sum();
        let mut spare = u64::from(self.search_memory_mib).checked_sub(least).ok_or_else(|| {
            let detail = format!(
                "one search of each effort needs {least} MiB; \
                 raise --search-memory-mib or lower --max-effort"
            );
            Error::new(ErrorCode::InvalidRequest, detail)
        })?;
        for _ in 1..self.workers.get() {
            for (effort, workers) in &mut shares {
                if let Some(left) = spare.checked_sub(mib(*effort)) {
                    (spare, *workers) = (left, *workers + 1);
                }
            }
        }
        Ok(shares)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn workers_fit_the_memory_budget_and_every_effort_has_one() {
        let workers = NonZeroUsize::new(64).unwrap();
        let settings = EngineSettings { workers, ..EngineSettings::default() };
        let shares = settings.workers_by_effort().unwrap();
        let bytes =
            |&(effort, n): &(Effort, usize)| lanewright_search::peak_bytes(effort) * n as u64;
        assert!(shares.iter().map(bytes).sum::<u64>() <= 4096 << 20);
        assert!(shares.len() == 3 && shares.iter().all(|&(_, workers)| workers > 1), "{shares:?}");
        assert!(EngineSettings { search_memory_mib: 1, ..settings }.workers_by_effort().is_err());
    }
}
