//! Moving a whole wallet, and the corners of its plan.

use ckb_sphincs_core::asset::dao::deposit;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_testkit::assets::{amounts, derived, derived_args, plain, root, token};
use ckb_sphincs_wallet::orders::{
    Deploy, Keeper, Migrate, Note, Origin, Plan, Summary, Timing, Transfer, Trial,
};
use ckb_sphincs_wallet::secp::{SealedKeys, SecpKey, SecpRoot};
use ckb_sphincs_wallet::{LockCode, Reason};
use ckb_types::packed::CellDep;
use rand::{Rng, SeedableRng};

use super::*;

/// With `dao`, deposits are requested at once.
fn migrate(lab: &Lab, dao: bool, code_deps: &[CellDep]) -> (Plan, Vec<Review>) {
    migrate_with(lab, |order| {
        order.dao = dao.then_some(Timing::Now);
        order.code_deps = code_deps.into();
    })
}

pub fn order(from: Origin, to: Destination) -> Migrate {
    Migrate {
        from,
        to,
        dao: None,
        code_deps: Vec::new(),
        leave: Vec::new(),
    }
}

pub fn migrate_with(lab: &Lab, change: impl FnOnce(&mut Migrate)) -> (Plan, Vec<Review>) {
    let keys = lab.wallet.funds().discover(&root(), 10).unwrap();
    let mut order = order(Origin::from(&keys), lab.to(&lab.lock));
    change(&mut order);
    let plan = lab.wallet.plan(&order).unwrap();
    (plan, lab.pay_with(&order, &keys.signers()).unwrap())
}

pub fn left(plan: &Plan) -> Vec<(u64, Reason)> {
    plan.left
        .iter()
        .map(|(cell, reason)| (cell.capacity() / CKB, *reason))
        .collect()
}

#[test]
fn seeded_wallets_arrive_whole_in_transactions_that_peers_relay() {
    for (seed, addresses) in [(0, 2), (1, 5), (2, 70)] {
        let (lab, mut rng) = (Lab::new(), rand_chacha::ChaCha8Rng::seed_from_u64(seed));
        let tokens = [lab.sudt(1), lab.sudt(2), lab.sudt_by_type()];
        let locks: Vec<Script> = derived_args(0, addresses)
            .iter()
            .map(|it| secp_lock(it))
            .collect();
        for lock in &locks {
            lab.issue(plain(lock, rng.random_range(61..300)));
            let (script, code_cell) = &tokens[rng.random_range(0..3)];
            let extra = &b"extra"[..rng.random_range(0..2) * 5];
            lab.issue_with(
                token(lock, script, rng.random_range(1..1000), extra),
                code_cell,
            );
        }
        let before: Vec<Cell> = locks.iter().flat_map(|lock| lab.cells(lock)).collect();
        let (plan, reviews) = migrate(&lab, false, &[]);
        let after = lab.cells(&lab.lock);
        assert_eq!(
            (left(&plan), total(&after)),
            (vec![], total(&before) - fees(&reviews))
        );
        assert!(
            reviews
                .iter()
                .all(|review| review.cycles < Some(70_000_000))
        );
        assert_has(
            &plan
                .notes
                .iter()
                .map(ToString::to_string)
                .collect::<String>(),
            "links the wallet's addresses",
        );
        for (script, _) in &tokens {
            let summary = |cells: &[Cell]| {
                let held = amounts(cells, script);
                let carriers: Vec<_> = held.iter().filter(|it| !it.1.is_empty()).cloned().collect();
                (held.iter().map(|it| it.0).sum::<u128>(), carriers)
            };
            assert_eq!(summary(&after), summary(&before));
        }
        let summary = Summary::of(&reviews, &lab.lock);
        assert_eq!(
            (summary.plain + summary.in_token_cells, summary.fees),
            (total(&after), fees(&reviews))
        );
        assert!(migrate(&lab, false, &[]).1.is_empty());
    }
}

