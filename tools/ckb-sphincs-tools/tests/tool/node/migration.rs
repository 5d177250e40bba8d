//! A whole wallet on a real node, with the real DAO, sUDT and anyone-can-pay.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::dao::deposit;
use ckb_sphincs_core::cell::{Cell, Output, total};
use ckb_sphincs_wallet::chain::Ledger;
use ckb_types::packed::Script;
use rand::{Rng, SeedableRng};
use serde_json::Value;

use super::mint::Mint;
use crate::support::assets::*;
use crate::support::bench::{Bench, repository};
use crate::support::*;

const PASSWORD: &str = "pässword 1";
const KILLS: usize = 8;

/// The keystores of the test phrase, as Lumos (which writes Neuron's) and ckb-cli save them.
fn write_keystores(bench: &Bench) -> String {
    let program = "const { Keystore, ExtendedPrivateKey, mnemonic } = require('@ckb-lumos/hd');
        const key = ExtendedPrivateKey.fromSeed(mnemonic.mnemonicToSeedSync(process.argv[1]));
        fs.writeFileSync('neuron.json', Keystore.create(key, process.argv[2]).toJson());
        fs.writeFileSync('watch.json', Keystore.createEmpty().toJson());
        fs.writeFileSync('export.key', `${key.privateKey.slice(2)}\\n${key.chainCode.slice(2)}\\n`);";
    let mut node = bench.spawnable("node");
    node.env("NODE_PATH", repository().join("build/lumos/node_modules"));
    Run::of(node.args(["-e", program, PHRASE, PASSWORD])).ok();

    // ckb-cli takes a password only from a terminal.
    bench.write("answers", format!("{PASSWORD}\n{PASSWORD}\n"));
    let import = "ckb-cli --local-only account import --extended-privkey-path export.key";
    let mut script = bench.spawnable("script");
    script
        .env("CKB_CLI_HOME", bench.path("ckb-cli"))
        .env("API_URL", &bench.node.url);
    script.stdin(std::fs::File::open(bench.path("answers")).unwrap());
    Run::of(script.args(["-qec", import, "/dev/null"])).ok();
    let saved = bench.path("ckb-cli/keystore").read_dir().unwrap().next();
    saved.unwrap().unwrap().path().to_str().unwrap().into()
}

