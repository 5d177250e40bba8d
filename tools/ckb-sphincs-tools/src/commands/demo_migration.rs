//! The demo's last steps: a small wallet of derived addresses and a DAO deposit is migrated.

use ckb_sphincs_core::text::to_hex;
use ckb_sphincs_core::{Result, random_bytes};
use ckb_sphincs_node::{EmbeddedChain, sample};
use ckb_sphincs_wallet::orders::{Migrate, Origin, Timing};
use ckb_sphincs_wallet::secp::{DEFAULT_GAP, SecpRoot};
use ckb_sphincs_wallet::{Destination, Wallet};

use super::demo::Log;

pub fn run(log: &mut Log, chain: &EmbeddedChain, wallet: &Wallet, to: Destination) -> Result<()> {
    let export = [to_hex(random_bytes(32)?), to_hex(random_bytes(32)?)];
    let root = SecpRoot::parse_hex(&export.join("\n"))?;
    sample::fund_wallet(chain, &root);
    chain.skip_epochs(170);

    let keys = wallet.funds().discover(&root, DEFAULT_GAP)?;
    let order = Migrate {
        from: Origin::from(&keys),
        to,
        dao: Some(Timing::NearCycleEnd),
        code_deps: Vec::new(),
        leave: Vec::new(),
    };
    let found = keys.lock_args().len();
    let title = format!("Migrate a wallet of {found} addresses, and request its DAO deposit");
    log.pay("migrate", &title, wallet, &order, &keys.signers())?;
    chain.skip_epochs(11);
    let title = "Once its cycle is over, claim the deposit straight into the SPHINCS+ lock";
    log.pay("migrate_claim", title, wallet, &order, &keys.signers())
        .map(drop)
}
