//! The `ckb-sphincs-tools` program.

fn main() -> std::process::ExitCode {
    ckb_sphincs_tools::cli::main()
}
