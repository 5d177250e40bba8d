//! Every kind of order is known again by its transaction alone.

use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_testkit::assets::{code, sdk_binary, token};
use ckb_sphincs_testkit::{dep, script_of};
use ckb_sphincs_wallet::orders::{Deposit, Payout, TokenTransfer};
use ckb_sphincs_wallet::payees::{Options, TokenName};

use crate::world::*;

/// With two cells of a token, of which one has extra data.
fn with_token() -> (World, H256) {
    let world = World::new(&[5000]);
    let binary = sdk_binary("simple_udt");
    let script = script_of(&binary, &[7; 32]);
    let (output, data) = code(binary, None);
    let deps = [dep(&world.rig.chain().issue(output, data, &[]))];
    for (amount, extra) in [(900, &b""[..]), (800, b"a"), (700, b"b")] {
        let (output, data) = token(&world.lock(), &script, amount, extra);
        world.rig.chain().issue(output, data, &deps);
    }
    (world, script.calc_script_hash().into())
}

fn list(world: &World, rows: &[(u8, u64)], token: Option<&H256>) -> Payout {
    let address = |number| world.wallet.network().address(&payee(number)).unwrap();
    let line = |(to, amount): &(u8, u64)| format!("{},{amount},note {to}\n", address(*to));
    let options = Options {
        tokens: Vec::from_iter(token.cloned().map(TokenName::Hash)),
        in_base_units: token.is_some(),
        ..Options::default()
    };
    world.payout(&String::from_iter(rows.iter().map(line)), &options)
}

fn orders(world: &World, token: &H256) -> Vec<Box<dyn Order>> {
    let tokens = |amount| TokenTransfer {
        from: world.sources(),
        to: world.order(0).to,
        token: token.clone(),
        amount,
        type_deps: Vec::new(),
    };
    vec![
        Box::new(world.order(500)),
        Box::new(world.sweep()),
        Box::new(world.with_inputs(world.sweep(), &[0])),
        Box::new(list(world, &[(2, 300), (1, 500)], None)),
        Box::new(tokens(Some(500))),
        Box::new(tokens(Some(900))),
        Box::new(tokens(Some(2000))),
        Box::new(tokens(None)),
        Box::new(list(world, &[(2, 300), (1, 500)], Some(token))),
    ]
}

#[test]
fn a_found_transaction_matches_its_own_order_and_no_other() {
    for paid in 0..9 {
        let (before, token) = with_token();
        let orders = orders(&before, &token);
        before.run("", &*orders[paid], 0).unwrap();
        before.mine(1);
        let world = before.elsewhere();
        for (asked, order) in orders.iter().enumerate() {
            let error = world.preview("a", &**order).err().unwrap();
            let Some(Problem::InDoubt(doubt)) = error.cause() else {
                panic!("{error}");
            };
            // All of the only cell is all. What leaves no change of a token may have been all.
            let is_alike = [(1, 2), (2, 1), (5, 7), (7, 5)].contains(&(paid, asked));
            assert_eq!(
                !doubt.matching.is_empty(),
                paid == asked || is_alike,
                "{paid} {asked}"
            );
        }
    }
}

#[test]
fn stored_hashes_keep_their_values() {
    let world = World::new(&[5000]);
    let hash = world.crash("", &world.order(500));
    let record = world.record(&hash);
    let [from, to] = [world.lock(), payee(1)].map(|lock| format!("{:#x}", lock.calc_script_hash()));
    let name = format!("50000000000 from {from} to {to}");
    let payer = world.key.lock_arg();
    assert_eq!(record.payer, data_hash(&payer).0);
    assert_eq!(
        record.terms,
        Some(data_hash(format!("50000000000 to {to}").as_bytes()))
    );
    assert_eq!(
        record.keys[0],
        data_hash(&[&payer, name.as_bytes()].concat())
    );
}

#[test]
fn an_order_with_no_terms_is_known_by_its_first_output() {
    for amount in [1000, 1001] {
        let world = World::new(&[5000]);
        let deposit = |ckb| Deposit {
            from: world.sources(),
            amount: ckb * CKB,
        };
        let hash = world.crash("", &deposit(1000));
        world.lose_pool();
        let mut other = world.elsewhere();
        other.wallet.fees.rate = Some(9000);
        other.run("", &deposit(amount), 0).unwrap();
        world.mine(25);
        let state = if amount == 1000 {
            State::Replaced
        } else {
            State::Void
        };
        assert_eq!(world.status(&hash).state, state);
    }
}

#[test]
fn memos_are_kept_and_the_order_of_payees_is_no_part_of_a_payment() {
    let world = World::new(&[5000, 4000]);
    let hash = world.crash("", &list(&world, &[(1, 500), (2, 300)], None));
    assert_eq!(
        world
            .run("", &list(&world, &[(2, 300), (1, 500)], None), 0)
            .unwrap()
            .hash,
        hash
    );
    let file = world
        .elsewhere()
        .build("", &list(&world, &[(3, 100)], None), None)
        .unwrap();
    world.elsewhere().send("", &file).unwrap();
    world.send("", &file).unwrap();
    world.mine(1);
    let history = format!("{:?}", world.wallet.history(&[world.lock()]).unwrap());
    ["note 1", "note 2", "note 3"]
        .iter()
        .for_each(|memo| assert_has(&history, memo));
}

#[test]
fn a_list_is_not_taken_for_another_with_the_same_first_payee() {
    let world = World::new(&[5000]);
    let [old, new] = [300, 301].map(|ckb| {
        let order = list(&world, &[(1, 500), (2, ckb)], None);
        world.elsewhere().build("", &order, None).unwrap()
    });
    world.elsewhere().send("", &old).unwrap();
    world.mine(1);
    fails(world.send("", &new), ErrorKind::Refused, "is spent");
}

#[test]
fn a_file_keeps_its_memos_where_it_was_built() {
    let world = World::new(&[5000]);
    let file = world
        .build("", &list(&world, &[(3, 100)], None), None)
        .unwrap();
    world.elsewhere().send("", &file).unwrap();
    world.mine(1);
    assert_has(
        &format!("{:?}", world.wallet.history(&[world.lock()]).unwrap()),
        "note 3",
    );
}
