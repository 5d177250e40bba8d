//! What the sources agree is committed.

use std::ops::Range;

use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_wallet::chain::{ChainInfo, Ledger, Mention, SyncState, TxStatus};
use ckb_types::core::{BlockView, HeaderView, TransactionView};
use ckb_types::packed::{Byte32, CellDep, OutPoint};

use super::agreement::{Round, Wording, disagreement, equal, header_words};
use super::asking::{Answer, Source, Tally};
use super::listing::cell_words;
use super::proofs::is_whole;
use super::{AgreedChain, QUORUM};
use crate::RpcChain;

/// Current sources are within an hour of each other, which is fewer blocks than this.
const MATURITY_SPREAD: u64 = 1000;

// A default method would answer without asking the sources.
#[deny(clippy::missing_trait_methods)]
impl Ledger for AgreedChain {
    fn info(&self) -> Result<ChainInfo> {
        self.settle(|_| Ok(merged_info(&self.gather(|source| self.admit(source))?)))
    }

    /// Fails unless two sources are current, so the answer is never a stale one.
    fn sync_state(&self) -> Result<Option<SyncState>> {
        let states = self.gather(|source| self.admitted(source, Source::current_state))?;
        let states = states.into_iter().filter_map(|it| it.value);
        Ok(states.min_by_key(|it| it.tip_block))
    }

    fn secp_dep(&self) -> Result<CellDep> {
        self.same(RpcChain::secp_dep, dep_words)
    }

    fn dao_dep(&self) -> Result<CellDep> {
        self.same(RpcChain::dao_dep, dep_words)
    }

    fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>> {
        let words = |cell: &Option<Cell>| cell_words(out_point, cell.as_ref());
        self.same(|chain| chain.live_cell(out_point), words)
    }

    /// Its hash proves a transaction, so it comes from one source. Its absence takes them all.
    fn transactions(&self, hashes: &[Byte32]) -> Result<Vec<Option<TransactionView>>> {
        let mut found = vec![None; hashes.len()];
        let mut tally = Tally::default();
        for source in self.in_turn() {
            let open = Vec::from_iter((0..hashes.len()).filter(|at| found[*at].is_none()));
            if open.is_empty() || (source.is_resting() && tally.answers.len() >= QUORUM) {
                break;
            }
            let wanted = Vec::from_iter(open.iter().map(|at| hashes[*at].clone()));
            let given = self.admitted(source, |it| it.chain.transactions(&wanted));
            let taken = given.map(|given| {
                for (at, tx) in open.into_iter().zip(given) {
                    found[at] = tx.filter(|tx| tx.hash() == hashes[at]);
                }
            });
            tally.add(source, taken)?;
        }
        if found.iter().any(Option::is_none) {
            tally.ensure_quorum()?;
        }
        self.warn_of_failures(&tally);
        Ok(found)
    }

    fn tip(&self) -> Result<HeaderView> {
        self.common_tip()
    }

    fn headers(&self, numbers: &[u64]) -> Result<Vec<HeaderView>> {
        let question = |chain: &RpcChain, numbers: &[u64], _| {
            let headers = chain.headers(numbers)?.into_iter();
            headers.map(|it| self.with_work(it)).collect()
        };
        let headers = self.each(numbers, question, equal, |_, it| header_words(it))?;
        self.note_headers(&headers);
        Ok(headers)
    }

    /// The sources agree on the last header, and its chain of parents proves the rest.
    fn blocks(&self, numbers: Range<u64>) -> Result<Vec<BlockView>> {
        let Some(last) = numbers.clone().next_back() else {
            return Ok(Vec::new());
        };
        self.settle(|_| {
            let last = self.headers(&[last])?.remove(0);
            let blocks = self.blocks_up_to(numbers.start, &last);
            Ok(blocks.map_or_else(Round::Split, Round::Agreed))
        })
    }

    fn undone_block(&self, hash: &Byte32) -> Result<Option<BlockView>> {
        let sources = self.in_turn().into_iter();
        let mut offers = sources.filter_map(|it| it.chain.undone_block(hash).ok()?);
        Ok(offers.find(|it| it.hash() == *hash && is_whole(it)))
    }

    fn inclusion(&self, tx_hash: &Byte32) -> Result<Inclusion> {
        let mut proofs = self.settle(|_| {
            let statuses = self.unproven_statuses(std::slice::from_ref(tx_hash))?;
            let TxStatus::Committed(block) = statuses[0] else {
                return Err(error!(Node, "transaction {tx_hash:#x} is in no block"));
            };
            // The header that is on record may be that of a fork which had the transaction too.
            self.headers(&[block])?;
            self.prove(&[(tx_hash.clone(), block)])
        })?;
        Ok(proofs.remove(0))
    }

    fn confirm(&self, mentions: &[Mention]) -> Result<()> {
        let commits = || mentions.iter().map(|it| (it.tx_hash.clone(), it.block));
        self.settle(|_| self.prove_new(commits().collect()))
    }
}

fn dep_words(dep: &CellDep) -> Wording {
    let cell = out_point_to_text(&dep.out_point());
    ("a system script".into(), format!("it is in cell {cell}"))
}

/// Each node sets its own limits. No single source can raise the fee, or lower a limit.
fn merged_info(answers: &[Answer<ChainInfo>]) -> Round<ChainInfo> {
    let differ = |a: &ChainInfo, b: &ChainInfo| {
        a.last_mature_block.abs_diff(b.last_mature_block) > MATURITY_SPREAD
    };
    let mut merged = answers[0].value.clone();
    let usual_rate = ChainInfo::new(merged.network.clone()).min_fee_rate;
    for Answer { value: info, .. } in answers {
        if differ(&merged, info) {
            return Round::Split(disagreement(answers, differ, |it| {
                let claim = format!("those up to block {} are", it.last_mature_block);
                ("which mining rewards are mature".into(), claim)
            }));
        }
        let mut rates = [merged.min_fee_rate, info.min_fee_rate, usual_rate];
        rates.sort_unstable();
        merged.min_fee_rate = rates[1];
        merged.max_tx_size = merged.max_tx_size.max(info.max_tx_size);
        merged.max_cycles = merged.max_cycles.max(info.max_cycles);
        merged.last_mature_block = merged.last_mature_block.min(info.last_mature_block);
    }
    Round::Agreed(merged)
}
