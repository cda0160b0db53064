//! The local cache and search. A request that only reads never creates a cache.

use std::path::PathBuf;

use lanewright_engine::store::{Location, Store, StoreFault, StoreOptions};
use lanewright_engine::{Engine, EngineSettings};
use lanewright_request::CacheUse;
use tokio::sync::OnceCell;

use crate::database;
use crate::exit::Failure;

/// What `warm` and `serve` fill when they are given no `--db`.
const DEFAULT_DB: &str = "lanewright.db";

pub struct Local {
    db: Option<Location>,
    uncached: Engine,
    cached: OnceCell<Engine>,
}

impl Local {
    /// Opens a cache that exists at once, so that one that cannot be used is refused before any work.
    pub async fn open(db: Option<Location>) -> Result<Self, Failure> {
        let uncached = engine(None)?;
        let mut cached = None;
        if let Some(db) = &db {
            match Store::open(db, &options(true)).await {
                Ok(store) => cached = Some(engine(Some(store))?),
                Err(error) if error.fault == StoreFault::Missing || database::is_local(&error) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(Self { db, uncached, cached: OnceCell::new_with(cached) })
    }

    pub async fn engine(&self, cache: CacheUse) -> Result<&Engine, Failure> {
        let only = cache == CacheUse::Only;
        match &self.db {
            Some(db) if only => {
                let open = async || engine(Some(crate::cache::open(db, &options(true)).await?));
                self.cached.get_or_try_init(open).await
            }
            Some(db) if cache != CacheUse::Bypass => {
                let open =
                    async || engine(database::open_if_possible(db, &options(false)).await?.ok());
                self.cached.get_or_try_init(open).await
            }
            None if only => self.cached.get_or_try_init(open_default).await,
            _ => Ok(&self.uncached),
        }
    }

    pub fn workers(&self) -> usize {
        self.uncached.settings().workers.get()
    }

    pub async fn close(self) {
        for engine in self.cached.get().into_iter().chain([&self.uncached]) {
            engine.close().await;
        }
    }
}

/// Nobody named this file, so its absence is no mistake, and every request is a miss.
async fn open_default() -> Result<Engine, Failure> {
    match Store::open(&PathBuf::from(DEFAULT_DB).into(), &options(true)).await {
        Err(error) if error.fault == StoreFault::Missing => engine(None),
        opened => engine(Some(opened?)),
    }
}

fn engine(store: Option<Store>) -> Result<Engine, Failure> {
    Ok(Engine::new(store, EngineSettings::default())?)
}

fn options(must_exist: bool) -> StoreOptions {
    let mut options = StoreOptions::default();
    (options.must_exist, options.spare_snapshot) = (must_exist, true);
    options
}
