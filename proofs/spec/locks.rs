//! The formats, messages and exit codes of docs/reference/locks.md.

use super::transaction::{Bytes, Item, List, args, first_witness};
use crate::envelope::definitions::{Definitions, Part, Piece, each, once, verifies};
use crate::envelope::term::{Cond, Term};
use crate::sets::Set;

const HASH_SIZE: u64 = 32;
/// In a WitnessArgs, the lock field's content follows the table's header and its own length.
const LOCK_AT: u64 = 20;

pub struct Rule {
    /// What must hold, and the exit code if it is the first that does not.
    pub checks: Vec<(Cond, u64)>,
    pub definitions: Definitions,
    /// The prover takes apart the transactions for which this holds and those for which it does
    /// not. That changes nothing in the rule.
    pub case: Cond,
}

impl Rule {
    /// The delegate lock has no sets, and only the all-in-one lock numbers its sets.
    pub fn of(sets: &[Set]) -> Self {
        let mut definitions = Definitions::default();
        let (checks, case) = match sets {
            [] => super::delegate::checks(&mut definitions),
            &[set @ Set { id: None, .. }] => (single_key(&mut definitions, set), Cond::TRUE),
            _ => (all_in_one(&mut definitions, sets), Cond::TRUE),
        };
        Self {
            checks,
            definitions,
            case,
        }
    }

    pub fn exit_code(&self) -> Term {
        let checks = self.checks.iter().rev();
        checks.fold(Term::ZERO, |later, &(holds, code)| {
            holds.choose(later, code)
        })
    }
}

/// Whether two hashes are the same, given where each starts.
pub fn is_same_hash((x, x_at): (Item, Term), (y, y_at): (Item, Term)) -> Cond {
    Cond::all((0..HASH_SIZE).map(|i| x.byte(x_at + i).is(y.byte(y_at + i))))
}

fn args_are(digest: Bytes) -> Cond {
    is_same_hash((digest.item, digest.start), (args().item, args().start))
}

/// The checks that both SPHINCS+ locks make first, and the three raw fields of the first witness.
fn witness_args() -> (Vec<(Cond, u64)>, [Bytes; 3]) {
    let witness = first_witness();
    let [size, lock, input_type, output_type] = [0, 4, 8, 12].map(|at| witness.number(at, 4));
    let is_table = size.is(witness.size())
        & lock.is(16)
        & input_type.ge(16)
        & output_type.ge(input_type)
        & size.ge(output_type);
    let fields = [
        witness.span(16, input_type),
        witness.span(input_type, output_type),
        witness.span(output_type, witness.size()),
    ];
    let is_bytes_opt = |Bytes { start, size, .. }| {
        size.is(0) | (size.ge(4) & witness.number(start, 4).is(size - 4))
    };
    let checks = vec![
        (args().size.is(HASH_SIZE), 2),
        (witness.exists(), 3),
        (is_table & Cond::all(fields.map(is_bytes_opt)), 4),
        (!fields[0].size.is(0), 5),
    ];
    (checks, fields)
}

/// The bytes after their length, which takes so many bytes itself.
fn with_length(bytes: Bytes, length_size: u32) -> Vec<Piece> {
    vec![Piece::Number(bytes.size, length_size), Piece::Bytes(bytes)]
}

/// Both messages end with the group's other witnesses, and then those past the inputs.
fn other_witnesses(length_size: u32) -> [Part; 2] {
    let from = |list: List, first: Term| {
        each(first, list.count(), move |i| {
            with_length(list.at(i).whole(), length_size)
        })
    };
    [
        from(List::GroupWitnesses, 1.into()),
        from(List::Witnesses, List::Inputs.count()),
    ]
}

fn single_key(define: &mut Definitions, set: Set) -> Vec<(Cond, u64)> {
    let (witness, (mut checks, [lock, ..])) = (first_witness(), witness_args());
    let end = lock.start + lock.size;
    let signature_at = LOCK_AT + set.key_size() as u64;

    let key = once(vec![Piece::Bytes(witness.span(LOCK_AT, signature_at))]);
    let key_hash = define.hash(b"ckb-default-hash", vec![key]);
    let start = once(vec![
        Piece::Bytes(List::TxHash.at(0).whole()),
        Piece::Number(witness.size(), 8),
        Piece::Bytes(witness.span(0, LOCK_AT)),
        Piece::Zeros(end - LOCK_AT),
        Piece::Bytes(witness.span(end, witness.size())),
    ]);
    let message = define.hash(
        b"ckb-default-hash",
        [&[start][..], &other_witnesses(8)].concat(),
    );

    checks.extend([
        (end.is(signature_at + set.signature_size() as u64), 6),
        (args_are(key_hash), 7),
        (
            verifies(Term::ZERO, LOCK_AT.into(), message, signature_at.into()),
            8,
        ),
    ]);
    checks
}

