//! What the HTTP service accepts, and from whom.

use std::num::NonZeroU32;
use std::time::Duration;

use crate::token::Token;

/// The HTTP service's limits and access rules.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
#[group(id = "http")]
pub struct HttpSettings {
    /// The largest request body
    #[arg(long, value_name = "N", env = "LANEWRIGHT_MAX_BODY_BYTES")]
    #[arg(default_value_t = Self::default().max_body_bytes)]
    pub max_body_bytes: usize,
    /// The most requests in one batch
    #[arg(long, value_name = "N", env = "LANEWRIGHT_MAX_BATCH")]
    #[arg(default_value_t = Self::default().max_batch)]
    pub max_batch: usize,
    /// The most open connections; more wait to be accepted
    #[arg(long, value_name = "N", env = "LANEWRIGHT_MAX_CONNECTIONS")]
    #[arg(default_value_t = Self::default().max_connections)]
    pub max_connections: NonZeroU32,
    /// The time that a client has to send its headers, to send its body, and to read on
    #[arg(long, value_name = "MS", env = "LANEWRIGHT_CLIENT_TIMEOUT_MS")]
    #[arg(default_value_t = Self::default().client_timeout_ms)]
    pub client_timeout_ms: NonZeroU32,
    /// The most API requests a second from one client [default: no limit]
    #[arg(long, value_name = "N", env = "LANEWRIGHT_RATE_LIMIT")]
    pub rate_limit: Option<NonZeroU32>,

    /// A bearer token that callers must send; repeat it or use commas for several
    #[arg(long = "token", value_name = "TOKEN", value_delimiter = ',', help_heading = "Access")]
    #[arg(env = "LANEWRIGHT_TOKENS", hide_env_values = true)]
    pub tokens: Vec<Token>,
    /// Serve cached answers to callers that have no token
    #[arg(long, env = "LANEWRIGHT_ANONYMOUS_READS", help_heading = "Access")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    pub anonymous_reads: bool,
    /// A host name that callers use, besides localhost and IP addresses; repeat it for several
    #[arg(
        long = "allow-host",
        value_name = "NAME",
        value_delimiter = ',',
        help_heading = "Access"
    )]
    #[arg(env = "LANEWRIGHT_ALLOW_HOSTS")]
    pub allowed_hosts: Vec<String>,
}

impl Default for HttpSettings {
    fn default() -> Self {
        Self {
            max_body_bytes: 8 << 20,
            max_batch: 10_000,
            max_connections: const { NonZeroU32::new(4096).unwrap() },
            client_timeout_ms: const { NonZeroU32::new(20_000).unwrap() },
            rate_limit: None,
            tokens: Vec::new(),
            anonymous_reads: false,
            allowed_hosts: Vec::new(),
        }
    }
}

impl HttpSettings {
    pub(crate) fn client_timeout(&self) -> Duration {
        Duration::from_millis(self.client_timeout_ms.get().into())
    }
}
