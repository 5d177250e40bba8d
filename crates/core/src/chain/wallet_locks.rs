//! The locks of other wallets, which are only ever paid: JoyID, Omnilock, PW-lock and Nostr.

use ckb_types::{H256, h256};

use crate::address::Network;
use crate::since::Since;
use crate::{Result, ensure};

/// An Omnilock's args start with a byte for the kind of key, 20 for its hash, and one of flags.
const OMNILOCK_START: usize = 22;
/// The bytes that follow for each flag, from the lowest bit: an administrator, anyone-can-pay, a
/// time lock, and a token's supply.
const OMNILOCK_FIELDS: [usize; 4] = [32, 2, 8, 32];
const OMNILOCK_TIME_LOCK: usize = 2;

/// Each is named by its type hash.
#[derive(Clone, Copy)]
pub(crate) enum WalletLock {
    JoyId,
    Omnilock,
    Pw,
    Nostr,
}

/// The code hashes on mainnet and on testnet.
const CODE_HASHES: [(WalletLock, [H256; 2]); 4] = [
    (
        WalletLock::JoyId,
        [
            h256!("0xd00c84f0ec8fd441c38bc3f87a371f547190f2fcff88e642bc5bf54b9e318323"),
            h256!("0xd23761b364210735c19c60561d213fb3beae2fd6172743719eff6920e020baac"),
        ],
    ),
    (
        WalletLock::Omnilock,
        [
            h256!("0x9b819793a64463aed77c615d6cb226eea5487ccfc0783043a587254cda2b6f26"),
            h256!("0xf329effd1c475a2978453c8600e1eaf0bc2087ee093c3ee64cc96ec6847752cb"),
        ],
    ),
    (
        WalletLock::Pw,
        [
            h256!("0xbf43c3602455798c1a61a596e0d95278864c552fafe231c063b3fabf97a8febc"),
            h256!("0x58c5f491aba6d61678b7cf7edf4910b1f5e00ec0cde2f42e0abb4fd9aff25a63"),
        ],
    ),
    (
        WalletLock::Nostr,
        [
            h256!("0x641a89ad2f77721b803cd50d01351c1f308444072d5fa20088567196c0574c68"),
            h256!("0x6ae5ee0cb887b2df5a9a18137315b9bdc55be8d52637b2de0624092d5f0c91d5"),
        ],
    ),
];

impl WalletLock {
    /// The lock with this code hash, and the chain that has it.
    pub fn find(code_hash: &H256) -> Option<(Self, Network)> {
        CODE_HASHES.iter().find_map(|(lock, hashes)| {
            let mut networks = hashes.iter().zip([Network::MAINNET, Network::TESTNET]);
            Some((*lock, networks.find(|it| it.0 == code_hash)?.1))
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::JoyId => "JoyID lock",
            Self::Omnilock => "Omnilock",
            Self::Pw => "PW-lock",
            Self::Nostr => "Nostr lock",
        }
    }

    /// The length that args which start like these must have.
    pub fn args_len(self, args: &[u8]) -> usize {
        match self {
            Self::JoyId => 22,
            Self::Omnilock => omnilock_offset(args, OMNILOCK_FIELDS.len()),
            Self::Pw => 20,
            Self::Nostr => 21,
        }
    }

    /// Whether args of the right length are known to name a key. The code of an Omnilock can be
    /// upgraded, so a kind of key or a flag that is not known here may still be good.
    pub fn is_understood(self, args: &[u8]) -> Result<bool> {
        match self {
            Self::Omnilock => {
                let is_known_key = matches!(args[0], 0..=6 | 0x12 | 0xfc..=0xfe);
                Ok(is_known_key && omnilock_flags(args) >> OMNILOCK_FIELDS.len() == 0)
            }
            Self::Nostr => {
                ensure!(
                    args[0] == 0,
                    Refused,
                    "it is a Nostr lock that asks for a proof of work, and obeys no key"
                );
                Ok(true)
            }
            Self::JoyId | Self::Pw => Ok(true),
        }
    }

    /// The time lock in args of the right length.
    pub fn since(self, args: &[u8]) -> Option<Since> {
        let has_one = matches!(self, Self::Omnilock) && has_flag(args, OMNILOCK_TIME_LOCK);
        let field = args.get(omnilock_offset(args, OMNILOCK_TIME_LOCK)..);
        let bytes = field.filter(|_| has_one)?.first_chunk()?;
        Some(Since(u64::from_le_bytes(*bytes)))
    }
}

fn omnilock_flags(args: &[u8]) -> u8 {
    args.get(OMNILOCK_START - 1).copied().unwrap_or(0)
}

fn has_flag(args: &[u8], bit: usize) -> bool {
    omnilock_flags(args) >> bit & 1 == 1
}

/// Where the field of the flag in this bit starts.
fn omnilock_offset(args: &[u8], bit: usize) -> usize {
    let earlier = (0..bit).filter(|it| has_flag(args, *it));
    OMNILOCK_START + earlier.map(|it| OMNILOCK_FIELDS[it]).sum::<usize>()
}
