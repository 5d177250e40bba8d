//! The locks' rules, with real hashes, on real transactions.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde_json::Value;

use super::blake2b::digest;
use super::locks::Rule;
use super::slh_dsa::verify;
use super::transaction::{List, first_witness};
use crate::envelope::definitions::Piece;
use crate::envelope::term::{Atom, Cond, Function, Rewriter, Term};
use crate::lock::{Lock, Parts};
use crate::program::{Program, VERSIONS};
use crate::refusals::examples::{Example, counted, table};
use crate::sets::{Set, sets_of};
use crate::verifier::{Verifier, entries};
use crate::word::{known_bytes, plain_bytes};

/// Gives the unknowns of a rule the values that they have in one transaction.
struct Judge<'a> {
    example: &'a Example,
    sets: &'a [Set],
    rule: Rule,
    /// Takes the key, the message and the signature.
    verify: fn(Set, [&[u8]; 3]) -> bool,
    digests: RefCell<BTreeMap<u64, Vec<u8>>>,
}

impl<'a> Judge<'a> {
    fn new(example: &'a Example, sets: &'a [Set], verify: fn(Set, [&[u8]; 3]) -> bool) -> Self {
        Self {
            example,
            sets,
            rule: Rule::of(sets),
            verify,
            digests: RefCell::default(),
        }
    }

    fn value(&self, term: Term) -> u64 {
        let mut rewriter = Rewriter::new(|atom| match atom {
            Atom::Apply(function, arguments, _) => {
                Some(self.apply(function, arguments.map(Term::constant)).into())
            }
            _ => None,
        });
        rewriter.term(term).known().unwrap()
    }

    fn item(&self, list: u64, index: u64) -> Vec<u8> {
        if list == List::Digests as u64 {
            return self.digest(index);
        }
        let items = self.example.0.iter().find(|it| *it.0 as u64 == list);
        let item = items.and_then(|it| it.1.get(index as usize));
        item.cloned().unwrap_or_default()
    }

    fn apply(&self, function: Function, [name, x, y, z]: [u64; 4]) -> u64 {
        let definitions = &self.rule.definitions;
        match function {
            Function::Count => {
                let (list, items) = match self.example.0.iter().find(|it| *it.0 as u64 == name) {
                    Some(found) => found,
                    None => return 0,
                };
                items.len() as u64 - list.count().constant()
            }
            Function::Size if name == List::Script as u64 => {
                self.item(name, x).len() as u64 - List::Script.at(0).size().constant()
            }
            Function::Size => self.item(name, x).len() as u64,
            Function::Byte => self
                .item(name, x)
                .get(y as usize)
                .map_or(0, |&it| it.into()),
            Function::Length => {
                let byte = |i| self.item(name, x).get(y as usize + i).map_or(0, |&it| it);
                u32::from_le_bytes(std::array::from_fn(byte)).into()
            }
            Function::HasHeader => (!self.item(name, x).is_empty()).into(),
            Function::First => {
                let search = &definitions.searches[name as usize];
                let passes = |&i: &u64| self.value((search.test)(i.into()).choose(1, 0)) == 1;
                let count = self.value(search.count);
                (0..count).find(passes).unwrap_or(count)
            }
            Function::Sum => {
                let sum = &definitions.sums[name as usize];
                (0..x).fold(sum.start, |total, i| {
                    total + self.value((sum.step)(i.into(), total.into()))
                })
            }
            Function::Verifies => {
                let (set, witness) = (
                    self.sets[name as usize],
                    self.item(first_witness().list as u64, 0),
                );
                let key = &witness[x as usize..][..set.key_size()];
                let signature = &witness[z as usize..][..set.signature_size()];
                (self.verify)(set, [key, &self.digest(y), signature]).into()
            }
        }
    }

