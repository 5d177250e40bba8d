//! What a page's function is given.

use std::collections::HashMap;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use ckb_sphincs_core::sphincs::{Progress, Watcher, Work};
use ckb_sphincs_core::{Error, ErrorKind, Result, error};
use ckb_sphincs_wallet::Wallet;

use crate::Account;
use crate::app::App;
use crate::form::{ACCOUNT_FIELD, Form};
use crate::work::Task;

#[derive(Clone)]
pub struct Request {
    pub app: App,
    /// With its query, and without the session's prefix.
    pub path: String,
    pub params: HashMap<String, String>,
    pub form: Form,
    /// The background work that it is part of.
    pub task: Option<Arc<Task>>,
}

/// The cause of the error that sends a new user to the start.
#[derive(Debug)]
pub struct NoAccount;

impl Request {
    /// The part of the path that the route names `{name}`.
    pub fn param(&self, name: &str) -> &str {
        self.params.get(name).map_or("", String::as_str)
    }

    /// The fields of the query, or those that were posted.
    pub fn form(&self) -> Form {
        let mut form = self.form.clone();
        if let Ok(account) = self.account() {
            form.set(ACCOUNT_FIELD, &account.id);
        }
        form
    }

    /// The account that a form was shown for, as another tab may have chosen another since. Failing
    /// that, the chosen one.
    pub fn account(&self) -> Result<Account> {
        let mut accounts = self.app.folder.accounts()?;
        let position = |id: &str| accounts.iter().position(|it| it.id == id);
        let at = match self.form.value(ACCOUNT_FIELD) {
            "" if accounts.is_empty() => {
                return Err(Error::caused_by(ErrorKind::Input, NoAccount));
            }
            "" => {
                let chosen = self.app.folder.settings()?.account;
                chosen.and_then(|id| position(&id)).unwrap_or(0)
            }
            id => position(id).ok_or_else(|| error!(Input, "that wallet is no longer here"))?,
        };
        Ok(accounts.swap_remove(at))
    }

    /// A wallet that reports its steps as this request's progress.
    pub fn wallet(&self) -> Result<Wallet<'static>> {
        Ok(self.reporting(self.app.wallet()?))
    }

    /// The same for a page that only shows funds. It is quicker, and may be unable to send.
    pub fn viewer(&self) -> Result<Wallet<'static>> {
        let wallet = self.app.viewer()?;
        self.app.note_network(&wallet);
        Ok(self.reporting(wallet))
    }

    fn reporting(&self, mut wallet: Wallet<'static>) -> Wallet<'static> {
        if let Some(task) = self.task.clone() {
            wallet.on_progress = Box::new(move |step| task.report(step));
        }
        wallet
    }

    pub fn progress(&self, step: &str) {
        if let Some(task) = &self.task {
            task.report(step);
        }
    }

    /// The same for the long work of a limited-use key.
    pub fn watcher(&self) -> Watcher {
        let Some(task) = self.task.clone() else {
            return Watcher::default();
        };
        Watcher::new(move |progress: Progress| {
            let percent = 100 * progress.done / progress.total;
            task.report(&match progress.work {
                Work::Key => format!("Building the key: {percent}%"),
                Work::Signature => format!("Signing: {percent}%"),
            });
            ControlFlow::Continue(())
        })
    }
}

impl fmt::Display for NoAccount {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("there is no wallet yet")
    }
}

impl std::error::Error for NoAccount {}
