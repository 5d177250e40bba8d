//! `multisig create`.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::LockChoice;

use crate::cli::args::MultisigCreate;
use crate::cli::context::Context;
use crate::cli::report;

pub fn create(context: &Context, args: MultisigCreate) -> Result<()> {
    files::ensure_absent(&args.out)?;
    let config = Config::new(args.required, args.threshold, args.public_key)?;
    let choice = LockChoice {
        deployment: args.deployment,
        lock: None,
    };
    let (multisig, deployment) = context.wallet()?.new_multisig(config, &choice)?;
    let owner = Owner::AllInOne(multisig.config.clone());
    let (text, mut report) = report::address(&multisig.network, &deployment, &owner)?;
    files::create(&args.out, &multisig.to_text()?)?;
    let name = files::name(&args.out);
    report["file"] = name.as_str().into();
    let text = format!(
        "{text}Wrote {name}. Give every signer a copy: spending needs all its keys in their order."
    );
    context.ui.report_written(&text, &report);
    Ok(())
}
