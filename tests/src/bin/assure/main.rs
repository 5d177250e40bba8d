//! The evidence of docs/security.md. `tests/assurance.mk` builds what each command needs.

mod kernel_mutants;
mod long_runs;
mod memory;
mod seeds;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use ckb_sphincs_tests::differential::Tally;
use ckb_sphincs_tools::sphincs::ParamSet;
use clap::Parser;

#[derive(Parser)]
enum Command {
    /// Seeded and damaged transactions on both back ends of every lock.
    Differential { transactions: usize, seed: u32 },
    /// Changes each byte of the default lock's field in turn, on both back ends.
    EveryByte { seed: u32 },
    /// Removes every STRIDEth instruction of these kernels in turn; their tests must notice.
    KernelMutants {
        stride: NonZeroUsize,
        kernels: Vec<String>,
    },
    /// The stack and static memory of every tuned lock.
    Memory,
    /// Writes the seed corpora of the C fuzz targets, which number the sets in this order.
    Seeds {
        folder: PathBuf,
        sets: Vec<ParamSet>,
    },
}

fn print_tally(tally: &Tally) {
    for (code, count) in tally {
        println!("exit code {code:2}: {count}");
    }
    let total: u64 = tally.values().sum();
    println!("tuned, ref and the model agree on {total} transactions");
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    match Command::parse() {
        Command::Differential { transactions, seed } => {
            print_tally(&long_runs::seeded(transactions, seed));
        }
        Command::EveryByte { seed } => print_tally(&long_runs::every_byte(seed)),
        Command::KernelMutants { stride, kernels } => {
            if !kernel_mutants::all_are_caught(&kernels, stride.get()) {
                return Err("a kernel's test missed a mutant".into());
            }
        }
        Command::Memory => memory::print_table(),
        Command::Seeds { folder, sets } => seeds::write(&folder, &sets)?,
    }
    Ok(())
}
