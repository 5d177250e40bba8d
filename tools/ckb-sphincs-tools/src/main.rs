//! The `ckb-sphincs-tools` program: arguments, prompts and printing over the wallet library.

mod commands;
mod context;
mod input;
mod output;
#[cfg(test)]
mod reference;
mod sender;
#[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
mod static_libc;

use std::process::ExitCode;

use ckb_sphincs_core::ErrorKind;

use self::context::Context;

/// The exit code when a transaction may still commit. Usage errors have clap's 2.
const UNSETTLED: u8 = 3;

// SAFETY: the loader calls each pointer in this section before `main`. The function takes no
// arguments, does not unwind and only duplicates a file descriptor.
#[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
#[used]
static BEFORE_MAIN: extern "C" fn() = output::stdout::note_if_closed;

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
    static_libc::use_own_lookups();
    let words = input::double_click::arguments().into_iter();
    let cli = input::usage::parse(words).unwrap_or_else(|error| error.exit());
    let context = Context::new(cli.global);
    let Err(error) = commands::run(&context, cli.command) else {
        return ExitCode::SUCCESS;
    };
    context.ui.fail(&error);
    match error.kind() {
        ErrorKind::Unsettled => ExitCode::from(UNSETTLED),
        _ => ExitCode::FAILURE,
    }
}