    fn bytes(&self, piece: Piece) -> Vec<u8> {
        let size = self.value(piece.size()) as usize;
        match piece {
            Piece::Zeros(_) => vec![0; size],
            Piece::Number(number, _) => self.value(number).to_le_bytes()[..size].to_vec(),
            Piece::Bytes(bytes) => {
                let item = self.item(bytes.item.list as u64, self.value(bytes.item.index));
                item[self.value(bytes.start) as usize..][..size].to_vec()
            }
        }
    }

    fn digest(&self, number: u64) -> Vec<u8> {
        if let Some(digest) = self.digests.borrow().get(&number) {
            return digest.clone();
        }
        let (message, mut bytes) = (&self.rule.definitions.messages[number as usize], Vec::new());
        for part in &message.parts {
            let indices = part
                .range
                .map_or(0..1, |it| self.value(it.0)..self.value(it.1));
            let pieces = indices.flat_map(|i| (part.pieces)(i.into()));
            bytes.extend(pieces.flat_map(|piece| self.bytes(piece)));
        }
        let digest = digest(32, message.personal, &bytes);
        self.digests.borrow_mut().insert(number, digest.clone());
        digest
    }

    fn exit_code(&self) -> u64 {
        self.value(self.rule.exit_code())
    }
}

/// A released lock in ckb-vm must give the rule's exit code and message, and every code must occur.
fn check_released(name: &str, file: &str, count: u64, codes: &[u64]) {
    let path = format!(
        "{}/../crates/wallet/locks/{file}",
        env!("CARGO_MANIFEST_DIR")
    );
    let lock = Lock::read(name, &path).unwrap();
    let program = &mut Program::load(&lock.file, VERSIONS[0]).unwrap();
    let mut verifiers = Vec::new();
    for &set in &lock.sets {
        let scratch = Vec::new;
        let verifier = |entry| Verifier {
            set,
            entry,
            scratch: scratch(),
        };
        verifiers.extend(entries(program, set).into_iter().map(verifier));
    }
    let parts = Parts {
        version: VERSIONS[0],
        kernels: Vec::new(),
        verifiers,
    };
    let check = |seed| {
        let example = Example::random(&lock.sets, seed);
        let judge = Judge::new(&example, &lock.sets, |_, [.., signature]| {
            signature[0] % 4 != 0
        });
        let (code, messages) = example.run(&lock, &parts).unwrap();
        assert_eq!(judge.exit_code(), u64::from(code), "seed {seed}");
        assert!(
            messages.iter().all(|it| *it == judge.digest(1)),
            "seed {seed}"
        );
        // A false fact would prove anything. A malformed witness has no signatures to ask about.
        if lock.sets.is_empty() || [0, 8].contains(&code) {
            let definitions = &judge.rule.definitions;
            let facts = (0..5).map(|i| definitions.facts_at(i.into()));
            let facts = definitions.facts() & Cond::all(facts);
            assert_eq!(judge.value(facts.choose(1, 0)), 1, "seed {seed}");
        }
        u64::from(code)
    };
    let seen = BTreeSet::from_iter((0..count).map(check));
    assert!(codes.iter().all(|code| seen.contains(code)), "{seen:?}");
}

#[test]
fn the_single_key_lock_in_the_vm() {
    check_released(
        "sphincs-shake-128f-simple",
        "sphincsplus_lock",
        60,
        &[0, 4, 5, 8],
    );
}

#[test]
fn the_all_in_one_lock_in_the_vm() {
    check_released("all-in-one", "all_in_one_lock", 60, &[0, 4, 5, 8, 9]);
}

#[test]
fn the_delegate_lock_in_the_vm() {
    check_released("delegate", "delegate_lock", 500, &[0, 13, 14, 15, 16]);
}

fn bytes(value: &Value) -> Vec<u8> {
    hex::decode(value.as_str().unwrap().trim_start_matches("0x")).unwrap()
}

