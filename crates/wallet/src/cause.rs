//! The failures for which a front end can have advice of its own.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::asset::token::Label;
use ckb_sphincs_core::delegated::OWNER_CELL;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::provenance::Provenance;
use ckb_sphincs_core::text::{count, counted, out_point_to_text as text, printable};
use ckb_sphincs_core::{Error, ErrorKind};
use ckb_types::H256;
use ckb_types::packed::OutPoint;

/// So many faulty or repeated rows of a list are named.
pub(crate) const MAX_NAMED_ROWS: usize = 20;

/// What [`Error::cause`] finds in some errors of a wallet. The text of each says what it means.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Cause {
    #[error("{node} has no indexer")]
    NoIndexer { node: String },
    #[error(
        "the indexer of {node} leaves cells out: {evidence}. So it cannot show what an address \
         holds, or that something is absent"
    )]
    PartialIndex { node: String, evidence: String },
    /// No node was chosen, and the local one failed so.
    #[error("{0}\nNo other node is named, and no network is chosen")]
    NoNode(Error),
    /// The expected chain is that of the `other` source, or else the one that the user chose.
    #[error("{node} is on {found}, {}", other_network(.expected, .other.as_deref()))]
    WrongNetwork {
        node: String,
        found: Network,
        expected: Network,
        other: Option<String>,
    },
    #[error(
        "two current sources must agree, and {} answers as one:{}",
        .current.as_ref().map_or("none".into(), |it| format!("only {it}")),
        rows(.failures)
    )]
    TooFewSources {
        current: Option<String>,
        failures: Vec<Error>,
    },
    #[error("{node} stays at block {block}, while {other} is at block {tip}")]
    Lagging {
        node: String,
        block: u64,
        other: String,
        tip: u64,
    },
    #[error(
        "the sources disagree about {subject}:\n  {} says that {}\n  {} says that {}",
        .nodes[0], .claims[0], .nodes[1], .claims[1]
    )]
    Disagreement {
        subject: String,
        nodes: [String; 2],
        claims: [String; 2],
    },

    #[error("the {0} is not embedded")]
    NotEmbedded(LockKind),
    #[error("the all-in-one lock serves 12 sets, so it takes no set")]
    SetForAllInOne,
    #[error("the delegate lock checks no signature, so it takes no set")]
    SetForDelegate,
    #[error("the migration file has these cells: [{}]", printable(.0.join(", ")))]
    WhichMigrationCell(Vec<String>),
    #[error("this code is already deployed in cell {}, so nothing was sent", text(.copy.out_point()))]
    AlreadyDeployed { copy: Deployment, is_recorded: bool },
    #[error("no such deployment is recorded, or permanent on {0}")]
    NoSuchDeployment(Network),
    #[error("no record fits")]
    NoSuchRecord,
    #[error(
        "this is the last record of {}. Without it the wallet sees no funds under that code, and \
         could repeat an unsettled payment from there",
        .0.name()
    )]
    LastRecord(Provenance),

    #[error("several deployments fit {wanted}:{}", names(.fitting))]
    SeveralDeployments {
        wanted: String,
        fitting: Vec<Provenance>,
    },
    #[error("no deployment on {network} fits {wanted} and the choice of lock{}", known_ones(.known))]
    NoDeployment {
        network: Network,
        wanted: String,
        known: Vec<Provenance>,
    },
    #[error("no deployment on {0} fits, so there is no address to look at")]
    NoAddress(Network),
    #[error("the only deployment for this key is the all-in-one lock ({})", .0.origin())]
    OnlyNervosLock(Deployment),
    #[error("the only all-in-one lock here is {}", .0.origin())]
    OnlyUpgradableLock(Deployment),
    #[error("{refusal}\nNo permanent copy of the {} was found", .remedy.code.name())]
    NoPermanentCopy { refusal: Error, remedy: Remedy },
    #[error(
        "the {} was found only in a cell that can be spent, which would freeze the funds under it",
        .0.code.name()
    )]
    OnlySpendableCopy(Remedy),
    #[error(
        "the {} was found only in a cell that is neither permanent nor under a quantum-safe lock. \
         Whoever breaks a secp256k1 key could freeze all funds under it, so on mainnet it gets no \
         address and no new funds",
        .0.code.name()
    )]
    CodeNotQuantumSafe(Remedy),
    #[error(
        "no record shows that the {} is in a cell that is permanent or under a quantum-safe lock, \
         so on mainnet its addresses need a node",
        .0.name()
    )]
    NoSafeRecord(Provenance),
    #[error(
        "the record is of {}. Such code can pass every rehearsal and still let its author take \
         the funds, so on mainnet it receives only where it is named",
        .0.name()
    )]
    NotReleased(Provenance),
    #[error("a trial leaves the code under the payer's key, and is not for mainnet")]
    TrialOnMainnet,
    #[error(
        "the owner of a code cell must be under a released SPHINCS+ lock that nobody can upgrade, and this is: {0}"
    )]
    OwnerNotQuantumSafe(String),
    #[error("it must be under a released SPHINCS+ lock that nobody can upgrade, and this is: {0}")]
    NotAPrincipal(String),
    #[error("the CKB would come under the code that is being removed, and be frozen there")]
    ReclaimUnderItself,
    #[error(
        "no other cell was found to keep this code, so removing it freezes {amount} in {}, until \
         someone deploys it again",
        counted(*.cells, "cell")
    )]
    WouldFreeze { amount: Ckb, cells: usize },
    #[error(
        "a key written SET:HEX has no checksum, and with one wrong digit nobody can sign for it. \
         Funds may depend on one only if the chain shows that it is in use"
    )]
    NoChecksum,
    #[error(
        "a lock's args have no checksum, and the chain shows no use of these. With one wrong \
         digit, nobody could spend the cell"
    )]
    UnusedLockArg,

    #[error("no deployment of the {} was found on {network}", .remedy.code.name())]
    NeverDeployed { network: Network, remedy: Remedy },
    #[error(
        "code cell {} of the {} {}, and another cell with the same data hash was not found",
        text(.remedy.code.deployment.out_point()),
        .remedy.code.name(),
        fate(*.holds_other_code)
    )]
    CodeGone {
        holds_other_code: bool,
        remedy: Remedy,
    },
    #[error("the code of the lock of cell {} is not recorded", text(.0))]
    UnrecordedLock(OutPoint),
    /// The code of the lock of one cell, which the caller could also have named.
    #[error("{0}")]
    NoCodeForCell(Error),
    #[error("the token's code was not found")]
    NoTokenCode,
    #[error("the code of the cell's type script was not found")]
    NoTypeCode,
    #[error("the code of the payee's anyone-can-pay lock was not found")]
    NoAccountCode,

    #[error("{}", bare_number(.number, .label.as_ref()))]
    BareNumber {
        number: String,
        label: Option<Label>,
    },
    #[error(
        "\"{}\" is neither CKB nor the symbol of a token that the payer has, and nothing is converted",
        printable(.0)
    )]
    NoSuchSymbol(String),
    #[error(
        "anyone can call a token {symbol}, so it takes a type hash to say which is meant:{}",
        tokens(.candidates, .well_known.as_ref())
    )]
    UnsureSymbol {
        symbol: String,
        candidates: Vec<H256>,
        well_known: Option<H256>,
    },
    #[error("some addresses would be paid more than once:{}", rows(.0))]
    RepeatedRows(Vec<String>),

    #[error("a cell under that lock must hold at least {least}, and {amount} is less")]
    BelowMinimum { least: Ckb, amount: Ckb },
    #[error("the wallet does not know its lock, and cannot tell whether it can be spent")]
    UnknownLock,
    #[error("{} cannot be paid:{}", counted(.0.len(), "recipient"), rows(.0))]
    FaultyRows(Vec<Error>),
    #[error("no spend from this address shows its keys, so the chain does not know them")]
    MultisigNeverSpent,
    #[error("cell {} is a cheque to this wallet, whose CKB must return to its sender", text(.0))]
    ChequeToClaim(OutPoint),
    #[error("cell {} is not a live DAO cell of this holder, or is being spent", text(.0))]
    NotInDao(OutPoint),
    /// Each such deposit, in words.
    #[error(
        "a request now would stop a deposit's earnings long before it can be claimed:\n  {}",
        .0.join("\n  ")
    )]
    UntimelyRequest(Vec<String>),
    #[error(
        "the old owner has never had a cell on {0}, so this may be the wrong key or multisig \
         file, the wrong network, or a lock whose code is not recorded"
    )]
    HolderNeverUsed(Network),
    #[error("the new address {0} is the old owner's own, and it has used no other")]
    SameAddress(String),
    #[error("cell {} is spent, is not committed yet, or is not the payer's", text(.0))]
    NotPayersCell(OutPoint),
    #[error("the list has keys and no addresses")]
    ListWithoutAddresses,
    #[error("the first deposit cannot be found, as {0}")]
    NoFirstDeposit(Error),
    #[error("{shortfall}. Another {more} is under a lock whose code is not on the chain")]
    FundsOutOfReach { shortfall: Error, more: Ckb },
    #[error(
        "delegated cells open only beside a plain cell of {address}, which has none free. Anyone \
         can send it {}, and every such spend gives that back",
        Ckb(OWNER_CELL)
    )]
    NoOwnerCell { address: String },
    #[error(
        "this vault was only found on the chain, where anyone can make one with themselves as \
         heir. It can be emptied, and receives nothing"
    )]
    VaultOnlyFound,
    /// Their ids.
    #[error("several vaults of this owner fit:{}", rows(.0))]
    SeveralVaults(Vec<String>),
}

