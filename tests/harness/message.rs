//! The two signing messages, for the group whose first input is `first`.

use ckb_testtool::ckb_hash::Blake2bBuilder;
use ckb_testtool::ckb_types::packed::WitnessArgs;
use ckb_testtool::ckb_types::prelude::*;

use crate::transaction::Spend;

pub fn blake2b(personal: &[u8; 16], data: &[u8]) -> [u8; 32] {
    let mut hasher = Blake2bBuilder::new(32).personal(personal).build();
    hasher.update(data);
    let mut digest = [0; 32];
    hasher.finalize(&mut digest);
    digest
}

/// The group's first witness, and the others that its signature covers.
fn covered_witnesses(spend: &Spend, first: usize) -> (WitnessArgs, Vec<Vec<u8>>) {
    let all = spend.witnesses();
    let past_inputs = spend.0.mock_info.inputs.len()..all.len();
    let others = spend.group_of(first).into_iter().skip(1).chain(past_inputs);
    (
        WitnessArgs::from_slice(&all[first]).expect("a WitnessArgs"),
        others.filter_map(|index| all.get(index).cloned()).collect(),
    )
}

fn add_with_length(preimage: &mut Vec<u8>, length_size: usize, bytes: &[u8]) {
    preimage.extend(&(bytes.len() as u64).to_le_bytes()[..length_size]);
    preimage.extend(bytes);
}

pub fn sighash_all(spend: &Spend, first: usize) -> [u8; 32] {
    let (witness, others) = covered_witnesses(spend, first);
    let zeros = vec![0u8; witness.lock().to_opt().expect("a lock field").len()];
    let zeroed = witness.as_builder().lock(Some(zeros.pack())).build();

    let mut preimage = spend.0.tx.calc_tx_hash().as_slice().to_vec();
    add_with_length(&mut preimage, 8, zeroed.as_slice());
    for other in others {
        add_with_length(&mut preimage, 8, &other);
    }
    blake2b(b"ckb-default-hash", &preimage)
}

pub fn tx_message_all(spend: &Spend, first: usize) -> [u8; 32] {
    let (witness, others) = covered_witnesses(spend, first);

    let mut preimage = spend.0.tx.calc_tx_hash().as_slice().to_vec();
    for input in &spend.0.mock_info.inputs {
        preimage.extend(input.output.as_slice());
        add_with_length(&mut preimage, 4, &input.data);
    }
    add_with_length(&mut preimage, 4, witness.input_type().as_slice());
    add_with_length(&mut preimage, 4, witness.output_type().as_slice());
    for other in others {
        add_with_length(&mut preimage, 4, &other);
    }
    blake2b(b"ckb-sphincs+-msg", &preimage)
}
