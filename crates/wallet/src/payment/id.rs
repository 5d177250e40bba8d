//! Ids, and the record that ties one to its payment for ever.

use std::fmt;
use std::str::FromStr;

use ckb_sphincs_core::format::Format;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::text::{Hex, out_point_to_text, parse_out_point, printable};
use ckb_sphincs_core::{Error, Result, ensure, error};
use ckb_types::H256;
use ckb_types::packed::Byte32;
use serde::{Deserialize, Serialize};

use super::entry::Entry;
use crate::Wallet;
use crate::orders::Order;
use crate::store::Shelf;

const MAX_CHARS: usize = 200;

/// The caller's name for one payment, on one chain and in one store, whichever key pays.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PaymentId(String);

impl PaymentId {
    /// The id as it was given.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// A hash, so that no file system can take two ids for one.
    fn record_name(&self) -> String {
        data_hash(self.0.as_bytes()).to_string()
    }
}

impl FromStr for PaymentId {
    type Err = Error;

    /// A stray space or line ending is refused, as it would make a second payment of one.
    fn from_str(text: &str) -> Result<Self> {
        let len = text.chars().count();
        ensure!(
            (1..=MAX_CHARS).contains(&len),
            Input,
            "an id has from 1 to {MAX_CHARS} characters"
        );
        ensure!(
            text.trim() == text && !text.contains(|it: char| it.is_control() || it == '\u{feff}'),
            Input,
            "an id has no space at either end, and no line ending, byte order mark or other \
             control character"
        );
        Ok(Self(text.into()))
    }
}

impl fmt::Display for PaymentId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "id \"{}\"", printable(&self.0))
    }
}

/// Who pays what to whom, as hashes.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Terms {
    pub payer: H256,
    pub payees: H256,
}

impl Terms {
    pub fn new(payer: &[u8], payees: &str) -> Self {
        Self {
            payer: data_hash(payer),
            payees: data_hash(payees.as_bytes()),
        }
    }

    pub fn of(order: &dyn Order) -> Result<Self> {
        let payees = order.terms();
        let payees = payees.ok_or_else(|| error!(Input, "only a transfer can have an id"))?;
        Ok(Self::new(&order.payer(), &payees))
    }
}

/// What is written down under an id.
#[derive(Clone)]
pub(super) struct Named {
    pub id: PaymentId,
    /// None while the id is free.
    pub terms: Option<Terms>,
    /// The attempts that can commit.
    pub entry: Option<Entry>,
    /// Earlier ones, which were shown never to commit.
    pub void: Vec<Byte32>,
    /// The record as it was read.
    text: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    id: String,
    payer: H256,
    terms: H256,
    anchor: Option<String>,
    attempts: Vec<H256>,
    void: Vec<H256>,
    checksum: Hex,
}

impl Format for Stored {
    const NAME: &'static str = "ckb-sphincs-id";
}

impl Stored {
    fn expected_checksum(&self) -> Hex {
        let hex = |hashes: &[H256]| String::from_iter(hashes.iter().map(H256::to_string));
        let covered = [
            self.id.clone(),
            hex(&[self.payer.clone(), self.terms.clone()]),
            self.anchor.clone().unwrap_or_default(),
            hex(&self.attempts),
            hex(&self.void),
        ];
        Hex::new(&data_hash(covered.join("\n").as_bytes()).0[..8])
    }
}

fn shelf(wallet: &Wallet) -> Shelf {
    Shelf::large(wallet.network(), "ids")
}

impl Named {
    pub fn read(wallet: &Wallet, id: &PaymentId) -> Result<Self> {
        let mut named = Self {
            id: id.clone(),
            terms: None,
            entry: None,
            void: Vec::new(),
            text: None,
        };
        let text = wallet.store.read(&shelf(wallet), &id.record_name());
        let place = named.place(wallet);
        let filled = text.and_then(|text| match text {
            Some(text) => named.fill(text).map_err(|cause| cause.about(place)),
            None => Ok(()),
        });
        filled.map_err(|cause| {
            error!(
                Unsettled,
                "nothing was sent, as it cannot be ruled out that {id} is paid: {cause}. Restore \
                 the file from a backup"
            )
        })?;
        Ok(named)
    }

    fn fill(&mut self, text: String) -> Result<()> {
        let stored = Stored::from_text(&text)?;
        ensure!(
            stored.checksum == stored.expected_checksum() && stored.id == self.id.0,
            File,
            "is damaged: its checksum does not match"
        );
        let anchor = stored.anchor.as_deref().map(parse_out_point).transpose()?;
        self.entry = anchor.map(|anchor| Entry {
            anchor,
            attempts: stored.attempts.iter().map(Into::into).collect(),
            is_sealed: true,
        });
        self.void = stored.void.iter().map(Into::into).collect();
        self.terms = Some(Terms {
            payer: stored.payer,
            payees: stored.terms,
        });
        self.text = Some(text);
        Ok(())
    }

    /// Every transaction that was made for it, the newest last.
    pub fn hashes(&self) -> Vec<Byte32> {
        let open = self.entry.iter().flat_map(|entry| &entry.attempts);
        self.void.iter().chain(open).cloned().collect()
    }

    pub fn check_payees(&self, terms: &Terms) -> Result<()> {
        ensure!(
            self.terms
                .as_ref()
                .is_none_or(|it| it.payees == terms.payees),
            Refused,
            "{} names a payment with other recipients or amounts: nothing was sent. `tx status \
             --id` shows that payment",
            self.id
        );
        Ok(())
    }

    pub fn place(&self, wallet: &Wallet) -> String {
        wallet.store.place(&shelf(wallet), &self.id.record_name())
    }

    /// Writes the record, or removes it if no transaction was ever made. Runs of other keys do not
    /// wait for this key's turn, so it fails if the record is no longer what was read.
    pub fn save(&mut self, wallet: &Wallet, terms: &Terms) -> Result<()> {
        let (shelf, name) = (shelf(wallet), self.id.record_name());
        let _turn = wallet.brief_turn(&shelf, "0")?;
        ensure!(
            wallet.store.read(&shelf, &name)? == self.text,
            Unsettled,
            "another run has just used {}: run the same command again",
            self.id
        );
        let attempts = self.entry.iter().flat_map(|entry| &entry.attempts);
        let mut stored = Stored {
            id: self.id.0.clone(),
            payer: terms.payer.clone(),
            terms: terms.payees.clone(),
            anchor: self.entry.as_ref().map(|it| out_point_to_text(&it.anchor)),
            attempts: attempts.map(H256::from).collect(),
            void: self.void.iter().map(H256::from).collect(),
            checksum: Hex::default(),
        };
        stored.checksum = stored.expected_checksum();
        let text = (!self.hashes().is_empty()).then(|| stored.to_text().to_string());
        match &text {
            Some(text) => wallet.store.write(&shelf, &name, text)?,
            None => wallet.store.remove(&shelf, &name)?,
        }
        (self.terms, self.text) = (text.is_some().then(|| terms.clone()), text);
        Ok(())
    }
}
