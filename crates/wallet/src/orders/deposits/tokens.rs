//! Which tokens at deposit addresses can move, and with what code.

use std::collections::{BTreeMap, HashMap};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::asset::Facts;
use ckb_sphincs_core::asset::token::{self, Token};
use ckb_sphincs_core::cell::Cell;
use ckb_types::H256;
use ckb_types::core::ScriptHashType;
use ckb_types::packed::{CellDep, Script};

use super::packing::Lot;
use crate::checks::scripts;
use crate::code::{CodeFinder, is_permanent};
use crate::funds::Reason;
use crate::tokens::well_known;
use crate::view::View;

/// Each kind costs look-ups, and anyone can issue one. Named and well-known ones come first.
const MAX_KINDS: usize = 256;

#[derive(Default)]
pub(super) struct Tokens {
    /// The cells that can move, those of each token together.
    pub lots: Vec<Lot>,
    pub facts: Facts,
    /// The cell with each token's code.
    code: HashMap<Script, Cell>,
    /// The cells of the deps that the user has named.
    given: Vec<Cell>,
}

impl Tokens {
    /// Takes the tokens out of `left`, and puts back with their reason those that cannot move.
    pub fn take(
        view: View,
        left: &mut Vec<(Cell, Reason)>,
        named: Option<&[H256]>,
        type_deps: &[CellDep],
    ) -> Result<Self> {
        let trusted = match named {
            Some(named) => named.to_vec(),
            None => Vec::from_iter(well_known(view.network()).into_iter().map(|it| it.0)),
        };
        let may_be_token = |(cell, reason): &mut (Cell, Reason)| {
            *reason == Reason::TypeScript && Token::could_be_in(cell)
        };
        let listed = left.extract_if(.., may_be_token).map(|(cell, _)| cell);
        let mut kinds = BTreeMap::<(bool, H256), Vec<Cell>>::new();
        for cell in view.whole(listed.collect())? {
            let hash: H256 = type_of(&cell).calc_script_hash().into();
            let is_a_strangers = !trusted.contains(&hash);
            kinds.entry((is_a_strangers, hash)).or_default().push(cell);
        }

        let mut tokens = Self {
            given: scripts::resolve_deps(type_deps.to_vec(), |it| view.chain.live_cell(it))?,
            ..Self::default()
        };
        let mut finder = CodeFinder::new(view, type_deps);
        for (at, ((is_a_strangers, _), cells)) in kinds.into_iter().enumerate() {
            let obstacle = if is_a_strangers && named.is_some() {
                Some(Reason::Asked)
            } else if at >= MAX_KINDS {
                Some(Reason::TypeScript)
            } else {
                tokens.learn(&mut finder, &cells)?
            };
            if let Some(reason) = obstacle {
                left.extend(cells.into_iter().map(|cell| (cell, reason)));
                continue;
            }
            let script = type_of(&cells[0]);
            let code = &tokens.code[&script];
            // Code that is named by its type is in one cell, which the token's users rely on anyway.
            let is_by_type = script.hash_type() == ScriptHashType::Type.into();
            let is_steady = is_permanent(code)
                || tokens.given.contains(code)
                || (is_by_type && !is_a_strangers);
            tokens
                .lots
                .extend(cells.into_iter().map(|cell| Lot { cell, is_steady }));
        }
        Ok(tokens)
    }

    /// Finds the code of one token's cells. Returns why they cannot move, if they cannot.
    fn learn(&mut self, finder: &mut CodeFinder, cells: &[Cell]) -> Result<Option<Reason>> {
        let script = type_of(&cells[0]);
        let is_by_type = script.hash_type() == ScriptHashType::Type.into();
        if !is_by_type && Token::of(&cells[0], &self.facts).is_none() {
            return Ok(Some(Reason::TypeScript));
        }
        let Some(code) = finder.type_code(&script, &Vec::from_iter(cells))? else {
            return Ok(Some(Reason::NoCode));
        };
        self.facts.add_token_code(&code);
        let amounts = Vec::from_iter(cells.iter().filter_map(|it| Token::of(it, &self.facts)));
        if amounts.is_empty() {
            return Ok(Some(Reason::TypeScript));
        }
        self.code.insert(script, code);
        // An issuer can mint more than a sum can hold.
        Ok(token::sum(&amounts).is_err().then_some(Reason::Refused))
    }

    /// The code cells that the tokens among `cells` need, each once. The named ones go along, as a
    /// token's extension can need them.
    pub fn code_for(&self, cells: &[Cell]) -> Vec<Cell> {
        let mut needed = Vec::<Cell>::new();
        for script in cells.iter().filter_map(|it| it.output.type_().to_opt()) {
            for code in [&self.code[&script]].into_iter().chain(&self.given) {
                if needed.iter().all(|it| it.out_point != code.out_point) {
                    needed.push(code.clone());
                }
            }
        }
        needed
    }
}

fn type_of(cell: &Cell) -> Script {
    cell.output.type_().to_opt().unwrap_or_default()
}
