//! Where `make` leaves what the tests and benchmarks run.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use ckb_testtool::bytes::Bytes;

pub fn project_dir() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("this crate is a folder of the project")
}

/// `SPHINCS_BUILD` points the tests at a mutant's build.
pub fn build_path(path: impl AsRef<Path>) -> PathBuf {
    let folder = std::env::var_os("SPHINCS_BUILD").unwrap_or("build".into());
    project_dir().join(folder).join(path)
}

pub fn read_built(path: impl AsRef<Path>) -> Vec<u8> {
    let path = build_path(path);
    std::fs::read(&path)
        .unwrap_or_else(|error| panic!("{}: {error}; run this through make", path.display()))
}

/// One back end's folder under `build/`.
#[derive(Clone, Copy, Debug)]
pub struct Build<'a>(pub &'a str);

pub const TUNED: Build = Build("tuned");
pub const REF: Build = Build("ref");
pub const BACKENDS: [Build; 2] = [TUNED, REF];

impl Build<'_> {
    pub fn program(self, set: impl Display, name: &str) -> Bytes {
        read_built(format!("{}/{set}/{name}", self.0)).into()
    }

    pub fn lock(self, set: impl Display) -> Bytes {
        self.program(set, "sphincsplus_lock")
    }

    pub fn all_in_one(self) -> Bytes {
        self.lock("all-in-one")
    }
}
