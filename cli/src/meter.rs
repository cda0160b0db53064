//! Progress through many items: a bar on a terminal, and plain lines elsewhere.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

const BAR: &str = "{prefix} {wide_bar} {pos}/{len}, {eta} left";
const COUNTER: &str = "{prefix} {spinner} {pos} done, {elapsed}";

/// The first line comes soon, and later ones seldom enough for a night's log.
const FIRST_LINE: Duration = Duration::from_secs(1);
const LINE_INTERVAL: Duration = Duration::from_secs(10);

pub struct Meter {
    bar: ProgressBar,
    /// The sum of all additions, which shows once the total is known.
    total: Mutex<u64>,
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}

impl Meter {
    pub fn start(activity: &'static str) -> Self {
        let bar = ProgressBar::no_length().with_style(style(COUNTER)).with_prefix(activity);
        if bar.is_hidden() {
            tokio::spawn(print_lines(bar.clone()));
        } else {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Self { bar, total: Mutex::new(0) }
    }

    /// Adds to the total.
    pub fn expect(&self, items: u64) {
        self.add(items, true);
    }

    /// Adds items that nobody had counted, which does not make the total known.
    pub fn discover(&self, items: u64) {
        self.add(items, false);
    }

    fn add(&self, items: u64, makes_known: bool) {
        let mut total = self.total.lock().unwrap_or_else(PoisonError::into_inner);
        *total += items;
        if makes_known || self.bar.length().is_some() {
            self.set_total(*total);
        }
    }

    pub fn advance(&self, items: u64) {
        self.bar.inc(items);
    }

    pub fn restart(&self) {
        self.bar.reset();
        self.set_total(0);
    }

    /// For work that others share, of which only what is left can be seen.
    pub fn set_remaining(&self, items: u64) {
        let total = self.bar.length().unwrap_or(0).max(self.bar.position() + items);
        self.set_total(total);
        self.bar.set_position(total - items);
    }

    /// Prints a line without tearing the bar.
    pub fn say(&self, message: impl Display) {
        self.bar.suspend(|| writeln!(io::stderr(), "{message}").ok());
    }

    /// Ends with a line that says how long it all took.
    pub fn conclude(&self) {
        let (done, seconds) = (self.bar.position(), self.bar.elapsed().as_secs_f64());
        self.finish();
        self.say(format_args!("{}: {done} done in {seconds:.1} s", self.bar.prefix()));
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }

    fn set_total(&self, total: u64) {
        self.bar.set_length(total);
        self.bar.set_style(style(BAR));
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.finish();
    }
}

async fn print_lines(bar: ProgressBar) {
    tokio::time::sleep(FIRST_LINE).await;
    while !bar.is_finished() {
        let (activity, done) = (bar.prefix(), bar.position());
        let rest = match bar.length() {
            Some(total) if done > 0 && total >= done => {
                format!(" of {total}, about {} left", HumanDuration(bar.eta()))
            }
            Some(total) if total >= done => format!(" of {total}"),
            _ => " done".to_owned(),
        };
        writeln!(io::stderr(), "{activity}: {done}{rest}").ok();
        tokio::time::sleep(LINE_INTERVAL).await;
    }
}
