//! What the app remembers of a payment, so that it can show it after a crash.
//!
//! Paying once does not rest on these notes. The engine's own records see to that.

use std::fs;
use std::path::PathBuf;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::Asset;
use ckb_sphincs_core::review::{Made, Review};
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::report::Outflow;
use ckb_sphincs_wallet::{LockChoice, Wallet};
use ckb_types::H256;
use serde::{Deserialize, Serialize};

use super::Link;
use crate::Account;
use crate::app::App;
use crate::folder::{json_files, read_json, to_json};
use crate::view::Names;
use crate::view::parts::{ckb_in_words, token_in_words};

/// For so long a payment's note is kept, and an equal payment is taken for a mistake.
const DAY: u64 = 24 * 3600;
const MAX_PAYEES: usize = 5;

#[derive(Clone, Serialize, Deserialize)]
pub struct Note {
    pub id: String,
    /// When it was confirmed, in seconds since 1970.
    pub time: u64,
    pub title: String,
    /// Its transactions, in the order in which they are sent.
    pub hashes: Vec<H256>,
    pub summary: Summary,
    pub next: Link,
    pub back: String,
    pub is_cancellation: bool,
    /// Why it stopped, if nothing of it can still commit.
    pub failure: Option<String>,
    /// Whether the engine has been told that it is over.
    pub is_closed: bool,
    /// Whether the user has been shown how it ended.
    pub is_seen: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    /// The id of the key that pays, if the app has it.
    pub payer: Option<String>,
    /// The first few.
    pub payees: Vec<Payee>,
    pub more_payees: usize,
    /// A hash of all payees and their amounts, if there are any.
    terms: Option<H256>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Payee {
    pub name: Option<String>,
    pub address: String,
    pub amount: String,
}

impl Summary {
    pub fn of(app: &App, wallet: &Wallet, reviews: &[Review], names: &Names) -> Result<Self> {
        let paid = Vec::from_iter(reviews.iter().flat_map(|it| Outflow::of(it).paid));
        let payee = |made: &&Made| Payee {
            name: names.get(&made.place.lock).map(Into::into),
            address: made.place.address.clone(),
            amount: match (made.top_up(), &made.item.asset) {
                (Some(token), _) => token_in_words(&token),
                (_, Asset::Token(token)) => token_in_words(token),
                _ => ckb_in_words(made.item.cell.capacity()),
            },
        };
        let mut payees = Vec::from_iter(paid.iter().map(payee));
        let lines = payees
            .iter()
            .map(|it| format!("{} {}\n", it.address, it.amount));
        let mut lines = Vec::from_iter(lines);
        lines.sort();
        payees.truncate(MAX_PAYEES);

        let source = reviews.first().and_then(|it| it.sources.first());
        let is_payer = |it: &Account| {
            let locks = wallet
                .funds()
                .possible_locks(&it.holder, &LockChoice::default());
            it.key.is_some()
                && source.is_some_and(|it| locks.is_ok_and(|all| all.contains(&it.lock)))
        };
        Ok(Self {
            payer: app
                .folder
                .accounts()?
                .into_iter()
                .find(is_payer)
                .map(|it| it.id),
            more_payees: paid.len() - payees.len(),
            terms: (!lines.is_empty()).then(|| data_hash(lines.concat().as_bytes())),
            payees,
        })
    }
}

/// The notes of one chain.
pub struct Notes {
    folder: PathBuf,
    now: u64,
}

impl Notes {
    pub fn of(app: &App, network: &Network) -> Result<Self> {
        Ok(Self {
            folder: app
                .folder
                .subfolder(&format!("payments/{:#x}", network.0))?,
            now: app.world.now(),
        })
    }

    pub fn save(&self, note: &Note) -> Result<()> {
        files::replace(&self.path_of(&note.id), &to_json(note))
    }

    pub fn find(&self, id: &str) -> Result<Option<Note>> {
        if !id.bytes().all(|it| it.is_ascii_hexdigit()) || id.len() > 64 {
            return Ok(None);
        }
        read_json(&self.path_of(id))
    }

    /// From new to old. Those that are over and a day old are removed. A damaged one is passed
    /// over, as the engine still has its payment.
    pub fn all(&self) -> Result<Vec<Note>> {
        let paths = json_files(&self.folder)?;
        let mut notes = Vec::<Note>::new();
        for path in paths {
            match read_json::<Note>(&path) {
                Ok(Some(note)) if note.is_seen && !self.is_recent(&note) => {
                    // One that stays does no harm.
                    let _ = fs::remove_file(path);
                }
                note => notes.extend(note.ok().flatten()),
            }
        }
        notes.sort_by_key(|it| std::cmp::Reverse(it.time));
        Ok(notes)
    }

    /// The last payment of this day that has the same payees and amounts, and has not failed.
    pub fn last_like(&self, summary: &Summary) -> Result<Option<Note>> {
        let is_like = |note: &Note| {
            let is_equal = summary.terms.is_some() && note.summary.terms == summary.terms;
            is_equal && note.failure.is_none() && self.is_recent(note)
        };
        Ok(self.all()?.into_iter().find(is_like))
    }

    fn is_recent(&self, note: &Note) -> bool {
        self.now.saturating_sub(note.time) < DAY
    }

    fn path_of(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }
}