impl Cause {
    /// Whether several sources have failed to agree. No fallback may paper over that.
    pub(crate) fn is_discord(error: &Error) -> bool {
        matches!(
            error.cause(),
            Some(Self::Disagreement { .. } | Self::Lagging { .. } | Self::TooFewSources { .. })
        )
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        let kind = match &cause {
            Cause::NoIndexer { .. }
            | Cause::PartialIndex { .. }
            | Cause::NoNode(_)
            | Cause::TooFewSources { .. }
            | Cause::Lagging { .. }
            | Cause::Disagreement { .. } => ErrorKind::Node,
            Cause::NotEmbedded(_)
            | Cause::SetForAllInOne
            | Cause::SetForDelegate
            | Cause::WhichMigrationCell(_)
            | Cause::NoSuchRecord
            | Cause::NoChecksum
            | Cause::UnusedLockArg
            | Cause::BelowMinimum { .. }
            | Cause::BareNumber { .. }
            | Cause::NoSuchSymbol(_)
            | Cause::UnsureSymbol { .. }
            | Cause::SeveralDeployments { .. }
            | Cause::SeveralVaults(_)
            | Cause::OnlyNervosLock(_)
            | Cause::OnlyUpgradableLock(_) => ErrorKind::Input,
            Cause::NotPayersCell(_) | Cause::FundsOutOfReach { .. } | Cause::NoOwnerCell { .. } => {
                ErrorKind::Funds
            }
            Cause::NoPermanentCopy { refusal, .. } => refusal.kind(),
            Cause::FaultyRows(faults) => faults.first().map_or(ErrorKind::Input, Error::kind),
            _ => ErrorKind::Refused,
        };
        Self::caused_by(kind, cause)
    }
}

