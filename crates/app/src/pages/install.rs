//! Paying for the lock that shared wallets or vaults need, where nobody has yet.

use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::{Error, Result, error};
use ckb_sphincs_wallet::orders::{Deploy, Keeper};
use ckb_sphincs_wallet::{Cause, LockChoice, LockCode};
use maud::html;

use super::action::Action;
use crate::form::Form;
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::server::Routes;
use crate::view::parts::{Tone, ckb, notice};

/// A lock, and what it is for.
#[derive(Clone, Copy)]
pub struct Need {
    kind: LockKind,
    tab: &'static str,
    /// The first part of the path of its form.
    path: &'static str,
    name: &'static str,
    /// Those of that form, which is filled in again afterwards.
    fields: &'static [&'static str],
}

pub const SHARED: Need = Need {
    kind: LockKind::AllInOne,
    tab: "cosign",
    path: "shared",
    name: "shared wallets",
    fields: &["name", "signers", "threshold", "required"],
};
pub const VAULTS: Need = Need {
    kind: LockKind::Delegate,
    tab: "vaults",
    path: "vaults",
    name: "vaults",
    fields: &["name", "heir", "delay"],
};

pub fn routes(routes: Routes) -> Routes {
    routes
        .post("shared/install", |request| {
            request.work("Testing the lock", |it| SHARED.install(it))
        })
        .post("vaults/install", |request| {
            request.work("Testing the lock", |it| VAULTS.install(it))
        })
}

impl Need {
    /// Whether installing this lock would mend it.
    pub fn explains(self, error: &Error) -> bool {
        match error.cause() {
            Some(
                Cause::NoPermanentCopy { remedy, .. }
                | Cause::OnlySpendableCopy(remedy)
                | Cause::CodeNotQuantumSafe(remedy)
                | Cause::NeverDeployed { remedy, .. }
                | Cause::CodeGone { remedy, .. },
            ) => remedy.code.deployment.kind() == self.kind,
            _ => false,
        }
    }

    fn code(self) -> Result<LockCode> {
        let code = LockCode::embedded().find(|it| it.kind == self.kind);
        code.ok_or_else(|| error!(Input, "this program lacks the lock"))
    }

    fn back(self, form: &Form) -> String {
        form.path_back(&format!("{}/new", self.path), self.fields)
    }

    pub fn page(self, request: &Request, form: &Form) -> Result<Reply> {
        let cost = ckb(Deploy::cost(&self.code()?, &Keeper::Nobody, None));
        let payer = request.account()?.name;
        let button = html! {
            @for name in self.fields { (form.hidden(name, form.value(name))) }
            button.button.quiet { "Install it for ever" }
        };
        let body = html! {
            p {
                "The lock for " (self.name) " is a small program, which must be stored on the "
                "network before it can guard anything. No copy that you can rely on is there yet."
            }
            section.card {
                h2 { "Install it for everyone: " (cost) ", gone for ever" }
                p { "It is paid from " strong { (payer) } ". Everyone after you pays nothing." }
                (form.post(&format!("{}/install", self.path), button))
            }
            section.card {
                h2 { "Wait for someone else: free" }
                p { "One permanent copy serves everyone." }
                a.button.quiet href=(self.back(form)) { "Try again" }
            }
        };
        Ok(Page::new("The lock is not on this network yet", body)
            .tab(self.tab)
            .into())
    }

    fn install(self, request: &Request) -> Result<Reply> {
        let account = request.account()?;
        let holder = account.holder.clone();
        let back = self.back(&request.form);
        let title = format!("Installing the lock for {}", self.name);
        let mut action = Action::new(&account, title, &back, move |wallet| {
            Ok(Box::new(Deploy {
                payer: wallet.sources(&holder, &LockChoice::default())?,
                unused: None,
                code: self.code()?,
                keeper: Keeper::Nobody,
                again: false,
            }))
        });
        action.button = "Install it";
        action.explain = |_| {
            let words = html! { "This CKB is spent for ever. Nobody can get it back." };
            notice(Tone::Warning, words)
        };
        let mut form = request.form();
        match form.check("", action.start(request)) {
            Some(reply) => Ok(reply),
            None => self.page(request, &form),
        }
    }
}
