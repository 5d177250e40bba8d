//! A fault in each file system call of each command that writes. `make test-faults` runs these.
//!
//! A first run under strace lists the calls. The command is then run again for each of them, and
//! strace makes that one fail, or kills the program there.
//!
//! A command that uses the database makes hundreds of calls, so they are taken at a stride.
//! `FAULT_SEED` moves its start, and `FAULT_CALLS=all` takes every call.

#![cfg(target_os = "linux")]

mod files;
mod import;
mod payments;
mod records;
mod trial;

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::NamedTempFile;

use crate::support::Run;
use crate::support::user::{PROGRAM, User};

const PASSPHRASES: [(&str, &str); 2] = [
    ("CKB_SPHINCS_PASSPHRASE", "old"),
    ("CKB_SPHINCS_NEW_PASSPHRASE", "new"),
];
const ERROR: &str = "error=EIO";
const KILL: &str = "signal=KILL";
/// What the mounts answer that have no unnamed files, syncs, locks, links or exclusive renames.
const PLAIN_MOUNT: [&str; 4] = [
    "fsync:error=EINVAL",
    "flock:error=ENOLCK",
    "?link,linkat:error=EPERM",
    "renameat2:error=EINVAL",
];
/// Calls whose results Rust ignores, or that only look like those on files.
const LEFT_OUT: [&str; 6] = ["close", "F_GETFD", "F_SETFD", "execve", "getcwd", "mmap"];
/// Calls after which the disk can look different to the next run.
const CHANGING: [&str; 12] = [
    "write",
    "pwrite",
    "copy_file_range",
    "fsync",
    "fdatasync",
    "ftruncate",
    "mkdir",
    "link",
    "rename",
    "unlink",
    "O_CREAT",
    "O_TMPFILE",
];

#[derive(Debug)]
struct Call {
    name: String,
    /// Among the calls of this name, from 1.
    number: usize,
    line: String,
    follows_network: bool,
}

impl Call {
    fn with(&self, fault: &str) -> String {
        format!("{}:{fault}:when={}", self.name, self.number)
    }

    /// Waking the thread that talks to a node is a `write` too, so their number varies. For those
    /// commands [`on_a_full_disk`] fails the writes.
    fn can_be_aimed_at(&self) -> bool {
        self.name != "write" || !self.follows_network
    }

    fn changes_the_disk(&self) -> bool {
        let is_it = |word: &&str| {
            self.name.starts_with(word) || word.starts_with('O') && self.line.contains(word)
        };
        CHANGING.iter().any(is_it)
    }

    /// A kill before a call that changes nothing is the same as one before the next that does.
    fn faults(&self) -> Vec<(&Self, &'static str)> {
        let mut faults = vec![(self, ERROR)];
        if self.changes_the_disk() {
            faults.push((self, KILL));
        }
        faults
    }

    /// Whether it is on the home folder, or is SQLite looking for links on the way there.
    fn is_on_the_store(&self) -> bool {
        let words = ["/home/0x", "/home\"", "/home>", "lstat(", "NOFOLLOW)"];
        words.iter().any(|it| self.line.contains(it))
    }

    /// Emptying the journal is what commits a change.
    fn commits(&self) -> bool {
        self.name == "ftruncate" && self.line.contains("-journal")
    }
}

/// About `count` of the calls, at a stride.
fn strided<'a>(calls: impl Iterator<Item = &'a Call>, count: usize) -> Vec<&'a Call> {
    let calls = Vec::from_iter(calls.filter(|it| it.can_be_aimed_at()));
    if std::env::var("FAULT_CALLS").is_ok_and(|it| it == "all") {
        return calls;
    }
    let seed = std::env::var("FAULT_SEED").map_or(1, |it| it.parse().unwrap());
    let mut random = ChaCha8Rng::seed_from_u64(seed ^ calls.len() as u64);
    let stride = calls.len().div_ceil(count).max(1);
    let start = random.random_range(0..stride);
    calls.into_iter().skip(start).step_by(stride).collect()
}

/// The faults to try: about `count` errors and as many kills where the disk changes, and as many
/// errors in the other calls on the home folder.
fn faults(calls: &[Call], count: usize) -> Vec<(&Call, &'static str)> {
    let on_the_store = || calls.iter().filter(|it| it.is_on_the_store());
    let mut chosen = strided(on_the_store().filter(|it| it.changes_the_disk()), count);
    chosen.extend(strided(
        on_the_store().filter(|it| !it.changes_the_disk()),
        count,
    ));
    chosen.into_iter().flat_map(Call::faults).collect()
}

