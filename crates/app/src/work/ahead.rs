//! Keeps the mirror of a local node current and filled, so that no page has to.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use ckb_sphincs_core::Result;
use ckb_sphincs_wallet::{Holder, LockChoice, Wallet};

use crate::Computer;
use crate::app::App;

const PAUSE: Duration = Duration::from_secs(5);

/// It reads ahead until this is dropped.
pub struct ReadingAhead {
    _stop: Sender<()>,
}

impl ReadingAhead {
    /// If a round fails, or no thread can be started, each page reads what it needs.
    pub fn start(app: App) -> Self {
        let (stop, stopped) = mpsc::channel();
        let _ = thread::Builder::new().spawn(move || {
            loop {
                let start = Instant::now();
                let _ = read(&app);
                // However slow the node is, it gets as long a rest.
                let pause = PAUSE.max(start.elapsed());
                if stopped.recv_timeout(pause) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        });
        Self { _stop: stop }
    }
}

fn read(app: &App) -> Result<()> {
    let Some(computer) = app.world::<Computer>() else {
        return Ok(());
    };
    // A new user has yet to choose a node.
    if app.folder.accounts()?.is_empty() {
        return Ok(());
    }
    let Some(mirror) = computer.mirror(&app.folder.settings()?)? else {
        return Ok(());
    };
    let wallet = app.viewer()?;
    for account in app.folder.accounts_on(wallet.network())? {
        // One account's trouble does not hold up the others.
        let _ = look_at(&wallet, &account.holder);
        let _ = account.receiving(&wallet);
    }
    mirror.read_ahead()
}

/// Asks what the pages will ask, as a mirror keeps only that.
fn look_at(wallet: &Wallet, holder: &Holder) -> Result<()> {
    let (funds, any) = (wallet.funds(), LockChoice::default());
    funds.balances(holder, &any)?;
    let locks = funds.history_locks(holder, &any)?;
    wallet.recent_history(&locks, 0..1).map(drop)
}
