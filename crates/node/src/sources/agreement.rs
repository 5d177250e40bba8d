//! Telling a source that only lags from one that disagrees.

use std::thread::sleep;
use std::time::{Duration, Instant};

use ckb_sphincs_core::{Error, Result};
use ckb_sphincs_wallet::Cause;
use ckb_sphincs_wallet::chain::Ledger;
use ckb_types::core::HeaderView;

use super::AgreedChain;
use super::asking::Answer;
use crate::RpcChain;

/// A difference is real once it has been seen so often. One name can be several nodes, so it may
/// take some tries to reach one that has the common block.
const MAX_ROUNDS: u32 = 8;
/// After so many rounds, the time limit ends a slow question too.
const MIN_ROUNDS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// How one round of asking ends.
pub(super) enum Round<T> {
    Agreed(T),
    /// With the error to give if it stays so.
    Split(Error),
}

/// What a question is about, and one answer to it, in words.
pub(super) type Wording = (String, String);

struct Pace {
    start: Instant,
    pause: Duration,
}

impl Pace {
    fn new() -> Self {
        Self {
            start: Instant::now(),
            pause: FIRST_PAUSE,
        }
    }

    fn wait(&mut self) {
        sleep(self.pause);
        self.pause = LONGEST_PAUSE.min(self.pause * 2);
    }
}

impl AgreedChain {
    /// Runs `round` until the sources agree. From the second time on, it is given a block that
    /// they all have, and that is no older than any answer before.
    pub(super) fn settle<T>(
        &self,
        mut round: impl FnMut(Option<&HeaderView>) -> Result<Round<T>>,
    ) -> Result<T> {
        let mut pace = Pace::new();
        let mut common = None;
        let mut rounds = 0;
        loop {
            let disagreement = match round(common.as_ref())? {
                Round::Agreed(answer) => return Ok(answer),
                Round::Split(disagreement) => disagreement,
            };
            rounds += 1;
            let is_late = pace.start.elapsed() >= self.patience;
            if rounds >= MAX_ROUNDS || (rounds >= MIN_ROUNDS && is_late) {
                return Err(disagreement);
            }
            if rounds > 1 {
                pace.wait();
            }
            common = Some(self.common_tip()?);
        }
    }

    /// An answer that must be the same from every source.
    pub(super) fn same<T: PartialEq + Send>(
        &self,
        question: impl Fn(&RpcChain) -> Result<T> + Sync,
        words: impl Fn(&T) -> Wording,
    ) -> Result<T> {
        self.settle(|_| Ok(if_equal(self.ask_all(&question)?, &words)))
    }

    /// An answer for each item, as `merge` makes it of the sources' answers. Only the items that
    /// are in dispute are asked about again, and `question` is told when that is so. However many
    /// there are, each needs only one moment in which no block changes it.
    pub(super) fn each<I: Clone + Sync, T: Send, U>(
        &self,
        items: &[I],
        question: impl Fn(&RpcChain, &[I], bool) -> Result<Vec<T>> + Sync,
        merge: impl Fn(&[&T]) -> Option<U>,
        words: impl Fn(&I, &T) -> Wording,
    ) -> Result<Vec<U>> {
        if items.is_empty() {
            return Ok(Vec::new());
        }
        let mut agreed = Vec::from_iter(items.iter().map(|_| None));
        self.settle(|common| {
            let open = Vec::from_iter((0..items.len()).filter(|at| agreed[*at].is_none()));
            let asked = Vec::from_iter(open.iter().map(|at| items[*at].clone()));
            let is_again = common.is_some();
            let answers = self.ask_all(|chain| question(chain, &asked, is_again))?;
            let mut split = None;
            for (row, at) in open.into_iter().enumerate() {
                let values = Vec::from_iter(answers.iter().map(|it| &it.value[row]));
                agreed[at] = merge(&values);
                if agreed[at].is_none() && split.is_none() {
                    let words = |values: &Vec<T>| words(&items[at], &values[row]);
                    let differ = |a: &Vec<T>, b: &Vec<T>| merge(&[&a[row], &b[row]]).is_none();
                    split = Some(disagreement(&answers, differ, words));
                }
            }
            Ok(split.map_or(Round::Agreed(()), Round::Split))
        })?;
        Ok(agreed.into_iter().flatten().collect())
    }

    /// A block that every source has, and that is no older than any tip was at the start. Newer
    /// blocks do not move that goal, so a growing chain cannot keep it out of reach.
    pub(super) fn common_tip(&self) -> Result<HeaderView> {
        let mut pace = Pace::new();
        let mut goal = u64::MAX;
        loop {
            let mut tips = self.ask_all(|chain| self.with_work(chain.tip()?))?;
            tips.sort_by_key(|it| it.value.number());
            let (lowest, highest) = (&tips[0], &tips[tips.len() - 1]);
            let (block, tip) = (lowest.value.number(), highest.value.number());
            goal = goal.min(tip);
            let round = if block < goal {
                Round::Split(Error::from(Cause::Lagging {
                    node: lowest.node.into(),
                    block,
                    other: highest.node.into(),
                    tip,
                }))
            } else if block == tip {
                if_equal(tips, header_words)
            } else {
                let header = |chain: &RpcChain| self.with_work(chain.headers(&[block])?.remove(0));
                if_equal(self.ask_all(header)?, header_words)
            };
            match round {
                Round::Agreed(header) => {
                    self.note_headers(std::slice::from_ref(&header));
                    return Ok(header);
                }
                // Honest nodes can be on two forks until the next block.
                Round::Split(_) if pace.start.elapsed() < self.patience => pace.wait(),
                Round::Split(error) => return Err(error),
            }
        }
    }
}

pub(super) fn header_words(header: &HeaderView) -> Wording {
    let subject = format!("block {}", header.number());
    (subject, format!("its hash is {:#x}", header.hash()))
}

/// A `merge` for answers that must be equal.
pub(super) fn equal<T: Clone + PartialEq>(values: &[&T]) -> Option<T> {
    let are_equal = values.iter().all(|it| *it == values[0]);
    are_equal.then(|| values[0].clone())
}

pub(super) fn if_equal<T: PartialEq>(
    mut answers: Vec<Answer<T>>,
    words: impl Fn(&T) -> Wording,
) -> Round<T> {
    if answers.iter().all(|it| it.value == answers[0].value) {
        return Round::Agreed(answers.swap_remove(0).value);
    }
    Round::Split(disagreement(&answers, T::ne, words))
}

/// Names two of the answers that `differ`.
pub(super) fn disagreement<T>(
    answers: &[Answer<T>],
    differ: impl Fn(&T, &T) -> bool,
    words: impl Fn(&T) -> Wording,
) -> Error {
    let pairs_from = |at: usize| answers[at + 1..].iter().map(move |it| [&answers[at], it]);
    let mut pairs = (0..answers.len()).flat_map(pairs_from);
    let pair = pairs.find(|[a, b]| differ(&a.value, &b.value));
    let pair = pair.unwrap_or([&answers[0], &answers[1]]);
    let [(subject, first), (_, second)] = pair.map(|it| words(&it.value));
    Error::from(Cause::Disagreement {
        subject,
        nodes: pair.map(|it| it.node.into()),
        claims: [first, second],
    })
}
