//! `migrate`.

use std::collections::HashSet;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::provenance::Build;
use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::text::counted;
use ckb_sphincs_node::key_files;
use ckb_sphincs_wallet::orders::{Migrate, Plan, Summary, Transfer, Trial};
use ckb_sphincs_wallet::report::MigrationReport;
use ckb_sphincs_wallet::secp::SecpRoot;
use ckb_sphincs_wallet::{Destination, Holder, Wallet};
use clap::Args;
use serde_json::json;

use crate::context::Context;
use crate::input::cells::TypeDeps;
use crate::input::holders::NewOwner;
use crate::input::secp_wallet::{self, SecpArgs};
use crate::input::secrets;
use crate::input::sending::{FeeArgs, SendArgs};
use crate::output::report::left_cells;
use crate::output::ui::Ui;
use crate::sender::Sender;

const KEY_IS_ELSEWHERE: &str = "with a public key alone, the tool cannot tell that you can sign \
     for it: first move a little with --amount, and spend it with `tx build` and `tx sign`";

#[derive(Args)]
pub struct MigrateArgs {
    #[command(flatten)]
    pub owner: NewOwner,
    #[command(flatten)]
    pub secp: SecpArgs,
    /// Move only this much plain CKB, as a trial
    #[arg(long, value_name = "CKB", conflicts_with_all = ["dao", "cell_dep"])]
    pub amount: Option<Ckb>,
    /// Request the withdrawal of Nervos DAO deposits, and claim those that are due
    #[arg(long)]
    pub dao: bool,
    #[command(flatten)]
    pub code: TypeDeps,
    #[command(flatten)]
    pub fee: FeeArgs,
    #[command(flatten)]
    pub send: SendArgs,
}

pub fn run(context: &Context, args: &MigrateArgs) -> Result<()> {
    let sender = Sender::new(context, &args.send)?;
    let holder = args.owner.read()?;
    let wallet = sender.wallet(args.fee.fees())?;
    let (root, to) = both_ends(&context.ui, &wallet, &args.secp, &holder, &args.owner)?;
    let keys = wallet.funds().discover(&root, args.secp.gap)?;
    if let Some(Ckb(amount)) = args.amount {
        let from = wallet.secp_sources(&keys.lock_args())?;
        let trial = Trial(Transfer { from, to, amount });
        return sender.pay(&wallet, &trial, &keys.signers());
    }
    let order = Migrate {
        keys: keys.lock_args(),
        to,
        dao: args.dao,
        code_deps: args.code.cell_dep.clone(),
    };
    let payment = sender
        .begin(&wallet, &order)?
        .sign_with(&keys.signers())?
        .check()?;

    let plan = payment.plan();
    let place = wallet.codes().place(order.to.lock().clone())?;
    let summary = Summary::of(payment.reviews(), order.to.lock());
    let report = MigrationReport::new(&order, plan, &summary, &place);
    let staying = staying(plan);
    let heading = format!(
        "Migration on {}, from {}\n",
        wallet.network(),
        addresses(order.keys.len())
    );
    let warnings = place.warnings().into_iter();
    let warnings = String::from_iter(warnings.map(|it| format!("  WARNING {it}\n")));
    let shown = heading + &moving(&summary, &place, plan.drafts.len()) + &staying + &warnings;
    let mut last_lines = match (plan.drafts.is_empty(), args.send.dry_run) {
        (true, _) => nothing_to_move(plan, &order, args.secp.gap) + &staying,
        (false, true) => shown.clone(),
        (false, false) => staying,
    };
    let tense = if args.send.dry_run {
        "Would be still"
    } else {
        "Still"
    };
    let cells = counted(plan.left.len(), "cell");
    last_lines += &format!(
        "{tense} under secp256k1: {} in {cells}.\n",
        Ckb(report.remaining.0)
    );
    for token in &plan.left_tokens {
        last_lines += &format!("  In those cells: {token}\n");
    }
    sender
        .send_checked(payment, &shown)?
        .finish(&last_lines, json!(report))
}

/// The secp256k1 wallet to move from, and the new owner's address once it has passed a rehearsal.
pub fn both_ends(
    ui: &Ui,
    wallet: &Wallet,
    secp: &SecpArgs,
    holder: &Holder,
    owner: &NewOwner,
) -> Result<(SecpRoot, Destination)> {
    let deployment = wallet.target(holder, &owner.choice.choice())?;
    let root = secp_wallet::read(ui, secp)?;
    if let Some(typed) = &owner.public_key {
        ui.relying_on(typed);
        ui.warn(KEY_IS_ELSEWHERE);
    }
    let to = match &owner.key_file {
        Some(path) => {
            let key = secrets::unlock(ui, &key_files::read(path)?)?;
            wallet.rehearse(&key, &deployment)?
        }
        None => wallet.rehearse_absent(holder, &deployment)?,
    };
    ui.note(match wallet.registry().provenance(&deployment).build {
        Build::Unreleased => {
            "The code accepts a right signature and refuses wrong ones. It is NOT A RELEASED \
             BUILD, so that proves little."
        }
        _ => {
            "Rehearsal passed: the deployed code accepts a right signature and refuses wrong ones."
        }
    });
    Ok((root, to))
}

fn addresses(count: usize) -> String {
    match count {
        1 => "1 address".into(),
        count => format!("{count} addresses"),
    }
}

fn moving(summary: &Summary, place: &Place, transactions: usize) -> String {
    let mut text = format!("  moves   {}\n", Ckb(summary.plain));
    for token in &summary.tokens {
        text += &format!("          {token}\n");
    }
    if summary.in_token_cells > 0 {
        text += &format!(
            "          {} in the cells of those tokens\n",
            Ckb(summary.in_token_cells)
        );
    }
    text += &format!("  to\n{place}");
    if !summary.claimed.is_empty() {
        let cells = counted(summary.claimed.len(), "cell");
        let earned = Ckb(summary.earned);
        let held = Ckb(total(&summary.claimed));
        text += &format!("  claims  {held} in {cells} from the Nervos DAO, and {earned} earned\n");
    }
    if !summary.requested.is_empty() {
        let cells = counted(summary.requested.len(), "cell");
        let held = Ckb(total(&summary.requested));
        text += &format!("  asks    for the withdrawal of {held} in {cells}, which stop earning\n");
    }
    let transactions = counted(transactions, "transaction");
    text + &format!(
        "  costs   {} in fees, for {transactions}\n",
        Ckb(summary.fees)
    )
}

fn staying(plan: &Plan) -> String {
    let waiting: HashSet<_> = plan.waiting.iter().map(|it| &it.cell.out_point).collect();
    let others = plan
        .left
        .iter()
        .filter(|(cell, _)| !waiting.contains(&cell.out_point));
    let lines = plan
        .waiting
        .iter()
        .map(|stake| format!("  waits   {stake}\n"));
    lines.collect::<String>() + &left_cells(&others.cloned().collect::<Vec<_>>(), "  stays   ").0
}

fn nothing_to_move(plan: &Plan, order: &Migrate, gap: usize) -> String {
    let found = addresses(order.keys.len());
    if plan.left.is_empty() {
        format!(
            "Nothing is left in the wallet's {found}. If you expected more, check the network and \
             the phrase's passphrase, or look further with a --gap above {gap}.\n"
        )
    } else {
        format!("Nothing can move now from the wallet's {found}.\n")
    }
}
