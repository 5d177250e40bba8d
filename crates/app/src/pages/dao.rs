//! The Nervos DAO: deposits with their dates, and the three steps.

use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::delay;
use ckb_sphincs_core::text::{out_point_to_text, parse_out_point};
use ckb_sphincs_core::{Error, Result, error};
use ckb_sphincs_wallet::orders::{self, Claim, Deposit, Order, Plan, Timing, Which};
use ckb_sphincs_wallet::{Cause, LockChoice, Phase, Reason, Sources, Stake, Wallet};
use maud::{Markup, html};

use super::action::Action;
use crate::Account;
use crate::flow::Link;
use crate::form::Form;
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::server::Routes;
use crate::view::parts::{Tone, ckb, ckb_in_words, date, notice, submit};

const TAB: &str = "dao";
const TITLE: &str = "Nervos DAO";
const PLANNING: &str = "Planning";
const ALL: &str = "all";
/// Those whose next step is nearest are listed.
const MAX_ROWS: usize = 100;

pub fn routes(routes: Routes) -> Routes {
    routes
        .get(TAB, |request| {
            request.load(TAB, TITLE, |it| page(it, &it.form()))
        })
        .post("dao/deposit", |it| it.work(PLANNING, deposit))
        .post("dao/request", |it| it.work(PLANNING, request_withdrawal))
        .post("dao/claim", |it| it.work(PLANNING, claim))
}

#[derive(Default)]
struct Savings {
    /// With whether a transaction is already moving it.
    stakes: Vec<(Stake, bool)>,
    spendable: u64,
}

impl Savings {
    fn of(wallet: &Wallet, account: &Account) -> Result<Self> {
        let funds = wallet.funds();
        let mut savings = Self::default();
        for balance in funds.balances(&account.holder, &LockChoice::default())? {
            let holdings = &balance.holdings;
            savings.spendable += total(&holdings.spendable);
            for stake in funds.stakes(holdings)? {
                let mut moving = holdings.left_for(Reason::BeingSpent);
                let is_moving = moving.any(|it| it.out_point == stake.cell.out_point);
                savings.stakes.push((stake, is_moving));
            }
        }
        savings.stakes.sort_by_key(|it| it.0.next_step());
        Ok(savings)
    }

    fn ready(&self, phase: Phase) -> usize {
        let at_rest = self.stakes.iter().filter(|it| !it.1).map(|it| &it.0);
        let ready = at_rest.filter(|it| it.phase == phase && it.next_step().is_none());
        ready.count()
    }
}

fn page(request: &Request, form: &Form) -> Result<Page> {
    let savings = Savings::of(&request.viewer()?, &request.account()?)?;
    let stakes = &savings.stakes;
    let now = request.app.world.now();
    let fields = html! {
        (form.text("amount", "Amount")
            .hint(format!("{} is ready to spend.", ckb_in_words(savings.spendable))))
        (submit("Review the deposit"))
    };
    let body = html! {
        p.lead {
            "CKB in the Nervos DAO earns a share of all new CKB. A deposit runs for 30 days at a "
            "time, and renews by itself. To get it back, withdraw it, and collect it when its 30 "
            "days are over."
        }
        @if !stakes.is_empty() {
            section.card.balance {
                span.muted { "Deposited" }
                div.figure { (ckb(total(stakes.iter().map(|it| &it.0.cell)))) }
                dl.parts {
                    div { dt { "Earned so far" } dd { (ckb(stakes.iter().map(|it| it.0.terms.earned).sum())) } }
                }
                @if savings.ready(Phase::Deposited) > 1 {
                    (button("dao/request", ALL, "Withdraw all that are near their end", false, form))
                }
                @if savings.ready(Phase::Claimable) > 1 {
                    (button("dao/claim", ALL, "Collect all that are ready", false, form))
                }
            }
            ul.card.rows {
                @for (stake, is_moving) in stakes.iter().take(MAX_ROWS) {
                    (row(stake, *is_moving, now, form))
                }
                @if stakes.len() > MAX_ROWS {
                    li.muted { "And " (stakes.len() - MAX_ROWS) " more, with later dates." }
                }
            }
        }
        section.card { h2 { "Make a deposit" } (form.post("dao/deposit", fields)) }
    };
    Ok(Page::new(TITLE, body).tab(TAB))
}

fn row(stake: &Stake, is_moving: bool, now: u64, form: &Form) -> Markup {
    let name = out_point_to_text(&stake.cell.out_point);
    let is_due = stake.next_step().is_none();
    let [from, until] = stake.request_times().map(date);
    let end = date(stake.cycle_ends);
    let (tone, state) = match stake.phase {
        _ if is_moving => (Tone::Info, "On its way"),
        Phase::Deposited => (Tone::Good, "Earning"),
        Phase::Requested => (Tone::Info, "Being withdrawn"),
        Phase::Claimable => (Tone::Warning, "Ready to collect"),
    };
    html! {
        li {
            div {
                strong { (ckb(stake.cell.capacity())) } " " span.badge.(tone.class()) { (state) }
                div.gain { (ckb(stake.terms.earned)) " earned" }
                span.hint {
                    @match stake.phase {
                        Phase::Deposited if is_due => {
                            "Its 30 days end about " (end) ". To have it back then, withdraw it by " (until) "."
                        }
                        Phase::Deposited => {
                            "Its 30 days end about " (end) ". The best time to withdraw is from "
                            (from) " to " (until) "."
                        }
                        Phase::Requested => {
                            "You can collect it from about " (end) ", in "
                            (delay::in_words(stake.cycle_ends.saturating_sub(now))) "."
                        }
                        Phase::Claimable => { "It earns nothing more." }
                    }
                }
            }
            @match stake.phase {
                Phase::Deposited if !is_moving => { (button("dao/request", &name, "Withdraw", !is_due, form)) }
                Phase::Claimable if !is_moving => { (button("dao/claim", &name, "Collect", false, form)) }
                _ => {}
            }
        }
    }
}

