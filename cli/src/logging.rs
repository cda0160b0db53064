//! Logs, which go to standard error.

use std::io::{IsTerminal, stderr};

use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::SubscriberBuilder;
use tracing_subscriber::fmt::format::{DefaultFields, Format};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Logs")]
pub struct LogFlags {
    /// The least severe level to log: error, warn, info or debug
    #[arg(long, env = "LANEWRIGHT_LOG_LEVEL", default_value_t = tracing::Level::INFO)]
    log_level: tracing::Level,
    /// [default: text on a terminal, else json]
    #[arg(long, env = "LANEWRIGHT_LOG_FORMAT")]
    log_format: Option<LogFormat>,
}

impl LogFlags {
    pub fn start(&self) {
        let is_text = self.log_format.map_or(stderr().is_terminal(), |f| f == LogFormat::Text);
        let subscriber = subscriber(self.log_level);
        if is_text {
            subscriber.init();
        } else {
            subscriber.json().flatten_event(true).with_span_list(false).init();
        }
    }
}

/// For commands whose own output says what they did.
pub fn warnings_only() {
    subscriber(tracing::Level::WARN).without_time().init();
}

type Subscriber = SubscriberBuilder<DefaultFields, Format, EnvFilter, fn() -> std::io::Stderr>;

fn subscriber(level: tracing::Level) -> Subscriber {
    tracing_subscriber::fmt()
        .log_internal_errors(false)
        .with_env_filter(format!("error,lanewright={level}"))
        .with_writer(stderr as fn() -> _)
        .with_ansi(stderr().is_terminal())
        .with_target(false)
}
