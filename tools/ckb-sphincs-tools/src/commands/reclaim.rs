//! `deployment reclaim`.

use std::path::PathBuf;

use ckb_sphincs_core::public_key::TypedKey;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::orders::{CellOwner, Reclaim};
use ckb_sphincs_wallet::{Holder, Wallet};
use ckb_types::packed::OutPoint;
use clap::Args;

use super::tx::build::write_file;
use crate::context::Context;
use crate::input::cells::CellArgs;
use crate::input::payer::PayerArgs;
use crate::input::secp_wallet;
use crate::input::secrets::{self, LockedKey};
use crate::input::sending::{FeeArgs, SendArgs};
use crate::sender::Sender;

#[derive(Args)]
#[command(mut_arg("tx_hash", |arg| arg.required(true)))]
pub struct ReclaimArgs {
    #[command(flatten)]
    cell: CellArgs,
    /// Who gets the CKB [default: the address that owns the cell]
    #[arg(long, value_name = "ADDRESS")]
    to: Option<String>,
    /// Go ahead although that freezes the funds under the code, whoever owns them
    #[arg(long)]
    freeze_funds: bool,
    /// Write a file for `tx sign` and `tx send`, and need no secret key
    #[arg(long, value_name = "FILE", conflicts_with_all = ["secp", "dry_run"])]
    out: Option<PathBuf>,
    /// The owner's public key, for such a file
    #[arg(long, value_name = "KEY", requires = "out", conflicts_with_all = ["key_file", "multisig"])]
    public_key: Option<TypedKey>,
    #[command(flatten)]
    owner: PayerArgs,
    #[command(flatten)]
    fee: FeeArgs,
    #[command(flatten)]
    send: SendArgs,
}

impl ReclaimArgs {
    pub fn check(&self) -> Result<()> {
        if self.out.is_none() {
            return self.owner.check();
        }
        ensure!(
            self.public_key.is_some() || self.owner.is_sphincs(),
            Input,
            "--out needs the owner: pass --public-key, --multisig or --key-file"
        );
        Ok(())
    }

    fn cell(&self) -> OutPoint {
        self.cell.out_point().expect("clap requires the cell")
    }

    fn order(&self, wallet: &Wallet, from: CellOwner) -> Result<Reclaim> {
        let to = self.to.as_ref().map(|it| wallet.recipient(it, false));
        Ok(Reclaim {
            cell: self.cell(),
            from,
            to: to.transpose()?,
            may_freeze: self.freeze_funds,
        })
    }
}

pub fn run(context: &Context, args: &ReclaimArgs) -> Result<()> {
    let ui = &context.ui;
    let (holder, files) = args.owner.read()?;
    let typed = args
        .public_key
        .as_ref()
        .map(|it| Holder::Key(it.key.clone()));
    let holder = holder.or(typed).map(|it| CellOwner::Holder(it, None));
    if let Some(path) = &args.out {
        files::ensure_absent(path)?;
        let wallet = context.wallet_for_file(args.fee.fees())?;
        let order = args.order(&wallet, holder.expect("the flags are checked"))?;
        return write_file(context, &wallet, wallet.begin_file(&order, None)?, path);
    }
    let sender = Sender::new(context, &args.send)?;
    let mut wallet = sender.wallet(args.fee.fees())?;
    if let Some(holder) = holder {
        let keys = Vec::from_iter(files.iter().map(|file| LockedKey::new(ui, file)));
        let order = args.order(&wallet, holder)?;
        sender.pay(&wallet, &order, &secrets::signers(&keys))?;
    } else {
        let secp = &args.owner.secp;
        let root = secp_wallet::read(ui, secp)?;
        let keys = wallet.funds().discover(&root, secp.gap)?;
        let from = CellOwner::Sources(wallet.secp_sources(&keys.lock_args())?);
        sender.pay(&wallet, &args.order(&wallet, from)?, &keys.signers())?;
    }
    if !args.send.dry_run
        && let Err(cause) = wallet.forget_code_cell(&args.cell())
    {
        ui.warn(&format!(
            "{cause}. Drop the cell's record with `deployment remove`"
        ));
    }
    Ok(())
}
