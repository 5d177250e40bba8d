//! What a hash call costs in the bare kernel, to set beside what it costs in a signature.

use ckb_sphincs_signer::bench::BareCalls;

use crate::timing::thread_ms;

/// The hash calls that make a key and one signature.
pub fn count(calls: &[BareCalls]) -> f64 {
    calls
        .iter()
        .map(|it| it.in_key + it.in_signature)
        .sum::<u64>() as f64
}

/// The milliseconds that those calls take at the speed of one short run of each kind.
pub fn total_ms(calls: &[BareCalls]) -> f64 {
    let scaled = |it: &BareCalls| {
        thread_ms(&it.run).0 * (it.in_key + it.in_signature) as f64 / it.in_run as f64
    };
    calls.iter().map(scaled).sum()
}
