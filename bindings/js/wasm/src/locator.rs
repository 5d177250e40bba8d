//! Which lock a signer has, and where its code is.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::provenance::Keeping;
use ckb_sphincs_core::sdk::{self, Code, parse_network};
use ckb_sphincs_core::text::parse_hex_array;
use ckb_types::H256;
use ckb_types::packed::CellDep;
use wasm_bindgen::prelude::*;

use crate::index::Index;
use crate::molecule::{each, entity, hex_of, transaction};
use crate::spender::{KeyHolders, Spender};
use crate::{Failure, Result};

#[wasm_bindgen]
pub struct Locator {
    locator: sdk::Locator,
    /// Where the caller has named both the code and its cell, and so can sign with no node.
    given: Option<(sdk::Spender, CellDep)>,
}

#[wasm_bindgen]
impl Locator {
    pub fn released(holders: Vec<KeyHolders>, dep: Option<String>) -> Result<Locator> {
        let holders = Vec::from_iter(holders.into_iter().map(|it| it.0));
        Ok(Self {
            locator: sdk::Locator::released(&holders, dep_of(dep)?)?,
            given: None,
        })
    }

    pub fn under(
        holders: KeyHolders,
        network: &str,
        code_hash: &str,
        hash_type: &str,
        dep: Option<String>,
        trusted: bool,
    ) -> Result<Locator> {
        let code = Code::parse(code_hash, hash_type, CellDep::default())?;
        named(
            holders,
            parse_network(network)?,
            code,
            dep_of(dep)?,
            trusted,
        )
    }

    pub fn nervos(
        holders: KeyHolders,
        network: &str,
        dep: Option<String>,
        trusted: bool,
    ) -> Result<Locator> {
        let network = parse_network(network)?;
        let code = Code::nervos(&network)?;
        let dep = dep_of(dep)?.unwrap_or(code.dep.clone());
        named(holders, network, code, Some(dep), trusted)
    }

    #[wasm_bindgen(js_name = givenSpender)]
    pub fn given_spender(&self) -> Option<Spender> {
        Some(Spender(self.given.as_ref()?.0.clone(), None))
    }

    #[wasm_bindgen(js_name = givenDep)]
    pub fn given_dep(&self) -> Option<String> {
        Some(hex_of(&self.given.as_ref()?.1))
    }

    pub fn locks(&self, genesis: &str) -> Result<Vec<String>> {
        let locks = self.locator.locks(&network_of(genesis)?)?;
        Ok(locks.iter().map(hex_of).collect())
    }

    pub async fn locate(
        &self,
        index: Index,
        genesis: String,
        funded: Vec<String>,
    ) -> Result<Vec<Located>> {
        let network = network_of(&genesis)?;
        let funded = each(&funded, entity)?;
        let located = self.locator.locate(&index, &network, &funded).await?;
        Ok(located.into_iter().map(Located).collect())
    }
}

fn named(
    KeyHolders(holders): KeyHolders,
    network: Network,
    mut code: Code,
    dep: Option<CellDep>,
    trusted: bool,
) -> Result<Locator> {
    code.dep = dep.clone().unwrap_or_default();
    code.trusted = trusted;
    let spender = sdk::Spender::new(holders.clone(), code.clone(), network)?;
    Ok(Locator {
        locator: sdk::Locator::named(holders, code, dep.clone()),
        given: dep.map(|dep| (spender, dep)),
    })
}

#[wasm_bindgen]
pub struct Located(sdk::Located);

#[wasm_bindgen]
impl Located {
    pub fn spender(&self) -> Spender {
        Spender(self.0.spender.clone(), Some(self.0.clone()))
    }

    #[wasm_bindgen(js_name = spenderFor)]
    pub async fn spender_for(&self, index: Index, tx: String) -> Result<Spender> {
        let spender = self.0.spender_for(&index, &transaction(&tx)?).await?;
        Ok(Spender(spender, None))
    }

    pub fn dep(&self) -> String {
        hex_of(&self.0.dep)
    }

    #[wasm_bindgen(js_name = isPermanent)]
    pub fn is_permanent(&self) -> bool {
        matches!(self.0.keeping, Keeping::Permanent(_))
    }

    #[wasm_bindgen(js_name = isFunded)]
    pub fn is_funded(&self) -> bool {
        self.0.is_funded
    }

    pub fn fault(&self) -> Option<Failure> {
        self.0.fault.clone().map(Into::into)
    }
}

#[wasm_bindgen(js_name = readPayee)]
pub async fn read_payee(index: Index, genesis: String, address: String) -> Result<String> {
    let lock = sdk::read_payee(&index, &network_of(&genesis)?, &address).await?;
    Ok(hex_of(&lock))
}

#[wasm_bindgen(js_name = isMainnet)]
pub fn is_mainnet(genesis: &str) -> Result<bool> {
    Ok(network_of(genesis)? == Network::MAINNET)
}

fn network_of(genesis: &str) -> Result<Network> {
    Ok(Network(H256(parse_hex_array(genesis)?)))
}

fn dep_of(dep: Option<String>) -> Result<Option<CellDep>> {
    Ok(dep.as_deref().map(entity).transpose()?)
}
