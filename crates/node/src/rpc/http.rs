//! JSON-RPC over HTTP, bounded in time and size.

use std::io::Read;
use std::time::Duration;

use ckb_sphincs_core::text::printable;
use ckb_sphincs_core::{Error, Result, ensure, error};
use reqwest::Url;
use reqwest::blocking::Client;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const MAX_REPLY_LEN: u64 = 64 << 20;
const METHOD_NOT_FOUND: i64 = -32601;

pub(super) struct Endpoint {
    client: Client,
    url: Url,
    timeout: Duration,
}

/// The error that a node answers with.
#[derive(Deserialize)]
pub(super) struct Refusal {
    pub code: i64,
    pub message: String,
}

#[derive(Deserialize)]
struct Reply {
    id: Option<usize>,
    #[serde(default)]
    result: Value,
    error: Option<Refusal>,
}

impl Endpoint {
    pub fn new(url: &str, timeout: Duration) -> Result<Self> {
        let url = Url::parse(url.trim()).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        let url =
            url.ok_or_else(|| error!(Input, "a node's URL starts with http:// or https://"))?;
        let mut builder = Client::builder().redirect(reqwest::redirect::Policy::none());
        // A proxy from the environment could not reach a node on this machine.
        if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            builder = builder.no_proxy();
        }
        let client = builder.build();
        Ok(Self {
            client: client.map_err(|cause| error!(Node, "cannot start an HTTP client: {cause}"))?,
            url,
            timeout,
        })
    }

    pub fn call<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T> {
        self.try_call(method, params)?
            .map_err(|refusal| self.refused(method, refusal))
    }

    /// Tells the node's own refusal from a failure to get its answer.
    pub fn try_call<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
    ) -> Result<std::result::Result<T, Refusal>> {
        let reply = self.post(method, &request(0, method, params))?;
        self.open(method, 0, reply)
    }

    /// Calls one method for each of `params` in a single request.
    pub fn batch<T: DeserializeOwned>(&self, method: &str, params: Vec<Value>) -> Result<Vec<T>> {
        let count = params.len();
        if count <= 1 {
            return params.into_iter().map(|p| self.call(method, p)).collect();
        }
        let requests = params.into_iter().enumerate();
        let requests = requests.map(|(id, params)| request(id, method, params));
        let mut replies: Vec<Reply> = self.post(method, &requests.collect())?;
        if replies.len() != count {
            return Err(self.garbage(method, "the batch has another length"));
        }
        replies.sort_by_key(|reply| reply.id);
        let results = replies.into_iter().enumerate().map(|(id, reply)| {
            self.open(method, id, reply)?
                .map_err(|refusal| self.refused(method, refusal))
        });
        results.collect()
    }

    pub fn garbage(&self, method: &str, cause: impl std::fmt::Display) -> Error {
        let (node, cause) = (self.name(), printable(cause));
        error!(Node, "{node} gave an invalid reply to {method}: {cause}")
    }

    fn open<T: DeserializeOwned>(
        &self,
        method: &str,
        id: usize,
        reply: Reply,
    ) -> Result<std::result::Result<T, Refusal>> {
        if let Some(refusal) = reply.error {
            return Ok(Err(refusal));
        }
        if reply.id != Some(id) {
            return Err(self.garbage(method, "it answers another request"));
        }
        let result = serde_json::from_value(reply.result);
        result.map(Ok).map_err(|cause| self.garbage(method, cause))
    }

    fn post<T: DeserializeOwned>(&self, method: &str, body: &Value) -> Result<T> {
        let node = self.name();
        let request = self.client.post(self.url.clone()).json(body);
        // Set on the request, the timeout covers the whole body too.
        let response = request.timeout(self.timeout).send();
        let response = response.map_err(|cause| self.silent(method, &cause.without_url()))?;
        let status = response.status();
        ensure!(
            status.is_success(),
            Node,
            "{node} answered {method} with HTTP {status}"
        );
        let mut bytes = Vec::new();
        let read = response.take(MAX_REPLY_LEN + 1).read_to_end(&mut bytes);
        if read.map_err(|cause| self.silent(method, &cause))? as u64 > MAX_REPLY_LEN {
            return Err(self.garbage(method, "it is over 64 MiB"));
        }
        serde_json::from_slice(&bytes).map_err(|cause| self.garbage(method, cause))
    }

    fn silent(&self, method: &str, cause: &dyn std::error::Error) -> Error {
        let root = std::iter::successors(Some(cause), |cause| cause.source()).last();
        let (node, root) = (self.name(), printable(root.unwrap_or(cause)));
        error!(Node, "{node} did not answer {method}: {root}")
    }

    fn refused(&self, method: &str, refusal: Refusal) -> Error {
        let node = self.name();
        if refusal.code == METHOD_NOT_FOUND
            && matches!(method, "get_cells" | "get_transactions" | "get_indexer_tip")
        {
            return error!(
                Node,
                "{node} has no indexer: start it with `ckb run --indexer`"
            );
        }
        error!(
            Node,
            "{node} refused {method}: {}",
            printable(refusal.message)
        )
    }

    /// Leaves out the user and the path, where API keys go.
    fn name(&self) -> String {
        format!("the node at {}", self.url.origin().ascii_serialization())
    }
}

fn request(id: usize, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}
