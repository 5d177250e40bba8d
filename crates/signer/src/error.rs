use super::ParamSet;

/// Why a key, a signature or the name of a set was refused. It never holds secret bytes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No parameter set has this name. The name is not repeated: it may be a mispasted secret.
    #[error("unknown parameter set; the known sets are {}", known_sets())]
    UnknownSet,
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
    Randomness(String),
}

fn known_sets() -> String {
    let names: Vec<String> = ParamSet::all().map(ParamSet::name).collect();
    names.join(", ")
}
