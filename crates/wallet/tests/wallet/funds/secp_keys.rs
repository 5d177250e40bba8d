//! Reading a secp256k1 key, and signing with it.

use ckb_sphincs_core::ErrorKind::Input;
use ckb_sphincs_testkit::{CKB, assert_fails_as, blake2b};
use ckb_sphincs_wallet::secp::SecpKey;
use ckb_types::bytes::Bytes;
use ckb_types::packed::WitnessArgs;
use ckb_types::prelude::*;
use secp256k1::ecdsa::{RecoverableSignature, RecoveryId};

use super::ledger::Ledger;
use crate::plans::Plans;

#[test]
fn a_secp256k1_key_is_one_line_with_at_most_a_chain_code_below() {
    // A key and its args from the node's dev chain spec.
    let key = "d00c06bfd800d27397002dca6fb0993d5ba6399b4238b2f29ee9deb97593d2bc";
    let arg = SecpKey::parse(&format!("{key}\r\n\r\n{}\n", "11".repeat(32)));
    let arg = hex::encode(arg.unwrap().lock_arg());
    assert_eq!(arg, "c8328aabcd9b9e8e64fbc566c4385c3bdeb219d7");
    for count in [0, 3] {
        let lines = format!("{key}\n").repeat(count);
        assert_fails_as(SecpKey::parse(&lines), Input, "on one line");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_secp256k1_key_is_erased_when_it_is_dropped() {
    use std::os::unix::fs::FileExt;
    let mut keys = vec![SecpKey::parse(&"5a".repeat(32)).unwrap()];
    let (memory, address) = (
        std::fs::File::open("/proc/self/mem").unwrap(),
        keys.as_ptr(),
    );
    let left = || {
        let mut bytes = [0; size_of::<SecpKey>()];
        memory.read_exact_at(&mut bytes, address as u64).unwrap();
        bytes.windows(4).any(|run| run == [0x5a; 4])
    };
    assert!(left());
    // Drops the key and keeps the allocation.
    keys.clear();
    assert!(!left());
}

#[test]
fn a_draft_is_signed_over_the_message_of_the_keys_own_group() {
    let ledger = Ledger::new();
    let (wallet, _, to) = ledger.payer(&[]);
    let keys = ["11", "22"].map(|byte| SecpKey::parse(&byte.repeat(32)).unwrap());
    let from = [0, 1].map(|at| wallet.funds().secp_account(keys[at].lock_arg()).unwrap());
    for (at, capacity) in [(0, 100), (0, 90), (1, 80)] {
        ledger.fund(&from[at], capacity * CKB);
    }
    let mut draft = wallet.transfer(&from, &to, 200 * CKB).unwrap();
    for key in &keys {
        draft.sign(key).unwrap();
    }
    let tx = draft.finish().unwrap();
    let placeholder = WitnessArgs::new_builder().lock(Some(Bytes::from(vec![0; 65])));
    let placeholder = placeholder.build().as_bytes();
    let length = (placeholder.len() as u64).to_le_bytes();
    let covered = [tx.hash().as_slice(), &length, &placeholder].concat();
    let message = blake2b("ckb-default-hash", &covered);
    assert_eq!(tx.witnesses().len(), 2);
    for (witness, key) in tx.witnesses().into_iter().zip(&keys) {
        let field = WitnessArgs::from_slice(&witness.raw_data()).unwrap().lock();
        let field = field.to_opt().unwrap().raw_data();
        assert_eq!(field.len(), 65);
        let id = RecoveryId::try_from(i32::from(field[64])).unwrap();
        let signature = RecoverableSignature::from_compact(&field[..64], id).unwrap();
        let signer = signature.recover(&secp256k1::Message::from_digest(message));
        let hash = blake2b("ckb-default-hash", &signer.unwrap().serialize());
        assert_eq!(hash[..20], key.lock_arg());
    }
}
