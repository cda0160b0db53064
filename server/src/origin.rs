//! Keeps other sites that are open in the user's browser away from the service.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method};
use axum::middleware::Next;
use axum::response::Response;
use lanewright_engine::{Error, ErrorCode};

use crate::App;
use crate::problem::Refusal;

pub(crate) async fn guard(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let headers = request.headers();
    if let Some(host) = header(headers, HOST.as_str())
        && app.checks_host
        && !is_ours(host, &app.settings.allowed_hosts)
    {
        let detail = format!("this service is not known as {host:?}; see --allow-host");
        return Err(Error::new(ErrorCode::Forbidden, detail).into());
    }
    if is_cross_site(headers) && !is_followed_link(&request) {
        return Err(
            Error::new(ErrorCode::Forbidden, "requests from other sites are refused").into()
        );
    }
    Ok(next.run(request).await)
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// A site can point a name of its own at this machine and so become our origin (DNS rebinding).
/// It cannot do that with an address, or with `localhost`.
fn is_ours(host: &str, allowed: &[String]) -> bool {
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let name = authority.host();
    let mut names = allowed.iter().map(|name| name.trim()).chain(["localhost"]);
    name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || names.any(|ours| ours.eq_ignore_ascii_case(name) || ours.eq_ignore_ascii_case(host))
}

/// Browsers send `Sec-Fetch-Site` only to loopback and HTTPS, and `Origin` with every POST.
fn is_cross_site(headers: &HeaderMap) -> bool {
    if let Some(site) = header(headers, "sec-fetch-site") {
        return !matches!(site, "same-origin" | "none");
    }
    header(headers, ORIGIN.as_str()).is_some_and(|origin| {
        origin.split_once("://").map(|(_, host)| host) != header(headers, HOST.as_str())
    })
}

/// No GET route searches, so a page that opens in a window of its own is harmless.
fn is_followed_link(request: &Request) -> bool {
    request.method() == Method::GET
        && header(request.headers(), "sec-fetch-dest") == Some("document")
}
