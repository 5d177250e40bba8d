//! Deploys the lock, converts a cell and pays from it, on the embedded chain.
//! With `RpcChain::new(url, timeout)` in its place, the same calls work on a node.

use ckb_sphincs_tools::chain::EmbeddedChain;
use ckb_sphincs_tools::keyfile::{Phrase, SecpKey};
use ckb_sphincs_tools::sphincs::ParamSet;
use ckb_sphincs_tools::tx::{Ckb, Draft, Owner};
use ckb_sphincs_tools::wallet::{LockCode, LockKind, Wallet};
use ckb_types::packed::{CellOutput, OutPoint};
use ckb_types::prelude::*;

pub(crate) fn main() -> Result<(), Box<dyn std::error::Error>> {
    let chain = EmbeddedChain::new();
    let mut wallet = Wallet::new(&chain)?;
    let secp_key = SecpKey::generate()?;
    let secp = wallet.secp_account(secp_key.lock_arg())?;
    let funds = CellOutput::new_builder().lock(secp.lock().clone());
    chain.issue(
        funds.capacity("500000".parse::<Ckb>()?.0).build(),
        Default::default(),
        &[],
    );

    let kind = LockKind::Single(ParamSet::DEFAULT);
    let code = LockCode::embedded()
        .find(|code| code.kind == kind)
        .ok_or("not embedded")?;
    let mut draft = wallet.deploy(&secp, &code, true)?;
    draft.sign_secp(&secp_key)?;
    let deployment = code.deployed_at(commit(&wallet, &draft)?);
    wallet.add_deployment(deployment.clone())?;

    // The rehearsal proves that this key can spend before any funds depend on it.
    let key = Phrase::generate(ParamSet::DEFAULT)?.derive(ParamSet::DEFAULT, 0)?;
    let own = wallet.rehearse(&key, &deployment)?;
    for mut draft in wallet.sweep(std::slice::from_ref(&secp), &own)?.drafts {
        draft.sign_secp(&secp_key)?;
        commit(&wallet, &draft)?;
    }

    let from = wallet.account(Owner::Single(key.public_key().clone()), &deployment)?;
    let to = wallet.destination(secp.lock().clone(), false)?;
    let mut draft = wallet.transfer(&[from], &to, "100.5".parse::<Ckb>()?.0)?;
    draft.sign(&key)?;
    commit(&wallet, &draft)?;
    Ok(())
}

/// Runs a signed draft locally, sends it, waits for its block, and returns its first output.
fn commit(wallet: &Wallet, draft: &Draft) -> ckb_sphincs_tools::Result<OutPoint> {
    let checked = wallet.check(draft)?;
    let block = wallet.submit(&checked)?;
    println!(
        "block {block}: fee {}, {} cycles",
        Ckb(draft.fee()),
        checked.cycles()
    );
    Ok(OutPoint::new(checked.transaction().hash(), 0))
}
