//! Judges one file: proves its kernels, then its verifiers, and then the code around them.

use std::io::Read;

use ckb_vm::Bytes;

use crate::contracts::Kernel;
use crate::envelope;
use crate::program::{Program, Result, Stretch, VERSIONS};
use crate::sets::{Set, sets_of};
use crate::verifier::{self, Verifier};

#[derive(Clone)]
pub struct Lock {
    pub name: String,
    pub path: String,
    pub file: Bytes,
    pub sets: Vec<Set>,
}

/// What is proved of a file under one version of the VM, short of the whole theorem.
pub struct Parts {
    pub version: u32,
    pub kernels: Vec<(Kernel, Stretch)>,
    pub verifiers: Vec<Verifier>,
}

/// Far above any lock. A cell cannot hold so much.
const MAX_SIZE: u64 = 16 << 20;

impl Lock {
    /// `name` is a set, `all-in-one` or `delegate`.
    pub fn read(name: &str, path: &str) -> Result<Self> {
        let mut file = Vec::new();
        let opened = std::fs::File::open(path);
        let read = opened.and_then(|opened| opened.take(MAX_SIZE + 1).read_to_end(&mut file));
        if read.map_err(|error| format!("cannot read {path}: {error}"))? as u64 > MAX_SIZE {
            return Err(format!("{path} has more than {MAX_SIZE} bytes"));
        }
        if !file.starts_with(b"\x7fELF") {
            return Err(format!(
                "{path} is not a program. If it is a cell's data in hex, decode it with `xxd -r -p`"
            ));
        }
        Ok(Self {
            name: name.into(),
            path: path.into(),
            file: file.into(),
            sets: sets_of(name)?,
        })
    }

    /// The same lock with other bytes at this address.
    pub fn patched(&self, address: u64, bytes: &[u8]) -> Self {
        let elf = ckb_vm::elf::parse_elf::<u64>(&self.file, VERSIONS[0]).expect("a program");
        let segment = elf.actions.iter().rfind(|action| action.addr <= address);
        let segment = segment.expect("a loaded address");
        let at = segment.source.start + address - segment.addr - segment.offset_from_addr;
        let mut file = self.file.to_vec();
        file[at as usize..][..bytes.len()].copy_from_slice(bytes);
        Self {
            file: file.into(),
            ..self.clone()
        }
    }

    pub fn needed_kernels(&self) -> Vec<Kernel> {
        let mut kernels = Vec::new();
        for kernel in self.sets.iter().flat_map(|set| set.kernels()) {
            if !kernels.contains(&kernel) {
                kernels.push(kernel);
            }
        }
        kernels
    }

    /// Proves every kernel under one version of the VM, and gives their code. The error has a
    /// line for each kernel that is not proved, and for any other generated code.
    pub fn prove_kernels(&self, version: u32) -> Result<Vec<(Kernel, Stretch)>> {
        let program = &mut Program::load(&self.file, version)?;
        let mut unproved = program.generated_code();
        let (mut proved, mut missing) = (Vec::<(_, Stretch)>::new(), Vec::new());
        for kernel in self.needed_kernels() {
            let fits = |stretch: &Stretch| kernel.prove(program, stretch).is_ok();
            match unproved.iter().position(fits) {
                Some(i) => {
                    let mut code = unproved.remove(i);
                    code.subroutines.retain(|it| program.jumped_to.contains(it));
                    proved.push((kernel, code));
                }
                None => missing.push(kernel),
            }
        }
        // A subroutine is part of each proof that runs through it.
        let called = Vec::from_iter(proved.iter().flat_map(|(_, code)| code.subroutines.clone()));
        unproved.retain(|stretch| !called.contains(&stretch.code.start));

        let mut faults = Vec::new();
        for kernel in missing {
            let tried = unproved.iter().filter_map(|stretch| {
                let reason = kernel.prove(program, stretch).err()?;
                Some(format!("; at {:#x}, {reason}", stretch.code.start))
            });
            let reasons = String::from_iter(tried.take(3));
            faults.push(format!(
                "{kernel}: no code in the file is proved to be it{reasons}"
            ));
        }
        if faults.is_empty() {
            let stray = |start| {
                format!("the code at {start:#x} looks generated, and is no kernel of this lock")
            };
            faults.extend(unproved.iter().map(|stretch| stray(stretch.code.start)));
        }
        if faults.is_empty() {
            Ok(proved)
        } else {
            Err(faults.join("\n"))
        }
    }

    /// The kernels and the verifiers.
    pub fn prove_parts_under(&self, version: u32) -> Result<Parts> {
        let kernels = self.prove_kernels(version)?;
        let program = &mut Program::load(&self.file, version)?;
        let verifiers = verifier::prove(program, &self.sets, &kernels)?;
        Ok(Parts {
            version,
            kernels,
            verifiers,
        })
    }

    /// The same under each version of the VM.
    pub fn prove_parts(&self) -> Result<Vec<Parts>> {
        let prove = |version| self.prove_parts_under(version);
        VERSIONS.into_iter().map(prove).collect()
    }

    /// The rest of the theorem, from the file's entry to its exit.
    pub fn prove_rest(&self, parts: &Parts) -> Result<()> {
        let proved = envelope::prove(self, parts.version, &parts.kernels, &parts.verifiers);
        proved.map_err(|reason| format!("under VM {}, {reason}", parts.version))
    }
}
