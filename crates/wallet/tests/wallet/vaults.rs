//! Vaults: their owner's path, their heir's, and those that a stranger has planted.

use ckb_sphincs_core::asset::dao;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::delay::Delay;
use ckb_sphincs_core::lock::delegate::{Args, Heir, NotBefore, lock_hash};
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::vault::Vault;
use ckb_sphincs_testkit::assets::{amounts, plain, token};
use ckb_sphincs_wallet::orders::{
    Claim, Deposit, Inherit, Migrate, Note, Origin, Renew, Request, Sweep, Timing, TokenTransfer,
    Transfer, Which,
};
use ckb_sphincs_wallet::{Cause, Phase, Role, Whose};
use ckb_types::prelude::*;

use super::*;

const SET: &str = "sphincs-shake-128f-simple";

/// An owner and an heir with a cell each, and their vault.
struct Family {
    lab: Lab,
    vault: Vault,
    heir: SecretKey,
    heirs_lock: Script,
}

impl std::ops::Deref for Family {
    type Target = Lab;

    fn deref(&self) -> &Lab {
        &self.lab
    }
}

impl Family {
    fn new(epochs: u16) -> Self {
        let family = Self::without_cells(epochs);
        family.issue(plain(&family.lock, 75));
        family.issue(plain(&family.heirs_lock, 75));
        family
    }

    fn without_cells(epochs: u16) -> Self {
        let (lab, heir) = (Lab::delegating(), key(SET, 2));
        let args = Owner::Single(heir.public_key().clone()).args();
        let heirs_lock = lab.lock.clone().as_builder().args(args).build();
        let (funds, any) = (lab.wallet.funds(), LockChoice::default());
        let vault = funds.new_vault(&lab.holder(), &any, heirs_lock.clone(), Delay(epochs));
        Self {
            vault: vault.unwrap(),
            lab,
            heir,
            heirs_lock,
        }
    }

    fn sources_of(&self, holder: impl Into<Holder>) -> Sources {
        let any = LockChoice::default();
        self.wallet.sources(&holder.into(), &any).unwrap()
    }

    fn in_vault(&self) -> Sources {
        self.sources_of(self.vault.clone())
    }

    fn heirs(&self) -> Sources {
        self.sources_of(Holder::Key(self.heir.public_key().clone()))
    }

    fn claim(&self) -> Result<Vec<Review>> {
        let order = Inherit {
            heir: self.heirs(),
            code_deps: Vec::new(),
        };
        self.pay_with(&order, &[&self.heir])
    }

    fn renew(&self) -> Vec<Review> {
        let order = Renew::new(&self.wallet.funds(), &self.vault).unwrap();
        self.pay(&order).unwrap()
    }

    /// Puts 1,000 CKB and 50 of a token in the vault.
    fn fill(&self) -> Script {
        let (script, code) = self.sudt(1);
        let lock = self.vault.lock();
        let cells = [plain(lock, 1000), token(lock, &script, 50, b"")];
        self.insert(&payee(), &code, &cells);
        script
    }

    fn phases(&self) -> Vec<Phase> {
        let holdings = self.wallet.holdings([self.vault.lock()]).unwrap();
        let stakes = self.wallet.funds().stakes(&holdings).unwrap();
        stakes.iter().map(|it| it.phase).collect()
    }

    fn request(&self, from: Sources) {
        let (which, timing) = (Which::All, Timing::Now);
        let order = Request {
            from,
            which,
            timing,
        };
        assert_eq!(self.pay(&order).unwrap().len(), 1);
    }
}

fn payee() -> Script {
    secp_lock(&[4; 20])
}

fn migration(from: Origin, to: Destination) -> Migrate {
    Migrate {
        from,
        to,
        dao: Some(Timing::Now),
        code_deps: Vec::new(),
        leave: Vec::new(),
    }
}

