//! Who can spend a cell, and what their witness looks like.

use std::fmt;
use std::sync::Arc;

use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellDep, Script};
use ckb_types::prelude::*;

pub use super::secp_terms::SecpTerms;
use crate::cell::Cell;
use crate::delegated;
use crate::lock::all_in_one::{self, Config, InputCell};
use crate::lock::delegate::{Args, lock_hash};
use crate::lock::{Group, single};
use crate::order;
use crate::signer::Identity;
use crate::sphincs::PublicKey;
use crate::{Result, ensure, error};

const SECP_SIGNATURE_LEN: usize = 65;

/// The keys behind a lock's args.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Owner {
    /// The secp256k1 key with these args, under the default lock or anyone-can-pay.
    Secp([u8; 20]),
    /// A secp256k1 key under a lock that asks for more than its signature.
    SecpOnTerms(Arc<SecpTerms>),
    /// One key under the single-key lock.
    Single(PublicKey),
    /// One or more keys under the all-in-one lock.
    AllInOne(Config),
}

impl Owner {
    /// Every way in which one key alone can own a cell.
    pub fn forms_of(key: &PublicKey) -> Vec<Self> {
        let all_in_one = Config::single_key_forms(key).into_iter().flatten();
        let single = std::iter::once(Self::Single(key.clone()));
        single.chain(all_in_one.map(Self::AllInOne)).collect()
    }

    /// The lock's args.
    pub fn args(&self) -> Bytes {
        match self {
            Self::Secp(args) => Bytes::copy_from_slice(args),
            Self::SecpOnTerms(terms) => terms.lock.args().raw_data(),
            Self::Single(key) => Bytes::copy_from_slice(&single::args(key)),
            Self::AllInOne(config) => Bytes::copy_from_slice(&config.args()),
        }
    }

    /// The args of the default lock of its key, if that is a secp256k1 key.
    pub fn secp_key(&self) -> Option<[u8; 20]> {
        match self {
            Self::Secp(key) => Some(*key),
            _ => self.terms().map(|terms| terms.key),
        }
    }

    /// What its lock asks for beside a signature, if anything.
    pub fn terms(&self) -> Option<&SecpTerms> {
        match self {
            Self::SecpOnTerms(terms) => Some(terms),
            _ => None,
        }
    }

    /// The SPHINCS+ keys that may sign.
    pub fn keys(&self) -> &[PublicKey] {
        match self {
            Self::Secp(_) | Self::SecpOnTerms(_) => &[],
            Self::Single(key) => std::slice::from_ref(key),
            Self::AllInOne(config) => config.keys(),
        }
    }

    /// Whether `lock` has this owner's args. Anyone-can-pay puts up to two bytes after a key's.
    pub fn owns(&self, lock: &Script) -> bool {
        let args = lock.args().raw_data();
        match self {
            Self::Secp(key) => args.starts_with(key) && args.len() <= key.len() + 2,
            Self::SecpOnTerms(terms) => terms.lock == *lock,
            _ => args == self.args(),
        }
    }

    /// How many keys may sign.
    pub fn slot_count(&self) -> usize {
        self.keys().len().max(1)
    }

    /// The positions at which a signer's key is listed.
    pub fn slots_of(&self, signer: &Identity) -> Vec<usize> {
        let is_at = |slot: &usize| match signer {
            Identity::Secp(key) => self.secp_key() == Some(*key),
            Identity::Sphincs(key) => self.keys().get(*slot) == Some(key),
        };
        (0..self.slot_count()).filter(is_at).collect()
    }

    pub(crate) fn signature_len(&self, slot: usize) -> usize {
        let key = self.keys().get(slot);
        key.map_or(SECP_SIGNATURE_LEN, |key| key.set().signature_len())
    }

    /// The length of the `lock` field. It is exact, unless signers with signatures of different
    /// lengths can stand in for each other.
    pub fn max_lock_field_len(&self) -> usize {
        match self {
            Self::Secp(_) => SECP_SIGNATURE_LEN,
            Self::SecpOnTerms(terms) => terms.preamble.len() + SECP_SIGNATURE_LEN,
            Self::Single(key) => single::lock_field_len(key.set()),
            Self::AllInOne(config) => config.max_lock_field_len(),
        }
    }

    /// A `lock` field of that length, as a signature covers it.
    pub(crate) fn blank_lock_field(&self) -> Vec<u8> {
        let mut field = self.terms().map_or(Vec::new(), |it| it.preamble.clone());
        field.resize(self.max_lock_field_len(), 0);
        field
    }

    /// The message for the inputs at `indices`, whose first witness has its placeholder.
    /// Only the all-in-one lock reads `cells`. This is the format alone, and checks nothing:
    /// [`spend::sign`](crate::spend::sign) does.
    pub fn message(
        &self,
        tx: &TransactionView,
        indices: &[usize],
        cells: &[Cell],
    ) -> Result<[u8; 32]> {
        let witnesses: Vec<Bytes> = tx.witnesses().into_iter().map(|w| w.raw_data()).collect();
        let witnesses: Vec<&[u8]> = witnesses.iter().map(AsRef::as_ref).collect();
        let group = Group {
            tx_hash: &tx.hash().into(),
            witnesses: &witnesses,
            input_count: tx.inputs().len(),
            inputs: indices,
        };
        let Self::AllInOne(_) = self else {
            let preamble = self.terms().map_or(0, |it| it.preamble.len());
            return Ok(single::message_with(&group, preamble)?);
        };
        let cells = cells.iter().map(|cell| InputCell {
            output: cell.output.as_slice(),
            data: &cell.data,
        });
        Ok(all_in_one::message(&group, &cells.collect::<Vec<_>>())?)
    }

