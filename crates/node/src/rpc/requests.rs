//! Getting one batch answered, whatever stands before the node.
//!
//! Nodes and their proxies turn batches down in many ways, some of which look like an outage, and
//! some because of one method in them. So a failed batch is taken apart, and only a call that went
//! alone counts as refused.

use ckb_sphincs_core::Result;
use reqwest::StatusCode;

use super::call::{Answer, Call, Outcome, Refusal, answer_in, answers_in, batch_to_bytes};
use super::endpoint::{Endpoint, METHOD_NOT_FOUND};
use super::heights::{HEIGHT_CALLS, HeightCheck, tip_call};
use super::http::{Failure, MAX_REPLY_LEN};
use super::limits::Limits;
use super::lock;
use super::retry::Effort;

/// Stands for HTTP's status of that number: the request was turned away unread.
pub(super) const REQUEST_TOO_LARGE: i64 = 413;

/// What became of a batch.
pub(super) enum Served {
    Answers {
        answers: Vec<Answer>,
        /// Whether a batch of twice the length would be well within the limit for a reply.
        is_small: bool,
    },
    TooLong,
    /// A limit has been learnt, by which the calls are to be batched anew.
    TurnedDown,
}

impl Endpoint {
    /// How many calls fit in a batch.
    pub fn room(&self) -> usize {
        match lock(&self.limits).batch_len {
            len if has_room_for_heights(len) => len - HEIGHT_CALLS,
            len => len,
        }
    }

    pub fn serve(&self, calls: &[Call]) -> Result<Served> {
        let limits = lock(&self.limits);
        let is_asked = Vec::from_iter(calls.iter().map(|it| !limits.is_refused(it)));
        drop(limits);
        let asked = calls.iter().zip(&is_asked).filter(|it| *it.1);
        let asked = Vec::from_iter(asked.map(|it| it.0));
        let (answers, is_small) = match self.serve_from_highest(&asked)? {
            Served::Answers { answers, is_small } => (answers, is_small),
            Served::TooLong if calls.len() == 1 => (vec![Outcome::TooLong], false),
            other => return Ok(other),
        };
        let mut answers = answers.into_iter();
        let answer = |is_asked: bool| is_asked.then(|| answers.next()).flatten();
        let answers = is_asked.into_iter().map(answer);
        let answers = answers.map(|it| it.unwrap_or_else(withheld)).collect();
        Ok(Served::Answers { answers, is_small })
    }

    /// Asks again while the node that answers, or its indexer, is behind.
    fn serve_from_highest(&self, calls: &[&Call]) -> Result<Served> {
        let mut check = HeightCheck::new(self, calls.iter().any(|it| it.needs_index()));
        if calls.is_empty() || !has_room_for_heights(lock(&self.limits).batch_len) {
            check.pass_beforehand()?;
            return self.serve_unchecked(calls);
        }
        loop {
            let heights = check.calls();
            let batch = Vec::from_iter(heights.iter().chain(calls.iter().copied()));
            let (mut found, is_small) = match self.post_batch(&batch)? {
                Served::Answers { answers, is_small } => (answers, is_small),
                other => return Ok(other),
            };
            let answers = found.split_off(heights.len());
            if check.passes(self.with_refusals_tested(&batch, found, false)?)? {
                let answers = self.with_refusals_tested(calls, answers, calls.len() > 1)?;
                return Ok(Served::Answers { answers, is_small });
            }
        }
    }

    fn serve_unchecked(&self, calls: &[&Call]) -> Result<Served> {
        let (answers, is_small) = match calls {
            [] => (Vec::new(), true),
            [call] => (vec![self.alone_from_any_height(call)?], true),
            _ => match self.post_batch(calls)? {
                Served::Answers { answers, is_small } => {
                    (self.with_refusals_tested(calls, answers, true)?, is_small)
                }
                other => return Ok(other),
            },
        };
        Ok(Served::Answers { answers, is_small })
    }

    /// Makes each refused call again: as the only one of a batch if it was `among_others`, and
    /// then alone.
    fn with_refusals_tested(
        &self,
        calls: &[&Call],
        answers: Vec<Answer>,
        among_others: bool,
    ) -> Result<Vec<Answer>> {
        let test = |(&call, answer): (&&Call, Answer)| match &answer {
            Outcome::Refused(it) if call.is_optional && it.code == METHOD_NOT_FOUND => {
                lock(&self.limits).refuse(call);
                Ok(answer)
            }
            Outcome::Refused(_) if among_others && !call.is_optional => {
                let [answer] = self.together([call.clone()])?;
                Ok(answer)
            }
            Outcome::Refused(_) => self.alone(call),
            _ => Ok(answer),
        };
        calls.iter().zip(answers).map(test).collect()
    }

