//! Known answers. Those for "abc", the empty message and Haraka are the standards' own examples.
//! Those for longer messages are from Python's hashlib.

use super::sha2::{SHA256, SHA512};
use super::{blake2b, haraka, keccak};
use crate::word::{Word, known_bytes, plain_bytes};

fn hex(bytes: &[Word]) -> String {
    String::from_iter(plain_bytes(bytes).iter().map(|byte| format!("{byte:02x}")))
}

fn counting(size: u8) -> Vec<Word> {
    known_bytes(&Vec::from_iter(0..size))
}

#[test]
fn sha256() {
    assert_eq!(
        hex(&SHA256.digest(&known_bytes(b"abc"))),
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    );
    assert_eq!(
        hex(&SHA256.digest(&counting(120))),
        "f52b23db1fbb6ded89ef42a23ce0c8922c45f25c50b568a93bf1c075420bbb7c"
    );
}

#[test]
fn sha512() {
    assert_eq!(
        hex(&SHA512.digest(&known_bytes(b"abc"))),
        concat!(
            "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a",
            "2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f"
        )
    );
    assert_eq!(
        hex(&SHA512.digest(&counting(240))),
        concat!(
            "6c48466c9f6c07e4ab762c696b7eeb35cfe236fca73683e5fab873ac3489b4d2",
            "eb3d7afcce7e8165dbbf37aded3b5b0c889c0b7e0f1790a8330d8677429d91a5"
        )
    );
}

#[test]
fn shake256() {
    assert_eq!(
        hex(&keccak::shake256(&[], 32)),
        "46b9dd2b0ba88d13233b3feb743eeb243fcd52ea62b81b82b50c27646ed5762f"
    );
    assert_eq!(
        hex(&keccak::shake256(&counting(135), 160)[128..]),
        "77a04230d041b8f96e77d6d9a7c142817cbf4cedfa17f386dc0206f4509ab430"
    );
}

#[test]
fn blake2b() {
    let digest =
        |size, personal, message| hex(&known_bytes(&blake2b::digest(size, personal, message)));
    assert_eq!(
        digest(64, &[0; 16], b"abc"),
        concat!(
            "ba80a53f981c4d0d6a2797b69f12f6e94c212f14685ac4b74b12bb6fdbffa2d1",
            "7d87c5392aab792dc252d5de4533cc9518d38aa8dbf1925ab92386edd4009923"
        )
    );
    assert_eq!(
        digest(32, b"ckb-default-hash", &Vec::from_iter(0..128)),
        "bd884467b7c169be49cdf82907f46ddc25c9bf36cf495eea856439e11a248b4d"
    );
}

#[test]
fn haraka() {
    let keys = haraka::standard_keys();
    assert_eq!(
        hex(&haraka::haraka256(&counting(32), &keys)),
        "8027ccb87949774b78d0545fb72bf70c695c2a0923cbd47bba1159efbf2b2c1c"
    );
    assert_eq!(
        hex(&haraka::haraka512(&counting(64), &keys)),
        "be7f723b4e80a99813b292287f306f625a6d57331cae5f34dd9277b0945be2aa"
    );
}
