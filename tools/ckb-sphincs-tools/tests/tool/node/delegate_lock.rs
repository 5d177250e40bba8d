//! The delegate lock on a real node. Its spends are built here, and not by the tool.

use ckb_jsonrpc_types as rpc;
use ckb_sphincs_core::asset::dao;
use ckb_sphincs_core::cell::{Cell, Output};
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::lock::delegate::{Args, Heir, NotBefore, lock_hash};
use ckb_sphincs_core::lock::{Group, single};
use ckb_sphincs_core::since::Since;
use ckb_sphincs_core::spend::with_lock_field;
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_wallet::chain::{Ledger, Pool, TxStatus};
use ckb_types::bytes::Bytes;
use ckb_types::core::{HeaderView, TransactionBuilder, TransactionView};
use ckb_types::packed::{self, CellDep, CellInput, Script, WitnessArgs};
use ckb_types::prelude::*;
use serde_json::json;

use crate::support::assets::plain;
use crate::support::bench::{Bench, paid_by_rich_key};
use crate::support::dev_node::{Caller, DevNode, wait_until};
use crate::support::*;

const NO_OWNER: &str = "error code 14 ";
const HEIR_EARLY: &str = "error code 15 ";
const BEFORE_DATE: &str = "error code 16 ";
const NOW: Since = Since(0);
const DELAY: u16 = 4;

/// A chain with both locks and epochs of three blocks, which grows only when it is told to.
struct Court {
    bench: Bench,
    deps: Vec<CellDep>,
}

struct Person {
    key: SecretKey,
    lock: Script,
    cell: Cell,
}

fn delegated(args: &[u8]) -> Script {
    script_of(&embedded(LockKind::Delegate).binary, args)
}

fn args(owner: &Person, heir: Option<(&Person, u16)>, date: Option<u64>) -> Args {
    Args {
        heir: heir.map(|(heir, delay)| Heir {
            lock_hash: lock_hash(&heir.lock),
            delay,
        }),
        not_before: date.and_then(NotBefore::new),
        ..Args::deposit(lock_hash(&owner.lock), 0)
    }
}

fn address(args: Args) -> Script {
    delegated(&args.to_bytes())
}

impl Court {
    /// Also gives an owner, an heir and a stranger.
    fn start() -> (Self, [Person; 3]) {
        let node = DevNode::without_miner(&[
            ("epoch_duration_target = 80", "epoch_duration_target = 24"),
            ("genesis_epoch_length = 10", "genesis_epoch_length = 3"),
        ]);
        let mut court = Self {
            deps: vec![node.chain.dao_dep().unwrap()],
            bench: Bench::on(node),
        };
        let codes = [SINGLE, LockKind::Delegate].map(|it| assets::code(embedded(it).binary, None));
        let codes = court.issue(codes.to_vec());
        court.deps.extend(codes.iter().map(Cell::as_dep));
        let people = [1, 2, 3].map(|seed| {
            let key = key("sphincs-shake-128f-simple", seed);
            let lock = script_of(&embedded(SINGLE).binary, &single::args(key.public_key()));
            let cell = court.issue(vec![plain(&lock, 1000)]).remove(0);
            Person { key, lock, cell }
        });
        (court, people)
    }

    fn issue(&self, cells: Vec<Output>) -> Vec<Cell> {
        let count = cells.len();
        let base = TransactionBuilder::default().cell_dep(self.deps[0].clone());
        let tx = paid_by_rich_key(&*self.bench.node.chain, cells, base);
        self.commit(&tx);
        Cell::outputs_of(&tx).take(count).collect()
    }

    fn fund(&self, args: Args) -> Cell {
        self.issue(vec![plain(&address(args), 200)]).remove(0)
    }

    fn mine(&self) {
        self.bench.node.call("generate_block", json!([]));
    }

    fn tip(&self) -> HeaderView {
        let tip = self.bench.node.call("get_tip_header", json!([]));
        serde_json::from_value::<rpc::HeaderView>(tip)
            .unwrap()
            .into()
    }

