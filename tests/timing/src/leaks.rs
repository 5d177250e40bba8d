//! Leaks that are planted to show that the checks can fail.

use std::{hint::black_box, sync::LazyLock};

#[derive(Clone, Copy)]
pub enum Leak {
    Branch,
    Address,
}

/// An entry for each two bytes, each in a cache line of its own.
static TABLE: LazyLock<Vec<[u8; 64]>> = LazyLock::new(|| vec![[1; 64]; 1 << 16]);

impl Leak {
    pub fn named(name: &str) -> Self {
        match name {
            "branch" => Self::Branch,
            "address" => Self::Address,
            _ => panic!("a leak is `branch` or `address`"),
        }
    }

    #[inline(never)]
    pub fn run(self, secret: &[u8]) {
        match self {
            Self::Branch => {
                for byte in secret {
                    if byte & 1 == 1 {
                        black_box(byte);
                    }
                }
            }
            Self::Address => {
                // As in the rounds of a cipher, each look-up waits for the last.
                let mut entry = 0;
                for pair in secret.as_chunks().0 {
                    entry = TABLE[usize::from(u16::from_le_bytes(*pair) ^ entry)][0].into();
                }
                black_box(entry);
            }
        }
    }
}
