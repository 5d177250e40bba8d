//! Networks and their addresses.

use std::fmt;

use bech32::FromBase32;
use ckb_sdk::constants::{GENESIS_BLOCK_HASH_MAINNET, GENESIS_BLOCK_HASH_TESTNET};
use ckb_sdk::{Address, AddressPayload, NetworkType};
use ckb_types::H256;
use ckb_types::core::ScriptHashType;
use ckb_types::packed::Script;

use crate::Result;
use crate::error::{ensure, error};
use crate::text::printable;

/// A chain, known by its genesis hash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Network(pub H256);

impl Network {
    /// CKB mainnet.
    pub const MAINNET: Self = Self(GENESIS_BLOCK_HASH_MAINNET);
    /// The public testnet.
    pub const TESTNET: Self = Self(GENESIS_BLOCK_HASH_TESTNET);

    /// The full address of a lock script.
    pub fn address(&self, lock: &Script) -> Result<String> {
        let hash_type = ScriptHashType::try_from(lock.hash_type())
            .map_err(|_| error!(Input, "a lock has an invalid hash type"))?;
        let payload = AddressPayload::new_full(hash_type, lock.code_hash(), lock.args().raw_data());
        Ok(Address::new(self.address_type(), payload, true).to_string())
    }

    /// The lock script of an address in any of its formats. Refuses one for another network.
    pub fn parse_address(&self, text: &str) -> Result<Script> {
        let invalid = |cause: String| error!(Input, "not a CKB address: {}", printable(cause));
        let text = text.trim().to_ascii_lowercase();
        // ckb-sdk panics on a payload that is empty or badly padded.
        let payload = bech32::decode(&text).and_then(|(_, data, _)| Vec::from_base32(&data));
        let payload = payload.map_err(|cause| invalid(cause.to_string()))?;
        ensure!(!payload.is_empty(), Input, "not a CKB address: it is empty");
        let address: Address = text.parse().map_err(invalid)?;
        ensure!(
            address.network() == self.address_type(),
            Refused,
            "the address is for another network: it starts with {}, and those of {self} with {}",
            address.network().to_prefix(),
            self.address_type().to_prefix()
        );
        Ok((&address).into())
    }

    fn address_type(&self) -> NetworkType {
        match *self == Self::MAINNET {
            true => NetworkType::Mainnet,
            false => NetworkType::Testnet,
        }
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
