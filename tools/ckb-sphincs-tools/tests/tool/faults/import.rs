//! The import of an earlier release's home folder.

use super::trial::Trial;
use super::*;
use crate::support::old_homes::Release;
use crate::support::scene::Scene;

const SECOND: Release = Release::SECOND;

#[test]
#[ignore = "needs strace"]
fn an_import_is_finished_by_the_next_run_and_loses_no_file() {
    let scene = Scene::left_by(SECOND);
    let folder = scene.path(&format!("home/{:#x}", scene.network().0));
    let old_files = Snapshot::of(&folder);
    let names = SECOND.scenario()["payments"].take();
    let hashes = Vec::from_iter(
        names
            .as_object()
            .unwrap()
            .keys()
            .map(|it| SECOND.tx_hash(it)),
    );
    let trial = Trial::new(&scene, "tx status --id final --json", &hashes);
    let mut chosen = faults(&trial.calls, 12);
    // Each of these moves the folder from one state to the next.
    let renames = trial
        .calls
        .iter()
        .filter(|it| it.name.starts_with("rename"));
    chosen.extend(renames.flat_map(Call::faults));
    trial.run(chosen, |run, context| {
        assert!(!run.stdout.contains("unused"), "{context}");
        // An earlier release takes an absent shelf for an empty one.
        assert!(folder.join("ids").exists(), "{context}");
        trial.rerun(context);
        for (path, content) in &old_files.0 {
            let kept = folder
                .join("old-records")
                .join(path.strip_prefix(&folder).unwrap());
            assert_eq!(fs::read(kept).ok().as_ref(), Some(content), "{context}");
        }
    });
}

#[test]
#[ignore = "needs strace"]
fn a_mount_that_cannot_exchange_names_is_imported_too() {
    let scene = Scene::left_by(SECOND);
    let mount = [PLAIN_MOUNT[0], PLAIN_MOUNT[2], PLAIN_MOUNT[3]];
    let (run, _) = traced(&scene, "tx status --id final --json", &mount);
    assert_eq!(run.json()["status"], "committed");
    assert!(
        scene
            .path(&format!("home/{:#x}/ids", scene.network().0))
            .is_file()
    );
}

#[test]
#[ignore = "needs strace"]
fn a_read_only_folder_is_read_as_it_is() {
    let scene = Scene::left_by(SECOND);
    let before = Snapshot::of(&scene.path(""));
    let read_only = ["?mkdir,mkdirat:error=EROFS"];
    let (run, _) = traced(&scene, "tx status --id final --json", &read_only);
    assert_eq!(run.json()["status"], "committed");
    assert!(Snapshot::of(&scene.path("")) == before);
}
