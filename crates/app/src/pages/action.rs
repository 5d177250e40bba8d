//! An order of one account. The account's key signs it here, or else it becomes a file for others.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::delegated::OWNER_CELL;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::text::counted;
use ckb_sphincs_wallet::Wallet;
use ckb_sphincs_wallet::orders::{Note, Order, Plan};
use ckb_sphincs_wallet::payment::{Engine, Receipt};
use maud::{Markup, html};

use super::{cosign, vaults};
use crate::Account;
use crate::flow::{self, Begun, Job, Link};
use crate::reply::Reply;
use crate::request::Request;
use crate::view::parts::{Tone, ckb_in_words, notice, sentence};

type MakeOrder = dyn Fn(&Wallet) -> Result<Box<dyn Order>> + Send + Sync;

pub struct Action {
    pub account: Account,
    pub title: String,
    pub back: String,
    pub next: Link,
    pub button: &'static str,
    /// What stands above the pictures.
    pub explain: fn(&Plan) -> Markup,
    pub order: Box<MakeOrder>,
}

struct SignedHere {
    action: Action,
    signer: Account,
}

impl Action {
    pub fn new(
        account: &Account,
        title: impl Into<String>,
        back: &str,
        order: impl Fn(&Wallet) -> Result<Box<dyn Order>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            account: account.clone(),
            title: title.into(),
            back: back.into(),
            next: Link::new(back, "Continue"),
            button: "Confirm",
            explain: |_| html! {},
            order: Box::new(order),
        }
    }

    /// Plans it, and sends the user to where it is signed.
    pub fn start(self, request: &Request) -> Result<Reply> {
        let Some(signer) = request.app.folder.signer_of(&self.account)? else {
            return cosign::prepare(request, &self);
        };
        let job = SignedHere {
            action: self,
            signer,
        };
        flow::review(request, job)
    }
}

impl Job for SignedHere {
    fn title(&self) -> String {
        self.action.title.clone()
    }

    fn begin<'w>(&self, wallet: &'w Wallet, engine: Engine<'w>) -> Result<Begun<'w>> {
        Ok(engine.begin(&*(self.action.order)(wallet)?, None)?.into())
    }

    fn keys(&self) -> Vec<Account> {
        vec![self.signer.clone()]
    }

    fn explain(&self, _: &Wallet, plan: &Plan, _: &[Review]) -> Result<Markup> {
        Ok((self.action.explain)(plan))
    }

    fn notes(&self, plan: &Plan) -> Markup {
        html! { @for note in &plan.notes { (notice(Tone::Info, html! { (note_in_words(note)) })) } }
    }

    fn after(&self, request: &Request, _: &[Receipt]) -> Result<()> {
        vaults::deadlines::update(request);
        Ok(())
    }

    fn next(&self) -> Link {
        self.action.next.clone()
    }

    fn back(&self) -> String {
        self.action.back.clone()
    }

    fn button(&self) -> String {
        self.action.button.into()
    }
}

pub fn note_in_words(note: &Note) -> String {
    match note {
        Note::StaysInDao(amount) => {
            let amount = ckb_in_words(amount.0);
            format!("{amount} is in the Nervos DAO, and stays there.")
        }
        Note::KeepsEarning(count) => {
            let deposits = counted(*count, "deposit");
            format!("This leaves {deposits} earning until a better day.")
        }
        Note::HeldBack(_) => "Some is left, as it is set aside for a payment in Co-signing.".into(),
        Note::Kept { amount, .. } => format!(
            "{} stays, as the wallet needs it to move its tokens or deposits.",
            ckb_in_words(amount.0)
        ),
        Note::OwnerCell { amount, .. } => format!(
            "{} stays in the owner's own wallet. A vault opens only while its owner has that \
             much outside it.",
            ckb_in_words(amount.0)
        ),
        Note::NoOwnerCell { .. } => format!(
            "This leaves too little in the owner's own wallet. Its vaults stay shut until someone \
             sends it {}.",
            ckb_in_words(OWNER_CELL)
        ),
        Note::HeirHasNoCell(missing) => format!(
            "More is open to {}, and can be claimed once someone sends {} there.",
            missing.address,
            ckb_in_words(OWNER_CELL)
        ),
        _ => sentence(note),
    }
}
