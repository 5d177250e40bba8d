//! The tokens that the old keys can mint. A token's args start with the hash of the lock that may,
//! and never change.

use std::collections::{BTreeMap, HashMap, HashSet};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::asset::token::{Standard, Token};
use ckb_sphincs_core::cell::Cell;
use ckb_types::bytes::Bytes;
use ckb_types::packed::Script;
use ckb_types::prelude::*;

use super::{Inventory, Migrate};
use crate::code::token_facts;
use crate::orders::Planner;

/// A token that an old address can go on minting.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mintable {
    /// The token. Its amount means nothing.
    pub token: Token,
    /// The address that can mint it.
    pub minter: String,
}

/// Looks at the old owner's tokens, and at the whole chain for their code and the standards'.
pub(super) fn find(
    order: &Migrate,
    inventory: &Inventory,
    planner: &Planner,
) -> Result<Vec<Mintable>> {
    let view = planner.view;
    let staying = inventory.left.iter().map(|(cell, _)| cell);
    let held = inventory.tokens.iter().chain(staying.clone());
    let mut tokens = Vec::from_iter(held.filter_map(|cell| Token::of(cell, &inventory.facts)));

    let mut locks = order.from.usual_locks();
    locks.extend(inventory.accounts.iter().map(|it| it.lock().clone()));
    locks.extend(staying.map(|cell| cell.output.lock()));
    locks.retain(|lock| *lock != order.to.lock);
    let by_hash = |lock: Script| (lock.calc_script_hash().raw_data(), lock);
    let locks: HashMap<Bytes, Script> = locks.into_iter().map(by_hash).collect();

    let with_args = |script: &Script, args: &Bytes| {
        let script = script.clone().as_builder();
        script.args(args.clone()).build()
    };
    let held_codes = tokens.iter().map(|it| with_args(&it.script, &Bytes::new()));
    let codes = HashSet::<Script>::from_iter(held_codes.chain(Standard::scripts()));
    let codes = Vec::from_iter(codes);
    let samples = view.chain.one_of_each_type(&codes)?;
    let in_use = codes.iter().zip(samples).filter(|it| it.1.is_some());
    let prefixes = in_use.flat_map(|(code, _)| locks.keys().map(|hash| with_args(code, hash)));
    let found = view.chain.one_of_each_type(&Vec::from_iter(prefixes))?;
    let found: Vec<Cell> = view.proven_cells(&Vec::from_iter(found.into_iter().flatten()))?;
    let facts = token_facts(view, &found)?;
    tokens.extend(found.iter().filter_map(|cell| Token::of(cell, &facts)));

    let mut mintable = BTreeMap::new();
    for token in tokens {
        let args = token.script.args().raw_data();
        if let Some(lock) = args.get(..32).and_then(|hash| locks.get(hash)) {
            let minter = view.network().address(lock)?;
            mintable.insert(token.type_hash(), Mintable { token, minter });
        }
    }
    Ok(mintable.into_values().collect())
}
