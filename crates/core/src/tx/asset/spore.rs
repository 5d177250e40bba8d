//! The co-build witness without which a Spore or a cluster of version 2 does not move.
//!
//! It repeats what the transaction does to each of them, so it follows from the cells. It comes
//! after the inputs' witnesses, where every lock signs it.

use ckb_types::bytes::Bytes;
use ckb_types::packed::{self, CellOutput, Script};
use ckb_types::prelude::*;
use ckb_types::{H256, h256};

use crate::cell::Cell;

/// The tags of molecule unions: two of `SporeAction`, one of `Address` and one of `WitnessLayout`.
const TRANSFER_SPORE: u32 = 1;
const TRANSFER_CLUSTER: u32 = 4;
const SCRIPT: u32 = 0;
const SIGHASH_ALL: u32 = 0xff00_0001;

/// Spore and cluster on mainnet, both on testnet, and the Spore of `.bit` names on mainnet.
const ACTIONS: [(H256, u32); 5] = [
    (
        h256!("0x4a4dce1df3dffff7f8b2cd7dff7303df3b6150c9788cb75dcf6747247132b9f5"),
        TRANSFER_SPORE,
    ),
    (
        h256!("0x7366a61534fa7c7e6225ecc0d828ea3b5366adec2b58206f2ee84995fe030075"),
        TRANSFER_CLUSTER,
    ),
    (
        h256!("0x685a60219309029d01310311dba953d67029170ca4848a4ff638e57002130a0d"),
        TRANSFER_SPORE,
    ),
    (
        h256!("0xbbe768b519d8ea7b96d58f1182eb7e6ef96c541fbd9526975077ee09f049058"),
        TRANSFER_CLUSTER,
    ),
    (
        h256!("0xcfba73b58b6f30e70caed8a999748781b164ef9a1e218424a6fb55ebf641cb33"),
        TRANSFER_SPORE,
    ),
];

/// The witness for a transaction with these cells, if it moves any Spore or cluster.
pub fn witness(inputs: &[Cell], outputs: &[CellOutput]) -> Option<Bytes> {
    let actions = inputs.iter().filter_map(|cell| action(cell, outputs));
    let actions: Vec<Vec<u8>> = actions.collect();
    if actions.is_empty() {
        return None;
    }
    let seal = bytes(&[]);
    let message = table(&[table(&actions)]);
    Some(union(SIGHASH_ALL, &table(&[seal, message])).into())
}

fn action(input: &Cell, outputs: &[CellOutput]) -> Option<Vec<u8>> {
    let script = input.output.type_().to_opt()?;
    let code_hash = H256::from(script.code_hash());
    let (_, tag) = ACTIONS.iter().find(|(hash, _)| *hash == code_hash)?;
    let id = script.args().raw_data().get(..32)?.to_vec();
    let is_heir = |output: &&CellOutput| output.type_() == input.output.type_();
    let heir = outputs.iter().find(is_heir)?;
    let address = |lock: Script| union(SCRIPT, lock.as_slice());
    let transfer = table(&[id, address(input.output.lock()), address(heir.lock())]);
    // It names a description for wallets to show, and no script reads it.
    let script_info_hash = vec![0; 32];
    let script_hash = script.calc_script_hash().as_slice().to_vec();
    let data = bytes(&union(*tag, &transfer));
    Some(table(&[script_info_hash, script_hash, data]))
}

fn bytes(content: &[u8]) -> Vec<u8> {
    packed::Bytes::from(content).as_slice().to_vec()
}

fn union(tag: u32, item: &[u8]) -> Vec<u8> {
    [&tag.to_le_bytes(), item].concat()
}

/// A table, or a vector of tables: the whole length, each item's offset, and the items.
fn table(items: &[Vec<u8>]) -> Vec<u8> {
    let mut end = 4 * (1 + items.len());
    let mut offsets = Vec::new();
    for item in items {
        offsets.extend((end as u32).to_le_bytes());
        end += item.len();
    }
    [&(end as u32).to_le_bytes(), &offsets[..], &items.concat()].concat()
}
