//! The firmware images. mk/mcu.mk says how each is built.

use std::{path::PathBuf, process::Command, sync::Mutex};

use anyhow::{Context, Result, bail, ensure};

/// The example is always built into one place, from which make copies it.
static BUILDING: Mutex<()> = Mutex::new(());

pub struct Image {
    pub path: PathBuf,
    /// Bytes of code, constants and the first values of statics.
    pub flash: usize,
    /// Bytes at the start of RAM.
    pub statics: usize,
    /// The RAM of the board that it is linked for. The stack starts at its end.
    pub board_ram: usize,
}

impl Image {
    pub fn example(set: &str, level: &str, top_bytes: usize) -> Result<Self> {
        Self::build(&format!("ours/{set}/{level}/{top_bytes}"), 16 << 10)
    }

    pub fn upstream(set: &str, level: &str) -> Result<Self> {
        Self::build(&format!("ref/{set}/{level}"), 64 << 10)
    }

    pub fn known_loop() -> Result<Self> {
        Self::build("loop", 64 << 10)
    }

    fn build(name: &str, board_ram: usize) -> Result<Self> {
        let path = PathBuf::from(format!("build/mcu/{name}.elf"));
        let turn = BUILDING.lock();
        output(Command::new("make").arg("-s").arg(&path))?;
        drop(turn);

        let sizes = output(Command::new("arm-none-eabi-size").arg(&path))?;
        let numbers = sizes.split_whitespace().flat_map(str::parse);
        let [text, data, bss, ..] = Vec::<usize>::from_iter(numbers)[..] else {
            bail!("no sizes in {sizes}");
        };
        Ok(Self {
            path,
            flash: text + data,
            statics: data + bss,
            board_ram,
        })
    }
}

fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("{command:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed:\n{errors}");
    Ok(String::from_utf8(output.stdout)?)
}
