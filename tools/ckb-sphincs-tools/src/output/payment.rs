//! What the payment engine reports, and what to do about it, in this tool's flags and commands.

use ckb_sphincs_core::text::{count, printable};
use ckb_sphincs_core::{Error, ErrorKind};
use ckb_sphincs_wallet::deposits::Undone;
use ckb_sphincs_wallet::payment::{
    Delay, Doubt, FINAL_DEPTH, Next, Other, Problem, Remark, State, Status, Unfinished,
};
use ckb_sphincs_wallet::report::UndoneReport;
use ckb_types::H256;
use serde_json::{Value, json};

use super::report::PROGRAM;
use super::ui::Ui;

const RERUN: &str = "run the same command again, which never pays twice";

/// Whether it is the payment that is on its way, and not its end.
pub fn is_payment(status: &Status) -> bool {
    matches!(
        status.state,
        State::Committed | State::Submitted | State::Dropped
    )
}

pub fn status_line(status: &Status) -> String {
    let hash = &status.tx_hash;
    let block = count(status.block.unwrap_or_default());
    let depth = count(status.depth);
    let line = match status.state {
        State::Committed => format!("Committed {hash:#x} in block {block}, at depth {depth}"),
        State::Submitted => format!("Submitted {hash:#x}: it is in the node's pool"),
        State::Built => format!("Built {hash:#x}: it is in a file, and the node does not have it"),
        State::Dropped => {
            format!("Dropped {hash:#x}: the node does not have it, and it may still commit")
        }
        State::Replaced => format!("Replaced {hash:#x}: another attempt makes its payment"),
        State::Void => format!("Void {hash:#x}: it can never commit"),
        State::Cancelling => format!("Cancelling {hash:#x}: the payment may still commit"),
        State::Cancelled => format!("Cancelled by {hash:#x} in block {block}, at depth {depth}"),
        _ => format!("Unknown {hash:#x}: neither the node nor the home folder has it"),
    };
    line + "\n"
}

/// With its id and its rival.
pub fn status_lines(status: &Status) -> String {
    let mut text = status_line(status);
    if let Some(rival) = &status.rival {
        text += &format!("  in its place is {rival:#x}\n");
    }
    if let Some(id) = &status.id {
        text += &format!("  id \"{}\"\n", printable(id));
    }
    text
}

/// With what to do about it.
pub fn unfinished_lines(payment: &Unfinished) -> String {
    let mut text = status_lines(&payment.status);
    if let Some(file) = &payment.file {
        text += &format!("  file {}\n", printable(file));
    }
    if payment.undone {
        text += "  It was reported, and has been UNDONE by a reorganisation or a lost pool.\n";
    }
    let cancel = format!("`tx cancel --tx-hash {:#x}`", payment.status.tx_hash);
    let again = match payment.file {
        Some(_) => "Send its file again",
        None => "Run its command again",
    };
    let next = match payment.next {
        Next::Rerun if payment.file.is_some() && payment.status.state == State::Void => {
            format!("Nobody was paid. Build it anew, or end it with {cancel}.")
        }
        Next::Rerun => format!("{again}, or end it with {cancel}."),
        Next::Resend if payment.status.state == State::Cancelling => {
            format!("Run {cancel} again. The payer's next payment also sends the cancellation.")
        }
        Next::Resend => {
            format!("{again}, or end it with {cancel}. The payer's next payment sends it too.")
        }
        Next::SendFile => format!("Sign it and `tx send` it, or end it with {cancel}."),
        Next::CancelAgain => format!("Run {cancel} again."),
        _ if payment.status.state == State::Dropped => {
            "Another transaction has taken its cell. Wait, and look again.".into()
        }
        _ => format!("Wait: it is final once it is {FINAL_DEPTH} blocks deep."),
    };
    format!("{text}  {next}\n")
}

pub fn warn_of_remarks(ui: &Ui, remarks: &[Remark]) {
    let mut resent = Vec::new();
    for remark in remarks {
        let advice = match remark {
            Remark::Resending(other) => {
                resent.push(&other.tx_hash);
                ". To stop that, `tx cancel` it first"
            }
            Remark::Stranded(_) | Remark::Dependant(_) => ". `tx list` says what to do",
            Remark::Repeats(_) => ". To replace that file, pass --replaces",
            _ => "",
        };
        ui.warn(&format!("{remark}{advice}"));
    }
    if !resent.is_empty() {
        ui.add_to_report("resent", json!(resent));
    }
}

