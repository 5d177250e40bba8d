//! Networks and their addresses (CKB RFC 21).

use std::fmt;

use bech32::{FromBase32, ToBase32, Variant};
use ckb_types::core::ScriptHashType;
use ckb_types::packed::Script;
use ckb_types::prelude::*;
use ckb_types::{H256, h256};

use crate::system::{Family, lock_of, script};
use crate::text::printable;
use crate::{Result, checksummed, ensure, error};

// An address's first byte names its format. All but the first are deprecated, and only read.
const FULL: u8 = 0;
const SHORT: u8 = 1;
const OLD_FULL_BY_DATA: u8 = 2;
const OLD_FULL_BY_TYPE: u8 = 4;
/// The locks that a short address names by their index.
const SHORT_LOCKS: [Family; 3] = [Family::Default, Family::Multisig, Family::AnyoneCanPay];

/// A chain, known by its genesis hash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Network(pub H256);

impl Network {
    /// CKB mainnet.
    pub const MAINNET: Self = Self(h256!(
        "0x92b197aa1fba0f63633922c61c92375c9c074a93e85963554f5499fe1450d0e5"
    ));
    /// The public testnet.
    pub const TESTNET: Self = Self(h256!(
        "0x10639e0895502b5688a6be8cf69460d76541bfa4821629d86d62ba0aae3f9606"
    ));

    /// The full address of a lock script.
    pub fn address(&self, lock: &Script) -> Result<String> {
        let hash_type = ScriptHashType::try_from(lock.hash_type())
            .map_err(|_| error!(Input, "a lock has an invalid hash type"))?;
        let code_hash = lock.code_hash();
        let args = lock.args().raw_data();
        let payload = [&[FULL], code_hash.as_slice(), &[hash_type as u8], &args].concat();
        Ok(checksummed::encode(
            self.prefix(),
            &payload.to_base32(),
            Variant::Bech32m,
        ))
    }

    /// The lock script of an address in any of its formats. Refuses one for another network.
    pub fn parse_address(&self, text: &str) -> Result<Script> {
        let invalid =
            |cause: &dyn fmt::Display| error!(Input, "not a CKB address: {}", printable(cause));
        let text = text.trim().to_ascii_lowercase();
        let decoded = checksummed::decode(&text);
        let (prefix, data, variant) = decoded.map_err(|cause| invalid(&cause))?;
        let payload = Vec::from_base32(&data).map_err(|cause| invalid(&cause))?;
        let mut networks = [Self::MAINNET, Self::TESTNET].into_iter();
        let network = networks.find(|network| network.prefix() == prefix);
        let network = network.ok_or_else(|| invalid(&"it starts with neither ckb1 nor ckt1"))?;
        let lock = network.decode(&payload, variant);
        let lock = lock.map_err(|cause| invalid(&cause))?;
        ensure!(
            prefix == self.prefix(),
            Refused,
            "the address is for another network: it starts with {prefix}, and those of {self} \
             with {}",
            self.prefix()
        );
        Ok(lock)
    }

    fn decode(&self, payload: &[u8], variant: Variant) -> std::result::Result<Script, &str> {
        let (&format, body) = payload.split_first().ok_or("it is empty")?;
        if (format == FULL) != (variant == Variant::Bech32m) {
            return Err("its checksum is not of the kind that its format has");
        }
        if let (SHORT, [index, args @ ..]) = (format, body) {
            let family = SHORT_LOCKS.get(usize::from(*index));
            let lock = family.and_then(|family| lock_of(*family, self, args));
            let lock = lock.filter(|_| args.len() == 20);
            return lock.ok_or("it is a short address of an unknown lock or length");
        }
        let (code_hash, rest) = body.split_first_chunk().ok_or("it is too short")?;
        let (hash_type, args) = match (format, rest) {
            (FULL, [hash_type, args @ ..]) => (
                ScriptHashType::try_from(*hash_type).or(Err("its hash type is invalid"))?,
                args,
            ),
            (FULL, []) => return Err("it is too short"),
            (OLD_FULL_BY_DATA, args) => (ScriptHashType::Data, args),
            (OLD_FULL_BY_TYPE, args) => (ScriptHashType::Type, args),
            _ => return Err("its format is unknown"),
        };
        Ok(script(&H256(*code_hash), hash_type, args))
    }

    /// Dev chains share testnet's.
    fn prefix(&self) -> &'static str {
        if *self == Self::MAINNET { "ckb" } else { "ckt" }
    }
}

impl From<&Network> for Network {
    fn from(network: &Network) -> Self {
        network.clone()
    }
}

impl fmt::Display for Network {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if *self == Self::MAINNET {
            formatter.write_str("mainnet")
        } else if *self == Self::TESTNET {
            formatter.write_str("testnet")
        } else {
            write!(formatter, "chain 0x{}", hex::encode(&self.0.0[..4]))
        }
    }
}
