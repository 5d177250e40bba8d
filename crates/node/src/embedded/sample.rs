//! What the demos put on an [`EmbeddedChain`]: an old wallet's funds, and a token.

use ckb_sphincs_core::amount::SHANNONS_PER_CKB;
use ckb_sphincs_core::asset::dao;
use ckb_sphincs_core::cell::{plain_output, smallest};
use ckb_sphincs_core::system::{TYPE_ID, permanent_lock, script, secp_lock};
use ckb_sphincs_wallet::secp::SecpRoot;
use ckb_types::bytes::Bytes;
use ckb_types::core::{ScriptHashType, TransactionView};
use ckb_types::packed::{CellDep, CellInput, OutPoint, Script};
use ckb_types::prelude::*;
use ckb_types::{H256, h256};

use super::EmbeddedChain;

/// The branch, index and CKB of each plain cell.
const CELLS: [(u32, usize, u64); 3] = [(0, 0, 61), (0, 17, 2500), (1, 4, 439)];
const DEPOSIT: u64 = 10_000 * SHANNONS_PER_CKB;

/// The Type ID of xUDT's code on testnet.
const XUDT: H256 = h256!("0x44ec8b96663e06cc94c8c468a4d46d7d9af69eaf418f6390c9f11bb763dda0ae");
/// The type of the cell that names an xUDT token.
const UNIQUE_CELL: H256 =
    h256!("0x2c8c11c985da60b0a330c61a85507416d6382c130ba67f0c47ab071e00aec628");
/// The decimals, and then the name and the symbol, each after its length.
const LABEL: &[u8] = b"\x02\x0aDemo token\x04DEMO";
const UNITS_PER_TOKEN: u128 = 100;

/// Gives a wallet 3,000 CKB at three addresses, and a deposit of 10,000 CKB in the Nervos DAO.
///
/// # Panics
///
/// If the wallet is a bare key, which has one address.
pub fn fund_wallet(chain: &EmbeddedChain, root: &SecpRoot) {
    for (branch, index, ckb) in CELLS {
        let key = root.branch(branch).nth(index);
        let lock = secp_lock(key.expect("the root has a chain code").lock_arg());
        let output = plain_output(&lock, ckb * SHANNONS_PER_CKB);
        chain.issue(output, Bytes::new(), &[]);
    }
    let (output, data) = dao::deposit(&secp_lock(root.master().lock_arg()), DEPOSIT);
    chain.issue(output, data, &[]);
}

/// The token DEMO, which a wallet takes for an xUDT. xUDT's binary is not this project's to ship, so
/// a program that accepts everything stands in for it.
pub struct Token {
    script: Script,
    code: CellDep,
}

impl Token {
    /// Puts its code and its name on the chain.
    pub fn issue(chain: &EmbeddedChain) -> Self {
        let nobody = permanent_lock();
        let type_id = script(&TYPE_ID, ScriptHashType::Type, XUDT.as_bytes());
        let code_hash = type_id.calc_script_hash().into();
        let (output, data) = smallest(&nobody, Some(type_id), program_exiting_with(0));
        let code = CellDep::new_builder().out_point(chain.issue(output, data, &[]));
        let issuer = nobody.calc_script_hash();
        let token = Self {
            script: script(&code_hash, ScriptHashType::Type, issuer.as_slice()),
            code: code.build(),
        };

        let unique = script(&UNIQUE_CELL, ScriptHashType::Data1, &[0; 20]);
        let cells = [
            smallest(&nobody, Some(token.script.clone()), amount(1)),
            smallest(&nobody, Some(unique), LABEL.into()),
        ];
        let capacities = cells.iter().map(|(output, _)| u64::from(output.capacity()));
        let funds = chain.issue(plain_output(&nobody, capacities.sum()), Bytes::new(), &[]);
        let mut tx = TransactionView::new_advanced_builder()
            .input(CellInput::new(funds, 0))
            .cell_dep(token.code.clone());
        for (output, data) in cells {
            tx = tx.output(output).output_data(data);
        }
        chain.insert(&tx.build());
        token
    }

    /// Makes a cell with so many whole tokens.
    pub fn give(&self, chain: &EmbeddedChain, lock: &Script, tokens: u32) -> OutPoint {
        let (output, data) = smallest(lock, Some(self.script.clone()), amount(tokens));
        chain.issue(output, data, std::slice::from_ref(&self.code))
    }
}

fn amount(tokens: u32) -> Bytes {
    Bytes::copy_from_slice(&(u128::from(tokens) * UNITS_PER_TOKEN).to_le_bytes())
}

/// A RISC-V program that only exits with `code`.
pub fn program_exiting_with(code: u8) -> Bytes {
    const BASE: u64 = 0x10000;
    const HEADERS: u64 = 64 + 56;
    // li a0, code; li a7, 93; ecall
    let text = [
        0x0000_0513 | u32::from(code) << 20,
        0x05d0_0893,
        0x0000_0073,
    ];
    let len = HEADERS + 12;
    let mut elf = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
    elf.extend([2u16, 243, 1, 0].map(u16::to_le_bytes).as_flattened());
    elf.extend([BASE + HEADERS, 64, 0].map(u64::to_le_bytes).as_flattened());
    elf.extend(
        [0u16, 0, 64, 56, 1, 64, 0, 0]
            .map(u16::to_le_bytes)
            .as_flattened(),
    );
    elf.extend([1u32, 5].map(u32::to_le_bytes).as_flattened());
    elf.extend(
        [0, BASE, BASE, len, len, 0x1000]
            .map(u64::to_le_bytes)
            .as_flattened(),
    );
    elf.extend(text.map(u32::to_le_bytes).as_flattened());
    elf.into()
}
