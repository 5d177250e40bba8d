//! The program on a real node. `make test-node` provides `ckb`, `ckb-cli` and the built locks.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use ckb_sphincs_tools::chain::Chain;
use ckb_sphincs_tools::keyfile::SecpKey;
use ckb_sphincs_tools::tx::Network;
use ckb_sphincs_tools::wallet::Wallet;
use ckb_types::bytes::Bytes;
use ckb_types::core::{TransactionBuilder, TransactionView};
use ckb_types::packed::{CellInput, CellOutput, OutPoint, Script, WitnessArgs};
use ckb_types::prelude::*;
use serde_json::Value;

use crate::support::dev_node::{DevNode, RICH_KEY};
use crate::support::user::{PROGRAM, Run, User};
use crate::support::world::SECP_KEY;
use crate::support::*;

/// The default set, and one of each other hash family and of FIPS 205. tools/tool.mk builds them.
const SETS: [&str; 4] = [
    "sphincs-shake-128f-simple",
    "sphincs-sha2-192f-robust",
    "sphincs-haraka-128s-simple",
    "slh-dsa-shake-256f",
];
const SWEPT_CELLS: u32 = 2000;
const SWEEP: &str =
    "cc_to_sphincsplus --all --key_file key.json --prikey-file secp.key --yes --json";

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A node, a user with `rich.key` and the empty `secp.key`, and a tap to fund the latter from.
struct Bench {
    node: DevNode,
    user: User,
    secp: Script,
}

impl Deref for Bench {
    type Target = User;

    fn deref(&self) -> &User {
        &self.user
    }
}

impl Bench {
    fn start() -> Self {
        let node = DevNode::start();
        let user = User::new(&node.url);
        user.write("rich.key", RICH_KEY);
        user.write("secp.key", SECP_KEY);
        let secp = secp_lock(&SecpKey::parse(SECP_KEY).unwrap().lock_arg());
        Self { node, user, secp }
    }

    fn secp_address(&self) -> String {
        Network::TESTNET.address(&self.secp).unwrap()
    }

    fn secp_balance(&self) -> u64 {
        self.balance(&format!("--address {}", self.secp_address()))
    }

    /// Makes cells with the rich key, signing without the wallet, which only makes plain ones.
    fn issue(&self, cells: Vec<(CellOutput, Bytes)>, base: TransactionBuilder) -> OutPoint {
        let wallet = Wallet::new(&self.node.chain).unwrap();
        let rich = secp_lock(&SecpKey::parse(RICH_KEY).unwrap().lock_arg());
        let source = wallet.holdings([&rich]).unwrap().spendable.remove(0);
        let spent: u64 = cells.iter().map(|(it, _)| u64::from(it.capacity())).sum();
        let change = (output(&rich, source.capacity() - spent - CKB), Bytes::new());
        let mut tx = base
            .cell_dep(self.node.chain.secp_dep().unwrap())
            .input(CellInput::new(source.out_point, 0));
        for (output, data) in cells.into_iter().chain([change]) {
            tx = tx.output(output).output_data(data);
        }
        let witness = |lock: Vec<u8>| {
            WitnessArgs::new_builder()
                .lock(Some(Bytes::from(lock)))
                .build()
                .as_bytes()
        };
        let hash = tx.clone().build().hash();
        let group = ckb_sphincs_tools::lock::Group {
            tx_hash: &hash.clone().into(),
            witnesses: &[&witness(vec![0; 65])],
            input_count: 1,
            inputs: &[0],
        };
        let message = secp256k1::Message::from_digest(
            ckb_sphincs_tools::lock::single::message(&group).unwrap(),
        );
        let signature =
            secp256k1::SECP256K1.sign_ecdsa_recoverable(&message, &RICH_KEY.parse().unwrap());
        let signature = ckb_sdk::util::serialize_signature(&signature);
        self.node
            .commit(&[tx.witness(witness(signature.to_vec())).build()]);
        OutPoint::new(hash, 0)
    }

    fn fund(&self, lock: &Script, capacity: u64) -> OutPoint {
        self.issue(
            vec![(output(lock, capacity), Bytes::new())],
            TransactionBuilder::default(),
        )
    }

    /// A script that accepts everything, and its code cell.
    fn open_script(&self) -> (Script, OutPoint) {
        let program = program_exiting_with(0);
        let cell = (output(&Script::default(), 200 * CKB), program.clone());
        (
            script_of(&program, &[5; 32]),
            self.issue(vec![cell], TransactionBuilder::default()),
        )
    }

    fn convert(&self, cell: &OutPoint, key: &str) -> Value {
        let cell = cell_flags("", cell);
        self.json(&format!(
            "cc_to_sphincsplus {cell} --key_file {key} --prikey-file secp.key --yes"
        ))
    }

    fn convert_back(&self, cell: &OutPoint, key: &str, flags: &str) -> Value {
        let (cell, arg) = (
            cell_flags("", cell),
            hex::encode(self.secp.args().raw_data()),
        );
        self.json(&format!(
            "cc_to_secp {cell} --key_file {key} --lock_arg {arg} --yes {flags}"
        ))
    }

