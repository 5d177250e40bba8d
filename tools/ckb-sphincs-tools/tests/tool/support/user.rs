//! Runs the program as a user would, in a folder of their own.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_node::key_files;
use ckb_sphincs_testkit::Run;
use ckb_sphincs_testkit::old_homes::copy_over;
use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_ckb-sphincs-tools");

pub struct User {
    folder: TempDir,
    url: String,
}

impl User {
    pub fn new(url: &str) -> Self {
        let (folder, url) = (TempDir::new().unwrap(), url.to_owned());
        Self { folder, url }
    }

    /// Any use of a node fails, as the address is not a URL.
    pub fn offline() -> Self {
        Self::new("offline")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn save_key(&self, name: &str, key: &SecretKey) {
        key_files::create(&self.path(name), &KeyFile::new(key, None).unwrap()).unwrap();
    }

    /// Replaces a key file by one with a passphrase.
    pub fn encrypt_key(&self, name: &str, key: &SecretKey, passphrase: &str) {
        self.write(name, KeyFile::new(key, Some(passphrase)).unwrap().to_text());
    }

    /// Copies the home folder as it is now, and returns the flag that uses the copy.
    pub fn other_machine(&self) -> &'static str {
        copy_over(&self.path("home"), &self.path("elsewhere"));
        "--home elsewhere"
    }

    /// Any program, with this user's folder and settings.
    pub fn spawnable(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.folder.path())
            .env("CKB_SPHINCS_HOME", self.path("home"))
            .env("CKB_SPHINCS_RPC", &self.url)
            // With an empty list, no flag leads to a public endpoint or to the usual local address.
            .env("CKB_SPHINCS_ENDPOINTS", "")
            .env_remove("CKB_SPHINCS_PASSPHRASE")
            .env_remove("CKB_SPHINCS_NEW_PASSPHRASE")
            .env_remove("CKB_SPHINCS_FROM_PASSPHRASE")
            .stdin(Stdio::null());
        command
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.spawnable(PROGRAM);
        command.args(line.split_whitespace());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).json()
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, message: &str) -> Run {
        self.run(line).fails(1, message)
    }

    #[track_caller]
    pub fn text(&self, line: &str) -> String {
        self.run(line).ok().stdout.trim().to_owned()
    }

    #[track_caller]
    pub fn address(&self, flags: &str) -> String {
        self.json(&format!("address {flags}"))["address"]
            .as_str()
            .unwrap()
            .into()
    }

    #[track_caller]
    pub fn balance(&self, flags: &str) -> u64 {
        super::shannons(&self.json(&format!("balance {flags}"))["total"])
    }
}
