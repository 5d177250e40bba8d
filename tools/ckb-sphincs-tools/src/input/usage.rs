//! From the process's arguments to a command, or to a usage error that is safe to show.

use std::ffi::OsString;

use ckb_sphincs_core::text::printable;
use clap::builder::StyledStr;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Error, FromArgMatches};

use super::cells::check_cells;
use crate::commands::Cli;

const AMOUNT_FLAGS: [&str; 4] = ["--amount", "--fee", "--fee-rate", "--max-fee"];
const UNITS: [&str; 3] = ["ckb", "shannon", "shannons"];

pub fn parse(mut words: impl Iterator<Item = OsString>) -> Result<Cli, Error> {
    // The help repeats the name that the program was started under.
    let program = words.next().map(|it| printable(it.display()).into());
    let words = with_nodes_together(with_units(with_hyphens(words)));
    let words = program.into_iter().chain(words);
    let mut grammar = Cli::command();
    let matches = grammar.try_get_matches_from_mut(words).map_err(escape)?;
    let mut command = &mut grammar;
    let mut flags = &matches;
    while let Some((name, inner)) = flags.subcommand() {
        command = command.find_subcommand_mut(name).expect("it was matched");
        flags = inner;
    }
    let cli = Cli::from_arg_matches(&matches)?;
    let checked = check_cells(flags).and(cli.command.check());
    checked.map_err(|cause| command.error(ErrorKind::ValueValidation, cause))?;
    Ok(cli)
}

/// Makes one value of `--amount 100 CKB`, which is how the tool prints it.
fn with_units(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut joined: Vec<OsString> = Vec::new();
    for word in words {
        let is_unit = UNITS.iter().any(|unit| word.eq_ignore_ascii_case(unit));
        match &mut joined[..] {
            [.., flag, number] if is_unit && AMOUNT_FLAGS.iter().any(|it| flag == it) => {
                number.push(word);
            }
            _ => joined.push(word),
        }
    }
    joined
}

/// Moves each `--ckb-rpc URL` to the front. Of those before and after a command's name, clap would
/// keep only the latter, and one node would be trusted where the user named two.
fn with_nodes_together(words: Vec<OsString>) -> Vec<OsString> {
    let mut nodes = Vec::new();
    let mut others = Vec::new();
    let mut words = words.into_iter().peekable();
    while let Some(word) = words.next_if(|it| it != "--") {
        let is_value = |it: &OsString| !it.as_encoded_bytes().starts_with(b"-");
        if word.as_encoded_bytes().starts_with(b"--ckb-rpc=") {
            nodes.push(word);
        } else if let Some(url) = words.next_if(|it| word == "--ckb-rpc" && is_value(it)) {
            nodes.extend([word, url]);
        } else {
            others.push(word);
        }
    }
    nodes.into_iter().chain(others).chain(words).collect()
}

/// clap quotes what it refuses just as it was typed.
fn escape(mut error: Error) -> Error {
    let styled = |text: &StyledStr| StyledStr::from(printable(text));
    let escaped = error.context().filter_map(|(kind, value)| {
        let value = match value {
            _ if kind == ContextKind::Usage => return None,
            ContextValue::String(text) => ContextValue::String(printable(text)),
            ContextValue::Strings(all) => {
                ContextValue::Strings(all.iter().map(printable).collect())
            }
            ContextValue::StyledStr(text) => ContextValue::StyledStr(styled(text)),
            ContextValue::StyledStrs(all) => {
                ContextValue::StyledStrs(all.iter().map(styled).collect())
            }
            _ => return None,
        };
        Some((kind, value))
    });
    for (kind, value) in escaped.collect::<Vec<_>>() {
        error.insert(kind, value);
    }
    error
}

/// Turns `--key_file=a_b` into `--key-file=a_b`, for users of the 2023 tool.
pub fn with_hyphens(args: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let mut past_flags = false;
    args.map(move |arg| {
        past_flags |= arg == "--";
        match arg.to_str() {
            Some(flag) if flag.starts_with("--") && !past_flags => {
                let (name, value) = flag.split_at(flag.find('=').unwrap_or(flag.len()));
                (name.replace('_', "-") + value).into()
            }
            _ => arg,
        }
    })
}