#[test]
fn the_owner_pays_ckb_and_tokens_and_the_change_stays_in_the_vault() {
    let family = Family::new(10);
    let script = family.fill();
    let paid = family.pay(&TokenTransfer {
        from: family.in_vault(),
        to: family.to(&payee()),
        token: script.calc_script_hash().into(),
        amount: Some(20),
        type_deps: Vec::new(),
    });
    let outputs = &paid.unwrap()[0].outputs;
    assert!(outputs[1..].iter().all(|it| it.is_change));
    let held = family.cells(family.vault.lock());
    assert_eq!(amounts(&held, &script), [(30, vec![])]);

    let sweep = Sweep {
        from: family.in_vault(),
        to: family.to(&payee()),
    };
    family.pay(&sweep).unwrap();
    let kept = family.wallet.holdings([family.vault.lock()]).unwrap();
    assert_eq!(total(&kept.spendable), 199 * CKB);
    assert_eq!(family.capacities(&family.lock), [75 * CKB]);
}

#[test]
fn the_heir_is_refused_one_block_early_and_then_takes_everything() {
    let family = Family::new(2);
    let deposit = dao::deposit(family.vault.lock(), 5000 * CKB);
    let (script, code) = family.sudt(1);
    let lock = family.vault.lock();
    let cells = [plain(lock, 1000), token(lock, &script, 50, b""), deposit];
    family.insert(&payee(), &code, &cells);
    family.chain.skip_epochs(1);
    family.chain.mine(998);
    assert!(family.claim().unwrap().is_empty());
    family.chain.mine(1);
    let first = family.claim().unwrap();
    assert_eq!(family.cells(lock), []);
    let inherited = family.cells(&family.heirs_lock);
    assert_eq!(amounts(&inherited, &script), [(50, vec![])]);
    assert_eq!(total(&inherited), 1268 * CKB - fees(&first));

    // The withdrawal is the heir's alone now, and no new delay runs on it.
    assert!(family.claim().unwrap().is_empty());
    let owners = family.wallet.funds().vaults(&family.holder()).unwrap();
    assert!(owners.is_empty());
    family.chain.skip_epochs(178);
    let second = family.claim().unwrap();
    let earned = second[0].inputs[1].terms.unwrap().earned;
    assert_eq!(
        total(&family.cells(&family.heirs_lock)),
        6268 * CKB + earned - fees(&first) - fees(&second)
    );
}

#[test]
fn a_withdrawal_that_the_owner_left_is_claimed_after_the_later_of_both_waits() {
    for (delay, early) in [(10, 170), (200, 190)] {
        let family = Family::new(delay);
        family.issue(plain(family.vault.lock(), 1200));
        let (from, amount) = (family.in_vault(), 1000 * CKB);
        let deposit = Deposit { from, amount };
        let notes = family.wallet.plan(&deposit).unwrap().notes;
        assert_eq!(notes.len(), usize::from(delay == 10));
        family.pay(&deposit).unwrap();
        family.request(family.in_vault());
        family.chain.skip_epochs(early);
        family.claim().unwrap();
        assert_eq!(family.phases().len(), 1);
        family.chain.skip_epochs(11);
        family.claim().unwrap();
        assert_eq!(family.cells(family.vault.lock()), []);
        assert!(total(&family.cells(&family.heirs_lock)) > 1274 * CKB);
    }
}

#[test]
fn renewing_starts_every_cells_time_again_and_a_deposits_in_time() {
    let family = Family::new(1000);
    let script = family.fill();
    family.issue(dao::deposit(family.vault.lock(), 5000 * CKB));
    family.chain.skip_epochs(100);
    assert_eq!(family.renew().len(), 1);
    assert_eq!(family.phases(), [Phase::Deposited]);
    let status = family.wallet.funds().vault_status(&family.vault).unwrap();
    let opens = status.cells.iter().map(|it| it.opens.unwrap().from);
    let opens = Vec::from_iter(opens.map(|it| it.as_epoch().unwrap().number()));
    assert_eq!(opens, [1000, 1100, 1100]);
    assert!(status.cells[0].is_in_dao());

    // The end of the second cycle is the last before half of the delay.
    family.chain.skip_epochs(75);
    family.renew();
    assert_eq!(family.phases(), [Phase::Deposited]);
    family.chain.skip_epochs(180);
    family.renew();
    assert_eq!(family.phases(), [Phase::Requested]);
    family.chain.skip_epochs(10);
    let before = total(&family.cells(family.vault.lock()));
    let reviews = family.renew();
    assert_eq!(family.phases(), [Phase::Deposited]);
    let earned = reviews[0].inputs[1].terms.unwrap().earned;
    assert_eq!(
        reviews[0].outputs[0].item.cell.capacity(),
        5000 * CKB + earned
    );
    let held = family.cells(family.vault.lock());
    assert_eq!(total(&held), before + earned - fees(&reviews));
    assert_eq!(amounts(&held, &script), [(50, vec![])]);

    family.chain.skip_epochs(600);
    family.renew();
    assert_eq!(family.phases(), [Phase::Requested]);
    family.chain.skip_epochs(999);
    assert!(family.claim().unwrap().is_empty());
}

