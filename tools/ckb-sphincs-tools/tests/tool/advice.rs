//! The libraries state facts, and only this tool speaks of its flags and commands.

use std::fs;
use std::path::Path;

use crate::support::user::User;

fn commands() -> Vec<String> {
    let help = User::offline().text("--help");
    let listed = help
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    listed
        .filter(|name| name.starts_with(char::is_alphabetic))
        .map(Into::into)
        .collect()
}

fn names_flag(line: &str) -> bool {
    line.split("--")
        .skip(1)
        .any(|rest| rest.starts_with(char::is_alphabetic))
}

fn names_command(line: &str, commands: &[String]) -> bool {
    let mut quoted = line
        .split('`')
        .skip(1)
        .filter_map(|it| it.split(' ').next());
    quoted.any(|word| commands.iter().any(|it| it == word))
}

fn collect_faults(path: &Path, commands: &[String], faults: &mut Vec<String>) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            collect_faults(&entry.unwrap().path(), commands, faults);
        }
    } else if path.extension().is_some_and(|it| it == "rs") {
        for (number, line) in (1..).zip(fs::read_to_string(path).unwrap().lines()) {
            let is_comment = line.trim_start().starts_with("//");
            if !is_comment && (names_flag(line) || names_command(line, commands)) {
                faults.push(format!("{}:{number}: {}", path.display(), line.trim()));
            }
        }
    }
}

#[test]
fn no_message_of_a_library_names_a_flag_or_a_command() {
    let commands = commands();
    assert!(names_flag("\"raise --max-fee\""));
    assert!(names_command("\"see `deployment list`\"", &commands));

    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../crates");
    let mut faults = Vec::new();
    for name in ["signer", "core", "wallet", "node"] {
        let sources = crates.join(name).join("src").canonicalize().unwrap();
        collect_faults(&sources, &commands, &mut faults);
    }
    assert!(
        faults.is_empty(),
        "give these a typed cause:\n{}",
        faults.join("\n")
    );
}
