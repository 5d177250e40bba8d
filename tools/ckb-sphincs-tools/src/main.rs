//! The `ckb-sphincs-tools` program.

// SAFETY: the loader calls each pointer in this section before `main`. The function takes no
// arguments, does not unwind and only duplicates a file descriptor.
#[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
#[used]
static BEFORE_MAIN: extern "C" fn() = ckb_sphincs_tools::cli::note_if_closed;

fn main() -> std::process::ExitCode {
    ckb_sphincs_tools::cli::main()
}