#[test]
fn a_withdrawal_with_nothing_beside_it_pays_for_its_new_deposit() {
    let family = Family::new(1000);
    family.issue(dao::deposit(family.vault.lock(), 5000 * CKB));
    let mut renewal = Renew::new(&family.wallet.funds(), &family.vault).unwrap();
    renewal.timing = Timing::Now;
    let stuck = family.wallet.plan(&renewal).unwrap();
    assert_has(&stuck.notes[0].to_string(), "and run this again");

    family.issue(plain(family.vault.lock(), 200));
    family.pay(&renewal).unwrap();
    let sweep = Sweep {
        from: family.in_vault(),
        to: family.to(&payee()),
    };
    family.pay(&sweep).unwrap();
    family.chain.skip_epochs(181);
    family.renew();
    assert_eq!(family.capacities(family.vault.lock())[0], 113 * CKB);
    assert_eq!(family.phases(), [Phase::Deposited]);

    // That cell pays for the next request, so the deposit does not fall to the heir.
    family.chain.skip_epochs(500);
    family.renew();
    assert_eq!(family.phases(), [Phase::Requested]);
}

#[test]
fn a_withdrawal_too_small_to_leave_a_cell_for_fees_stays_out_of_the_dao() {
    let family = Family::new(1000);
    family.issue(dao::deposit(family.vault.lock(), 200 * CKB));
    family.issue(plain(family.vault.lock(), 200));
    family.request(family.in_vault());
    let (from, to) = (family.in_vault(), family.to(&payee()));
    family.pay(&Sweep { from, to }).unwrap();
    family.chain.skip_epochs(181);
    family.renew();
    assert_eq!(family.phases(), []);
    assert!(total(&family.cells(family.vault.lock())) > 199 * CKB);
}

#[test]
fn an_heir_with_no_cell_is_told_how_to_get_one() {
    let family = Family::without_cells(1);
    family.fill();
    let holder = family.vault.clone().into();
    let whose = Whose::Holder(&holder, &LockChoice::default());
    let statement = family.wallet.statement(whose).unwrap();
    let roles = Vec::from_iter(statement.missing_cells.iter().map(|it| it.role));
    assert_eq!(roles, [Role::Owner, Role::Heir]);
    assert_eq!((statement.spendable(), statement.total()), (0, 1193 * CKB));

    family.chain.skip_epochs(1);
    let refusal = family.claim().unwrap_err();
    let heir = family.wallet.network().address(&family.heirs_lock).unwrap();
    assert!(matches!(refusal.cause(), Some(Cause::NoOwnerCell { address }) if *address == heir));
    family.issue(plain(&family.heirs_lock, 73));
    family.claim().unwrap();
    assert_eq!(family.cells(family.vault.lock()), []);
}

#[test]
fn a_vault_is_found_for_an_address_of_the_heir_that_has_no_cell_and_no_record() {
    let family = Family::new(1);
    let heir = Holder::Key(family.heir.public_key().clone());
    let mut unrecorded = family.wallet.registry().unrecorded();
    let code = unrecorded.find(|it| !heir.owners(it).is_empty()).unwrap();
    let other = code.lock(&heir.owners(code)[0]);
    let vault = family.delegate(Args {
        heir: Some(Heir {
            lock_hash: lock_hash(&other),
            delay: 1,
        }),
        ..Args::deposit(lock_hash(&family.lock), 0)
    });
    family.issue(plain(&vault, 1000));
    family.chain.skip_epochs(1);
    let other = family.wallet.network().address(&other).unwrap();
    let refusal = family.claim().unwrap_err();
    assert!(matches!(refusal.cause(), Some(Cause::NoOwnerCell { address }) if *address == other));

    // It does not stop the claim of another, which names the address.
    family.issue(plain(family.vault.lock(), 1000));
    family.chain.skip_epochs(1);
    let order = Inherit {
        heir: family.heirs(),
        code_deps: Vec::new(),
    };
    let plan = family.wallet.plan(&order).unwrap();
    assert_eq!((plan.drafts.len(), plan.left.len()), (1, 1));
    assert_has(&plan.notes[0].to_string(), &other);
}

