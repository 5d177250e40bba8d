//! Finding a secp256k1 wallet under all of its locks and accounts, with the real scripts.

use ckb_sphincs_core::ErrorKind;
use ckb_sphincs_core::asset::dao::{self, deposit};
use ckb_sphincs_core::cell::{smallest, total, with_capacity};
use ckb_sphincs_core::system::TYPE_ID;
use ckb_sphincs_testkit::assets::{PHRASE, amounts, derived, multisig_v2, plain, root, token};
use ckb_sphincs_testkit::secp_locks::*;
use ckb_sphincs_wallet::NeverUsed;
use ckb_sphincs_wallet::chain::Ledger;
use ckb_sphincs_wallet::orders::{CellOwner, Convert, Migrate, Plan, Timing, Transfer, Trial};
use ckb_sphincs_wallet::secp::{SecpKey, SecpKeys, SecpRoot};
use ckb_types::core::{ScriptHashType, TransactionBuilder};
use ckb_types::h256;
use ckb_types::packed::{CellDep, CellInput};
use ckb_types::prelude::*;

use super::*;

const GAP: usize = 5;
const RELAYED_CYCLES: u64 = 70_000_000;

/// A lab with the code of the second multisig, cheques and anyone-can-pay, and a token.
struct Old {
    lab: Lab,
    deps: Vec<CellDep>,
    token: Script,
    token_code: OutPoint,
}

impl std::ops::Deref for Old {
    type Target = Lab;

    fn deref(&self) -> &Lab {
        &self.lab
    }
}

impl Old {
    fn new() -> Self {
        let lab = Lab::new();
        let binaries = [
            multisig_v2(),
            sdk_binary("ckb-cheque-script"),
            sdk_binary("anyone_can_pay"),
        ];
        let deps = binaries.map(|it| dep(&lab.issue(code(it, None)))).into();
        let (token, token_code) = lab.sudt(1);
        Self {
            lab,
            deps,
            token,
            token_code,
        }
    }

    fn keys(&self) -> SecpKeys {
        let keys = self.wallet.funds().discover_with(&root(), GAP, &self.deps);
        keys.unwrap()
    }

    fn order(&self, keys: &SecpKeys) -> Migrate {
        Migrate {
            dao: Some(Timing::Now),
            code_deps: self.deps.clone(),
            ..migration::order(keys.into(), self.to(&self.lock))
        }
    }

    fn migrate(&self) -> Plan {
        let keys = self.keys();
        let order = self.order(&keys);
        let plan = self.wallet.plan(&order).unwrap();
        for review in self.pay_with(&order, &keys.signers()).unwrap() {
            assert!(
                review.cycles.unwrap() < RELAYED_CYCLES,
                "{:?}",
                review.cycles
            );
        }
        plan
    }

    fn convert(&self, cell: &OutPoint) -> Result<Vec<Review>> {
        let keys = self.keys();
        let order = Convert {
            cell: cell.clone(),
            from: CellOwner::Sources(self.wallet.secp_sources(&keys.lock_args())?),
            to: self.to(&self.lock),
            type_deps: self.deps.clone(),
        };
        self.pay_with(&order, &keys.signers())
    }

    fn tokens(&self, lock: &Script, amount: u128) {
        self.issue_with(token(lock, &self.token, amount, b""), &self.token_code);
    }

    /// A cheque that a [`stranger`] makes from one cell, with no change.
    fn cheque(&self, receiver: &Script, sender: &Script, amount: u128) {
        let (made, data) = token(&cheque(receiver, sender), &self.token, amount, b"");
        let source = self.issue((typed(sender, 163 * CKB, &self.token), data.clone()));
        let lock_code = self.issue(code(program_exiting_with(0), None));
        let tx = TransactionBuilder::default()
            .input(CellInput::new(source, 0))
            .cell_deps([dep(&self.token_code), dep(&lock_code)])
            .output(made)
            .output_data(data);
        self.chain.commit(&tx.build()).unwrap();
    }

    /// The whole CKB, rounded up past the fees, and the tokens that have arrived.
    fn arrived(&self) -> (u64, u128) {
        let cells = self.cells(&self.lock);
        let tokens = amounts(&cells, &self.token).iter().map(|it| it.0).sum();
        (total(&cells).div_ceil(CKB), tokens)
    }

