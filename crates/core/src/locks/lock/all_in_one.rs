//! The all-in-one lock: k-of-n over the 12 FIPS 205 sets, in the format used on CKB mainnet.

use super::witness::WitnessArgs;
use super::{Error, Group, Hasher};
use crate::order;
use crate::sphincs::{ParamSet, PublicKey};

const RESERVED: u8 = 0x80;
const FIRST_SET_ID: u8 = 48;
const SETS_BY_ID: [&str; 12] = [
    "slh-dsa-sha2-128f",
    "slh-dsa-sha2-128s",
    "slh-dsa-sha2-192f",
    "slh-dsa-sha2-192s",
    "slh-dsa-sha2-256f",
    "slh-dsa-sha2-256s",
    "slh-dsa-shake-128f",
    "slh-dsa-shake-128s",
    "slh-dsa-shake-192f",
    "slh-dsa-shake-192s",
    "slh-dsa-shake-256f",
    "slh-dsa-shake-256s",
];

fn id_of(set: ParamSet) -> Result<u8, Error> {
    let name = set.to_string();
    let position = SETS_BY_ID.iter().position(|known| *known == name);
    Ok(FIRST_SET_ID + position.ok_or(Error::UnsupportedSet(set))? as u8)
}

fn set_of(id: u8) -> Option<ParamSet> {
    let position = id.checked_sub(FIRST_SET_ID)?;
    SETS_BY_ID.get(usize::from(position))?.parse().ok()
}

/// Who may spend: `threshold` of the keys, the first `required` of them always.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Config {
    required: usize,
    threshold: usize,
    keys: Vec<PublicKey>,
    ids: Vec<u8>,
}

/// For each key of a [`Config`] in order, its signature if it signed.
pub type Signatures<'a> = Vec<Option<&'a [u8]>>;

impl Config {
    /// A new configuration. The order of the keys is part of the address.
    ///
    /// Refuses a key that is listed twice, which the lock would count twice.
    pub fn new(required: usize, threshold: usize, keys: Vec<PublicKey>) -> Result<Self, Error> {
        let config = Self::allowing_duplicates(required, threshold, keys)?;
        for (second, key) in config.keys.iter().enumerate() {
            let same = |earlier: &PublicKey| earlier.as_bytes() == key.as_bytes();
            if let Some(first) = config.keys[..second].iter().position(same) {
                return Err(Error::DuplicateKey(first, second));
            }
        }
        Ok(config)
    }

    /// Like [`new`](Self::new), for a rehearsal or for an address that already exists.
    pub fn allowing_duplicates(
        required: usize,
        threshold: usize,
        keys: Vec<PublicKey>,
    ) -> Result<Self, Error> {
        if threshold == 0 || required > threshold || threshold > keys.len() || keys.len() > 255 {
            return Err(Error::Counts {
                required,
                threshold,
                keys: keys.len(),
            });
        }
        let ids = keys.iter().map(|key| id_of(key.set()));
        Ok(Self {
            required,
            threshold,
            ids: ids.collect::<Result<_, _>>()?,
            keys,
        })
    }

    /// Both configurations of one key: the documented header `80 01 01 01`, then the
    /// `80 00 01 01` that the Quantum Purse wallet has used. Look for funds under both.
    pub fn single_key_forms(key: &PublicKey) -> Result<[Self; 2], Error> {
        let form = |required| Self::new(required, 1, vec![key.clone()]);
        Ok([form(1)?, form(0)?])
    }

    /// Reads a witness's `lock` field as strictly as the lock does, without verifying signatures.
    pub fn from_lock_field(field: &[u8]) -> Result<(Self, Signatures<'_>), Error> {
        let mut rest = field;
        let mut take = |len: usize| rest.split_off(..len).ok_or(Error::LockField);
        let &[RESERVED, required, threshold, count] = take(4)? else {
            return Err(Error::LockField);
        };
        let mut keys = Vec::new();
        let mut signatures = Vec::new();
        for _ in 0..count {
            let flag = take(1)?[0];
            let set = set_of(flag >> 1).ok_or(Error::LockField)?;
            let key = PublicKey::from_bytes(set, take(set.public_key_len())?);
            keys.push(key.map_err(|_| Error::LockField)?);
            let signature = (flag & 1 == 1).then(|| take(set.signature_len()));
            signatures.push(signature.transpose()?);
        }
        if !rest.is_empty() {
            return Err(Error::LockField);
        }
        let config = Self::allowing_duplicates(required.into(), threshold.into(), keys)?;
        config.check(&signatures)?;
        Ok((config, signatures))
    }

