//! Proofs that the holder of an address has signed a message.
//!
//! A key signs these 96 bytes, where H is CKB's BLAKE2b-256:
//!
//! ```text
//! "ckb-sphincs signed message v1", padded with zeros to 32 bytes ‖ owner ‖ H(message)
//! ```
//!
//! `owner` is H(public key) for one key, and the lock's args for a multisig. Both locks verify
//! signatures of exactly 32 bytes, and SPHINCS+ hashes the whole of what it signs. So no proof is
//! the signature of a transaction, whoever chose the message, and no such signature is a proof.

use serde::{Deserialize, Serialize};

use crate::address::Network;
use crate::deployment::LockKind;
use crate::format::Format;
use crate::lock::all_in_one::Config;
use crate::lock::delegate::lock_hash;
use crate::lock::single;
use crate::owner::Owner;
use crate::registry::{Delegated, Recognised, Registry};
use crate::sphincs::{PublicKey, SecretKey};
use crate::system::data_hash;
use crate::text::{Hex, bare, counted};
use crate::{Cause, Error, ErrorKind, Result, ensure, error, public_key};
use ckb_types::H256;

/// The most bytes in a message.
pub const MAX_MESSAGE_LEN: usize = 64 << 20;
/// The most bytes in the text of a proof: 255 of the longest signatures fit.
pub const MAX_PROOF_LEN: usize = 32 << 20;

const DOMAIN: &[u8; 32] = b"ckb-sphincs signed message v1\0\0\0";

/// The signatures of one message by one key, or by some keys of a multisig.
#[derive(Clone, Debug)]
pub struct Proof {
    /// One key stands here in its first form, and for all of them.
    owner: Owner,
    message_hash: H256,
    /// One entry for each of the owner's keys. None is verified yet.
    signatures: Vec<Option<Vec<u8>>>,
}

/// Who has signed for an address.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signed {
    /// The keys behind the address.
    pub owner: Owner,
    /// Those that have signed.
    pub signers: Vec<PublicKey>,
    /// Whether the address is under a released lock, or Nervos's. Under other code, the keys in
    /// the args need not be what opens it.
    pub is_known_lock: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    message_hash: H256,
    required: usize,
    threshold: usize,
    keys: Vec<String>,
    signatures: Vec<Option<Hex>>,
}

impl Format for Stored {
    const NAME: &'static str = "ckb-sphincs-message-proof";
}

impl Proof {
    /// Signs for every address of `key` alone, or as one of the keys of `multisig`.
    pub fn sign(key: &SecretKey, message: &[u8], multisig: Option<&Config>) -> Result<Self> {
        let owner = match multisig {
            Some(config) if config.keys().len() > 1 => Owner::AllInOne(config.clone()),
            Some(config) => Owner::Single(config.keys()[0].clone()),
            None => Owner::Single(key.public_key().clone()),
        };
        let slot = owner.keys().iter().position(|it| it == key.public_key());
        let slot = slot.ok_or_else(|| error!(Input, "this key is not one of the signers"))?;
        let mut proof = Self {
            signatures: vec![None; owner.keys().len()],
            message_hash: hash_of(message)?,
            owner,
        };
        proof.signatures[slot] = Some(key.sign(&proof.signed_bytes())?);
        Ok(proof)
    }