fn number(value: &Value, size: usize) -> Vec<u8> {
    let digits = value.as_str().unwrap().trim_start_matches("0x");
    u64::from_str_radix(digits, 16).unwrap().to_le_bytes()[..size].to_vec()
}

fn each(list: &Value, encode: impl Fn(&Value) -> Vec<u8>) -> Vec<Vec<u8>> {
    list.as_array().unwrap().iter().map(encode).collect()
}

fn sized(value: &Value) -> Vec<u8> {
    counted(bytes(value).len(), &bytes(value))
}

fn script(script: &Value) -> Vec<u8> {
    let hash_type = match script["hash_type"].as_str() {
        None => return Vec::new(),
        Some("data") => 0,
        Some("type") => 1,
        Some("data1") => 2,
        Some(_) => 4,
    };
    table(&[
        bytes(&script["code_hash"]),
        vec![hash_type],
        sized(&script["args"]),
    ])
}

fn cell(cell: &Value) -> Vec<u8> {
    table(&[
        number(&cell["capacity"], 8),
        script(&cell["lock"]),
        script(&cell["type"]),
    ])
}

/// A mock transaction as the lock of this input sees it.
fn example(mock: &Value, input: usize) -> Example {
    let (tx, spent) = (&mock["tx"], &mock["mock_info"]["inputs"]);
    let point = |it: &Value| [bytes(&it["tx_hash"]), number(&it["index"], 4)].concat();
    let dep = |it: &Value| {
        [
            point(&it["out_point"]),
            vec![(it["dep_type"] != "code").into()],
        ]
        .concat()
    };
    let inputs = each(&tx["inputs"], |it| {
        [number(&it["since"], 8), point(&it["previous_output"])].concat()
    });
    let fixed = |items: &[Vec<u8>]| counted(items.len(), &items.concat());
    let raw = table(&[
        number(&tx["version"], 4),
        fixed(&each(&tx["cell_deps"], dep)),
        fixed(&each(&tx["header_deps"], bytes)),
        fixed(&inputs),
        table(&each(&tx["outputs"], cell)),
        table(&each(&tx["outputs_data"], sized)),
    ]);
    let (locks, witnesses) = (
        each(spent, |it| script(&it["output"]["lock"])),
        each(&tx["witnesses"], bytes),
    );
    let group = locks
        .iter()
        .zip(&witnesses)
        .filter(|it| *it.0 == locks[input]);
    let lists = [
        (List::Script, vec![locks[input].clone()]),
        (List::TxHash, vec![digest(32, b"ckb-default-hash", &raw)]),
        (List::GroupWitnesses, group.map(|it| it.1.clone()).collect()),
        (List::Witnesses, witnesses),
        (List::Inputs, inputs),
        (List::Cells, each(spent, |it| cell(&it["output"]))),
        (List::CellData, each(spent, |it| bytes(&it["data"]))),
    ];
    Example(lists.into_iter().collect())
}

fn is_valid(set: Set, signed: [&[u8]; 3]) -> bool {
    let [key, message, signature] = signed.map(known_bytes);
    let verdict = verify(set.parameters, &key, &message, &signature);
    plain_bytes(&verdict).iter().all(|&byte| byte == 0)
}

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn transactions_from_outside() {
    let files = [
        ("single-key.json", None, 68),
        ("limited-use.json", None, 2),
        ("all-in-one.json", Some("all-in-one"), 33),
    ];
    for (file, lock, count) in files {
        let cases = super::vectors::read(file);
        assert_eq!(cases.as_array().unwrap().len(), count);
        cases.as_array().unwrap().par_iter().for_each(|case| {
            let sets = sets_of(lock.or(case["set"].as_str()).unwrap()).unwrap();
            let example = example(&case["mock_tx"], case["input"].as_u64().unwrap() as usize);
            let code = Judge::new(&example, &sets, is_valid).exit_code();
            assert_eq!(case["accept"], code == 0, "{}: {code}", case["name"]);
        });
    }
}
