//! Whole outputs of the commands that need no node. Each file here is a transcript, whose lines
//! that start with `$` are run. `SNAPSHOTS=overwrite` rewrites the rest.

use std::path::Path;

use snapbox::{Data, assert_data_eq};

use crate::support::key;
use crate::support::user::User;

const PROMPT: &str = "$ ckb-sphincs-tools ";

fn replay(name: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tool/snapshots");
    let path = folder.join(name);
    let transcript = std::fs::read_to_string(&path).unwrap();
    let user = User::offline();
    user.save_key("key.json", &key("slh-dsa-sha2-128f", 1));

    let mut printed = Vec::new();
    for line in transcript.lines().filter_map(|it| it.strip_prefix(PROMPT)) {
        let run = user.run(line);
        let code = run.code.unwrap();
        printed.push(format!(
            "{PROMPT}{line}\n{}{}exit {code}\n",
            run.stderr, run.stdout
        ));
    }
    assert!(!printed.is_empty(), "{name} has no commands");
    assert_data_eq!(printed.join("\n"), Data::read_from(&path, None).raw());
}

#[test]
fn help_and_usage_errors() {
    replay("usage.txt");
}

#[test]
fn the_list_of_sets() {
    replay("sets.txt");
}

#[test]
fn a_keys_public_forms() {
    replay("keys.txt");
}
