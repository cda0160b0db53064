//! Accepts connections, holds them to the limits on slow clients, and drains them at the end.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use crate::HttpSettings;

/// How long open connections have to finish once the service is draining.
const DRAIN_TIME: Duration = Duration::from_secs(10);

pub(crate) async fn accept_until_drained(
    mut listener: TcpListener,
    router: Router,
    settings: &HttpSettings,
    draining: &CancellationToken,
) {
    allow_more_open_files();
    let limit = settings.max_connections.get();
    let places = Arc::new(Semaphore::new(limit as usize));
    let accepting = async {
        while let Ok(place) = places.clone().acquire_owned().await {
            let (stream, peer) = Listener::accept(&mut listener).await;
            let timeout = settings.client_timeout();
            let served = converse(stream, peer, router.clone(), timeout, draining.child_token());
            tokio::spawn(async move {
                if let Err(cause) = served.await {
                    tracing::debug!(%peer, %cause, "a connection failed");
                }
                drop(place);
            });
        }
    };
    draining.run_until_cancelled(accepting).await;
    drop(listener);
    if tokio::time::timeout(DRAIN_TIME, places.acquire_many(limit)).await.is_err() {
        tracing::warn!("some connections were still open after {DRAIN_TIME:?}");
    }
}

/// `axum::serve` cannot limit the time for headers, so each connection is handed to hyper here.
async fn converse(
    mut stream: TcpStream,
    peer: SocketAddr,
    router: Router,
    timeout: Duration,
    draining: CancellationToken,
) -> Result<(), axum::BoxError> {
    stream.set_nodelay(true)?;
    // The kernel drops a client that stops reading its answer.
    #[cfg(target_os = "linux")]
    rustix::net::sockopt::set_tcp_user_timeout(&stream, timeout.as_millis() as u32)?;

    let service = router.map_request(move |mut request: axum::http::Request<_>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        request
    });
    let mut connection = Box::pin(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(timeout)
            .serve_connection(TokioIo::new(&mut stream), TowerToHyperService::new(service)),
    );
    let Some(ended) = draining.run_until_cancelled(connection.as_mut()).await else {
        connection.as_mut().graceful_shutdown();
        return Ok(connection.await?);
    };
    drop(connection);
    ended?;
    // Closing on a client that is still sending a refused body would reset the connection, and
    // lose the refusal.
    let mut sink = tokio::io::sink();
    let discard = tokio::time::timeout(timeout, tokio::io::copy(&mut stream, &mut sink));
    draining.run_until_cancelled(discard).await;
    Ok(())
}

/// The usual soft limit of 1024 would let connections starve the cache of file descriptors.
fn allow_more_open_files() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    if let Err(cause) = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }) {
        tracing::debug!(%cause, "the limit on open files stays as it is");
    }
}
