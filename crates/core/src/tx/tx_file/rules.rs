//! What a file may hold beyond what every draft must keep: only what `tx build` could write.

use std::collections::HashSet;

use ckb_types::bytes::Bytes;
use ckb_types::packed::Script;

use crate::asset::Asset;
use crate::cell::Cell;
use crate::draft::Draft;
use crate::owner::Owner;
use crate::registry::Registry;
use crate::{Cause, Error, ErrorKind, Result, ensure};

/// One owner, or both header forms of one key.
const MAX_OWNERS_OF_VERSION_1: usize = 2;

pub(super) fn check(draft: &Draft) -> Result<()> {
    // Otherwise a thief could add a small cell, and have the rest shown as its "change".
    let first = &draft.groups()[0].owner;
    let forms = match first.keys() {
        [key] => Owner::forms_of(key),
        _ => vec![first.clone()],
    };
    ensure!(
        draft.groups().iter().all(|it| forms.contains(&it.owner)),
        File,
        "was edited: its inputs belong to more than one key or multisig"
    );

    // A type script on the change could freeze it. Those of the inputs are all carried over.
    let has_foreign_content = |cell: &&Cell| match Asset::of(cell, draft.facts()) {
        Asset::Unknown => !draft.facts().is_given_up(cell),
        Asset::Token(token) => !token.extra.is_empty(),
        _ => false,
    };
    let outputs: Vec<Cell> = Cell::outputs_of(draft.unsigned()).collect();
    let [spent, made] = [draft.inputs(), &outputs].map(|it| it.iter().filter(has_foreign_content));
    ensure!(
        spent.count() == made.count(),
        File,
        "was edited: an output has a type script or data that no input has"
    );
    Ok(())
}

/// Under a thief's code, a cell with the signer's args would also pass for the signer's own.
pub(super) fn check_code(draft: &Draft, registry: &Registry) -> Result<()> {
    let is_known = |lock: &Script| registry.code_of(lock).is_some();
    if !has_one_code(draft) && !source_locks(draft).all(|lock| is_known(&lock)) {
        return Err(Error::caused_by(
            ErrorKind::Refused,
            Cause::UnknownAmongInputs,
        ));
    }
    Ok(())
}

/// Version 1 has one lock's code, no DAO step, and every type script and all data unchanged.
pub(super) fn fits_version_1(draft: &Draft) -> bool {
    let outputs: Vec<Cell> = Cell::outputs_of(draft.unsigned()).collect();
    let [spent, made] = [draft.inputs(), &outputs].map(|cells| {
        let cells = cells.iter().filter(|cell| !cell.is_plain());
        let mut contents: Vec<(Bytes, Bytes)> = cells.map(content).collect();
        contents.sort();
        contents
    });
    has_one_code(draft)
        && draft.delegated().is_empty()
        && draft.groups().len() <= MAX_OWNERS_OF_VERSION_1
        && draft.facts().token_code().next().is_none()
        && draft.unsigned().header_deps().is_empty()
        && spent == made
}

fn content(cell: &Cell) -> (Bytes, Bytes) {
    use ckb_types::prelude::Entity;
    (cell.output.type_().as_bytes(), cell.data.clone())
}

pub(super) fn has_one_code(draft: &Draft) -> bool {
    let codes = source_locks(draft).map(|lock| (lock.code_hash(), u8::from(lock.hash_type())));
    codes.collect::<HashSet<_>>().len() == 1
}

fn source_locks(draft: &Draft) -> impl Iterator<Item = Script> {
    let firsts = draft.groups().iter().map(|group| group.indices[0]);
    firsts.map(|at| draft.inputs()[at].output.lock())
}
