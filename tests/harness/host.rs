//! Upstream on the host, through `tests/c/host/layer-tool.c`.

use std::io::Write;
use std::process::{Command, Stdio};

use ckb_sphincs_signer::ParamSet;

use crate::artifacts::build_path;

pub fn layer_tool(set: ParamSet, args: &[&str], input: &[u8]) -> Vec<u8> {
    run(set, "layer-tool", args, input)
}

/// The output of a program of `tests/c/host/`, which must succeed.
pub fn run(set: ParamSet, program: &str, args: &[&str], input: &[u8]) -> Vec<u8> {
    let mut child = Command::new(build_path(format!("host/{set}/{program}")))
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("it starts; run this through make");
    // It reads all its input before it writes.
    let mut stdin = child.stdin.take().expect("a pipe");
    stdin.write_all(input).expect("it reads its input");
    drop(stdin);
    let output = child.wait_with_output().expect("it ends");
    assert!(output.status.success(), "{program} {args:?} for {set}");
    output.stdout
}

pub struct Verification {
    pub accepted: bool,
    /// Element `i` says how often `thash` was given `i + 1` nodes.
    pub thash_calls: Vec<u64>,
}

/// The internal interface: `message` has any length and gets no prefix.
pub fn verify(set: ParamSet, key: &[u8], message: &[u8], signature: &[u8]) -> Verification {
    let sizes = [message.len().to_string(), signature.len().to_string()];
    let input = [key, message, signature].concat();
    let output = layer_tool(set, &["verify", &sizes[0], &sizes[1]], &input);
    let numbers: Vec<u64> = String::from_utf8_lossy(&output)
        .lines()
        .map(|line| line.parse().expect("a number"))
        .collect();
    Verification {
        accepted: numbers[0] == 1,
        thash_calls: numbers[1..].to_vec(),
    }
}
