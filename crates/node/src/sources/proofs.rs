//! Proving a commit: the Merkle path to its header, and the work in that header.

use std::collections::{BTreeSet, HashMap};
use std::thread;

use ckb_pow::Pow;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_wallet::chain::Ledger;
use ckb_types::core::{BlockView, HeaderView};
use ckb_types::packed::Byte32;

use super::agreement::Round;
use super::asking::join;
use super::{AgreedChain, lock};

/// Past so many entries, what was proven is forgotten.
const MAX_KEPT: usize = 200_000;

/// A transaction, and the number of the block that the sources put it in.
pub(super) type Commit = (Byte32, u64);

#[derive(Default)]
pub(super) struct Proven {
    /// The latest header of each number that the sources have agreed on.
    headers: HashMap<u64, HeaderView>,
    blocks: HashMap<Byte32, u64>,
}

impl AgreedChain {
    /// The header, if its proof of work meets its own target. The target is part of what the
    /// header's hash covers, so sources that agree on the hash agree on the target.
    pub(super) fn with_work(&self, header: HeaderView) -> Result<HeaderView> {
        let pow = match self.network.get() {
            // The genesis block was not mined.
            _ if header.number() == 0 => Pow::Dummy,
            Some((network, _)) if *network == Network::MAINNET => Pow::Eaglesong,
            Some((network, _)) if *network == Network::TESTNET => Pow::EaglesongBlake2b,
            _ => Pow::Dummy,
        };
        ensure!(
            pow.engine().verify(&header.data()),
            Node,
            "its block {} lacks the proof of work",
            header.number()
        );
        Ok(header)
    }

    pub(super) fn note_headers(&self, headers: &[HeaderView]) {
        let known = &mut lock(&self.proven).headers;
        if known.len() > MAX_KEPT {
            known.clear();
        }
        known.extend(headers.iter().map(|it| (it.number(), it.clone())));
    }

    /// Proves those commits that have not been proven before.
    pub(super) fn prove_new(&self, mut commits: Vec<Commit>) -> Result<Round<()>> {
        let proven = lock(&self.proven);
        commits.retain(|(hash, block)| proven.blocks.get(hash) != Some(block));
        drop(proven);
        if let Round::Split(error) = self.prove(&commits)? {
            return Ok(Round::Split(error));
        }
        let known = &mut lock(&self.proven).blocks;
        if known.len() > MAX_KEPT {
            known.clear();
        }
        known.extend(commits);
        Ok(Round::Agreed(()))
    }

    /// The proof of each commit, from the first source that has a true one. A proof also fails if
    /// its block has just been undone, so it is worth another round.
    pub(super) fn prove(&self, commits: &[Commit]) -> Result<Round<Vec<Inclusion>>> {
        let mut proofs = vec![None; commits.len()];
        for source in self.in_turn() {
            let open = Vec::from_iter((0..commits.len()).filter(|at| proofs[*at].is_none()));
            if open.is_empty() {
                break;
            }
            let hashes = Vec::from_iter(open.iter().map(|at| commits[*at].0.clone()));
            let (paths, headers) = thread::scope(|scope| {
                let paths = scope.spawn(|| source.chain.merkle_paths(&hashes));
                let headers = self.headers_of(commits);
                (join(paths), headers)
            });
            let headers = headers?;
            for (at, path) in open.into_iter().zip(paths.unwrap_or_default()) {
                let (hash, block) = &commits[at];
                let proof = path.map(|it| it.between(hash.clone(), headers[block].clone()));
                proofs[at] = proof.filter(Inclusion::is_proof);
            }
        }
        let Some(at) = proofs.iter().position(Option::is_none) else {
            return Ok(Round::Agreed(proofs.into_iter().flatten().collect()));
        };
        lock(&self.proven).headers.clear();
        let (hash, block) = &commits[at];
        Ok(Round::Split(error!(
            Node,
            "the sources put transaction {hash:#x} in block {block}, and none of them proves it"
        )))
    }

    /// The blocks from number `first` to the header `last`, from the first source whose blocks
    /// lead there.
    pub(super) fn blocks_up_to(&self, first: u64, last: &HeaderView) -> Result<Vec<BlockView>> {
        let numbers = first..last.number().saturating_add(1);
        let mut failures = Vec::new();
        for source in self.in_turn() {
            let failure = match source.chain.blocks(numbers.clone()) {
                Ok(blocks) if lead_to(&blocks, last) => return Ok(blocks),
                Ok(_) => error!(Node, "its blocks are not those of the agreed chain"),
                Err(failure) => failure,
            };
            failures.push(source.blame(failure).to_string());
        }
        Err(error!(Node, "{}", failures.join("; ")))
    }

    fn headers_of(&self, commits: &[Commit]) -> Result<HashMap<u64, HeaderView>> {
        let mut headers = HashMap::new();
        let mut missing = BTreeSet::new();
        for (_, block) in commits {
            match lock(&self.proven).headers.get(block) {
                Some(header) => _ = headers.insert(*block, header.clone()),
                None => _ = missing.insert(*block),
            }
        }
        let fetched = self.headers(&Vec::from_iter(missing))?;
        headers.extend(fetched.into_iter().map(|it| (it.number(), it)));
        Ok(headers)
    }
}

/// Whether a block has the transactions that its header names.
pub(super) fn is_whole(block: &BlockView) -> bool {
    block.calc_transactions_root() == block.transactions_root()
}

/// Whether these are whole blocks, each the parent of the next, and end with `last`.
pub(crate) fn lead_to(blocks: &[BlockView], last: &HeaderView) -> bool {
    let are_linked = |pair: &[BlockView]| pair[0].hash() == pair[1].parent_hash();
    blocks.last().map(BlockView::hash) == Some(last.hash())
        && blocks.windows(2).all(are_linked)
        && blocks.iter().all(is_whole)
}
