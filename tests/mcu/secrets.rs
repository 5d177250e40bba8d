//! What a request may leave in RAM and in the registers.

use anyhow::{Result, ensure};

use crate::device::Outcome;

/// The wiping went deepest: after the paint come zeros, for most of the stack. The rest is the
/// frames of its callers, which the checks below look at.
pub fn check_wiped(outcome: &Outcome) -> Result<()> {
    let depth = outcome.stack.len();
    let zeros = outcome.stack.iter().take_while(|&&byte| byte == 0).count();
    ensure!(
        2 * zeros > depth,
        "the stack went {depth} bytes deep, and is not wiped at {}",
        depth - zeros
    );
    Ok(())
}

/// `secret` is in the statics if the key `is_kept`, and no part of it is anywhere else.
pub fn check_only_in_key(outcome: &Outcome, secret: &[u8], is_kept: bool) -> Result<()> {
    let mut statics = outcome.statics.clone();
    let key = statics.windows(secret.len()).position(|it| it == secret);
    ensure!(key.is_some() == is_kept, "the key is at {key:?}");
    if let Some(at) = key {
        statics[at..][..secret.len()].fill(0);
    }
    let rest = [&statics[..], &outcome.stack, &outcome.registers].concat();
    let left = rest.windows(4).filter(|word| holds(secret, word)).count();
    ensure!(left == 0, "{left} words of the key are left");
    Ok(())
}

/// What the same request left under two keys differs only in words of `public`. This finds a value
/// in any form, and those derived from the key too.
pub fn check_alike(left: &[u8], under_other_key: &[u8], public: &[u8]) -> Result<()> {
    ensure!(
        left.len() == under_other_key.len(),
        "the depth depends on the key"
    );
    let words = left.chunks(4).zip(under_other_key.chunks(4));
    let unexplained = words
        .enumerate()
        .filter(|(_, (word, other))| word != other && !holds(public, differing(word, other)));
    let places = Vec::from_iter(unexplained.map(|(place, _)| left.len() - 4 * place));
    ensure!(
        places.is_empty(),
        "words depend on the key, this many bytes from the end: {places:?}"
    );
    Ok(())
}

/// `word` without the bytes at its ends that `other` shares. A frame may hold single bytes.
fn differing<'a>(word: &'a [u8], other: &[u8]) -> &'a [u8] {
    let mut places = (0..word.len()).filter(|&i| word[i] != other[i]);
    let first = places.next().unwrap_or(0);
    &word[first..=places.next_back().unwrap_or(first)]
}

/// In either order of its bytes.
fn holds(bytes: &[u8], word: &[u8]) -> bool {
    let mut windows = bytes.windows(word.len());
    windows.any(|window| window == word || window.iter().rev().eq(word))
}
