//! The flags that set an engine's resources and limits.

use std::num::NonZeroUsize;

use lanewright_engine::EngineSettings;
use lanewright_ir::Effort;

/// An engine's resources and limits.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Searching")]
#[group(id = "engine")]
pub struct EngineFlags {
    /// Cores to search on, and the most searches of each effort that run at once
    #[arg(long, value_name = "N", env = "LANEWRIGHT_WORKERS")]
    #[arg(default_value_t = EngineSettings::default().workers)]
    workers: NonZeroUsize,
    /// Searches of each effort that may wait for a worker
    #[arg(long, value_name = "N", env = "LANEWRIGHT_QUEUE")]
    #[arg(default_value_t = EngineSettings::default().queue)]
    queue: u32,
    /// Memory for running searches, in MiB; fewer run at once if they would not fit
    #[arg(long, value_name = "MIB", env = "LANEWRIGHT_SEARCH_MEMORY_MIB")]
    #[arg(default_value_t = EngineSettings::default().search_memory_mib)]
    search_memory_mib: u32,
    /// Memory for recent answers, in MiB
    #[arg(long, value_name = "MIB", env = "LANEWRIGHT_ANSWER_MEMORY_MIB")]
    #[arg(default_value_t = EngineSettings::default().answer_memory_mib)]
    answer_memory_mib: u32,
    /// The highest effort to search at: quick, standard or thorough
    #[arg(long, value_name = "EFFORT", env = "LANEWRIGHT_MAX_EFFORT")]
    #[arg(default_value_t = EngineSettings::default().max_effort)]
    max_effort: Effort,
    /// The most lanes in a request's sources, and in its results
    #[arg(long, value_name = "N", env = "LANEWRIGHT_MAX_LANES")]
    #[arg(default_value_t = EngineSettings::default().max_lanes)]
    max_lanes: u16,
    /// The deepest nesting of a shape, up to 64
    #[arg(long, value_name = "N", env = "LANEWRIGHT_MAX_NESTING")]
    #[arg(default_value_t = EngineSettings::default().max_nesting)]
    #[arg(value_parser = clap::value_parser!(u8).range(..=i64::from(EngineSettings::default().max_nesting)))]
    max_nesting: u8,
    /// The most steps in a program to verify
    #[arg(long, value_name = "N", env = "LANEWRIGHT_MAX_STEPS")]
    #[arg(default_value_t = EngineSettings::default().max_steps)]
    max_steps: u32,
    /// The time that Z3 has for one program
    #[arg(long, value_name = "MS", env = "LANEWRIGHT_PROOF_TIMEOUT_MS")]
    #[arg(default_value_t = EngineSettings::default().proof_timeout_ms)]
    proof_timeout_ms: u32,
}

impl From<EngineFlags> for EngineSettings {
    fn from(flags: EngineFlags) -> Self {
        Self {
            workers: flags.workers,
            queue: flags.queue,
            search_memory_mib: flags.search_memory_mib,
            answer_memory_mib: flags.answer_memory_mib,
            max_effort: flags.max_effort,
            max_lanes: flags.max_lanes,
            max_nesting: flags.max_nesting,
            max_steps: flags.max_steps,
            proof_timeout_ms: flags.proof_timeout_ms,
            ..Self::default()
        }
    }
}
