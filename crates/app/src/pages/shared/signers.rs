//! What the user calls the keys of a shared wallet.

use std::collections::{BTreeMap, HashMap};

use ckb_sphincs_core::sphincs::PublicKey;
use ckb_sphincs_core::{Result, public_key};
use maud::{Markup, html};

use crate::app::App;

/// So many characters at a key's end tell it from the others.
const END: usize = 8;

/// Names, by public keys as text.
pub struct Signers {
    own: HashMap<String, String>,
    others: BTreeMap<String, String>,
}

impl Signers {
    pub fn of(app: &App) -> Result<Self> {
        let accounts = app.folder.accounts()?.into_iter();
        let own =
            accounts.filter_map(|it| Some((public_key::encode(it.key?.public_key()), it.name)));
        Ok(Self {
            own: own.collect(),
            others: app.folder.settings()?.signers,
        })
    }

    pub fn is_own(&self, key: &PublicKey) -> bool {
        self.own.contains_key(&public_key::encode(key))
    }

    /// Of the key at this position.
    pub fn name(&self, key: &PublicKey, at: usize) -> String {
        let key = public_key::encode(key);
        let name = self.own.get(&key).or(self.others.get(&key));
        name.cloned()
            .unwrap_or_else(|| format!("Signer {}", at + 1))
    }

    pub fn describe(&self, key: &PublicKey, at: usize, is_required: bool) -> Markup {
        let text = public_key::encode(key);
        html! {
            strong { (self.name(key, at)) }
            @if self.is_own(key) { " (you)" }
            span.hint {
                "Key ending in " code { (text[text.len() - END..]) }
                @if is_required { ", which must always sign" }
            }
        }
    }
}
