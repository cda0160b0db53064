//! The search's lengths, speed and memory: `cargo bench --bench search`.
//!
//! Arguments name the parts to run. It needs Linux and `llc-22`.

#[allow(dead_code)]
#[path = "../../../search/tests/search/cases.rs"]
mod cases;
#[allow(dead_code)]
#[path = "../../tests/cli/harness.rs"]
mod harness;
// The inner loops are private to their crate, so they are compiled again here.
#[allow(unused)]
#[path = "../../../search/src/model/content.rs"]
mod content;
#[allow(unused)]
#[path = "../../../search/src/model/simd/mod.rs"]
mod simd;

/// Where those two expect each other.
mod model {
    pub(crate) use crate::{content, simd};
}

mod inner_loops;
mod lengths;
mod served;
mod speed;
mod synthesis;

use std::time::Instant;

use lanewright_request::Request;
use lanewright_search::{Options, Outcome, Standing, search};

const PARTS: [(&str, fn()); 9] = [
    ("known", lengths::well_known),
    ("planted", lengths::planted_programs),
    ("random", lengths::random_maps),
    ("z3", synthesis::against_z3),
    ("llc", served::against_llc),
    ("loops", inner_loops::against_bare),
    ("simd", speed::simd_paths),
    ("threads", speed::threads),
    ("memory", served::peak_memory),
];

fn found(request: &Request, options: &Options) -> Standing {
    match search(cases::question(request).problem(), options) {
        Outcome::Found(standing) => standing,
        other => panic!("{other:?} for {request:?}"),
    }
}

/// The seconds that it took, and its result.
fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let started = Instant::now();
    let result = work();
    (started.elapsed().as_secs_f64(), result)
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn main() {
    let asked = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    let names = PARTS.map(|(name, _)| name);
    assert!(asked.iter().all(|part| names.contains(&part.as_str())), "the parts are {names:?}");
    for (name, run) in PARTS {
        if asked.is_empty() || asked.iter().any(|part| part == name) {
            println!("\n## {name}");
            run();
        }
    }
}
