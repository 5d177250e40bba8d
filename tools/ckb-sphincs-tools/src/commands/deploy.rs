//! `deploy`.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_core::text::{count, out_point_to_text};
use ckb_sphincs_core::{Error, Result, ensure, error};
use ckb_sphincs_wallet::orders::{Deploy, Keeper};
use ckb_sphincs_wallet::{
    Holder, LockChoice, LockCode, NeverUsed, Sources, Wallet, recommended_set,
};
use clap::{ArgGroup, Args};
use serde_json::json;

use super::deployment::{describe, record};
use crate::context::Context;
use crate::input::code::{CodeArgs, CodeName};
use crate::input::code_owner::CodeOwner;
use crate::input::payer::PayerArgs;
use crate::input::secp_wallet;
use crate::input::secrets::{self, LockedKey};
use crate::input::sending::{FeeArgs, SendArgs};
use crate::output::report::PROGRAM;
use crate::sender::Sender;

const CHOICES: &str = "choose who can spend the code cell, and so freeze the funds under the lock:
  --permanent      nobody, and its CKB never comes back
  --owner <OWNER>  a SPHINCS+ key or multisig, which can take the CKB back
  --trial          the key that pays; not on mainnet";

#[derive(Args)]
#[command(group(ArgGroup::new("keeper").args(["permanent", "owner", "trial"])))]
pub struct DeployArgs {
    #[command(flatten)]
    pub code: CodeArgs,
    /// Make the code cell unspendable, so that it stays for ever and its CKB never comes back
    #[arg(long)]
    pub permanent: bool,
    /// Give the code cell to a SPHINCS+ holder, who can take its CKB back: a key file, a multisig
    /// file, a public key or an address
    #[arg(long)]
    pub owner: Option<String>,
    /// Leave the code cell with the key that pays, which can take its CKB back; not on mainnet
    #[arg(long)]
    pub trial: bool,
    /// Pay for another copy, although one is on the chain already
    #[arg(long)]
    pub again: bool,
    #[command(flatten)]
    pub payer: PayerArgs,
    #[command(flatten)]
    pub fee: FeeArgs,
    #[command(flatten)]
    pub send: SendArgs,
}

impl DeployArgs {
    pub fn check(&self) -> Result<()> {
        let has_chosen = self.permanent || self.owner.is_some() || self.trial;
        ensure!(has_chosen, Input, "{CHOICES}");
        self.payer.check()
    }
}

pub fn run(context: &Context, args: &DeployArgs) -> Result<()> {
    let ui = &context.ui;
    let sender = Sender::new(context, &args.send)?;
    let (holder, files) = args.payer.read()?;
    let wallet = sender.wallet(args.fee.fees())?;
    let about_owner = |cause: Error| cause.about("--owner");
    let owner = args.owner.as_ref().map(|it| CodeOwner::read(&wallet, it));
    let owner = owner.transpose().map_err(about_owner)?;
    let owners_kind = owner.as_ref().and_then(|it| it.usual_kind(&wallet));
    let users_kind = owners_kind.or(holder.as_ref().map(Holder::usual_kind));
    let code = args.code.read(|| unnamed_kind(context, args, users_kind))?;
    ui.note_choice_of(code.kind.set());
    let keeper = match owner {
        Some(owner) => owner.keeper(&wallet, &code).map_err(about_owner)?,
        None if args.permanent => Keeper::Nobody,
        None => Keeper::Trial,
    };
    keeper.check(wallet.codes(), &code)?;
    let sources = holder.map(|it| wallet.sources(&it, &LockChoice::default()));
    let sources = sources.transpose()?;
    ui.note(&cost(&code, &keeper, sources.as_ref()));

    let order = |payer, unused| Deploy {
        payer,
        unused,
        code: code.clone(),
        keeper: keeper.clone(),
        again: args.again,
    };
    if let Some(sources) = sources {
        let keys = Vec::from_iter(files.iter().map(|file| LockedKey::new(ui, file)));
        return carry_out(
            context,
            args,
            &wallet,
            &order(sources, None),
            &secrets::signers(&keys),
        );
    }
    let secp = &args.payer.secp;
    // Nobody should type a phrase only to be refused. With a key at hand, the copy may turn out to
    // be an earlier run's own, which is then reported as that run's.
    if !args.again
        && !secp.is_given()
        && let Err(refusal) = Deploy::check_is_needed(wallet.codes(), &code, &keeper)
    {
        return adopt(context, &wallet, refusal, args.send.dry_run);
    }
    let root = secp_wallet::read(ui, secp)?;
    let keys = match wallet.funds().discover(&root, secp.gap) {
        // It takes no funds to use a copy that someone has paid for.
        Err(unused) if !args.again && unused.cause::<NeverUsed>().is_some() => {
            let refusal = Deploy::check_is_needed(wallet.codes(), &code, &keeper).err();
            return adopt(
                context,
                &wallet,
                refusal.unwrap_or(unused),
                args.send.dry_run,
            );
        }
        keys => keys?,
    };
    let order = order(
        wallet.secp_sources(&keys.lock_args())?,
        keys.unused_change(&root),
    );
    carry_out(context, args, &wallet, &order, &keys.signers())
}