#[test]
fn deposits_keep_back_their_fee_and_are_claimed_into_the_new_lock() {
    let (lab, lock) = (Lab::new(), derived(1, 3));
    lab.issue(plain(&lock, 1000));
    lab.issue(deposit(&derived(0, 2), 5000 * CKB));
    lab.chain.skip_epochs(50);
    let (plan, first) = migrate(&lab, false, &[]);
    assert_eq!(left(&plan), [(74, Reason::KeptBack), (5000, Reason::Dao)]);
    assert_has(&plan.notes[0].to_string(), "is in the Nervos DAO");
    assert!(migrate(&lab, false, &[]).1.is_empty());

    let (plan, second) = migrate(&lab, true, &[]);
    assert_eq!(left(&plan), [(5000, Reason::Dao)]);
    assert_eq!(plan.waiting[0].terms.claimable_from.number(), 180);
    assert!(migrate(&lab, true, &[]).1.is_empty());

    // Too little for a cell under the new lock, so it goes with the claim.
    lab.issue(plain(&lock, 61));
    lab.chain.skip_epochs(131);
    let (plan, third) = migrate(&lab, true, &[]);
    let earned = Summary::of(&third, &lab.lock).earned;
    assert!(plan.left.is_empty() && earned > 2 * CKB);
    let paid = fees(&[first, second, third].concat());
    assert_eq!(total(&lab.cells(&lab.lock)), 6061 * CKB + earned - paid);
}

#[test]
fn anyone_can_pay_cells_move_once_their_code_is_found() {
    let (lab, binary) = (Lab::new(), sdk_binary("anyone_can_pay"));
    let ((script, sudt), args) = (lab.sudt(1), derived_args(0, 9)[8]);
    let [bare, with_minimum, malformed] =
        [0, 2, 3].map(|more| script_of(&binary, &[&args[..], &[1; 3][..more]].concat()));
    lab.issue_with(token(&bare, &script, 77, b""), &sudt);
    lab.issue_with(token(&with_minimum, &lab.sudt(2).0, 0, b""), &sudt);
    lab.issue(plain(&malformed, 70));
    lab.issue(plain(&derived(0, 0), 500));

    let (plan, _) = migrate(&lab, false, &[]);
    let mut reasons = left(&plan);
    reasons.sort_by_key(|it| it.0);
    use Reason::*;
    assert_eq!(
        reasons,
        [(70, BadArgs), (96, KeptBack), (142, NoCode), (144, NoCode)]
    );
    let (plan, _) = migrate(&lab, false, &[dep(&lab.issue(code(binary, None)))]);
    assert_eq!(left(&plan), [(70, BadArgs)]);
    // The empty account's capacity is freed.
    assert_eq!(
        lab.cells(&lab.lock)
            .iter()
            .filter(|cell| !cell.is_plain())
            .count(),
        1
    );
    assert_eq!(amounts(&lab.cells(&lab.lock), &script), [(77, vec![])]);
}

#[test]
fn cells_that_are_not_understood_move_and_one_that_refuses_holds_up_nothing() {
    let (lab, lock) = (Lab::new(), derived(0, 0));
    let program = program_exiting_with(0);
    lab.issue_with(
        token(&lock, &script_of(&program, &[]), 5, b""),
        &lab.issue(code(program, None)),
    );
    lab.issue((output(&lock, 70 * CKB), "note".into()));
    // The sUDT script fails on args that are not a lock hash.
    let (broken, sudt) = (
        script_of(&sdk_binary("simple_udt"), &[1; 31]),
        lab.sudt(1).1,
    );
    lab.issue_with(token(&lock, &broken, 5, b""), &sudt);
    lab.issue(plain(&lock, 500));
    let (plan, reviews) = migrate(&lab, true, &[]);
    // What the refusing cell will need under a larger lock stays with it.
    assert_eq!(
        left(&plan),
        [(141, Reason::Refused), (86, Reason::KeptBack)]
    );
    assert_eq!(
        total(&lab.cells(&lab.lock)),
        (500 + 70 + 110 - 86) * CKB - fees(&reviews)
    );
}

