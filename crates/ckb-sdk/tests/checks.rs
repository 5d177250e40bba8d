//! The checks that the unlocker makes, with what it fetches through a provider.

use ckb_sdk::ScriptGroup;
use ckb_sdk::traits::{TransactionDependencyError, TransactionDependencyProvider};
use ckb_sdk::unlock::ScriptUnlocker;
use ckb_sphincs_ckb_sdk::{SphincsUnlocker, refusal};
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::dao::{self, Terms};
use ckb_sphincs_core::cell::{Cell, Output};
use ckb_sphincs_core::check::Intent;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::lock::delegate::{Args, lock_hash};
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_core::system::MAINNET_ANYONE_CAN_PAY;
use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_testkit::assets::{code, plain, sdk_binary, token};
use ckb_sphincs_testkit::*;
use ckb_sphincs_wallet::chain::Ledger;
use ckb_types::bytes::Bytes;
use ckb_types::core::ScriptHashType::{Data, Type};
use ckb_types::core::{HeaderView, TransactionBuilder, TransactionView};
use ckb_types::packed::{self, Byte32, CellInput, CellOutput, OutPoint, Script};

type Provided<T> = Result<T, TransactionDependencyError>;

/// A provider over the embedded chain.
#[derive(Default)]
struct Node {
    chain: EmbeddedChain,
    /// The chain whose genesis block it claims to have.
    poses_as: Option<Network>,
    /// What it says that every cell holds.
    false_capacity: Option<u64>,
}

impl Node {
    fn cell(&self, out_point: &OutPoint) -> Cell {
        self.chain.live_cell(out_point).unwrap().unwrap()
    }

    fn paying(&self, inputs: &[Output], outputs: &[Output]) -> TransactionBuilder {
        let issue = |(output, data): &Output| self.chain.issue(output.clone(), data.clone(), &[]);
        TransactionBuilder::default()
            .inputs(inputs.iter().map(|it| CellInput::new(issue(it), 0)))
            .outputs(outputs.iter().map(|it| it.0.clone()))
            .outputs_data(outputs.iter().map(|it| it.1.clone().into()))
    }

    /// `signed`, or the reason why `unlocker` does not sign for the first input.
    fn verdict(&self, unlocker: SphincsUnlocker, tx: &TransactionView) -> &'static str {
        let mut group = ScriptGroup::from_lock_script(&own());
        group.input_indices = vec![0];
        match unlocker.unlock(tx, &group, self) {
            Ok(_) => "signed",
            Err(error) => refusal(&error).expect("a typed cause").reason(),
        }
    }
}

#[async_trait::async_trait]
impl TransactionDependencyProvider for Node {
    async fn get_transaction_async(&self, hash: &Byte32) -> Provided<TransactionView> {
        let found = self.chain.transactions(std::slice::from_ref(hash));
        Ok(found.unwrap().remove(0).unwrap())
    }

    async fn get_cell_async(&self, out_point: &OutPoint) -> Provided<CellOutput> {
        let cell = self.cell(out_point).output;
        let capacity = self.false_capacity;
        Ok(capacity.map_or(cell.clone(), |it| output(&cell.lock(), it)))
    }

    async fn get_cell_data_async(&self, out_point: &OutPoint) -> Provided<Bytes> {
        Ok(self.cell(out_point).data)
    }

    async fn get_header_async(&self, hash: &Byte32) -> Provided<HeaderView> {
        let is_posed = self.poses_as == Some(Network(hash.clone().into()));
        let mut headers = (0..).map_while(|it| Some(self.chain.block(it)?.header()));
        let found = headers.find(|it| is_posed || it.hash() == *hash);
        found.ok_or_else(|| TransactionDependencyError::NotFound("header".into()))
    }

    async fn get_block_extension_async(&self, _: &Byte32) -> Provided<Option<packed::Bytes>> {
        Ok(None)
    }
}

fn own_key() -> SecretKey {
    key("sphincs-shake-128f-simple", 1)
}

fn own() -> Script {
    let owner = Owner::Single(own_key().public_key().clone());
    script_of(&embedded(SINGLE).binary, &owner.args())
}

fn unlocker() -> SphincsUnlocker {
    SphincsUnlocker::single(own_key())
}

fn allowing(edit: impl FnOnce(&mut Intent)) -> SphincsUnlocker {
    let mut intent = Intent::default();
    edit(&mut intent);
    unlocker().allowing(intent)
}

fn payee() -> Script {
    secp_lock(&[1; 20])
}

