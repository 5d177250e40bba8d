//! The app on a chain in memory, with the lock deployed and a funded key.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ckb_sphincs_app::{Folder, Server, Settings, World};
use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::{smallest, total};
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::sphincs::{ParamSet, SecretKey};
use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_node::{EmbeddedChain, Home, SystemClock};
use ckb_sphincs_testkit::assets::{self, issuance, sdk_binary, unique_cell};
use ckb_sphincs_testkit::browser::{Browser, Page};
use ckb_sphincs_testkit::{
    CKB, ChainExt, SINGLE, dep, embedded, key, output, script_of, secp_lock,
};
use ckb_sphincs_wallet::chain::Chain;
use ckb_sphincs_wallet::{Holder, LockChoice, Wallet};
use ckb_types::packed::Script;
use tempfile::TempDir;

pub const NAME: &str = "Savings";

pub struct Stage {
    pub chain: Arc<EmbeddedChain>,
    pub home: TempDir,
    /// It has 10,000 CKB, and a key file with no passphrase, as unlocking is slow.
    pub key: SecretKey,
    pub lock: Script,
    pub browser: Browser,
    pub server: Option<Server>,
}

pub struct TestWorld {
    pub home: PathBuf,
    pub chain: Arc<dyn Chain + Send + Sync>,
    pub patience: Duration,
}

impl World for TestWorld {
    fn home(&self) -> &Path {
        &self.home
    }

    fn wallet(&self, _: &Settings) -> Result<Wallet<'static>> {
        let store = Home::new(&self.home);
        let mut wallet = Wallet::new(self.chain.clone(), store, SystemClock::new())?;
        wallet.patience = self.patience;
        Ok(wallet)
    }
}

impl Stage {
    pub fn new() -> Self {
        Self::on(EmbeddedChain::new())
    }

    pub fn on(chain: EmbeddedChain) -> Self {
        let chain = Arc::new(chain);
        let home = tempfile::tempdir().unwrap();
        let world = TestWorld {
            home: home.path().into(),
            chain: chain.clone(),
            patience: Duration::from_secs(60),
        };
        let mut wallet = world.wallet(&Settings::default()).unwrap();
        let code = embedded(SINGLE);
        let cell = output(&permanent_lock(), 1_000_000 * CKB);
        let cell = chain.issue(cell, code.binary.clone(), &[]);
        wallet.add_deployment(code.deployed_at(cell)).unwrap();

        let key = key(&ParamSet::DEFAULT.to_string(), 1);
        let holder = Holder::Key(key.public_key().clone());
        let sources = wallet.sources(&holder, &LockChoice::default()).unwrap();
        let lock = sources.accounts()[0].lock().clone();
        chain.issue(output(&lock, 10_000 * CKB), Default::default(), &[]);
        let file = KeyFile::new(&key, None).unwrap();
        Folder::new(home.path()).add_key(NAME, &file).unwrap();

        let launch = ckb_sphincs_app::start(world).unwrap();
        Self {
            browser: Browser::launch(&launch.url),
            server: launch.server,
            chain,
            home,
            key,
            lock,
        }
    }

    pub fn world(&self) -> TestWorld {
        TestWorld {
            home: self.home.path().into(),
            chain: self.chain.clone(),
            patience: Duration::from_secs(60),
        }
    }

    /// Stops the app, and starts it in this world.
    pub fn restart(&mut self, world: impl World) {
        self.server = None;
        let launch = ckb_sphincs_app::start(world).unwrap();
        self.browser = Browser::launch(&launch.url);
        self.server = launch.server;
    }

    /// Someone else's app on the same chain. Their only key is this one.
    pub fn other_user(&self, name: &str, key: SecretKey) -> Self {
        let home = tempfile::tempdir().unwrap();
        let file = KeyFile::new(&key, None).unwrap();
        Folder::new(home.path()).add_key(name, &file).unwrap();
        let world = TestWorld {
            home: home.path().into(),
            ..self.world()
        };
        let holder = Holder::Key(key.public_key().clone());
        let wallet = world.wallet(&Settings::default()).unwrap();
        let lock = wallet.funds().usual_receiving(&holder).unwrap().place.lock;
        let launch = ckb_sphincs_app::start(world).unwrap();
        Self {
            browser: Browser::launch(&launch.url),
            server: launch.server,
            chain: self.chain.clone(),
            home,
            key,
            lock,
        }
    }

    /// Puts a lock on the chain for ever, as a stranger would.
    pub fn install(&self, kind: LockKind) {
        let (cell, data) = smallest(&permanent_lock(), None, embedded(kind).binary);
        self.chain.issue(cell, data, &[]);
    }

    /// The shannons at an address.
    pub fn held_by(&self, lock: &Script) -> u64 {
        total(self.chain.cells_of(lock).unwrap().iter().map(|it| &it.cell))
    }

    pub fn folder(&self) -> Folder {
        Folder::new(self.home.path())
    }

    /// Another program's wallet on the same home folder.
    pub fn wallet(&self) -> Wallet<'static> {
        self.world().wallet(&Settings::default()).unwrap()
    }

    pub fn open(&self, path: &str) -> Page {
        self.browser.open(path)
    }

    pub fn address(&self, lock: &Script) -> String {
        self.wallet().network().address(lock).unwrap()
    }

    /// The address of somebody else.
    pub fn payee(&self, number: u8) -> String {
        self.address(&secp_lock(&[number; 20]))
    }

    /// The shannons that this payee has.
    pub fn paid(&self, number: u8) -> u64 {
        let cells = self.chain.cells_of(&secp_lock(&[number; 20])).unwrap();
        total(cells.iter().map(|it| &it.cell))
    }

    pub fn give(&self, ckb: u64) {
        let cell = output(&self.lock, ckb * CKB);
        self.chain.issue(cell, Default::default(), &[]);
    }

    /// Gives the key a token with 2 decimals, and returns its script.
    pub fn give_token(&self, symbol: &str, units: u128) -> Script {
        let binary = sdk_binary("simple_udt");
        let script = script_of(&binary, &[symbol.len() as u8; 32]);
        let (cell, data) = assets::code(binary, None);
        let code = self.chain.issue(cell, data, &[]);
        let seed = output(&secp_lock(&[200; 20]), 1000 * CKB);
        let seed = self.chain.issue(seed, Default::default(), &[dep(&code)]);
        let token = assets::token(&self.lock, &script, units, &[]);
        let cells = [token, unique_cell(symbol, 2)];
        self.chain.insert(&issuance(&seed, &code, &cells));
        script
    }

    /// The review of a payment to this payee.
    pub fn review(&self, payee: u8, amount: &str) -> Page {
        let to = self.payee(payee);
        let form = self.open("pay");
        form.submit("Review", &[("to", &to), ("amount", amount)])
    }
}