#[test]
fn tokens_move_as_far_as_the_plain_ckb_goes() {
    let (lab, lock) = (Lab::new(), derived(0, 0));
    for owner in 0..7 {
        let (script, sudt) = lab.sudt(owner);
        lab.issue_with(token(&lock, &script, 5, b""), &sudt);
    }
    let (plan, reviews) = migrate(&lab, false, &[]);
    assert_eq!(
        (left(&plan), reviews.len()),
        (vec![(142, Reason::TooSmall); 7], 0)
    );
    assert_has(&plan.notes[0].to_string(), "for lack of plain CKB");
    assert!(plan.left_tokens.iter().map(|it| it.amount).eq([5; 7]));
    lab.issue(plain(&lock, 85));
    assert_eq!(left(&migrate(&lab, false, &[]).0), []);
}

#[test]
fn a_strangers_cells_cannot_hide_a_token_or_spoil_its_transaction() {
    let (lab, lock) = (Lab::new(), derived(0, 0));
    let (script, sudt) = lab.sudt(1);
    lab.issue_with(token(&lock, &script, 5, b""), &sudt);
    let junk: Vec<CellDep> = (0..300)
        .map(|_| dep(&lab.issue(plain(&Script::default(), 50))))
        .collect();
    for _ in 0..5 {
        let (output, data) = token(&lock, &script, 1, b"");
        lab.chain
            .issue(output, data, &[&junk[..], &[dep(&sudt)]].concat());
    }
    // Two cells with one type script and different code, which no transaction can have both of.
    let ((by_type, sudt_copy), name) = (lab.sudt_by_type(), script_of(b"any", &[]));
    lab.issue_with(token(&lock, &by_type, 7, b""), &sudt_copy);
    let binary = sdk_binary("anyone_can_pay");
    lab.issue(plain(&script_of(&binary, &lock.args().raw_data()), 500));
    let rival = dep(&lab.issue(code(binary, Some(&name))));

    let (plan, _) = migrate(&lab, false, &[rival]);
    assert_eq!(
        left(&plan),
        [(142, Reason::Refused), (86, Reason::KeptBack)]
    );
    assert_eq!(amounts(&lab.cells(&lab.lock), &script), [(10, vec![])]);
}

#[test]
fn a_deposit_that_is_left_with_no_fee_is_pointed_out() {
    let (lab, lock) = (Lab::new(), derived(0, 0));
    let (script, sudt) = lab.sudt(1);
    lab.issue_with(token(&lock, &script, 5, b""), &sudt);
    lab.issue(deposit(&lock, 500 * CKB));
    lab.issue(plain(&lock, 70));
    assert_has(
        &migrate(&lab, false, &[])
            .0
            .notes
            .iter()
            .map(ToString::to_string)
            .collect::<String>(),
        "first send 74 CKB",
    );
}

#[test]
fn a_deposit_earns_until_its_cycle_is_nearly_over() {
    let (lab, lock) = (Lab::new(), derived(0, 0));
    lab.issue(plain(&derived(0, 1), 1000));
    lab.issue(deposit(&lock, 5000 * CKB));
    lab.chain.skip_epochs(50);
    let timely = || migrate_with(&lab, |order| order.dao = Some(Timing::NearCycleEnd));
    let (plan, reviews) = timely();
    assert_eq!(left(&plan), [(74, Reason::KeptBack), (5000, Reason::Dao)]);
    assert_eq!(plan.notes[0], Note::KeepsEarning(1));
    // The deposit's key is not published.
    assert!(
        reviews
            .iter()
            .flat_map(|it| &it.sources)
            .all(|it| it.lock != lock)
    );
    let stake = &plan.waiting[0];
    assert_eq!(stake.next_step(), Some(stake.cycle_ends - 48 * 3600));

    lab.chain.skip_epochs(120);
    let (plan, reviews) = timely();
    assert_eq!(Summary::of(&reviews, &lab.lock).requested.len(), 1);
    assert_eq!(left(&plan), [(5000, Reason::Dao)]);
    let stake = &plan.waiting[0];
    assert_eq!(stake.next_step(), Some(stake.cycle_ends));
    assert_eq!(stake.terms.claimable_from.number(), 180);
}

