//! Finding the code of other people's scripts, and so which cells are tokens.

use std::collections::HashMap;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::asset::token::{Standard, Token};
use ckb_sphincs_core::asset::{Asset, Facts};
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::search::{MAX_DEPS_PER_TRANSACTION, among, among_deps_of};
use ckb_sphincs_core::system::known_deps;
use ckb_types::core::ScriptHashType;
use ckb_types::packed::{Byte32, CellDep, Script};

use crate::tokens::label_of;
use crate::view::{View, finish};

// Anyone can send a cell, and so choose what is looked up here. These bound the work, and
// using one up costs a cell given away for each step.
const MAX_UNKNOWN_CODES: usize = 64;
const MAX_TRANSACTIONS_PER_CODE: usize = 64;

/// Looks for code, and remembers what it has found.
pub(crate) struct CodeFinder<'w> {
    view: View<'w>,
    /// Where the user says to look first.
    given: &'w [CellDep],
    found: HashMap<(Byte32, u8), Cell>,
}

fn code_name(script: &Script) -> (Byte32, u8) {
    (script.code_hash(), script.hash_type().into())
}

impl<'w> CodeFinder<'w> {
    pub fn new(view: View<'w>, given: &'w [CellDep]) -> Self {
        Self {
            view,
            given,
            found: HashMap::new(),
        }
    }

    /// A live cell with the code of the type script of `cells`. The transaction that made a cell
    /// had to run that script.
    pub fn type_code(&mut self, script: &Script, cells: &[&Cell]) -> Result<Option<Cell>> {
        let mut parents: Vec<Byte32> = cells.iter().map(|it| it.out_point.tx_hash()).collect();
        parents.dedup();
        // The newest are the likeliest to know where the code is now.
        self.find(script, &[], parents.into_iter().rev())
    }

    /// The same for a lock, which has run only if a cell under it was spent before.
    pub fn lock_code(&mut self, lock: &Script) -> Result<Option<Cell>> {
        let known = known_deps(self.view.network());
        if let Some(code) = self.find(lock, &known, std::iter::empty())? {
            return Ok(Some(code));
        }
        let history = self.view.chain.history(lock, MAX_TRANSACTIONS_PER_CODE)?;
        self.find(lock, &[], history.into_iter().map(|it| it.tx_hash))
    }

    /// The same for a lock whose code is likely to be in one of `known`.
    pub fn lock_code_among(&mut self, lock: &Script, known: &[CellDep]) -> Result<Option<Cell>> {
        match self.find(lock, known, std::iter::empty())? {
            None => self.lock_code(lock),
            code => Ok(code),
        }
    }

    fn find(
        &mut self,
        script: &Script,
        known: &[CellDep],
        users: impl Iterator<Item = Byte32>,
    ) -> Result<Option<Cell>> {
        if let Some(code) = self.found.get(&code_name(script)) {
            return Ok(Some(code.clone()));
        }
        let users = Vec::from_iter(users.take(MAX_TRANSACTIONS_PER_CODE));
        let deps = [self.given, known].concat();
        let limit = MAX_DEPS_PER_TRANSACTION + self.given.len();
        let code = match finish(among(&self.view, &deps, script, limit))? {
            None => finish(among_deps_of(&self.view, &users, script))?,
            code => code,
        };
        self.found
            .extend(code.clone().map(|code| (code_name(script), code)));
        Ok(code)
    }

    /// Teaches `facts` the tokens among `cells` that only their code's data hash gives away, and the
    /// label of each token.
    pub fn recognise_tokens<'c>(
        &mut self,
        cells: impl IntoIterator<Item = &'c Cell>,
        facts: &mut Facts,
    ) -> Result<()> {
        let mut unknown: Vec<(Script, Vec<&Cell>)> = Vec::new();
        let cells = Vec::from_iter(cells.into_iter().filter(|cell| Token::could_be_in(cell)));
        for &cell in &cells {
            let script = cell.output.type_().to_opt().unwrap_or_default();
            let is_by_type = script.hash_type() == ScriptHashType::Type.into();
            if !is_by_type || Standard::of_script(&script).is_some() {
                continue;
            }
            match unknown
                .iter()
                .position(|(it, _)| code_name(it) == code_name(&script))
            {
                Some(at) => unknown[at].1.push(cell),
                None if unknown.len() < MAX_UNKNOWN_CODES => unknown.push((script, vec![cell])),
                None => {}
            }
        }
        for (script, cells) in unknown {
            if Asset::of(cells[0], facts) == Asset::Unknown
                && let Some(code) = self.type_code(&script, &cells)?
            {
                facts.add_token_code(&code);
            }
        }
        for cell in cells {
            if let Some(token) = Token::of(cell, facts).filter(|it| it.label.is_none())
                && let Some(label) = label_of(self.view, &token)
            {
                facts.add_label(&token.script, label);
            }
        }
        Ok(())
    }
}

/// What is needed to tell the tokens among `cells` with [`Asset::of`].
pub(crate) fn token_facts<'c>(
    view: View,
    cells: impl IntoIterator<Item = &'c Cell>,
) -> Result<Facts> {
    let mut facts = Facts::default();
    CodeFinder::new(view, &[]).recognise_tokens(cells, &mut facts)?;
    Ok(facts)
}
