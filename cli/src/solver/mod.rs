//! Where a command gets its answers: a service if there is one, else the local cache and search.

mod local;
mod misses;
mod remote;

use std::path::PathBuf;
use std::sync::OnceLock;

use lanewright_engine::store::Location;
use lanewright_engine::{Answer, Caller, Error, ErrorCode};
use lanewright_request::{CacheUse, Request};

use crate::exit::Failure;
use local::Local;
use misses::MissFile;
use remote::{Outage, Remote, RemoteFlags};

#[derive(clap::Args)]
#[command(next_help_heading = "Cache and service", mut_args = ignore_empty_variable)]
pub struct SolverFlags {
    /// The cache to read and add to: a SQLite file or a postgres:// URL [default: none, but
    /// --cache only reads lanewright.db]
    #[arg(long, env = "LANEWRIGHT_DB", hide_env_values = true)]
    #[arg(value_parser = crate::database::Unechoed)]
    pub db: Option<Location>,
    #[command(flatten)]
    remote: RemoteFlags,
    /// Fail if the service is down or slow, instead of answering locally
    #[arg(long, env = "LANEWRIGHT_REQUIRE_SERVER", value_parser = clap::builder::BoolishValueParser::new())]
    require_server: bool,
    /// Append the requests that the cache could not answer to this file, for `warm`
    #[arg(long, value_name = "FILE", env = "LANEWRIGHT_RECORD_MISSES")]
    record_misses: Option<PathBuf>,
}

/// Build systems often pass a variable as empty to mean that it is not set.
pub fn ignore_empty_variable(flag: clap::Arg) -> clap::Arg {
    let value = flag.get_env().and_then(std::env::var_os);
    if value.is_some_and(|value| value.is_empty()) { flag.env(None) } else { flag }
}

/// Whether it is what `on_miss: baseline` gives in place of a miss.
pub fn is_baseline_miss(request: &Request, answer: &Answer) -> bool {
    request.cache == CacheUse::Only && !answer.cached
}

pub struct Solver {
    local: Local,
    remote: Option<Remote>,
    requires_remote: bool,
    outage: OnceLock<Outage>,
    misses: Option<MissFile>,
}

impl Solver {
    pub async fn open(flags: &SolverFlags) -> Result<Self, Failure> {
        let remote = Remote::new(&flags.remote);
        if flags.require_server && remote.is_none() {
            return Err(Failure::bad_input("--require-server needs --server"));
        }
        Ok(Self {
            local: Local::open(flags.db.clone()).await?,
            remote,
            requires_remote: flags.require_server,
            outage: OnceLock::new(),
            misses: flags.record_misses.clone().map(MissFile::new),
        })
    }

    /// The inner error is about this request alone, and the outer one about the whole run.
    pub async fn answer(
        &self,
        request: &Request,
        caller: &Caller,
    ) -> Result<Result<Answer, Error>, Failure> {
        let answer = match self.ask_remote(request).await {
            Some(answer) => answer,
            None => self.local.engine(request.cache).await?.answer(request, caller).await,
        };
        let missed = match &answer {
            Ok(answer) => !answer.cached && request.cache != CacheUse::Bypass,
            Err(error) => error.code == ErrorCode::CacheMiss,
        };
        if let Some(misses) = self.misses.as_ref().filter(|_| missed) {
            misses.record(request);
        }
        Ok(answer)
    }

    /// How many requests are worth having under way. A service's cores are not ours to fill.
    pub fn width(&self) -> usize {
        if self.remote.is_some() { 1 } else { self.local.workers() }
    }

    pub async fn close(self) {
        self.local.close().await;
    }

    /// `None` means "answer locally". A service that has failed once is not waited for again.
    async fn ask_remote(&self, request: &Request) -> Option<Result<Answer, Error>> {
        let remote = self.remote.as_ref()?;
        let outage = match self.outage.get() {
            Some(outage) => outage,
            None => match remote.ask(request).await {
                Ok(answer) => return Some(answer),
                Err(outage) => self.outage.get_or_init(|| self.announce(outage)),
            },
        };
        self.requires_remote.then(|| Err(Error::new(ErrorCode::Busy, outage.to_string())))
    }

    fn announce(&self, outage: Outage) -> Outage {
        if !self.requires_remote {
            crate::exit::warn(format_args!("{outage}; answering locally"));
        }
        outage
    }
}
