//! What keeps a rerun from paying twice, and two runs from picking the same cells.
//!
//! A payment is written down before it is sent, and struck out once its commit has been
//! reported. All attempts at one payment spend one cell, the anchor, so at most one commits.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use ckb_types::H256;
use ckb_types::core::TransactionView;
use serde::{Deserialize, Serialize};

use super::deployment::data_hash;
use super::records::folder;
use super::submit::Clock;
use super::{Checked, Wallet};
use crate::chain::{CellState, TxStatus};
use crate::error::{ensure, error};
use crate::files::{self, Format};
use crate::text::{out_point_to_text, parse_out_point};
use crate::{Error, ErrorKind, Result};

pub struct Journal {
    path: PathBuf,
    entry: Option<Entry>,
    /// Held until the run ends, so that a payer's runs take turns.
    _turn: File,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    anchor: String,
    attempts: Vec<H256>,
}

impl Format for Entry {
    const NAME: &'static str = "ckb-sphincs-pending";
}

impl Journal {
    /// `payment` is equal for two runs exactly if one repeats the other.
    pub fn open(
        home: &Path,
        wallet: &Wallet,
        payer: &[u8],
        payment: &str,
        mut on_wait: impl FnMut(),
    ) -> Result<Self> {
        let folder = folder(home, wallet.network(), "pending");
        std::fs::create_dir_all(&folder).map_err(|cause| files::io_error(&folder, cause))?;
        let turn_path = folder.join(format!("{}.lock", data_hash(payer)));
        let turn = File::create(&turn_path).map_err(|cause| files::io_error(&turn_path, cause))?;
        let mut clock = Clock::start(wallet.patience);
        loop {
            match turn.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(cause)) => return Err(files::io_error(&turn_path, cause)),
                Err(TryLockError::WouldBlock) => on_wait(),
            }
            ensure!(
                clock.tick(),
                Refused,
                "another run is still using this key: nothing was sent"
            );
        }
        let id = data_hash(&[payer, payment.as_bytes()].concat());
        let path = folder.join(format!("{id}.json"));
        let entry = path
            .exists()
            .then(|| files::load(&path, files::SMALL_FILE, Entry::from_text));
        Ok(Self {
            entry: entry.transpose()?,
            path,
            _turn: turn,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn has_attempts(&self) -> bool {
        self.entry.is_some()
    }

    /// The hash and block of an earlier attempt that commits. If none does, a new attempt is
    /// safe, as the wallet is given the anchor.
    pub fn settle(&self, wallet: &mut Wallet) -> Result<Option<(H256, u64)>> {
        let Some(entry) = &self.entry else {
            return Ok(None);
        };
        let anchor = parse_out_point(&entry.anchor)?;
        let attempts: Vec<_> = entry.attempts.iter().map(|it| format!("{it:#x}")).collect();
        let attempts = attempts.join(", ");
        let unknown = |cause: Error| {
            error!(
                Unsettled,
                "an earlier attempt at this payment, {attempts}, cannot be looked up ({cause}): \
                 try again"
            )
        };
        let mut clock = Clock::start(wallet.patience);
        loop {
            // Read first: an attempt that commits meanwhile is then still seen below.
            let state = wallet.state(&anchor).map_err(unknown)?;
            let mut is_pending = state == CellState::SpentInPool;
            for hash in &entry.attempts {
                match wallet.chain.status(&hash.into()).map_err(unknown)? {
                    TxStatus::Committed(block) => return Ok(Some((hash.clone(), block))),
                    status => is_pending |= status == TxStatus::Pending,
                }
            }
            if !is_pending {
                // Behind a balancer, one node can know of the spend and the next not of the
                // attempt that made it. So this does not show that another transaction did.
                ensure!(
                    state == CellState::Live,
                    Unsettled,
                    "cell {} of an earlier attempt at this payment is gone, and the node does not \
                     know the attempt: try again. If an explorer shows none of {attempts} as \
                     committed, delete {} to pay anew",
                    entry.anchor,
                    files::name(&self.path)
                );
                wallet.anchor = Some(anchor);
                return Ok(None);
            }
            ensure!(
                clock.tick(),
                Unsettled,
                "an earlier attempt at this payment, {attempts}, is not committed and still may \
                 be: try again"
            );
        }
    }

    /// Sends `checked`, having written it down first.
    pub fn submit(&mut self, wallet: &Wallet, checked: &Checked) -> Result<u64> {
        let has_rival = self.record(checked.transaction())?;
        wallet.submit(checked).or_else(|error| match error.kind() {
            // An earlier attempt can be the very reason for the refusal.
            _ if has_rival => Err(Error::new(ErrorKind::Unsettled, error.to_string())
                .about("an earlier attempt at this payment may still commit")),
            ErrorKind::Unsettled => Err(error),
            // It reached no pool, so there is nothing to settle.
            _ => self.close().and(Err(error)),
        })
    }

    /// Returns whether an earlier attempt spends one of the same cells.
    fn record(&mut self, tx: &TransactionView) -> Result<bool> {
        let inputs: Vec<_> = tx
            .input_pts_iter()
            .map(|it| out_point_to_text(&it))
            .collect();
        let earlier = self.entry.take().filter(|it| inputs.contains(&it.anchor));
        let has_rival = earlier.is_some();
        let entry = self.entry.insert(earlier.unwrap_or_else(|| Entry {
            anchor: inputs[0].clone(),
            attempts: Vec::new(),
        }));
        if !entry.attempts.contains(&tx.hash().into()) {
            entry.attempts.push(tx.hash().into());
        }
        files::replace(&self.path, &entry.to_text())?;
        Ok(has_rival)
    }

    /// To be called once the user has been told of the commit.
    pub fn close(&mut self) -> Result<()> {
        match self.entry.take() {
            Some(_) => std::fs::remove_file(&self.path).map_err(|e| files::io_error(&self.path, e)),
            None => Ok(()),
        }
    }
}
