//! Addresses and transactions.

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::report::TransactionReport;
use ckb_sphincs_core::sdk::{self, Holders, read_multisig_file};
use ckb_sphincs_core::text::{key_to_text, parse_hex, parse_public_key, to_hex};
use ckb_types::core::TransactionView;
use wasm_bindgen::prelude::*;

use crate::checks::{Evidence, Intent, Review, Wanted};
use crate::molecule::{cell, each, hex_of, public_keys, transaction};
use crate::{Result, to_json, whole_number};

#[wasm_bindgen]
pub struct KeyHolders(pub(crate) Holders);

#[wasm_bindgen]
impl KeyHolders {
    pub fn one(key: &str, lock: &str) -> Result<KeyHolders> {
        Ok(Self(Holders::one(&parse_public_key(key)?, lock)?))
    }

    /// The key under each lock that takes its set, the single-key lock first.
    pub fn all(key: &str) -> Result<Vec<KeyHolders>> {
        let key = parse_public_key(key)?;
        let holders = ["single", "all-in-one"].map(|lock| Holders::one(&key, lock));
        Ok(holders.into_iter().flatten().map(Self).collect())
    }

    /// `member` must be one of `keys`.
    pub fn multisig(
        member: &str,
        required: f64,
        threshold: f64,
        keys: Vec<String>,
        signers: Vec<String>,
    ) -> Result<KeyHolders> {
        let required = whole_number("the number of required keys", required)?;
        let threshold = whole_number("the threshold", threshold)?;
        let config = Config::new(required as usize, threshold as usize, public_keys(&keys)?)?;
        let holders = Holders::multisig(config, &public_keys(&signers)?)?;
        holders.position(&parse_public_key(member)?)?;
        Ok(Self(holders))
    }
}

/// The cells that a transaction spends.
#[wasm_bindgen]
#[derive(Default)]
pub struct Cells(pub(crate) Vec<Cell>);

#[wasm_bindgen]
impl Cells {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn push(&mut self, out_point: &str, output: &str, data: &str) -> Result<()> {
        self.0.push(cell(out_point, output, data)?);
        Ok(())
    }
}

#[wasm_bindgen]
pub struct Spender(pub(crate) sdk::Spender, pub(crate) Option<sdk::Located>);

#[wasm_bindgen]
impl Spender {
    pub fn locks(&self) -> Vec<String> {
        self.0.locks().map(hex_of).collect()
    }

    /// Whether any of the cells is this address's.
    pub fn owns(&self, cells: &Cells) -> bool {
        let is_ours = |cell: &Cell| self.0.locks().any(|lock| *lock == cell.output.lock());
        cells.0.iter().any(is_ours)
    }

    pub fn prepare(&self, tx: &str, cells: &Cells) -> Result<String> {
        Ok(to_text(self.0.prepare(&transaction(tx)?, &cells.0)?))
    }

    pub fn wanted(&self, tx: &str, cells: &Cells) -> Result<Wanted> {
        let wanted = self.0.wanted(&transaction(tx)?, &cells.0);
        Ok(Wanted {
            parents: wanted.parents.iter().map(hex_of).collect(),
            headers: wanted.headers.iter().map(hex_of).collect(),
            proofs: wanted.proofs.iter().map(hex_of).collect(),
            code: wanted.code.iter().map(hex_of).collect(),
        })
    }

    pub fn review(&self, tx: &str, evidence: &Evidence, seconds_now: f64) -> Result<Review> {
        let mut review = self.0.review(&transaction(tx)?, &evidence.0)?;
        review.date(seconds_now as u64);
        if let Some(located) = &self.1 {
            located.annotate(&mut review);
        }
        Ok(Review {
            json: to_json(&TransactionReport::from(&review)),
            text: review.to_string(),
        })
    }

    pub fn messages(&self, tx: &str, evidence: &Evidence, intent: &Intent) -> Result<Vec<String>> {
        let messages = self.0.messages(&transaction(tx)?, &evidence.0, &intent.0)?;
        Ok(messages.iter().map(to_hex).collect())
    }

    #[wasm_bindgen(js_name = addSignatures)]
    pub fn add_signatures(
        &self,
        tx: &str,
        cells: &Cells,
        key: &str,
        signatures: Vec<String>,
    ) -> Result<String> {
        let tx = transaction(tx)?;
        let key = parse_public_key(key)?;
        let signatures = each(&signatures, parse_hex)?;
        let signed = self.0.add_signatures(&tx, &cells.0, &key, signatures)?;
        Ok(to_text(signed))
    }

    pub fn combine(&self, copies: Vec<String>, cells: &Cells) -> Result<String> {
        let copies = each(&copies, transaction)?;
        Ok(to_text(self.0.combine(&copies, &cells.0)?))
    }

    #[wasm_bindgen(js_name = missingSignatures)]
    pub fn missing_signatures(&self, tx: &str, cells: &Cells) -> Result<usize> {
        Ok(self.0.missing_signatures(&transaction(tx)?, &cells.0)?)
    }
}

#[wasm_bindgen(getter_with_clone)]
pub struct MultisigFile {
    pub address: String,
    pub lock: String,
    pub required: usize,
    pub threshold: usize,
    pub keys: Vec<String>,
}

#[wasm_bindgen]
impl MultisigFile {
    pub fn parse(text: &str) -> Result<MultisigFile> {
        let file = read_multisig_file(text)?;
        Ok(Self {
            address: file.network.address(&file.lock)?,
            lock: hex_of(&file.lock),
            required: file.config.required(),
            threshold: file.config.threshold(),
            keys: file.config.keys().iter().map(key_to_text).collect(),
        })
    }
}

fn to_text(tx: TransactionView) -> String {
    hex_of(&tx.data())
}
