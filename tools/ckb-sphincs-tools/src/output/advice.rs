//! What to do about the libraries' errors and warnings, in this tool's flags and commands.

use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::provenance::{Build, Provenance};
use ckb_sphincs_core::releases::Standing;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::{Cause as CoreCause, Error};
use ckb_sphincs_wallet::orders::Note;
use ckb_sphincs_wallet::{Cause, LockCode, NeverUsed, Reason, Remedy, Staleness};

use super::payment;
use super::report::PROGRAM;

/// How to go on with a vault that was only found.
pub const FOUND_VAULT: &str = "give its heir and delay again with `vault create`, or only empty it \
                               with the file from `vault find --out FILE`";

/// An error's facts, and then the advice for it.
pub fn message(error: &Error) -> String {
    let facts = error.to_string();
    match for_error(error) {
        None => facts,
        Some(advice) if facts.contains('\n') => format!("{facts}\nhint: {advice}"),
        Some(advice) => format!("{facts}: {advice}"),
    }
}

fn for_error(error: &Error) -> Option<String> {
    if error.cause::<Staleness>().is_some() {
        return Some("let it catch up, use another node, or pass --allow-stale-node".into());
    }
    if let Some(NeverUsed { reach, .. }) = error.cause() {
        let wallet = match reach.accounts {
            0 => "give the whole wallet with --keystore or --secp-phrase-file".into(),
            _ => format!(
                "give a passphrase with --secp-passphrase, look further with a --gap above {}",
                reach.gap
            ),
        };
        return Some(format!(
            "compare that address with your wallet's. Then {wallet}, or name another node with \
             --ckb-rpc"
        ));
    }
    if let Some(cause) = error.cause() {
        return for_core(cause).map(Into::into);
    }
    payment::advice(error).or_else(|| for_wallet(error.cause()?))
}

fn for_core(cause: &CoreCause) -> Option<&'static str> {
    Some(match cause {
        CoreCause::FeeOverCap { .. } => "raise --max-fee if you mean it",
        CoreCause::SphincsPhrase => "this one is for `recover` or `scan`",
        CoreCause::SecpPhrase(_) => {
            "if it is a secp256k1 wallet's, give it to `migrate --secp-phrase-file`"
        }
        CoreCause::NotAProof => "give what `sign-message` prints",
        CoreCause::DelegatedNotMeant(_) => {
            "if you mean that, name them with --vault or --accounts, or allow any with --delegated"
        }
        CoreCause::UnconfirmedVault => "pass --vault with the file from `vault create`",
        CoreCause::UnknownAmongInputs => "build it again with --deployment",
        _ => return None,
    })
}