    /// Runs every `sh` block of a page in one shell.
    fn follow(&self, page: &str, variables: &[(&str, String)]) {
        let page = std::fs::read_to_string(repository().join("docs").join(page)).unwrap();
        let blocks = page.split("```sh\n").skip(1);
        let commands: String = blocks
            .map(|block| block.split("```").next().unwrap())
            .collect();
        // With no terminal to answer on, every command that asks gets --yes.
        let agree = format!(
            "ckb-sphincs-tools() {{ case \"$1 $2\" in cc* | transfer* | 'deploy '* | 'tx sign' | 'tx send') \
             set -- \"$@\" --yes;; esac; '{PROGRAM}' \"$@\"; }}\n"
        );
        let mut shell = self.spawnable("bash");
        shell
            .args(["-euxc", &(agree + &commands)])
            .envs(variables.iter().cloned());
        Run::of(
            shell
                .env("CKB_CLI_HOME", self.path("ckb-cli"))
                .env("CKB_SPHINCS_PASSPHRASE", "example"),
        )
        .ok();
    }
}

#[test]
#[ignore = "needs a node: make test-node"]
fn the_deploy_guide_works_as_written() {
    let bench = Bench::start();
    bench.fund(&bench.secp, 100_000 * CKB);
    std::fs::create_dir(bench.path("build")).unwrap();
    bench.write("build/sphincsplus_lock", embedded(SINGLE).binary);
    let lock_arg = format!("0x{}", hex::encode(bench.secp.args().raw_data()));
    bench.follow(
        "deploy.md",
        &[("ADDRESS", bench.secp_address()), ("LOCK_ARG", lock_arg)],
    );

    assert_eq!(
        bench.json("deployment list")["deployments"][0]["status"],
        "live"
    );
    let (moved, stayed) = (bench.balance("--key-file key.json"), bench.secp_balance());
    let code_cell = (embedded(SINGLE).binary.len() as u64 + 61) * CKB;
    assert_eq!(stayed, code_cell + 100 * CKB);
    assert!((1..CKB / 100).contains(&(100_000 * CKB - moved - stayed)));
}

#[test]
#[ignore = "needs a node: make test-node"]
fn each_family_deploys_converts_transfers_and_converts_back_to_the_shannon() {
    let bench = Bench::start();
    for set in SETS {
        let binary = repository().join(format!("build/tuned/{set}/sphincsplus_lock"));
        std::fs::copy(binary, bench.path("lock")).unwrap();
        let deployed = bench.json(&format!(
            "deploy --bin lock --set {set} --permanent --prikey-file rich.key --yes"
        ));
        let [own, friend] = ["own", "friend"].map(|name| format!("{name}-{set}.json"));
        for name in [&own, &friend] {
            bench.json(&format!("gen-key {name} --set {set} --plaintext"));
        }
        let before = bench.secp_balance();
        let there = bench.convert(&bench.fund(&bench.secp, 1000 * CKB), &own);
        let to = bench.address(&format!("--key-file {friend}"));
        let paid = bench.json(&format!(
            "transfer --key-file {own} --to {to} --amount 100.00000003 --yes"
        ));
        assert_eq!(paid["transactions"][0]["size"], fee_of(&paid));
        assert_eq!(
            bench.balance(&format!("--key-file {friend}")),
            100 * CKB + 3
        );
        let rest = 900 * CKB - 3 - fee_of(&there) - fee_of(&paid);
        assert_eq!(bench.balance(&format!("--key-file {own}")), rest);

        let change = OutPoint::new(first_output(&paid).tx_hash(), 1);
        bench.convert_back(
            &change,
            &own,
            &format!(
                "{} --fee 60000",
                cell_flags("sp_", &first_output(&deployed))
            ),
        );
        assert_eq!(bench.balance(&format!("--key-file {own}")), 0);
        assert_eq!(bench.secp_balance(), before + rest - 60_000);
    }

    // With both locks deployed, a FIPS 205 key has two addresses and must be told which.
    bench.json("deploy --lock all-in-one --prikey-file rich.key --yes");
    let key = format!("own-{}.json", SETS[3]);
    bench.refuses(&format!("address --key-file {key}"), "several deployments");
    let there = bench.convert(
        &bench.fund(&bench.secp, 500 * CKB),
        &format!("{key} --lock all-in-one"),
    );
    assert_eq!(
        bench.balance(&format!("--key-file {key} --lock all-in-one")),
        500 * CKB - fee_of(&there)
    );
    assert_eq!(bench.balance(&format!("--key-file {key} --lock single")), 0);
    bench.convert_back(&first_output(&there), &key, "");
}

