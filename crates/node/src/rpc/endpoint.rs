//! JSON-RPC calls, in as few round trips as the node allows.

use std::sync::Mutex;
use std::time::Duration;

use ckb_sphincs_core::{Error, ErrorKind, Result, error};
use ckb_sphincs_wallet::Cause;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(super) use super::call::Outcome;
use super::call::{Answer, Call};
use super::heights::Heights;
use super::http::{Failure, Http};
use super::limits::{Limits, MAX_BATCH_LEN};
use super::pace::{MAX_AT_ONCE, all_at_once};
use super::requests::Served;

pub(super) const METHOD_NOT_FOUND: i64 = -32601;

pub(super) struct Endpoint {
    pub http: Http,
    pub limits: Mutex<Limits>,
    pub heights: Mutex<Heights>,
}

/// The [cause](Error::cause) of an error when a node is down, or gives no valid answer however
/// often it is asked. It says nothing about the chain, so another node may be asked instead.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{node} {trouble}")]
#[non_exhaustive]
pub struct Unavailable {
    /// What messages call the node. It holds no credentials.
    pub node: String,
    /// What it did, in words that follow its name.
    pub trouble: String,
}

impl Endpoint {
    pub fn new(url: &str, timeout: Duration) -> Result<Self> {
        Ok(Self {
            http: Http::new(url, timeout)?,
            limits: Mutex::default(),
            heights: Mutex::default(),
        })
    }

    pub fn call<T: DeserializeOwned>(&self, method: &'static str, params: Value) -> Result<T> {
        let [answer] = self.together([Call::new(method, params)])?;
        self.result(method, answer)
    }

    /// The result of a method that a node may keep to itself.
    pub fn call_if_open<T: DeserializeOwned>(&self, call: Call) -> Result<Option<T>> {
        let [answer] = self.together([call.optional()])?;
        Ok(if_given(answer))
    }

    /// The answers to a few calls of any methods.
    pub fn together<const N: usize>(&self, calls: [Call; N]) -> Result<[Answer; N]> {
        let mut answers = [const { Outcome::TooLong }; N];
        let places: [usize; N] = std::array::from_fn(|at| at);
        let take = |at: &usize, answer| {
            answers[*at] = answer;
            Ok(())
        };
        self.each_answer(&places, |at| calls[*at].clone(), take)?;
        Ok(answers)
    }

    /// The results of one method for each of `items`, in order.
    pub fn batch<I, P: Serialize, T: DeserializeOwned>(
        &self,
        method: &'static str,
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
        method: &'static str,
        items: &[I],
        params: impl Fn(&I) -> P,
        mut take: impl FnMut(&I, T) -> Result<()>,
    ) -> Result<()> {
        self.each_outcome(method, items, params, |item, outcome| {
            take(item, self.expect(method, outcome)?)
        })
    }

    /// The same, where a refusal is an answer too.
    pub fn each_outcome<I, P: Serialize, T: DeserializeOwned>(
        &self,
        method: &'static str,
        items: &[I],
        params: impl Fn(&I) -> P,
        mut take: impl FnMut(&I, Outcome<T>) -> Result<()>,
    ) -> Result<()> {
        let call = |item: &I| Call::new(method, params(item));
        self.each_answer(items, call, |item, answer| {
            take(item, self.parse(method, answer)?)
        })
    }

    /// Makes a call for each of `items`, several batches at once. `take` gets them in order.
    pub fn each_answer<I>(
        &self,
        items: &[I],
        call: impl Fn(&I) -> Call,
        take: impl FnMut(&I, Answer) -> Result<()>,
    ) -> Result<()> {
        self.in_waves(MAX_AT_ONCE, items, call, take)
    }

    /// The same, one batch after the other. A node works through a batch in order.
    pub fn each_answer_in_turn<I>(
        &self,
        items: &[I],
        call: impl Fn(&I) -> Call,
        take: impl FnMut(&I, Answer) -> Result<()>,
    ) -> Result<()> {
        self.in_waves(1, items, call, take)
    }

    fn in_waves<I>(
        &self,
        most_at_once: usize,
        mut items: &[I],
        call: impl Fn(&I) -> Call,
        mut take: impl FnMut(&I, Answer) -> Result<()>,
    ) -> Result<()> {
        let mut wanted = MAX_BATCH_LEN;
        let mut at_once = most_at_once;
        while !items.is_empty() {
            let len = wanted.min(self.room());
            let batches = items.chunks(len).take(at_once);
            let batches = Vec::from_iter(batches.map(|it| Vec::from_iter(it.iter().map(&call))));
            let wave = all_at_once(&batches, &|calls: &Vec<Call>| self.serve(calls));
            at_once = most_at_once;
            for (batch, served) in batches.iter().zip(wave) {
                match served? {
                    Served::Answers { answers, is_small } => {
                        for (item, answer) in items.iter().zip(answers) {
                            take(item, answer)?;
                        }
                        items = &items[batch.len()..];
                        wanted = if is_small { len * 2 } else { len };
                        continue;
                    }
                    Served::TooLong => wanted = batch.len().div_ceil(4),
                    Served::TurnedDown => {}
                }
                // Until one has passed, more would only be wasted.
                at_once = 1;
                break;
            }
        }
        Ok(())
    }

    pub fn parse<T: DeserializeOwned>(&self, method: &str, answer: Answer) -> Result<Outcome<T>> {
        Ok(match answer {
            Outcome::Done(value) => Outcome::Done(
                serde_json::from_value(value).map_err(|cause| self.garbage(method, cause))?,
            ),
            Outcome::Refused(refusal) => Outcome::Refused(refusal),
            Outcome::TooLong => Outcome::TooLong,
        })
    }

    /// The result of a call, or the error that says why there is none.
    pub fn result<T: DeserializeOwned>(&self, method: &str, answer: Answer) -> Result<T> {
        self.expect(method, self.parse(method, answer)?)
    }

    /// The same, once it is parsed.
    pub fn expect<T>(&self, method: &str, outcome: Outcome<T>) -> Result<T> {
        let is_indexers = matches!(method, "get_cells" | "get_transactions" | "get_indexer_tip");
        Err(match outcome {
            Outcome::Done(result) => return Ok(result),
            Outcome::TooLong => self.failed(method, &Failure::TooLong),
            Outcome::Refused(refusal) if refusal.code == METHOD_NOT_FOUND && is_indexers => {
                Cause::NoIndexer { node: self.name() }.into()
            }
            Outcome::Refused(refusal) => {
                let reason = self.http.quote(refusal.message);
                error!(Node, "{} refused {method}: {reason}", self.name())
            }
        })
    }

    pub fn name(&self) -> String {
        self.http.name()
    }

    pub fn garbage(&self, method: &str, cause: impl std::fmt::Display) -> Error {
        self.failed(method, &Failure::Garbage(cause.to_string()))
    }

    pub fn failed(&self, method: &str, failure: &Failure) -> Error {
        self.unavailable(self.http.describe(method, failure))
    }

    pub fn unavailable(&self, trouble: String) -> Error {
        let node = self.name();
        Error::caused_by(ErrorKind::Node, Unavailable { node, trouble })
    }
}

/// The result of an optional call, unless the node withheld or garbled it.
pub(super) fn if_given<T: DeserializeOwned>(answer: Answer) -> Option<T> {
    match answer {
        Outcome::Done(value) => serde_json::from_value(value).ok(),
        _ => None,
    }
}