fn for_wallet(cause: &Cause) -> Option<String> {
    let advice = match cause {
        Cause::NoIndexer { .. } => "start it with `ckb run --indexer`",
        Cause::PartialIndex { .. } => {
            "use another node, or remove init_tip_hash, block_filter and cell_filter from its \
             ckb.toml, and rebuild its index with `ckb reset-data --indexer` (or --rich-indexer)"
        }
        Cause::NoNode(_) => {
            "with no node of your own, pass --network mainnet or --network testnet to use public \
             endpoints. Or start a node, or name one with --ckb-rpc"
        }
        Cause::WrongNetwork { .. } => "check --network and --ckb-rpc",
        Cause::TooFewSources { .. } => {
            "try again later, or add a source: --ckb-rpc can be repeated, and given with --network"
        }
        Cause::Lagging { .. } => "try again later, or name other nodes with --ckb-rpc",
        Cause::Disagreement { .. } => {
            "one of them is faulty or lying. Try again later, or name other nodes with --ckb-rpc"
        }
        Cause::NotEmbedded(_) => "build it with `make lock SET=...` and pass --bin",
        Cause::SetForAllInOne | Cause::SetForDelegate => "leave out --set",
        Cause::WhichMigrationCell(_) => "choose one with --name",
        Cause::AlreadyDeployed { .. } => "to pay for another copy, pass --again",
        Cause::NoSuchDeployment(_) => "name its cell with --tx-hash",
        Cause::ListWithoutAddresses => "give it some with `accounts --accounts FILE`",
        Cause::NoFirstDeposit(_) => "say where to start with --from-block",
        Cause::NoSuchRecord => "see `deployment list`",
        Cause::LastRecord(_) => "pass --force to remove it",
        Cause::SeveralDeployments { .. } => "choose with --lock, or --deployment <code>",
        Cause::NoDeployment { .. } => "use `deploy`, or `deployment add`",
        Cause::NoAddress(_) => "use `deployment add`",
        Cause::OnlyNervosLock(_) => "pass --lock all-in-one to use it, or deploy another",
        Cause::OnlyUpgradableLock(_) => "name it with --deployment to use it, or deploy another",
        Cause::NoPermanentCopy {
            refusal,
            remedy: it,
        } => &match for_error(refusal) {
            Some(first) => format!("{first}. To get a permanent copy, {}", remedy(it)),
            None => remedy(it),
        },
        Cause::OnlySpendableCopy(it) => &format!(
            "to receive there all the same, pass --deployment {:#x}. Or {}",
            it.code.deployment.code_hash(),
            remedy(it)
        ),
        Cause::CodeNotQuantumSafe(it) => &format!("to mend that, {}", remedy(it)),
        Cause::NoSafeRecord(_) => {
            "run `address` with a node, or record such a cell once with `deployment add`"
        }
        Cause::NotReleased(it) => &format!(
            "use the released lock, which `deploy --permanent {}` finds or deploys. If you have \
             checked this code yourself, pass --deployment {:#x}",
            kind_flag(it.deployment.kind()),
            it.deployment.code_hash()
        ),
        Cause::TrialOnMainnet => "pass --permanent, or --owner",
        Cause::OwnerNotQuantumSafe(_) => "give --owner a SPHINCS+ key, or pass --permanent",
        Cause::NotAPrincipal(_) => "use what `address` prints for a SPHINCS+ key or multisig",
        Cause::ReclaimUnderItself => {
            "pass --to with an address under another lock, or first deploy a permanent copy"
        }
        Cause::WouldFreeze { .. } => {
            "have those funds moved or a permanent copy deployed first, or pass --freeze-funds"
        }
        Cause::NoChecksum => {
            "ask its holder for what `public-key` prints, which is `checksummed_key` in JSON"
        }
        Cause::UnusedLockArg => "give the address with --to",
        Cause::NeverDeployed { remedy: it, .. } | Cause::CodeGone { remedy: it, .. } => &remedy(it),
        Cause::UnrecordedLock(_) => {
            "name its cell with --sp-tx-hash and --sp-tx-index, or use `deployment add`"
        }
        Cause::NoCodeForCell(inner) => {
            &format!("{}, or name it with --sp-tx-hash", for_error(inner)?)
        }
        Cause::NoTokenCode | Cause::NoTypeCode | Cause::NoAccountCode => {
            "name its cell with --cell-dep"
        }
        Cause::BareNumber { label: None, .. } => "pass --base-units if you mean those",
        Cause::BareNumber {
            label: Some(label),
            number,
        } => &format!(
            "write the symbol too, as in \"{number} {}\", or pass --base-units",
            label.symbol()
        ),
        Cause::NoSuchSymbol(_) => "`balance` shows the payer's tokens",
        Cause::UnsureSymbol { .. } => {
            "get the hash from the issuer or the payee, and add --token TYPE_HASH. The tool \
             remembers it, unless you pay several tokens by one symbol"
        }
        Cause::RepeatedRows(_) => "correct the rows, or pass --allow-repeats to pay each",
        Cause::UnknownLock => {
            "if it is a SPHINCS+ lock, use `deployment add`; otherwise --allow-unknown-lock"
        }
        Cause::FaultyRows(faults) => &for_rows(faults)?,
        Cause::MultisigNeverSpent => {
            "use a transaction file or the sheet from `backup`, or give `multisig create` every \
             signer's public key in the first order"
        }
        Cause::NotPayersCell(_) => "`balance --cells` lists those that are",
        Cause::FundsOutOfReach { .. } => "see `balance`",
        Cause::NoOwnerCell { address } => &format!(
            "from any other key, that is `transfer --to {address} --amount 75`. Then run this again"
        ),
        Cause::VaultOnlyFound => {
            "if it is yours, give its heir and delay again with `vault create`"
        }
        Cause::SeveralVaults(_) => "choose one with --id",
        Cause::ChequeToClaim(_) => "`migrate` claims it",
        Cause::NotInDao(_) => "see `dao list`",
        Cause::UntimelyRequest(_) => "come back then, or pass --now",
        Cause::SameAddress(_) => {
            "name another key or multisig, or choose another lock with --lock or --deployment"
        }
        Cause::HolderNeverUsed(_) => "see `balance` and `deployment list`",
        _ => return None,
    };
    Some(advice.into())
}

/// Many rows tend to have one fault, so each piece of advice is given once.
fn for_rows(faults: &[Error]) -> Option<String> {
    let mut advice: Vec<String> = faults.iter().filter_map(for_error).collect();
    advice.sort();
    advice.dedup();
    (!advice.is_empty()).then(|| advice.join("\nhint: "))
}

/// A plan's warning, and then the advice for it.
pub fn note(note: &Note) -> String {
    let advice = match note {
        Note::StaysInDao(_) => {
            ": pass --dao to request its withdrawal near the end of its cycle, and to claim it"
        }
        Note::KeepsEarning(_) => ". Come back then, or pass --now to request at once",
        Note::Kept { .. } => ". Once those have moved, --all sends that too",
        Note::TakesBack(_) => ". To let its receiver claim a cheque, pass its cell to --leave",
        Note::HeldBack(_) => ". `tx list` says what to do about them",
        _ => "",
    };
    format!("{note}{advice}")
}