    /// Lets time pass, and enough blocks for the median time to show it.
    fn wait(&self, epochs: u16) {
        self.chain.skip_epochs(epochs);
        self.chain.mine(20);
    }
}

fn left(plan: &Plan) -> Vec<(u64, String)> {
    let name = |reason| serde_json::json!(reason).as_str().unwrap().to_string();
    let left = plan.left.iter();
    let mut left =
        Vec::from_iter(left.map(|(cell, why)| (cell.capacity().div_ceil(CKB), name(why))));
    left.sort();
    left
}

#[track_caller]
fn assert_left(plan: &Plan, expected: &[(u64, &str)]) {
    let expected = expected.iter().map(|(ckb, why)| (*ckb, why.to_string()));
    assert_eq!(left(plan), Vec::from_iter(expected));
}

fn notes(plan: &Plan) -> String {
    plan.notes.iter().map(ToString::to_string).collect()
}

fn stranger(byte: u8) -> Script {
    script_of(&program_exiting_with(0), &[byte; 20])
}

#[test]
fn every_kind_of_lock_time_is_listed_until_it_is_due_and_then_moves() {
    let old = Old::new();
    old.wait(3);
    let owner = derived(0, 0);
    old.issue(plain(&owner, 500));
    let hours = |count: u64| SECONDS | (count * 3600);
    let sinces = [90, epochs(5, 1, 2), hours(22)];
    let spans = [60, epochs(2, 1, 2), hours(10)].map(|it| RELATIVE | it);
    for version in VERSIONS {
        for since in [sinces, spans].concat() {
            old.issue(plain(&lock_time(version, &owner, Some(since)), 9000));
        }
    }
    let plan = old.migrate();
    assert_left(&plan, &[(9000, "not_due"); 12]);
    assert_eq!(old.arrived(), (500, 0));
    assert_has(
        &notes(&plan),
        "108000 CKB stays at addresses whose public keys",
    );
    let reasons = String::from_iter(plan.left.iter().map(|it| format!("{}\n", it.1)));
    for date in [
        "locked until block 90 (about 1970-01-01T12:21:",
        "locked until epoch 5+1/2 (about 1970-01-01T22:00:00Z)",
        "locked until 1970-01-01T22:00:00Z, by the chain's median time",
    ] {
        assert_has(&reasons, date);
    }

    old.wait(2);
    assert_eq!(old.migrate().left.len(), 12);
    old.chain.mine(50);
    assert_eq!(old.migrate().left.len(), 8);
    // The epochs have passed, and the median time still lags.
    old.chain.skip_epochs(1);
    assert_eq!(old.migrate().left.len(), 4);
    old.wait(0);
    assert_left(&old.migrate(), &[]);
    assert_eq!(old.arrived(), (500 + 12 * 9000, 0));
}

#[test]
fn cells_under_one_relative_lock_come_due_one_by_one() {
    let old = Old::new();
    let lock = lock_time(VERSIONS[0], &derived(0, 0), Some(RELATIVE | 10));
    old.issue(plain(&lock, 100));
    old.issue(plain(&lock, 200));
    old.chain.mine(7);
    assert_left(&old.migrate(), &[(100, "not_due"), (200, "not_due")]);
    old.chain.mine(1);
    assert_left(&old.migrate(), &[(200, "not_due")]);
}

#[test]
fn odd_lock_times_hold_up_nothing() {
    let old = Old::new();
    let owner = derived(0, 0);
    let malformed = [epochs(1, 7, 3), RELATIVE | epochs(1, 7, 3), epochs(1, 0, 0)];
    for version in VERSIONS {
        old.issue(plain(&lock_time(version, &owner, None), 100));
        for since in malformed.into_iter().chain([0, RELATIVE]) {
            old.issue(plain(&lock_time(version, &owner, Some(since)), 100));
        }
    }
    let far = (1 << 56) - 1;
    for since in [
        far,
        SECONDS | far,
        RELATIVE | SECONDS | far,
        RELATIVE | epochs(0xff_ffff, 1, 2),
    ] {
        old.issue(plain(&lock_time(VERSIONS[0], &owner, Some(since)), 80));
    }
    old.issue(plain(&lock_time(VERSIONS[0], &owner, Some(u64::MAX)), 90));
    let bare = lock_time(VERSIONS[0], &owner, None);
    let long = [&bare.args().raw_data()[..], &[0; 3]].concat();
    old.issue(plain(
        &bare
            .as_builder()
            .args(ckb_types::bytes::Bytes::from(long))
            .build(),
        91,
    ));
    old.wait(3);
    let mut expected = vec![(80, "not_due"); 4];
    expected.extend([(90, "bad_args"), (91, "bad_args")]);
    assert_left(&old.migrate(), &expected);
    assert_eq!(old.arrived(), (1200, 0));
}

