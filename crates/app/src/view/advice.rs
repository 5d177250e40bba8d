//! The libraries' errors and steps, in words for someone who knows nothing of the chain's workings.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::delegated::OWNER_CELL;
use ckb_sphincs_core::{Error, ErrorKind};
use ckb_sphincs_wallet::payment::Problem;
use ckb_sphincs_wallet::{Cause, Staleness};
use maud::{Markup, html};

use super::parts::{problem, sentence};
use crate::reply::Page;

/// A message with one of these goes under "Details".
const JARGON: [&str; 5] = ["cell", "witness", "cycles", "capacity", "script"];

/// The libraries' terms, and what they are called here.
const TERMS: [(&str, &str); 2] = [
    ("a secp256k1 wallet's", "an old wallet's"),
    (
        "BIP-39's English list",
        "the list of words that phrases use",
    ),
];

/// So many faulty rows of a spreadsheet are named.
const MAX_ROWS: usize = 20;

/// How steps start, and what they are called here.
const STEPS: [(&str, &str); 11] = [
    ("Checking the cells", "Checking your funds"),
    ("Checking the destination", "Checking the address"),
    ("Collecting cells", "Collecting your funds"),
    ("Looking at tokens", "Looking at tokens and deposits"),
    ("Rehearsing", "Testing the lock"),
    ("Running the scripts", "Checking the signatures"),
    ("Sending", "Sending"),
    ("Waiting (", "Waiting for an earlier payment"),
    ("Waiting for another run", "Waiting for an earlier payment"),
    ("Waiting for its block", "Waiting for the network"),
    ("Waiting for the code", "Waiting for the network"),
];

pub fn plain_step(step: &str) -> String {
    let known = STEPS.iter().find(|it| step.starts_with(it.0));
    known.map_or(step, |it| it.1).into()
}

/// What has gone wrong, and what to do about it.
pub fn words(error: &Error) -> Markup {
    let plain = |text: String, (term, words): (&str, &str)| text.replace(term, words);
    let facts = sentence(TERMS.into_iter().fold(error.to_string(), plain));
    let is_technical = JARGON.iter().any(|it| facts.to_lowercase().contains(it));
    let fallback = || is_technical.then(|| for_kind(error.kind()).into());
    html! {
        @if let Some(advice) = for_cause(error).or_else(fallback) {
            span.lines { (advice) }
            details { summary { "Details" } p.lines { (facts) } }
        } @else {
            span.lines { (facts) }
        }
    }
}

pub fn page(error: &Error) -> Page {
    let body = html! {
        (problem(error))
        div.actions { a.button href="" { "Go to the overview" } }
    };
    Page::new("That did not work", body)
}

/// For a page that could not be read from the node.
pub fn trouble(error: &Error, path: &str) -> Markup {
    html! {
        (problem(error))
        div.actions {
            @if lacks_lock(error) { a.button href="get-safe" { "Install it in Get safe" } }
            a.button.quiet[lacks_lock(error)] href=(path) { "Try again" }
        }
    }
}

/// Whether installing the lock's code would mend it.
pub fn lacks_lock(error: &Error) -> bool {
    matches!(
        error.cause(),
        Some(
            Cause::NoPermanentCopy { .. }
                | Cause::OnlySpendableCopy(_)
                | Cause::CodeNotQuantumSafe(_)
                | Cause::NeverDeployed { .. }
                | Cause::CodeGone { .. }
        )
    )
}

fn for_kind(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::Funds => {
            "There is not enough for this. Beside the fee, what stays behind must be nothing, or \
             about 75 CKB or more."
        }
        ErrorKind::Input => "This cannot be used.",
        ErrorKind::Refused => "The wallet refuses this, as it could lose funds.",
        _ => "This could not be done.",
    }
}

