//! What the signing checks are told, and what they answer.

use ckb_sphincs_core::amount::parse_shannons;
use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::text::parse_hex_array;
use ckb_sphincs_core::{error, sdk};
use ckb_types::H256;
use ckb_types::packed::Header;
use ckb_types::prelude::*;
use wasm_bindgen::prelude::*;

use crate::molecule::{cell, each, entity};
use crate::spender::Cells;
use crate::{Result, whole_number};

#[wasm_bindgen]
#[derive(Default)]
pub struct Intent(pub(crate) sdk::Intent);

#[wasm_bindgen]
impl Intent {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[wasm_bindgen(js_name = maxFee)]
    pub fn max_fee(&mut self, fee: &str) -> Result<()> {
        self.0.max_fee = parse_shannons(fee).map_err(|cause| cause.about("maxFee"))?;
        Ok(())
    }

    pub fn burn(&mut self, type_hash: &str, amount: &str) -> Result<()> {
        let type_hash = parse_hex_array(type_hash).map_err(|it| it.about("a type hash in burn"))?;
        let malformed = |_| error!(Input, "an amount in burn is a whole number of base units");
        let amount = amount.trim().parse().map_err(malformed)?;
        self.0.burn.insert(H256(type_hash), amount);
        Ok(())
    }

    pub fn unspendable(&mut self, output: f64) -> Result<()> {
        let output = whole_number("an output's index", output)?;
        self.0.unspendable.push(output as usize);
        Ok(())
    }

    pub fn delegated(&mut self, out_point: &str) -> Result<()> {
        self.0.delegated.push(entity(out_point)?);
        Ok(())
    }
}

#[wasm_bindgen(getter_with_clone)]
pub struct Wanted {
    pub parents: Vec<String>,
    pub headers: Vec<String>,
    pub proofs: Vec<String>,
    pub code: Vec<String>,
}

#[wasm_bindgen]
pub struct Evidence(pub(crate) sdk::Evidence);

#[wasm_bindgen]
impl Evidence {
    #[wasm_bindgen(constructor)]
    pub fn new(cells: &Cells) -> Self {
        Self(sdk::Evidence::new(cells.0.clone()))
    }

    #[wasm_bindgen(js_name = addParent)]
    pub fn add_parent(&mut self, raw: &str) -> Result<()> {
        self.0.add_parent(entity(raw)?);
        Ok(())
    }

    #[wasm_bindgen(js_name = addHeader)]
    pub fn add_header(&mut self, header: &str) -> Result<()> {
        self.0.add_header(entity(header)?);
        Ok(())
    }

    #[wasm_bindgen(js_name = addProof)]
    pub fn add_proof(
        &mut self,
        tx_hash: &str,
        header: &str,
        witnesses_root: &str,
        index: u32,
        lemmas: Vec<String>,
    ) -> Result<()> {
        Ok(self.0.add_proof(Inclusion {
            tx_hash: entity(tx_hash)?,
            header: entity::<Header>(header)?.into_view(),
            witnesses_root: entity(witnesses_root)?,
            index,
            lemmas: each(&lemmas, entity)?,
        })?)
    }

    #[wasm_bindgen(js_name = addCode)]
    pub fn add_code(&mut self, out_point: &str, output: &str, data: &str) -> Result<()> {
        self.0.add_code(&cell(out_point, output, data)?);
        Ok(())
    }
}

#[wasm_bindgen(getter_with_clone)]
pub struct Review {
    pub json: String,
    pub text: String,
}
