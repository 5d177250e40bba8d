//! A JSON-RPC call, its answer, and their form on the wire.

use reqwest::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::http::Failure;

/// The codes with which proxies turn away a call that is over their rate limit.
const OVER_RATE_LIMIT: [i64; 2] = [429, -32005];

#[derive(Clone)]
pub(super) struct Call {
    pub method: &'static str,
    params: Value,
    /// Whether a node may keep it to itself. However it fails, it counts as refused.
    pub is_optional: bool,
}

/// What became of one call.
#[derive(Clone)]
pub(super) enum Outcome<T> {
    Done(T),
    Refused(Refusal),
    /// The reply is over the limit.
    TooLong,
}

pub(super) type Answer = Outcome<Value>;

/// The error that a node answers with.
#[derive(Clone, Deserialize)]
pub(super) struct Refusal {
    pub code: i64,
    pub message: String,
}

#[derive(Serialize)]
struct Request<'a> {
    jsonrpc: &'static str,
    id: usize,
    method: &'a str,
    params: &'a Value,
}

#[derive(Deserialize)]
struct Reply {
    id: Option<usize>,
    #[serde(default)]
    result: Value,
    error: Option<Refusal>,
}

impl Call {
    pub fn new(method: &'static str, params: impl Serialize) -> Self {
        Self {
            method,
            params: json!(params),
            is_optional: false,
        }
    }

    pub fn bare(method: &'static str) -> Self {
        Self::new(method, json!([]))
    }

    pub fn optional(self) -> Self {
        Self {
            is_optional: true,
            ..self
        }
    }

    /// Whether its answer counts only if the indexer has caught up.
    pub fn needs_index(&self) -> bool {
        !self.is_optional && matches!(self.method, "get_cells" | "get_transactions")
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        to_bytes(&self.request(0))
    }

    fn request(&self, id: usize) -> Request<'_> {
        Request {
            jsonrpc: "2.0",
            id,
            method: self.method,
            params: &self.params,
        }
    }
}

impl Reply {
    fn into_answer(self) -> Answer {
        let result = Outcome::Done(self.result);
        self.error.map_or(result, Outcome::Refused)
    }

    /// A refusal that stands for HTTP 429 is treated as one.
    fn parse_alone(body: &[u8]) -> Result<Self, Failure> {
        let reply = serde_json::from_slice::<Self>(body);
        let reply = reply.map_err(|cause| Failure::Garbage(cause.to_string()))?;
        match &reply.error {
            Some(refusal) if OVER_RATE_LIMIT.contains(&refusal.code) => {
                Err(Failure::Status(StatusCode::TOO_MANY_REQUESTS, None))
            }
            _ => Ok(reply),
        }
    }
}

pub(super) fn batch_to_bytes(calls: &[&Call]) -> Vec<u8> {
    let requests = calls.iter().enumerate().map(|(id, it)| it.request(id));
    to_bytes(&Vec::from_iter(requests))
}

fn to_bytes(request: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(request).expect("it has no keys but strings")
}

/// The answer to a call that went alone.
pub(super) fn answer_in(body: &[u8]) -> Result<Answer, Failure> {
    let reply = Reply::parse_alone(body)?;
    if reply.error.is_none() && reply.id != Some(0) {
        return Err(Failure::Garbage("it answers another request".into()));
    }
    Ok(reply.into_answer())
}

/// The answers to a batch, which can come in any order, if there is one for each call.
pub(super) fn answers_in(body: &[u8], len: usize) -> Result<Vec<Answer>, Failure> {
    let incomplete = || Failure::Garbage("it does not answer each call".into());
    let Ok(mut replies) = serde_json::from_slice::<Vec<Reply>>(body) else {
        return Reply::parse_alone(body).and(Err(incomplete()));
    };
    replies.sort_by_key(|reply| reply.id);
    if !replies.iter().map(|it| it.id).eq((0..len).map(Some)) {
        return Err(incomplete());
    }
    Ok(replies.into_iter().map(Reply::into_answer).collect())
}
