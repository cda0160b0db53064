//! Counts work against an allowance. A unit is about a nanosecond, but no clock is read.

/// Work between two looks at the caller's stop signal.
const POLL_INTERVAL: u64 = 200_000;

pub(crate) struct Meter<'a> {
    spent: u64,
    allowance: u64,
    next_poll: u64,
    stop: &'a (dyn Fn() -> bool + Sync),
}

impl<'a> Meter<'a> {
    pub fn new(allowance: u64, stop: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { spent: 0, allowance, next_poll: 0, stop }
    }

    /// A meter of its own for one part of the work, to be charged back when that is done.
    pub fn part(&self, allowance: u64) -> Self {
        Self::new(allowance, self.stop)
    }

    /// Runs `work` on an allowance of its own, and pays for it.
    pub fn lend<T>(&mut self, allowance: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut part = self.part(allowance);
        let result = work(&mut part);
        self.charge(part.spent);
        result
    }

    #[inline]
    pub fn charge(&mut self, work: u64) {
        self.spent += work;
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    pub fn left(&self) -> u64 {
        self.allowance.saturating_sub(self.spent)
    }

    pub fn is_stopped(&self) -> bool {
        (self.stop)()
    }

    /// Whether the allowance is used up, or the caller has said to stop.
    #[inline]
    pub fn is_out(&mut self) -> bool {
        if self.spent >= self.next_poll {
            self.next_poll = self.spent + POLL_INTERVAL;
            if self.is_stopped() {
                self.allowance = 0;
            }
        }
        self.spent >= self.allowance
    }
}