fn button(path: &str, deposit: &str, label: &str, is_quiet: bool, form: &Form) -> Markup {
    let fields = html! {
        (form.hidden("deposit", deposit))
        div.actions { button.button.quiet[is_quiet] { (label) } }
    };
    form.post(path, fields)
}

fn which(form: &Form) -> Result<Which> {
    match form.value("deposit") {
        ALL => Ok(Which::All),
        name => parse_out_point(name).map(Which::One),
    }
}

fn action<O: Order + 'static>(
    request: &Request,
    title: &str,
    order: impl Fn(Sources) -> O + Send + Sync + 'static,
) -> Result<Action> {
    let account = request.account()?;
    let holder = account.holder.clone();
    let mut action = Action::new(&account, title, TAB, move |wallet| {
        let from = wallet.sources(&holder, &LockChoice::default())?;
        Ok(Box::new(order(from)))
    });
    action.next = Link::new(TAB, "See your deposits");
    Ok(action)
}

fn deposit(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let started = form.shannons("amount").and_then(|amount| {
        let order = move |from| Deposit { from, amount };
        let mut action = action(request, "Deposit in the Nervos DAO", order)?;
        action.button = "Confirm and deposit";
        action.explain = |_| {
            let words =
                html! { "The deposit stays yours, but cannot be spent for at least 30 days." };
            notice(Tone::Info, words)
        };
        action.start(request)
    });
    if let Some(Cause::BelowMinimum { least, .. }) = started.as_ref().err().and_then(Error::cause) {
        form.fail("amount", &format!("A deposit cannot be less than {least}."));
    }
    match form.check("amount", started) {
        Some(reply) => Ok(reply),
        None => Ok(page(request, &form)?.into()),
    }
}

fn request_withdrawal(request: &Request) -> Result<Reply> {
    let form = request.form();
    let which = which(&form)?;
    let timing = timing(&form);
    let order = move |from| orders::Request {
        from,
        which: which.clone(),
        timing,
    };
    let mut action = action(request, "Withdrawal from the Nervos DAO", order)?;
    action.button = "Confirm and withdraw";
    action.explain = come_back;
    match action.start(request) {
        Err(refusal) if matches!(refusal.cause(), Some(Cause::UntimelyRequest(_))) => {
            Ok(bad_time(request, &form)?.into())
        }
        started => started,
    }
}

/// A form's field `now` says that the user knows what an untimely request costs.
pub fn timing(form: &Form) -> Timing {
    if form.is_checked("now") {
        Timing::Now
    } else {
        Timing::NearCycleEnd
    }
}

/// When the withdrawals that a plan leaves can be collected.
pub fn come_back(plan: &Plan) -> Markup {
    let is_requested = |it: &&Stake| it.phase == Phase::Requested;
    let requested = plan.waiting.iter().filter(is_requested);
    html! {
        @if let Some(first) = requested.map(|it| it.cycle_ends).min() {
            (notice(Tone::Info, html! {
                "A deposit that is being withdrawn earns nothing more. Come back from about "
                (date(first)) " to collect it."
            }))
        }
    }
}

fn bad_time(request: &Request, form: &Form) -> Result<Page> {
    let name = form.value("deposit");
    let meant = parse_out_point(name)?;
    let savings = Savings::of(&request.wallet()?, &request.account()?)?;
    let mut stakes = savings.stakes.iter().map(|it| &it.0);
    let stake = stakes.find(|it| it.cell.out_point == meant);
    let stake = stake.ok_or_else(|| error!(Input, "that deposit has moved meanwhile"))?;
    let [from, until] = stake.request_times();
    let amount = ckb(stake.cell.capacity());
    let fields = html! {
        (form.hidden("deposit", name))
        (form.hidden("now", "yes"))
        div.actions {
            a.button href=(TAB) { "Leave it earning" }
            button.button.quiet { "Withdraw now anyway" }
        }
    };
    let body = html! {
        section.card {
            @if from > stake.cycle_ends {
                p {
                    "The 30 days of your " (amount) " end within the hour. If the network confirms "
                    "the withdrawal too late, the deposit waits 30 more days and earns nothing."
                }
            } @else {
                p {
                    "Your " (amount) " would stop earning now, and you would not get it any sooner: "
                    "it cannot be collected before about " strong { (date(stake.cycle_ends)) } "."
                }
            }
            p { "The best time to withdraw is from " (date(from)) " to " (date(until)) "." }
            (form.post("dao/request", fields))
        }
    };
    Ok(Page::new("This is a bad time to withdraw", body).tab(TAB))
}

fn claim(request: &Request) -> Result<Reply> {
    let which = which(&request.form)?;
    let order = move |from| Claim {
        from,
        which: which.clone(),
    };
    let mut action = action(request, "Collecting from the Nervos DAO", order)?;
    action.button = "Confirm and collect";
    action.start(request)
}
