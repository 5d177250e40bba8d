use zeroize::Zeroizing;

use crate::{Result, error};

/// Bytes from the operating system's generator, or the browser's.
pub fn random_bytes(len: usize) -> Result<Zeroizing<Vec<u8>>> {
    let mut bytes = Zeroizing::new(vec![0; len]);
    getrandom::fill(&mut bytes)
        .map_err(|cause| error!(Refused, "the system gives no randomness: {cause}"))?;
    Ok(bytes)
}
