//! Telling a double click from a command with no arguments, which asks for help.

use std::env;
use std::ffi::OsString;

/// The process's arguments. After a double click, they are those of `app`.
pub fn arguments() -> Vec<OsString> {
    let mut words = Vec::from_iter(env::args_os());
    if words.len() == 1 && is_double_click() {
        words.push("app".into());
    }
    words
}

/// Explorer gives a program a console of its own, where a shell shares its console.
#[cfg(windows)]
fn is_double_click() -> bool {
    use std::io::{self, IsTerminal};

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetConsoleProcessList(list: *mut u32, len: u32) -> u32;
    }
    let mut list = [0; 2];
    // SAFETY: the list has room for as many ids as the call is told.
    let processes = unsafe { GetConsoleProcessList(list.as_mut_ptr(), 2) };
    processes == 1 && io::stdout().is_terminal()
}

/// Finder starts the program inside its bundle, and with no terminal.
#[cfg(target_os = "macos")]
fn is_double_click() -> bool {
    let program = env::current_exe().unwrap_or_default();
    let is_bundled = program
        .parent()
        .is_some_and(|it| it.ends_with("Contents/MacOS"));
    is_bundled && has_no_reader()
}

/// A file manager starts it on a desktop, and with no terminal.
#[cfg(all(unix, not(target_os = "macos")))]
fn is_double_click() -> bool {
    let is_set = |name: &str| env::var_os(name).is_some_and(|it| !it.is_empty());
    (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")) && has_no_reader()
}

/// Whether help would reach neither a terminal nor a script's pipe.
#[cfg(unix)]
fn has_no_reader() -> bool {
    use std::fs::File;
    use std::io::{self, IsTerminal};
    use std::os::fd::AsFd;
    use std::os::unix::fs::FileTypeExt;

    let output = io::stdout().as_fd().try_clone_to_owned().map(File::from);
    let output = output.and_then(|it| it.metadata());
    let is_piped = output.is_ok_and(|it| it.file_type().is_fifo());
    !is_piped && !io::stdin().is_terminal() && !io::stderr().is_terminal()
}
