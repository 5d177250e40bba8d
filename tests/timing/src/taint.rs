//! Under valgrind: no branch or address depends on a secret.
//!
//! SK.seed, SK.prf and the randomness are marked as secret, and memcheck follows all that is
//! computed from them. Only the signer's `published.rs` marks anything as public again.

use ckb_sphincs_signer::ParamSet;

use crate::{
    leaks::Leak,
    memcheck,
    uses::{Input, SIGNING},
};

/// What went wrong with `set`.
pub fn check(set: ParamSet, leak: Option<Leak>) -> Vec<String> {
    let (n, mut faults) = (set.n(), Vec::new());
    let mut errors = memcheck::errors();
    let mut count_errors = |name: &str| {
        let before = std::mem::replace(&mut errors, memcheck::errors());
        (errors > before).then(|| format!("{name}: a branch or an address depends on a secret"))
    };

    let input = Input::new(set, 0, memcheck::make_secret);
    faults.extend(count_errors("making a key"));
    for signing in SIGNING {
        let signature = (signing.run)(&input);
        assert_eq!(signature.len(), set.signature_len());
        if let Some(leak) = leak {
            // The first FORS secret has come through the kernel.
            leak.run(&signature[n..2 * n]);
        }
        faults.extend(count_errors(signing.name));

        // Silence proves nothing if a kernel lost the marks, or if the signer cleared too many.
        let still_secret = [&input.key[..2 * n], &input.opt_rand, &signature];
        if !still_secret.into_iter().all(memcheck::is_secret) {
            faults.push(format!("{}: a secret has lost its mark", signing.name));
        }
    }
    faults
}