/// What it takes to have a lock's code on the chain again. Unless it is upgradable, code is named
/// by its hash, so a cell with the same bytes brings the funds back, whoever pays for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Remedy {
    /// The code.
    pub code: Box<Provenance>,
    /// What a permanent cell with it costs, if its size is known.
    pub cost: Option<Ckb>,
}

fn other_network(expected: &Network, other: Option<&str>) -> String {
    match other {
        Some(other) => format!("and {other} is on {expected}"),
        None => format!("and not on {expected}"),
    }
}

fn fate(holds_other_code: bool) -> &'static str {
    if holds_other_code {
        "does not have the expected data hash"
    } else {
        "has been spent, or is not on this chain"
    }
}

fn names(codes: &[Provenance]) -> String {
    codes
        .iter()
        .map(|it| format!("\n  {}", it.name()))
        .collect()
}

fn known_ones(codes: &[Provenance]) -> String {
    if codes.is_empty() {
        return String::new();
    }
    format!(". These are known:{}", names(codes))
}

fn bare_number(number: &str, label: Option<&Label>) -> String {
    match label {
        Some(label) => format!("{number} could be {} or its base units", label.symbol()),
        None => format!("this token names no decimals, so {number} can only be base units"),
    }
}

fn tokens(hashes: &[H256], well_known: Option<&H256>) -> String {
    let line = |hash| {
        if Some(hash) == well_known {
            format!("{hash:#x}, the well-known one")
        } else {
            format!("{hash:#x}")
        }
    };
    rows(&Vec::from_iter(hashes.iter().map(line)))
}

fn rows(faults: &[impl std::fmt::Display]) -> String {
    let named = faults
        .iter()
        .take(MAX_NAMED_ROWS)
        .map(|it| format!("\n  {it}"));
    String::from_iter(named) + &unnamed_rows(faults.len())
}

/// The last line of a list that names only the first of `len` rows.
fn unnamed_rows(len: usize) -> String {
    match len.saturating_sub(MAX_NAMED_ROWS) {
        0 => String::new(),
        rest => format!("\n  and {} more", count(rest as u64)),
    }
}