    fn mine_to(&self, block: u64) {
        // A template that lags gives a block beside the tip.
        while self.tip().number() < block {
            self.mine();
        }
        assert_eq!(self.tip().number(), block);
    }

    fn commit(&self, tx: &TransactionView) {
        let chain = &self.bench.node.chain;
        chain.submit(tx).unwrap();
        wait_until("a transaction commits", || {
            self.mine();
            matches!(chain.status(&tx.hash()).unwrap(), TxStatus::Committed(_))
        });
    }

    fn block_of(&self, cell: &Cell) -> HeaderView {
        let hash = format!("{:#x}", cell.out_point.tx_hash());
        let mut found = self.bench.node.call("get_transaction", json!([hash]));
        let block = found["tx_status"]["block_hash"].take();
        let header = self.bench.node.call("get_header", json!([block]));
        serde_json::from_value::<rpc::HeaderView>(header)
            .unwrap()
            .into()
    }

    /// `who` spends `cell`, and makes their own cell again. The fee comes out of that one.
    fn spending(&self, who: &Person, cell: &Cell, since: Since, to: Output) -> TransactionBuilder {
        TransactionBuilder::default()
            .cell_deps(self.deps.clone())
            .input(CellInput::new(who.cell.out_point.clone(), 0))
            .input(CellInput::new(cell.out_point.clone(), since.0))
            .output(output(&who.lock, who.cell.capacity() - CKB))
            .output_data(Bytes::new())
            .output(to.0)
            .output_data(to.1)
    }

    fn taking(&self, who: &Person, cell: &Cell, since: Since) -> TransactionBuilder {
        let to = (output(&who.lock, cell.capacity()), Bytes::new());
        self.spending(who, cell, since, to)
    }

    /// Requests the withdrawal of a deposit, and returns the new cell.
    fn request(&self, who: &mut Person, deposit: &Cell, since: Since, to: Args) -> Cell {
        let block = self.block_of(deposit);
        let cell = deposit.output.clone().as_builder().lock(address(to));
        let data = Bytes::copy_from_slice(&block.number().to_le_bytes());
        let tx = self.spending(who, deposit, since, (cell.build(), data));
        self.settle(who, tx.header_dep(block.hash()))
    }

    fn claiming(&self, who: &Person, cells: [&Cell; 2], since: Since) -> TransactionBuilder {
        let deposits_header = Bytes::copy_from_slice(&0u64.to_le_bytes());
        let witness = WitnessArgs::new_builder().input_type(Some(deposits_header));
        self.taking(who, cells[1], since)
            .header_deps(cells.map(|it| self.block_of(it).hash()))
            .witness(Bytes::new())
            .witness(witness.build().as_bytes())
    }

    /// Commits a transaction of `who`, and returns its second output.
    fn settle(&self, who: &mut Person, tx: TransactionBuilder) -> Cell {
        let tx = signed(who, tx);
        self.commit(&tx);
        who.cell = Cell::of(&tx, 0).unwrap();
        Cell::of(&tx, 1).unwrap()
    }

    /// Why the node's pool would not take it, if it would not. Nothing is sent.
    fn refusal(&self, who: &Person, tx: TransactionBuilder) -> Option<String> {
        let tx = rpc::Transaction::from(signed(who, tx).data());
        let request = json!({
            "jsonrpc": "2.0", "id": 0, "method": "test_tx_pool_accept", "params": [tx, "passthrough"],
        });
        let reply = Caller::new(&self.bench.node.url).post(&request);
        reply["error"]["message"].as_str().map(Into::into)
    }

    #[track_caller]
    fn assert_refuses(&self, who: &Person, tx: TransactionBuilder, reason: &str) {
        assert_has(&self.refusal(who, tx).expect("it is accepted"), reason);
    }

