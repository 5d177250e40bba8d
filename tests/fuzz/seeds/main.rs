//! The seed corpora of the C fuzz targets, in the formats that `tests/fuzz/c/` describes.

mod delegate;

use std::path::PathBuf;
use std::{fs, io};

use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::cases::Case;
use ckb_sphincs_tests::message::blake2b;
use ckb_sphincs_tests::model::{self, Claim, Lock};
use ckb_sphincs_tests::{named_set, seeded_rng};
use ckb_testtool::ckb_types::packed::WitnessArgs;
use ckb_testtool::ckb_types::prelude::*;
use clap::Parser;
use rand::Rng;
use rayon::prelude::*;

const END: u8 = 0;
const LITERAL: u8 = 1;
const FILLER: u8 = 2;
const TABLE: u8 = 3;

const ASSUME_VERDICTS: u8 = 1;
const DERIVE_ARGS: u8 = 2;

/// More than any seed makes.
const SYSCALLS: u8 = 48;

/// With `ASSUME_VERDICTS` the bulk of a transaction is written as filler, so that the fuzzer's
/// changes land on what the lock parses.
struct Encoder {
    bytes: Vec<u8>,
    compact: bool,
}

impl Encoder {
    fn pieces(&mut self, kind: u8, content: &[u8]) {
        for piece in content.chunks(u16::MAX.into()) {
            self.bytes.push(kind);
            self.bytes.extend((piece.len() as u16).to_le_bytes());
            if kind == LITERAL {
                self.bytes.extend(piece);
            }
        }
    }

    fn item(&mut self, mut rest: &[u8]) {
        const RUN: usize = 64;
        while !rest.is_empty() {
            let zeros = rest.iter().take_while(|&&byte| byte == 0).count();
            let others = rest.windows(RUN).position(|run| run == [0; RUN]);
            let (kind, size) = match others.unwrap_or(rest.len()) {
                _ if !self.compact => (LITERAL, rest.len()),
                0 => (FILLER, zeros),
                size @ ..1024 => (LITERAL, size),
                size => (FILLER, size),
            };
            self.pieces(kind, rest.split_off(..size).expect("a part of it"));
        }
        self.bytes.push(END);
    }

    fn witness(&mut self, witness: &[u8]) {
        let Ok(table) = WitnessArgs::from_slice(witness) else {
            return self.item(witness);
        };
        self.bytes.push(TABLE);
        for field in [table.lock(), table.input_type(), table.output_type()] {
            self.bytes.push(field.is_some().into());
            if let Some(content) = field.to_opt() {
                self.item(&content.raw_data());
            }
        }
    }
}

fn encode(case: &Case, set: u8, [options, refused, failing_syscall]: [u8; 3]) -> Vec<u8> {
    let mut encoder = Encoder {
        bytes: vec![set, options, refused, failing_syscall],
        compact: options & ASSUME_VERDICTS != 0,
    };
    let (spend, inputs) = (&case.spend, &case.spend.0.mock_info.inputs);
    encoder.bytes.extend(spend.0.tx.calc_tx_hash().as_slice());
    encoder.item(&inputs[case.first].output.lock().args().raw_data());
    encoder.bytes.push(inputs.len() as u8 - 1);
    let group = spend.group_of(case.first);
    for (index, input) in inputs.iter().enumerate() {
        encoder.bytes.push(group.contains(&index).into());
        encoder.item(input.output.as_slice());
        encoder.item(&input.data);
    }
    for witness in spend.witnesses() {
        encoder.witness(&witness);
    }
    encoder.bytes
}

fn digest(bytes: &[u8]) -> [u8; 32] {
    blake2b(b"ckb-default-hash", bytes)
}

fn claim_digest(claim: &Claim) -> [u8; 32] {
    let set = claim.key.set();
    let prefix: &[u8] = if set.is_slh_dsa() { &[0, 0] } else { &[] };
    let (name, key) = (set.to_string(), claim.key.as_bytes());
    digest(
        &[
            name.as_bytes(),
            key,
            prefix,
            &claim.message,
            &claim.signature,
        ]
        .concat(),
    )
}

