//! What an owner does with a vault: renew it, and move funds in and out.

use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_wallet::orders::{Migrate, Order, Origin, Plan, Renew, Timing, Transfer};
use ckb_sphincs_wallet::{Holder, LockChoice, Phase, Reason, Wallet};
use maud::{Markup, html};

use super::{find, one, path_of};
use crate::flow::Link;
use crate::form::Form;
use crate::pages::action::Action;
use crate::pages::dao;
use crate::reply::Reply;
use crate::request::Request;
use crate::view::parts::{Tone, date, notice};

pub fn renew(request: &Request) -> Result<Reply> {
    let (account, vault) = find(request)?;
    let path = path_of(&account);
    let title = format!("Renewal of {}", account.name);
    let mut action = Action::new(&account, title, &path, move |wallet| {
        Ok(Box::new(Renew::new(&wallet.funds(), &vault)?))
    });
    action.button = "Confirm and renew";
    action.next = Link::new(&path, "See the vault");
    action.explain = explain_renewal;
    let mut form = request.form();
    match form.check("", action.start(request)) {
        Some(reply) => Ok(reply),
        None => Ok(one::page(request, &form)?.into()),
    }
}

fn explain_renewal(plan: &Plan) -> Markup {
    let has = |phase| plan.waiting.iter().any(|it| it.phase == phase);
    let requested = plan
        .waiting
        .iter()
        .filter(|it| it.phase == Phase::Requested);
    let words = html! {
        "The funds move back into the vault, and the heir's wait starts again."
        @if has(Phase::Deposited) {
            " A young deposit in the Nervos DAO goes on earning, and keeps its date."
        }
        @if let Some(first) = requested.map(|it| it.cycle_ends).min() {
            " A deposit is being withdrawn, as only that restarts its time. Renew again from about "
            (date(first)) " to deposit it anew."
        }
    };
    html! { (notice(Tone::Info, words)) (left_behind(plan)) }
}

/// What a move of everything does not take, and when to come back for it.
pub fn explain_rest(plan: &Plan) -> Markup {
    let due = plan.left.iter().filter_map(|(_, why)| why.due());
    html! {
        (dao::come_back(plan))
        @if let Some(first) = due.map(|it| it.about).min() {
            (notice(Tone::Info, html! { "More opens later. Come back from about " (date(first)) "." }))
        }
        (left_behind(plan))
    }
}

fn left_behind(plan: &Plan) -> Markup {
    let is_explained = |why| matches!(why, Reason::Dao | Reason::NotDue(_) | Reason::KeptAsOwner);
    html! {
        @if plan.left.iter().any(|it| !is_explained(it.1)) {
            (notice(Tone::Warning, html! { "Some funds cannot move now, and stay as they are." }))
        }
    }
}

pub fn transfer(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let started = transfer_action(request, &form).and_then(|it| it.start(request));
    match form.check("amount", started) {
        Some(reply) => Ok(reply),
        None => Ok(one::page(request, &form)?.into()),
    }
}

fn transfer_action(request: &Request, form: &Form) -> Result<Action> {
    let (account, vault) = find(request)?;
    let path = path_of(&account);
    let owner = request.app.folder.owner_of(&vault)?;
    let owner = owner.ok_or_else(|| error!(Input, "its owner's wallet is not in this app"))?;
    let amount = match (form.value("amount"), form.is_checked("all")) {
        ("", true) => None,
        (text, is_all) => {
            let is_clear = !text.is_empty() && !is_all;
            ensure!(
                is_clear,
                Input,
                "either type an amount, or tick \"Move everything\""
            );
            Some(form.shannons("amount")?)
        }
    };
    let (from, to) = match form.value("way") {
        "in" => (owner, account),
        "out" => (account, owner),
        _ => return Err(error!(Input, "choose which way to move the funds")),
    };
    let title = format!("Move from {} to {}", from.name, to.name);
    let payer = from.holder.clone();
    let mut action = Action::new(&from, title, &path, move |wallet| {
        order(wallet, &payer, &to.holder, amount, None)
    });
    action.button = "Confirm and move";
    action.next = Link::new(&path, "See the vault");
    action.explain = explain_rest;
    Ok(action)
}

/// Moves an amount, or else everything. With a timing for the DAO, its deposits move too.
pub fn order(
    wallet: &Wallet,
    from: &Holder,
    to: &Holder,
    amount: Option<u64>,
    dao: Option<Timing>,
) -> Result<Box<dyn Order>> {
    let from = wallet.sources(from, &LockChoice::default())?;
    let to = wallet.rehearse_absent(to, &wallet.usual_target(to)?)?;
    Ok(match amount {
        Some(amount) => {
            to.check_amount(amount)?;
            Box::new(Transfer { from, to, amount })
        }
        None => Box::new(Migrate {
            from: Origin::Holder(from),
            to,
            dao,
            code_deps: Vec::new(),
            leave: Vec::new(),
        }),
    })
}