/// Runs `line` with these injections, and returns its calls on the user's files as well.
fn traced(user: &User, line: &str, injections: &[&str]) -> (Run, Vec<Call>) {
    let log = NamedTempFile::new().unwrap();
    let mut strace = user.spawnable("strace");
    strace
        .args(["-qq", "-y", "-s0", "-e", "trace=%file,%desc", "-o"])
        .arg(log.path());
    strace.args(injections.iter().map(|it| format!("--inject={it}")));
    // With several arenas, glibc reads a file in /proc on whichever thread first shrinks one.
    strace.env("MALLOC_ARENA_MAX", "1").envs(PASSPHRASES);
    strace.env_remove("LD_LIBRARY_PATH");
    let run = Run::of(strace.arg(PROGRAM).args(line.split_whitespace()));

    let folder = user.path("").canonicalize().unwrap().display().to_string();
    let (mut counts, mut calls) = (HashMap::<String, usize>::new(), Vec::<Call>::new());
    let mut follows_network = false;
    for line in fs::read_to_string(log.path()).unwrap().lines() {
        let Some((name, arguments)) = line.split_once('(') else {
            continue;
        };
        follows_network |= arguments.contains("[eventfd]");
        let number = *counts
            .entry(name.into())
            .and_modify(|it| *it += 1)
            .or_insert(1);
        let arguments = arguments.replace(&format!("AT_FDCWD<{folder}>, "), "");
        let is_relative = arguments.starts_with('"') && !arguments.starts_with("\"/");
        let is_ours =
            arguments.contains(&folder) || is_relative || matches!(name, "fsync" | "linkat");
        // Resolving a path takes one of these for each of its parts.
        let is_repeat =
            name.starts_with("readlink") && calls.last().is_some_and(|it| it.name == name);
        let is_left_out = |word: &&str| name == *word || name == "fcntl" && line.contains(word);
        if is_ours && !is_repeat && !LEFT_OUT.iter().any(is_left_out) {
            let (name, line) = (name.into(), line.into());
            calls.push(Call {
                name,
                number,
                line,
                follows_network,
            });
        }
    }
    assert!(
        !calls.is_empty(),
        "strace cannot trace here: {}",
        run.stderr
    );
    (run, calls)
}

/// Runs `line` with one fault, which must strike the call that it is meant for.
fn with_fault(user: &User, line: &str, call: &Call, fault: &str) -> Run {
    let (run, calls) = traced(user, line, &[&call.with(fault)]);
    let struck = calls
        .iter()
        .find(|it| (&it.name, it.number) == (&call.name, call.number));
    let is_struck = struck.is_some_and(|it| it.line.ends_with("(INJECTED)") || run.code.is_none());
    assert!(is_struck, "{fault} missed {call:?}");
    assert!(!run.stderr.contains("panicked"), "{call:?}: {}", run.stderr);
    run
}

/// Runs `line` with no room for a single byte in any file.
fn on_a_full_disk(user: &User, line: &str) -> Run {
    let mut shell = user.spawnable("sh");
    shell.args([
        "-c",
        "trap '' XFSZ; ulimit -f 0; exec \"$0\" \"$@\"",
        PROGRAM,
    ]);
    shell.envs(PASSPHRASES).args(line.split_whitespace());
    let run = Run::of(&mut shell);
    let is_clear = ["too large", "free space"]
        .iter()
        .any(|it| run.stderr.contains(it));
    assert!(run.code != Some(0) && is_clear, "{line}: {}", run.stderr);
    run
}

/// Every file below a folder.
#[derive(Clone, PartialEq)]
struct Snapshot(BTreeMap<PathBuf, Vec<u8>>);

impl Snapshot {
    fn of(folder: &Path) -> Self {
        let mut files = BTreeMap::new();
        for entry in folder.read_dir().unwrap() {
            let path = entry.unwrap().path();
            match path.is_dir() {
                true => files.extend(Self::of(&path).0),
                false => drop(files.insert(path.clone(), fs::read(path).unwrap())),
            }
        }
        Self(files)
    }

    fn restore(&self, folder: &Path) {
        fs::remove_dir_all(folder)
            .and_then(|()| fs::create_dir(folder))
            .unwrap();
        for (path, content) in &self.0 {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
    }
}
