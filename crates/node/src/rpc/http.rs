//! One try at a request over HTTP, bounded in time and size.

use std::io::{self, Read};
use std::time::{Duration, Instant, SystemTime};

use ckb_sphincs_core::text::printable;
use ckb_sphincs_core::{Result, error};
use reqwest::blocking::Client;
use reqwest::header::{CONTENT_TYPE, HeaderMap, RETRY_AFTER};
use reqwest::{StatusCode, Url};

use super::credentials::Credentials;
use super::pace::Pace;

/// The limit for a reply. It has room for the largest block, and a slow link carries it before the
/// timeout.
pub(super) const MAX_REPLY_LEN: usize = 8 << 20;

pub(super) struct Http {
    client: Client,
    url: Url,
    credentials: Credentials,
    pub timeout: Duration,
    pub pace: Pace,
}

/// Why a try brought no answer.
pub(super) enum Failure {
    /// No connection was made, so nothing was sent.
    Unreachable(String),
    /// The connection ended early.
    Reset(String),
    Timeout,
    /// A status other than success, with the wait that the server asks for.
    Status(StatusCode, Option<Duration>),
    /// The reply is over the limit, and was not read to its end.
    TooLong,
    WebPage,
    /// The reply is not one to this request, for this reason.
    Garbage(String),
}

impl Http {
    pub fn new(url: &str, timeout: Duration) -> Result<Self> {
        let url = Url::parse(url.trim()).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        let url =
            url.ok_or_else(|| error!(Input, "a node's URL starts with http:// or https://"))?;
        let mut builder = Client::builder().redirect(reqwest::redirect::Policy::none());
        // A proxy from the environment could not reach a node on this machine.
        if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            let needs_roots = url.scheme() == "https";
            builder = builder.no_proxy().tls_built_in_root_certs(needs_roots);
        }
        let client = builder.build().map_err(|cause| {
            let cause = printable(root_of(&cause));
            error!(Node, "cannot start an HTTP client: {cause}")
        })?;
        Ok(Self {
            client,
            credentials: Credentials::of(&url),
            url,
            timeout,
            pace: Pace::default(),
        })
    }

    pub fn post(&self, body: &[u8]) -> std::result::Result<Vec<u8>, Failure> {
        let _turn = self.pace.turn();
        let start = Instant::now();
        let broken = |cause: &(dyn std::error::Error + 'static)| {
            if start.elapsed() >= self.timeout {
                Failure::Timeout
            } else {
                Failure::Reset(root_of(cause).to_string())
            }
        };
        let request = self.client.post(self.url.clone());
        let request = request.header(CONTENT_TYPE, "application/json");
        // Set on the request, the timeout covers the whole body too.
        let response = request.body(body.to_vec()).timeout(self.timeout).send();
        let response = response.map_err(|cause| match cause.without_url() {
            cause if cause.is_connect() && !is_reset(&cause) => {
                Failure::Unreachable(root_of(&cause).to_string())
            }
            cause => broken(&cause),
        })?;
        if !response.status().is_success() {
            let wait = retry_after(response.headers());
            return Err(Failure::Status(response.status(), wait));
        }
        if response.content_length() > Some(MAX_REPLY_LEN as u64) {
            return Err(Failure::TooLong);
        }
        let mut bytes = Vec::new();
        let mut response = response.take(MAX_REPLY_LEN as u64 + 1);
        let len = response.read_to_end(&mut bytes).map_err(|it| broken(&it))?;
        if len > MAX_REPLY_LEN {
            return Err(Failure::TooLong);
        }
        if bytes.trim_ascii_start().starts_with(b"<") {
            return Err(Failure::WebPage);
        }
        Ok(bytes)
    }

    /// Leaves out the user, the path and the query, where API keys go.
    pub fn name(&self) -> String {
        format!("the node at {}", self.url.origin().ascii_serialization())
    }

    /// A text from the server, fit to be shown.
    pub fn quote(&self, text: impl std::fmt::Display) -> String {
        printable(self.credentials.hide(text.to_string()))
    }

    /// What went wrong, in words that follow the node's name.
    pub fn describe(&self, method: &str, failure: &Failure) -> String {
        match failure {
            Failure::Unreachable(cause) | Failure::Reset(cause) => {
                format!("did not answer {method}: {}", self.quote(cause))
            }
            Failure::Timeout => format!("did not answer {method}: the request timed out"),
            Failure::Status(status, None) => format!("answered {method} with HTTP {status}"),
            Failure::Status(status, Some(wait)) => format!(
                "answered {method} with HTTP {status}, and asks for a wait of {} s",
                wait.as_secs()
            ),
            Failure::TooLong => format!(
                "gave an invalid reply to {method}: it is over {} MiB",
                MAX_REPLY_LEN >> 20
            ),
            Failure::WebPage => format!(
                "answered {method} with a web page. That address is not a node's RPC, or a login \
                 or a filter stands in the way"
            ),
            Failure::Garbage(cause) => {
                format!("gave an invalid reply to {method}: {}", self.quote(cause))
            }
        }
    }
}

/// The header holds seconds or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = text.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = httpdate::parse_http_date(text).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}

/// A busy server can also hang up during the TLS handshake.
fn is_reset(cause: &reqwest::Error) -> bool {
    let kind = root_of(cause).downcast_ref().map(io::Error::kind);
    matches!(
        kind,
        Some(io::ErrorKind::ConnectionReset | io::ErrorKind::UnexpectedEof)
    )
}

fn root_of<'e>(
    cause: &'e (dyn std::error::Error + 'static),
) -> &'e (dyn std::error::Error + 'static) {
    let root = std::iter::successors(Some(cause), |cause| cause.source()).last();
    root.unwrap_or(cause)
}
