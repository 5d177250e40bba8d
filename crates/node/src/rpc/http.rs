//! Requests over HTTP, bounded in time and size.

use std::io::Read;
use std::time::Duration;

use ckb_sphincs_core::text::printable;
use ckb_sphincs_core::{Error, Result, error};
use reqwest::blocking::Client;
use reqwest::{StatusCode, Url};
use serde::Serialize;

pub(super) struct Http {
    client: Client,
    url: Url,
    timeout: Duration,
}

/// What came back.
pub(super) enum Response {
    Body(Vec<u8>),
    /// A status other than success.
    Status(StatusCode),
    /// The body is over the limit, and was not read to its end.
    TooLong,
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
        let client = builder
            .build()
            .map_err(|cause| error!(Node, "cannot start an HTTP client: {}", root_of(&cause)))?;
        Ok(Self {
            client,
            url,
            timeout,
        })
    }

    pub fn post(&self, method: &str, body: &impl Serialize, max_len: usize) -> Result<Response> {
        let request = self.client.post(self.url.clone()).json(body);
        // Set on the request, the timeout covers the whole body too.
        let response = request.timeout(self.timeout).send();
        let response = response.map_err(|cause| self.silent(method, &cause.without_url()))?;
        if !response.status().is_success() {
            return Ok(Response::Status(response.status()));
        }
        if response.content_length() > Some(max_len as u64) {
            return Ok(Response::TooLong);
        }
        let mut bytes = Vec::new();
        let read = response.take(max_len as u64 + 1).read_to_end(&mut bytes);
        let len = read.map_err(|cause| self.silent(method, &cause))?;
        if len > max_len {
            return Ok(Response::TooLong);
        }
        Ok(Response::Body(bytes))
    }

    /// Leaves out the user and the path, where API keys go.
    pub fn name(&self) -> String {
        format!("the node at {}", self.url.origin().ascii_serialization())
    }

    fn silent(&self, method: &str, cause: &dyn std::error::Error) -> Error {
        let node = self.name();
        let root = root_of(cause);
        error!(Node, "{node} did not answer {method}: {root}")
    }
}

fn root_of(cause: &dyn std::error::Error) -> String {
    let root = std::iter::successors(Some(cause), |cause| cause.source()).last();
    printable(root.unwrap_or(cause))
}
