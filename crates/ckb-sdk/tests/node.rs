//! The unlocker on a real node, through ckb-sdk's own provider.

use std::slice;

use ckb_sdk::traits::DefaultTransactionDependencyProvider;
use ckb_sdk::unlock::ScriptUnlocker;
use ckb_sdk::{CkbRpcClient, ScriptGroup};
use ckb_sphincs_ckb_sdk::{SphincsUnlocker, refusal};
use ckb_sphincs_core::asset::dao::{self, Terms};
use ckb_sphincs_core::cell::{Cell, Output};
use ckb_sphincs_core::check::{Checker, Evidence, Intent};
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::since::Since;
use ckb_sphincs_core::spend;
use ckb_sphincs_testkit::assets::{code, plain};
use ckb_sphincs_testkit::dev_node::{DevNode, RICH_KEY};
use ckb_sphincs_testkit::*;
use ckb_sphincs_wallet::chain::Ledger;
use ckb_sphincs_wallet::secp::SecpKey;
use ckb_types::bytes::Bytes;
use ckb_types::core::{TransactionBuilder, TransactionView};
use ckb_types::packed::{CellInput, OutPoint, WitnessArgs};
use ckb_types::prelude::*;

const DEPOSIT: u64 = 10_000_000 * CKB;
const FEE: u64 = 50_000;

#[test]
#[ignore = "needs a node: make test-node"]
fn a_claim_from_the_dao_is_refused_until_it_takes_its_interest() {
    let node = DevNode::start();
    let key = key("sphincs-shake-128f-simple", 1);
    let binary = embedded(SINGLE).binary;
    let own = script_of(&binary, &Owner::Single(key.public_key().clone()).args());
    let cells = [
        code(binary, None),
        dao::deposit(&own, DEPOSIT),
        plain(&own, 100),
    ];
    let funding = fund(&node, &cells);
    let [code, deposit, small] = [0, 1, 2].map(|index| OutPoint::new(funding.hash(), index));
    let base = TransactionBuilder::default().cell_deps([dep(&code), node.chain.dao_dep().unwrap()]);
    let block_of = |tx: &TransactionView| node.chain.inclusion(&tx.hash()).unwrap().header;

    let unlocker = SphincsUnlocker::single(key);
    let provider = DefaultTransactionDependencyProvider::new(&node.url, 10);
    let unlock = |tx: &TransactionView| {
        let mut group = ScriptGroup::from_lock_script(&own);
        group.input_indices = (0..tx.inputs().len()).collect();
        unlocker.unlock(tx, &group, &provider)
    };

    let deposited = block_of(&funding);
    let request = (base.clone().header_dep(deposited.hash()))
        .inputs([deposit, small].map(|it| CellInput::new(it, 0)))
        .outputs([cells[1].0.clone(), output(&own, 100 * CKB - FEE)])
        .output_data(Bytes::copy_from_slice(&deposited.number().to_le_bytes()))
        .output_data(Bytes::new());
    let request = unlock(&request.build()).unwrap();
    node.commit(slice::from_ref(&request));

    let (cell, requested) = (Cell::of(&request, 0).unwrap(), block_of(&request));
    let terms = Terms::between(&cell, &deposited, &requested).unwrap();
    let claiming = |capacity: u64| {
        let since = Since::at_epoch(terms.claimable_from).0;
        let witness = WitnessArgs::new_builder().input_type(Some(Bytes::from(vec![0; 8])));
        (base
            .clone()
            .header_deps([deposited.hash(), requested.hash()]))
        .input(CellInput::new(cell.out_point.clone(), since))
        .output(output(&own, capacity))
        .output_data(Bytes::new())
        .witness(witness.build().as_bytes())
        .build()
    };
    let error = unlock(&claiming(DEPOSIT)).unwrap_err();
    assert_eq!(refusal(&error).unwrap().reason(), "fee_over_cap");

    let claim = unlock(&claiming(DEPOSIT + terms.earned - FEE)).unwrap();
    assert_eq!(unlocker.review(&claim, &provider).unwrap().fee, FEE);

    // The DAO's own script allows that interest. Running it needs no maturity.
    let client = CkbRpcClient::new(&node.url);
    let runs = |tx: &TransactionView| client.estimate_cycles(tx.data().into()).is_ok();
    let all = unlock(&claiming(DEPOSIT + terms.earned)).unwrap();
    assert!(runs(&claim) && runs(&all));
    let too_much = unlock(&claiming(DEPOSIT + terms.earned + 1));
    assert_fails(too_much, "more than the inputs");
}

/// Makes `cells` with the key that the genesis block funds. The first is permanent.
fn fund(node: &DevNode, cells: &[Output]) -> TransactionView {
    let key = SecpKey::parse(RICH_KEY).unwrap();
    let rich = secp_lock(&key.lock_arg());
    let source = node.chain.cells_of(&rich).unwrap().remove(0).cell;
    let paid: u64 = cells.iter().map(|it| u64::from(it.0.capacity())).sum();
    let tx = TransactionBuilder::default()
        .cell_deps([node.chain.secp_dep(), node.chain.dao_dep()].map(Result::unwrap))
        .input(CellInput::new(source.out_point.clone(), 0))
        .outputs(cells.iter().map(|it| it.0.clone()))
        .outputs_data(cells.iter().map(|it| it.1.clone().into()))
        .output(output(&rich, source.capacity() - paid - CKB))
        .output_data(Bytes::new())
        .build();
    let parents = node.chain.transactions(&[source.out_point.tx_hash()]);
    let parents = parents.unwrap().into_iter().flatten();
    let evidence = Evidence::from_parents(&tx, parents.map(|it| it.data().raw())).unwrap();
    let checker = Checker::on_any_chain(Owner::Secp(key.lock_arg()));
    let mut intent = Intent::default();
    intent.unspendable = vec![0];
    let signed = spend::sign(&tx, &[0], &checker, &[&key], &evidence, &intent);
    let signed = signed.unwrap();
    node.commit(slice::from_ref(&signed));
    signed
}
