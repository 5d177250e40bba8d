//! JSON-RPC calls, alone and in batches as large as the node takes.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use ckb_sphincs_core::text::printable;
use ckb_sphincs_core::{Error, Result, error};
use ckb_sphincs_wallet::Cause;
use reqwest::StatusCode;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::http::{Http, Response};

const MAX_REPLY_LEN: usize = 64 << 20;
/// The limit for a reply that can be asked for in smaller parts. It has room for the largest cell
/// or transaction, and a slow link carries it before the timeout.
pub(super) const MAX_PART_LEN: usize = 8 << 20;
const MAX_BATCH_LEN: usize = 200;

const METHOD_NOT_FOUND: i64 = -32601;
/// Stands for HTTP's status of that number: the request was turned away unread.
pub(super) const REQUEST_TOO_LARGE: i64 = 413;

pub(super) struct Endpoint {
    http: Http,
    /// Falls each time that the node turns a batch down. At 1, calls go alone.
    max_batch_len: AtomicUsize,
}

/// What became of one call.
pub(super) enum Outcome<T> {
    Done(T),
    Refused(Refusal),
    /// The reply is over this many bytes.
    TooLong(usize),
}

/// The error that a node answers with.
#[derive(Deserialize)]
pub(super) struct Refusal {
    pub code: i64,
    pub message: String,
}

#[derive(Serialize)]
struct Request<'a, P> {
    jsonrpc: &'static str,
    id: usize,
    method: &'a str,
    params: P,
}

#[derive(Deserialize)]
struct Reply<T> {
    id: Option<usize>,
    result: Option<T>,
    error: Option<Refusal>,
}

impl Endpoint {
    pub fn new(url: &str, timeout: Duration) -> Result<Self> {
        Ok(Self {
            http: Http::new(url, timeout)?,
            max_batch_len: AtomicUsize::new(MAX_BATCH_LEN),
        })
    }

    pub fn call<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T> {
        self.expect(method, self.try_call(method, params)?)
    }

    /// Tells the node's own refusal from a failure to get its answer.
    pub fn try_call<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<Outcome<T>> {
        self.call_alone(method, params, MAX_REPLY_LEN)
    }

    /// The results of one method for each of `items`, in order.
    pub fn batch<I, P: Serialize, T: DeserializeOwned>(
        &self,
        method: &str,
        items: &[I],
        params: impl Fn(&I) -> P,
    ) -> Result<Vec<T>> {
        let mut results = Vec::with_capacity(items.len());
        self.each_result(method, items, params, |_, result| {
            results.push(result);
            Ok(())
        })?;
        Ok(results)
    }

    /// The same, with only a few results in memory at a time.
    pub fn each_result<I, P: Serialize, T: DeserializeOwned>(
        &self,
        method: &str,
        items: &[I],
        params: impl Fn(&I) -> P,
        mut take: impl FnMut(&I, T) -> Result<()>,
    ) -> Result<()> {
        self.each_outcome(method, items, params, |item, outcome| {
            take(item, self.expect(method, outcome)?)
        })
    }

    /// Calls one method for each of `items`, in order and in as few requests as the node allows.
    ///
    /// Nodes and the proxies before them turn batches down in many ways. So anything but a full
    /// answer leads to smaller batches, and only a call that went alone counts as refused.
    pub fn each_outcome<I, P: Serialize, T: DeserializeOwned>(
        &self,
        method: &str,
        mut items: &[I],
        params: impl Fn(&I) -> P,
        mut take: impl FnMut(&I, Outcome<T>) -> Result<()>,
    ) -> Result<()> {
        let alone = |item| self.call_alone(method, params(item), MAX_PART_LEN);
        let mut wanted = MAX_BATCH_LEN;
        while let [first, rest @ ..] = items {
            let len = wanted
                .min(items.len())
                .min(self.max_batch_len.load(Relaxed));
            if len <= 1 {
                take(first, alone(first)?)?;
                items = rest;
                wanted = 2;
                continue;
            }
            let requests = items[..len].iter().enumerate();
            let requests = requests.map(|(id, item)| request(id, method, params(item)));
            let requests = Vec::from_iter(requests);
            let body = match self.http.post(method, &requests, MAX_PART_LEN)? {
                Response::Body(body) => body,
                Response::Status(_) => Vec::new(),
                Response::TooLong => {
                    wanted = len / 4;
                    continue;
                }
            };
            let Some(replies) = in_order::<T>(&body, len) else {
                self.max_batch_len.store(len / 2, Relaxed);
                continue;
            };
            for (item, reply) in items.iter().zip(replies) {
                match self.open(method, reply)? {
                    Outcome::Refused(_) => take(item, alone(item)?)?,
                    outcome => take(item, outcome)?,
                }
            }
            if body.len() < MAX_PART_LEN / 4 {
                wanted = len * 2;
            }
            items = &items[len..];
        }
        Ok(())
    }

