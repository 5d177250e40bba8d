//! Keccak-f\[1600\] for vectors that have no rotation, where ρ would be nearly half of the work.
//!
//! A word is cut into four slices: slice `s` has the bits `4p + s`, for the 16 places `p`. A slice
//! fills 128 bits of a vector, with a byte for each place and in it a bit for each of 8 lanes. To
//! rotate a word is then to rename its slices and rotate their bytes: one instruction, not three.
//!
//! The state does not fit the registers, so loads and stores set the pace. A round stores only its
//! result and that result's θ. The fences and [`Shuffle::settled`] keep the compiler to an order
//! that needs about 16 registers.

use core::sync::atomic::{Ordering, compiler_fence};

use super::{
    keccak::{IOTA, Keccak, RHO},
    unroll::unroll,
    vector::{Register, Vector, Word},
};

/// A vector of 64-bit words that can move bytes within each 128 bits.
pub trait Shuffle: Vector {
    /// Byte `i` of the result is byte `from[i]`.
    fn shuffle(self, from: [u8; 16]) -> Self;

    /// The same value, which the compiler can no longer put off computing.
    fn settled(self) -> Self;
}

/// The four slices of a word.
#[derive(Clone, Copy)]
pub struct Sliced<V>([V; 4]);

/// Byte `i` of both lanes side by side, and the way back.
const ZIP: [u8; 16] = [0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15];
const UNZIP: [u8; 16] = [0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15];

/// What [`Shuffle::shuffle`] takes to move each byte up by `places`.
const fn rotation(places: usize) -> [u8; 16] {
    let (mut from, mut i) = ([0; 16], 0);
    while i < 16 {
        from[i] = ((i + 16 - places % 16) % 16) as u8;
        i += 1;
    }
    from
}

/// The slices of ι's constants, for vectors of up to 256 bits.
static SLICED_IOTA: [[[u8; 32]; 4]; 24] = {
    let (mut slices, mut i) = ([[[0; 32]; 4]; 24], 0);
    while i < 24 * 4 * 32 {
        let (round, slice, place) = (i / 128, i / 32 % 4, i % 16);
        slices[round][slice][i % 32] = 0xff * (IOTA[round] >> (4 * place + slice) & 1) as u8;
        i += 1;
    }
    slices
};

impl<V: Shuffle> Register for Sliced<V> {
    const LANES: usize = 4 * V::LANES;

    #[inline(always)]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        V::apart(work)
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        let mut slices = [V::splat(0); 4];
        unroll!(S in [0 1 2 3] {
            slices[S] = swap_nibbles(V::load(&bytes[8 * V::LANES * S..]).shuffle(ZIP));
        });
        Self(transpose_nibbles(slices))
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        let vectors = transpose_nibbles(self.0);
        unroll!(S in [0 1 2 3] {
            swap_nibbles(vectors[S]).shuffle(UNZIP).store(&mut bytes[8 * V::LANES * S..]);
        });
    }
}

/// Swaps the two middle nibbles of every 16 bits.
#[inline(always)]
fn swap_nibbles<V: Vector>(vector: V) -> V {
    let change = vector
        .xor(vector.shift_right(4))
        .and(V::splat(0x00f0_00f0_00f0_00f0));
    vector.xor3(change, change.shift_left(4))
}

/// In every nibble, bit `i` of vector `j` trades places with bit `j` of vector `i`.
#[inline(always)]
fn transpose_nibbles<V: Vector>([a, b, c, d]: [V; 4]) -> [V; 4] {
    let ([a, b], [c, d]) = (swap_bits(a, b, 1), swap_bits(c, d, 1));
    let ([a, c], [b, d]) = (swap_bits(a, c, 2), swap_bits(b, d, 2));
    [a, b, c, d]
}

/// Of each two runs of `bits` bits, the upper in `first` trades places with the lower in `second`.
#[inline(always)]
fn swap_bits<V: Vector>(first: V, second: V, bits: u32) -> [V; 2] {
    let lower = V::splat(u64::MAX / ((1 << bits) + 1));
    let change = first.shift_right(bits).xor(second).and(lower);
    [first.xor(change.shift_left(bits)), second.xor(change)]
}

impl<V: Shuffle> Word for Sliced<V> {
    #[inline(always)]
    fn splat(word: u64) -> Self {
        let mut slices = [V::splat(0); 4];
        if word != 0 {
            slices = transpose_nibbles([swap_nibbles(V::splat(word).shuffle(ZIP)); 4]);
        }
        Self(slices)
    }

    #[inline(always)]
    fn xor(mut self, other: Self) -> Self {
        unroll!(S in [0 1 2 3] { self.0[S] = self.0[S].xor(other.0[S]) });
        self
    }
}

type State<V> = [Sliced<V>; 25];

/// What θ adds to each column of a state.
type Theta<V> = [Sliced<V>; 5];

/// Two states that the rounds go back and forth between, and the θ of each.
pub struct KeccakSliced<V> {
    states: [State<V>; 2],
    thetas: [Theta<V>; 2],
}

impl<V: Shuffle> KeccakSliced<V> {
    /// Leaves the state before the last round in `states[0]`.
    #[inline(always)]
    fn all_but_the_last_round(&mut self, state: &State<V>) {
        let ([even, odd], [even_theta, odd_theta]) = (&mut self.states, &mut self.thetas);
        set_theta(state, odd_theta);
        round::<V, 5>(state, odd_theta, even, even_theta, 0);
        for number in 1..12 {
            round::<V, 5>(even, even_theta, odd, odd_theta, 2 * number - 1);
            round::<V, 5>(odd, odd_theta, even, even_theta, 2 * number);
        }
    }
}

