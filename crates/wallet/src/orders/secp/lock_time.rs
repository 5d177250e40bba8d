//! Payments with a lock time: cells under the multisig of one key, with a `since` after its hash.

use ckb_sphincs_core::asset::{Asset, Facts};
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::owner::SecpTerms;
use ckb_sphincs_core::since::Since;
use ckb_sphincs_core::system::secp_lock;
use ckb_types::bytes::Bytes;
use ckb_types::core::EpochNumberWithFraction;
use ckb_types::packed::Script;
use ckb_types::prelude::*;

use super::{Opener, on_terms};
use crate::funds::{Family, Reason, one_of_one};

/// How `key` opens `lock`, whose args start with the hash of its multisig.
pub(super) fn opener(key: [u8; 20], lock: &Script) -> Opener {
    let args = lock.args().raw_data();
    let (hash, rest) = args.split_at(20);
    let since = match rest.try_into() {
        Ok(bytes) => Since(u64::from_le_bytes(bytes)).first_valid(),
        Err(_) => rest.is_empty().then_some(Since(0)),
    };
    let since = since.ok_or(Reason::BadArgs)?;
    // The node wants a lock of the same size. The request itself has waited for the lock time.
    let lock_after_request = if rest.is_empty() {
        secp_lock(key)
    } else if since.as_epoch().is_some() {
        lock.clone()
    } else {
        let open = Since::at_epoch(EpochNumberWithFraction::new(0, 0, 1));
        let args = Bytes::from([hash, &open.0.to_le_bytes()].concat());
        lock.clone().as_builder().args(args).build()
    };
    on_terms(SecpTerms {
        key,
        lock: lock.clone(),
        preamble: one_of_one(key),
        since,
        lock_after_request,
        refund_to: None,
    })
}

/// Whether a cell in the DAO can ever be claimed, which takes an epoch as its input's `since`.
pub(super) fn can_leave_dao(cell: &Cell, family: Option<Family>, terms: &SecpTerms) -> bool {
    match family {
        // No lock with args of a cheque's size could take the request.
        Some(Family::Cheque) => false,
        _ if Asset::of(cell, &Facts::default()) == Asset::Deposit => true,
        // With no lock time in its args, the first version still insists on a block number.
        Some(Family::MultisigV2) if terms.lock.args().len() == 20 => true,
        _ => terms.since.as_epoch().is_some(),
    }
}