    /// The result of a call, or the error that says why there is none.
    pub fn expect<T>(&self, method: &str, outcome: Outcome<T>) -> Result<T> {
        let node = || self.http.name();
        let is_indexers = matches!(method, "get_cells" | "get_transactions" | "get_indexer_tip");
        Err(match outcome {
            Outcome::Done(result) => return Ok(result),
            Outcome::TooLong(limit) => {
                self.garbage(method, format!("it is over {} MiB", limit >> 20))
            }
            Outcome::Refused(refusal) if refusal.code == METHOD_NOT_FOUND && is_indexers => {
                Cause::NoIndexer { node: node() }.into()
            }
            Outcome::Refused(refusal) => error!(
                Node,
                "{} refused {method}: {}",
                node(),
                printable(refusal.message)
            ),
        })
    }

    pub fn name(&self) -> String {
        self.http.name()
    }

    pub fn garbage(&self, method: &str, cause: impl std::fmt::Display) -> Error {
        let node = self.http.name();
        let cause = printable(cause);
        error!(Node, "{node} gave an invalid reply to {method}: {cause}")
    }

    fn call_alone<T: DeserializeOwned>(
        &self,
        method: &str,
        params: impl Serialize,
        max_len: usize,
    ) -> Result<Outcome<T>> {
        let request = request(0, method, params);
        let body = match self.http.post(method, &request, max_len)? {
            Response::Body(body) => body,
            Response::TooLong => return Ok(Outcome::TooLong(max_len)),
            Response::Status(StatusCode::PAYLOAD_TOO_LARGE) => {
                return Ok(Outcome::Refused(Refusal {
                    code: REQUEST_TOO_LARGE,
                    message: "the request is larger than its server takes (HTTP 413): use \
                              another node"
                        .into(),
                }));
            }
            Response::Status(status) => {
                let node = self.http.name();
                return Err(error!(Node, "{node} answered {method} with HTTP {status}"));
            }
        };
        let reply: Reply<T> =
            serde_json::from_slice(&body).map_err(|cause| self.garbage(method, cause))?;
        if reply.error.is_none() && reply.id != Some(0) {
            return Err(self.garbage(method, "it answers another request"));
        }
        self.open(method, reply)
    }

    fn open<T: DeserializeOwned>(&self, method: &str, reply: Reply<T>) -> Result<Outcome<T>> {
        match (reply.error, reply.result) {
            (Some(refusal), _) => Ok(Outcome::Refused(refusal)),
            (None, Some(result)) => Ok(Outcome::Done(result)),
            (None, None) => serde_json::from_value(Value::Null)
                .map(Outcome::Done)
                .map_err(|cause| self.garbage(method, cause)),
        }
    }
}

fn request<P>(id: usize, method: &str, params: P) -> Request<'_, P> {
    Request {
        jsonrpc: "2.0",
        id,
        method,
        params,
    }
}

/// The replies to a batch, which can come in any order, if there is one for each call.
fn in_order<T: DeserializeOwned>(body: &[u8], len: usize) -> Option<Vec<Reply<T>>> {
    let mut replies: Vec<Reply<T>> = serde_json::from_slice(body).ok()?;
    replies.sort_by_key(|reply| reply.id);
    let ids = replies.iter().map(|reply| reply.id);
    ids.eq((0..len).map(Some)).then_some(replies)
}
