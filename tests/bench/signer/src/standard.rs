//! A row for each of the 48 sets: the best of many runs, in turn with the peers.

use anyhow::{Context, Result, ensure};
use ckb_sphincs_signer::{ParamSet, PublicKey, SecretKey, Work, bench};
use rayon::ThreadPoolBuilder;
use serde::Serialize;

use crate::{
    MESSAGE, Options, bare,
    fresh::{self, Fresh},
    peers::{self, Contender},
    pycryptodome,
    timing::{best, figure, pool_thread_ms, thread_ms, time},
};

/// A peer this many times slower than the fastest is timed only once, to keep the run short.
const OUT_OF_THE_RACE: f64 = 2.0;

/// The leads that the signer aims for, on one thread and on two or more.
const AIMS: [f64; 2] = [1.3, 2.5];

/// Key generation and verification are timed once, and not for PyCryptodome.
#[derive(Serialize)]
struct PeerTimes {
    name: String,
    keygen_ms: Option<f64>,
    sign_ms: f64,
    verify_ms: Option<f64>,
}

/// `sign_ms` and `sign_one_thread_ms` are for a cold key: they include loading it from bytes,
/// which builds the top tree.
#[derive(Serialize)]
pub struct Row {
    set: String,
    kernels: String,
    threads: usize,
    keygen_ms: f64,
    sign_ms: f64,
    sign_one_thread_ms: f64,
    sign_cached_ms: f64,
    verify_ms: f64,
    hash_ns: f64,
    bare_hash_ns: f64,
    peak_memory_mb: Option<f64>,
    best_peer: String,
    best_peer_sign_ms: f64,
    peers: Vec<PeerTimes>,
}

pub fn print_heading() {
    println!("\nTimes in ms. Lead is the best peer's signing time over ours, on a cold key.\n");
    println!(
        "| Set | Best peer | Peer signs | 1 thread | Lead | {} threads | Lead | Hash, ns | Bare, ns \
         | Cached | Keygen | Verify | MB |",
        rayon::current_num_threads()
    );
    println!("|---|---|{}", "--:|".repeat(11));
}

/// A line for one thread and one for all: the spread of the leads, and the sets that miss the aim.
pub fn print_summary(rows: &[Row]) {
    println!();
    for (column, threads) in ["one thread", "all threads"].into_iter().enumerate() {
        let aim = AIMS[column];
        let mut leads = Vec::from_iter(rows.iter().map(|row| row.leads()[column]));
        leads.sort_by(f64::total_cmp);
        let (least, greatest) = (leads[0], leads[leads.len() - 1]);
        let median = (leads[(leads.len() - 1) / 2] + leads[leads.len() / 2]) / 2.0;
        let misses = rows.iter().filter(|row| row.leads()[column] < aim);
        let misses = Vec::from_iter(misses.map(|row| row.set.as_str()));
        println!(
            "- On {threads} the least lead is {least:.2}×, the median {median:.2}× and the greatest \
             {greatest:.2}×. Below {aim}×: {}.",
            if misses.is_empty() {
                "none".into()
            } else {
                misses.join(", ")
            }
        );
    }
}