/// The wrong lock costs its CKB for nothing. So it is that of the owner or the payer, or else of the
/// keys that were made here. Where those leave a doubt, it has to be named.
fn unnamed_kind(context: &Context, args: &DeployArgs, users: Option<LockKind>) -> Result<LockKind> {
    let must_be_single = args.code.kind.lock == Some(CodeName::Single);
    if let Some(kind) = users.filter(|it| it.set().is_some() || !must_be_single) {
        return Ok(kind);
    }
    let sets = context.store()?.key_sets()?;
    let is_watched = context.ui.is_watched();
    let is_script = !is_watched || args.send.yes;
    match sets[..] {
        [only] if is_watched => Ok(LockKind::Single(only)),
        _ if is_script && (sets.is_empty() || sets.contains(&ParamSet::DEFAULT)) => {
            Ok(LockKind::Single(ParamSet::DEFAULT))
        }
        [] => Err(error!(
            Input,
            "name the lock to deploy, such as --set {}. `public-key` prints a key's set before \
             the colon",
            recommended_set()
        )),
        _ => Err(error!(
            Input,
            "name the lock to deploy. The keys that were made here take {}",
            Vec::from_iter(sets.iter().map(|set| format!("--set {set}"))).join(" or ")
        )),
    }
}

fn cost(code: &LockCode, keeper: &Keeper, payer: Option<&Sources>) -> String {
    let fate = match keeper {
        Keeper::Nobody => "for ever",
        Keeper::Owner(_) => "until its owner takes it back",
        Keeper::Trial => "until the paying key takes it back",
    };
    format!(
        "The {} has {} bytes. Deploying it locks up {} {fate}.",
        code.name(),
        count(code.binary.len() as u64),
        Ckb(Deploy::cost(code, keeper, payer))
    )
}

fn carry_out(
    context: &Context,
    args: &DeployArgs,
    wallet: &Wallet,
    order: &Deploy,
    keys: &[&dyn Signer],
) -> Result<()> {
    let sender = Sender::new(context, &args.send)?;
    let payment = match sender.begin(wallet, order) {
        Ok(payment) => payment,
        Err(refusal) => return adopt(context, wallet, refusal, args.send.dry_run),
    };
    let outcome = sender.send(payment.sign_with(keys)?)?;
    let Some(receipt) = outcome.receipts().pop() else {
        return outcome.finish("", json!({}));
    };
    let deployment = order.made_by(&receipt.tx_hash);
    // A rerun that found the commit has not rehearsed the code as what it is now said to be.
    let recorded = record(context, wallet, &deployment);
    let cell = out_point_to_text(deployment.out_point());
    let (mut text, report) = recorded.map_err(|cause| {
        cause.about(format!(
            "the code is in cell {cell}, but not recorded (run this again, or to deploy another copy \
             first run `tx abandon --force --tx-hash {:#x}`)",
            receipt.tx_hash
        ))
    })?;
    if order.keeper != Keeper::Nobody {
        text += &format!(
            "Its owner takes the CKB back with: {PROGRAM} deployment reclaim --tx-hash {cell}\n"
        );
    }
    outcome.finish(&text, report)
}

/// Records a copy that someone has paid for already, if `refusal` is about one.
fn adopt(context: &Context, wallet: &Wallet, refusal: Error, is_dry: bool) -> Result<()> {
    let Some(copy) = Deploy::copy_to_adopt(&refusal) else {
        return Err(refusal);
    };
    let (text, mut report) = if is_dry {
        describe(wallet, copy).map(|(text, row)| (text, json!({ "deployment": row })))?
    } else {
        record(context, wallet, copy)?
    };
    report["status"] = "already_deployed".into();
    report["transactions"] = json!([]);
    let text = format!(
        "This code is already on the chain, so nothing was sent. To pay for another \
         copy, pass --again.\n{text}"
    );
    context.ui.report_written(&text, &report);
    Ok(())
}