    /// Adds the signatures of another signer's proof.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        ensure!(
            (&self.owner, &self.message_hash) == (&other.owner, &other.message_hash),
            Verification,
            "the proofs are not all for one message and one key or multisig"
        );
        for (own, theirs) in self.signatures.iter_mut().zip(other.signatures) {
            *own = own.take().or(theirs);
        }
        Ok(())
    }

    /// Reads the proofs of several signers as one.
    pub fn parse_all(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let read = |text: &str| Self::parse(text).map_err(|cause| cause.about("the proof"));
        let mut proofs = texts.into_iter().map(|text| read(text.as_ref()));
        let mut all = (proofs.next()).ok_or_else(|| error!(Input, "there is no proof"))??;
        proofs.try_for_each(|proof| all.merge(proof?))?;
        Ok(all)
    }

    /// Succeeds only if keys that can spend from `address` have signed `message`. An address under
    /// code that is neither released nor Nervos's is refused, unless `allow_unknown_lock`.
    pub fn verify(
        &self,
        address: &str,
        message: &[u8],
        allow_unknown_lock: bool,
    ) -> Result<Signed> {
        let (owner, is_known_lock) = self.owner_of(address, allow_unknown_lock)?;
        self.check_message(message)?;
        let signed = self.signed_bytes();
        let mut signers = Vec::new();
        for (slot, (key, signature)) in owner.keys().iter().zip(&self.signatures).enumerate() {
            let Some(signature) = signature else { continue };
            ensure!(
                key.verify(&signed, signature).is_ok(),
                Verification,
                "the signature of key {} is not valid for this message",
                slot + 1
            );
            signers.push(key.clone());
        }
        let (required, threshold) = self.counts();
        ensure!(
            signers.len() >= threshold,
            Verification,
            "the proof has {} of the {} that the address needs",
            signers.len(),
            counted(threshold, "signature")
        );
        let absent = self.signatures[..required].iter().position(Option::is_none);
        absent.map_or(Ok(()), |slot| {
            let number = slot + 1;
            Err(error!(
                Verification,
                "key {number} is required and has not signed"
            ))
        })?;
        Ok(Signed {
            owner,
            signers,
            is_known_lock,
        })
    }

    /// The proof as text.
    pub fn to_text(&self) -> String {
        let (required, threshold) = self.counts();
        let signatures = self.signatures.iter();
        let stored = Stored {
            message_hash: self.message_hash.clone(),
            required,
            threshold,
            keys: self.owner.keys().iter().map(public_key::encode).collect(),
            signatures: signatures.map(|it| it.as_ref().map(Hex::new)).collect(),
        };
        stored.to_text().to_string()
    }

    /// Reads a proof, also from among other lines, as in a letter. Nothing is verified yet.
    pub fn parse(text: &str) -> Result<Self> {
        ensure!(text.len() <= MAX_PROOF_LEN, File, "is over 32 MiB");
        let json = text.find('{').zip(text.rfind('}'));
        let json = json.and_then(|(start, end)| text.get(start..=end));
        let json = json.ok_or_else(|| Error::caused_by(ErrorKind::File, Cause::NotAProof))?;
        let stored = Stored::from_text(json)?;
        let keys = stored.keys.iter().map(|key| public_key::parse(key));
        let keys = keys.collect::<Result<Vec<_>>>()?;
        ensure!(
            keys.len() == stored.signatures.len(),
            File,
            "was edited: it has not one entry in `signatures` for each key"
        );
        let owner = match (&keys[..], stored.required, stored.threshold) {
            ([key], 1, 1) => Owner::Single(key.clone()),
            ([_], ..) => return Err(error!(File, "was edited: one key is 1 of 1")),
            (_, required, threshold) => Owner::AllInOne(Config::new(required, threshold, keys)?),
        };
        let signatures = stored.signatures.into_iter();
        Ok(Self {
            owner,
            message_hash: stored.message_hash,
            signatures: signatures.map(|it| it.map(|hex| hex.0.to_vec())).collect(),
        })
    }

    fn counts(&self) -> (usize, usize) {
        match &self.owner {
            Owner::AllInOne(config) => (config.required(), config.threshold()),
            _ => (1, 1),
        }
    }

    fn signed_bytes(&self) -> Vec<u8> {
        let owner = match &self.owner {
            Owner::AllInOne(config) => config.args(),
            owner => single::args(&owner.keys()[0]),
        };
        [&DOMAIN[..], &owner, self.message_hash.as_bytes()].concat()
    }

    /// The form of the proof's keys that `address` has, and whether its code is known.
    fn owner_of(&self, address: &str, allow_unknown_lock: bool) -> Result<(Owner, bool)> {
        let address = bare(address);
        let is_mainnet = address.to_ascii_lowercase().starts_with("ckb1");
        let network = if is_mainnet {
            Network::MAINNET
        } else {
            Network::TESTNET
        };
        let lock = network.parse_address(address)?;
        let registry = Registry::new(network, Vec::new());
        let forms = match self.owner.keys() {
            [key] => Owner::forms_of(key),
            _ => vec![self.owner.clone()],
        };
        let recognised = registry.recognise(&lock);
        let kind = match recognised.map_err(|cause| cause.about("the address is refused"))? {
            Recognised::Deployed(code) | Recognised::Unrecorded(code) => Some(code.kind()),
            Recognised::System(name, _) => {
                return Err(error!(Verification, "the address is under the {name}"));
            }
            Recognised::Delegate(Delegated { args, .. }) => {
                let mut owners = forms.into_iter();
                let owner = owners.find(|it| has_lock_hash(it, &args.owner, &registry));
                let refusal = || error!(Verification, "the proof is not of the address's owner");
                return Ok((owner.ok_or_else(refusal)?, true));
            }
            Recognised::Unknown => None,
        };
        ensure!(
            kind.is_some() || allow_unknown_lock,
            Refused,
            "the address is under code that is neither released nor Nervos's, so nothing shows \
             that these keys open it: allow an unknown lock to check only its args"
        );
        // The single-key lock's args do not name the set: only its code does.
        let fits = |it: &Owner| it.owns(&lock) && (kind.is_none() || LockKind::of(it) == kind);
        let owner = forms.into_iter().find(fits);
        let owner =
            owner.ok_or_else(|| error!(Verification, "the proof is for another address"))?;
        Ok((owner, kind.is_some()))
    }

    /// Line endings are the usual reason why two people hold different bytes.
    fn check_message(&self, message: &[u8]) -> Result<()> {
        if hash_of(message)? == self.message_hash {
            return Ok(());
        }
        let unix = String::from_utf8_lossy(message).replace("\r\n", "\n");
        let bare = unix.trim_start_matches('\u{feff}').trim_end_matches('\n');
        let spellings = [bare.to_owned(), format!("{bare}\n")];
        let mut spellings = (spellings.into_iter()).flat_map(|it| [it.replace('\n', "\r\n"), it]);
        let hint = if spellings.any(|it| data_hash(it.as_bytes()) == self.message_hash) {
            ", which differs from this one only in line endings or a byte order mark"
        } else {
            ""
        };
        Err(error!(
            Verification,
            "the proof is for another message{hint}"
        ))
    }
}

fn hash_of(message: &[u8]) -> Result<H256> {
    let fits = message.len() <= MAX_MESSAGE_LEN;
    ensure!(fits, Input, "a message has at most 64 MiB");
    Ok(data_hash(message))
}

/// Whether `owner` has an address with this hash under any known code.
fn has_lock_hash(owner: &Owner, hash: &[u8; 32], registry: &Registry) -> bool {
    let known = registry.deployments().iter().chain(registry.unrecorded());
    let fitting = known.filter(|code| LockKind::of(owner) == Some(code.kind()));
    let mut forms = fitting.flat_map(|code| code.forms());
    forms.any(|code| lock_hash(&code.lock(owner)) == *hash)
}
