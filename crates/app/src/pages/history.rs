//! What came and went, a page at a time, and all of it as a spreadsheet.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::text::printable;
use ckb_sphincs_wallet::report::ledger::{self, Dialect};
use ckb_sphincs_wallet::{Event, EventKind, LockChoice, Period};
use ckb_types::packed::Script;
use maud::{Markup, html};

use crate::form::Form;
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::server::Routes;
use crate::view::Names;
use crate::view::parts::{address, ckb, date, shorten, submit, token};

const TAB: &str = "history";
const TITLE: &str = "History";
const PER_PAGE: usize = 20;
/// Of a transaction's senders, payees and notes. The export has them all.
const MAX_LISTED: usize = 10;

pub fn routes(routes: Routes) -> Routes {
    routes
        .get(TAB, |request| request.load(TAB, TITLE, page))
        .get("history/export", |request| Ok(export_page(&request.form())))
        .post("history/export", export)
}

fn page(request: &Request) -> Result<Page> {
    let number = request.form.value("page").parse::<u16>().unwrap_or(1);
    let number = usize::from(number.max(1));
    let start = (number - 1) * PER_PAGE;
    let wallet = request.viewer()?;
    let holder = request.account()?.holder;
    let locks = wallet
        .funds()
        .history_locks(&holder, &LockChoice::default())?;
    let mut events = wallet.recent_history(&locks, start..start + PER_PAGE + 1)?;
    let has_older = events.len() > PER_PAGE;
    events.truncate(PER_PAGE);
    let body = html! {
        section.card {
            div.heading {
                h2 { @if number == 1 { "Newest first" } @else { "Page " (number) } }
                a.button.quiet.small href="history/export" { "Export" }
            }
            (list(wallet.network(), &events, &Names::of(&request.app, &wallet)?))
            @if number > 1 || has_older {
                nav.actions aria-label="Pages" {
                    @if number > 1 { a.button.quiet href={ "history?page=" (number - 1) } { "Newer" } }
                    @if has_older { a.button.quiet href={ "history?page=" (number + 1) } { "Older" } }
                }
            }
        }
    };
    Ok(Page::new(TITLE, body))
}

pub fn list(network: &Network, events: &[Event], names: &Names) -> Markup {
    html! {
        @if events.is_empty() { p.muted { "Nothing has come or gone yet." } }
        @for event in events {
            details.event { (summary(network, event, names)) (facts(network, event, names)) }
        }
    }
}

fn summary(network: &Network, event: &Event, names: &Names) -> Markup {
    let (what, word, others): (_, _, &[Script]) = match event.kind {
        EventKind::Received => ("Received", "from", &event.senders),
        EventKind::Sent => ("Paid", "to", &event.payees),
        EventKind::DaoDeposit => ("Deposited in the Nervos DAO", "", &[]),
        EventKind::DaoRequest => ("Asked to withdraw from the Nervos DAO", "", &[]),
        EventKind::DaoClaim => ("Withdrawn from the Nervos DAO", "", &[]),
        _ => ("Moved within the wallet", "", &[]),
    };
    let signed = |is_outgoing: bool, amount: Markup| {
        html! { div.gain[!is_outgoing] { @if is_outgoing { "−" } @else { "+" } (amount) } }
    };
    let shannons = u64::try_from(event.change.unsigned_abs()).unwrap_or(u64::MAX);
    let memo = event.payments.iter().find_map(|it| it.memo.as_ref());
    html! {
        summary {
            div {
                strong { (what) }
                @if let Some(first) = others.first() {
                    " " (word) " "
                    @match names.get(first) {
                        Some(name) => { (name) }
                        None => { code { (shorten(&ledger::address(network, first))) } }
                    }
                    @if others.len() > 1 { " and " (others.len() - 1) " more" }
                }
                div.hint {
                    (date(event.time))
                    @if let Some(memo) = memo { " · " (printable(memo)) }
                }
            }
            div.sum {
                @for change in &event.tokens { (signed(change.is_outgoing, token(&change.token))) }
                @if shannons > 0 { (signed(event.change < 0, ckb(shannons))) }
            }
        }
    }
}

fn facts(network: &Network, event: &Event, names: &Names) -> Markup {
    let party = |lock: &Script| {
        html! {
            @if let Some(name) = names.get(lock) { div { (name) } }
            (address(&ledger::address(network, lock)))
        }
    };
    let memos = event.payments.iter().filter_map(|it| it.memo.as_ref());
    html! {
        dl.facts {
            @for lock in event.senders.iter().take(MAX_LISTED) { dt { "From" } dd { (party(lock)) } }
            @for lock in event.payees.iter().take(MAX_LISTED) { dt { "To" } dd { (party(lock)) } }
            @if event.senders.len().max(event.payees.len()) > MAX_LISTED {
                dt { "And others" } dd { "The export lists them." }
            }
            @for memo in memos.take(MAX_LISTED) { dt { "Note" } dd { (printable(memo)) } }
            @if let Some(fee) = event.fee { dt { "Fee" } dd { (ckb(fee)) } }
            dt { "Transaction" } dd { (address(&format!("{:#x}", event.tx_hash))) }
        }
    }
}

fn export_page(form: &Form) -> Reply {
    let fields = html! {
        (form.text("from", "From").hint("A day, a month or a year, such as 2027-05-01. Leave it empty to start at the beginning."))
        (form.text("to", "Up to and including").hint("Leave it empty to end today. Dates are in UTC."))
        (form.checkbox("comma", "My spreadsheet writes one and a half as 1,5"))
        (submit("Make the file"))
    };
    let body = html! {
        p.lead { "A CSV file for any spreadsheet, with a row for each payee and each fee." }
        div.card { (form.post("history/export", fields)) }
    };
    Page::new("Export the history", body).tab(TAB).into()
}

fn export(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let [from, to] = ["from", "to"].map(|name| {
        let text = Some(form.value(name)).filter(|it| !it.is_empty());
        let period = text.map(str::parse::<Period>).transpose();
        form.check(name, period).flatten()
    });
    let period = form.check("to", Period::spanning(from, to));
    let Some(period) = period.filter(|_| !form.has_errors()) else {
        return Ok(export_page(&form));
    };
    let dialect = if form.is_checked("comma") {
        Dialect::DecimalComma
    } else {
        Dialect::DecimalPoint
    };
    let holder = request.account()?.holder;
    request.work("Making the file", move |request| {
        let wallet = request.wallet()?;
        let locks = wallet
            .funds()
            .history_locks(&holder, &LockChoice::default())?;
        let events = wallet.history_in(&locks, period)?;
        let csv = ledger::to_csv(wallet.network(), &events, dialect);
        Ok(Reply::download(
            "history.csv",
            "text/csv; charset=utf-8",
            csv,
        ))
    })
}