    /// How many of the first keys always sign.
    pub fn required(&self) -> usize {
        self.required
    }

    /// How many keys sign.
    pub fn threshold(&self) -> usize {
        self.threshold
    }

    /// The keys, in the address's order.
    pub fn keys(&self) -> &[PublicKey] {
        &self.keys
    }

    /// The script args.
    pub fn args(&self) -> [u8; 32] {
        let unsigned = self.encode(&vec![None; self.keys.len()]);
        Hasher::new(b"ckb-sphincs+-sct").update(&unsigned).finish()
    }

    /// The witness's `lock` field, from one entry for each key of which exactly `threshold` are
    /// signatures.
    pub fn lock_field(&self, signatures: &[Option<&[u8]>]) -> Result<Vec<u8>, Error> {
        self.check(signatures)?;
        Ok(self.encode(signatures))
    }

    /// The length of the `lock` field when the keys with the longest signatures sign.
    pub fn max_lock_field_len(&self) -> usize {
        let keys = self.keys.iter().map(|key| 1 + key.as_bytes().len());
        let signatures = self.longest_signers().into_iter();
        let signatures = signatures.map(|index| self.keys[index].set().signature_len());
        4 + keys.sum::<usize>() + signatures.sum::<usize>()
    }

    /// The indices of the `threshold` signers that make the longest witness, required ones first.
    pub fn longest_signers(&self) -> Vec<usize> {
        let optional = self.keys[self.required..].iter();
        let lengths = Vec::from_iter(optional.map(|key| key.set().signature_len()));
        let longest = order::longest_first(&lengths).into_iter();
        let signers = (0..self.required).chain(longest.map(|index| self.required + index));
        signers.take(self.threshold).collect()
    }

    fn check(&self, signatures: &[Option<&[u8]>]) -> Result<(), Error> {
        let has_length = |(key, signature): (&PublicKey, &Option<&[u8]>)| {
            signature.is_none_or(|bytes| bytes.len() == key.set().signature_len())
        };
        let fits = signatures.len() == self.keys.len()
            && signatures.iter().flatten().count() == self.threshold
            && signatures[..self.required].iter().all(Option::is_some)
            && self.keys.iter().zip(signatures).all(has_length);
        fits.then_some(()).ok_or(Error::Signatures)
    }

    fn encode(&self, signatures: &[Option<&[u8]>]) -> Vec<u8> {
        let counts = [self.required, self.threshold, self.keys.len()];
        let mut bytes = vec![RESERVED];
        bytes.extend(counts.map(|count| count as u8));
        for ((key, id), signature) in self.keys.iter().zip(&self.ids).zip(signatures) {
            bytes.push(id << 1 | u8::from(signature.is_some()));
            bytes.extend(key.as_bytes());
            bytes.extend(signature.unwrap_or_default());
        }
        bytes
    }
}

/// The cell that an input spends.
#[derive(Clone, Copy, Debug)]
pub struct InputCell<'a> {
    /// Its `CellOutput`, serialised with molecule.
    pub output: &'a [u8],
    /// Its data.
    pub data: &'a [u8],
}

/// The message to sign (`CKB_TX_MESSAGE_ALL`). `cells` are those of all the transaction's inputs.
///
/// The group's first witness must be a `WitnessArgs`. Its `lock` field does not matter, so
/// co-signers need not know who else signs.
pub fn message(group: &Group, cells: &[InputCell]) -> Result<[u8; 32], Error> {
    if cells.len() != group.input_count {
        return Err(Error::InputCells);
    }
    let first = WitnessArgs::parse(group.first_witness()?)?;
    let with_length = |hasher: &mut Hasher, bytes: &[u8]| {
        let len = bytes.len() as u32;
        hasher.update(&len.to_le_bytes()).update(bytes);
    };

    let mut hasher = Hasher::new(b"ckb-sphincs+-msg");
    hasher.update(group.tx_hash);
    for cell in cells {
        with_length(hasher.update(cell.output), cell.data);
    }
    with_length(&mut hasher, first.input_type);
    with_length(&mut hasher, first.output_type);
    for witness in group.other_witnesses() {
        with_length(&mut hasher, witness);
    }
    Ok(hasher.finish())
}
