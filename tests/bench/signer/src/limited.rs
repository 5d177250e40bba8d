//! A row for each limited-use set: one run of ours, then one of PyCryptodome, on all cores.

use anyhow::Result;
use ckb_sphincs_signer::{ParamSet, Work, bench};
use serde::Serialize;

use crate::{
    Options, bare, fresh, pycryptodome,
    timing::{Time, best, figure},
};

/// The peer is stopped once it has taken this many times as long as the signer.
const PATIENCE: f64 = 4.0;

#[derive(Clone, Copy, Serialize)]
struct PeerTime {
    wall_ms: f64,
    /// Whether the peer was stopped at that time, unfinished.
    stopped: bool,
}

#[derive(Serialize)]
pub struct Row {
    set: String,
    kernels: String,
    threads: usize,
    keygen: Time,
    /// With the stored tree, and including its loading.
    sign: Time,
    hash_ns: f64,
    bare_hash_ns: f64,
    peak_memory_mb: Option<f64>,
    best_peer: &'static str,
    peer_keygen: PeerTime,
    peer_sign: PeerTime,
}

pub fn print_heading() {
    let (threads, peer) = (rayon::current_num_threads(), pycryptodome::NAME);
    println!("\nTimes in s, on {threads} threads for the signer and for the peer, {peer}.\n");
    println!(
        "| Set | Keygen | Peer | Lead | Sign | Peer | Lead | Lead on both | Hash, ns | Bare, ns | MB |"
    );
    println!("|---|{}", "--:|".repeat(10));
}

pub fn measure(set: ParamSet, options: &Options) -> Result<Row> {
    let (ours, calls) = (fresh::measure(set, options)?, bench::bare_calls(set));
    let bare_ms = best(&[&|| bare::total_ms(&calls)])[0];
    let (threads, secret_key) = (rayon::current_num_threads(), &ours.secret_key[..]);
    let peer = |work, expected, limit_ms| -> Result<PeerTime> {
        let job = pycryptodome::Job {
            work,
            set,
            secret_key,
            expected,
            threads,
            runs: 1,
        };
        let time = job.time(options, limit_ms)?;
        Ok(PeerTime {
            wall_ms: time.map_or(limit_ms, |time| time.wall_ms),
            stopped: time.is_none(),
        })
    };
    let peer_keygen = peer(
        Work::Key,
        &secret_key[2 * set.n()..],
        PATIENCE * ours.keygen.wall_ms,
    )?;
    // What it saved on the key it may spend on the signature, so that the lead on both is known.
    let saved = (PATIENCE * ours.keygen.wall_ms - peer_keygen.wall_ms).max(0.0);
    let peer_sign = peer(
        Work::Signature,
        &ours.signature,
        PATIENCE * ours.sign.wall_ms + saved,
    )?;
    Ok(Row {
        set: set.name(),
        kernels: bench::kernel_names(set),
        threads,
        keygen: ours.keygen,
        sign: ours.sign,
        hash_ns: (ours.keygen.cpu_ms + ours.sign.cpu_ms) * 1e6 / bare::count(&calls),
        bare_hash_ns: bare_ms * 1e6 / bare::count(&calls),
        peak_memory_mb: ours.peak_memory_mb,
        best_peer: pycryptodome::NAME,
        peer_keygen,
        peer_sign,
    })
}

impl Row {
    pub fn cells(&self) -> Vec<String> {
        let compare = |ours_ms: f64, peer: PeerTime| {
            let bound = if peer.stopped { "> " } else { "" };
            [
                figure(ours_ms / 1e3),
                format!("{bound}{}", figure(peer.wall_ms / 1e3)),
                format!("{bound}{:.1}×", peer.wall_ms / ours_ms),
            ]
        };
        let peer_both = PeerTime {
            wall_ms: self.peer_keygen.wall_ms + self.peer_sign.wall_ms,
            stopped: self.peer_keygen.stopped || self.peer_sign.stopped,
        };
        let [.., lead] = compare(self.keygen.wall_ms + self.sign.wall_ms, peer_both);
        let mut cells = vec![self.set.clone()];
        cells.extend(compare(self.keygen.wall_ms, self.peer_keygen));
        cells.extend(compare(self.sign.wall_ms, self.peer_sign));
        cells.extend([lead, figure(self.hash_ns), figure(self.bare_hash_ns)]);
        cells.push(fresh::memory_cell(self.peak_memory_mb));
        cells
    }
}
