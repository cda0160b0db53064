//! Bounds the work that is left when a caller's time is up.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use crate::{Error, ErrorCode};

/// How long one stage may go on, such as the proof of the best program so far.
const GRACE: Duration = Duration::from_millis(900);
const POLL: Duration = Duration::from_millis(50);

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
