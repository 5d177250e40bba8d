//! Addresses and transactions.

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::sdk::{self, Code, Holders, parse_network, read_multisig_file};
use ckb_sphincs_core::sphincs::PublicKey;
use ckb_sphincs_core::text::{key_to_text, parse_hex, parse_public_key, to_hex};
use ckb_sphincs_core::{Error, error};
use ckb_types::core::TransactionView;
use ckb_types::packed::Transaction;
use ckb_types::prelude::*;
use wasm_bindgen::prelude::*;

use crate::{Result, whole_number};

#[wasm_bindgen]
pub struct KeyHolders(Holders);

#[wasm_bindgen]
impl KeyHolders {
    pub fn one(key: &str, lock: &str) -> Result<KeyHolders> {
        Ok(Self(Holders::one(&parse_public_key(key)?, lock)?))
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
pub struct Cells(Vec<Cell>);

#[wasm_bindgen]
impl Cells {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn push(&mut self, out_point: &str, output: &str, data: &str) -> Result<()> {
        self.0.push(Cell {
            out_point: entity(out_point)?,
            output: entity(output)?,
            data: parse_hex(data)?.into(),
        });
        Ok(())
    }
}

#[wasm_bindgen]
pub struct Spender(sdk::Spender);

#[wasm_bindgen]
impl Spender {
    pub fn under(
        holders: KeyHolders,
        network: &str,
        code_hash: &str,
        hash_type: &str,
        dep: &str,
        trusted: bool,
    ) -> Result<Spender> {
        let mut code = Code::parse(code_hash, hash_type, entity(dep)?)?;
        code.trusted = trusted;
        let network = parse_network(network)?;
        Ok(Self(sdk::Spender::new(holders.0, code, network)?))
    }

    pub fn nervos(holders: KeyHolders, network: &str, dep: Option<String>) -> Result<Spender> {
        let network = parse_network(network)?;
        let mut code = Code::nervos(&network)?;
        if let Some(dep) = dep {
            code.dep = entity(&dep)?;
        }
        Ok(Self(sdk::Spender::new(holders.0, code, network)?))
    }

    pub fn locks(&self) -> Vec<String> {
        self.0.locks().map(|it| to_hex(it.as_slice())).collect()
    }

    pub fn prepare(&self, tx: &str, cells: &Cells) -> Result<String> {
        Ok(to_text(self.0.prepare(&transaction(tx)?, &cells.0)?))
    }

    pub fn messages(&self, tx: &str, cells: &Cells) -> Result<Vec<String>> {
        let messages = self.0.messages(&transaction(tx)?, &cells.0)?;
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
            lock: to_hex(file.lock.as_slice()),
            required: file.config.required(),
            threshold: file.config.threshold(),
            keys: file.config.keys().iter().map(key_to_text).collect(),
        })
    }
}

type Parsed<T> = std::result::Result<T, Error>;

fn each<T>(texts: &[String], parse: fn(&str) -> Parsed<T>) -> Parsed<Vec<T>> {
    texts.iter().map(|text| parse(text)).collect()
}

pub(crate) fn public_keys(texts: &[String]) -> Parsed<Vec<PublicKey>> {
    each(texts, parse_public_key)
}

fn entity<T: Entity>(hex: &str) -> Parsed<T> {
    T::from_slice(&parse_hex(hex)?).map_err(|_| error!(Input, "a {} is malformed", T::NAME))
}

fn transaction(hex: &str) -> Parsed<TransactionView> {
    Ok(entity::<Transaction>(hex)?.into_view())
}

fn to_text(tx: TransactionView) -> String {
    to_hex(tx.data().as_slice())
}