    fn post_batch(&self, calls: &[&Call]) -> Result<Served> {
        let body = batch_to_bytes(calls);
        let post = |effort| {
            self.http.retry(effort, || {
                let reply = self.http.post(&body)?;
                let answers = answers_in(&reply, calls.len())?;
                lock(&self.limits).passed();
                let is_small = reply.len() < MAX_REPLY_LEN / 4;
                Ok(Served::Answers { answers, is_small })
            })
        };
        let mut required = calls.iter().filter(|it| !it.is_optional).rev();
        let method = required.next().map_or(calls[0].method, |it| it.method);
        let mut failure = match post(Effort::Brief) {
            Ok(served) => return Ok(served),
            Err(Failure::TooLong) => return Ok(Served::TooLong),
            Err(failure @ Failure::Unreachable(_)) => return Err(self.failed(method, &failure)),
            Err(failure) => failure,
        };
        if let Failure::Status(_, Some(wait)) = failure
            && wait > self.http.timeout
        {
            return Err(self.failed(method, &failure));
        }
        if failure.may_pass() {
            // This waits out an outage, and fails if it lasts.
            self.alone(&tip_call())?;
        }
        if self.refuses_one_of(calls)? {
            return Ok(Served::TurnedDown);
        }
        if let Failure::Timeout = failure {
            return Err(self.failed(method, &failure));
        }
        if failure.may_pass() {
            failure = match post(Effort::Once) {
                Ok(served) => return Ok(served),
                Err(failure) => failure,
            };
        }
        lock(&self.limits).turned_down(calls.len(), !failure.may_pass());
        Ok(Served::TurnedDown)
    }

    /// Whether one of the optional methods fails when it goes alone.
    fn refuses_one_of(&self, calls: &[&Call]) -> Result<bool> {
        let mut optional = Vec::from_iter(calls.iter().filter(|it| it.is_optional));
        optional.sort_by_key(|it| it.method);
        optional.dedup_by_key(|it| it.method);
        let mut refuses = false;
        for call in optional {
            self.alone(call)?;
            refuses |= lock(&self.limits).is_refused(call);
        }
        Ok(refuses)
    }

    pub fn alone(&self, call: &Call) -> Result<Answer> {
        if !call.is_optional {
            return self.post_alone(call, Effort::Full).0;
        }
        match self.post_alone(call, Effort::Brief).0 {
            Ok(Outcome::Refused(_)) | Err(_) => {
                lock(&self.limits).refuse(call);
                Ok(withheld())
            }
            answer => answer,
        }
    }

    /// Every try sends the same bytes. It also tells whether there was more than one.
    pub fn post_alone(&self, call: &Call, effort: Effort) -> (Result<Answer>, bool) {
        let body = call.to_bytes();
        let mut tries = 0;
        let answer = self.http.retry(effort, || {
            tries += 1;
            answer_in(&self.http.post(&body)?)
        });
        let answer = match answer {
            Ok(answer) => {
                lock(&self.limits).passed();
                Ok(answer)
            }
            Err(Failure::TooLong) => Ok(Outcome::TooLong),
            Err(Failure::Status(StatusCode::PAYLOAD_TOO_LARGE, _)) => Ok(too_large()),
            Err(failure) => {
                if !call.is_optional {
                    // What was taken for a limit may have been this fault.
                    *lock(&self.limits) = Limits::default();
                }
                Err(self.failed(call.method, &failure))
            }
        };
        (answer, tries > 1)
    }
}

/// Whether a call fits beside them.
fn has_room_for_heights(batch_len: usize) -> bool {
    batch_len > HEIGHT_CALLS
}

fn withheld() -> Answer {
    Outcome::Refused(Refusal {
        code: METHOD_NOT_FOUND,
        message: "it keeps that method to itself".into(),
    })
}

fn too_large() -> Answer {
    Outcome::Refused(Refusal {
        code: REQUEST_TOO_LARGE,
        message: "the request is larger than its server takes (HTTP 413): use another node".into(),
    })
}
