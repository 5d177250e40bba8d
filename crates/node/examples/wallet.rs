//! Deploys the lock, moves a secp256k1 key's funds under it and pays from there. The program then
//! "crashes" in the middle of a payment and runs it again, and the payee is paid once.
//!
//! This uses the embedded chain. On a node, `ckb_sphincs_node::open(url, timeout, home)` gives the
//! wallet, and the rest stays the same.

use std::sync::Arc;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::cell::{plain_output, total};
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_core::system::secp_lock;
use ckb_sphincs_node::{EmbeddedChain, Home, SystemClock};
use ckb_sphincs_wallet::orders::{Deploy, Keeper, Order, Sweep, Transfer};
use ckb_sphincs_wallet::secp::SecpKey;
use ckb_sphincs_wallet::{Holder, KindHint, LockChoice, Wallet};
use ckb_types::H256;
use ckb_types::packed::OutPoint;

pub(crate) fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let chain = Arc::new(EmbeddedChain::new());
    let home = tempfile::tempdir()?;
    let open = || Wallet::new(chain.clone(), Home::new(home.path()), SystemClock::new());
    let mut wallet = open()?;
    let old_key = SecpKey::generate()?;
    let funds = plain_output(&secp_lock(old_key.lock_arg()), "500000".parse::<Ckb>()?.0);
    chain.issue(funds, Default::default(), &[]);

    let deploy = Deploy {
        payer: wallet.secp_sources(&[old_key.lock_arg()])?,
        unused: None,
        code: KindHint::default().code(None)?,
        keeper: Keeper::Nobody,
        again: false,
    };
    let code_cell = OutPoint::new(carry_out(&wallet, &deploy, &old_key)?.into(), 0);
    wallet.add_deployment(deploy.code.deployed_at(code_cell))?;

    // The rehearsal proves that the new key can spend before any funds depend on it.
    let key = Phrase::generate(ParamSet::DEFAULT)?.derive(ParamSet::DEFAULT, 0)?;
    let holder = Holder::Key(key.public_key().clone());
    let any_lock = LockChoice::default();
    let sweep = Sweep {
        from: deploy.payer,
        to: wallet.rehearse(&key, &wallet.target(&holder, &any_lock)?)?,
    };
    carry_out(&wallet, &sweep, &old_key)?;

    let payee = secp_lock([7; 20]);
    let transfer = Transfer {
        from: wallet.sources(&holder, &any_lock)?,
        to: wallet.recipient(&wallet.network().address(&payee)?, false)?,
        amount: "100.5".parse::<Ckb>()?.0,
    };
    // The crash: the transaction is sent, and nobody waits to hear what became of it.
    drop(wallet.begin(&transfer)?.sign(&key)?.check()?.send()?);

    // The journal in the home folder lets the next run find that transaction.
    let wallet = open()?;
    carry_out(&wallet, &transfer, &key)?;
    let paid = total(&wallet.holdings([&payee])?.spendable);
    assert_eq!(paid, transfer.amount);
    println!("The payee has {}.", Ckb(paid));
    Ok(())
}

/// Takes an order through every state of its payment, and returns its last transaction's hash.
fn carry_out(wallet: &Wallet, order: &dyn Order, key: &dyn Signer) -> Result<H256> {
    let checked = wallet.begin(order)?.sign(key)?.check()?;
    // A real wallet asks its user here.
    checked.reviews().for_each(|review| print!("{review}"));
    let settled = checked.send()?.wait()?;
    let mut last = H256::default();
    for receipt in settled.receipts() {
        let by = if receipt.review.is_some() {
            "this"
        } else {
            "an earlier"
        };
        println!("Committed in block {}, sent by {by} run.\n", receipt.block);
        last = receipt.tx_hash.clone();
    }
    // Only now, with the result reported, does the same order become a new payment.
    settled.close()?;
    Ok(last)
}
