//! Abandons work whose result nobody wants any more.
//!
//! Long computations call [`checkpoint`] now and then. Inside [`Cancellation::run`], a checkpoint
//! unwinds the computation once it has been cancelled; anywhere else it does nothing. So no
//! checkpoint may run while a shared lock is held.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static CURRENT: RefCell<Option<Cancellation>> = const { RefCell::new(None) };
}

/// A signal that its clones share.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

/// What a checkpoint unwinds with.
struct Cancelled;

impl Cancellation {
    /// The signal of the computation that this thread is running, if it has one.
    pub fn current() -> Option<Self> {
        CURRENT.with_borrow(Clone::clone)
    }

    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// The result of `work`, or `None` if it reached a checkpoint after being cancelled.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let outer = CURRENT.replace(Some(self.clone()));
        let result = catch_unwind(AssertUnwindSafe(work));
        CURRENT.set(outer);
        match result {
            Ok(value) => Some(value),
            Err(payload) if payload.is::<Cancelled>() => None,
            Err(panic) => resume_unwind(panic),
        }
    }
}

/// Ends this thread's computation here, if it has been [cancelled](Cancellation).
pub fn checkpoint() {
    if CURRENT.with_borrow(|current| current.as_ref().is_some_and(Cancellation::is_cancelled)) {
        resume_unwind(Box::new(Cancelled));
    }
}
