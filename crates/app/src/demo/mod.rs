//! A world to try the app in: a chain in memory, a clock that can skip, and a folder to throw away.

pub mod pages;

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use ckb_sphincs_core::amount::SHANNONS_PER_CKB;
use ckb_sphincs_core::cell::{plain_output, smallest};
use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::since::{MEDIAN_BLOCKS, SECONDS_PER_EPOCH};
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_core::system::{permanent_lock, secp_lock};
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_node::{EmbeddedChain, Home, SystemClock, sample};
use ckb_sphincs_wallet::chain::Ledger;
use ckb_sphincs_wallet::clock::Clock;
use ckb_sphincs_wallet::secp::SecpRoot;
use ckb_sphincs_wallet::{Holder, LockCode, Wallet, recommended_set};
use ckb_types::bytes::Bytes;
use ckb_types::packed::Script;
use maud::{Markup, html};
use tempfile::TempDir;

use crate::app::App;
use crate::view::parts::{Tone, date, notice};
use crate::{Account, Settings, World};

/// The sample Neuron wallet. It is public, so it must never hold real funds.
pub const PHRASE: &str = "priority keen among buzz trim image grief leader same casual bone humble";
pub const KEYSTORE: &str = include_str!("../../assets/sample-keystore.json");
/// Of that keystore, and of the sample keys.
pub const PASSWORD: &str = "demo";

/// The sample wallet's deposit is this old, so it has about two weeks of its cycle left.
const AGE_IN_EPOCHS: u16 = 100;
const OLD_WALLET_TOKENS: u32 = 1000;
/// Enough to install the three locks that the app offers.
const INSTALLATION_CKB: u64 = 200_000;
const SAMPLE_KEY_CKB: u64 = 50_000;
const SAMPLE_KEY_TOKENS: u32 = 250;

/// The world of `app --demo`. It reaches no node, and no file outside its own temporary folder.
pub struct Demo {
    chain: Arc<EmbeddedChain>,
    token: sample::Token,
    /// The sample wallet's first address.
    old_lock: Script,
    /// The last block before the locks were installed.
    bare_tip: u64,
    has_locks: AtomicBool,
    clock: SkippingClock,
    home: TempDir,
}

#[derive(Clone, Default)]
struct SkippingClock {
    system: SystemClock,
    /// In seconds.
    skipped: Arc<AtomicU64>,
}

impl Demo {
    /// A chain with all the embedded locks, and the sample Neuron wallet's funds.
    pub fn new() -> Result<Self> {
        let clock = SkippingClock::default();
        let age = u64::from(AGE_IN_EPOCHS) * SECONDS_PER_EPOCH;
        let chain = EmbeddedChain::starting_at(clock.now().as_secs().saturating_sub(age));
        let root = SecpRoot::from_phrase(PHRASE, "")?;
        sample::fund_wallet(&chain, &root);
        let token = sample::Token::issue(&chain);
        let first = root.branch(0).next().expect("a phrase has addresses");
        let old_lock = secp_lock(first.lock_arg());
        token.give(&chain, &old_lock, OLD_WALLET_TOKENS);
        chain.skip_epochs(AGE_IN_EPOCHS);

        let home = TempDir::with_prefix("ckb-sphincs-demo-")
            .map_err(|cause| error!(File, "the demo has no temporary folder: {cause}"))?;
        let demo = Self {
            bare_tip: chain.tip()?.number(),
            chain: Arc::new(chain),
            token,
            old_lock,
            has_locks: AtomicBool::new(false),
            clock,
            home,
        };
        demo.install_locks();
        Ok(demo)
    }

    pub(crate) fn has_locks(&self) -> bool {
        self.has_locks.load(Ordering::Relaxed)
    }

    /// Installs them for ever, as a stranger would.
    pub(crate) fn install_locks(&self) {
        if self.has_locks.swap(true, Ordering::Relaxed) {
            return;
        }
        for code in LockCode::embedded() {
            let (output, data) = smallest(&permanent_lock(), None, code.binary);
            self.chain.issue(output, data, &[]);
        }
    }

    /// Takes the chain back to before it had the locks, and lets the sample wallet afford them.
    pub(crate) fn remove_locks(&self) {
        self.has_locks.store(false, Ordering::Relaxed);
        self.chain.truncate(self.bare_tip);
        self.clock.skipped.store(0, Ordering::Relaxed);
        let output = plain_output(&self.old_lock, INSTALLATION_CKB * SHANNONS_PER_CKB);
        self.chain.issue(output, Bytes::new(), &[]);
    }

    /// The chain.
    pub fn chain(&self) -> &Arc<EmbeddedChain> {
        &self.chain
    }

    /// Lets at least so many seconds pass.
    pub(crate) fn skip(&self, seconds: u64) -> Result<()> {
        let epochs = u16::try_from(seconds.div_ceil(SECONDS_PER_EPOCH))
            .map_err(|_| error!(Input, "that is too much time to skip at once"))?;
        self.chain.skip_epochs(epochs);
        // Time locks go by the median of the last blocks.
        self.chain.mine(MEDIAN_BLOCKS as u64);
        let skipped = u64::from(epochs) * SECONDS_PER_EPOCH;
        self.clock.skipped.fetch_add(skipped, Ordering::Relaxed);
        Ok(())
    }

    /// Makes a key that has CKB and the token, and chooses it.
    pub(crate) fn add_sample_key(&self, app: &App) -> Result<Account> {
        let key = SecretKey::generate(recommended_set())?;
        let wallet = app.wallet()?;
        let holder = Holder::Key(key.public_key().clone());
        let to = wallet.rehearse_absent(&holder, &wallet.usual_target(&holder)?)?;
        let output = plain_output(to.lock(), SAMPLE_KEY_CKB * SHANNONS_PER_CKB);
        self.chain.issue(output, Bytes::new(), &[]);
        self.token.give(&self.chain, to.lock(), SAMPLE_KEY_TOKENS);

        let accounts = app.folder.accounts()?;
        let samples = accounts
            .iter()
            .filter(|it| it.name.starts_with("Sample key"));
        let name = format!("Sample key {}", samples.count() + 1);
        app.folder
            .add_key(&name, &KeyFile::new(&key, Some(PASSWORD))?)
    }
}

impl World for Demo {
    fn home(&self) -> &Path {
        self.home.path()
    }

    fn wallet(&self, _: &Settings) -> Result<Wallet<'static>> {
        let store = Home::new(self.home());
        Wallet::new(self.chain.clone(), store, self.clock.clone())
    }

    fn now(&self) -> u64 {
        self.clock.now().as_secs()
    }

    fn close(&self) {
        // What stays is in the system's temporary folder, and holds nothing real.
        let _ = fs::remove_dir_all(self.home());
    }

    fn banner(&self) -> Markup {
        let words = html! {
            span { strong { "This is a demo." } " No money here is real. It is " (date(self.now())) "." }
            " " a href="demo" { "Skip time" }
        };
        html! { div.demo { (notice(Tone::Warning, words)) } }
    }
}

impl Clock for SkippingClock {
    fn now(&self) -> Duration {
        self.system.now() + Duration::from_secs(self.skipped.load(Ordering::Relaxed))
    }

    fn sleep(&self, duration: Duration) {
        self.system.sleep(duration);
    }
}
