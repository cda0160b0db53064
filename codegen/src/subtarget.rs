//! What LLVM knows of a function's processor, and the targets whose programs it can run.

use lanewright_ir::{Profile, Target};
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
pub struct Subtarget {
    pub triple: String,
    pub cpu: String,
    pub tune_cpu: String,
    /// Every feature that is on, implied ones included.
    pub features: Vec<String>,
    /// The widest vectors that LLVM prefers there.
    pub vector_bits: u32,
    /// The length of its scalable vectors in units of 128 bits, if that is fixed.
    pub vscale: Option<usize>,
}

impl Subtarget {
    pub fn architecture(&self) -> &str {
        self.triple.split('-').next().unwrap_or_default()
    }

    pub fn has(&self, feature: &str) -> bool {
        self.features.iter().any(|own| own == feature)
    }
}

/// How the pass serves a subtarget.
#[derive(Clone, Debug, Default)]
pub struct Service {
    /// The widest first. None has an instruction that the subtarget lacks.
    pub targets: Vec<Target>,
    pub profile: Profile,
    /// The processors on which `llvm-mca` compares code. With none, every program is spliced in.
    pub models: Vec<String>,
    /// Features at whose prices LLVM's vectorizer writes interleaved data as wide loads and shuffles.
    pub pricing_features: &'static str,
}