#[test]
fn a_migration_that_is_short_of_ckb_gives_the_owner_a_cell_first() {
    let family = Family::without_cells(10);
    let holder = family.vault.clone().into();
    let code = family.wallet.target(&holder, &LockChoice::default());
    let to = family.wallet.rehearse_absent(&holder, &code.unwrap());
    let to = to.unwrap();
    let (script, code) = family.sudt(1);
    let secp = assets::root().master().clone();
    let old = secp_lock(&secp.lock_arg());
    let origin = Origin::Secp(vec![secp.lock_arg()], Default::default());
    let from_secp = migration(origin, to.clone());

    family.issue_with(token(&old, &script, 50, b""), &code);
    family.issue(plain(&old, 65));
    let notes = family.wallet.plan(&from_secp).unwrap().notes;
    assert!(
        notes
            .iter()
            .any(|it| matches!(it, Note::NoOwnerCell { .. }))
    );
    family.issue(plain(&old, 65));
    family.pay_with(&from_secp, &[&secp]).unwrap();
    let own = family.cells(&family.lock);
    assert!(own.len() == 1 && own[0].is_plain());

    // The token's larger cell would take that one.
    family.issue_with(token(&family.lock, &script, 7, b""), &code);
    let from_owner = migration(Origin::Holder(family.sources()), to);
    let plan = family.wallet.plan(&from_owner).unwrap();
    assert!(plan.drafts.is_empty());
    assert_has(&plan.notes[0].to_string(), "for lack of plain CKB");
}

#[test]
fn a_payment_that_takes_the_owners_last_cell_says_so_and_then_the_balance_does() {
    let family = Family::without_cells(10);
    let (script, code) = family.sudt(1);
    family.issue_with(token(&family.lock, &script, 50, b""), &code);
    family.issue(plain(&family.lock, 180));
    let order = TokenTransfer {
        from: family.sources(),
        to: family.to(&payee()),
        token: script.calc_script_hash().into(),
        amount: Some(20),
        type_deps: Vec::new(),
    };
    assert_eq!(family.wallet.plan(&order).unwrap().notes, []);

    family.issue(plain(family.vault.lock(), 1000));
    let address = family.wallet.network().address(&family.lock).unwrap();
    let notes = family.wallet.plan(&order).unwrap().notes;
    assert_eq!(notes, [Note::NoOwnerCell { address }]);
    family.pay(&order).unwrap();
    let (holder, any) = (family.holder(), LockChoice::default());
    let statement = family.wallet.statement(Whose::Holder(&holder, &any));
    assert_eq!(statement.unwrap().missing_cells[0].role, Role::Owner);
}

#[test]
fn the_fuzzers_seeds_are_vaults() {
    let given = include_str!("../../../../tests/fuzz/rust/vaults/given.json");
    let found = include_str!("../../../../tests/fuzz/rust/vaults/found.json");
    assert!(!Vault::parse(given).unwrap().is_found());
    assert!(Vault::parse(found).unwrap().is_found());
}

#[test]
fn an_heir_takes_from_every_form_of_vault_and_leaves_those_of_others() {
    let family = Family::new(1);
    let vault_of = |heir: &Script, not_before| {
        family.delegate(Args {
            heir: Some(Heir {
                lock_hash: lock_hash(heir),
                delay: 1,
            }),
            not_before,
            ..Args::deposit(lock_hash(&payee()), 7)
        })
    };
    let dated = vault_of(&family.heirs_lock, NotBefore::new(5 * 4 * 3600));
    let others = vault_of(&family.lock, None);
    for lock in [family.vault.lock(), &dated, &others] {
        family.issue(plain(lock, 200));
    }
    family.let_pass(1);
    assert_eq!(family.claim().unwrap()[0].inputs.len(), 2);
    family.let_pass(4);
    family.claim().unwrap();
    assert_eq!(family.cells(&dated), []);
    assert_eq!(family.capacities(&others), [200 * CKB]);
}

