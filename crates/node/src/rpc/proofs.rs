//! Reading the Merkle paths of many transactions at once.

use ckb_jsonrpc_types::TransactionProof;
use ckb_sphincs_core::Result;
use ckb_sphincs_core::asset::Inclusion;
use ckb_types::H256;
use ckb_types::core::HeaderView;
use ckb_types::packed::Byte32;

use super::RpcChain;
use super::endpoint::Outcome;

/// What a node says leads from a transaction to its block's header.
pub(crate) struct MerklePath(pub(super) TransactionProof);

impl MerklePath {
    /// The claim that it leads from this transaction to this header, which is yet to be checked.
    pub fn between(self, tx_hash: Byte32, header: HeaderView) -> Inclusion {
        let TransactionProof {
            witnesses_root,
            proof,
            ..
        } = self.0;
        Inclusion {
            tx_hash,
            header,
            witnesses_root: witnesses_root.into(),
            index: proof.indices.first().map_or(0, |it| it.value()),
            lemmas: proof.lemmas.into_iter().map(Into::into).collect(),
        }
    }
}

impl RpcChain {
    /// The path of each transaction, in order, if the node gives one.
    pub(crate) fn merkle_paths(&self, hashes: &[Byte32]) -> Result<Vec<Option<MerklePath>>> {
        let mut paths = Vec::new();
        let params = |hash: &Byte32| [[H256::from(hash)]];
        let take = |_: &Byte32, outcome: Outcome<TransactionProof>| {
            paths.push(match outcome {
                Outcome::Done(proof) => Some(MerklePath(proof)),
                _ => None,
            });
            Ok(())
        };
        self.node
            .each_outcome("get_transaction_proof", hashes, params, take)?;
        Ok(paths)
    }
}
