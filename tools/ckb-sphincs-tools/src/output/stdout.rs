//! Standard output, without Rust's habit of reporting success when it is not open for writing.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

static WAS_CLOSED: AtomicBool = AtomicBool::new(false);

/// To be run before `main`, by which time Rust has put `/dev/null` in the place of a closed stream.
pub extern "C" fn note_if_closed() {
    #[cfg(unix)]
    WAS_CLOSED.store(as_file().is_err(), Ordering::Relaxed);
}

pub fn was_closed() -> bool {
    WAS_CLOSED.load(Ordering::Relaxed)
}

#[cfg(unix)]
fn as_file() -> io::Result<std::fs::File> {
    use std::os::fd::AsFd;
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}

#[cfg(unix)]
pub fn is_discarded() -> bool {
    use std::os::unix::fs::MetadataExt;
    let device = |file: io::Result<std::fs::Metadata>| file.ok().map(|it| it.rdev());
    let null = device(std::fs::metadata("/dev/null"));
    null.is_some() && null == device(as_file().and_then(|it| it.metadata()))
}

#[cfg(not(unix))]
pub fn is_discarded() -> bool {
    false
}

pub fn write(text: &str) -> io::Result<()> {
    #[cfg(unix)]
    let mut stream = as_file()?;
    #[cfg(not(unix))]
    let mut stream = io::stdout();
    stream.write_all(text.as_bytes())
}
