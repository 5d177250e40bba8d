//! `demo`: the real commands' wallet, on the embedded chain.

use std::sync::Arc;

use ckb_sphincs_core::amount::{Ckb, SHANNONS_PER_CKB};
use ckb_sphincs_core::cell::{plain_output, with_capacity};
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::text::{count, key_to_text};
use ckb_sphincs_core::{Result, error, public_key};
use ckb_sphincs_node::{EmbeddedChain, MemoryStore, SystemClock};
use ckb_sphincs_wallet::chain::{Admission, Pool};
use ckb_sphincs_wallet::orders::{CellOwner, Convert, Deploy, Keeper, Order};
use ckb_sphincs_wallet::secp::SecpKey;
use ckb_sphincs_wallet::{Holder, Wallet};
use ckb_types::bytes::Bytes;
use ckb_types::packed::OutPoint;
use serde_json::{Value, json};

use super::demo_migration;
use crate::input::code::{CodeArgs, default_set};
use crate::output::report::shannons;
use crate::output::ui::Ui;

const DEPLOYER_FUNDS: u64 = 1_000_000 * SHANNONS_PER_CKB;
const CELL: u64 = 1000 * SHANNONS_PER_CKB;
const ALL_IN_ONE_SET: &str = "slh-dsa-shake-128f";

pub fn run(ui: &Ui, args: &CodeArgs) -> Result<()> {
    let code = args.read(|| Ok(LockKind::Single(default_set(ui))))?;
    let chain = Arc::new(EmbeddedChain::new());
    let mut wallet = Wallet::new(chain.clone(), MemoryStore::default(), SystemClock::new())?;
    let mut log = Log {
        ui,
        steps: Vec::new(),
    };
    let secp_key = SecpKey::generate()?;
    let secp = wallet.funds().secp_account(secp_key.lock_arg())?;
    let from = wallet.secp_sources(&[secp_key.lock_arg()])?;
    let fund = |capacity| chain.issue(plain_output(secp.lock(), capacity), Bytes::new(), &[]);
    fund(DEPLOYER_FUNDS);

    let set = code.kind.set().unwrap_or(ALL_IN_ONE_SET.parse()?);
    ui.note_choice_of(Some(set));
    let key = Phrase::generate(set)?.derive_watched(set, 0, &ui.watcher())?;
    let public_key = key_to_text(key.public_key());
    log.step(
        "key",
        "Make a key",
        &public_key::encode(key.public_key()),
        json!({ "public_key": public_key }),
    )?;

    let title = format!(
        "Deploy the {}, of {} bytes",
        code.name(),
        count(code.binary.len() as u64)
    );
    let order = Deploy {
        payer: from.clone(),
        unused: None,
        code,
        keeper: Keeper::Nobody,
        again: false,
    };
    let cell = log.pay("deploy", &title, &wallet, &order, &[&secp_key])?;
    let deployment = order.code.deployed_at(cell);
    wallet.add_deployment(deployment.clone())?;

    let to = wallet.rehearse(&key, &deployment)?;
    let outcome = "the deployed code accepts this key and refuses wrong signatures";
    log.step("rehearse", "Rehearse a spend", outcome, json!({}))?;

    let there = Convert {
        cell: fund(CELL),
        from: CellOwner::Sources(from),
        to: to.clone(),
        type_deps: Vec::new(),
    };
    let title = format!("Convert a secp256k1 cell of {} to SPHINCS+", Ckb(CELL));
    let back = Convert {
        cell: log.pay("convert", &title, &wallet, &there, &[&secp_key])?,
        from: CellOwner::Holder(Holder::Key(key.public_key().clone()), None),
        to: wallet.destination(secp.lock().clone(), false)?,
        type_deps: Vec::new(),
    };

    let mut draft = wallet.preview(&back)?.plan().drafts[0].clone();
    draft.sign(&key)?;
    let title = "Tamper with a signed spend by one shannon";
    let verdict = tamper(&chain, &draft)?;
    log.step(
        "tamper",
        title,
        &format!("rejected: {verdict}"),
        json!({ "rejected": verdict }),
    )?;

    let title = "Convert back with the SPHINCS+ signature";
    log.pay("convert_back", title, &wallet, &back, &[&key])?;
    let returned = draft.inputs()[0].capacity() - draft.fee();
    demo_migration::run(&mut log, &chain, &wallet, to)?;
    let summary = format!(
        "{} is back under the secp256k1 lock, and the wallet is migrated. This ran in \
         memory, in the node's own verifier.",
        Ckb(returned)
    );
    ui.report(
        &summary,
        &json!({ "steps": log.steps, "returned": shannons(returned) }),
    )
}

/// Returns why the chain refuses `signed` with one shannon less in its output.
fn tamper(chain: &EmbeddedChain, signed: &Draft) -> Result<String> {
    let honest = signed.finish()?;
    let paid = honest.output(0).expect("a conversion has an output");
    let shaved = with_capacity(&paid, u64::from(paid.capacity()) - 1);
    let tampered = honest.as_advanced_builder().set_outputs(vec![shaved]);
    match chain.send(&tampered.build())? {
        Admission::Refused(refusal) => Ok(refusal.to_string()),
        _ => Err(error!(Verification, "a tampered spend was accepted")),
    }
}

pub struct Log<'a> {
    ui: &'a Ui,
    steps: Vec<Value>,
}

impl Log<'_> {
    fn step(&mut self, name: &str, title: &str, outcome: &str, mut fields: Value) -> Result<()> {
        fields["step"] = name.into();
        self.steps.push(fields);
        if self.ui.json {
            Ok(())
        } else {
            self.ui
                .print(&format!("{}. {title}\n   {outcome}", self.steps.len()))
        }
    }

    /// Carries out an order, and returns the first output of its last transaction.
    pub fn pay(
        &mut self,
        name: &str,
        title: &str,
        wallet: &Wallet,
        order: &dyn Order,
        keys: &[&dyn Signer],
    ) -> Result<OutPoint> {
        let checked = wallet.begin(order)?.sign_with(keys)?.check()?;
        let mut size = 0;
        let mut fee = 0;
        let mut cycles = 0;
        let mut cell = OutPoint::default();
        for review in checked.reviews() {
            size += review.size as u64;
            fee += review.fee;
            cycles += review.cycles.unwrap_or(0);
            cell = OutPoint::new(review.tx_hash.clone().into(), 0);
        }
        checked.send()?.wait()?.close()?;
        let outcome = format!(
            "{} bytes, fee {}, {} cycles",
            count(size),
            Ckb(fee),
            count(cycles)
        );
        let fields = json!({ "size": size, "fee": shannons(fee), "cycles": cycles });
        self.step(name, title, &outcome, fields)?;
        Ok(cell)
    }
}
