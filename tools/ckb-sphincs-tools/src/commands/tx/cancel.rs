//! `tx cancel` and `tx abandon`.

use std::path::{Path, PathBuf};

use ckb_sphincs_core::any_list::AnyList;
use ckb_sphincs_core::public_key::TypedKey;
use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::text::parse_hex_array;
use ckb_sphincs_core::tx_file::{MAX_FILE_LEN, TxFile};
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_node::{files, key_files, lists};
use ckb_sphincs_wallet::orders::AccountKey;
use ckb_sphincs_wallet::payment::{FINAL_DEPTH, PaymentId, State, Which};
use ckb_sphincs_wallet::{Holder, LockChoice, Sources, Wallet, is_secp_lock};
use ckb_types::H256;
use clap::{ArgGroup, Args};
use serde_json::json;

use super::build::write_file;
use crate::context::Context;
use crate::input::holders::{check_key_count, read_shared};
use crate::input::phrases::PhraseArgs;
use crate::input::secp_wallet::{self, SecpArgs};
use crate::input::secrets::{self, LockedKey};
use crate::input::sending::{FeeArgs, SendArgs, WaitArgs};
use crate::output::payment::status_lines;
use crate::sender::Sender;

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct WhichPayment {
    /// The payment's transaction file
    file: Option<PathBuf>,
    /// The payment's id
    #[arg(long, value_name = "TEXT")]
    id: Option<PaymentId>,
    /// The payment's transaction, as `tx list` shows it
    #[arg(long, value_name = "HASH", value_parser = parse_hex_array::<32>)]
    tx_hash: Option<[u8; 32]>,
}

impl WhichPayment {
    fn read(&self) -> Result<Which> {
        Ok(match (&self.file, &self.id) {
            (Some(path), _) => Which::Transaction(hash_of(&read_file(path)?)),
            (_, Some(id)) => Which::Id(id.clone()),
            _ => Which::Transaction(self.tx_hash.unwrap_or_default().into()),
        })
    }
}

pub fn read_file(path: &Path) -> Result<TxFile> {
    files::load(path, MAX_FILE_LEN, TxFile::parse)
}

pub fn hash_of(file: &TxFile) -> H256 {
    file.draft.unsigned().hash().into()
}

#[derive(Args)]
#[command(mut_arg("phrase_file", |arg| arg.requires("accounts")))]
#[command(group(ArgGroup::new("public").multiple(true).args(["key_file", "public_key", "multisig", "vault"])))]
pub struct TxCancel {
    #[command(flatten)]
    which: WhichPayment,
    /// The payer's key file. With --multisig, repeat it for each signer.
    #[arg(long, value_name = "FILE")]
    key_file: Vec<PathBuf>,
    /// The multisig that pays
    #[arg(long, value_name = "FILE")]
    multisig: Option<PathBuf>,
    /// The vault that pays
    #[arg(long, value_name = "FILE", conflicts_with_all = ["multisig", "public_key"])]
    vault: Option<PathBuf>,
    /// The payer's public key, for --out
    #[arg(long, value_name = "KEY", requires = "out")]
    #[arg(conflicts_with_all = ["key_file", "multisig"])]
    public_key: Option<TypedKey>,
    /// Write the cancellation to this file for `tx sign` and `tx send`, and send nothing
    #[arg(
        long,
        value_name = "FILE",
        requires = "public",
        conflicts_with = "dry_run"
    )]
    out: Option<PathBuf>,
    /// For a sweep of a phrase's keys, their list
    #[arg(long, value_name = "FILE", conflicts_with = "public")]
    accounts: Option<PathBuf>,
    #[command(flatten)]
    phrase: PhraseArgs,
    #[command(flatten)]
    secp: SecpArgs,
    #[command(flatten)]
    fee: FeeArgs,
    #[command(flatten)]
    send: SendArgs,
    #[command(flatten)]
    wait: WaitArgs,
}

impl TxCancel {
    pub fn check(&self) -> Result<()> {
        if self.key_file.is_empty() {
            return Ok(());
        }
        check_key_count(&self.key_file, &self.multisig, &self.vault)
    }

    fn sources(&self, wallet: &Wallet) -> Result<Sources> {
        let shared = read_shared(&self.multisig, &self.vault)?;
        let holder = match (shared, &self.public_key, self.key_file.first()) {
            (Some(holder), ..) => holder,
            (_, Some(typed), _) => Holder::Key(typed.key.clone()),
            (.., Some(path)) => Holder::Key(key_files::read(path)?.public_key().clone()),
            _ => {
                return Err(error!(
                    Input,
                    "a cancellation needs the payer's signature: pass --key-file, or for a sweep \
                     --accounts"
                ));
            }
        };
        wallet.sources(&holder, &LockChoice::default())
    }
}