    /// The `lock` field from what each key has signed. Of more signatures than the threshold, the
    /// shortest are used.
    pub fn lock_field(&self, mut signatures: Vec<Option<&[u8]>>) -> Result<Vec<u8>> {
        let only = signatures.first().copied().flatten();
        let only = only.ok_or_else(|| error!(Input, "the transaction is not signed"));
        let config = match self {
            Self::Secp(_) => return Ok(only?.to_vec()),
            Self::SecpOnTerms(terms) => return Ok([&terms.preamble, only?].concat()),
            Self::Single(key) => return Ok(single::lock_field(key, only?)?),
            Self::AllInOne(config) => config,
        };
        let required = config.required();
        let threshold = config.threshold();
        let signed = signatures.iter().flatten().count();
        ensure!(
            signed >= threshold,
            Input,
            "the transaction has {signed} of the {threshold} signatures that it needs"
        );
        if let Some(index) = signatures[..required].iter().position(Option::is_none) {
            return Err(error!(
                Input,
                "key {} is required and has not signed",
                index + 1
            ));
        }
        let optional = signatures[required..].iter_mut();
        let mut optional: Vec<_> = optional.filter(|signature| signature.is_some()).collect();
        let lengths = Vec::from_iter(optional.iter().map(|it| it.map_or(0, <[u8]>::len)));
        for &surplus in &order::shortest_first(&lengths)[threshold - required..] {
            *optional[surplus] = None;
        }
        Ok(config.lock_field(&signatures)?)
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let config = match self {
            Self::Secp(_) => return formatter.write_str("default secp256k1 lock"),
            Self::SecpOnTerms(_) => return formatter.write_str("secp256k1 key"),
            Self::Single(key) => return write!(formatter, "single-key lock, {}", key.set()),
            Self::AllInOne(config) => config,
        };
        let required = config.required();
        let threshold = config.threshold();
        formatter.write_str("all-in-one lock, ")?;
        match config.keys() {
            [key] => write!(formatter, "{}, header 80 0{required} 01 01", key.set()),
            keys if required == 0 => write!(formatter, "{threshold} of {}", keys.len()),
            keys => write!(
                formatter,
                "{threshold} of {}, first {required} required",
                keys.len()
            ),
        }
    }
}

/// An address that can be spent from: its owner, its lock script, and where the lock's code is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    pub(crate) owner: Owner,
    pub(crate) lock: Script,
    pub(crate) code: CellDep,
    /// For a delegate address, the account whose cell opens it.
    opener: Option<Arc<Account>>,
    keeps_change: bool,
}

impl Account {
    /// The caller vouches that `code` is live and is the code of `lock`. A wallet's accounts have
    /// been checked for that.
    pub fn new(owner: Owner, lock: Script, code: CellDep) -> Self {
        Self {
            owner,
            lock,
            code,
            opener: None,
            keeps_change: true,
        }
    }

    /// A delegate address that `opener` spends, as its owner or its heir. `code` is the delegate
    /// lock's. Change goes to `opener`, as anyone can make such an address with any heir.
    pub fn delegated(lock: Script, code: CellDep, opener: &Self) -> Result<Self> {
        let name = lock_hash(&opener.lock);
        let names_it =
            |args: Args| args.owner == name || args.heir.is_some_and(|heir| heir.lock_hash == name);
        ensure!(
            opener.opener.is_none() && delegated::args_of(&lock).is_some_and(names_it),
            Refused,
            "the address is not delegated to this holder"
        );
        Ok(Self {
            owner: opener.owner.clone(),
            lock,
            code,
            opener: Some(Arc::new(opener.clone())),
            keeps_change: false,
        })
    }

    /// The same with its change returning to it, for a vault whose heir and delay the user gave.
    pub fn keeping_change(self) -> Self {
        Self {
            keeps_change: true,
            ..self
        }
    }

    /// The account whose cell opens it, if it is a delegate address.
    pub fn opener(&self) -> Option<&Self> {
        self.opener.as_deref()
    }

    /// Where its change goes.
    pub fn change_lock(&self) -> &Script {
        let opener = self.opener().filter(|_| !self.keeps_change);
        &opener.unwrap_or(self).lock
    }

    /// The lock that a DAO deposit gets when its withdrawal is requested, which must be of the size
    /// of its own. It leaves a vault that keeps no change for args that name only the opener.
    pub fn lock_after_request(&self) -> Script {
        let opener = self.opener().filter(|_| !self.keeps_change);
        let Some((opener, mut args)) = opener.zip(delegated::args_of(&self.lock)) else {
            let terms = self.owner.terms();
            return terms
                .map_or(&self.lock, |it| &it.lock_after_request)
                .clone();
        };
        args.owner = lock_hash(&opener.lock);
        if let Some(heir) = &mut args.heir {
            heir.lock_hash = args.owner;
        }
        let lock = self.lock.clone().as_builder();
        lock.args(Bytes::from(args.to_bytes())).build()
    }

    /// Who can spend.
    pub fn owner(&self) -> &Owner {
        &self.owner
    }

    /// The lock script.
    pub fn lock(&self) -> &Script {
        &self.lock
    }

    /// Where the lock's code is.
    pub fn code(&self) -> &CellDep {
        &self.code
    }
}