#[test]
#[ignore = "needs a node: make test-node"]
fn a_token_is_carried_through_and_quick_transfers_all_land() {
    let bench = Bench::start();
    bench.json("deploy --prikey-file rich.key --yes");
    bench.json("gen-key key.json --plaintext");
    let ((token, code), amount) = (
        bench.open_script(),
        Bytes::copy_from_slice(&1234u128.to_le_bytes()),
    );
    let cells = vec![
        (typed(&bench.secp, 142 * CKB, &token), amount.clone()),
        (output(&bench.secp, 2000 * CKB), Bytes::new()),
    ];
    let mut cell = bench.issue(cells, TransactionBuilder::default().cell_dep(dep(&code)));
    cell = first_output(&bench.convert(&cell, "key.json"));
    let swept = bench.run(SWEEP).json();

    let pay = |flags: &str| {
        format!(
            "transfer --key-file key.json --to {} --yes {flags}",
            bench.secp_address()
        )
    };
    let pause = bench.node.mining.lock().unwrap();
    bench
        .run(&pay("--amount 100 --timeout 0"))
        .fails(3, "still may be");
    drop(pause);
    let fees: u64 = std::thread::scope(|scope| {
        let user = &bench.user;
        let lines = [
            pay("--amount 200 --fee-rate 9000"),
            pay("--amount 300 --fee-rate 20000"),
        ];
        let runs = lines.map(|line| scope.spawn(move || fee_of(&user.json(&line))));
        runs.map(|run| run.join().unwrap()).iter().sum()
    });
    assert_eq!(
        bench.json(&pay("--amount 100"))["transactions"][0]["resumed"],
        true
    );
    assert_eq!(bench.secp_balance(), 600 * CKB);
    let plain = shannons(&swept["transactions"][0]["outputs"][0]["capacity"]);
    assert_eq!(
        bench.balance("--key-file key.json"),
        154 * CKB + plain - 600 * CKB - fees - 17_531
    );

    let back = bench.convert_back(&cell, "key.json", "");
    let cell = bench
        .node
        .chain
        .live_cell(&first_output(&back))
        .unwrap()
        .unwrap();
    assert_eq!(
        (cell.output, cell.data),
        (
            typed(&bench.secp, 154 * CKB - fee_of(&back), &token),
            amount
        )
    );
}

#[test]
#[ignore = "needs a node: make test-node"]
fn the_multisig_guide_works_as_written() {
    let bench = Bench::start();
    bench.fund(&bench.secp, 200_000 * CKB);
    let payee = Network::TESTNET.address(&secp_lock(&[4; 20])).unwrap();
    bench.follow("multisig.md", &[("PAYEE", payee.clone())]);
    assert_eq!(bench.balance(&format!("--address {payee}")), 250 * CKB);
    let spent = bench.json("tx show signed.json");
    let funds = shannons(&spent["inputs"][0]["capacity"]);
    assert_eq!(
        bench.balance("--multisig team.json"),
        funds - 250 * CKB - shannons(&spent["fee"])
    );
}

/// Sweeps cells that each come from a transaction of their own, which is the most work to prove.
fn sweep(run: impl FnOnce(&Bench) -> Value) {
    let bench = Bench::start();
    bench.json("deploy --prikey-file rich.key --yes");
    bench.json("gen-key key.json --plaintext");
    let (open, code) = bench.open_script();
    let seeds = vec![(output(&open, 100 * CKB + 1000), Bytes::new()); SWEPT_CELLS as usize];
    let seeds = bench.issue(seeds, TransactionBuilder::default()).tx_hash();
    let parents = (0..SWEPT_CELLS).map(|index| {
        TransactionView::new_advanced_builder()
            .cell_dep(dep(&code))
            .input(CellInput::new(OutPoint::new(seeds.clone(), index), 0))
            .output(output(&bench.secp, 100 * CKB))
            .output_data(Bytes::new())
            .build()
    });
    bench.node.commit(&parents.collect::<Vec<_>>());

    let fee = fee_of(&run(&bench));
    assert_eq!(
        bench.balance("--key-file key.json"),
        u64::from(SWEPT_CELLS) * 100 * CKB - fee
    );
    assert_eq!(bench.secp_balance(), 0);
}

#[test]
#[ignore = "needs a node: make test-node"]
fn two_thousand_cells_are_swept() {
    sweep(|bench| bench.run(SWEEP).json());
}

#[test]
#[ignore = "a benchmark: make bench-sweep"]
fn benchmark_sweep() {
    sweep(|bench| {
        let timed = |label: &str, flags: &str| {
            let mut command = bench.spawnable("time");
            command.args([
                "-o",
                "time.txt",
                "-f",
                "%e s wall, %U s user, %S s system, %M KB peak",
                PROGRAM,
            ]);
            let report = Run::of(
                command
                    .args(SWEEP.split(' '))
                    .args(flags.split_whitespace()),
            )
            .json();
            println!(
                "{SWEPT_CELLS} cells, {label}: {}",
                bench.read("time.txt").trim()
            );
            report
        };
        timed("up to the send", "--dry-run");
        timed("until the commit", "")
    });
}
