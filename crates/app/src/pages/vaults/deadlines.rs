//! The time left of the chosen account's vaults, which stands on every page.
//!
//! No page waits for a node to show it. The dates are kept on disk, so they are there after a
//! restart and with no connection, and they are read anew in the background.

use std::collections::HashMap;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use ckb_sphincs_core::{Result, delay};
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::{Role, VaultStatus, Wallet};
use ckb_types::H256;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::{TAB, path_of};
use crate::app::App;
use crate::folder::{read_json, to_json};
use crate::request::Request;
use crate::view::parts::Tone;
use crate::{Account, lock};

const FRESH: Duration = Duration::from_secs(60);
/// Only a look at everyone's vaults tells an heir of theirs, so that is done less often.
const FRESH_SEARCH: Duration = Duration::from_secs(600);
/// The nearest of the user's own vaults are shown.
const MAX_SHOWN: usize = 3;
/// Anyone can make any number of vaults that name the user.
const MAX_FOUND: usize = 100;

/// In seconds since 1970. An empty vault has neither.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Deadline {
    /// When the heir can take the first of it.
    pub opens: Option<u64>,
    pub renew_by: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    genesis_hash: H256,
    vault: String,
    kind: Kind,
    deadline: Deadline,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
enum Kind {
    /// With its account's id.
    Stored(String),
    Found,
    Inherited,
}

/// When each account's dates were last asked for.
#[derive(Default)]
struct Asked {
    dates: HashMap<String, Instant>,
    /// Only of the last account, so that choosing another searches at once.
    search: HashMap<String, Instant>,
}

/// Keeps an older reading from being written over a newer one.
#[derive(Default)]
struct Turn;

impl Deadline {
    pub fn of(status: &VaultStatus) -> Self {
        Self {
            opens: status.first_opening(),
            renew_by: status.renew_by(),
        }
    }

    /// There is none if the vault is empty, or open to its heir.
    pub fn left(self, now: u64) -> Option<String> {
        let opens = self.opens.filter(|it| *it > now)?;
        Some(delay::in_words(opens - now))
    }

    pub fn tone(self, now: u64) -> Tone {
        let has_come = |date: Option<u64>| date.is_some_and(|it| it <= now);
        if has_come(self.opens) {
            Tone::Bad
        } else if has_come(self.renew_by) {
            Tone::Warning
        } else {
            Tone::Info
        }
    }

    pub fn in_words(self, now: u64) -> String {
        match (self.opens, self.left(now)) {
            (None, _) => "It is empty, so no time is running.".into(),
            (_, None) => "The heir can take funds from it now.".into(),
            (_, Some(left)) => format!("{left} left until the heir can take it."),
        }
    }
}

/// What stands on top of every page.
pub fn strip(request: &Request, account: &Account) -> Markup {
    let app = &request.app;
    let mut entries = read(app, account);
    let network = app.network();
    // This is never the first contact with a server, as the user may be about to decline it.
    if network.is_some() {
        refresh_if_due(app, account, !entries.is_empty());
    }
    let is_here = |it: &Entry| network.as_ref().is_none_or(|own| own.0 == it.genesis_hash);
    entries.retain(|it| is_here(it) && it.deadline.opens.is_some());
    entries.sort_by_key(|it| it.deadline.opens);
    let stored = entries
        .iter()
        .filter(|it| matches!(it.kind, Kind::Stored(_)));
    let first = |kind: Kind| entries.iter().find(|it| it.kind == kind);
    let shown = stored.take(MAX_SHOWN).chain(first(Kind::Found));
    html! { @for entry in shown.chain(first(Kind::Inherited)) { (line(app, entry)) } }
}

fn line(app: &App, entry: &Entry) -> Markup {
    let now = app.world.now();
    let deadline = entry.deadline;
    let tone = deadline.tone(now);
    let (tone, words, path, label) = match &entry.kind {
        Kind::Stored(id) => {
            let Ok(vault) = app.folder.account(id) else {
                return html! {};
            };
            let label = match tone {
                Tone::Info => "See the vault",
                _ => "Renew it",
            };
            let words = html! { strong { (vault.name) ": " } (deadline.in_words(now)) };
            (tone, words, path_of(&vault), label)
        }
        Kind::Found => {
            let words = html! { strong { "A vault was found for you: " } (deadline.in_words(now)) };
            (tone, words, TAB.into(), "See the vault")
        }
        Kind::Inherited => {
            let words = html! {
                strong { "You are the heir of a vault: " }
                @match deadline.left(now) {
                    Some(left) => { "it opens to you in " (left) ", unless its owner renews it." }
                    None => { "it is open to you now." }
                }
            };
            (Tone::Info, words, TAB.into(), "See the vault")
        }
    };
    html! { div.notice.deadline.(tone.class()) { span { (words) } " " a href=(path) { (label) } } }
}

