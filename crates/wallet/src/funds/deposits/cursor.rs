//! How far a list's deposits have been read.

use std::fmt;
use std::str::FromStr;

use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::text::{bare, parse_hex_array};
use ckb_sphincs_core::{Error, Result, ensure, error};
use ckb_types::H256;
use ckb_types::packed::Byte32;

/// The last block whose deposits have been given. `Display` gives the text to store.
///
/// It holds only for one chain and one owner. So a mistyped cursor is not taken for an undone
/// block, and a list that was swapped for a thief's credits nobody.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cursor {
    block: u64,
    hash: H256,
    seal: [u8; 16],
}

impl Cursor {
    /// `scope` names the chain and the owner.
    pub(super) fn new(scope: &[u8], block: u64, hash: &Byte32) -> Self {
        let hash = H256::from(hash);
        let sealed = data_hash(&[scope, &block.to_le_bytes(), hash.as_bytes()].concat());
        let seal = *sealed.0.first_chunk().expect("a hash is longer");
        Self { block, hash, seal }
    }

    /// The number of its block.
    pub fn block(&self) -> u64 {
        self.block
    }

    pub(super) fn hash(&self) -> Byte32 {
        (&self.hash).into()
    }

    pub(super) fn check(&self, scope: &[u8]) -> Result<()> {
        ensure!(
            *self == Self::new(scope, self.block, &self.hash()),
            Refused,
            "the cursor is not for this list: it is mistyped, or it is of another chain or owner, \
             or the list was replaced"
        );
        Ok(())
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let seal = u128::from_be_bytes(self.seal);
        write!(out, "{}-{:x}-{seal:032x}", self.block, self.hash)
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let read = || {
            let (block, rest) = bare(text).split_once('-')?;
            let (hash, seal) = rest.split_once('-')?;
            Some(Self {
                block: block.parse().ok()?,
                hash: H256(parse_hex_array(hash).ok()?),
                seal: parse_hex_array(seal).ok()?,
            })
        };
        read().ok_or_else(|| {
            error!(
                Input,
                "this is not a cursor: give the whole of the one that the last run gave"
            )
        })
    }
}
