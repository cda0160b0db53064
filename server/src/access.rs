//! Bearer tokens and the rate limit: who may call the API, and how often.

use crate::token::known_token;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::HeaderValue;
use axum::http::header::AUTHORIZATION;
use axum::middleware::Next;
use axum::response::Response;
use lanewright_engine::{Caller, Error, ErrorCode};
use moka::sync::Cache;

use crate::problem::Refusal;
use crate::{App, HttpSettings};

const MAX_COUNTED_CLIENTS: u64 = 100_000;

/// An address, and which token it sent: clients behind one proxy differ only in the latter.
type Client = (IpAddr, Option<usize>);

/// Each client's requests in the second since its first.
pub(crate) struct Rates(Cache<Client, Arc<AtomicU32>>);

impl Rates {
    pub fn new() -> Self {
        let counts = Cache::builder().max_capacity(MAX_COUNTED_CLIENTS);
        Self(counts.time_to_live(Duration::from_secs(1)).build())
    }

    fn count(&self, client: Client, limit: u32) -> Result<(), Error> {
        if self.0.get_with(client, Arc::default).fetch_add(1, Ordering::Relaxed) < limit {
            return Ok(());
        }
        Err(Error::new(ErrorCode::RateLimited, format!("the limit is {limit} requests a second")))
    }
}

/// Lets a request through with its [`Caller`] attached, or refuses it before its body is read.
pub(crate) async fn guard(
    State(app): State<App>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let token = known_token(&app.settings.tokens, request.headers());
    if let Some(limit) = app.settings.rate_limit {
        app.rates.count((peer.ip(), token), limit.get())?;
    }
    let caller = identify(&app.settings, token, request.headers().get(AUTHORIZATION))?;
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

fn identify(
    settings: &HttpSettings,
    token: Option<usize>,
    sent: Option<&HeaderValue>,
) -> Result<Caller, Error> {
    let refuse = |detail| Err(Error::new(ErrorCode::Unauthorized, detail));
    match sent {
        _ if settings.tokens.is_empty() || token.is_some() => Ok(Caller::trusted()),
        Some(_) => refuse("the bearer token is not valid"),
        None if settings.anonymous_reads => Ok(Caller::reader()),
        None => refuse("this service needs a token: send `Authorization: Bearer TOKEN`"),
    }
}
