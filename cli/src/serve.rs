//! `lanewright serve`

use std::io::Write;
use std::process::ExitCode;

use clap::builder::BoolishValueParser;
use lanewright_engine::store::{Cap, Location, StoreOptions};
use lanewright_engine::{Engine, EngineSettings};
use lanewright_server::HttpSettings;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};

use crate::database;
use crate::exit::{Failure, Outcome};
use crate::logging::LogFlags;

#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on; port 0 takes any free port
    #[arg(
        long,
        value_name = "HOST:PORT",
        env = "LANEWRIGHT_LISTEN",
        default_value = "127.0.0.1:8080"
    )]
    listen: String,
    /// The cache: a SQLite file, which is created if missing, or a postgres:// URL
    #[arg(long, env = "LANEWRIGHT_DB", hide_env_values = true, default_value = "lanewright.db")]
    #[arg(value_parser = crate::database::Unechoed)]
    db: Location,
    /// Never write to the cache; misses are searched, and forgotten
    #[arg(long, env = "LANEWRIGHT_READ_ONLY", value_parser = BoolishValueParser::new())]
    read_only: bool,
    /// Evict the rows that are cheapest to recompute beyond this many [default: no limit]
    #[arg(long, value_name = "N", env = "LANEWRIGHT_MAX_CACHE_ROWS")]
    max_cache_rows: Option<u64>,
    /// The same, beyond this size [default: no limit]
    #[arg(long, value_name = "MIB", env = "LANEWRIGHT_MAX_CACHE_MIB")]
    max_cache_mib: Option<u32>,
    /// Listen beyond loopback with no token, so that anyone on the network can start searches
    #[arg(long, env = "LANEWRIGHT_ALLOW_UNAUTHENTICATED", value_parser = BoolishValueParser::new())]
    #[arg(help_heading = "Access")]
    allow_unauthenticated: bool,
    #[command(flatten)]
    http: HttpSettings,
    #[command(flatten)]
    engine: crate::engine_flags::EngineFlags,
    #[command(flatten)]
    logs: LogFlags,
}

pub async fn run(args: Args) -> Outcome {
    args.logs.start();
    let listener = args.bind().await?;
    let options = args.store_options();
    let store = database::open_if_possible(&args.db, &options).await?;
    let settings = EngineSettings { background_searches: true, ..args.engine.into() };
    let engine = Engine::new(store.clone().ok(), settings)?;
    if let Err(fault) = store {
        engine.open_store_later(args.db.clone(), options, fault);
    }
    drain_on_signal(engine.clone())?;

    let url = format!("http://{}", listener.local_addr()?);
    tracing::info!(url, db = %args.db, read_only = args.read_only, "listening");
    writeln!(std::io::stdout(), "listening on {url}").ok();
    lanewright_server::serve(listener, engine.clone(), args.http).await?;
    engine.close().await;
    tracing::info!("stopped");
    Ok(ExitCode::SUCCESS)
}

impl Args {
    async fn bind(&self) -> Result<TcpListener, Failure> {
        let place = format!("--listen {}", self.listen);
        let found = tokio::net::lookup_host(&self.listen).await;
        let addresses: Vec<_> =
            found.map_err(|cause| Failure::bad_input(format!("{place}: {cause}")))?.collect();
        let is_exposed = addresses.iter().any(|address| !address.ip().is_loopback());
        if is_exposed && self.http.tokens.is_empty() && !self.allow_unauthenticated {
            return Err(Failure::bad_input(format!(
                "{place} reaches beyond loopback, and there is no token: set LANEWRIGHT_TOKENS \
                 or --token, or pass --allow-unauthenticated"
            )));
        }
        let bound = TcpListener::bind(addresses.as_slice()).await;
        bound.map_err(|cause| Failure::fault(format!("{place}: {cause}")))
    }

    fn store_options(&self) -> StoreOptions {
        let mut options = StoreOptions {
            read_only: self.read_only,
            check_integrity: true,
            ..StoreOptions::default()
        };
        let bytes = self.max_cache_mib.map(|mib| u64::from(mib) << 20);
        options.cap = Cap { rows: self.max_cache_rows, bytes };
        options
    }
}

fn drain_on_signal(engine: Engine) -> std::io::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("draining");
        engine.drain();
    });
    Ok(())
}
