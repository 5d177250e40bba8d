//! Paying the addresses of JoyID, Omnilock, PW-lock and Nostr.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::registry::{Recognised, Registry};
use ckb_sphincs_core::text::parse_hex_array;
use ckb_types::core::ScriptHashType::{self, Data1, Type};
use ckb_types::packed::Script;

use crate::node_states::set_tip_age;
use crate::support::bench::Bench;
use crate::support::user::User;
use crate::support::world::World;
use crate::support::*;

/// Each lock's name, its code hashes on mainnet and testnet, and good args.
const LOCKS: [(&str, [&str; 2], &[u8]); 4] = [
    (
        "JoyID lock",
        [
            "d00c84f0ec8fd441c38bc3f87a371f547190f2fcff88e642bc5bf54b9e318323",
            "d23761b364210735c19c60561d213fb3beae2fd6172743719eff6920e020baac",
        ],
        b"\x00\x01twenty bytes of keys",
    ),
    (
        "Omnilock",
        [
            "9b819793a64463aed77c615d6cb226eea5487ccfc0783043a587254cda2b6f26",
            "f329effd1c475a2978453c8600e1eaf0bc2087ee093c3ee64cc96ec6847752cb",
        ],
        b"\x12twenty bytes of keys\x00",
    ),
    (
        "PW-lock",
        [
            "bf43c3602455798c1a61a596e0d95278864c552fafe231c063b3fabf97a8febc",
            "58c5f491aba6d61678b7cf7edf4910b1f5e00ec0cde2f42e0abb4fd9aff25a63",
        ],
        b"twenty bytes of keys",
    ),
    (
        "Nostr lock",
        [
            "641a89ad2f77721b803cd50d01351c1f308444072d5fa20088567196c0574c68",
            "6ae5ee0cb887b2df5a9a18137315b9bdc55be8d52637b2de0624092d5f0c91d5",
        ],
        b"\x00twenty bytes of keys",
    ),
];

fn lock(code_hash: &str, hash_type: ScriptHashType, args: &[u8]) -> Script {
    script(parse_hex_array::<32>(code_hash).unwrap(), hash_type, args)
}

#[test]
fn they_are_paid_with_no_flag_and_no_warning() {
    let world = World::funded();
    set_tip_age(&world, 0);
    let genesis = serde_json::json!(Network::TESTNET.0);
    world.node.set("get_consensus", "genesis_hash", genesis);
    let locks = LOCKS.map(|(_, [_, testnet], args)| lock(testnet, Type, args));
    let rows = locks.iter().map(|it| world.address_of(it) + ",100\n");
    world.write("pay.csv", String::from_iter(rows));
    let run = world.run("transfer --key-file key.json --csv pay.csv --yes");
    let review = run.ok().stderr;
    assert!(!review.to_lowercase().contains("unknown"), "{review}");
    for ((name, ..), lock) in LOCKS.iter().zip(&locks) {
        assert_has(&review, name);
        assert_eq!(world.held(lock), [100 * CKB]);
    }

    let (_, [mainnet, _], args) = LOCKS[0];
    let stranded = world.address_of(&lock(mainnet, Type, args));
    world.refuses(
        &format!(
            "transfer --key-file key.json --to {stranded} --amount 100 --yes --allow-unknown-lock"
        ),
        "JoyID lock of another network",
    );
}

#[test]
fn a_form_that_would_strand_the_funds_is_refused() {
    for (at, network) in [Network::MAINNET, Network::TESTNET].into_iter().enumerate() {
        let registry = Registry::new(network, Vec::new());
        for (name, hashes, args) in LOCKS {
            let here = hashes[at];
            assert_eq!(registry.describe(&lock(here, Type, args)), name);
            for (wrong, cause) in [
                (lock(hashes[1 - at], Type, args), "of another network"),
                (lock(here, Data1, args), "hash type data1, not type"),
                (lock(here, Type, &[]), "0 bytes of args"),
                (lock(here, Type, &args[..args.len() - 1]), "bytes of args"),
                (lock(here, Type, &[args, &[0]].concat()), "bytes of args"),
            ] {
                assert_fails(registry.recognise(&wrong), cause);
            }
        }
        let for_work = lock(LOCKS[3].1[at], Type, &[10; 21]);
        assert_fails(registry.recognise(&for_work), "obeys no key");
    }
}

#[test]
fn an_omnilocks_flags_say_what_its_args_hold() {
    let registry = Registry::new(Network::MAINNET, Vec::new());
    let omnilock = |key: u8, flags: u8, fields: &[&[u8]]| {
        let args = [&[key][..], &[7; 20], &[flags], &fields.concat()].concat();
        lock(LOCKS[1].1[0], Type, &args)
    };
    let since = 5000u64.to_le_bytes();
    let locked = "Omnilock, TIME-LOCKED: cannot be spent until block 5000";
    for (lock, name) in [
        (omnilock(0, 0b0010, &[&[0; 2]]), "Omnilock"),
        (omnilock(1, 0b0100, &[&since]), locked),
        (omnilock(4, 0b1111, &[&[1; 34], &since, &[1; 32]]), locked),
    ] {
        assert_eq!(registry.describe(&lock), name);
    }
    assert_fails(registry.recognise(&omnilock(0, 0b0010, &[])), "takes 24");
    let never = omnilock(0, 0b0100, &[&[0xff; 8]]);
    assert_fails(registry.recognise(&never), "never opens");
    for newer in [omnilock(0x40, 0, &[]), omnilock(0, 0b1_0000, &[])] {
        assert!(matches!(
            registry.recognise(&newer),
            Ok(Recognised::Unknown)
        ));
    }
}

mod node {
    use super::*;

    #[test]
    #[ignore = "needs a node: make test-node"]
    fn they_are_paid_on_mainnet_and_a_time_lock_is_not_spendable_before_its_block() {
        let bench = Bench::start();
        let user = User::new(&bench.node.posing_as(&Network::MAINNET));
        let secp = "--prikey-file rich.key --yes";
        user.write("rich.key", bench.read("rich.key"));
        user.save_key("key.json", &key("sphincs-shake-128f-simple", 1));
        user.json(&format!(
            "deploy --permanent --set sphincs-shake-128f-simple {secp}"
        ));
        let own = Network::MAINNET.parse_address(&user.address("--key-file key.json"));
        bench.fund(&own.unwrap(), 1000 * CKB);

        let until = |block: u64| {
            let args = [&[0; 21][..], &[0b100], &block.to_le_bytes()].concat();
            (
                lock(LOCKS[1].1[0], Type, &args),
                if block == 1 { 100 } else { 0 },
            )
        };
        let usual = LOCKS.map(|(_, [mainnet, _], args)| (lock(mainnet, Type, args), 100));
        let payees = usual.into_iter().chain([until(1), until(1_000_000)]);
        let payees = payees.map(|(lock, free)| (Network::MAINNET.address(&lock).unwrap(), free));
        let payees = Vec::from_iter(payees);
        user.write(
            "pay.csv",
            String::from_iter(payees.iter().map(|it| format!("{},100\n", it.0))),
        );
        user.json("transfer --key-file key.json --csv pay.csv --yes");
        for (address, free) in payees {
            let report = user.json(&format!("balance --address {address}"));
            let amounts = ["total", "spendable"].map(|it| shannons(&report[it]) / CKB);
            assert_eq!(amounts, [100, free], "{address}");
        }
    }
}
