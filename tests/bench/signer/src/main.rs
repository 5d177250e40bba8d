//! Times the signer beside its peers, prints a Markdown table and writes every figure as JSON.
//! `make bench-signer` builds upstream's libraries and runs this.

mod peers;
mod timing;

use std::{hint::black_box, path::Path, process::Command};

use anyhow::{Context, Result, bail, ensure};
use ckb_sphincs_signer::{ParamSet, PublicKey, SecretKey};
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Serialize;

use timing::{best_ms, once_ms};

const MESSAGE: &[u8] = &[0x5a; 32];

/// A peer this many times slower than the fastest is timed only once, to keep the run short.
const OUT_OF_THE_RACE: f64 = 2.0;

type Verify = dyn Fn(&[u8]) -> bool;

/// An implementation with a key of one set.
struct Contender {
    name: String,
    public_key: Vec<u8>,
    keygen: Box<dyn Fn()>,
    sign: Box<dyn Fn() -> Vec<u8>>,
    verify: Box<Verify>,
}

/// Key generation and verification are timed once.
#[derive(Serialize)]
struct PeerTimes {
    name: String,
    keygen_ms: f64,
    sign_ms: f64,
    verify_ms: f64,
}

/// `sign_ms` and `sign_one_thread_ms` are for a cold key: they include loading it from bytes,
/// which builds the top tree.
#[derive(Serialize)]
struct Row {
    set: String,
    threads: usize,
    keygen_ms: f64,
    sign_ms: f64,
    sign_one_thread_ms: f64,
    sign_cached_ms: f64,
    verify_ms: f64,
    peak_memory_mb: Option<f64>,
    best_peer: String,
    best_peer_sign_ms: f64,
    peers: Vec<PeerTimes>,
}

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.as_slice() {
        [flag, set] if flag == "--memory" => print_peak_memory(set.parse()?),
        [upstream, json, words @ ..] => run(Path::new(upstream), Path::new(json), words),
        _ => bail!("usage: signer-bench UPSTREAM_LIBRARIES OUTPUT.json [WORD_OF_A_SET_NAME]..."),
    }
}

fn run(upstream: &Path, json: &Path, words: &[String]) -> Result<()> {
    let wanted = |set: &ParamSet| {
        words.is_empty()
            || words
                .iter()
                .any(|word| set.name().contains(&word.to_lowercase()))
    };
    let sets: Vec<_> = ParamSet::all().filter(wanted).collect();
    ensure!(!sets.is_empty(), "no set's name holds any of {words:?}");
    let one_thread = ThreadPoolBuilder::new().num_threads(1).build()?;

    println!("Times in ms. Lead is the best peer's signing time over ours, on a cold key.\n");
    println!(
        "| Set | Best peer | Peer signs | 1 thread | Lead | {} threads | Lead | Cached | Keygen | Verify | MB |",
        rayon::current_num_threads()
    );
    println!("|---|---|{}", "--:|".repeat(9));
    let mut rows = Vec::new();
    for set in sets {
        let row = measure(set, upstream, &one_thread).with_context(|| set.name())?;
        print_row(&row);
        rows.push(row);
    }
    std::fs::write(json, serde_json::to_string_pretty(&rows)?)
        .with_context(|| json.display().to_string())
}

fn measure(set: ParamSet, upstream: &Path, one_thread: &ThreadPool) -> Result<Row> {
    let contenders = peers::covering(set, upstream)?;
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
        .map(|(peer, times)| (|| drop((peer.sign)()), times))
        .unzip();

    let key = SecretKey::generate(set)?;
    let (bytes, signature) = (key.to_bytes(), key.sign(MESSAGE)?);
    let sign = |key: &SecretKey| drop(black_box(key.sign(MESSAGE).unwrap()));
    let sign_cold = || sign(&SecretKey::from_bytes(set, &bytes).unwrap());
    let ours: [&dyn Fn(); 5] = [
        &|| one_thread.install(sign_cold),
        &sign_cold,
        &|| sign(&key),
        &|| drop(black_box(SecretKey::generate(set).unwrap())),
        &|| key.public_key().verify(MESSAGE, &signature).unwrap(),
    ];
    let jobs: Vec<_> = ours
        .into_iter()
        .chain(rivals.iter().map(|job| job as _))
        .collect();
    let times = best_ms(&jobs);
    for (peer, &time) in rival_times.into_iter().zip(&times[ours.len()..]) {
        peer.sign_ms = peer.sign_ms.min(time);
    }
    peers.sort_by(|a, b| a.sign_ms.total_cmp(&b.sign_ms));
    Ok(Row {
        set: set.name(),
        threads: rayon::current_num_threads(),
        sign_one_thread_ms: times[0],
        sign_ms: times[1],
        sign_cached_ms: times[2],
        keygen_ms: times[3],
        verify_ms: times[4],
        peak_memory_mb: peak_memory_mb(set)?,
        best_peer: peers[0].name.clone(),
        best_peer_sign_ms: peers[0].sign_ms,
        peers,
    })
}

/// Times each operation once, and checks that the peer really computes this set.
fn first_run(set: ParamSet, peer: &Contender) -> Result<PeerTimes> {
    let (keygen_ms, ()) = once_ms(&peer.keygen);
    let (sign_ms, signature) = once_ms(&peer.sign);
    let (verify_ms, valid) = once_ms(|| (peer.verify)(&signature));
    ensure!(valid, "{} rejects its own signature", peer.name);
    PublicKey::from_bytes(set, &peer.public_key)?
        .verify(MESSAGE, &signature)
        .with_context(|| format!("checking the signature of {}", peer.name))?;
    Ok(PeerTimes {
        name: peer.name.clone(),
        keygen_ms,
        sign_ms,
        verify_ms,
    })
}

/// The peak resident memory of a fresh process that makes a key and signs. Linux only.
fn peak_memory_mb(set: ParamSet) -> Result<Option<f64>> {
    if !cfg!(target_os = "linux") {
        return Ok(None);
    }
    let child = Command::new(std::env::current_exe()?)
        .args(["--memory", &set.name()])
        .output()?;
    let kib: f64 = String::from_utf8(child.stdout)?
        .trim()
        .parse()
        .context("measuring memory")?;
    Ok(Some(kib * 1024.0 / 1e6))
}

fn print_peak_memory(set: ParamSet) -> Result<()> {
    SecretKey::generate(set)?.sign(MESSAGE)?;
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    println!("{}", peak.context("the kernel reports no peak memory")?);
    Ok(())
}

fn print_row(row: &Row) {
    let ms = |time: f64| {
        format!(
            "{time:.*}",
            (2.0 - time.log10().floor()).clamp(0.0, 2.0) as usize
        )
    };
    let lead = |time: f64| format!("{:.2}×", row.best_peer_sign_ms / time);
    let cells = [
        row.set.clone(),
        row.best_peer.clone(),
        ms(row.best_peer_sign_ms),
        ms(row.sign_one_thread_ms),
        lead(row.sign_one_thread_ms),
        ms(row.sign_ms),
        lead(row.sign_ms),
        ms(row.sign_cached_ms),
        ms(row.keygen_ms),
        ms(row.verify_ms),
        row.peak_memory_mb
            .map_or("not measured".into(), |mb| format!("{mb:.1}")),
    ];
    println!("| {} |", cells.join(" | "));
}