pub fn measure(set: ParamSet, options: &Options) -> Result<Row> {
    let contenders = peers::covering(set, &options.upstream)?;
    let mut peers = contenders
        .iter()
        .map(|peer| first_run(set, peer))
        .collect::<Result<Vec<_>>>()?;
    let fastest = peers
        .iter()
        .map(|peer| peer.sign_ms)
        .fold(f64::INFINITY, f64::min);
    let (rivals, rival_times): (Vec<_>, Vec<_>) = contenders
        .iter()
        .zip(&mut peers)
        .filter(|(_, times)| times.sign_ms < OUT_OF_THE_RACE * fastest)
        .map(|(peer, times)| (|| thread_ms(&peer.sign).0, times))
        .unzip();

    let one_thread = ThreadPoolBuilder::new().num_threads(1).build()?;
    let (key, calls) = (SecretKey::generate(set)?, bench::bare_calls(set));
    let (bytes, signature) = (key.to_bytes(), key.sign(MESSAGE)?);
    let sign = |key: &SecretKey| key.sign(MESSAGE).unwrap();
    let sign_cold = || sign(&SecretKey::from_bytes(set, &bytes).unwrap());
    let ours: [&dyn Fn() -> f64; 6] = [
        &|| pool_thread_ms(&one_thread, sign_cold),
        &|| time(|| sign(&key)).0.wall_ms,
        &|| time(sign_cold).0.wall_ms,
        &|| time(|| SecretKey::generate(set).unwrap()).0.wall_ms,
        &|| thread_ms(|| key.public_key().verify(MESSAGE, &signature).unwrap()).0,
        &|| bare::total_ms(&calls),
    ];
    let jobs = Vec::from_iter(ours.into_iter().chain(rivals.iter().map(|job| job as _)));
    let times = best(&jobs);
    for (peer, &time) in rival_times.into_iter().zip(&times[ours.len()..]) {
        peer.sign_ms = peer.sign_ms.min(time);
    }
    let fresh = fresh::measure(set, options)?;
    if set.is_fips205() {
        peers.push(python_peer(set, &fresh, options)?);
    }
    peers.sort_by(|a, b| a.sign_ms.total_cmp(&b.sign_ms));
    Ok(Row {
        set: set.name(),
        kernels: bench::kernel_names(set),
        threads: rayon::current_num_threads(),
        sign_one_thread_ms: times[0],
        sign_cached_ms: times[1],
        sign_ms: times[2],
        keygen_ms: times[3],
        verify_ms: times[4],
        hash_ns: times[0] * 1e6 / bare::count(&calls),
        bare_hash_ns: times[5] * 1e6 / bare::count(&calls),
        peak_memory_mb: fresh.peak_memory_mb,
        best_peer: peers[0].name.clone(),
        best_peer_sign_ms: peers[0].sign_ms,
        peers,
    })
}

/// Times each operation once, and checks that the peer really computes this set.
fn first_run(set: ParamSet, peer: &Contender) -> Result<PeerTimes> {
    let (keygen_ms, ()) = thread_ms(&peer.keygen);
    let (sign_ms, signature) = thread_ms(&peer.sign);
    let (verify_ms, valid) = thread_ms(|| (peer.verify)(&signature));
    ensure!(valid, "{} rejects its own signature", peer.name);
    PublicKey::from_bytes(set, &peer.public_key)?
        .verify(MESSAGE, &signature)
        .with_context(|| format!("checking the signature of {}", peer.name))?;
    Ok(PeerTimes {
        name: peer.name.clone(),
        keygen_ms: Some(keygen_ms),
        sign_ms,
        verify_ms: Some(verify_ms),
    })
}

fn python_peer(set: ParamSet, ours: &Fresh, options: &Options) -> Result<PeerTimes> {
    let job = pycryptodome::Job {
        work: Work::Signature,
        set,
        secret_key: &ours.secret_key,
        expected: &ours.signature,
        threads: 1,
        runs: 5,
    };
    Ok(PeerTimes {
        name: pycryptodome::NAME.into(),
        keygen_ms: None,
        sign_ms: job.time(options, f64::INFINITY)?.context("no time")?.cpu_ms,
        verify_ms: None,
    })
}

impl Row {
    /// On one thread, and on all.
    fn leads(&self) -> [f64; 2] {
        [self.sign_one_thread_ms, self.sign_ms].map(|time| self.best_peer_sign_ms / time)
    }

    pub fn cells(&self) -> Vec<String> {
        let [lead_on_one, lead_on_all] = self.leads().map(|lead| format!("{lead:.2}×"));
        vec![
            self.set.clone(),
            self.best_peer.clone(),
            figure(self.best_peer_sign_ms),
            figure(self.sign_one_thread_ms),
            lead_on_one,
            figure(self.sign_ms),
            lead_on_all,
            figure(self.hash_ns),
            figure(self.bare_hash_ns),
            figure(self.sign_cached_ms),
            figure(self.keygen_ms),
            figure(self.verify_ms),
            fresh::memory_cell(self.peak_memory_mb),
        ]
    }
}