#[test]
fn a_forgotten_change_output_is_refused_even_if_the_node_hides_it() {
    let mut node = Node::default();
    let tx = node.paying(&[plain(&own(), 9000)], &[plain(&payee(), 100)]);
    let tx = tx.build();
    assert_eq!(node.verdict(unlocker(), &tx), "fee_over_cap");
    let review = unlocker().review(&tx, &node).unwrap().to_string();
    assert_has(&review, "  from    9000 CKB in 1 cell");
    assert_has(&review, "WARNING a fee of 8900 CKB is over the cap");
    let generous = allowing(|it| it.max_fee = 8900 * CKB);
    assert_eq!(node.verdict(generous, &tx), "signed");
    node.false_capacity = Some(100 * CKB);
    assert_eq!(node.verdict(unlocker(), &tx), "false_input");
}

#[test]
fn an_unspendable_output_is_refused_on_the_providers_chain() {
    let mut node = Node::default();
    let [never, on_mainnet] = [
        script(own().code_hash(), Data, &own().args().raw_data()),
        script(MAINNET_ANYONE_CAN_PAY, Type, &[1; 20]),
    ]
    .map(|to| {
        node.paying(&[plain(&own(), 100)], &[plain(&to, 100)])
            .build()
    });
    assert_eq!(node.verdict(unlocker(), &never), "unspendable_output");
    for (poses_as, expected) in [
        (None, "signed"),
        (Some(Network::MAINNET), "signed"),
        (Some(Network::TESTNET), "unspendable_output"),
    ] {
        node.poses_as = poses_as;
        assert_eq!(node.verdict(unlocker(), &on_mainnet), expected);
    }
    let named = unlocker().on(Network::MAINNET);
    assert_eq!(node.verdict(named, &on_mainnet), "signed");
}

#[test]
fn a_token_is_known_by_its_cell_dep_and_not_burnt() {
    let node = Node::default();
    let name = script([7; 32], Type, &[]);
    let (output, binary) = code(sdk_binary("simple_udt"), Some(&name));
    let code = dep(&node.chain.issue(output, binary, &[]));
    let coin = script(name.calc_script_hash(), Type, &[1; 32]);
    let [held, left] = [9, 4].map(|amount| [token(&own(), &coin, amount, &[])]);
    let tx = node.paying(&held, &left).cell_dep(code).build();
    assert_eq!(node.verdict(unlocker(), &tx), "token_burnt");
    let burning = allowing(|it| it.burn = [(coin.calc_script_hash().into(), 5)].into());
    assert_eq!(node.verdict(burning, &tx), "signed");
}

#[test]
fn a_delegated_input_must_be_named() {
    let node = Node::default();
    let args = Args::deposit(lock_hash(&own()), 1).to_bytes();
    let deposit = script_of(&embedded(LockKind::Delegate).binary, &args);
    let inputs = [plain(&own(), 100), plain(&deposit, 100)];
    let tx = node.paying(&inputs, &[plain(&payee(), 200)]).build();
    assert_eq!(node.verdict(unlocker(), &tx), "delegated_input");
    let sweeping = allowing(|it| it.delegated = tx.input_pts_iter().collect());
    assert_eq!(node.verdict(sweeping, &tx), "signed");
}

#[test]
fn a_claim_from_the_dao_is_checked_by_its_header_deps() {
    let node = Node::default();
    let deposited = node.chain.tip().unwrap();
    node.chain.skip_epochs(100);
    let block = Bytes::copy_from_slice(&deposited.number().to_le_bytes());
    let tx = node.paying(&[(dao::deposit(&own(), 1_000_000 * CKB).0, block)], &[]);
    let requested = node.chain.tip().unwrap();
    let tx = tx.header_deps([deposited.hash(), requested.hash()]);
    let cell = node.cell(&tx.clone().build().input_pts_iter().next().unwrap());
    let earned = Terms::between(&cell, &deposited, &requested)
        .unwrap()
        .earned;
    let taking = |interest: u64| {
        let paid = output(&payee(), cell.capacity() + interest);
        tx.clone().output(paid).output_data(Bytes::new())
    };
    assert_eq!(node.verdict(unlocker(), &taking(0).build()), "fee_over_cap");
    assert_eq!(node.verdict(unlocker(), &taking(earned).build()), "signed");

    node.chain.skip_epochs(50);
    let later = node.chain.tip().unwrap().hash();
    let unclear = taking(earned).header_dep(later).build();
    assert_eq!(node.verdict(unlocker(), &unclear), "unknown_earnings");
    let proof = node.chain.inclusion(&cell.out_point.tx_hash()).unwrap();
    let proving = unlocker().with_proofs(vec![proof]);
    assert_eq!(node.verdict(proving, &unclear), "signed");
}