#[test]
fn a_token_under_a_lock_time_keeps_back_the_ckb_that_it_will_need() {
    let old = Old::new();
    let owner = derived(0, 0);
    old.issue(plain(&owner, 500));
    old.tokens(&lock_time(VERSIONS[1], &owner, Some(epochs(2, 0, 1))), 7);
    old.tokens(
        &lock_time(VERSIONS[0], &derived(1, 2), Some(RELATIVE | 1)),
        30,
    );
    let plan = old.migrate();
    assert_left(&plan, &[(78, "kept_back"), (150, "not_due")]);
    assert_eq!(plan.left_tokens[0].amount, 7);
    old.wait(2);
    assert_left(&old.migrate(), &[]);
    assert_eq!(old.arrived(), (800, 37));
}

#[test]
fn deposits_under_every_lock_time_are_requested_so_that_they_can_be_claimed() {
    let old = Old::new();
    let owner = derived(0, 0);
    let sinces = [
        None,
        Some(0),
        Some(5),
        Some(epochs(1, 1, 2)),
        Some(RELATIVE | epochs(2, 0, 1)),
    ];
    for version in VERSIONS {
        for since in sinces {
            old.issue(deposit(&lock_time(version, &owner, since), 1000 * CKB));
        }
    }
    // The fee's change must not come under this lock again.
    old.issue(plain(&lock_time(VERSIONS[0], &owner, sinces[4]), 500));
    old.wait(179);
    assert_left(&old.migrate(), &[(1000, "dao"); 10]);
    old.wait(2);
    assert_left(&old.migrate(), &[]);
    assert!((10_500..10_520).contains(&old.arrived().0));
}

#[test]
fn a_deposit_under_a_lock_time_keeps_back_the_fee_of_its_request() {
    let old = Old::new();
    let owner = derived(0, 0);
    let lock = lock_time(VERSIONS[0], &owner, Some(epochs(2, 0, 1)));
    old.issue(plain(&owner, 500));
    old.issue(deposit(&lock, 1000 * CKB));
    assert_left(&old.migrate(), &[(74, "kept_back"), (1000, "not_due")]);
    old.wait(2);
    assert_left(&old.migrate(), &[(1000, "dao")]);
}

#[test]
fn a_withdrawal_under_a_lock_time_is_claimed_if_any_since_satisfies_both() {
    let old = Old::new();
    let owner = derived(0, 0);
    let deposited_in = old.chain.tip().unwrap().number().to_le_bytes();
    let withdrawal = |lock: Script, ckb: u64| {
        let (cell, data) = smallest(
            &lock,
            Some(dao::type_script()),
            deposited_in.to_vec().into(),
        );
        old.issue((with_capacity(&cell, ckb * CKB), data));
    };
    withdrawal(lock_time(VERSIONS[0], &owner, None), 201);
    withdrawal(lock_time(VERSIONS[1], &owner, Some(5)), 202);
    withdrawal(lock_time(VERSIONS[1], &owner, None), 300);
    withdrawal(lock_time(VERSIONS[0], &owner, Some(epochs(190, 0, 1))), 400);
    old.issue(deposit(&cheque(&stranger(1), &owner), 203 * CKB));
    let stuck = [201, 202, 203].map(|ckb| (ckb, "unclaimable"));
    old.wait(181);
    assert_left(&old.migrate(), &[&stuck[..], &[(400, "not_due")]].concat());
    old.wait(10);
    assert_left(&old.migrate(), &stuck);
}

