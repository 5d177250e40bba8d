//! `address`.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::{ErrorKind, Result};
use ckb_sphincs_wallet::Holder;
use clap::Args;

use super::multisig::unchecked_place;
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
    let (holder, choice) = (args.holder.read()?, args.holder.choice.choice());
    if let Some(key) = &args.holder.public_key {
        context.ui.relying_on(key);
    }
    let network = match (args.offline.map(Network::from), &holder) {
        (Some(network), _) => network,
        (None, _) => match (context.wallet(), &holder) {
            // A multisig's file has its address, so a signer with no node can check it.
            (Err(error), Holder::Multisig(multisig)) if error.kind() == ErrorKind::Node => {
                context.ui.warn(&error.to_string());
                multisig.network.clone()
            }
            (wallet, _) => {
                let wallet = wallet?;
                let deployment = wallet.target(&holder, &choice)?;
                let owner = holder.owners(&deployment).remove(0);
                let to = wallet.destination(deployment.lock(&owner), false)?;
                let place = wallet.codes().place(to.lock().clone())?;
                return show(context, wallet.network(), &place, &owner);
            }
        },
    };
    let registry = context.registry(&network)?;
    let (place, owner) = match &holder {
        Holder::Multisig(multisig) => {
            holder.check_network(&network)?;
            let owner = Owner::AllInOne(multisig.config.clone());
            (unchecked_place(multisig, &registry)?, owner)
        }
        Holder::Key(_) => {
            let deployment = holder.target(&registry, &choice)?;
            let owner = holder.owners(&deployment).remove(0);
            (Place::of(deployment.lock(&owner), &registry)?, owner)
        }
    };
    (context.ui).warn("with no node, it is not checked that the lock's code is live");
    show(context, &network, &place, &owner)
}

fn show(context: &Context, network: &Network, place: &Place, owner: &Owner) -> Result<()> {
    context.ui.warn_about(place);
    let (text, report) = report::address(network, place, owner);
    context.ui.report(&text, &report)
}
