//! Every method of `Wallet`, `Draft` and `Checked`.

use std::time::Duration;

use ckb_sphincs_tools::Result;
use ckb_sphincs_tools::chain::{Chain, EmbeddedChain};
use ckb_sphincs_tools::keyfile::SecpKey;
use ckb_sphincs_tools::lock::all_in_one::Config;
use ckb_sphincs_tools::tx::{Account, Cell, Draft, Owner};
use ckb_sphincs_tools::wallet::{Checked, Destination, LockCode, Sweep, Wallet};
use ckb_types::packed::{CellOutput, OutPoint, Script};
use ckb_types::prelude::*;

use crate::{CKB, is_value, key};

pub fn fund(chain: &EmbeddedChain, lock: &Script, capacity: u64) -> OutPoint {
    let output = CellOutput::new_builder()
        .lock(lock.clone())
        .capacity(capacity);
    chain.issue(output.build(), Default::default(), &[])
}

fn commit(wallet: &Wallet, draft: &Draft) -> Result<OutPoint> {
    let checked: Checked = wallet.check(draft)?;
    assert_eq!(
        checked.transaction().data().as_slice(),
        draft.finish()?.data().as_slice()
    );
    assert_eq!(checked.size(), draft.size());
    assert!(checked.cycles() > 1_000_000);
    let block: u64 = wallet.submit(&checked)?;
    assert_eq!(wallet.submit(&checked.clone())?, block);
    Ok(OutPoint::new(draft.unsigned().hash(), 0))
}

#[test]
fn funds_go_to_a_multisig_and_come_back() -> Result<()> {
    let (chain, secp_key) = (EmbeddedChain::default(), SecpKey::generate()?);
    let mut wallet = Wallet::new(&chain)?;
    (wallet.fees.exact, wallet.patience) = (Some(200_000), Duration::ZERO);
    assert_eq!(*wallet.network(), chain.info()?.network);
    let secp: Account = wallet.secp_account(secp_key.lock_arg())?;
    assert_eq!(*secp.owner(), Owner::Secp(secp_key.lock_arg()));
    is_value(&secp);
    fund(&chain, secp.lock(), 500_000 * CKB);

    let code = LockCode::embedded().last().unwrap();
    let mut draft = wallet.deploy(&secp, &code, false)?;
    draft.sign_secp(&secp_key)?;
    let deployment = code.deployed_at(commit(&wallet, &draft)?);
    wallet.add_deployment(deployment.clone())?;

    let keys = [1, 2].map(|seed| key("slh-dsa-sha2-128f", seed));
    let config = Config::new(
        0,
        2,
        keys.iter().map(|it| it.public_key().clone()).collect(),
    )?;
    let to: Destination = wallet.rehearse_shared(&config, &deployment)?;
    assert_ne!(wallet.rehearse(&keys[0], &deployment)?.lock(), to.lock());
    let Sweep {
        mut drafts, left, ..
    } = wallet.sweep(std::slice::from_ref(&secp), &to)?;
    assert_eq!((drafts.len(), left.len()), (1, 1));
    drafts[0].sign_secp(&secp_key)?;
    let cell = commit(&wallet, &drafts[0])?;

    let from = wallet.account(Owner::AllInOne(config), &deployment)?;
    let held: Vec<Cell> = wallet.holdings([from.lock()])?.spendable;
    let back = wallet.destination(secp.lock().clone(), false)?;
    let mut draft: Draft = wallet.convert(&cell, &from, &back, &[])?.clone();
    assert_eq!((draft.inputs(), draft.fee()), (&held[..], 200_000));
    draft.sign(&keys[0])?;
    assert!(draft.finish().is_err());
    draft.sign(&keys[1])?;
    commit(&wallet, &draft).map(drop)
}
