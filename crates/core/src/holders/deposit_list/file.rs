//! A list's file: JSON with a short head, and then a line for each address.
//!
//! Other programs hand out those lines, so a reader computes each of them again from the head, and
//! takes no file that differs. Neither side ever holds more than a line of it.

use std::io::{self, BufRead, Read, Write};

use ckb_types::H256;
use ckb_types::core::ScriptHashType;
use serde::{Deserialize, Serialize};

use super::DepositList;
use super::addresses::Speller;
use crate::address::Network;
use crate::format::Format;
use crate::system::script;
use crate::tx_file::StoredOwner;
use crate::{Error, ErrorKind, Result, ensure, error};

pub(crate) const FORMAT: &str = "ckb-sphincs-deposit-addresses";
/// Room for a multisig of 255 keys.
const MAX_HEAD_LEN: u64 = 64 << 10;
const MAX_LINE_LEN: u64 = 1024;
const HEAD_END: &str = "  \"accounts\": [";
const FOOT: [&str; 2] = ["  ]", "}"];

#[derive(Serialize, Deserialize)]
struct Head {
    genesis_hash: H256,
    owner_address: String,
    owner: StoredOwner,
    code_hash: H256,
    first: u32,
    count: u32,
    accounts: [(); 0],
}

impl Format for Head {
    const NAME: &'static str = FORMAT;
}

impl DepositList {
    /// Writes the file.
    pub fn write(&self, mut out: impl Write) -> Result<()> {
        self.each_line(|line, _| {
            let written = out.write_all(line).and_then(|()| out.write_all(b"\n"));
            written.map_err(failed)
        })?;
        out.flush().map_err(failed)
    }

    /// Reads a file, and checks that every address in it is the one that its owner gives.
    pub fn read(mut source: impl BufRead) -> Result<Self> {
        let head = read_head(&mut source)?;
        let list = Self::of_head(&head)?;
        let mut source = head.as_bytes().chain(source);
        let mut found = Vec::new();
        list.each_line(|line, account| {
            found.clear();
            let mut bounded = source.by_ref().take(MAX_LINE_LEN);
            bounded.read_until(b'\n', &mut found).map_err(failed)?;
            ensure!(!found.is_empty(), File, "is damaged: it is cut short");
            match account {
                _ if found.trim_ascii() == line.trim_ascii() => Ok(()),
                Some(account) => Err(edited(&format!(
                    "the line of account {account} is not the one that its owner gives"
                ))),
                None => Err(reformatted()),
            }
        })?;
        found.clear();
        let rest = source.take(MAX_LINE_LEN).read_to_end(&mut found);
        if rest.map_err(failed)? as u64 == MAX_LINE_LEN || !found.trim_ascii().is_empty() {
            return Err(edited("it goes on after its end"));
        }
        Ok(list)
    }

    fn of_head(head: &str) -> Result<Self> {
        let head = Head::from_text(&format!("{head}]}}"))?;
        let network = Network(head.genesis_hash);
        let owner_lock = network.parse_address(&head.owner_address)?;
        let owner = (head.owner.parse()?, owner_lock);
        let code = script(&head.code_hash, ScriptHashType::Data1, &[]);
        let list = Self::numbers(head.first, head.count)
            .and_then(|accounts| Self::under(network, code, owner, accounts));
        list.map_err(|cause| cause.about("was edited").with_kind(ErrorKind::File))
    }

    /// Hands over each line of the file, with the account whose address it has.
    fn each_line(&self, mut take: impl FnMut(&[u8], Option<u32>) -> Result<()>) -> Result<()> {
        let head = Head {
            genesis_hash: self.network.0.clone(),
            owner_address: self.network.address(&self.owner_lock)?,
            owner: StoredOwner::new(&self.owner)?,
            code_hash: self.code.code_hash().into(),
            first: *self.accounts.start(),
            count: self.count(),
            accounts: [],
        };
        let head = head.to_text();
        let fields = head.lines().take_while(|it| !it.starts_with(HEAD_END));
        for line in fields.chain([HEAD_END]) {
            take(line.as_bytes(), None)?;
        }
        let speller = Speller::new(self)?;
        let mut line = Vec::new();
        for account in self.accounts() {
            line.clear();
            write!(line, "    {{ \"account\": {account}, \"address\": \"").map_err(failed)?;
            speller.spell(account, &mut line);
            line.extend_from_slice(b"\" }");
            if account != *self.accounts.end() {
                line.push(b',');
            }
            take(&line, Some(account))?;
        }
        FOOT.iter().try_for_each(|it| take(it.as_bytes(), None))
    }
}

/// The lines before the first address.
fn read_head(source: impl BufRead) -> Result<String> {
    let mut source = source.take(MAX_HEAD_LEN);
    let mut head = String::new();
    while !head.trim_end().ends_with(HEAD_END.trim_start()) {
        if source.read_line(&mut head).map_err(failed)? == 0 {
            return Err(reformatted());
        }
    }
    Ok(head.trim_start_matches('\u{feff}').into())
}

fn edited(how: &str) -> Error {
    error!(
        File,
        "was edited or reformatted: {how}. Write it again from its owner, and compare the \
         addresses that were handed out"
    )
}

/// A list's lines are checked as they were written, so other layouts are refused.
pub(crate) fn reformatted() -> Error {
    edited("its lines are not those that were written")
}

fn failed(cause: io::Error) -> Error {
    error!(File, "{cause}")
}
