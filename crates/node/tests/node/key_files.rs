//! Key files on disk.

use ckb_sphincs_core::ErrorKind::File;
use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_node::key_files::{change, create, read};
use ckb_sphincs_testkit::{assert_fails_as, key};
use tempfile::TempDir;

#[test]
fn a_file_is_replaced_only_by_one_of_the_same_key() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("key");
    let file = |seed, passphrase| KeyFile::new(&key("sphincs-sha2-128f-simple", seed), passphrase);
    let plain = file(1, None).unwrap();
    let encrypted = file(1, Some("horse")).unwrap();
    let other = file(2, None).unwrap();

    create(&path, &plain).unwrap();
    assert_fails_as(create(&path, &encrypted), File, "is not overwritten");
    change(&path, &plain, &encrypted)
        .unwrap()
        .durable()
        .unwrap();
    assert_fails_as(change(&path, &encrypted, &other), File, "holds another key");
    assert_fails_as(
        change(&path, &plain, &plain),
        File,
        "changed by another run",
    );
    assert!(read(&path).unwrap().is_encrypted());
}
