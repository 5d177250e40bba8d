//! Amounts and addresses as users type them.

use bech32::{ToBase32, Variant, u5};
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_testkit::{assert_fails, secp_lock};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

#[test]
fn amounts_are_exact() {
    for (text, shannons) in [
        ("0.00000003", 3),
        ("90216076.29597175", 9_021_607_629_597_175),
        ("184467440737.09551615", u64::MAX),
        (" 61 ", 6_100_000_000),
        ("061.50 CKB", 6_150_000_000),
        (".5", 50_000_000),
        ("5.", 500_000_000),
        ("1.0000000100", 100_000_001),
    ] {
        assert_eq!(text.parse::<Ckb>().unwrap(), Ckb(shannons), "{text}");
    }
    assert_eq!(Ckb(3).to_string(), "0.00000003 CKB");
    assert_eq!(Ckb(10_000_000_000).to_string(), "100 CKB");
}

#[test]
fn any_amount_survives_printing_and_parsing() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..5000 {
        let amount = Ckb(rng.random::<u64>() >> rng.random_range(0..64));
        assert_eq!(amount.to_string().parse::<Ckb>().unwrap(), amount);
    }
}

#[test]
fn unclear_amounts_are_refused() {
    for (text, message) in [
        ("1,000", "comma"),
        ("0.000000001", "at most 8 decimals"),
        ("184467440737.09551616", "more CKB than"),
        ("1e3", "a number such as"),
        ("-1", "a number such as"),
        ("+1", "a number such as"),
        ("1.2.3", "a number such as"),
        ("", "a number such as"),
        (".", "a number such as"),
    ] {
        assert_fails(text.parse::<Ckb>(), message);
    }
}

#[test]
fn addresses_are_read_in_every_format_and_case() {
    let lock = secp_lock(&[7; 20]);
    let full = Network::MAINNET.address(&lock).unwrap();
    let short = [&[1, 0][..], &[7; 20]].concat().to_base32();
    let short = bech32::encode("ckb", short, Variant::Bech32).unwrap();
    for text in [format!(" {full}\r\n"), full.to_uppercase(), short] {
        assert_eq!(Network::MAINNET.parse_address(&text).unwrap(), lock);
    }
    assert_fails(Network::TESTNET.parse_address(&full), "another network");
    assert_fails(
        Network::MAINNET.parse_address(&full[..full.len() - 1]),
        "not a CKB address",
    );
}

#[test]
fn no_payload_with_a_valid_checksum_panics() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let mut accepted = 0;
    for round in 0..3000 {
        let mut payload: Vec<u5> = (0..round % 90)
            .map(|_| u5::try_from_u8(rng.random_range(0..32)).unwrap())
            .collect();
        let kind = [rng.random_range(0..5u8)].to_base32();
        payload
            .iter_mut()
            .zip(kind)
            .for_each(|(slot, value)| *slot = value);
        for variant in [Variant::Bech32, Variant::Bech32m] {
            let text = bech32::encode("ckt", &payload, variant).unwrap();
            if let Ok(lock) = Network::TESTNET.parse_address(&text) {
                let again = Network::TESTNET.address(&lock).unwrap();
                assert_eq!(Network::TESTNET.parse_address(&again).unwrap(), lock);
                accepted += 1;
            }
        }
    }
    assert!(accepted > 10);
}
