//! `demo`: the real commands' wallet, on the embedded chain.

use ckb_types::bytes::Bytes;
use ckb_types::packed::OutPoint;
use serde_json::{Value, json};

use super::args::CodeArgs;
use super::deploy::lock_code;
use super::holder::Holder;
use super::ui::{Ui, count, shannons};
use crate::Result;
use crate::chain::{Chain, EmbeddedChain};
use crate::error::error;
use crate::keyfile::{Phrase, SecpKey};
use crate::text::key_to_text;
use crate::tx::{Ckb, Draft, plain_output, with_capacity};
use crate::wallet::Wallet;

const DEPLOYER_FUNDS: u64 = 1_000_000 * 100_000_000;
const CELL: u64 = 1000 * 100_000_000;
const ALL_IN_ONE_SET: &str = "slh-dsa-shake-128f";

pub fn run(ui: &Ui, args: &CodeArgs) -> Result<()> {
    let code = lock_code(args)?;
    let chain = EmbeddedChain::new();
    let mut wallet = Wallet::new(&chain)?;
    let mut log = Log {
        ui,
        steps: Vec::new(),
    };
    let secp_key = SecpKey::generate()?;
    let secp = wallet.secp_account(secp_key.lock_arg())?;
    chain.issue(plain_output(secp.lock(), DEPLOYER_FUNDS), Bytes::new(), &[]);

    let set = code.kind.set().unwrap_or(ALL_IN_ONE_SET.parse()?);
    let key = Phrase::generate(set)?.derive(set, 0)?;
    let public_key = key_to_text(key.public_key());
    log.step(
        "key",
        "Make a key",
        &public_key,
        json!({ "public_key": public_key }),
    )?;

    let mut draft = wallet.deploy(&secp, &code, true)?;
    draft.sign_secp(&secp_key)?;
    let title = format!(
        "Deploy the {} ({} bytes)",
        code.kind,
        count(code.binary.len() as u64)
    );
    let deployment = code.deployed_at(log.send("deploy", &title, &wallet, &draft)?);
    wallet.add_deployment(deployment.clone())?;

    let to = wallet.rehearse(&key, &deployment)?;
    let outcome = "the deployed code accepts this key and refuses wrong signatures";
    log.step("rehearse", "Rehearse a spend", outcome, json!({}))?;

    let cell = chain.issue(plain_output(secp.lock(), CELL), Bytes::new(), &[]);
    let mut draft = wallet.convert(&cell, &secp, &to, &[])?;
    draft.sign_secp(&secp_key)?;
    let title = format!("Convert a secp256k1 cell of {} to SPHINCS+", Ckb(CELL));
    let cell = log.send("convert", &title, &wallet, &draft)?;

    let owner = Holder::Key(key.public_key().clone())
        .owners(&deployment)
        .remove(0);
    let from = wallet.account(owner, &deployment)?;
    let mut draft = wallet.convert(
        &cell,
        &from,
        &wallet.destination(secp.lock().clone(), false)?,
        &[],
    )?;
    draft.sign(&key)?;

    let honest = draft.finish()?;
    let paid = honest.output(0).expect("a conversion has an output");
    let shaved = with_capacity(&paid, u64::from(paid.capacity()) - 1);
    let tampered = honest
        .as_advanced_builder()
        .set_outputs(vec![shaved])
        .build();
    let verdict = chain
        .send(&tampered)
        .err()
        .map(|refusal| refusal.to_string());
    let verdict = verdict.ok_or_else(|| error!(Verification, "a tampered spend was accepted"))?;
    let title = "Tamper with a signed spend by one shannon";
    log.step(
        "tamper",
        title,
        &format!("rejected: {verdict}"),
        json!({ "rejected": verdict }),
    )?;

    log.send(
        "convert_back",
        "Convert back with the SPHINCS+ signature",
        &wallet,
        &draft,
    )?;
    let summary = format!(
        "{} is back under the secp256k1 lock. This ran in memory, in the node's own verifier.",
        Ckb(paid.capacity().into())
    );
    ui.report(
        &summary,
        &json!({ "steps": log.steps, "returned": shannons(paid.capacity().into()) }),
    )
}

struct Log<'a> {
    ui: &'a Ui,
    steps: Vec<Value>,
}

impl Log<'_> {
    fn step(&mut self, name: &str, title: &str, outcome: &str, mut fields: Value) -> Result<()> {
        fields["step"] = name.into();
        self.steps.push(fields);
        match self.ui.json {
            true => Ok(()),
            false => self
                .ui
                .print(&format!("{}. {title}\n   {outcome}", self.steps.len())),
        }
    }

    /// Commits a signed draft, and returns its first output.
    fn send(
        &mut self,
        name: &str,
        title: &str,
        wallet: &Wallet,
        draft: &Draft,
    ) -> Result<OutPoint> {
        let checked = wallet.check(draft)?;
        wallet.submit(&checked)?;
        let (size, fee, cycles) = (checked.size(), draft.fee(), checked.cycles());
        let outcome = format!(
            "{} bytes, fee {}, {} cycles",
            count(size as u64),
            Ckb(fee),
            count(cycles)
        );
        let fields = json!({ "size": size, "fee": shannons(fee), "cycles": cycles });
        self.step(name, title, &outcome, fields)?;
        Ok(OutPoint::new(checked.transaction().hash(), 0))
    }
}
