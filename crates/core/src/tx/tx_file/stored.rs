//! The transaction file's JSON.

use std::collections::BTreeMap;

use ckb_jsonrpc_types as json;
use ckb_types::H256;
use ckb_types::core::HeaderView;
use ckb_types::packed::Header;
use ckb_types::prelude::*;
use serde::{Deserialize, Serialize};

use crate::asset::token::Label;
use crate::asset::{Facts, Inclusion};
use crate::format::Format;
use crate::memo::Memos;
use crate::multisig::StoredConfig;
use crate::owner::Owner;
use crate::text::{Hex, key_to_text, out_point_to_text, parse_public_key};
use crate::{Result, error};

#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    pub genesis_hash: H256,
    pub tx_hash: H256,
    pub checksum: Hex,
    pub transaction: json::Transaction,
    pub owners: Vec<StoredOwner>,
    pub parents: Vec<Hex>,
    /// Version 1 does not have this, and only with it do the rules of version 2 apply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub facts: Option<StoredFacts>,
    /// How many inputs are delegated. Only version 4 has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delegated: Option<usize>,
    /// Versions from 3 on have these. They change none of the rules.
    #[serde(default, skip_serializing_if = "Memos::is_empty")]
    pub memos: Memos,
    /// Any version can have these, as a reader that skips them shows base units.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tokens: BTreeMap<H256, StoredLabel>,
    pub signatures: Vec<StoredSignature>,
}

impl Format for Stored {
    const NAME: &'static str = "ckb-sphincs-transaction";
    const NEWEST: u64 = 4;

    fn version(&self) -> u64 {
        if self.delegated.is_some() {
            4
        } else if self.memos.is_empty() {
            1 + u64::from(self.facts.is_some())
        } else {
            3
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "lock", rename_all = "kebab-case")]
pub(crate) enum StoredOwner {
    Single { key: String },
    AllInOne(StoredConfig),
}

impl StoredOwner {
    pub fn new(owner: &Owner) -> Result<Self> {
        match owner {
            Owner::Secp(_) | Owner::SecpOnTerms(_) => {
                Err(error!(Input, "a file holds no secp256k1 inputs"))
            }
            Owner::Single(key) => Ok(Self::Single {
                key: key_to_text(key),
            }),
            Owner::AllInOne(config) => Ok(Self::AllInOne(StoredConfig::new(config))),
        }
    }

    pub fn parse(&self) -> Result<Owner> {
        match self {
            Self::Single { key } => parse_public_key(key).map(Owner::Single),
            Self::AllInOne(config) => config.parse().map(Owner::AllInOne),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredLabel {
    symbol: String,
    decimals: u8,
}

impl StoredLabel {
    pub fn new(label: &Label) -> Self {
        Self {
            symbol: label.symbol().into(),
            decimals: label.decimals(),
        }
    }

    pub fn parse(&self) -> Result<Label> {
        let label = Label::new(&self.symbol, self.decimals);
        label.ok_or_else(|| {
            error!(
                File,
                "was edited: a token's symbol or decimals are not valid"
            )
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredSignature {
    pub owner: usize,
    pub key: usize,
    pub signature: Hex,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct StoredFacts {
    /// Cell deps whose parents show them to hold a token standard's code.
    pub token_code: Vec<String>,
    inclusions: Vec<StoredInclusion>,
    deposit_headers: Vec<Hex>,
    /// Inputs whose code the transaction takes off the chain.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed_code: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredInclusion {
    tx_hash: H256,
    header: Hex,
    witnesses_root: H256,
    index: u32,
    lemmas: Vec<H256>,
}

impl StoredFacts {
    pub fn new(facts: &Facts) -> Self {
        let header = |header: &HeaderView| Hex::new(header.data().as_slice());
        let inclusions = facts.inclusions().map(|it| StoredInclusion {
            tx_hash: it.tx_hash.clone().into(),
            header: header(&it.header),
            witnesses_root: it.witnesses_root.clone().into(),
            index: it.index,
            lemmas: it.lemmas.iter().map(H256::from).collect(),
        });
        let code = facts.token_code();
        Self {
            token_code: code.map(|it| out_point_to_text(&it.out_point)).collect(),
            inclusions: inclusions.collect(),
            deposit_headers: facts.deposit_blocks().map(header).collect(),
            removed_code: facts.given_up().iter().map(out_point_to_text).collect(),
        }
    }

    /// The facts about blocks, each of them checked.
    pub fn blocks(&self) -> Result<Facts> {
        let header = |bytes: &Hex| {
            let header = Header::from_slice(&bytes.0).map(IntoHeaderView::into_view);
            header.map_err(|_| error!(File, "was edited: a header is malformed"))
        };
        let mut facts = Facts::default();
        for stored in &self.inclusions {
            facts.add_inclusion(Inclusion {
                tx_hash: stored.tx_hash.clone().into(),
                header: header(&stored.header)?,
                witnesses_root: stored.witnesses_root.clone().into(),
                index: stored.index,
                lemmas: stored.lemmas.iter().map(Into::into).collect(),
            })?;
        }
        for bytes in &self.deposit_headers {
            facts.add_deposit_block(&header(bytes)?);
        }
        Ok(facts)
    }
}
