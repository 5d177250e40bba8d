//! What a lock must say to any transaction: molecule's own parser, and the Rust verifier.

use std::fmt;

use ckb_sphincs_signer::{ParamSet, PublicKey};
use ckb_testtool::ckb_types::packed::WitnessArgs;
use ckb_testtool::ckb_types::prelude::*;

use crate::exit;
use crate::message::{blake2b, sighash_all, tx_message_all};
use crate::multisig::set_of;
use crate::transaction::Spend;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lock {
    SingleKey(ParamSet),
    AllInOne,
}

impl Lock {
    pub fn all() -> impl Iterator<Item = Self> {
        ParamSet::all().map(Self::SingleKey).chain([Self::AllInOne])
    }
}

/// Its folder in a build.
impl fmt::Display for Lock {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::SingleKey(set) => set.fmt(formatter),
            Self::AllInOne => formatter.write_str("all-in-one"),
        }
    }
}

/// A signature on which a spend depends.
pub struct Claim {
    pub key: PublicKey,
    pub message: [u8; 32],
    pub signature: Vec<u8>,
}

type Signers<'a> = Vec<(PublicKey, &'a [u8])>;

fn require(condition: bool, code: i8) -> Result<(), i8> {
    if condition { Ok(()) } else { Err(code) }
}

fn take<'a>(field: &mut &'a [u8], size: usize) -> Result<&'a [u8], i8> {
    field.split_off(..size).ok_or(exit::FIELD_SIZE)
}

fn take_key(field: &mut &[u8], set: ParamSet) -> Result<PublicKey, i8> {
    let bytes = take(field, set.public_key_len())?;
    Ok(PublicKey::from_bytes(set, bytes).expect("a key of the right size"))
}

fn single_signer<'a>(set: ParamSet, mut field: &'a [u8], args: &[u8]) -> Result<Signers<'a>, i8> {
    let key = take_key(&mut field, set)?;
    require(field.len() == set.signature_len(), exit::FIELD_SIZE)?;
    let hash = blake2b(b"ckb-default-hash", key.as_bytes());
    require(hash == args, exit::KEY_MISMATCH)?;
    Ok(vec![(key, field)])
}

fn multisig_signers<'a>(mut field: &'a [u8], args: &[u8]) -> Result<Signers<'a>, i8> {
    let header = take(&mut field, 4)?;
    let [mark, required, threshold, count] = [0, 1, 2, 3].map(|i| usize::from(header[i]));
    let sound = mark == 0x80 && (required.max(1)..=count).contains(&threshold);
    require(sound, exit::HEADER)?;

    let mut configuration = header.to_vec();
    let mut signers = Signers::new();
    let mut lacks_required = false;
    for index in 0..count {
        let flags = take(&mut field, 1)?[0];
        let set = set_of(flags / 2).ok_or(exit::UNKNOWN_SET)?;
        let key = take_key(&mut field, set)?;
        configuration.push(flags / 2 * 2);
        configuration.extend(key.as_bytes());
        if flags % 2 == 1 {
            signers.push((key, take(&mut field, set.signature_len())?));
        } else {
            lacks_required |= index < required;
        }
    }
    require(field.is_empty(), exit::FIELD_SIZE)?;
    let hash = blake2b(b"ckb-sphincs+-sct", &configuration);
    require(hash == args, exit::KEY_MISMATCH)?;
    require(!lacks_required, exit::REQUIRED_KEY)?;
    require(signers.len() == threshold, exit::SIGNATURE_COUNT)?;
    Ok(signers)
}

/// Every check but that of the signatures, for the group whose first input is `first`.
pub fn claims(lock: Lock, spend: &Spend, first: usize) -> Result<Vec<Claim>, i8> {
    let args = spend.0.mock_info.inputs[first].output.lock().args();
    let args = args.raw_data();
    require(args.len() == 32, exit::ARGS_SIZE)?;
    let witnesses = spend.witnesses();
    let witness = witnesses.get(first).ok_or(exit::WITNESS_MISSING)?;
    let witness = WitnessArgs::from_slice(witness).map_err(|_| exit::WITNESS_MALFORMED)?;
    let field = witness.lock().to_opt().ok_or(exit::FIELD_MISSING)?;
    let field = field.raw_data();

    let (signers, message) = match lock {
        Lock::SingleKey(set) => (
            single_signer(set, &field, &args)?,
            sighash_all(spend, first),
        ),
        Lock::AllInOne => (
            multisig_signers(&field, &args)?,
            tx_message_all(spend, first),
        ),
    };
    let claim = |(key, signature): (PublicKey, &[u8])| Claim {
        key,
        message,
        signature: signature.to_vec(),
    };
    Ok(signers.into_iter().map(claim).collect())
}

pub fn exit_code(lock: Lock, spend: &Spend, first: usize) -> i8 {
    let holds = |claim: &Claim| claim.key.verify(&claim.message, &claim.signature).is_ok();
    match claims(lock, spend, first) {
        Ok(claims) if claims.iter().all(holds) => 0,
        Ok(_) => exit::SIGNATURE,
        Err(code) => code,
    }
}