pub fn cancel(context: &Context, args: &TxCancel) -> Result<()> {
    let which = args.which.read()?;
    if let Some(path) = &args.out {
        return cancel_in_file(context, args, &which, path);
    }
    let ui = &context.ui;
    let sender = Sender::new(context, &args.send)?.tracking(None, &args.wait);
    let wallet = sender.wallet(args.fee.fees())?;
    let send = |from: Option<&Sources>, keys: &[&dyn Signer]| {
        let payment = sender.engine(&wallet).begin_cancellation(&which, from)?;
        report_winner(sender.send(payment.sign_with(keys)?)?)
    };
    let Some(cell) = wallet.payments().cell_to_cancel(&which)? else {
        return send(None, &[]);
    };
    if let Some(path) = &args.accounts {
        let AnyList::Keys(list) = lists::read(path)? else {
            return Err(error!(
                Input,
                "the owner cancels a sweep of deposit addresses: pass its --key-file, and no \
                 --accounts"
            ));
        };
        let set = list.accounts()[0].key.set();
        let phrase = args.phrase.read(ui, Some(set))?;
        let key = AccountKey::owning(&cell.output.lock(), &list, &phrase, ui.watcher())?;
        let from = wallet.sources(&key.holder(), &LockChoice::default())?;
        return send(Some(&from), &[&key]);
    }
    if is_secp_lock(&cell.output.lock()) {
        let root = secp_wallet::read(ui, &args.secp)?;
        let keys = wallet.funds().discover(&root, args.secp.gap)?;
        let from = wallet.secp_sources(&keys.lock_args())?;
        return send(Some(&from), &keys.signers());
    }
    let from = args.sources(&wallet)?;
    ensure!(
        !args.key_file.is_empty(),
        Input,
        "pass a --key-file for each signer, or --out to sign elsewhere"
    );
    let key_files = args.key_file.iter().map(|path| key_files::read(path));
    let key_files = key_files.collect::<Result<Vec<_>>>()?;
    let keys = Vec::from_iter(key_files.iter().map(|file| LockedKey::new(ui, file)));
    send(Some(&from), &secrets::signers(&keys))
}

/// Exits with 0 only if nobody is paid.
pub fn report_winner(outcome: crate::sender::Outcome) -> Result<()> {
    let Some(status) = outcome.status() else {
        return outcome.finish("", json!({ "winner": null }));
    };
    let (winner, text) = match status.state {
        State::Cancelled => (
            Some("cancellation"),
            format!("The cancellation won, and is final once it is {FINAL_DEPTH} blocks deep."),
        ),
        State::Void => (Some("cancellation"), "Nobody was paid.".into()),
        State::Committed => (Some("payment"), "The payment won.".into()),
        _ => (None, "`tx status` will say which of the two wins.".into()),
    };
    outcome.finish(&text, json!({ "winner": winner }))?;
    ensure!(
        status.state != State::Committed,
        Refused,
        "it is too late to cancel: the payment is committed as {:#x}",
        status.tx_hash
    );
    Ok(())
}

fn cancel_in_file(context: &Context, args: &TxCancel, which: &Which, path: &Path) -> Result<()> {
    files::ensure_absent(path)?;
    let wallet = context.wallet_for_file(args.fee.fees())?;
    let from = args.sources(&wallet)?;
    let build = wallet.payments().begin_cancellation_file(which, &from)?;
    if let Some(status) = build.earlier() {
        return Err(error!(
            Refused,
            "no file was written, as there is no cell for it to spend. Without --out, this \
             command says which has won, and needs no key\n{}",
            status_lines(&status).trim_end()
        ));
    }
    write_file(context, &wallet, build, path)
}

#[derive(Args)]
#[command(mut_arg("id", |arg| arg.requires("force")))]
pub struct TxAbandon {
    #[command(flatten)]
    which: WhichPayment,
    /// Forget a sent payment that you know can never commit. If it can, its rerun pays twice.
    #[arg(long)]
    force: bool,
}

pub fn abandon(context: &Context, args: &TxAbandon) -> Result<()> {
    if args.force {
        let wallet = context.wallet()?;
        let status = wallet.payments().write_off(&args.which.read()?)?;
        let text = status_lines(&status) + "An equal command with no id is now a new payment.";
        context.ui.report_written(&text, &json!(status));
        return Ok(());
    }
    let (network, hash) = match &args.which.file {
        Some(path) => {
            let file = read_file(path)?;
            (file.network.clone(), hash_of(&file))
        }
        None => {
            let network = context.wallet()?.network().clone();
            (network, args.which.tx_hash.unwrap_or_default().into())
        }
    };
    let was_open = ckb_sphincs_wallet::abandon(&context.store()?, &network, &hash)?;
    let text = if was_open {
        format!(
            "Abandoned {hash:#x}: other payments may use its cells. A signed copy can still be \
             sent, until one of them is spent."
        )
    } else {
        format!("{hash:#x} is in no open file of this home folder.")
    };
    let report = json!({ "tx_hash": hash, "was_open": was_open });
    context.ui.report_written(&text, &report);
    Ok(())
}
