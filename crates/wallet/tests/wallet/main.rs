//! The wallet crate on the embedded chain, as a wallet's author uses it.

mod building;
mod dao;
mod delegate_lock;
mod delegated;
mod edited_files;
mod funds;
mod gifts;
mod handover;
mod history;
mod labels;
mod large_pool;
mod lists;
mod migration;
mod open_files;
mod paying_once;
mod payouts;
mod plans;
mod releases;
mod reserve;
mod rules;
mod secp_locks;
mod secp_phrases;
mod secp_wallets;
mod sharing;
mod symbols;
mod tokens;
mod top_ups;
mod vaults;
mod whole_cells;

use std::sync::Arc;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::{Cell, Output};
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_testkit::assets::{code, sdk_binary};
use ckb_sphincs_testkit::*;
use ckb_sphincs_wallet::orders::Order;
use ckb_sphincs_wallet::{Destination, Holder, LockChoice, LockCode, Sources, Wallet};
use ckb_types::packed::{OutPoint, Script};

use self::plans::Plans;

/// A chain with a lock deployed, and a key for it.
struct Lab {
    chain: Arc<EmbeddedChain>,
    wallet: Wallet<'static>,
    key: SecretKey,
    lock: Script,
}

impl Lab {
    fn new() -> Self {
        Self::with("sphincs-shake-128f-simple", SINGLE)
    }

    fn with(set: &str, kind: LockKind) -> Self {
        let chain = Arc::new(EmbeddedChain::new());
        let mut lab = Self {
            wallet: memory_wallet(chain.clone()),
            key: key(set, 1),
            lock: Script::default(),
            chain,
        };
        let deployment = lab.deploy(&embedded(kind));
        lab.lock = deployment.lock(&lab.holder().owners(&deployment)[0]);
        lab
    }

    fn deploy(&mut self, lock: &LockCode) -> Deployment {
        let deployment = lock.deployed_at(self.issue(code(lock.binary.clone(), None)));
        self.wallet.registry_mut().insert(deployment.clone());
        deployment
    }

    fn issue(&self, (output, data): Output) -> OutPoint {
        self.chain.issue(output, data, &[])
    }

    /// A cell whose transaction had to run the code in `code_cell`.
    fn issue_with(&self, (output, data): Output, code_cell: &OutPoint) -> OutPoint {
        self.chain.issue(output, data, &[dep(code_cell)])
    }

    /// A token that names the real sUDT by its data hash, and that code's cell.
    fn sudt(&self, owner: u8) -> (Script, OutPoint) {
        let binary = sdk_binary("simple_udt");
        (
            script_of(&binary, &[owner; 32]),
            self.issue(code(binary, None)),
        )
    }

    /// Issues base units of a token to the key, and names it on the chain.
    fn named_token(&self, owner: u8, symbol: &str, decimals: u8, units: u128) -> Script {
        let (script, code_cell) = self.sudt(owner);
        let cells = [
            assets::token(&self.lock, &script, units, b""),
            assets::unique_cell(symbol, decimals),
        ];
        self.insert(&secp_lock(&[owner; 20]), &code_cell, &cells);
        script
    }

    /// Commits a transaction that makes `cells` from a cell under `from`.
    fn insert(&self, from: &Script, code_cell: &OutPoint, cells: &[Output]) {
        let input = self.issue(assets::plain(from, 10_000));
        self.chain
            .insert(&assets::issuance(&input, code_cell, cells));
    }

    /// The same by a type hash, which nobody can know in advance.
    fn sudt_by_type(&self) -> (Script, OutPoint) {
        let name = script_of(b"any", &[]);
        let token = script(
            name.calc_script_hash(),
            ckb_types::core::ScriptHashType::Type,
            &[9; 32],
        );
        (
            token,
            self.issue(code(sdk_binary("simple_udt"), Some(&name))),
        )
    }

    fn holder(&self) -> Holder {
        Holder::Key(self.key.public_key().clone())
    }

    fn sources(&self) -> Sources {
        self.wallet
            .sources(&self.holder(), &LockChoice::default())
            .unwrap()
    }

    fn to(&self, lock: &Script) -> Destination {
        self.wallet.destination(lock.clone(), false).unwrap()
    }

    fn cells(&self, lock: &Script) -> Vec<Cell> {
        self.wallet
            .holdings([lock])
            .unwrap()
            .cells()
            .cloned()
            .collect()
    }

    /// The text of a transaction file, built elsewhere so that it holds no cell back here.
    fn export(&self, order: &dyn Order) -> Result<String> {
        let mut elsewhere = memory_wallet(self.chain.clone());
        *elsewhere.registry_mut() = self.wallet.registry().clone();
        let mut text = String::new();
        let build = elsewhere.begin_file(order, None)?;
        build.finish("tx.json", |file| {
            text = file.to_text()?.to_string();
            Ok(())
        })?;
        Ok(text)
    }

    fn pay(&self, order: &dyn Order) -> Result<Vec<Review>> {
        self.pay_with(order, &[&self.key])
    }

    fn pay_with(&self, order: &dyn Order, keys: &[&dyn Signer]) -> Result<Vec<Review>> {
        let checked = self.wallet.begin(order)?.sign_with(keys)?.check()?;
        let reviews: Vec<Review> = checked.reviews().cloned().collect();
        // The size that a fee was computed from must be the signed size, whatever the order.
        reviews
            .iter()
            .for_each(|review| assert_eq!(review.fee, review.size as u64));
        checked.send()?.wait()?.close()?;
        Ok(reviews)
    }
}

fn fees(reviews: &[Review]) -> u64 {
    reviews.iter().map(|review| review.fee).sum()
}
