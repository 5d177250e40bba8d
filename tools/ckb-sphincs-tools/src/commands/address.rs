//! `address`.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_wallet::{Holder, LockChoice, Receiving, check_checksum};
use clap::Args;

use crate::context::Context;
use crate::input::holders::{HolderArgs, PublicNetwork};
use crate::output::report;

#[derive(Args)]
pub struct Address {
    #[command(flatten)]
    pub holder: HolderArgs,
    /// Use this network's records and no node, and so do not check that the code is live
    #[arg(long, value_name = "NETWORK", ignore_case = true)]
    pub offline: Option<PublicNetwork>,
}

pub fn run(context: &Context, args: &Address) -> Result<()> {
    let holder = args.holder.read()?;
    let choice = args.holder.choice.choice();
    let typed = args.holder.public_key.as_ref();
    let receiving = match args.offline {
        Some(network) => {
            check_checksum(typed.is_none_or(|it| it.has_checksum))?;
            unchecked(context, &holder, &choice, &network.into())?
        }
        None => match context.wallet() {
            Ok(wallet) => {
                typed.map(|it| wallet.funds().check_key(it)).transpose()?;
                wallet.funds().receiving(&holder, &choice)?
            }
            Err(failure) => {
                let Some(network) = holder.network_despite(&failure) else {
                    return Err(failure);
                };
                context.ui.warn(&failure.to_string());
                unchecked(context, &holder, &choice, network)?
            }
        },
    };
    context.ui.warn_about(&receiving.place);
    let (text, report) = report::address(&receiving);
    context.ui.report(&text, &report)
}

/// The holder's address with no node, and a warning that says so.
pub fn unchecked(
    context: &Context,
    holder: &Holder,
    choice: &LockChoice,
    network: &Network,
) -> Result<Receiving> {
    let receiving = holder.receiving_unchecked(&context.registry(network)?, choice)?;
    context
        .ui
        .warn("with no node, it is not checked that the lock's code is live");
    Ok(receiving)
}
