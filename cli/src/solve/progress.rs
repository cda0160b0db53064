//! A search's progress, shown only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use lanewright_engine::{Caller, Progress};

/// It is wiped when dropped.
pub struct Spinner(ProgressBar);

impl Spinner {
    pub fn start() -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed} searching{msg}");
        let bar = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
        bar.enable_steady_tick(Duration::from_millis(100));
        Self(bar)
    }

    /// A caller whose searches report here.
    pub fn caller(&self) -> Caller {
        let bar = self.0.clone();
        if bar.is_hidden() {
            return Caller::trusted();
        }
        Caller::trusted().watching(move |Progress { cost, lower_bound, .. }| {
            bar.set_message(format!(": best cost {cost}, lower bound {lower_bound}"));
        })
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