    /// It is refused one block before `block`, and commits once that is the tip.
    #[track_caller]
    fn assert_opens_at(&self, block: u64, who: &mut Person, tx: TransactionBuilder) {
        self.mine_to(block - 1);
        self.assert_refuses(who, tx.clone(), "Immature");
        self.mine_to(block);
        // The pool follows the chain a moment later.
        wait_until("the pool has the new tip", || {
            let pool = self.bench.node.call("tx_pool_info", json!([]));
            pool["tip_number"] == format!("{block:#x}")
        });
        self.settle(who, tx);
    }
}

fn signed(who: &Person, tx: TransactionBuilder) -> TransactionView {
    let blank = vec![0; single::lock_field_len(who.key.set())];
    let tx = with_lock_field(&tx.build(), &[0], blank).unwrap();
    let witnesses = Vec::from_iter(
        tx.witnesses()
            .into_iter()
            .map(|it: packed::Bytes| it.raw_data()),
    );
    let message = single::message(&Group {
        tx_hash: &tx.hash().into(),
        witnesses: &Vec::from_iter(witnesses.iter().map(|it| &it[..])),
        input_count: tx.inputs().len(),
        inputs: &[0],
    });
    let signature = who.key.sign(&message.unwrap()).unwrap();
    let field = single::lock_field(who.key.public_key(), &signature).unwrap();
    with_lock_field(&tx, &[0], field).unwrap()
}

/// A `since` of each kind that the chain has reached, and some that no node accepts.
fn every_kind_of_since() -> impl Iterator<Item = Since> {
    let flags = [0x00, 0x20, 0x40, 0x60, 0x80, 0xa0, 0xa1, 0xc0, 0xe0];
    let length_without_index = 1 << 40;
    let index_past_length = 1 << 40 | 9 << 24;
    let index_without_length = 9 << 24;
    let values = [
        0,
        1,
        length_without_index,
        index_past_length,
        index_without_length,
    ];
    let with_flags = move |flags: u64| values.map(|value| Since(flags << 56 | value));
    flags.into_iter().flat_map(with_flags)
}

#[test]
#[ignore = "needs a node: make test-node"]
fn no_other_input_since_or_length_of_args_opens_it() {
    let (court, [mut owner, mut heir, stranger]) = Court::start();
    let this_hour = court.tip().timestamp() / 1000;
    let vault_args = args(&owner, Some((&heir, DELAY)), None);
    let due = vault_args.heir.unwrap().since();

    // The owner's hash is in place, whatever the flags and the length.
    let sound = [(0, 37), (1, 71), (2, 42), (3, 76)];
    let by_length = (0..=80).map(|length| (length as u8 % 4, length));
    let by_flags = (0..=4).flat_map(|flags| sound.map(|(_, length)| (flags, length)));
    let off_by_one = sound
        .iter()
        .flat_map(|&(flags, it)| [(flags, it - 1), (flags, it + 1)]);
    let shapes = by_length.chain(by_flags).chain(off_by_one);
    let malformed = shapes
        .filter(|it| !sound.contains(it))
        .map(|(flags, length)| {
            let mut bytes = vault_args.to_bytes();
            bytes[0] = flags;
            bytes.resize(length, 0);
            plain(&delegated(&bytes), 200)
        });
    for cell in court.issue(malformed.collect()) {
        court.assert_refuses(&owner, court.taking(&owner, &cell, NOW), "error code 13 ");
    }

    let deposit = court.fund(args(&owner, None, None));
    let past = args(&owner, None, Some(this_hour - 3600));
    let future = args(&owner, None, Some(this_hour + 86_400));
    let [unlocked, locked] = [past, future].map(|it| court.fund(it));
    let vault = court.fund(vault_args);
    let made = court.block_of(&vault);
    for since in every_kind_of_since() {
        for (who, cell, code) in [
            (&stranger, &deposit, NO_OWNER),
            (&stranger, &vault, NO_OWNER),
            (&heir, &vault, HEIR_EARLY),
            (&owner, &locked, BEFORE_DATE),
        ] {
            let tx = court.taking(who, cell, since).header_dep(made.hash());
            let refusal = court.refusal(who, tx).expect("it is accepted");
            let reasons = [code, "Immature", "InvalidSince"];
            assert!(reasons.iter().any(|it| refusal.contains(it)), "{refusal}");
        }
    }
    // Neither another address of the owner, nor the owner's cell as a dep, stands for the owner.
    let beside = CellInput::new(deposit.out_point.clone(), 0);
    let tx = court.taking(&stranger, &vault, NOW).input(beside);
    court.assert_refuses(&stranger, tx.cell_dep(owner.cell.as_dep()), NO_OWNER);
    court.assert_refuses(&heir, court.taking(&heir, &deposit, NOW), NO_OWNER);
    court.assert_refuses(&heir, court.taking(&heir, &vault, NOW), HEIR_EARLY);

    let claim = court.taking(&heir, &vault, due);
    let block = made.number() + 3 * u64::from(DELAY);
    let by_stranger = court.taking(&stranger, &vault, due);
    court.assert_refuses(&stranger, by_stranger, "Immature");
    court.assert_opens_at(block, &mut heir, claim);

    let date = |args: Args| args.not_before.unwrap().since();
    court.assert_refuses(
        &owner,
        court.taking(&owner, &locked, date(future)),
        "Immature",
    );
    court.assert_refuses(&owner, court.taking(&owner, &unlocked, NOW), BEFORE_DATE);
    let by_since = court.taking(&owner, &unlocked, date(past));
    assert_eq!(court.refusal(&owner, by_since), None);
    let by_header = court.taking(&owner, &unlocked, NOW).header_dep(made.hash());
    court.settle(&mut owner, by_header);
    let sweep = court.taking(&owner, &deposit, NOW);
    court.settle(&mut owner, sweep);
}