pub fn advice(error: &Error) -> Option<String> {
    let advice = match error.cause()? {
        Problem::Delayed { tx_hash, delay } => return Some(for_delay(tx_hash, delay)),
        Problem::InDoubt(doubt) => return Some(for_doubt(doubt)),
        Problem::LeftCells(_) => "run the same command again to move them",
        Problem::NotClosed(_) => {
            "until it is, the same command reports this payment and makes no new one. Run it again"
        }
        Problem::OtherTerms(_) => "`tx status --id` shows that payment",
        Problem::OtherPayment(_) => {
            "see `tx status --tx-hash`. If this file is another payment, build it again"
        }
        Problem::SameTransaction(_) => "name another --fee",
        Problem::EqualUnsettled(other) => &format!(
            "first {}, or end it with `tx cancel --tx-hash {:#x}`",
            finish(other),
            other.tx_hash
        ),
        Problem::SamePayee(other) if other.is_sent => &format!(
            "first {}. If this is another payment, give it an --id of its own",
            finish(other)
        ),
        Problem::SamePayee(other) => &format!(
            "if this corrects it, pass --replaces {}. If this is another payment, give it an --id \
             of its own",
            quoted(other.file.as_deref().unwrap_or_default())
        ),
        Problem::Reserved { holders, .. } if holders.iter().all(|it| !it.is_sent) => {
            "send that first, or free its cells with `tx cancel` or `tx abandon`. `tx build \
             --replaces FILE` corrects a file"
        }
        Problem::Reserved { .. } | Problem::CellHeld { .. } => "`tx list` says what to do about it",
        Problem::ParentRefused { parent, .. } => &format!(
            "run its command again with a higher --fee-rate, or end it with `tx cancel --tx-hash \
             {parent:#x}`"
        ),
        Problem::Cancelled(_) => {
            "to pay after all, make a new payment, under a new id if it had one"
        }
        Problem::NotReplaceable(_) => "see `tx status`, and end it with `tx cancel` if you can",
        Problem::UnknownTransaction(_) => "see `tx list`, and check --home",
        Problem::StillPooled(_) => "end it with `tx cancel`",
        Problem::OtherPayer(_) => return None,
        _ if error.kind() == ErrorKind::Unsettled => RERUN,
        _ => return None,
    };
    Some(advice.into())
}

fn finish(other: &Other) -> String {
    match (&other.file, &other.id) {
        (Some(_), _) => "send its file again".into(),
        (None, Some(id)) => format!("run its command again with {}", id_flag(id)),
        (None, None) => "run its command again with no --id".into(),
    }
}

fn for_delay(tx_hash: &H256, delay: &Delay) -> String {
    let give_up = format!("`tx abandon --force --tx-hash {tx_hash:#x}` lets it be paid anew");
    match delay {
        Delay::Pooled(_) => format!("{RERUN}, with a higher --fee-rate to speed it up"),
        Delay::Cancelling => "`tx list` says what to do about it".into(),
        Delay::Orphaned(_) => format!("see to that one first, as `tx list` says. Then {RERUN}"),
        Delay::Unmade(parent) => format!(
            "{RERUN}. If an explorer shows that another transaction has spent an input of \
             {parent:#x}, {give_up}"
        ),
        Delay::Unclear(_) => format!(
            "{RERUN}. If an explorer shows that another payment has spent that cell, {give_up}"
        ),
        _ => RERUN.into(),
    }
}

fn for_doubt(doubt: &Doubt) -> String {
    if doubt.knows_no_payer {
        return format!(
            "run `{PROGRAM} tx account --key-file FILE` once for each key that pays, and then this \
             command again"
        );
    }
    if doubt.unknown.is_empty() && doubt.matching.is_empty() {
        return "run the same command again once that is in a block".into();
    }
    let mut command = format!("{PROGRAM} tx account");
    for address in &doubt.addresses {
        command += &format!(" --address {address}");
    }
    match doubt.matching.first() {
        Some(hash) => format!(
            "if that is this payment, run `{command} {} --tx-hash {hash:#x}`. If it is another, \
             give that one's id there, or --no-id. Then run this command again",
            id_flag(&doubt.id)
        ),
        None if doubt.addresses.is_empty() => "run the id's own command, which can tell, or say \
             which payments those are with `tx account`"
            .into(),
        None => format!("run `{command}` to account for them, and then this command again"),
    }
}

/// What a script needs to act on an error.
pub fn add_details(error: &Error, details: &mut Value) {
    if let Some(Problem::InDoubt(doubt)) = error.cause() {
        details["unknown_spends"] = json!(doubt.unknown);
        details["matching"] = json!(doubt.matching);
        details["addresses"] = json!(doubt.addresses);
    }
    if let Some(undone) = error.cause::<Undone>() {
        let report = UndoneReport::from(undone);
        details["undone_block"] = report.undone_block.into();
        details["take_back"] = json!(report.take_back);
        details["cursor"] = json!(report.cursor);
    }
}

fn id_flag(id: &str) -> String {
    let separator = if id.starts_with('-') { '=' } else { ' ' };
    format!("--id{separator}{}", quoted(id))
}

/// As a shell reads it back.
fn quoted(text: &str) -> String {
    let text = printable(text);
    shlex::try_quote(&text).map_or_else(|_| text.clone(), Into::into)
}