#[test]
fn cheques_are_claimed_and_their_ckb_returns_to_each_sender() {
    let old = Old::new();
    let [first, second] = [derived(0, 0), derived(0, 4)];
    for (receiver, sender, amount) in [
        (&first, 1, 1),
        (&first, 1, 20),
        (&first, 2, 300),
        (&second, 1, 4000),
    ] {
        old.cheque(receiver, &stranger(sender), amount);
    }
    let plan = old.migrate();
    assert_left(&plan, &[(162, "too_small"); 4]);
    assert_has(&notes(&plan), "for lack of plain CKB");

    old.issue(plain(&derived(1, 0), 1000));
    let plan = old.migrate();
    assert_left(&plan, &[]);
    assert_has(&notes(&plan), "claims 4 cheques, whose 648 CKB return");
    assert_eq!(old.arrived(), (1000, 4321));
    let returned = [1, 2].map(|it| total(&old.cells(&stranger(it))));
    assert_eq!(returned, [3 * 162 * CKB, 162 * CKB]);
}

#[test]
fn a_cheque_that_was_sent_is_taken_back_after_six_epochs() {
    let old = Old::new();
    // These keys have had nothing else, and the second is past the gap without the first.
    old.tokens(&cheque(&stranger(1), &derived(0, 4)), 5);
    old.tokens(&cheque(&derived(0, 4), &derived(0, 9)), 60);
    old.issue(plain(&cheque(&stranger(1), &derived(0, 9)), 100));
    old.tokens(&cheque(&stranger(1), &stranger(2)), 700);
    old.wait(5);
    let plan = old.migrate();
    assert_left(
        &plan,
        &[(100, "not_due"), (162, "not_due"), (162, "not_due")],
    );
    assert_has(&plan.left[0].1.to_string(), "locked until epoch 6+");
    old.wait(1);
    let plan = old.migrate();
    assert_left(&plan, &[]);
    assert_has(&notes(&plan), "takes back 3 cheques");
    assert_eq!(old.arrived(), (424, 65));
}

#[test]
fn many_cheques_stay_within_the_cycles_that_peers_relay() {
    let old = Old::new();
    for receiver in 0..40 {
        old.issue(plain(&cheque(&stranger(receiver), &derived(0, 0)), 100));
    }
    old.wait(6);
    assert_left(&old.migrate(), &[]);

    for sender in 0..24 {
        old.cheque(&derived(0, 0), &stranger(sender), 1);
    }
    old.issue(plain(&derived(0, 0), 500));
    assert_left(&old.migrate(), &[]);
    assert_eq!(old.arrived(), (4500, 24));
}

#[test]
fn odd_cheques_hold_up_nothing() {
    let old = Old::new();
    let (owner, other) = (derived(0, 0), derived(0, 1));
    old.issue(plain(&owner, 500));
    old.issue(plain(&other, 500));
    old.tokens(&cheque(&owner, &owner), 1);
    old.cheque(&other, &stranger(1), 0);
    old.tokens(&cheque(&owner, &stranger(2)), 20);
    old.issue(plain(&cheque(&owner, &stranger(3)), 100));
    let plan = old.migrate();
    assert_left(&plan, &[(162, "no_refund")]);
    assert_has(
        &notes(&plan),
        "nothing to claim from 1 cheque to this wallet with 100 CKB",
    );
    assert_eq!(old.arrived(), (1000 + 162, 1));
}

#[test]
fn code_under_a_type_script_is_known_by_mainnets_name_or_by_its_bytes() {
    let mut old = Old::new();
    let mainnet = h256!("0xcc467d74500e5c56b365e9c4f56ec8626a48bde9a8fd84f7bb15b10a6e8699d1");
    let [mainnet, own] = [mainnet.0, [7; 32]].map(|it| script(TYPE_ID, ScriptHashType::Type, &it));
    let binary = sdk_binary("ckb-cheque-script");
    let mainnet_code = old.issue(code(binary.clone(), Some(&mainnet)));
    old.deps = vec![dep(&old.issue(code(binary, Some(&own))))];
    let args = cheque(&stranger(1), &derived(0, 3)).args().raw_data();
    for name in [mainnet, own] {
        let lock = script(name.calc_script_hash(), ScriptHashType::Type, &args);
        old.issue_with(plain(&lock, 100), &mainnet_code);
    }
    old.wait(6);
    assert_left(&old.migrate(), &[]);
    assert_eq!(old.arrived(), (200, 0));
}

