//! What to do about the libraries' errors, in this package's methods and arguments.

use ckb_sphincs_core::sdk::Refusal;
use ckb_sphincs_core::{Cause as CoreCause, Error, ErrorKind};
use ckb_sphincs_wallet::payment::{Delay, Doubt, Problem};
use ckb_sphincs_wallet::{Cause, Staleness};

const RERUN: &str = "make the same call again, which never pays twice";
const RECORD: &str = "deploy the lock, or record its cell, with the tool in the same home folder";

/// How to bring a lock's code back.
pub const REMEDY: &str =
    "put that code on the chain with the tool's `deploy`. Anyone can, and every address stays";

/// An error's facts, and then the advice for it.
pub fn message(error: &Error) -> String {
    let facts = error.to_string();
    match for_error(error) {
        None => facts,
        Some(advice) if facts.contains('\n') => format!("{facts}\nhint: {advice}"),
        Some(advice) => format!("{facts}: {advice}"),
    }
}

fn for_error(error: &Error) -> Option<&'static str> {
    if error.cause::<Staleness>().is_some() {
        return Some("let it catch up, use another node, or give Wallet allow_stale_node=True");
    }
    if let Some(CoreCause::FeeOverCap { .. }) = error.cause() {
        return Some("give Wallet a higher max_fee if you mean it");
    }
    if let Some(refusal) = error.cause() {
        return for_refusal(refusal);
    }
    if let Some(problem) = error.cause() {
        return for_problem(problem, error.kind());
    }
    match error.cause() {
        Some(cause) => for_wallet(cause),
        None => (error.kind() == ErrorKind::Unsettled).then_some(RERUN),
    }
}

fn for_refusal(refusal: &Refusal) -> Option<&'static str> {
    Some(match refusal {
        Refusal::UnspendableOutput { .. } => {
            "correct its lock, or pass its index in unspendable=[...] if nobody is to spend it"
        }
        Refusal::FeeOverCap { .. } => {
            "add the change output if it is missing, or pass max_fee if you mean it"
        }
        Refusal::TokenBurnt { .. } => {
            "add the token's change, or pass burn={type_hash: base_units} if you mean it"
        }
        Refusal::DelegatedInput { .. } => "pass its out point in delegated=[...] if you mean it",
        Refusal::UnknownEarnings { .. } => "give Account an rpc function, or pass headers=[...]",
        Refusal::UnprovenInput { .. } => {
            "give Account an rpc function whose node has it, or pass parents=[...]"
        }
        _ => return None,
    })
}

fn for_problem(problem: &Problem, kind: ErrorKind) -> Option<&'static str> {
    Some(match problem {
        Problem::Delayed { delay, .. } => match delay {
            Delay::Pooled(_) => {
                "make the same call again, which never pays twice. A higher fee_rate speeds it up"
            }
            Delay::Cancelling => "Wallet.status says when that is",
            Delay::Orphaned(_) => "see to that one first, as Wallet.unfinished says",
            _ => RERUN,
        },
        Problem::InDoubt(doubt) => for_doubt(doubt),
        Problem::OtherTerms(_) => "Wallet.status shows that payment. Another needs a new id",
        Problem::SameTransaction(_) => "pass another fee_rate",
        Problem::EqualUnsettled(_) | Problem::SamePayee(_) => {
            "finish or cancel that one first, as Wallet.unfinished says"
        }
        Problem::Reserved { .. } | Problem::CellHeld { .. } => {
            "Wallet.unfinished says what to do about it"
        }
        Problem::ParentRefused { .. } => "pay that one again with a higher fee_rate, or cancel it",
        Problem::Cancelled(_) => "to pay after all, use a new id",
        Problem::PayerBusy | Problem::EqualRunAlive(_) => "call again, or raise Wallet's timeout",
        Problem::UnknownId(_) | Problem::UnknownTransaction(_) => "check Wallet's home",
        Problem::OtherPayer(_) => return None,
        _ if kind == ErrorKind::Unsettled => RERUN,
        _ => return None,
    })
}

fn for_doubt(doubt: &Doubt) -> &'static str {
    if doubt.knows_no_payer {
        "call Wallet.find_spends once for each key that pays, and then make this call again"
    } else if doubt.unknown.is_empty() && doubt.matching.is_empty() {
        "make the same call again once that is in a block"
    } else {
        "record the spends with Wallet.find_spends. Look each up in your books, and give it its \
         id with Wallet.tie, or none with Wallet.dismiss. Then make this call again"
    }
}

fn for_wallet(cause: &Cause) -> Option<&'static str> {
    Some(match cause {
        Cause::NoIndexer { .. } | Cause::PartialIndex { .. } => "use a node with a whole index",
        Cause::NoNode(_) => {
            "with no node of your own, give Wallet network=\"mainnet\" or \"testnet\" to use public \
             endpoints. Or start a node, or pass its url"
        }
        Cause::WrongNetwork { .. } => "check Wallet's network and url",
        Cause::TooFewSources { .. } => "try again later, or give Wallet another url beside these",
        Cause::Lagging { .. } => "try again later, or give Wallet other nodes",
        Cause::Disagreement { .. } => {
            "one of them is faulty or lying. Try again later, or give Wallet other nodes"
        }
        Cause::NotAPrincipal(_) => "use a key whose address is under a released lock",
        Cause::ListWithoutAddresses => "give it some with the tool's `accounts`",
        Cause::NoFirstDeposit(_) => "say where to start with from_block",
        Cause::SeveralDeployments { .. } => "choose one with Wallet's lock or deployment",
        Cause::NoDeployment { .. } | Cause::NoAddress(_) | Cause::UnrecordedLock(_) => RECORD,
        Cause::OnlyNervosLock(_) => "give Wallet lock=\"all-in-one\" to use it, or deploy another",
        Cause::OnlyUpgradableLock(_) | Cause::OnlySpendableCopy(_) | Cause::NotReleased(_) => {
            "deploy a permanent copy of the released lock with the tool. To use this code all the \
             same, give Wallet its code hash as deployment"
        }
        Cause::NoPermanentCopy { .. }
        | Cause::CodeNotQuantumSafe(_)
        | Cause::NeverDeployed { .. }
        | Cause::CodeGone { .. } => REMEDY,
        Cause::NoCodeForCell(inner) => for_error(inner)?,
        Cause::NoChecksum => "ask its holder for PublicKey.checksummed",
        Cause::BareNumber { label: None, .. } => "pass base_units=True if you mean those",
        Cause::BareNumber { .. } => "write the symbol after the number, or pass base_units=True",
        Cause::NoSuchSymbol(_) => "Wallet.balance shows the payer's tokens",
        Cause::UnsureSymbol { .. } => {
            "get the hash from the issuer or the payee, and pass it as token, with the symbol in \
             the amount. The wallet then remembers it"
        }
        Cause::RepeatedRows(_) => "correct the rows, or pass allow_repeats=True to pay each",
        Cause::UnknownLock => "pass allow_unknown_lock=True if you are sure of it",
        Cause::FaultyRows(faults) => faults.iter().find_map(for_error)?,
        Cause::NoOwnerCell { .. } => "pay that from any other key, and make this call again",
        Cause::FundsOutOfReach { .. } => "see Wallet.balance",
        Cause::NotInDao(_) => "see Wallet.dao_list",
        Cause::UntimelyRequest(_) => "come back then, or pass now=True",
        _ => return None,
    })
}
