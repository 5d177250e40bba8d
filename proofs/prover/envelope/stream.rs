//! Holds the lock to the specification's messages: all that it hashes must be their next bytes.
//!
//! `State::phase` and the two counters say how much of which message has been absorbed.

use ckb_vm::registers::{A0, A1, A2};

use super::definitions::{Message, Part, Piece};
use super::memory::Content;
use super::routines::hashing::{DIGEST_SIZE, FRAME, Job, STATE_SIZE, is_fresh};
use super::state::{INDEX, OFFSET, Phase, State, Step, ensure, refuse};
use super::term::{Cond, Term};
use crate::spec::transaction::List;

fn go_to_part(state: &mut State, message: &Message, part: usize) {
    let range = message.parts.get(part).and_then(|part| part.range);
    (state.phase.part, state.phase.piece) = (part, 0);
    state.slots[INDEX] = range.map_or(Term::ZERO, |range| range.0);
    state.slots[OFFSET] = Term::ZERO;
}

fn piece(state: &State, part: &Part) -> Piece {
    (part.pieces)(state.slots[INDEX])[state.phase.piece]
}

/// Moves past the pieces that are used up, as far as the end of this index. Says if it got there.
fn skip_pieces(state: &mut State, message: &Message) -> Step<bool> {
    let part = &message.parts[state.phase.part];
    while state.decide(state.slots[OFFSET].is(piece(state, part).size()))? {
        state.slots[OFFSET] = Term::ZERO;
        state.phase.piece += 1;
        if state.phase.piece == (part.pieces)(state.slots[INDEX]).len() {
            state.phase.piece = 0;
            state.slots[INDEX] = state.slots[INDEX] + 1;
            if part.range.is_none() {
                go_to_part(state, message, state.phase.part + 1);
            }
            return Ok(true);
        }
    }
    Ok(false)
}

/// Moves to the piece that has the next byte, if there is one.
fn next_piece(state: &mut State, message: &Message) -> Step<Option<Piece>> {
    while let Some(part) = message.parts.get(state.phase.part) {
        let has_index = part.range.map(|range| state.slots[INDEX].lt(range.1));
        if !state.decide(has_index.unwrap_or(Cond::TRUE))? {
            go_to_part(state, message, state.phase.part + 1);
        } else if !skip_pieces(state, message)? {
            return Ok(Some(piece(state, part)));
        }
    }
    Ok(None)
}

/// `data` is the address of the bytes, or nothing for zeros.
fn absorb(state: &mut State, message: &Message, data: Option<Term>, size: Term) -> Step {
    if state.decide(size.is(0))? {
        return Ok(());
    }
    let Some(piece) = next_piece(state, message)? else {
        return refuse("it may hash more than the documented message");
    };
    let offset = state.slots[OFFSET];
    let fits = offset.le(piece.size()) & size.le(piece.size() - offset);
    let is_next = state.path.proves(fits)
        && match (piece, data) {
            (Piece::Zeros(_), None) => true,
            (Piece::Bytes(bytes), Some(data)) => state.has(
                (data, size),
                Content::From(bytes.item, bytes.start + offset),
            )?,
            (Piece::Number(number, bytes), Some(data)) if size == piece.size() => {
                state.has((data, size), Content::Number(number.low(8 * bytes)))?
            }
            _ => false,
        };
    ensure(
        is_next,
        "it may hash something else than the documented message",
    )?;
    state.slots[OFFSET] = offset + size;
    skip_pieces(state, message).map(drop)
}

/// The contracts that `routines::hashing` proves.
pub fn apply(job: Job, state: &mut State, messages: &[Message]) -> Step {
    let [at, second, third] = [A0, A1, A2].map(|it| state.slots[it]);
    let (hash, number) = ((at, STATE_SIZE.into()), state.phase.message);
    let Some(message) = messages.get(number) else {
        return refuse("it hashes more than the documented messages");
    };
    let is_ready = match state.phase.hash {
        Some(address) => at == address.into() && state.has(hash, Content::Hashing)?,
        None => {
            state.phase.hash = at.known();
            go_to_part(state, message, 0);
            at.known().is_some() && is_fresh(state, at, message.personal)?
        }
    };
    ensure(is_ready, "the state of a hash may be wrong")?;
    let mut content = Content::Hashing;
    match job {
        Job::Update => {
            state.call(FRAME, &[(second, third)], &[hash])?;
            absorb(state, message, Some(second), third)?;
        }
        Job::Zeros => {
            state.call(FRAME, &[], &[hash])?;
            state.require(second.le(u64::from(u32::MAX)), "it may hash too many zeros")?;
            absorb(state, message, None, second)?;
        }
        Job::Finish => {
            let out = (second, DIGEST_SIZE.into());
            state.call(FRAME, &[], &[hash, out])?;
            let is_whole = next_piece(state, message)?.is_none();
            ensure(
                is_whole,
                "it may leave out a part of the documented message",
            )?;
            let digest = Content::From(List::Digests.at(number as u64), Term::ZERO);
            state.memory.write(state.writable(out)?, digest);
            state.phase = Phase {
                message: number + 1,
                ..Phase::default()
            };
            content = Content::Junk;
        }
    }
    state.memory.write(state.writable(hash)?, content);
    state.leave();
    Ok(())
}

/// Guesses about the counters.
pub fn milestones(state: &State, messages: &[Message]) -> Vec<Cond> {
    let message = messages.get(state.phase.message);
    let part = message.and_then(|it| it.parts.get(state.phase.part));
    let offset = state.slots[OFFSET];
    Vec::from_iter(part.map(|part| offset.lt(piece(state, part).size())))
}