/// Anyone can send a cell under any of these names, and one that failed would stop the whole run.
#[test]
fn every_name_of_every_lock_moves() {
    let old = Old::new();
    let owner = derived(0, 0);
    let first_version =
        old.chain
            .transactions(&[old.chain.dao_dep().unwrap().out_point().tx_hash()]);
    let first_version = Cell::of(&first_version.unwrap().remove(0).unwrap(), 4).unwrap();
    let timed = lock_time(VERSIONS[1], &owner, Some(1));
    let locks = [
        script_of(&first_version.data, &timed.args().raw_data()),
        timed,
        cheque(&stranger(1), &owner),
        script_of(&sdk_binary("anyone_can_pay"), &owner.args().raw_data()),
    ];
    for lock in locks {
        for hash_type in [
            ScriptHashType::Data,
            ScriptHashType::Data1,
            ScriptHashType::Data2,
        ] {
            old.issue(plain(
                &lock.clone().as_builder().hash_type(hash_type).build(),
                100,
            ));
        }
    }
    old.wait(6);
    assert_left(&old.migrate(), &[]);
    assert_eq!(old.arrived(), (1200, 0));
}

#[test]
fn a_sweep_lists_the_cells_under_other_locks() {
    let old = Old::new();
    let owner = derived(0, 0);
    old.issue(plain(&owner, 500));
    old.issue(plain(&lock_time(VERSIONS[0], &owner, Some(1)), 9000));
    old.tokens(&cheque(&stranger(1), &derived(1, 3)), 5);
    old.issue(plain(&lock_time(VERSIONS[0], &stranger(1), Some(1)), 70));
    let from = old.wallet.secp_sources(&old.keys().lock_args()).unwrap();
    let plan = old.wallet.sweep(from.accounts(), &old.to(&old.lock));
    assert_left(&plan.unwrap(), &[(162, "other_lock"), (9000, "other_lock")]);
}

#[test]
fn a_trial_spares_a_key_that_guards_a_lock_time_or_else_says_so() {
    let old = Old::new();
    let owner = derived(0, 0);
    old.issue(plain(&owner, 500));
    old.issue(plain(&lock_time(VERSIONS[0], &owner, Some(9999)), 9000));
    let trial = || {
        let keys = old.keys();
        let transfer = Transfer {
            from: old.wallet.secp_sources(&keys.lock_args()).unwrap(),
            to: old.to(&old.lock),
            amount: 100 * CKB,
        };
        let unused = keys.unused_change(&root());
        old.wallet.plan(&Trial { transfer, unused }).unwrap()
    };
    assert_has(&notes(&trial()), "9000 CKB stays under such a key");
    old.issue(plain(&derived(0, 1), 800));
    assert_eq!(total(trial().drafts[0].inputs()), 800 * CKB);
}

#[test]
fn a_cell_under_another_lock_converts_by_itself_once_it_is_due() {
    let old = Old::new();
    let owner = derived(0, 0);
    let asset_lock = script_of(&sdk_binary("anyone_can_pay"), &owner.args().raw_data());
    let timed = lock_time(VERSIONS[1], &owner, Some(epochs(6, 0, 1)));
    let locks = [timed, cheque(&stranger(1), &owner), asset_lock];
    let cells = locks.map(|lock| old.issue(plain(&lock, 100)));
    for cell in &cells[..2] {
        assert_fails(
            old.convert(cell),
            "cannot be moved: it is locked until epoch 6",
        );
    }
    old.wait(7);
    for cell in &cells {
        old.convert(cell).unwrap();
    }
    assert_eq!(old.arrived(), (300, 0));

    let received = cheque(&owner, &stranger(1));
    old.cheque(&owner, &stranger(1), 5);
    let received = &old.cells(&received)[0].out_point;
    assert_fails(old.convert(received), "is a cheque to this wallet");
    let foreign = old.issue(plain(&lock_time(VERSIONS[0], &stranger(1), Some(1)), 100));
    assert_fails(old.convert(&foreign), "does not belong to this key");
}