fn for_cause(error: &Error) -> Option<String> {
    if error.kind() == ErrorKind::Unsettled {
        let advice = "A payment may be on its way. Do not pay again: the overview shows where it \
                      stands.";
        return Some(advice.into());
    }
    if error.cause::<Staleness>().is_some() {
        let advice = "The node has not caught up with the network, so it may show old amounts. \
                      Let it catch up, and check this computer's clock.";
        return Some(advice.into());
    }
    let of_payment = error.cause().and_then(for_payment);
    let of_node = (error.kind() == ErrorKind::Node).then_some(
        "The network cannot be reached right now. Your funds are not affected. Check your \
         connection or your node, and try again.",
    );
    let of_wallet = error.cause().and_then(for_wallet);
    of_wallet.or(of_payment.or(of_node).map(Into::into))
}

fn for_rows(faults: &[Error]) -> String {
    let mut text = format!("{} rows cannot be paid.", faults.len());
    for fault in faults.iter().take(MAX_ROWS) {
        let facts = sentence(fault);
        let row = facts.split_once(':').map(|(row, _)| row);
        text += &match row.zip(for_cause(fault)) {
            Some((row, advice)) => format!("\n{row}: {advice}"),
            None => format!("\n{facts}"),
        };
    }
    if faults.len() > MAX_ROWS {
        text += "\nMend these, and the next try names the others.";
    }
    text
}

fn for_payment(problem: &Problem) -> Option<&'static str> {
    Some(match problem {
        Problem::PayerBusy | Problem::EqualRunAlive(_) | Problem::EqualUnsettled(_) => {
            "An earlier payment from this wallet is not through yet, so this one was not sent. \
             The overview shows where it stands."
        }
        Problem::SamePayee(_) => {
            "A payment file for the same recipient is still open. Send or cancel that one first."
        }
        Problem::CellSpent { .. } | Problem::CellContested(_) => {
            "Another payment has used these funds, so nothing was sent."
        }
        Problem::Reserved { .. } | Problem::CellHeld { .. } => {
            "The rest of your funds are set aside for a payment that is not finished. Finish or \
             cancel that one first."
        }
        _ => return None,
    })
}

fn for_wallet(cause: &Cause) -> Option<String> {
    let advice = match cause {
        Cause::BelowMinimum { least, .. } => {
            &format!("The network takes no payment of less than {least} to this address.")
        }
        Cause::UnknownLock => {
            "The wallet does not know this kind of address, and cannot tell whether its owner \
             could spend the funds. Ask for another address."
        }
        Cause::NoIndexer { .. } | Cause::PartialIndex { .. } => {
            "This node cannot list what an address holds. Turn its indexer on, or use another node."
        }
        Cause::WrongNetwork { .. } => "This node is on another network than the one you chose.",
        Cause::Disagreement { .. } => {
            "The nodes contradict each other, so one is faulty or lying. Try again later."
        }
        Cause::NoAddress(_)
        | Cause::NoDeployment { .. }
        | Cause::NeverDeployed { .. }
        | Cause::NoPermanentCopy { .. }
        | Cause::OnlySpendableCopy(_)
        | Cause::CodeNotQuantumSafe(_) => {
            "This wallet has no address yet, as its lock is not safely installed on this network."
        }
        Cause::CodeGone { .. } => {
            "This wallet's lock has been taken off the network. The funds are frozen, and not \
             lost: anyone can install it again."
        }
        Cause::NotAPrincipal(_) => {
            "A vault's owner and its heir each need a quantum-safe address of their own, such as \
             the one under Receive in this app."
        }
        Cause::NoOwnerCell { .. } => &format!(
            "A vault opens only for someone who has {} in their own wallet. Anyone can send it \
             there, and it is not used up.",
            Ckb(OWNER_CELL)
        ),
        Cause::VaultOnlyFound => {
            "This file names no heir. Choose the owner's wallet, and Vaults finds the vault by itself."
        }
        Cause::UntimelyRequest(_) => {
            "Nothing was sent, as this is a bad time to withdraw. Nervos DAO shows the best days."
        }
        Cause::NotInDao(_) => "That deposit has moved meanwhile.",
        Cause::UnsureSymbol { symbol, .. } => &format!(
            "Anyone can call a token {symbol}. Choose the one that you mean from the list."
        ),
        Cause::FaultyRows(faults) => &for_rows(faults),
        _ => return None,
    };
    Some(advice.into())
}