#[test]
fn the_right_to_mint_is_named_whether_or_not_the_token_is_held() {
    let (lab, binary) = (Lab::new(), sdk_binary("simple_udt"));
    let (held_by, emptied) = (derived(0, 0), derived(0, 1));
    let of = |lock: &Script| script_of(&binary, &lock.calc_script_hash().raw_data());
    let ((foreign, sudt), stranger) = (lab.sudt(1), secp_lock(&[7; 20]));
    lab.issue(plain(&held_by, 500));
    lab.issue(plain(&emptied, 500));
    lab.issue_with(token(&held_by, &of(&held_by), 5, b""), &sudt);
    lab.issue_with(token(&held_by, &foreign, 5, b""), &sudt);
    lab.issue_with(token(&stranger, &of(&emptied), 5, b""), &sudt);
    lab.issue_with(token(&stranger, &of(&stranger), 5, b""), &sudt);

    let named = |lock: &Script| (of(lock), lab.wallet.network().address(lock).unwrap());
    let mut expected = [named(&held_by), named(&emptied)];
    expected.sort_by_key(|it| it.0.calc_script_hash());
    // The second run finds a wallet with no cell at all.
    for _ in 0..2 {
        let (plan, _) = migrate(&lab, false, &[]);
        assert_eq!(left(&plan), []);
        let found = plan.aftermath.mintable.into_iter();
        assert_eq!(
            Vec::from_iter(found.map(|it| (it.token.script, it.minter))),
            expected
        );
    }
}

#[test]
fn a_trial_leaves_nothing_under_the_key_that_it_publishes() {
    let lab = Lab::new();
    let [staked, paying, large] = [0, 1, 2].map(|index| derived(0, index));
    lab.issue(plain(&staked, 400));
    lab.issue(deposit(&staked, 5000 * CKB));
    lab.issue(plain(&paying, 300));
    lab.issue(plain(&paying, 600));
    lab.issue(plain(&large, 9000));
    lab.issue(plain(&derived(1, 0), 61));
    let trial = |ckb, has_chain_code: bool| {
        let keys = lab.wallet.funds().discover(&root(), 10).unwrap();
        let transfer = Transfer {
            from: lab.wallet.secp_sources(&keys.lock_args()).unwrap(),
            to: lab.to(&lab.lock),
            amount: ckb * CKB,
        };
        let unused = keys.unused_change(&root()).filter(|_| has_chain_code);
        let trial = Trial { transfer, unused };
        let notes = lab.wallet.plan(&trial).unwrap().notes;
        let reviews = lab.pay_with(&trial, &keys.signers()).unwrap();
        (
            String::from_iter(notes.iter().map(Note::to_string)),
            fees(&reviews),
        )
    };
    let held = |lock: &Script| total(&lab.cells(lock));

    let (notes, fee) = trial(200, true);
    assert_eq!(
        [&paying, &derived(1, 1), &lab.lock].map(held),
        [0, 700 * CKB - fee, 200 * CKB]
    );
    assert_has(
        &notes,
        &lab.wallet.network().address(&derived(1, 1)).unwrap(),
    );
    assert!(!notes.contains("stays under"), "{notes}");
    // With nowhere else for the change to go, the sum at risk is named.
    assert_has(&trial(1000, false).0, "and 7999.9999");
    assert_has(&trial(8900, true).0, "and 5000 CKB stays under such a key");
    assert_eq!(held(&staked), 5000 * CKB);
}

