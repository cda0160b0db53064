//! Searches that go wrong on purpose, for tests of the real binary. No ordinary build has this.
//!
//! `LANEWRIGHT_FAULT` is `panic`, `wrong` or `stall`, and affects thorough searches alone.

use std::time::Duration;

use lanewright_ir::{Effort, Problem, Value};
use lanewright_search::{Options, Outcome};

pub(crate) fn search(problem: &Problem, options: &Options) -> Outcome {
    let fault =
        std::env::var("LANEWRIGHT_FAULT").ok().filter(|_| options.effort == Effort::Thorough);
    let Some(fault) = fault else { return lanewright_search::search(problem, options) };
    let mut quick = *options;
    quick.effort = Effort::Quick;
    let mut outcome = lanewright_search::search(problem, &quick);
    match (fault.as_str(), &mut outcome) {
        ("wrong", Outcome::Found(standing)) => standing.best.outputs.fill(Value::Input(0)),
        ("stall", _) => {
            while !(options.stop)() {
                std::thread::sleep(Duration::from_millis(5));
            }
        }
        _ => panic!("injected fault: {fault}"),
    }
    outcome
}
