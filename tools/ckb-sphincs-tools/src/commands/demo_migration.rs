//! The demo's last steps: a small wallet of derived addresses and a DAO deposit is migrated.

use ckb_sphincs_core::amount::SHANNONS_PER_CKB;
use ckb_sphincs_core::asset::dao;
use ckb_sphincs_core::cell::plain_output;
use ckb_sphincs_core::system::secp_lock;
use ckb_sphincs_core::text::to_hex;
use ckb_sphincs_core::{Result, random_bytes};
use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_wallet::orders::{Migrate, Origin, Timing};
use ckb_sphincs_wallet::secp::{DEFAULT_GAP, SecpRoot};
use ckb_sphincs_wallet::{Destination, Wallet};
use ckb_types::bytes::Bytes;

use super::demo::Log;

/// The branch, index and CKB of each plain cell.
const CELLS: [(u32, usize, u64); 3] = [(0, 0, 61), (0, 17, 2500), (1, 4, 439)];
const DEPOSIT: u64 = 10_000 * SHANNONS_PER_CKB;

pub fn run(log: &mut Log, chain: &EmbeddedChain, wallet: &Wallet, to: Destination) -> Result<()> {
    let export = [to_hex(random_bytes(32)?), to_hex(random_bytes(32)?)];
    let root = SecpRoot::parse_hex(&export.join("\n"))?;
    for (branch, index, ckb) in CELLS {
        let key = root
            .branch(branch)
            .nth(index)
            .expect("the root has a chain code");
        let output = plain_output(&secp_lock(key.lock_arg()), ckb * SHANNONS_PER_CKB);
        chain.issue(output, Bytes::new(), &[]);
    }
    let (output, data) = dao::deposit(&secp_lock(root.master().lock_arg()), DEPOSIT);
    chain.issue(output, data, &[]);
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