/// Why a cell stays, and then the advice for it.
pub fn reason(reason: Reason) -> String {
    let advice = match reason {
        Reason::NoCode => ": name it with --cell-dep, or for a SPHINCS+ lock, see `balance`",
        Reason::Code => ". Once nothing does, convert it by its out point",
        Reason::NoOwnerCell => ": send 75 CKB to the holder's own address",
        Reason::KeptAsOwner => ": to send it all the same, name it with --input",
        Reason::KeptForAssets => ": move those first, or name the cell with --input",
        Reason::OtherLock => ": `migrate` moves it, or says when it can",
        Reason::Reserved => ": see `tx list`",
        _ => "",
    };
    format!("{reason}{advice}")
}

/// How to bring a lock's code back.
pub fn remedy(remedy: &Remedy) -> String {
    let deployment = &remedy.code.deployment;
    if deployment.is_upgradable() {
        return "the lock may have been upgraded, and this release does not know the new code"
            .into();
    }
    let cost = remedy
        .cost
        .map_or("one CKB for each byte".into(), |it| it.to_string());
    format!(
        "put that code on the chain with {}. It costs {cost}, and anyone can pay for it from any \
         other funds: it needs no key of yours, and every address stays as it is. If you know \
         a live cell whose data hash is {:#x}, record it instead with `deployment add --tx-hash \
         HASH --tx-index N`",
        deploy_command(&remedy.code),
        deployment.data_hash()
    )
}

/// The commands that put this very code on a chain for ever.
pub fn deploy_command(code: &Provenance) -> String {
    let kind = code.deployment.kind();
    let flag = kind_flag(kind);
    let is_embedded =
        LockCode::embedded().any(|it| data_hash(&it.binary) == *code.deployment.data_hash());
    let built = |backend: &str| {
        let target = kind
            .set()
            .map_or(kind.name().into(), |set| format!("lock SET={set}"));
        let folder = kind.set().map_or(kind.name().into(), |set| set.to_string());
        format!(
            "`make {target} BACKEND={backend}`, then `deploy --permanent --bin \
             build/{backend}/{folder}/sphincsplus_lock`"
        )
    };
    match code.build {
        _ if is_embedded => format!("`deploy --permanent {flag}`"),
        Build::Released(Standing::Current) => built("tuned"),
        Build::Released(Standing::Reference) => built("ref"),
        Build::Released(_) => {
            "the binary of that earlier release and `deploy --permanent --bin FILE`".into()
        }
        _ => format!("the same binary and `deploy --permanent --bin FILE {flag}`"),
    }
}

/// The command that records a code cell.
pub fn add_command(kind: LockKind, cell: &str) -> String {
    format!(
        "{PROGRAM} deployment add --tx-hash {cell} {}",
        kind_flag(kind)
    )
}

fn kind_flag(kind: LockKind) -> String {
    match kind.set() {
        Some(set) => format!("--set {set}"),
        None => format!("--lock {}", kind.name()),
    }
}

#[cfg(test)]
mod tests {
    use ckb_sphincs_core::address::Network;
    use ckb_sphincs_core::phrase::Phrase;
    use ckb_sphincs_core::registry::Registry;

    use super::*;

    #[test]
    fn a_released_lock_that_is_not_embedded_is_built_first() {
        let registry = Registry::new(Network::TESTNET, Vec::new());
        let commands = registry
            .unrecorded()
            .map(|it| deploy_command(&registry.provenance(it)));
        let commands = Vec::from_iter(commands);
        let built = "`make lock SET=slh-dsa-sha2-192s BACKEND=tuned`, then `deploy --permanent --bin \
                     build/tuned/slh-dsa-sha2-192s/sphincsplus_lock`";
        for expected in [
            "`deploy --permanent --set sphincs-shake-128f-simple`",
            "`deploy --permanent --set slh-dsa-sha2-128s`",
            "`deploy --permanent --lock all-in-one`",
            "`deploy --permanent --lock delegate`",
            built,
        ] {
            assert!(commands.iter().any(|it| it == expected), "{expected}");
        }
    }

    #[test]
    fn advice_follows_the_facts_whatever_is_put_before_them() {
        let phrase = Phrase::parse(&("abandon ".repeat(11) + "about"))
            .err()
            .unwrap();
        let cases = [
            (phrase, "`migrate --secp-phrase-file`"),
            (Cause::NoTokenCode.into(), "with --cell-dep"),
            (Cause::NoTypeCode.into(), "with --cell-dep"),
        ];
        for (error, advice) in cases {
            let error = error.about("a.txt");
            let text = message(&error);
            assert!(
                text.starts_with(&error.to_string()) && text.ends_with(advice),
                "{text}"
            );
        }
    }

    #[test]
    fn rows_with_one_fault_get_one_hint() {
        let fault = |row| Error::from(Cause::UnknownLock).about(row);
        let text = message(&Cause::FaultyRows(vec![fault("row 1"), fault("row 2")]).into());
        assert!(text.starts_with("2 recipients cannot be paid:\n  row 1: "));
        assert_eq!(text.matches("--allow-unknown-lock").count(), 1);
    }
}
