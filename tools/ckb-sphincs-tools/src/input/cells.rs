//! Flags that name cells.

use ckb_sphincs_core::text::{bare, parse_hex_array, parse_index, parse_out_point};
use ckb_sphincs_core::{Result, ensure};
use ckb_types::core::DepType;
use ckb_types::packed::{CellDep, OutPoint};
use ckb_types::prelude::*;
use clap::{ArgMatches, Args};

/// A transaction's hash, with the index of an output if it was written `HASH:INDEX`.
#[derive(Clone, Copy)]
pub struct CellName {
    hash: [u8; 32],
    index: Option<u32>,
}

impl CellName {
    fn parse(text: &str) -> Result<Self> {
        let (hash, index) = match bare(text).split_once([':', '-']) {
            Some((hash, index)) => (hash, Some(parse_index(index)?)),
            None => (text, None),
        };
        let hash = parse_hex_array(hash)?;
        Ok(Self { hash, index })
    }

    fn at(self, index: Option<u32>) -> Option<OutPoint> {
        Some(OutPoint::new(self.hash.into(), self.index.or(index)?))
    }
}

/// Each cell needs one index, from either flag. clap cannot make a rule depend on a value's form.
pub fn check_cells(flags: &ArgMatches) -> Result<()> {
    for stem in ["tx", "sp_tx"] {
        let Ok(Some(name)) = flags.try_get_one::<CellName>(&format!("{stem}_hash")) else {
            continue;
        };
        let apart = flags.get_one::<u32>(&format!("{stem}_index")).copied();
        let stem = stem.replace('_', "-");
        ensure!(
            name.at(apart).is_some(),
            Input,
            "--{stem}-index is required, unless the cell is written --{stem}-hash HASH:INDEX"
        );
        let agree = name
            .index
            .zip(apart)
            .is_none_or(|(one, other)| one == other);
        ensure!(
            agree,
            Input,
            "--{stem}-hash and --{stem}-index name different outputs"
        );
    }
    Ok(())
}

#[derive(Args)]
#[group(skip)]
pub struct CellArgs {
    /// The transaction that made the cell, or the cell itself as HASH:INDEX
    #[arg(long, value_name = "HASH[:INDEX]", value_parser = CellName::parse)]
    pub tx_hash: Option<CellName>,
    /// The cell's index among that transaction's outputs
    #[arg(long, value_name = "N", requires = "tx_hash", value_parser = parse_index)]
    pub tx_index: Option<u32>,
}

impl CellArgs {
    pub fn out_point(&self) -> Option<OutPoint> {
        self.tx_hash?.at(self.tx_index)
    }
}

#[derive(Args)]
#[group(skip)]
pub struct CodeCellArgs {
    /// The transaction that made the lock's code cell [default: a recorded deployment]
    #[arg(long, value_name = "HASH[:INDEX]", requires = "tx_hash", value_parser = CellName::parse)]
    pub sp_tx_hash: Option<CellName>,
    /// The code cell's index among that transaction's outputs
    #[arg(long, value_name = "N", requires = "sp_tx_hash", value_parser = parse_index)]
    pub sp_tx_index: Option<u32>,
}

impl CodeCellArgs {
    pub fn out_point(&self) -> Option<OutPoint> {
        self.sp_tx_hash?.at(self.sp_tx_index)
    }
}

#[derive(Args)]
pub struct TypeDeps {
    /// Code that a cell's type script or lock needs, if the tool does not find it; may be repeated
    #[arg(long, value_name = "HASH:INDEX[:group]", value_parser = parse_cell_dep)]
    pub cell_dep: Vec<CellDep>,
}

fn parse_cell_dep(text: &str) -> Result<CellDep> {
    let text = bare(text).to_ascii_lowercase();
    let (cell, dep_type) = match text.strip_suffix(":group") {
        Some(cell) => (cell, DepType::DepGroup),
        None => (&*text, DepType::Code),
    };
    let dep = CellDep::new_builder().out_point(parse_out_point(cell)?);
    Ok(dep.dep_type(dep_type).build())
}
