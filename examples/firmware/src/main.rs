//! A signing device. It makes a key that never leaves it, and signs what the host sends.
//!
//! | Request | Then | Reply |
//! |---|---|---|
//! | `k` | | the public key of a new key |
//! | `s` | a message | its signature |
//! | `v` | a public key, a message, a signature | |
//! | `f` | | nothing, once the key is forgotten |
//!
//! A message is a byte that gives its length, and then its bytes. A reply is a row of frames, each
//! after two bytes that give its length, low byte first. An empty frame and a [`Status`] end it.
//!
//! A real device also keeps its key in protected flash, and asks its owner before each request.

#![no_std]
#![no_main]

mod board;

use core::ops::ControlFlow;

use ckb_sphincs_signer::{Error, ParamSet, stream};
use cortex_m_rt::entry;
use zeroize::Zeroize;

use board::Board;

const SET: ParamSet = ParamSet::named(setting(option_env!("SET"), "slh-dsa-sha2-128s"))
    .expect("SET must name a set whose feature is on");
const N: usize = SET.n();

/// RAM to spare for the top tree, which makes signing faster.
const TOP_BYTES: usize = match usize::from_str_radix(setting(option_env!("TOP_BYTES"), "0"), 10) {
    Ok(bytes) => bytes,
    Err(_) => panic!("TOP_BYTES must be a number of bytes"),
};

const fn setting(given: Option<&'static str>, default: &'static str) -> &'static str {
    match given {
        Some(value) => value,
        None => default,
    }
}

/// The last byte of a reply.
enum Status {
    Done = 0,
    UnknownRequest = 1,
    NoKey = 2,
    InvalidSignature = 3,
    /// The frames that came before are no signature.
    Failed = 4,
}

impl From<Result<(), Error>> for Status {
    fn from(result: Result<(), Error>) -> Self {
        match result {
            Ok(()) => Self::Done,
            Err(Error::InvalidSignature) => Self::InvalidSignature,
            Err(_) => Self::Failed,
        }
    }
}

/// It stays in one place, because a move would leave a copy of the secret behind.
struct Key {
    is_made: bool,
    /// The seed, of 3n bytes, and then the last n bytes of the public key.
    secret: [u8; 4 * N],
    top: [u8; TOP_BYTES],
}

#[entry]
fn main() -> ! {
    static mut KEY: Key = Key {
        is_made: false,
        secret: [0; 4 * N],
        top: [0; TOP_BYTES],
    };

    let board = &mut Board::start();
    loop {
        let status = match receive_byte(board) {
            b'k' => make_key(board, KEY),
            b's' => sign(board, KEY),
            b'v' => verify(board),
            b'f' => forget(KEY),
            _ => Status::UnknownRequest,
        };
        // There is no one to tell if this is lost.
        let _ = board.send(&[0, 0, status as u8]);
    }
}

fn make_key(board: &mut Board, key: &mut Key) -> Status {
    let (seed, root) = key.secret.split_at_mut(3 * N);
    let mut public_key = [0; 2 * N];
    board.random(seed);
    if stream::make_key(SET, seed, &mut public_key, &mut key.top).is_err() {
        forget(key);
        return Status::Failed;
    }
    root.copy_from_slice(&public_key[N..]);
    key.is_made = true;
    match send_frame(board, &public_key) {
        ControlFlow::Continue(()) => Status::Done,
        ControlFlow::Break(()) => Status::Failed,
    }
}

fn sign(board: &mut Board, key: &Key) -> Status {
    let mut room = [0; 255];
    let message = receive_message(board, &mut room);
    if !key.is_made {
        return Status::NoKey;
    }
    let mut opt_rand = [0; N];
    board.random(&mut opt_rand);
    let mut write = |piece: &[u8]| send_frame(board, piece);
    stream::sign(SET, &key.secret, &key.top, message, &opt_rand, &mut write).into()
}

fn verify(board: &mut Board) -> Status {
    let mut public_key = [0; 2 * N];
    board.receive(&mut public_key);
    let mut room = [0; 255];
    let message = receive_message(board, &mut room);
    let mut read = |piece: &mut [u8]| {
        board.receive(piece);
        ControlFlow::Continue(())
    };
    stream::verify(SET, &public_key, message, &mut read).into()
}

fn forget(key: &mut Key) -> Status {
    key.is_made = false;
    key.secret.zeroize();
    key.top.zeroize();
    Status::Done
}

fn receive_byte(board: &mut Board) -> u8 {
    let mut byte = [0];
    board.receive(&mut byte);
    byte[0]
}

fn receive_message<'a>(board: &mut Board, room: &'a mut [u8; 255]) -> &'a [u8] {
    let message = &mut room[..receive_byte(board).into()];
    board.receive(message);
    message
}

fn send_frame(board: &mut Board, bytes: &[u8]) -> ControlFlow<()> {
    board.send(&(bytes.len() as u16).to_le_bytes())?;
    board.send(bytes)
}
