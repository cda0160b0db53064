//! A lanewright service, over HTTP or HTTPS.

use std::time::Duration;

use lanewright_engine::{Answer, Error, ErrorCode};
use lanewright_ir::Effort;
use lanewright_request::Request;
use ureq::http::Uri;
use ureq::tls::{Certificate, TlsConfig};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// What a service may take beyond a request's deadline, to prove and send its answer.
const DEADLINE_GRACE_MS: u64 = 2_000;
const MAX_ANSWER_BYTES: u64 = 1 << 30;

#[derive(clap::Args)]
pub struct RemoteFlags {
    /// Ask this service first, and answer locally if it is down or slow
    #[arg(long, value_name = "URL", env = "LANEWRIGHT_SERVER", value_parser = service_url)]
    server: Option<String>,
    /// How long to wait for each answer [default: 10 s, or 180 s at thorough effort]
    #[arg(long, value_name = "MS", env = "LANEWRIGHT_SERVER_TIMEOUT_MS")]
    server_timeout_ms: Option<u32>,
    /// The service's bearer token
    #[arg(long, env = "LANEWRIGHT_TOKEN", hide_env_values = true)]
    token: Option<String>,
}

fn service_url(text: &str) -> Result<String, &'static str> {
    let is_service =
        |url: &Uri| matches!(url.scheme_str(), Some("http" | "https")) && url.query().is_none();
    let url =
        text.parse().ok().filter(is_service).ok_or("give a URL such as http://127.0.0.1:8080")?;
    Ok(url.to_string().trim_end_matches('/').to_owned())
}

/// Why the service gave no verdict on a request.
#[derive(Debug, thiserror::Error)]
#[error("the server {host} gave no answer ({cause})")]
pub struct Outage {
    host: String,
    cause: String,
}

#[derive(Clone)]
pub struct Remote {
    agent: ureq::Agent,
    url: String,
    timeout_ms: Option<u32>,
    token: Option<String>,
}

impl Remote {
    pub fn new(flags: &RemoteFlags) -> Option<Self> {
        let url = flags.server.clone()?;
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0);
        let config = if url.starts_with("https") { config.tls_config(tls()) } else { config };
        let agent = config.timeout_connect(Some(CONNECT_TIMEOUT)).build().into();
        Some(Self { agent, url, timeout_ms: flags.server_timeout_ms, token: flags.token.clone() })
    }

    /// The answer has been checked here. The inner error is the service's refusal, which a local
    /// engine would repeat.
    pub async fn ask(&self, request: &Request) -> Result<Result<Answer, Error>, Outage> {
        let (remote, request) = (self.clone(), request.clone());
        let called = tokio::task::spawn_blocking(move || remote.checked_call(&request)).await;
        called.map_err(|cause| self.outage(cause))?
    }

    fn checked_call(&self, request: &Request) -> Result<Result<Answer, Error>, Outage> {
        let wrong = |cause| self.outage(format!("what it sent fails its check: {cause}"));
        match self.call(request).map_err(|cause| self.outage(cause))? {
            Ok(answer) => answer.rechecked(request).map(Ok).map_err(wrong),
            Err(error) if is_verdict(error.code) => Ok(Err(error)),
            Err(error) => Err(self.outage(error)),
        }
    }

    fn call(&self, request: &Request) -> Result<Result<Answer, Error>, ureq::Error> {
        let mut call = self.agent.post(format!("{}/v1/sequences", self.url));
        if let Some(token) = &self.token {
            call = call.header("authorization", format!("Bearer {}", token.trim()));
        }
        let call = call.config().timeout_global(Some(self.patience(request))).build();
        let json = serde_json::to_vec(request)?;
        let (head, body) = call.content_type("application/json").send(json)?.into_parts();
        let body = body.into_with_config().limit(MAX_ANSWER_BYTES);
        if head.status.is_success() {
            return body.read_json().map(Ok);
        }
        body.read_json().map(Err).map_err(|_| ureq::Error::StatusCode(head.status.as_u16()))
    }

    fn patience(&self, request: &Request) -> Duration {
        let usual = if request.effort == Effort::Thorough { 180_000 } else { 10_000 };
        let by_deadline = request.deadline_ms.unwrap_or(u64::MAX).saturating_add(DEADLINE_GRACE_MS);
        Duration::from_millis(self.timeout_ms.map_or(by_deadline.min(usual), u64::from))
    }

    /// It leaves out any password in the URL.
    fn outage(&self, cause: impl ToString) -> Outage {
        let host = self.url.rsplit('@').next().unwrap_or_default().to_owned();
        Outage { host, cause: cause.to_string() }
    }
}

/// Trusts what the system does, since a build farm often has an authority of its own.
fn tls() -> TlsConfig {
    #[allow(deprecated, reason = "it is the provider that the PostgreSQL client brings")]
    let provider = rustls::crypto::ring::default_provider();
    let trusted = rustls_native_certs::load_native_certs().certs;
    let roots = trusted.iter().map(|root| Certificate::from_der(root).to_owned());
    let config = TlsConfig::builder().unversioned_rustls_crypto_provider(provider.into());
    config.root_certs(roots.into()).build()
}

fn is_verdict(code: ErrorCode) -> bool {
    use ErrorCode::{CacheMiss, Infeasible, InvalidRequest, TooLarge};
    matches!(code, InvalidRequest | TooLarge | Infeasible | CacheMiss)
}