#[test]
#[ignore = "needs a node: make test-node"]
fn no_path_strands_a_dao_deposit() {
    let (court, [mut owner, mut heir, _]) = Court::start();
    let date = Some(court.tip().timestamp() / 1000 - 3600);
    // The heir's wait outlasts the DAO's, so it is the one that decides.
    let long = args(&owner, Some((&heir, 190)), date);
    let short = args(&owner, Some((&heir, DELAY)), date);
    let deposits = [long, long, short].map(|it| dao::deposit(&address(it), 1000 * CKB));
    let deposits = court.issue(deposits.to_vec());
    let start = court.block_of(&deposits[0]);

    let kept = court.request(&mut owner, &deposits[0], NOW, long);
    let left = court.request(&mut owner, &deposits[1], NOW, long);
    court.mine_to(court.tip().number() + 3 * u64::from(DELAY));
    // Args of the same size that the heir owns, so that the delay does not start again.
    let heirs_own = args(&heir, Some((&heir, DELAY)), date);
    let waited = short.heir.unwrap().since();
    let inherited = court.request(&mut heir, &deposits[2], waited, heirs_own);

    let end = dao::cycle_end(start.epoch(), court.tip().epoch()).unwrap();
    let end = Since::at_epoch(end);
    let claim = court.claiming(&owner, [&deposits[0], &kept], end);
    court.assert_opens_at(start.number() + 3 * dao::CYCLE, &mut owner, claim);
    let claim = court.claiming(&heir, [&deposits[2], &inherited], end);
    court.settle(&mut heir, claim);

    let cells = [&deposits[1], &left];
    court.assert_refuses(&heir, court.claiming(&heir, cells, end), HEIR_EARLY);
    let requested = court.block_of(&left);
    let claim = court.claiming(&heir, cells, long.heir.unwrap().since_from(&requested));
    court.assert_opens_at(requested.number() + 3 * 190, &mut heir, claim);
}

#[test]
#[ignore = "needs a node: make test-node"]
fn the_tool_deploys_it_and_another_machine_finds_it() {
    let bench = Bench::start();
    let deployed = bench.json("deploy --permanent --lock delegate --prikey-file rich.key --yes");
    let found = bench.json("deployment verify --lock delegate --permanent --home empty");
    let cell = cell_name(&first_output(&deployed));
    assert_eq!(found["deployments"][0]["out_point"], cell);
}
