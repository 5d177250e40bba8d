//! Makes tokens and deposits on a real node, and asks it what a deposit is worth.

use ckb_jsonrpc_types as rpc;
use ckb_sphincs_core::cell::Output;
use ckb_sphincs_core::text::parse_out_point;
use ckb_sphincs_wallet::chain::Ledger;
use ckb_sphincs_wallet::secp::SecpKey;
use ckb_types::bytes::Bytes;
use ckb_types::core::{ScriptHashType, TransactionBuilder};
use ckb_types::packed::{CellDep, CellInput, OutPoint, Script};
use ckb_types::prelude::*;
use serde_json::{Value, json};

use crate::support::assets::{code, sdk_binary};
use crate::support::bench::Bench;
use crate::support::dev_node::RICH_KEY;
use crate::support::*;

pub struct Mint<'a> {
    bench: &'a Bench,
    /// The sUDT code by its data hash, and by its type hash.
    pub tokens: [Script; 2],
    pub anyone_can_pay: OutPoint,
    deps: Vec<CellDep>,
    open: (Script, OutPoint),
}

impl<'a> Mint<'a> {
    pub fn start(bench: &'a Bench) -> Self {
        let (open, sudt) = (bench.open_script(), sdk_binary("simple_udt"));
        let cells = vec![
            code(sudt.clone(), Some(&open.0)),
            code(sdk_binary("anyone_can_pay"), None),
        ];
        let sudt_cell = bench.issue(cells, TransactionBuilder::default().cell_dep(dep(&open.1)));
        let owner = secp_lock(&SecpKey::parse(RICH_KEY).unwrap().lock_arg()).calc_script_hash();
        let genesis = bench.node.call("get_block_by_number", json!(["0x0"]));
        let cellbase: [u8; 32] = unhex(&genesis["transactions"][0]["hash"])
            .try_into()
            .unwrap();
        Self {
            tokens: [
                script_of(&sudt, owner.as_slice()),
                script(
                    open.0.calc_script_hash(),
                    ScriptHashType::Type,
                    owner.as_slice(),
                ),
            ],
            anyone_can_pay: OutPoint::new(sudt_cell.tx_hash(), 1),
            deps: vec![dep(&sudt_cell), dep(&OutPoint::new(cellbase.into(), 2))],
            bench,
            open,
        }
    }

    /// One of many tokens, which `issue` can mint as well.
    pub fn token(&self, number: usize) -> Script {
        let owner = self.owner_lock(number).calc_script_hash();
        script_of(&sdk_binary("simple_udt"), owner.as_slice())
    }

    fn owner_lock(&self, number: usize) -> Script {
        self.open
            .0
            .clone()
            .as_builder()
            .args(Bytes::from(vec![number as u8]))
            .build()
    }

    pub fn issue(&self, cells: Vec<Output>) -> OutPoint {
        let mut base = TransactionBuilder::default().cell_deps(self.deps.clone());
        // A token is minted in a transaction that spends a cell of its owner.
        if cells[0].0.type_().to_opt() == Some(self.token(0)) {
            let owners = (0..20).map(|it| (output(&self.owner_lock(it), 100 * CKB), Bytes::new()));
            let owners = self
                .bench
                .issue(owners.collect(), TransactionBuilder::default());
            let inputs = (0..20).map(|it| CellInput::new(OutPoint::new(owners.tx_hash(), it), 0));
            let funds = self
                .bench
                .fund(&self.open.0, 200 * CKB * cells.len() as u64);
            base = base
                .cell_dep(dep(&self.open.1))
                .inputs(inputs)
                .input(CellInput::new(funds, 0));
            let tx = with_outputs(base, &cells).build();
            self.bench.node.commit(std::slice::from_ref(&tx));
            return OutPoint::new(tx.hash(), 0);
        }
        self.bench.issue(cells, base)
    }

    /// Makes plain cells of at most 100 CKB, `each` of them in a transaction.
    pub fn scatter(&self, cells: &[Output], each: usize) {
        for cells in cells.chunks(2000 * each) {
            let seed = (
                output(&self.open.0, each as u64 * 100 * CKB + 10_000),
                Bytes::new(),
            );
            let seeds = vec![seed; cells.len().div_ceil(each)];
            let seeds = self
                .bench
                .issue(seeds, TransactionBuilder::default())
                .tx_hash();
            let parents = cells.chunks(each).zip(0..).map(|(cells, index)| {
                let input = CellInput::new(OutPoint::new(seeds.clone(), index), 0);
                let base = TransactionBuilder::default()
                    .cell_dep(dep(&self.open.1))
                    .input(input);
                with_outputs(base, cells).build()
            });
            self.bench.node.commit(&parents.collect::<Vec<_>>());
        }
    }

    pub fn finish_cycle(&self) {
        self.skip_epochs(180);
    }

    pub fn skip_epochs(&self, count: u64) {
        let _no_other_miner = self.bench.node.mining.lock().unwrap();
        let epochs = json!([format!("{count:#x}")]);
        self.bench.node.call("generate_epochs", epochs);
    }

    /// What the tool says that a requested withdrawal has earned, once the node agrees.
    pub fn checked_earnings(&self, stake: &Value) -> u64 {
        let cell = parse_out_point(stake["out_point"].as_str().unwrap()).unwrap();
        let request = self
            .bench
            .node
            .chain
            .transactions(&[cell.tx_hash()])
            .unwrap()
            .remove(0);
        let deposit = request
            .unwrap()
            .input_pts_iter()
            .nth(u32::from(cell.index()) as usize);
        let params = json!([
            rpc::OutPoint::from(deposit.unwrap()),
            rpc::OutPoint::from(cell)
        ]);
        let most = self
            .bench
            .node
            .call("calculate_dao_maximum_withdraw", params);
        let earned = shannons(&stake["earned"]);
        assert_eq!(
            most,
            format!("{:#x}", shannons(&stake["capacity"]) + earned)
        );
        assert!(earned > 0);
        earned
    }
}

fn with_outputs(base: TransactionBuilder, cells: &[Output]) -> TransactionBuilder {
    let base = base.outputs(cells.iter().map(|it| it.0.clone()));
    base.outputs_data(cells.iter().map(|it| it.1.clone().into()))
}
