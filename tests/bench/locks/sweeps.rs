//! Gathering deposit addresses in one transaction, under the delegate lock and under secp256k1.

use ckb_resource::Resource;
use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::artifacts::TUNED;
use ckb_sphincs_tests::delegate::sweep;
use ckb_sphincs_tests::message::blake2b;
use ckb_sphincs_tests::multisig::Multisig;
use ckb_sphincs_tests::transaction::{Spend, lock_by_type, witness_args};
use ckb_sphincs_tests::{named_set, seeded_bytes, seeded_key, single_key, vm};
use ckb_testtool::bytes::Bytes;
use ckb_testtool::ckb_crypto::secp::Privkey;
use ckb_testtool::ckb_types::prelude::*;
use serde::{Deserialize, Serialize};

use crate::measure::SEED;

pub const ADDRESSES: u32 = 1000;
const OWNERS_SET: &str = "slh-dsa-sha2-128s";

#[derive(Serialize, Deserialize)]
pub struct Sweep {
    pub case: String,
    pub bytes: usize,
    pub cycles: u64,
}

impl Sweep {
    fn of(case: String, spend: &Spend) -> Self {
        Self {
            bytes: spend.size(),
            cycles: vm::verify(spend).unwrap_or_else(|code| panic!("{case} exits with {code}")),
            case,
        }
    }
}

fn system_cell(name: &str) -> Bytes {
    let resource = Resource::bundled(format!("specs/cells/{name}"));
    resource.get().expect("it is bundled").into_owned().into()
}

/// The lock of CKB's genesis block, with a key for each address.
fn by_secp256k1() -> Spend {
    let hash = |bytes: &[u8]| blake2b(b"ckb-default-hash", bytes);
    let key = |seed| Privkey::from_slice(&seeded_bytes(seed, 32));
    let keys = Vec::from_iter((0..ADDRESSES.into()).map(key));
    let lock = |key: &Privkey| lock_by_type(&hash(&key.pubkey().expect("a key").serialize())[..20]);
    let spend = Spend::new(SEED, &Vec::from_iter(keys.iter().map(lock)))
        .with_code(&system_cell("secp256k1_blake160_sighash_all"))
        .with_dep(&system_cell("secp256k1_data"));

    let witness = |field: &[u8]| witness_args(Some(field), None, None);
    let blank = witness(&[0; 65]);
    let length = (blank.len() as u64).to_le_bytes();
    let message = hash(&[spend.0.tx.calc_tx_hash().as_slice(), &length, &blank].concat());
    let sign = |key: &Privkey| {
        let signature = key.sign_recoverable(&message.into()).expect("a signature");
        witness(&signature.serialize())
    };
    spend.edit_witnesses(|witnesses| *witnesses = keys.iter().map(sign).collect())
}

fn by_one_key(set: ParamSet) -> Spend {
    let key = seeded_key(set, SEED);
    let unsigned = sweep(&lock_by_type(&single_key::args(&key)), ADDRESSES);
    single_key::sign(&unsigned, 0, &key).with_code(&TUNED.lock(set))
}

fn by_multisig() -> Spend {
    let multisig = Multisig::new(0, 2, &[named_set(OWNERS_SET); 3]);
    let unsigned = sweep(&lock_by_type(&multisig.args()), ADDRESSES);
    multisig
        .sign(&unsigned, 0, &[0, 2])
        .with_code(&TUNED.all_in_one())
}

/// What a signed sweep takes beside its owner's lock and witness.
fn without_owner(spend: &Spend) -> Sweep {
    let cycles = vm::verify(spend).expect("accepted");
    Sweep {
        case: "delegate, without the owner's signature".into(),
        bytes: spend.edit_witnesses(Vec::clear).size(),
        cycles: cycles - vm::lock_runner(spend, 0, None)().expect("accepted"),
    }
}

pub fn measure() -> Vec<Sweep> {
    let sets = [OWNERS_SET, "slh-dsa-sha2-128-24"].map(named_set);
    let signed = [sets[0], sets[1], ParamSet::DEFAULT].map(|set| (set, by_one_key(set)));
    let mut rows = vec![
        Sweep::of("secp256k1, a key for each".into(), &by_secp256k1()),
        without_owner(&signed[0].1),
    ];
    for (set, spend) in &signed {
        rows.push(Sweep::of(format!("delegate, {set}"), spend));
    }
    let case = format!("delegate, 2-of-3 {OWNERS_SET}");
    rows.push(Sweep::of(case, &by_multisig()));
    rows
}