impl<V: Shuffle> Keccak for KeccakSliced<V> {
    type V = Sliced<V>;

    #[inline(always)]
    fn new() -> Self {
        let zero = Sliced::splat(0);
        Self {
            states: [[zero; 25]; 2],
            thetas: [[zero; 5]; 2],
        }
    }

    #[inline(always)]
    fn permute(&mut self, state: &mut State<V>) {
        V::apart(
            #[inline(always)]
            || {
                self.all_but_the_last_round(state);
                let [theta, unused] = &mut self.thetas;
                round::<V, 5>(&self.states[0], theta, state, unused, 23);
            },
        );
    }

    #[inline(always)]
    fn head(&mut self, state: &State<V>) -> &[Sliced<V>] {
        V::apart(
            #[inline(always)]
            || {
                self.all_but_the_last_round(state);
                let ([even, odd], [theta, unused]) = (&mut self.states, &mut self.thetas);
                round::<V, 1>(even, theta, odd, unused, 23);
            },
        );
        &self.states[1][..4]
    }
}

#[inline(always)]
fn set_theta<V: Shuffle>(state: &State<V>, theta: &mut Theta<V>) {
    let mut parities = [[V::splat(0); 5]; 4];
    unroll!(S in [0 1 2 3] {
        unroll!(X in [0 1 2 3 4] {
            compiler_fence(Ordering::SeqCst);
            let upper = state[X].0[S].xor3(state[X + 5].0[S], state[X + 10].0[S]);
            parities[S][X] = upper.xor3(state[X + 15].0[S], state[X + 20].0[S]).settled();
        });
        set_theta_slice::<V, S>(&parities, theta);
    });
}

/// Adds to θ what the parities up to slice `S` give. It is the parity of the column to the left,
/// and that of the column to the right rotated by one bit.
#[inline(always)]
fn set_theta_slice<V: Shuffle, const S: usize>(parities: &[[V; 5]; 4], theta: &mut Theta<V>) {
    unroll!(X in [0 1 2 3 4] {
        let left = parities[S][(X + 4) % 5];
        theta[X].0[S] = match S {
            0 => left,
            _ => left.xor(parities[S - 1][(X + 1) % 5]),
        };
    });
    if const { S == 3 } {
        unroll!(X in [0 1 2 3 4] {
            let right = parities[3][(X + 1) % 5].shuffle(const { rotation(1) });
            theta[X].0[0] = theta[X].0[0].xor(right);
        });
    }
}

/// The first `ROWS` rows after one round. With all five, it sets the result's θ too.
#[inline(always)]
fn round<V: Shuffle, const ROWS: usize>(
    from: &State<V>,
    theta: &Theta<V>,
    to: &mut State<V>,
    next_theta: &mut Theta<V>,
    number: usize,
) {
    V::apart(
        #[inline(always)]
        move || {
            let iota = &SLICED_IOTA[number];
            let mut parities = [[V::splat(0); 5]; 4];
            unroll!(S in [0 1 2 3] {
                parities[S] = slice::<V, ROWS, S>(from, theta, to, iota);
                if ROWS == 5 {
                    set_theta_slice::<V, S>(&parities, next_theta);
                }
            });
        },
    );
}

/// In this order, a row most often needs a slice of θ that the row before has loaded.
const ROW_ORDER: [usize; 5] = [0, 3, 4, 2, 1];

/// ρ's rotation of the word that π moves from `column` to `row`.
const fn rho(column: usize, row: usize) -> usize {
    RHO[column + 5 * ((column + 2 * row) % 5)] as usize
}

/// Slice `S` of a round's result. Returns the parity of each of its columns.
#[inline(always)]
fn slice<V: Shuffle, const ROWS: usize, const S: usize>(
    from: &State<V>,
    theta: &Theta<V>,
    to: &mut State<V>,
    iota: &[[u8; 32]; 4],
) -> [V; 5] {
    let mut parities = [V::splat(0); 5];
    let mut loaded = [V::splat(0); 5];
    unroll!(I in [0 1 2 3 4] {
        const Y: usize = ROW_ORDER[I];
        if const { Y < ROWS } {
            let mut row = [V::splat(0); 5];
            unroll!(X in [0 1 2 3 4] {
                compiler_fence(Ordering::SeqCst);
                const COLUMN: usize = (X + 3 * Y) % 5;
                const BITS: usize = rho(COLUMN, Y);
                let source = const { (S + 64 - BITS) % 4 };
                if const { I == 0 || BITS % 4 != rho(COLUMN, ROW_ORDER[(I + 4) % 5]) % 4 } {
                    loaded[COLUMN] = theta[COLUMN].0[source];
                }
                let word = from[COLUMN + 5 * X].0[source].xor(loaded[COLUMN]);
                row[X] = word.shuffle(const { rotation((BITS + 3 - S) / 4) });
            });
            unroll!(X in [0 1 2 3 4] {
                let mut word = row[X].chi(row[(X + 1) % 5], row[(X + 2) % 5]);
                // No constant has a bit in slice 2.
                if const { X + Y == 0 && S != 2 } {
                    word = word.xor(V::load(&iota[S]));
                }
                to[X + 5 * Y].0[S] = word;
                parities[X] = parities[X].xor(word).settled();
            });
        }
    });
    parities
}
