//! Every parser of a typed value or of witness bytes, on the same input. What one accepts must
//! agree with a second way to read it, or survive being written and read again.

#![no_main]

mod common;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::delay::Delay;
use ckb_sphincs_core::lock::all_in_one::{self, Config};
use ckb_sphincs_core::lock::{Group, single};
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_core::text;
use ckb_sphincs_wallet::Period;
use ckb_sphincs_wallet::secp::SecpKey;
use ckb_types::packed::WitnessArgs;
use ckb_types::prelude::*;
use common::accepted;

/// Digit by digit, with room to spare.
fn shannons(typed: &str) -> Option<u64> {
    let typed = text::bare(typed).to_ascii_lowercase();
    if let Some((number, "" | "s")) = typed.split_once("shannon") {
        return number.trim().parse().ok();
    }
    let number = typed.strip_suffix("ckb").unwrap_or(&typed).trim_end();
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let decimals = fraction.chars().chain(std::iter::repeat('0')).take(8);
    let exact = fraction.chars().skip(8).all(|digit| digit == '0');
    let mut digits = whole.chars().chain(decimals);
    let value = digits.try_fold(0u64, |value, digit| {
        value
            .checked_mul(10)?
            .checked_add(digit.to_digit(10)?.into())
    });
    value.filter(|_| exact && whole.len() + fraction.len() > 0)
}

fn public_values(typed: &str) {
    let amount = accepted(typed.parse::<Ckb>());
    assert_eq!(amount, shannons(typed).map(Ckb));
    if let Some(amount) = amount {
        assert_eq!(amount.to_string().parse::<Ckb>().unwrap(), amount);
    }
    if let Some(bytes) = accepted(text::parse_hex(typed)) {
        let compact = text::bare(typed).to_lowercase();
        let compact = compact.replace(char::is_whitespace, "");
        assert_eq!(compact.trim_start_matches("0x"), &text::to_hex(bytes)[2..]);
    }
    if let Some(set) = accepted(typed.parse::<ParamSet>()) {
        assert_eq!(set.to_string().parse::<ParamSet>().unwrap(), set);
    }
    if let Some(key) = accepted(text::parse_public_key(typed)) {
        assert!(text::parse_public_key(&text::key_to_text(&key)).unwrap() == key);
    }
    if let Some(cell) = accepted(text::parse_out_point(typed)) {
        let written = text::out_point_to_text(&cell);
        assert_eq!(text::parse_out_point(&written).unwrap(), cell);
    }
    if let Some(delay) = accepted(typed.parse::<Delay>()) {
        assert_eq!(delay.to_string().parse::<Delay>().unwrap(), delay);
    }
    accepted(typed.parse::<Period>());
    accepted(Err::<(), _>(text::printable(typed)));
}

fn address(typed: &str) {
    let networks = [Network::MAINNET, Network::TESTNET];
    let locks = networks
        .each_ref()
        .map(|it| accepted(it.parse_address(typed)));
    assert!(locks.iter().any(Option::is_none));
    for (network, lock) in networks.iter().zip(locks) {
        if let Some(lock) = lock {
            let written = network.address(&lock).unwrap();
            assert_eq!(network.parse_address(&written).unwrap(), lock);
        }
    }
}

/// The fuzzer cannot make a checksum, so its bytes become the payload of each kind of address.
fn address_payload(payload: &[u8]) {
    use bech32::{ToBase32, Variant};
    for variant in [Variant::Bech32, Variant::Bech32m] {
        address(&bech32::encode("ckt", payload.to_base32(), variant).unwrap());
    }
}

fn secrets(typed: &str) {
    let (phrase, key) = (Phrase::parse(typed), SecpKey::parse(typed));
    for error in [phrase.as_ref().err(), key.as_ref().err()]
        .into_iter()
        .flatten()
    {
        let message = error.to_string();
        let mut runs = message.as_bytes().windows(12);
        assert!(
            !runs.any(|run| run.iter().all(u8::is_ascii_alphanumeric)),
            "{message}"
        );
    }
    accepted(key);
    if let Some(phrase) = accepted(phrase) {
        // Each word was typed, in order, at least in part. JSON's escapes can hide letters.
        let lower = typed.to_lowercase();
        let starts = lower.split(|it: char| !it.is_alphabetic());
        let mut starts = starts.filter(|start| !start.is_empty());
        let is_typed = |word: &str| starts.any(|start| word.starts_with(start));
        assert!(typed.contains('\\') || phrase.words().split(' ').all(is_typed));
    }
}

fn witness(bytes: &[u8]) {
    let group = Group {
        tx_hash: &[0; 32],
        witnesses: &[bytes],
        input_count: 0,
        inputs: &[0],
    };
    let table = WitnessArgs::from_slice(bytes).ok();
    assert_eq!(all_in_one::message(&group, &[]).is_ok(), table.is_some());
    let has_lock = table.is_some_and(|table| table.lock().is_some());
    assert_eq!(single::message(&group).is_ok(), has_lock);

    if let Some((config, signatures)) = accepted(Config::from_lock_field(bytes)) {
        assert_eq!(config.lock_field(&signatures).unwrap(), bytes);
        assert!(bytes.len() <= config.max_lock_field_len());
    }
}

fn fuzz(bytes: &[u8]) {
    witness(bytes);
    if bytes.len() < 200 {
        address_payload(bytes);
    }
    if let Ok(typed) = str::from_utf8(bytes) {
        public_values(typed);
        address(typed);
        secrets(typed);
    }
}
