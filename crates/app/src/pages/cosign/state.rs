//! A stored file, read: what it does, whose it is, who has signed, and whether it can be sent.

use std::collections::HashSet;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::asset::Asset;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::sphincs::PublicKey;
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_wallet::report::Outflow;
use ckb_sphincs_wallet::{Holder, Wallet, payment};
use ckb_types::H256;
use ckb_types::packed::Script;
use maud::{Markup, html};

use super::store::{self, Label, Store};
use crate::Account;
use crate::request::Request;
use crate::view::Names;
use crate::view::parts::{Tone, ckb, shorten, token};

pub struct Shared {
    /// It may spend from the vaults that the app has.
    pub file: TxFile,
    pub hash: H256,
    pub review: Review,
    pub names: Names,
    pub label: Label,
    pub title: String,
    pub state: State,
    /// Whether the engine has a record of it, and so can cancel it.
    pub is_recorded: bool,
    /// The account that it spends from, if the app has it.
    pub payer: Option<Account>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// It can be signed and sent.
    Open,
    Sent,
    Done,
    Cancelling,
    Cancelled,
    /// The node lacks the funds that it spends.
    Outdated,
}

impl Shared {
    /// The one that the path names.
    pub fn find(request: &Request, wallet: &Wallet) -> Result<Self> {
        let file = Store::of(&request.app)?.load(&store::hash_in(request)?)?;
        Self::of(request, wallet, file)
    }

    pub fn of(request: &Request, wallet: &Wallet, mut file: TxFile) -> Result<Self> {
        super::check(&file, wallet)?;
        let accounts = request.app.folder.accounts_on(wallet.network())?;
        for vault in accounts.iter().filter_map(Account::vault) {
            vault.allow_in(&mut file)?;
        }
        let hash = store::hash_of(&file);
        let review = wallet.codes().review_of(&file.draft)?;
        let names = Names::of(&request.app, wallet)?;
        let label = Store::of(&request.app)?.label(&hash);

        // In this order, a payment that commits meanwhile is not taken for outdated.
        let is_funded = is_funded(wallet, &file)?;
        let status = wallet.status(&hash)?;
        // A cancellation has the status of the payment that it ends, and pays nobody.
        let is_ended =
            label.cancelled_by.is_some() || review.outputs.iter().any(|it| !it.is_change);
        let state = match status.state {
            payment::State::Committed => State::Done,
            payment::State::Submitted => State::Sent,
            payment::State::Cancelled if status.tx_hash == hash => State::Done,
            payment::State::Cancelled => State::Cancelled,
            payment::State::Cancelling if is_ended => State::Cancelling,
            payment::State::Replaced | payment::State::Void => State::Outdated,
            _ if is_funded => State::Open,
            _ => State::Outdated,
        };
        Ok(Self {
            title: (label.title.clone()).unwrap_or_else(|| title_of(&review, &names)),
            is_recorded: status.state != payment::State::Unknown,
            payer: payer_of(&file, &accounts).cloned(),
            file,
            hash,
            review,
            names,
            label,
            state,
        })
    }

    pub fn path(&self) -> String {
        store::path_of(&self.hash)
    }

    /// All inputs of a file have the same keys.
    pub fn owner(&self) -> &Owner {
        &self.file.draft.groups()[0].owner
    }

    /// Each key, and whether it has signed.
    pub fn signers(&self) -> impl Iterator<Item = (&PublicKey, bool)> {
        let groups = self.file.draft.groups();
        let has_signed = move |at: usize| groups.iter().all(|it| it.signatures[at].is_some());
        let keys = self.owner().keys().iter().enumerate();
        keys.map(move |(at, key)| (key, has_signed(at)))
    }

    pub fn is_complete(&self) -> bool {
        self.file.draft.finish().is_ok()
    }

    pub fn headline(&self) -> (Tone, String) {
        let (tone, words) = match self.state {
            State::Open if self.is_complete() => (Tone::Good, "Ready to send"),
            State::Open => {
                let signed = self.signers().filter(|it| it.1).count();
                let needed = match self.owner() {
                    Owner::AllInOne(config) => config.threshold(),
                    _ => 1,
                };
                if signed < needed {
                    return (Tone::Warning, format!("{signed} of {needed} signatures"));
                }
                (Tone::Warning, "Needs a required signer")
            }
            State::Sent => (Tone::Info, "On its way"),
            State::Done => (Tone::Good, "Done"),
            State::Cancelling => (Tone::Warning, "Being cancelled"),
            State::Cancelled => (Tone::Info, "Cancelled"),
            State::Outdated => (Tone::Bad, "Out of date"),
        };
        (tone, words.into())
    }

    pub fn summary(&self) -> Markup {
        let flow = Outflow::of(&self.review);
        html! {
            @for it in &flow.leaving_tokens { (token(it)) " and " }
            (ckb(flow.leaving)) " with the fee"
            @if let Some(payer) = &self.payer { ", from " (payer.name) }
        }
    }
}

fn is_funded(wallet: &Wallet, file: &TxFile) -> Result<bool> {
    let locks = HashSet::<Script>::from_iter(file.draft.own_inputs().map(|it| it.output.lock()));
    let holdings = wallet.holdings(&locks)?;
    let live: HashSet<_> = holdings.cells().map(|it| &it.out_point).collect();
    Ok(file
        .draft
        .own_inputs()
        .all(|it| live.contains(&it.out_point)))
}

fn payer_of<'a>(file: &TxFile, accounts: &'a [Account]) -> Option<&'a Account> {
    let owner = &file.draft.groups()[0].owner;
    let is_spent = |lock: &Script| {
        file.draft
            .inputs()
            .iter()
            .any(|it| it.output.lock() == *lock)
    };
    let fits = |account: &&Account| match &account.holder {
        Holder::Key(_) => account.is(owner),
        Holder::Multisig(multisig) => multisig.check_spends(file).is_ok(),
        Holder::Vault(vault) => vault.owner() == owner && is_spent(vault.lock()),
    };
    let fitting = accounts.iter().filter(fits);
    fitting.max_by_key(|it| it.vault().is_some())
}

fn title_of(review: &Review, names: &Names) -> String {
    let flow = Outflow::of(review);
    match (&flow.paid[..], flow.kept.first().map(|it| &it.item.asset)) {
        ([only], _) => match names.get(&only.place.lock) {
            Some(name) => format!("Payment to {name}"),
            None => format!("Payment to {}", shorten(&only.place.address)),
        },
        ([], Some(Asset::Deposit)) => "Deposit in the Nervos DAO".into(),
        ([], Some(Asset::Withdrawal { .. })) => "Withdrawal from the Nervos DAO".into(),
        ([], _) if flow.earned > 0 => "Collecting from the Nervos DAO".into(),
        ([], _) => "A move that pays nobody".into(),
        (paid, _) => format!("Payment to {} recipients", paid.len()),
    }
}