#[test]
fn a_deploy_leaves_no_change_under_the_key_that_it_publishes() {
    let lab = Lab::new();
    let paying = derived(0, 0);
    lab.issue(plain(&paying, 100_000));
    lab.issue(plain(&paying, 500));
    let keys = lab.wallet.funds().discover(&root(), 10).unwrap();
    let deploy = Deploy {
        payer: lab.wallet.secp_sources(&keys.lock_args()).unwrap(),
        unused: keys.unused_change(&root()),
        code: LockCode::embedded().next().unwrap(),
        keeper: Keeper::Nobody,
        again: true,
    };
    let reviews = lab.pay_with(&deploy, &keys.signers()).unwrap();
    let spent = Deploy::cost(&deploy.code, &deploy.keeper, None) + fees(&reviews);
    assert_eq!(
        [&paying, &derived(1, 0)].map(|lock| total(&lab.cells(lock))),
        [0, 100_500 * CKB - spent]
    );
}

#[test]
fn a_key_that_was_imported_alone_gets_no_change_address() {
    let (lab, key) = (Lab::new(), "11".repeat(32));
    lab.issue(plain(
        &secp_lock(&SecpKey::parse(&key).unwrap().lock_arg()),
        100,
    ));
    let has_change_address = |chain_code: &str| {
        let root = SecpRoot::parse_hex(&format!("{key}\n{}", chain_code.repeat(32))).unwrap();
        let keys = lab.wallet.funds().discover(&root, 1).unwrap();
        keys.unused_change(&root).is_some()
    };
    assert_eq!(
        ["", "ff", "fe"].map(has_change_address),
        [false, false, true]
    );
}

#[test]
fn what_stays_under_a_published_key_is_named_and_no_deposit_is_exposed_for_nothing() {
    let lab = Lab::new();
    let [staked, other] = [0, 1].map(|index| derived(0, index));
    lab.issue(plain(&staked, 500));
    lab.issue(deposit(&staked, 5000 * CKB));
    lab.issue(plain(&other, 500));
    lab.issue(deposit(&derived(0, 2), 700 * CKB));
    let (plan, _) = migrate(&lab, false, &[]);
    assert_eq!(
        plan.notes.last().unwrap().to_string(),
        "5000 CKB stays at addresses whose public keys this run publishes"
    );
    assert_eq!(total(&lab.cells(&other)), 74 * CKB);
}

#[test]
fn sealed_keys_open_only_with_their_key_and_follow_a_trials_change() {
    let lab = Lab::new();
    lab.issue(plain(&derived(0, 2), 1000));
    let funds = lab.wallet.funds();
    let found = funds.discover(&root(), 10).unwrap();
    let sealed = SealedKeys::new(&found, &root(), &lab.key).unwrap();
    let stranger = key("sphincs-shake-128f-simple", 2);
    assert_fails(sealed.open(&stranger), "opened for another key");

    let keys = sealed.open(&lab.key).unwrap();
    let change = derived_args(1, 2);
    for (trials, unused) in change.iter().enumerate() {
        let now = funds.sealed_addresses(&sealed).unwrap();
        assert_eq!(
            now.lock_args,
            [&found.lock_args(), &change[..trials]].concat()
        );
        assert_eq!(now.unused, Some(*unused));
        let transfer = Transfer {
            from: lab.wallet.secp_sources(&now.lock_args).unwrap(),
            to: lab.to(&lab.lock),
            amount: 100 * CKB,
        };
        let unused = now.unused;
        lab.pay_with(&Trial { transfer, unused }, &keys.signers())
            .unwrap();
    }
    assert_eq!(total(&lab.cells(&lab.lock)), 200 * CKB);

    for args in derived_args(1, 16) {
        lab.issue(plain(&secp_lock(&args), 61));
    }
    assert_fails(funds.sealed_addresses(&sealed), "open it again");
}
