//! The two moves: a trial amount, and then all that can move.

use std::sync::atomic::{AtomicBool, Ordering};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_wallet::Wallet;
use ckb_sphincs_wallet::orders::{Plan, Summary, Timing, Trial};
use ckb_sphincs_wallet::payment::{Checked, Engine, Payment, Planned, Receipt, Signed};
use maud::{Markup, html};

use super::old_wallet::{Route, payer};
use super::{OldWallet, PATH, page, plan, remainder, reminders};
use crate::flow::{self, Begun, Job, Link, Payer};
use crate::form::Form;
use crate::pages::dao;
use crate::reply::Reply;
use crate::request::Request;
use crate::server::Routes;
use crate::{Account, Folder};

pub const TRIAL: &str = "get-safe/trial";
pub const ALL: &str = "get-safe/all";
/// Enough to make a payment from, with change.
const USUAL_TRIAL: &str = "200";

struct Move {
    route: Route,
    part: Part,
}

enum Part {
    Trial(Box<Trial>),
    All(All),
}

struct All {
    timing: Timing,
    folder: Folder,
    network: Network,
    /// Whether the plan that was sent leaves nothing to come back for.
    is_last: AtomicBool,
}

pub fn routes(routes: Routes) -> Routes {
    routes
        .get(TRIAL, ask)
        .post(TRIAL, move_trial)
        .post(ALL, move_all)
}

fn ask(request: &Request) -> Result<Reply> {
    if OldWallet::opened(request)?.is_none() {
        return Ok(Reply::to(PATH));
    }
    let mut form = request.form();
    form.set("amount", USUAL_TRIAL);
    Ok(question(&form))
}

fn question(form: &Form) -> Reply {
    let body = html! {
        p { "Move a little, and see it arrive. The rest stays in your old wallet until you move it too." }
        div.card {
            (form.post(TRIAL, html! {
                (form.text("amount", "Amount in CKB"))
                div.actions { button.button { "Review" } a.button.quiet href=(PATH) { "Back" } }
            }))
        }
    };
    page("Try a small amount", body).into()
}

fn move_trial(request: &Request) -> Result<Reply> {
    let Some(old) = OldWallet::opened(request)? else {
        return Ok(Reply::to(PATH));
    };
    request.work("Planning the trial", move |request| {
        let mut form = request.form();
        let amount = form.shannons("amount").and_then(|amount| {
            let wallet = request.wallet()?;
            let route = old.route(&wallet)?;
            let part = Part::Trial(Box::new(route.trial(&wallet, amount)?));
            flow::review(request, Move { route, part })
        });
        Ok(form
            .check("amount", amount)
            .unwrap_or_else(|| question(&form)))
    })
}

fn move_all(request: &Request) -> Result<Reply> {
    let Some(old) = OldWallet::opened(request)? else {
        return Ok(Reply::to(PATH));
    };
    request.work("Planning the move", move |request| {
        let wallet = request.wallet()?;
        let route = old.route(&wallet)?;
        let timing = dao::timing(&request.form);
        // A page from before the last move still has the button.
        let order = route.everything(timing);
        if wallet.preview(&order)?.plan().drafts.is_empty() {
            return Ok(Reply::to(PATH));
        }
        let part = Part::All(All {
            timing,
            folder: request.app.folder.clone(),
            network: wallet.network().clone(),
            is_last: AtomicBool::new(false),
        });
        flow::review(request, Move { route, part })
    })
}

impl Job for Move {
    fn title(&self) -> String {
        match self.part {
            Part::Trial(_) => "Move a trial amount".into(),
            Part::All(_) => "Move your old wallet".into(),
        }
    }

    fn begin<'w>(&self, _: &'w Wallet, engine: Engine<'w>) -> Result<Begun<'w>> {
        let payment = match &self.part {
            Part::Trial(order) => engine.begin(&**order, None),
            Part::All(all) => engine.begin(&self.route.everything(all.timing), None),
        };
        Ok(payment?.into())
    }

    fn keys(&self) -> Vec<Account> {
        vec![self.route.old.account.clone()]
    }

    fn payer(&self) -> Option<Payer> {
        Some(payer(&self.route.from))
    }

    fn sign<'w>(
        &self,
        wallet: &'w Wallet,
        payment: Payment<'w, Planned>,
        keys: &[SecretKey],
    ) -> Result<Payment<'w, Signed>> {
        self.route.sign(wallet, payment, keys)
    }

    fn explain(&self, _: &Wallet, plan: &Plan, reviews: &[Review]) -> Result<Markup> {
        Ok(html! {
            @if let Part::All(_) = self.part {
                section.card {
                    h2 { "Moves now to " (self.route.old.account.name) }
                    (plan::moving(&Summary::of(reviews, self.route.to.lock())))
                }
                (remainder::sections(plan))
            }
        })
    }

    /// The reminder is stored first, as the app may be closed while the move is on its way.
    fn before_sending(&self, payment: &Payment<Checked>) -> Result<()> {
        let Part::All(all) = &self.part else {
            return Ok(());
        };
        let plan = payment.plan();
        let is_last = !plan.drafts.is_empty() && plan.come_back().is_none();
        all.is_last.store(is_last, Ordering::Relaxed);
        if plan.come_back().is_some() {
            reminders::note(&all.folder, &all.network, &self.route, plan)?;
        }
        Ok(())
    }

    fn after(&self, _: &Request, _: &[Receipt]) -> Result<()> {
        if let Part::All(all) = &self.part
            && all.is_last.load(Ordering::Relaxed)
        {
            reminders::forget(&all.folder, &all.network, &self.route)?;
        }
        Ok(())
    }

    fn notes(&self, plan: &Plan) -> Markup {
        remainder::notes(plan)
    }

    fn next(&self) -> Link {
        match self.part {
            Part::Trial(_) => Link::new(PATH, "Move the rest"),
            Part::All(_) => Link::new(PATH, "See what is left"),
        }
    }

    fn back(&self) -> String {
        PATH.into()
    }

    fn button(&self) -> String {
        "Move it".into()
    }
}