/// An entry of the all-in-one lock's field: `id << 1 | signed`, the key, and perhaps a signature.
struct Entry {
    id: Term,
    is_known: Cond,
    is_signed: Cond,
    key: Bytes,
    size: Term,
}

fn entry(sets: &[Set], at: Term) -> Entry {
    let flags = first_witness().byte(at);
    let (id, is_signed) = (flags.shifted(1), flags.low(1).is(1));
    let of_its_set = |size: fn(Set) -> usize| {
        sets.iter().fold(Term::ZERO, |others, &set| {
            (id.is(u64::from(set.id.expect("it is numbered")))).choose(size(set) as u64, others)
        })
    };
    let key_size = of_its_set(Set::key_size);
    Entry {
        id,
        is_known: !key_size.is(0),
        is_signed,
        key: first_witness().span(at + 1, at + 1 + key_size),
        size: key_size + 1 + is_signed.choose(of_its_set(Set::signature_size), 0),
    }
}

/// CKB_TX_MESSAGE_ALL.
fn message_all(define: &mut Definitions, [_, input_type, output_type]: [Bytes; 3]) -> Bytes {
    let parts = [
        once(vec![Piece::Bytes(List::TxHash.at(0).whole())]),
        each(0, List::Inputs.count(), |i| {
            let cell = vec![Piece::Bytes(List::Cells.at(i).whole())];
            [cell, with_length(List::CellData.at(i).whole(), 4)].concat()
        }),
        once([with_length(input_type, 4), with_length(output_type, 4)].concat()),
    ];
    define.hash(
        b"ckb-sphincs+-msg",
        [&parts[..], &other_witnesses(4)].concat(),
    )
}

fn all_in_one(define: &mut Definitions, sets: &[Set]) -> Vec<(Cond, u64)> {
    let sets: [Set; 12] = sets.try_into().expect("there are 12 sets");
    let first_id = u64::from(sets[0].id.expect("it is numbered"));
    let (witness, (mut checks, fields)) = (first_witness(), witness_args());
    let end = fields[0].start + fields[0].size;
    let [mark, r, m, n] = [0, 1, 2, 3].map(|i| witness.number(LOCK_AT + i, 1));

    let starts = define.sum(LOCK_AT + 4, move |_, at| entry(&sets, at).size);
    let nth = move |i| entry(&sets, starts.at(i));
    let signers = define.sum(0, move |i, _| nth(i).is_signed.choose(1, 0));
    let bad = define.first(n, move |i| !(nth(i).is_known & starts.at(i + 1).le(end)));
    let has_bad_id = bad.lt(n) & starts.at(bad).lt(end) & !nth(bad).is_known;

    let header = once(vec![Piece::Bytes(witness.span(LOCK_AT, LOCK_AT + 4))]);
    let keys = each(0, n, move |i| {
        vec![Piece::Number(nth(i).id * 2, 1), Piece::Bytes(nth(i).key)]
    });
    let configuration = define.hash(b"ckb-sphincs+-sct", vec![header, keys]);
    let message = message_all(define, fields);
    let signs = move |Entry { id, key, .. }| {
        verifies(id - first_id, key.start, message, key.start + key.size)
    };

    checks.extend([
        (end.ge(LOCK_AT + 4), 6),
        (mark.is(0x80) & m.ge(1) & m.le(n) & r.le(m), 9),
        (!has_bad_id, 10),
        (bad.is(n) & starts.at(n).is(end), 6),
        (args_are(configuration), 7),
        (
            define.all(n, move |i| i.lt(r).implies(nth(i).is_signed)),
            11,
        ),
        (signers.at(n).is(m), 12),
        (
            define.all(n, move |i| nth(i).is_signed.implies(signs(nth(i)))),
            8,
        ),
    ]);
    checks
}
