//! Flags that name cells.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::text::{parse_hex_array, parse_index, parse_out_point};
use ckb_types::core::DepType;
use ckb_types::packed::{CellDep, OutPoint};
use ckb_types::prelude::*;
use clap::Args;

#[derive(Args)]
#[group(skip)]
pub struct CellArgs {
    /// The transaction that made the cell
    #[arg(long, value_name = "HASH", requires = "tx_index", value_parser = parse_hex_array::<32>)]
    pub tx_hash: Option<[u8; 32]>,
    /// The cell's index among that transaction's outputs
    #[arg(long, value_name = "N", requires = "tx_hash", value_parser = parse_index)]
    pub tx_index: Option<u32>,
}

impl CellArgs {
    pub fn out_point(&self) -> Option<OutPoint> {
        Some(OutPoint::new(self.tx_hash?.into(), self.tx_index?))
    }
}

#[derive(Args)]
#[group(skip)]
pub struct CodeCellArgs {
    /// The transaction that made the lock's code cell [default: a recorded deployment]
    #[arg(long, value_name = "HASH", requires_all = ["sp_tx_index", "tx_hash"], value_parser = parse_hex_array::<32>)]
    pub sp_tx_hash: Option<[u8; 32]>,
    /// The code cell's index among that transaction's outputs
    #[arg(long, value_name = "N", requires = "sp_tx_hash", value_parser = parse_index)]
    pub sp_tx_index: Option<u32>,
}

impl CodeCellArgs {
    pub fn out_point(&self) -> Option<OutPoint> {
        Some(OutPoint::new(self.sp_tx_hash?.into(), self.sp_tx_index?))
    }
}

#[derive(Args)]
pub struct TypeDeps {
    /// Code that the cell's type script needs, if the tool does not find it; may be repeated
    #[arg(long, value_name = "HASH:INDEX[:group]", value_parser = parse_cell_dep)]
    pub cell_dep: Vec<CellDep>,
}

fn parse_cell_dep(text: &str) -> Result<CellDep> {
    let text = text.trim().to_ascii_lowercase();
    let (cell, dep_type) = match text.strip_suffix(":group") {
        Some(cell) => (cell, DepType::DepGroup),
        None => (&*text, DepType::Code),
    };
    let dep = CellDep::new_builder().out_point(parse_out_point(cell)?);
    Ok(dep.dep_type(dep_type).build())
}
