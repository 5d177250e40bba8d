//! The scripts in examples/scripts, and all that their page says of `exec` and `spawn`.

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::check::{Checker, Evidence, Intent};
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::spend;
use ckb_sphincs_core::sphincs::{ParamSet, SecretKey};
use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_wallet::chain::Chain;
use ckb_types::bytes::Bytes;
use ckb_types::core::ScriptHashType::{self, Data1, Data2};
use ckb_types::core::{TransactionBuilder, TransactionView};
use ckb_types::packed::{CellDep, CellInput, CellOutput, Script};
use ckb_types::prelude::*;

use crate::support::assets::code;
use crate::support::bench::{paid_by_rich_key, repository};
use crate::support::*;

/// What the SPHINCS+ locks exit with.
const ARGS_SIZE: u8 = 2;
const NO_WITNESS: u8 = 3;
const WRONG_KEY: u8 = 7;
const BAD_SIGNATURE: u8 = 8;
/// What the examples exit with.
const BAD_ARGS: u8 = 101;
const NO_OWNER: u8 = 102;
const RULE_BROKEN: u8 = 103;
const NOT_RUN: u8 = 104;

const CAPACITY: u64 = 1000 * CKB;

#[test]
#[ignore = "needs the built examples: make test-examples"]
fn embedded_chain_runs_them() {
    let chain = EmbeddedChain::new();
    run_all(&chain, &|tx| chain.submit(tx).unwrap(), &|tx| {
        chain.insert(tx)
    });
}

/// Gets a transaction into a block.
type Commit<'a> = &'a dyn Fn(&TransactionView);

/// `plant` commits a transaction without running its scripts.
pub fn run_all(chain: &dyn Chain, commit: Commit, plant: Commit) {
    let default_set = ParamSet::DEFAULT.to_string();
    for (kind, name, set) in [
        (SINGLE, &*default_set, &*default_set),
        (LockKind::AllInOne, "all-in-one", "slh-dsa-sha2-128f"),
    ] {
        let lab = Lab::new(chain, commit, kind, name, set);
        an_input_under_the_lock_opens_a_lock_and_a_type_script(&lab);
        for (program, hash_type) in [(&lab.exec, Data1), (&lab.exec, Data2), (&lab.spawn, Data2)] {
            a_lock_runs_the_released_bytes(&lab, &lab.naming(program, hash_type));
        }
        spawn_needs_the_newest_vm(&lab);
        for program in [&lab.exec, &lab.spawn] {
            a_type_script_has_no_witness_for_them(&lab, &lab.naming(program, Data2), plant);
        }
    }
}

fn an_input_under_the_lock_opens_a_lock_and_a_type_script(lab: &Lab) {
    let owner = lab.released.calc_script_hash();
    let guard = script_of(&lab.owner_input, owner.as_slice());
    let long = script_of(&lab.owner_input, &[owner.as_slice(), &[0]].concat());
    let [own, guarded, malformed, open] = lab.cells([&lab.released, &guard, &long, &lab.open]);
    let minted = typed(&lab.open, 500 * CKB, &guard);

    // Naming the owner in an output or a cell dep proves nothing.
    let named = lab.spending(&[&guarded], &[output(&lab.released, 500 * CKB)]);
    let named = named.as_advanced_builder().cell_dep(own.as_dep()).build();
    lab.assert_refused(&named, NO_OWNER);
    let by_a_stranger = lab.spending(&[&open], std::slice::from_ref(&minted));
    lab.assert_refused(&by_a_stranger, NO_OWNER);
    let tx = lab.spending(&[&own, &malformed], &[]);
    lab.assert_refused(&lab.sign(&tx, &lab.key), BAD_ARGS);

    let tx = lab.spending(&[&own, &guarded], &[minted]);
    lab.assert_refused(&tx, NO_WITNESS);
    (lab.commit)(&lab.sign(&tx, &lab.key));
}

fn a_lock_runs_the_released_bytes(lab: &Lab, lock: &Script) {
    let long = [&lock.args().raw_data()[..], &[0]].concat();
    let long = lock.clone().as_builder().args(Bytes::from(long)).build();
    let [first, second, malformed, plain] = lab.cells([lock, lock, &long, &lab.released]);

    let tx = lab.spending(&[&first], &[]);
    let signed = lab.sign(&tx, &lab.key);
    lab.assert_refused(&tx, NO_WITNESS);
    lab.assert_refused(&lab.sign(&tx, &lab.stranger), WRONG_KEY);
    let redirected = lab.spending(&[&first], &[output(&lab.open, 500 * CKB)]);
    let redirected = redirected.as_advanced_builder();
    let redirected = redirected.witnesses(signed.witnesses()).build();
    lab.assert_refused(&redirected, BAD_SIGNATURE);
    let no_code = tx.as_advanced_builder().set_cell_deps(lab.deps[1..].into());
    lab.assert_refused(&lab.sign(&no_code.build(), &lab.key), NOT_RUN);
    for (inputs, exit) in [
        (&[&first, &second][..], RULE_BROKEN),
        (&[&malformed], ARGS_SIZE),
    ] {
        lab.assert_refused(&lab.sign(&lab.spending(inputs, &[]), &lab.key), exit);
    }
    (lab.commit)(&signed);

    // A signature for the key's plain address can be copied to this lock, in the same transaction.
    let signed = lab.sign(&lab.spending(&[&plain, &second], &[]), &lab.key);
    let copies = vec![signed.witnesses().get(0).unwrap(); 2];
    (lab.commit)(&signed.as_advanced_builder().set_witnesses(copies).build());
}

