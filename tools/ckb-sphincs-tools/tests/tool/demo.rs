//! The demo.

use crate::support::user::User;
use crate::support::*;

#[test]
fn the_demo_shows_every_step_with_either_lock() {
    let user = User::offline();
    user.write("lock", embedded(SINGLE).binary);
    for flags in [
        "",
        "--lock all-in-one",
        "--bin lock --set sphincs-shake-128f-simple",
    ] {
        let report = user.json(&format!("demo {flags}"));
        let steps = report["steps"].as_array().unwrap();
        let names: Vec<_> = steps
            .iter()
            .map(|step| step["step"].as_str().unwrap())
            .collect();
        assert_eq!(
            names[..6],
            [
                "key",
                "deploy",
                "rehearse",
                "convert",
                "tamper",
                "convert_back"
            ]
        );
        assert_has(
            steps[4]["rejected"].as_str().unwrap(),
            "Inputs[0].Lock exits with code",
        );
        let fees = shannons(&steps[3]["fee"]) + shannons(&steps[5]["fee"]);
        assert_eq!(shannons(&report["returned"]), 1000 * CKB - fees);
        assert_eq!(steps[7]["step"], "migrate_claim");
        assert!(steps[5]["cycles"].as_u64() > steps[3]["cycles"].as_u64());
    }
    assert_has(
        &user.text("demo"),
        "6. Convert back with the SPHINCS+ signature\n   17,",
    );
    user.refuses(
        "demo --bin lock --set sphincs-sha2-128f-simple",
        "the rehearsal failed",
    );
    user.refuses("demo --set sphincs-sha2-128f-simple", "is not embedded");
}