#[test]
fn moving_everything_into_a_vault_leaves_its_owner_a_cell_and_it_moves_out_again() {
    let family = Family::without_cells(10);
    let holder = family.vault.clone().into();
    let code = family.wallet.target(&holder, &LockChoice::default());
    let to = family.wallet.rehearse_absent(&holder, &code.unwrap());
    let to = to.unwrap();
    let secp = assets::root().master().clone();
    family.issue(plain(&secp_lock(&secp.lock_arg()), 1000));
    let origin = Origin::Secp(vec![secp.lock_arg()], Default::default());
    family
        .pay_with(&migration(origin, to.clone()), &[&secp])
        .unwrap();
    assert_eq!(family.capacities(&family.lock), [75 * CKB]);

    let (script, code) = family.sudt(1);
    family.issue_with(token(&family.lock, &script, 50, b""), &code);
    family.issue(plain(&family.lock, 1000));
    family
        .pay(&migration(Origin::Holder(family.sources()), to))
        .unwrap();
    assert_eq!(family.capacities(&family.lock), [75 * CKB]);

    let out = migration(Origin::Holder(family.in_vault()), family.to(&payee()));
    family.pay(&out).unwrap();
    assert_eq!(family.cells(family.vault.lock()), []);
    assert_eq!(amounts(&family.cells(&payee()), &script), [(50, vec![])]);
    assert_eq!(family.capacities(&family.lock), [75 * CKB]);
}

#[test]
fn a_vault_that_was_only_found_is_emptied_and_receives_nothing() {
    let family = Family::new(10);
    let funds = family.wallet.funds();
    assert_fails(funds.find_vault(&family.holder(), None), "no such vault");
    family.issue(plain(family.vault.lock(), 1000));
    family.issue(dao::deposit(family.vault.lock(), 5000 * CKB));
    let found = funds.find_vault(&family.holder(), None).unwrap();
    let found = Vault::parse(&found.to_text().unwrap()).unwrap();
    assert!(found.is_found() && found.lock() == family.vault.lock());
    let (holder, any) = (found.clone().into(), LockChoice::default());
    assert_fails(funds.receiving(&holder, &any), "receives nothing");
    assert_fails(Renew::new(&funds, &found), "receives nothing");
    let offline = Holder::receiving_unchecked(&holder, family.wallet.registry(), &any);
    assert_fails(offline, "receives nothing");

    let transfer = Transfer {
        from: family.sources_of(found.clone()),
        to: family.to(&payee()),
        amount: 100 * CKB,
    };
    family.pay(&transfer).unwrap();
    assert_eq!(family.capacities(found.lock()), [5000 * CKB]);

    family.issue(plain(found.lock(), 200));
    family.request(family.sources_of(found.clone()));
    assert_eq!(family.cells(found.lock()), []);
    family.chain.skip_epochs(181);
    assert!(family.claim().unwrap().is_empty());
    let (from, which) = (family.sources(), Which::All);
    family.pay(&Claim { from, which }).unwrap();
    assert!(total(&family.cells(&family.lock)) > 6174 * CKB);
}

#[test]
fn a_file_whose_terms_do_not_give_its_address_is_refused() {
    let family = Family::without_cells(10);
    let text = family.vault.to_text().unwrap();
    assert_eq!(Vault::parse(&text).unwrap().to_text().unwrap(), text);
    let address = |lock: &Script| family.wallet.network().address(lock).unwrap();
    let key = |key: &SecretKey| hex::encode(key.public_key().as_bytes());
    for (old, new) in [
        ("\"delay_epochs\": 10".into(), "\"delay_epochs\": 11".into()),
        (address(&family.heirs_lock), address(&payee())),
        (key(&family.key), key(&family.heir)),
    ] {
        assert_fails(
            Vault::parse(&text.replace::<&str>(&old, &new)),
            "was edited",
        );
    }

    let (funds, any) = (family.wallet.funds(), LockChoice::default());
    let with_heir = |heir: &Script| funds.new_vault(&family.holder(), &any, heir.clone(), Delay(1));
    assert_fails(with_heir(&payee()), "the heir: it must be under a released");
    assert_fails(with_heir(family.vault.lock()), "the heir: it must be");
    assert_fails(with_heir(&family.lock), "the heir is the owner");
}
