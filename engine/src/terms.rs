//! What a request says about how to solve it, and how long work may go on once its time is up.

use lanewright_ir::Effort;
use lanewright_request::{CacheUse, OnMiss, Request};
use std::time::Duration;
use tokio::time::Instant;

use rustix::time::{ClockId, clock_gettime};

use crate::{Error, ErrorCode};

/// How long one stage may go on, such as the proof of the best program so far.
const GRACE: Duration = Duration::from_millis(900);
const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Terms {
    pub effort: Effort,
    pub cache: CacheUse,
    pub deadline: Option<Instant>,
    /// The caller's lane width, if it takes the baseline in place of a miss.
    pub baseline_lane_bytes: Option<usize>,
}

impl Terms {
    /// The deadline counts from now.
    pub fn of(request: &Request) -> Self {
        let after = |ms| Instant::now().checked_add(Duration::from_millis(ms));
        let deadline = request.deadline_ms.and_then(after);
        let lane_bytes = request.target.shortest().lane_bytes(request.element);
        let baseline_lane_bytes = (request.on_miss == OnMiss::Baseline).then_some(lane_bytes);
        Self { effort: request.effort, cache: request.cache, deadline, baseline_lane_bytes }
    }

    pub async fn expiry(&self) {
        match self.deadline {
            Some(deadline) => tokio::time::sleep_until(deadline).await,
            None => std::future::pending().await,
        }
    }
}

/// The result of `stage`, unless the stage is still running a [`GRACE`] after `due`.
///
/// The grace also has to pass on the process's CPU clock. Otherwise a build that oversubscribes
/// its machine would lose answers that take a few milliseconds of work.
pub(crate) async fn within_grace<T>(
    due: impl Future<Output = ()>,
    stage: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    let spent = || Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap_or_default();
    let overdue = async {
        due.await;
        let before = spent();
        tokio::time::sleep(GRACE).await;
        while spent() < before + GRACE {
            tokio::time::sleep(POLL).await;
        }
    };
    tokio::select! {
        biased;
        result = stage => result,
        () = overdue => {
            let detail = "the time ran out before a program could be built and proven";
            Err(Error::new(ErrorCode::Interrupted, detail))
        }
    }
}
