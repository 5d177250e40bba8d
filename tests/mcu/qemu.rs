//! qemu's micro:bit, held by GDB's remote protocol as a debug probe holds a real board.
//!
//! Each semihosting call stops the core and comes here, so memory and the count of instructions
//! are read at an exact place, and the firmware has no code to measure itself.

use std::{
    io::{BufRead, BufReader, Read, Write},
    path::Path,
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
};

use anyhow::{Context, Result, bail, ensure};

/// Bytes of memory that fit in a packet.
const CHUNK: usize = 1024;

/// A firmware that runs for longer is stuck.
const MOST_SECONDS: &str = "600";

/// A semihosting call that waits for its result.
#[derive(Clone, Copy)]
pub enum Call {
    Open,
    Read { file: usize, at: usize, len: usize },
    Write { at: usize, len: usize },
}

pub struct Qemu {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Qemu {
    /// Stopped before its first instruction.
    pub fn new(image: &Path, ram_bytes: usize) -> Result<Self> {
        let mut process = Command::new("timeout")
            .args(["--foreground", MOST_SECONDS, "qemu-system-arm"])
            .args(["-M", "microbit", "-nodefaults", "-display", "none", "-S"])
            .args(["-global", &format!("nrf51-soc.sram-size={ram_bytes}")])
            .args(["-gdb", "stdio", "-semihosting-config", "target=gdb"])
            // The monitor tells the count only while it records.
            .args(["-icount", "shift=0,rr=record,rrfile=/dev/null", "-kernel"])
            .arg(image)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("starting qemu")?;
        Ok(Self {
            input: process.stdin.take().context("qemu's input")?,
            output: BufReader::new(process.stdout.take().context("qemu's output")?),
            process,
        })
    }

    /// Runs from reset to the first call.
    pub fn start(&mut self) -> Result<Call> {
        self.run("c")
    }

    /// Answers the call that waits, with a result or a failure, and runs to the next.
    pub fn answer(&mut self, result: Option<usize>) -> Result<Call> {
        match result {
            Some(result) => self.run(&format!("F{result:x}")),
            None => self.run("F-1,1"),
        }
    }

    fn run(&mut self, command: &str) -> Result<Call> {
        let stop = self.ask(command)?;
        let number = |field| usize::from_str_radix(field, 16);
        Ok(match Vec::from_iter(stop.split(','))[..] {
            ["Fopen", ..] => Call::Open,
            ["Fread", file, at, len] => Call::Read {
                file: number(file)?,
                at: number(at)?,
                len: number(len)?,
            },
            ["Fwrite", _, at, len] => Call::Write {
                at: number(at)?,
                len: number(len)?,
            },
            _ => bail!("the firmware panicked or ended: {stop}"),
        })
    }

    /// All that the core has run since reset.
    pub fn instructions(&mut self) -> Result<u64> {
        let mut text = Vec::new();
        let mut packet = self.ask(&format!("qRcmd,{}", hex::encode("info replay")))?;
        while packet != "OK" {
            text.extend(hex::decode(packet.trim_start_matches('O'))?);
            packet = self.receive()?;
        }
        let text = String::from_utf8(text)?;
        let (_, count) = text.split_once("count = ").context(text.clone())?;
        Ok(count.trim().parse()?)
    }

    /// r0 to r15.
    pub fn registers(&mut self) -> Result<Vec<[u8; 4]>> {
        let bytes = hex::decode(self.ask("g")?)?;
        Ok(bytes.as_chunks().0[..16].to_vec())
    }

    pub fn read(&mut self, at: usize, len: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for start in (at..at + len).step_by(CHUNK) {
            let size = CHUNK.min(at + len - start);
            bytes.extend(hex::decode(self.ask(&format!("m{start:x},{size:x}"))?)?);
        }
        Ok(bytes)
    }

    pub fn write(&mut self, at: usize, bytes: &[u8]) -> Result<()> {
        for (start, chunk) in (at..).step_by(CHUNK).zip(bytes.chunks(CHUNK)) {
            let command = format!("M{start:x},{:x}:{}", chunk.len(), hex::encode(chunk));
            ensure!(self.ask(&command)? == "OK", "no memory at {start:#x}");
        }
        Ok(())
    }

    fn ask(&mut self, command: &str) -> Result<String> {
        self.send(command)?;
        self.receive()
    }

    /// qemu takes a new packet as the acknowledgement of its last.
    fn send(&mut self, command: &str) -> Result<()> {
        let checksum = command.bytes().fold(0, u8::wrapping_add);
        let packet = format!("${command}#{checksum:02x}");
        Ok(self.input.write_all(packet.as_bytes())?)
    }

    fn receive(&mut self) -> Result<String> {
        let mut packet = Vec::new();
        self.output.skip_until(b'$')?;
        self.output.read_until(b'#', &mut packet)?;
        if packet.pop() != Some(b'#') {
            let mut said = String::new();
            let mut errors = self.process.stderr.take().context("qemu has ended")?;
            errors.read_to_string(&mut said)?;
            bail!("qemu ended: {said}");
        }
        Ok(String::from_utf8(packet)?)
    }
}

impl Drop for Qemu {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.send("k");
        let _ = self.process.wait();
    }
}