#[test]
fn keys_that_only_had_another_lock_count_as_used() {
    let mut old = Old::new();
    old.deps.clear();
    let legacy = [
        (
            h256!("0x0fb343953ee78c9986b091defb6252154e0bb51044fd2879fde5b27314506111"),
            ScriptHashType::Data,
        ),
        (
            h256!("0x86a1c6987a4acbe1a887cca4c9dd2ac9fcb07405bbeda51b861b18bbf7492c4b"),
            ScriptHashType::Type,
        ),
    ];
    for ((hash, hash_type), index) in legacy.into_iter().zip([4, 9]) {
        old.issue(plain(
            &script(hash, hash_type, &derived(0, index).args().raw_data()),
            100,
        ));
    }
    old.issue(plain(
        &lock_time(VERSIONS[0], &derived(0, 14), Some(1)),
        200,
    ));
    old.issue(plain(
        &lock_time(VERSIONS[1], &derived(0, 19), Some(1)),
        300,
    ));
    old.issue(plain(&cheque(&derived(0, 24), &stranger(1)), 400));
    old.issue(plain(&derived(0, 29), 1000));
    for _ in 0..2 {
        assert_left(
            &old.migrate(),
            &[(100, "no_code"), (100, "no_code"), (300, "no_code")],
        );
        assert_eq!(old.arrived(), (1200, 0));
    }
}

#[test]
fn accounts_are_found_until_a_fifth_of_the_gap_are_unused() {
    let lab = Lab::new();
    let account = |number| root().accounts().nth(number).unwrap();
    let key = |number, branch, index| account(number).branch(branch).nth(index).unwrap();
    let used = [
        account(0).key(),
        key(1, 0, 19),
        key(5, 1, 9),
        key(6, 1, 15),
        account(10).key(),
    ];
    let beyond = [key(12, 0, 10), key(15, 0, 0)];
    for key in used.iter().chain(&beyond) {
        lab.issue(plain(&secp_lock(&key.lock_arg()), 100));
    }
    let found = lab.wallet.funds().discover(&root(), 20).unwrap();
    assert_eq!(found.lock_args()[1..], used.map(|it| it.lock_arg()));
    assert_eq!(
        found.reach().to_string(),
        "the search covered accounts 0 to 14, with a gap of 20"
    );
    let further = lab.wallet.funds().discover(&root(), 21).unwrap();
    assert_eq!(further.lock_args().last(), Some(&beyond[1].lock_arg()));
}

#[test]
fn accounts_have_the_keys_that_lumos_derives() {
    let account = |number| root().accounts().nth(number).unwrap();
    let keys = [
        account(0).key(),
        account(1).key(),
        account(1).branch(1).nth(2).unwrap(),
    ];
    assert_eq!(
        keys.map(|it| hex::encode(it.lock_arg())),
        [
            "45609563fd17698950e2cffed70ae53b20a5cbb3",
            "04f77781862ca5e6b668208736a186463a5074f7",
            "5bad52b17b67a23e2998b68ac0138db2c6c90a9e"
        ]
    );
}

#[test]
fn a_wallet_that_was_never_used_is_an_error_and_an_emptied_one_is_not() {
    let old = Old::new();
    old.issue(plain(&secp_lock(&root().master().lock_arg()), 100));
    let search = |root: &SecpRoot| old.wallet.funds().discover(root, GAP);
    let error = search(&SecpRoot::from_phrase(PHRASE, "typo").unwrap())
        .err()
        .unwrap();
    assert!(error.kind() == ErrorKind::Funds && error.cause::<NeverUsed>().is_some());
    for cause in [
        "passphrase",
        "mistyped",
        "gap",
        "wrong network",
        "syncing",
        "first address is ckt1",
    ] {
        assert_has(&error.to_string(), cause);
    }
    assert_fails(
        search(&SecpKey::generate().unwrap().into()),
        "no chain code",
    );
    for _ in 0..2 {
        assert_left(&old.migrate(), &[]);
        assert_eq!(old.arrived(), (100, 0));
    }
    assert!(search(&root().master().clone().into()).is_ok());
}
