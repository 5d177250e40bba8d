use super::ParamSet;

/// Why a key, a signature or the name of a set was refused. It never holds secret bytes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No parameter set has this name. The name is not repeated: it may be a mispasted secret.
    #[error(
        "unknown parameter set; a name is like slh-dsa-shake-256s (sha2 or shake) or \
         sphincs-sha2-128f-simple (sha2, shake or haraka; simple or robust), with a size of 128, \
         192 or 256 and then s or f; the limited-use sets are slh-dsa-sha2-128-24 and \
         slh-dsa-shake-128-24"
    )]
    UnknownSet,
    /// The name leaves out what tells these sets apart.
    #[error("this name could mean {}, whose keys differ: say which", one_of(.0))]
    #[cfg(feature = "std")]
    AmbiguousSet(Vec<ParamSet>),
    /// An input is not of the length that the parameter set fixes.
    #[error("the {what} has {actual} bytes, but {set} needs {expected}")]
    Length {
        what: &'static str,
        set: ParamSet,
        expected: usize,
        actual: usize,
    },
    /// The seeds of a secret key do not give the public root stored with them.
    #[error("the secret key is damaged, or is not a key of {0}")]
    KeyMismatch(ParamSet),
    /// The signature is not this key's signature of this message.
    #[error("the signature does not match the key and the message")]
    InvalidSignature,
    /// A fresh signature failed verification. Releasing it could reveal one-time secrets.
    #[error("the new signature failed its own check and was discarded; suspect faulty hardware")]
    Fault,
    /// The operating system gave no random bytes.
    #[error("the system's random number generator failed: {0}")]
    #[cfg(feature = "std")]
    Randomness(String),
    /// The caller's watcher, reader or writer asked for the work to stop.
    #[error("interrupted")]
    Interrupted,
}

#[cfg(feature = "std")]
fn one_of(sets: &[ParamSet]) -> String {
    let names: Vec<String> = sets.iter().map(ParamSet::to_string).collect();
    names.join(" or ")
}

pub(super) fn check_length(
    what: &'static str,
    set: ParamSet,
    expected: usize,
    bytes: &[u8],
) -> Result<(), Error> {
    match bytes.len() {
        actual if actual == expected => Ok(()),
        actual => Err(Error::Length {
            what,
            set,
            expected,
            actual,
        }),
    }
}
