//! The attempts at one payment, and the note that holds those of a payment with no id.

use ckb_sphincs_core::format::Format;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::text::{Hex, out_point_to_text, parse_out_point};
use ckb_sphincs_core::{Result, ensure};
use ckb_types::H256;
use ckb_types::packed::{Byte32, OutPoint};
use ckb_types::prelude::*;
use serde::{Deserialize, Serialize};

/// The attempts at one payment that may have been sent.
#[derive(Clone)]
pub(super) struct Entry {
    pub anchor: OutPoint,
    pub attempts: Vec<Byte32>,
    /// The first release wrote no checksum, so damage to its records need not show.
    pub is_sealed: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    anchor: String,
    attempts: Vec<H256>,
    #[serde(skip_serializing_if = "Option::is_none")]
    checksum: Option<Hex>,
}

impl Format for Stored {
    const NAME: &'static str = "ckb-sphincs-pending";
}

impl Entry {
    pub fn parse(text: &str, name: &str) -> Result<Self> {
        let stored = Stored::from_text(text)?;
        let entry = Self {
            anchor: parse_out_point(&stored.anchor)?,
            attempts: stored.attempts.iter().map(Into::into).collect(),
            is_sealed: stored.checksum.is_some(),
        };
        let is_intact = stored.checksum.is_none_or(|it| it == entry.checksum(name));
        ensure!(is_intact, File, "is damaged: its checksum does not match");
        ensure!(
            !entry.attempts.is_empty(),
            File,
            "is damaged: it has no attempt"
        );
        Ok(entry)
    }

    pub fn to_text(&self, name: &str) -> String {
        let stored = Stored {
            anchor: out_point_to_text(&self.anchor),
            attempts: self.attempts.iter().map(H256::from).collect(),
            checksum: self.is_sealed.then(|| self.checksum(name)),
        };
        stored.to_text().to_string()
    }

    fn checksum(&self, name: &str) -> Hex {
        let mut covered = [name.as_bytes(), self.anchor.as_slice()].concat();
        covered.extend(self.attempts.iter().flat_map(Entity::as_slice));
        Hex::new(&data_hash(&covered).0[..8])
    }
}