/// Reads the chosen account's dates anew. Nothing else depends on them, so a failure is no error.
pub fn update(request: &Request) {
    if let (Ok(account), Ok(wallet)) = (request.account(), request.viewer()) {
        let _ = refresh(&request.app, &wallet, &account, false);
    }
}

/// The same, with a search of the chain. Returns the vaults that name the account.
pub fn search(request: &Request, wallet: &Wallet) -> Result<Vec<VaultStatus>> {
    refresh(&request.app, wallet, &request.account()?, true)
}

/// Takes note of the vaults in a statement, if they are not as they were last seen.
pub fn compare(request: &Request, wallet: &Wallet, vaults: &[VaultStatus]) -> Result<()> {
    let entries = read(&request.app, &request.account()?);
    let is_known = |status: &VaultStatus| {
        let is_empty = status.cells.is_empty();
        let is_its = |it: &Entry| it.vault == status.id && it.deadline.opens.is_none() == is_empty;
        entries.iter().any(is_its)
    };
    if entries.len() < MAX_FOUND && !vaults.iter().all(is_known) {
        search(request, wallet)?;
    }
    Ok(())
}

fn refresh(
    app: &App,
    wallet: &Wallet,
    account: &Account,
    searches: bool,
) -> Result<Vec<VaultStatus>> {
    let turn = app.memory::<Turn>();
    let _turn = lock(&turn);
    lock(&app.memory::<Asked>())
        .dates
        .insert(account.id.clone(), Instant::now());
    let old = read(app, account);
    let entry = |kind, status: &VaultStatus| Entry {
        genesis_hash: wallet.network().0.clone(),
        vault: status.id.clone(),
        kind,
        deadline: Deadline::of(status),
    };
    let mut entries = Vec::new();
    for other in app.folder.accounts_on(wallet.network())? {
        let vault = other.vault();
        if let Some(vault) = vault.filter(|it| other.id == account.id || account.is(it.owner())) {
            let status = wallet.funds().vault_status(vault)?;
            entries.push(entry(Kind::Stored(other.id.clone()), &status));
        }
    }

    let has_found = old.iter().any(|it| !matches!(it.kind, Kind::Stored(_)));
    let mut found = Vec::new();
    if (searches || has_found) && account.vault().is_none() {
        found = wallet.funds().vaults(&account.holder)?;
        found.sort_by_key(|it| std::cmp::Reverse(it.total()));
    }
    for status in found.iter().take(MAX_FOUND) {
        if status.role == Some(Role::Heir) {
            entries.push(entry(Kind::Inherited, status));
        } else if entries.iter().all(|it| it.vault != status.id) {
            entries.push(entry(Kind::Found, status));
        }
    }
    if !(entries.is_empty() && old.is_empty()) {
        files::replace(&file_of(app, account)?, &to_json(&entries))?;
    }
    Ok(found)
}

fn refresh_if_due(app: &App, account: &Account, has_vaults: bool) {
    let asked = app.memory::<Asked>();
    let asked = &mut *lock(&asked);
    asked.search.retain(|id, _| *id == account.id);
    let searches = is_due(&mut asked.search, account, FRESH_SEARCH);
    if searches || (has_vaults && is_due(&mut asked.dates, account, FRESH)) {
        let (app, account) = (app.clone(), account.clone());
        // If this fails, the last dates stay.
        let refresh = move || refresh(&app, &app.wallet()?, &account, searches);
        let _ = thread::Builder::new().spawn(refresh);
    }
}

/// Says so once in `period`.
fn is_due(asked: &mut HashMap<String, Instant>, account: &Account, period: Duration) -> bool {
    let is_due = asked
        .get(&account.id)
        .is_none_or(|it| it.elapsed() > period);
    if is_due {
        asked.insert(account.id.clone(), Instant::now());
    }
    is_due
}

fn read(app: &App, account: &Account) -> Vec<Entry> {
    let entries = file_of(app, account).and_then(|path| read_json(&path));
    entries.ok().flatten().unwrap_or_default()
}

fn file_of(app: &App, account: &Account) -> Result<PathBuf> {
    let folder = app.folder.subfolder("vault-dates")?;
    Ok(folder.join(format!("{}.json", account.id)))
}
