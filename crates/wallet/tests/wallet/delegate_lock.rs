//! The delegate lock as code and as a payee. Its own rule is tested in `tests/locks/`.

use ckb_sphincs_core::ErrorKind;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::lock::delegate::{Args, Heir, NotBefore, lock_hash};
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_wallet::{Cause, check_principal_offline};
use ckb_types::core::ScriptHashType;

use super::*;

fn address(args: &[u8]) -> Script {
    script_of(&embedded(LockKind::Delegate).binary, args)
}

fn deposit_of(owner: &Script) -> Script {
    address(&Args::deposit(lock_hash(owner), 7).to_bytes())
}

#[test]
fn an_address_is_a_payee_once_the_code_is_on_the_chain() {
    let lab = Lab::new();
    let to = deposit_of(&lab.lock);
    let missing = "no deployment of the delegate lock";
    assert_fails(lab.wallet.destination(to.clone(), true), missing);
    assert_fails(lab.wallet.codes().delegate_target(), missing);

    let code = embedded(LockKind::Delegate);
    let cell = lab.issue((output(&permanent_lock(), 2000 * CKB), code.binary.clone()));
    assert_eq!(*lab.to(&to).lock(), to);
    let target = lab.wallet.codes().delegate_target().unwrap();
    assert_eq!(target, code.deployed_at(cell));
}

#[test]
fn what_nobody_could_spend_is_refused_even_as_an_unknown_lock() {
    let mut lab = Lab::new();
    let code = lab.deploy(&embedded(LockKind::Delegate));
    for flags in 0..=4 {
        for len in 0..=80 {
            let lock = address(&vec![flags; len]);
            let is_sound = [(0, 37), (1, 71), (2, 42), (3, 76)].contains(&(flags, len));
            assert_eq!(lab.wallet.registry().delegated(&lock).is_some(), is_sound);
            if !is_sound {
                let refusal = lab.wallet.destination(lock, true);
                assert_fails_as(refusal, ErrorKind::Refused, "args are malformed");
            }
        }
    }
    let named = |hash_type| script(code.code_hash(), hash_type, &[0; 37]);
    lab.to(&named(ScriptHashType::Data2));
    for hash_type in [ScriptHashType::Data, ScriptHashType::Type] {
        assert_fails(lab.wallet.destination(named(hash_type), true), "not data1");
    }
}

#[test]
fn each_form_is_described_and_none_passes_for_a_key() {
    let registry = Registry::new(Network::TESTNET, Vec::new());
    let heir = |delay| {
        let lock_hash = [0xbb; 32];
        Some(Heir { lock_hash, delay })
    };
    let date = NotBefore::new(1_893_456_000);
    let until = "TIME-LOCKED: cannot be spent until 2030-01-01T00:00:00Z";
    for (heir, not_before, words) in [
        (None, None, "deposit address 7 of lock hash 0xaaaa"),
        (heir(1080), None, "after 1,080 epochs (about 180 days)"),
        (heir(1), None, "after 1 epoch (about 4 hours)"),
        (None, date, until),
        (heir(6), date, until),
    ] {
        let args = Args {
            heir,
            not_before,
            ..Args::deposit([0xaa; 32], 7)
        };
        let lock = address(&args.to_bytes());
        assert_eq!(registry.delegated(&lock).unwrap().args, args);
        assert_has(&registry.describe(&lock), "delegate lock (code 0x");
        assert_has(&registry.describe(&lock), words);
        assert!(registry.code_of(&lock).is_none() && !registry.is_quantum_safe(&lock));
    }
    assert_eq!(NotBefore::new(1 << 40), None);
}

#[test]
fn only_an_address_to_receive_under_can_be_an_owner_or_an_heir() {
    let mut lab = Lab::new();
    lab.deploy(&embedded(LockKind::Delegate));
    let mut unreleased = embedded(SINGLE);
    unreleased.binary = [&unreleased.binary[..], &[0]].concat().into();
    let unreleased = lab.deploy(&unreleased).lock_with_args(&[1; 32]);
    let (codes, registry) = (lab.wallet.codes(), lab.wallet.registry());
    codes.check_principal(&lab.lock).unwrap();
    check_principal_offline(registry, &lab.lock).unwrap();

    for lock in [
        secp_lock(&[1; 20]),
        deposit_of(&lab.lock),
        script_of(b"unknown", &[1; 32]),
        script_of(&embedded(SINGLE).binary, &[1; 31]),
        unreleased,
    ] {
        for verdict in [
            codes.check_principal(&lock),
            check_principal_offline(registry, &lock),
        ] {
            let refusal = verdict.unwrap_err();
            assert!(matches!(refusal.cause(), Some(Cause::NotAPrincipal(_))));
        }
    }
    let undeployed = script_of(&embedded(LockKind::AllInOne).binary, &[1; 32]);
    assert_fails(codes.check_principal(&undeployed), "no deployment");

    let mainnet = Registry::new(Network::MAINNET, Vec::new());
    let upgradable = Deployment::existing(Network::MAINNET).unwrap();
    let upgradable = upgradable.lock_with_args(&[1; 32]);
    assert_fails(check_principal_offline(&mainnet, &upgradable), "UPGRADABLE");
    assert_fails(check_principal_offline(&mainnet, &lab.lock), "need a node");
}

#[test]
fn other_code_fails_the_rehearsal() {
    let lab = Lab::new();
    for (exit_code, fault) in [(0, "accepts a stranger"), (1, "refuses the owner")] {
        let binary = program_exiting_with(exit_code);
        let cell = lab.issue(code(binary.clone(), None));
        let kind = LockKind::Delegate;
        let deployment = LockCode { kind, binary }.deployed_at(cell);
        assert_fails(lab.wallet.record_deployment(&deployment), fault);
    }
}
