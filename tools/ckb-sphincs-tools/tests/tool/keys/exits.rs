//! A command's exit tells whether it wrote its file, whatever became of its report.

#![cfg(target_os = "linux")]

use ckb_sphincs_node::key_files;

use super::*;
use crate::support::user::PROGRAM;
use crate::support::world::World;
use crate::support::{CKB, SINGLE, cell_name, embedded};

fn in_shell(user: &User, line: &str) -> Run {
    let mut shell = user.spawnable("sh");
    shell
        .env("CKB_SPHINCS_PASSPHRASE", "old")
        .env("CKB_SPHINCS_NEW_PASSPHRASE", "new");
    Run::of(shell.args(["-c", &format!("exec \"$0\" {line}"), PROGRAM]))
}

#[test]
fn no_key_is_made_whose_phrase_could_not_be_shown() {
    let user = User::offline();
    for redirection in [">/dev/full", ">&-", "1</dev/null", "--json >&-", "<&- >&-"] {
        in_shell(
            &user,
            &format!("gen-key key.json --plaintext {redirection}"),
        )
        .fails(1, "no key was made, as the recovery phrase was not shown");
        assert_eq!(user.path("").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn a_phrase_that_is_thrown_away_on_purpose_gets_a_warning() {
    let user = User::offline();
    let run = in_shell(&user, "gen-key key.json --plaintext >/dev/null").ok();
    assert_has(&run.stderr, "the file is the key's only copy");
    assert!(user.path("key.json").exists());
    assert_eq!(
        in_shell(&user, "gen-key two.json --plaintext >phrase.txt")
            .ok()
            .stderr,
        ""
    );
}

#[test]
fn a_changed_passphrase_is_a_success_with_nowhere_to_say_so() {
    let user = User::offline();
    in_shell(&user, "gen-key key.json").ok();
    let run = in_shell(&user, "change-passphrase --key-file key.json >/dev/full").ok();
    assert_has(&run.stderr, "The old passphrase is no longer this file's");
    key_files::read(&user.path("key.json"))
        .unwrap()
        .unlock(Some("new"))
        .unwrap();
}

#[test]
fn so_is_every_other_written_file() {
    let world = World::bare("slh-dsa-sha2-128f");
    let code = world.deploy(ckb_sphincs_core::deployment::LockKind::AllInOne);
    let owner = ckb_sphincs_core::owner::Owner::AllInOne(
        Config::single_key_forms(world.key.public_key()).unwrap()[0].clone(),
    );
    world.fund(&code.lock(&owner), 500 * CKB);
    let (key, to) = (
        world.text("public-key --key-file key.json"),
        world.address_of(&world.secp),
    );
    let cell = cell_name(&world.code_cell(embedded(SINGLE).binary));
    world.write(
        "phrase.txt",
        format!("{}about ", "abandon ".repeat(11)).repeat(3),
    );
    for line in [
        "recover new.json --set slh-dsa-sha2-128f --plaintext --phrase-file phrase.txt",
        &format!("multisig create --threshold 1 --public-key {key} --out team.json"),
        &format!("tx build --key-file key.json --to {to} --amount 100 --out pay.json"),
        "tx sign pay.json --key-file key.json --yes --out signed.json",
        "tx sign pay.json --key-file key.json --yes",
        "tx combine pay.json signed.json --out all.json",
        &format!("deployment add --tx-hash {cell}"),
    ] {
        let run = in_shell(&world, &format!("{line} >/dev/full")).ok();
        assert_has(&run.stderr, "The command has done its work");
    }
    assert_eq!(world.json("tx show all.json")["complete"], true);
    assert!(world.path("new.json").exists() && world.path("team.json").exists());
}

#[test]
fn a_new_key_leaves_the_spare_of_an_old_one() {
    let (user, spare) = (User::offline(), "key.json.unfinished-old-a1B2c3");
    user.write(spare, "the only good copy");
    in_shell(&user, "gen-key key.json").ok();
    assert!(user.path(spare).exists());
    in_shell(&user, "change-passphrase --key-file key.json --plaintext").ok();
    assert!(!user.path(spare).exists());
}

#[test]
fn removing_the_passphrase_bares_no_other_name_of_the_file() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let user = User::offline();
    in_shell(&user, "gen-key key.json").ok();
    std::fs::set_permissions(user.path("key.json"), PermissionsExt::from_mode(0o444)).unwrap();
    std::fs::hard_link(user.path("key.json"), user.path("backup.json")).unwrap();
    symlink("key.json", user.path("link.json")).unwrap();
    user.write("key.json.unfinished-a1B2c3", "left by a killed run");
    in_shell(&user, "change-passphrase --key-file link.json --plaintext").ok();

    let is_encrypted = |name| key_files::read(&user.path(name)).unwrap().is_encrypted();
    assert!(!is_encrypted("key.json") && is_encrypted("backup.json"));
    assert_eq!(
        user.path("key.json")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
    assert!(user.read("key.json").ends_with("}\n") && user.path("link.json").is_symlink());
    // The three names of the key, and the home folder.
    assert_eq!(user.path("").read_dir().unwrap().count(), 4);
}
