//! Satisfiability checks that share one deadline.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use lanewright_ir::{Cancellation, checkpoint};
use z3::ast::{Ast, Bool};
use z3::{Context, Params, SatResult, Solver, Tactic};

use crate::NotProven;

/// For all of Z3's contexts together. A program that computes with its data can ask for any amount.
const MAX_MEMORY_MIB: u32 = 4096;
/// How soon a running solver hears that its work is cancelled.
const POLL: Duration = Duration::from_millis(20);

thread_local! {
    /// Rewriting words decides a right program that only moves bytes, and rewriting bits one that
    /// moves predicate lanes. Both are far quicker than the general tactic.
    static SOLVER: Solver = ["bit-blast", "simplify", "qfbv"]
        .into_iter()
        .fold(Tactic::new("simplify"), |before, name| before.and_then(&Tactic::new(name)))
        .solver();
}

/// The solver's name and version.
pub fn name() -> String {
    let version = z3::full_version().trim_start_matches("Z3 ");
    let release: Vec<&str> = version.split('.').take(3).collect();
    format!("z3 {}", release.join("."))
}

pub(crate) struct Session {
    started: Instant,
    timeout: Duration,
}

impl Session {
    pub fn new(timeout: Duration) -> Self {
        Self { started: Instant::now(), timeout }
    }

    /// Also a [`checkpoint`].
    pub fn time_left(&self) -> Result<Duration, NotProven> {
        checkpoint();
        let left = self.timeout.checked_sub(self.started.elapsed()).filter(|left| !left.is_zero());
        left.ok_or_else(|| NotProven::Unknown(format!("timeout after {:?}", self.timeout)))
    }

    /// Whether Z3's rewriter reduces `condition` to false. That spares a solver and its timer
    /// thread, which cost more than a short proof, but nothing can interrupt it.
    pub fn rewrites_to_false(&self, condition: &Bool) -> Result<bool, NotProven> {
        let rewritten = condition.simplify();
        self.time_left().map(|_| rewritten.as_bool() == Some(false))
    }

    /// Whether some input makes `condition` true.
    pub fn is_possible(&self, condition: &Bool) -> Result<bool, NotProven> {
        let mut params = Params::new();
        let milliseconds = self.time_left()?.as_millis() + 1;
        params.set_u32("timeout", milliseconds.try_into().unwrap_or(u32::MAX));
        params.set_u32("max_memory", MAX_MEMORY_MIB);
        // Z3 would otherwise take over SIGINT while it works.
        params.set_bool("ctrl_c", false);
        SOLVER.with(|solver| {
            solver.set_params(&params);
            solver.assert(condition);
            let verdict = match interruptible(|| solver.check()) {
                SatResult::Sat => Ok(true),
                SatResult::Unsat => Ok(false),
                SatResult::Unknown => Err(solver.get_reason_unknown().unwrap_or_default()),
            };
            solver.reset();
            checkpoint();
            verdict.or_else(|reason| self.time_left().and(Err(NotProven::Unknown(reason))))
        })
    }
}

/// Runs `check`, and interrupts this thread's Z3 context if the thread's work is cancelled.
fn interruptible(check: impl FnOnce() -> SatResult) -> SatResult {
    let Some(cancellation) = Cancellation::current() else { return check() };
    let context = Context::thread_local();
    let (handle, (running, ended)) = (context.handle(), mpsc::channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                if cancellation.is_cancelled() {
                    handle.interrupt();
                }
            }
        });
        let _running = running;
        check()
    })
}
