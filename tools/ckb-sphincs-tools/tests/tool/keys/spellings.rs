//! The names of the sets, as other tools spell them.

use super::*;

#[test]
fn a_spelling_that_fits_one_set_is_that_set() {
    for (spelling, name) in [
        ("slh_dsa_sha2_128f", "slh-dsa-sha2-128f"),
        ("SLH_DSA_PURE_SHAKE_256S", "slh-dsa-shake-256s"),
        ("id-slh-dsa-sha2-192s", "slh-dsa-sha2-192s"),
        ("SlhDsaShake256f", "slh-dsa-shake-256f"),
        ("SPHINCS+-SHAKE-128f-simple", "sphincs-shake-128f-simple"),
        ("sphincs-shake256-256f-robust", "sphincs-shake-256f-robust"),
        ("sphincssha2128fsimple", "sphincs-sha2-128f-simple"),
        ("haraka 192s robust", "sphincs-haraka-192s-robust"),
    ] {
        assert_eq!(spelling.parse::<ParamSet>().unwrap().name(), name);
    }
    for set in ParamSet::unlimited() {
        for separator in ["", "_", " ", "\u{2013}"] {
            assert_eq!(set.name().replace('-', separator).parse(), Ok(set));
        }
    }
}

#[test]
fn any_other_names_only_the_sets_that_it_could_mean() {
    let round_3 = ["sphincs-sha2-128f-simple", "sphincs-sha2-128f-robust"];
    let all = [round_3[0], round_3[1], "slh-dsa-sha2-128f"];
    for (spelling, meanings) in [
        ("Sha2128F", &all[..]),
        ("SHA2_128F", &all),
        ("SPHINCS+-SHA2-128f", &round_3),
    ] {
        let run = User::offline().run(&format!("gen-key key.json --plaintext --set {spelling}"));
        let said = run.fails(2, "could mean").stderr;
        let named = ParamSet::unlimited()
            .map(ParamSet::name)
            .filter(|name| said.contains(name));
        assert_eq!(named.collect::<Vec<_>>(), meanings);
    }
    // Other algorithms: round 3, the pre-hashed form, and two that do not exist.
    for spelling in [
        "sphincs-sha256-128f-simple",
        "slh-dsa-sha2-128f-with-sha256",
        "slh-dsa-haraka-128f",
        "slh-dsa-sha2-128f-robust",
        "",
    ] {
        assert_fails(spelling.parse::<ParamSet>(), "unknown parameter set");
    }
}