/// Stops a run at a random point after its rehearsal.
fn kill(bench: &Bench, line: &str, rng: &mut impl Rng) {
    let mut command = bench.command(line);
    let mut run = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(run.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let step = ["Collecting", "Signing", "Sending", "Sending", "Sending"][rng.random_range(0..5)];
    lines.find(|line| line.starts_with(step));
    std::thread::sleep(Duration::from_millis(1 << rng.random_range(0..12)));
    run.kill().unwrap();
    run.wait().unwrap();
}

fn cells(bench: &Bench, locks: &[Script]) -> Vec<Cell> {
    let _no_block_meanwhile = bench.node.mining.lock().unwrap();
    let listed = locks
        .iter()
        .flat_map(|lock| bench.node.chain.cells_of(lock).unwrap());
    listed.map(|it| it.cell).collect()
}

#[test]
#[ignore = "needs a node: make test-node"]
fn a_wallet_arrives_whole_however_often_its_migration_is_killed() {
    let (bench, mut rng) = (Bench::start(), rand_chacha::ChaCha8Rng::seed_from_u64(13));
    let (mint, ckb_cli) = (Mint::start(&bench), write_keystores(&bench));
    bench.write("phrase.txt", PHRASE);
    bench.json("gen-key key.json --plaintext");

    let receiving = derived_args(0, 400);
    let mut locks: Vec<Script> = receiving[..90]
        .iter()
        .step_by(2)
        .map(|it| secp_lock(it))
        .collect();
    locks.extend([
        secp_lock(&receiving[188]),
        derived(1, 13),
        secp_lock(&root().master().lock_arg()),
    ]);
    let mut made: Vec<Output> = locks.iter().map(|lock| plain(lock, 1000)).collect();
    for (at, lock) in locks.iter().enumerate() {
        made.push(token(
            lock,
            &mint.tokens[at % 2],
            1000 + at as u128,
            &b"tag"[..at / 47 * 3],
        ));
    }
    locks.push(script_of(&sdk_binary("anyone_can_pay"), &receiving[7]));
    made.push(token(&locks[48], &mint.tokens[0], 5, b""));
    made.push((output(&locks[0], 70 * CKB), "note".into()));
    made.push(plain(&secp_lock(&receiving[399]), 333));
    mint.issue(made);
    mint.issue(vec![
        deposit(&locks[1], 50_000 * CKB),
        deposit(&locks[46], 20_000 * CKB),
    ]);

    let with_keystore = |line: &str, password: &str| {
        Run::of(
            bench
                .command(line)
                .env("CKB_SPHINCS_KEYSTORE_PASSWORD", password),
        )
    };
    let deploy = "deploy --permanent --yes --keystore";
    with_keystore(&format!("{deploy} watch.json"), PASSWORD).fails(1, "watch-only");
    with_keystore(&format!("{deploy} neuron.json"), "password 1").fails(1, "wrong password");
    with_keystore(&format!("{deploy} neuron.json"), PASSWORD).ok();
    let new = Network::TESTNET
        .parse_address(&bench.address("--key-file key.json"))
        .unwrap();
    // The first change address has had the deploy's change.
    locks.extend([derived(1, 0), new.clone()]);

    let line = |flags: &str| {
        let code = cell_name(&mint.anyone_can_pay);
        format!("migrate --key-file key.json --cell-dep {code} --yes {flags}")
    };
    let plan = with_keystore(
        &line(&format!("--keystore {ckb_cli} --dry-run --json")),
        PASSWORD,
    )
    .json();
    assert_eq!(plan["addresses_found"], 50);
    assert_eq!(shannons(&plan["remaining"]), (70_000 + 74) * CKB);

    let start = cells(&bench, &locks);
    let check_conserved = |earned: u64| {
        let now = cells(&bench, &locks);
        assert!((0..CKB / 100).contains(&(total(&start) + earned - total(&now))));
        for token in &mint.tokens {
            let sum = |cells| amounts(cells, token).iter().map(|it| it.0).sum::<u128>();
            assert_eq!(sum(&now), sum(&start));
        }
        assert!(amounts(&now, &mint.tokens[1]).contains(&(1047, b"tag".into())));
    };
    let with_dao = line("--secp-phrase-file phrase.txt --dao --now");
    for _ in 0..KILLS {
        kill(&bench, &with_dao, &mut rng);
        check_conserved(0);
    }
    let last_lines = bench.text(&with_dao);
    assert!(
        last_lines.ends_with("Still under secp256k1: 70000 CKB in 2 cells."),
        "{last_lines}"
    );
    check_conserved(0);

    let waiting = bench.json(&with_dao)["dao"].clone();
    let earned: u64 = waiting
        .as_array()
        .unwrap()
        .iter()
        .map(|it| mint.checked_earnings(it))
        .sum();
    mint.finish_cycle();
    let report: Value = bench.json(&line("--prikey-file export.key --dao --gap 211"));
    assert_eq!(shannons(&report["remaining"]), 0);
    check_conserved(earned + 333 * CKB);
    let claim = bench
        .node
        .chain
        .live_cell(&first_output(&report))
        .unwrap()
        .unwrap();
    let fee = shannons(&report["transactions"][0]["fee"]);
    assert_eq!(
        (claim.output.lock(), claim.capacity()),
        (new, 70_000 * CKB + earned - fee)
    );
}

/// One cell in 25 holds a token. The plain ones come five from a transaction.
fn time_a_plan(cell_count: usize) {
    let bench = Bench::start();
    let mint = Mint::start(&bench);
    bench.json("deploy --trial --prikey-file rich.key --yes");
    bench.json("gen-key key.json --plaintext");
    bench.write("phrase.txt", PHRASE);
    let args = [
        derived_args(0, 300),
        derived_args(1, 199),
        vec![root().master().lock_arg()],
    ]
    .concat();
    let lock = |at: usize| secp_lock(&args[at * 7 % args.len()]);
    let token_cells = cell_count / 25;
    mint.issue(
        (0..token_cells)
            .map(|at| token(&lock(at), &mint.token(at % 20), 10, b""))
            .collect(),
    );
    mint.issue((0..20).map(|at| deposit(&lock(at), 1000 * CKB)).collect());
    let cells: Vec<Output> = (token_cells + 20..cell_count)
        .map(|at| plain(&lock(at), 100))
        .collect();
    mint.scatter(&cells, 5);

    let program = std::env::var("BENCHED_PROGRAM").unwrap();
    let mut command = bench.spawnable("time");
    command.args([
        "-o",
        "time.txt",
        "-f",
        "%U s user, %S s system, %M KB peak",
        &program,
    ]);
    let line =
        "migrate --key-file key.json --secp-phrase-file phrase.txt --dao --now --dry-run --json";
    let report = Run::of(command.args(line.split(' '))).json();
    assert_eq!(
        (&report["addresses_found"], shannons(&report["remaining"])),
        (&500.into(), 20_000 * CKB)
    );
    let transactions = report["transactions"].as_array().unwrap().len();
    println!(
        "{cell_count} cells, {transactions} transactions: {}",
        bench.read("time.txt").trim()
    );
}

#[test]
#[ignore = "a benchmark: make bench-migrate"]
fn benchmark_migration() {
    time_a_plan(5000);
    time_a_plan(50_000);
}