#[derive(Default)]
struct Seeds {
    by_target: Vec<(&'static str, Vec<u8>)>,
    genuine: Vec<[u8; 32]>,
}

/// What one signed transaction gives. `thorough` adds many damaged forms and failing syscalls.
fn seeds_of(signed: &Case, sets: &[ParamSet], thorough: bool, rng: &mut impl Rng) -> Seeds {
    let number = |set| {
        sets.iter()
            .position(|&known| known == set)
            .expect("a listed set") as u8
    };
    let (target, set) = match signed.lock {
        Lock::SingleKey(set) => ("single-key", number(set)),
        Lock::AllInOne => ("all-in-one", 0),
    };
    let mut seeds = Seeds::default();
    let mut blank = signed.clone();
    let mut accepted = vec![(target, encode(signed, set, [0; 3]))];
    for claim in model::claims(signed.lock, &signed.spend, signed.first).expect("a good spend") {
        let (key, signature) = (claim.key.as_bytes(), &claim.signature);
        let input = [
            &[number(claim.key.set())],
            &claim.message[..],
            key,
            signature,
        ];
        accepted.push(("verify", input.concat()));
        seeds.genuine.push(claim_digest(&claim));
        blank = blank.edit_field(|field| {
            let start = field
                .windows(signature.len())
                .position(|at| at == signature);
            field[start.expect("it is there")..][..signature.len()].fill(0);
        });
    }
    seeds
        .genuine
        .extend(accepted.iter().map(|(_, seed)| digest(seed)));
    seeds.by_target = accepted;

    let mut add =
        |case: &Case, settings| seeds.by_target.push((target, encode(case, set, settings)));
    add(&blank, [ASSUME_VERDICTS | DERIVE_ARGS, 0, 0]);
    if thorough {
        add(&signed.tampered(rng), [0; 3]);
        add(&blank, [ASSUME_VERDICTS, rng.random(), 0]);
        for index in 0..4 {
            let zeroed = blank.edit_field(|field| field[index] = 0);
            add(&zeroed, [ASSUME_VERDICTS | DERIVE_ARGS, 0, 0]);
        }
        for failing in 1..SYSCALLS {
            add(&blank, [ASSUME_VERDICTS, 0, failing]);
        }
        for options in [ASSUME_VERDICTS, ASSUME_VERDICTS | DERIVE_ARGS].repeat(60) {
            add(&blank.misshapen(rng), [options, 0, 0]);
        }
    }
    seeds
}

#[derive(Parser)]
struct Arguments {
    folder: PathBuf,
    /// In the order in which the targets number them.
    sets: Vec<ParamSet>,
}

fn main() -> io::Result<()> {
    let Arguments { folder, sets } = Arguments::parse();
    let quick = named_set("slh-dsa-sha2-128f");
    let standard = sets.iter().filter(|set| set.is_fips205());
    let single = sets
        .iter()
        .chain(&[ParamSet::DEFAULT; 4])
        .map(|&set| (Some(set), vec![]));
    let multisig = standard
        .map(|&set| vec![set])
        .chain((2..6).map(|count| vec![quick; count]));
    let owners: Vec<_> = single.chain(multisig.map(|sets| (None, sets))).collect();

    let all = owners
        .par_iter()
        .enumerate()
        .map(|(index, (single, multisig))| {
            let rng = &mut seeded_rng(index as u64);
            let signed = match single {
                Some(set) => Case::signed(Lock::SingleKey(*set), rng),
                None => Case::signed_by_some_of(multisig, rng),
            };
            let thorough = *single == Some(ParamSet::DEFAULT) || multisig.len() > 1;
            seeds_of(&signed, &sets, thorough, rng)
        });
    let write = |target: &str, seed: Vec<u8>| {
        fs::create_dir_all(folder.join(target))?;
        fs::write(
            folder.join(target).join(hex::encode(&digest(&seed)[..8])),
            seed,
        )
    };
    for seed in delegate::seeds() {
        write("delegate", seed)?;
    }
    let mut genuine = Vec::new();
    for seeds in all.collect::<Vec<_>>() {
        genuine.extend(seeds.genuine.concat());
        for (target, seed) in seeds.by_target {
            write(target, seed)?;
        }
    }
    fs::write(folder.join("genuine"), genuine)
}
