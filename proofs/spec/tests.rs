//! Known answers. Those for "abc", the empty message and Haraka are the standards' own examples.
//! Those for longer messages are from Python's hashlib, and those for F and H from upstream's thash.

use ckb_sphincs_signer::{ParamSet, SecretKey};

use super::parameters::Parameters;
use super::sha2::{SHA256, SHA512};
use super::slh_dsa::verify;
use super::tweakable::Family;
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

/// The last 8 bytes of F and of H. Haraka's H is tested with whole signatures.
#[rustfmt::skip]
const TWEAKABLE: [(&str, &str, &str); 18] = [
    ("shake-128f-simple", "3d1e3a1f8da5c564", "9a5697df780453c7"),
    ("shake-128f-robust", "d8d21cc8c4b21e50", "6a07e47f37474e30"),
    ("shake-192f-simple", "dc075351a7ebd146", "1090f4b2b4d17016"),
    ("shake-192f-robust", "c208cb58e0e29651", "e606f8977f812efa"),
    ("shake-256f-simple", "b23e5f778605076c", "901bbc8e2872d221"),
    ("shake-256f-robust", "d5a6e75f0287dea2", "45680f4b112f5563"),
    ("sha2-128f-simple", "3511a7004d4f737a", "84a96d9349dbc202"),
    ("sha2-128f-robust", "b83e6ca5ff791d60", "d66cdb6aae18b7fe"),
    ("sha2-192f-simple", "9bf59ee598a4a2ec", "011123ba6d11c933"),
    ("sha2-192f-robust", "b7c02152ee20f788", "a3ac0d083a514d58"),
    ("sha2-256f-simple", "65454e3d32a25cb3", "815ecb224c7f710b"),
    ("sha2-256f-robust", "6267d9b18b1dd56e", "3595f5d41ca31be1"),
    ("haraka-128f-simple", "bb025977b799b098", ""),
    ("haraka-128f-robust", "cdfd31c0ec6db1d2", ""),
    ("haraka-192f-simple", "319e186523580590", ""),
    ("haraka-192f-robust", "b5db78d8cd586de3", ""),
    ("haraka-256f-simple", "4da4098cc9b1eac1", ""),
    ("haraka-256f-robust", "a473099b61e202c0", ""),
];

#[test]
fn f_and_h() {
    for (name, f, h) in TWEAKABLE {
        let hash = Parameters::named(&format!("sphincs-{name}")).unwrap().hash;
        let (seed, mut address) = (counting(hash.n as u8), counting(14));
        address.resize(32, Word::ZERO);
        let apply = |nodes: usize, address: Vec<Word>| {
            let input = counting((nodes * hash.n) as u8);
            hex(&hash.apply(&hash.key(&seed, nodes), &address, &input)[hash.n - 8..])
        };
        assert_eq!(
            apply(1, hash.in_chain(&address, 0x21.into(), 9)),
            f,
            "{name}"
        );
        if hash.family != Family::Haraka {
            let address = hash.in_tree(&address, 5, 0x0102_0304.into());
            assert_eq!(apply(2, address), h, "{name}");
        }
    }
}

/// These stand without the outside vectors. The signer shares no code with the specification.
#[test]
fn signatures_of_each_family() {
    for name in [
        "slh-dsa-sha2-192f",
        "sphincs-shake-128f-simple",
        "sphincs-haraka-128f-robust",
    ] {
        let set = Parameters::named(name).unwrap();
        let signer: ParamSet = name.parse().unwrap();
        let secret = SecretKey::from_seed(signer, &vec![7; 3 * set.hash.n]).unwrap();
        let key = known_bytes(secret.public_key().as_bytes());
        let signature = known_bytes(&secret.sign_deterministic(&[1; 32]).unwrap());
        let is_valid = |message: [u8; 32]| {
            let verdict = verify(set, &key, &known_bytes(&message), &signature);
            verdict.iter().all(|&word| word == Word::ZERO)
        };
        assert_eq!([[1; 32], [2; 32]].map(is_valid), [true, false], "{name}");
    }
}
