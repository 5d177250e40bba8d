//! Writes docs/reference/commands.md from the grammar, and tests that the page is current.

use std::collections::BTreeMap;
use std::path::Path;

use clap::{Arg, Command, CommandFactory};

use crate::commands::Cli;

const INTRODUCTION: &str = "\
# Commands

`make docs` writes this page from the tool's own help. [Input and output](output.md) describes
values, exit codes and JSON. Commands and flags may be spelled with hyphens or with underscores.
";

/// A flag that this many commands describe in the same words is listed once.
const SHARED_BY: usize = 3;

/// The shared flags' rows, by the flags' names.
type SharedFlags = BTreeMap<String, String>;

/// Every command that runs, with its full name.
fn leaves(command: &Command) -> Vec<(String, &Command)> {
    let mut found = Vec::new();
    for child in command.get_subcommands().filter(|it| !it.is_hide_set()) {
        let name = child.get_name();
        if child.has_subcommands() {
            for (rest, leaf) in leaves(child) {
                found.push((format!("{name} {rest}"), leaf));
            }
        } else {
            found.push((name.to_owned(), child));
        }
    }
    found
}

fn own_args(command: &Command) -> impl Iterator<Item = &Arg> {
    command
        .get_arguments()
        .filter(|arg| !arg.is_hide_set() && !arg.is_global_set() && arg.get_id() != "help")
}

fn name(arg: &Arg) -> String {
    match arg.get_long() {
        Some(long) => format!("--{long}"),
        None => arg.to_string(),
    }
}

fn row(arg: &Arg) -> String {
    let mut spellings = vec![format!("`{arg}`")];
    spellings.extend(arg.get_short().map(|short| format!("`-{short}`")));
    for alias in arg.get_visible_aliases().unwrap_or_default() {
        spellings.push(format!("`--{alias}`"));
    }

    let help = arg.get_long_help().or(arg.get_help());
    let help = help.unwrap_or_else(|| panic!("{arg} has no help"));
    let mut meaning = help.to_string().replace("\n\n", " ");
    if arg.get_action().takes_values() {
        let values = arg.get_possible_values();
        if !values.is_empty() {
            let names: Vec<_> = values.iter().map(|value| value.get_name()).collect();
            meaning += &format!(" [one of: {}]", names.join(", "));
        }
        for default in arg.get_default_values() {
            meaning += &format!(" [default: {}]", default.display());
        }
    }
    if let Some(variable) = arg.get_env() {
        meaning += &format!(" [environment: `{}`]", variable.display());
    }
    let cells = [spellings.join(", "), meaning].map(|cell| cell.replace('|', "\\|"));
    format!("| {} |\n", cells.join(" | "))
}

fn table(rows: impl Iterator<Item = String>) -> String {
    let rows: String = rows.collect();
    if rows.is_empty() {
        return rows;
    }
    format!("\n| Argument | Meaning |\n|---|---|\n{rows}")
}

/// Where a flag has several meanings, only the commonest is shared, so that a name finds one row.
fn shared_flags(commands: &[(String, &Command)]) -> SharedFlags {
    let mut uses = BTreeMap::<_, usize>::new();
    for (_, command) in commands {
        for arg in own_args(command).filter(|arg| !arg.is_positional()) {
            *uses.entry((name(arg), row(arg))).or_default() += 1;
        }
    }
    let mut uses = Vec::from_iter(uses);
    uses.retain(|(_, count)| *count >= SHARED_BY);
    uses.sort_by_key(|(_, count)| *count);
    uses.into_iter().map(|(flag, _)| flag).collect()
}

fn section(title: &str, command: &Command, shared: &SharedFlags) -> String {
    let about = command.get_long_about().or(command.get_about());
    let about = about.unwrap_or_else(|| panic!("{title} has no help"));
    let about = about.to_string();
    let paragraphs: Vec<_> = about
        .split("\n\n")
        .map(|paragraph| format!("{}.", paragraph.trim_end_matches('.')))
        .collect();
    let usage = command.clone().render_usage().to_string();
    let usage = usage.trim_start_matches("Usage: ");
    let mut text = format!(
        "\n## {title}\n\n{}\n\n```text\n{usage}\n```\n",
        paragraphs.join("\n\n")
    );

    let (common, own): (Vec<_>, Vec<_>) =
        own_args(command).partition(|arg| shared.get(&name(arg)) == Some(&row(arg)));
    text += &table(own.into_iter().map(row));
    if !common.is_empty() {
        let names: Vec<_> = common.iter().map(|it| format!("`{}`", name(it))).collect();
        text += &format!("\n[Shared flags](#shared-flags): {}.\n", names.join(", "));
    }
    text
}

fn page() -> String {
    let mut tool = Cli::command().disable_help_subcommand(true);
    tool.build();
    let commands = leaves(&tool);
    let shared = shared_flags(&commands);

    let links: Vec<_> = commands
        .iter()
        .map(|(title, _)| format!("[`{title}`](#{})", title.replace(' ', "-")))
        .collect();
    let mut page = format!("{INTRODUCTION}\n{}\n", links.join(" ·\n"));

    page += "\n## Global flags\n\nEvery command takes these.\n";
    page += &table(
        tool.get_arguments()
            .filter(|it| it.is_global_set())
            .map(row),
    );
    page += "\n## Shared flags\n\nEach command lists which of these it takes.\n";
    page += &table(shared.values().cloned());
    for (title, command) in &commands {
        page += &section(title, command, &shared);
    }
    page
}

#[test]
fn the_command_reference_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/reference/commands.md");
    if std::env::var_os("REWRITE_DOCS").is_some() {
        std::fs::write(&path, page()).unwrap();
    }
    let stored = std::fs::read_to_string(&path).unwrap();
    assert!(
        stored == page(),
        "docs/reference/commands.md is stale: run `make docs`"
    );
}