fn spawn_needs_the_newest_vm(lab: &Lab) {
    let [cell] = lab.cells([&lab.naming(&lab.spawn, Data1)]);
    let signed = lab.sign(&lab.spending(&[&cell], &[]), &lab.key);
    assert_fails(lab.chain.submit(&signed), "InvalidEcall");
}

fn a_type_script_has_no_witness_for_them(lab: &Lab, script: &Script, plant: Commit) {
    let args = owner_of(&lab.stranger, lab.kind).args();
    let holder = lab.released.clone().as_builder().args(args).build();
    let cells = vec![
        (typed(&holder, CAPACITY, script), Bytes::new()),
        (output(&lab.released, CAPACITY), Bytes::new()),
    ];
    let planted = paid_by_rich_key(lab.chain, cells, TransactionBuilder::default());
    plant(&planted);
    let [held, own] = [0, 1].map(|index| Cell::of(&planted, index).unwrap());

    // The group of a new cell has no input.
    let tx = lab.spending(&[&own], &[typed(&lab.released, 500 * CKB, script)]);
    lab.assert_refused(&lab.sign(&tx, &lab.key), NO_WITNESS);

    // The witness of a spent cell can satisfy its lock or its type script, and never both.
    let tx = lab.spending(&[&held], &[]);
    for signer in [&lab.key, &lab.stranger] {
        lab.assert_refused(&lab.sign(&tx, signer), WRONG_KEY);
    }
}

/// A chain with one released lock and the examples for it.
struct Lab<'a> {
    chain: &'a dyn Chain,
    commit: Commit<'a>,
    kind: LockKind,
    key: SecretKey,
    stranger: SecretKey,
    /// The key's plain address.
    released: Script,
    /// A lock that anyone opens.
    open: Script,
    owner_input: Bytes,
    exec: Bytes,
    spawn: Bytes,
    /// The released lock's comes first.
    deps: Vec<CellDep>,
}

impl<'a> Lab<'a> {
    fn new(
        chain: &'a dyn Chain,
        commit: Commit<'a>,
        kind: LockKind,
        name: &str,
        set: &str,
    ) -> Self {
        let built = |path: &str| {
            let path = repository().join("build/examples").join(path);
            Bytes::from(std::fs::read(path).expect("`make examples` has run"))
        };
        let [exec, spawn] = ["exec", "spawn"].map(|way| built(&format!("{way}/{name}/own-lock")));
        let owner_input = built("owner-input");
        let (binary, open) = (embedded(kind).binary, program_exiting_with(0));
        let programs = [&binary, &open, &owner_input, &exec, &spawn];
        let cells = programs.map(|program| code(program.clone(), None));
        let deployment = paid_by_rich_key(chain, cells.into(), TransactionBuilder::default());
        commit(&deployment);
        let deps = deployment.output_pts_iter().take(programs.len());
        let own = key(set, 1);
        Self {
            released: script_of(&binary, &owner_of(&own, kind).args()),
            open: script_of(&open, &[]),
            deps: deps.map(|cell| dep(&cell)).collect(),
            key: own,
            stranger: key(set, 2),
            chain,
            commit,
            kind,
            owner_input,
            exec,
            spawn,
        }
    }

    /// A script with the key's args.
    fn naming(&self, program: &[u8], hash_type: ScriptHashType) -> Script {
        let code_hash = CellOutput::calc_data_hash(program);
        script(code_hash, hash_type, &self.released.args().raw_data())
    }

    fn cells<const N: usize>(&self, locks: [&Script; N]) -> [Cell; N] {
        let cells = locks.map(|lock| (output(lock, CAPACITY), Bytes::new()));
        let tx = paid_by_rich_key(self.chain, cells.into(), TransactionBuilder::default());
        (self.commit)(&tx);
        std::array::from_fn(|index| Cell::of(&tx, index as u32).unwrap())
    }

    /// A transaction that makes `outputs`, and pays the rest to the key's plain address.
    fn spending(&self, inputs: &[&Cell], outputs: &[CellOutput]) -> TransactionView {
        let paid: u64 = outputs.iter().map(|it| u64::from(it.capacity())).sum();
        let rest = inputs.len() as u64 * CAPACITY - paid - CKB / 10;
        let input = |cell: &&Cell| CellInput::new(cell.out_point.clone(), 0);
        TransactionBuilder::default()
            .cell_deps(self.deps.clone())
            .inputs(inputs.iter().map(input))
            .outputs(outputs.to_vec())
            .output(output(&self.released, rest))
            .outputs_data(vec![Bytes::new().into(); outputs.len() + 1])
            .build()
    }

    /// Signs for the first input, as the page shows.
    fn sign(&self, tx: &TransactionView, key: &SecretKey) -> TransactionView {
        let hashes = Vec::from_iter(tx.input_pts_iter().map(|it| it.tx_hash()));
        let parents = self.chain.transactions(&hashes).unwrap().into_iter();
        let evidence = Evidence::from_parents(tx, parents.map(|it| it.unwrap().data().raw()));
        let checker = Checker::on_any_chain(owner_of(key, self.kind));
        let intent = Intent::default();
        spend::sign(tx, &[0], &checker, &[key], &evidence.unwrap(), &intent).unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, tx: &TransactionView, exit: u8) {
        let error = self.chain.submit(tx).unwrap_err().to_string();
        let after = error.split_once(&format!("code {exit}")).expect(&error).1;
        assert!(
            !after.starts_with(|it: char| it.is_ascii_digit()),
            "{error}"
        );
    }
}

fn owner_of(key: &SecretKey, kind: LockKind) -> Owner {
    let mut forms = Owner::forms_of(key.public_key()).into_iter();
    forms.find(|it| LockKind::of(it) == Some(kind)).unwrap()
}
