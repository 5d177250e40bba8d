//! A round of Keccak-f\[1600\] on vectors of any width (FIPS 202, 3.2).

/// ι's constants, from the shift register of algorithm 5.
pub const IOTA: [u64; 24] = {
    let (mut constants, mut register, mut step) = ([0; 24], 1u8, 0);
    while step < 24 * 7 {
        constants[step / 7] |= (register as u64 & 1) << ((1 << (step % 7)) - 1);
        register = (register << 1) ^ ((register >> 7) * 0x71);
        step += 1;
    }
    constants
};

/// ρ's rotation of the word at x + 5y, from algorithm 2.
pub const RHO: [i32; 25] = {
    let (mut offsets, mut x, mut y, mut t) = ([0; 25], 1, 0, 0);
    while t < 24 {
        offsets[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
        (x, y, t) = (y, (2 * x + 3 * y) % 5, t + 1);
    }
    offsets
};

/// One round on `$state`, the word at (x, y) being at x + 5y. As a function it would not be inlined.
///
/// The caller has in scope `RHO`, `unroll`, and its vectors' `splat`, `xor`, `rotate_left` and
/// `not_and`, which inverts its first argument.
macro_rules! round {
    ($state:ident, $iota:expr) => {
        let before = $state;
        let mut parities = [splat(0); 5];
        unroll!(x in [0 1 2 3 4] {
            unroll!(y in [0 1 2 3 4] { parities[x] = xor(parities[x], before[x + 5 * y]) });
        });
        let mut theta = parities;
        unroll!(x in [0 1 2 3 4] {
            theta[x] = xor(parities[(x + 4) % 5], rotate_left(parities[(x + 1) % 5], 1));
        });
        unroll!(y in [0 1 2 3 4] {
            let mut row = theta;
            unroll!(x in [0 1 2 3 4] {
                let source = (x + 3 * y) % 5 + 5 * x;
                row[x] = rotate_left(xor(before[source], theta[source % 5]), RHO[source]);
            });
            unroll!(x in [0 1 2 3 4] {
                let chi = not_and(row[(x + 1) % 5], row[(x + 2) % 5]);
                $state[x + 5 * y] = xor(row[x], chi);
            });
        });
        $state[0] = xor($state[0], splat($iota as i64));
    };
}
pub(super) use round;
