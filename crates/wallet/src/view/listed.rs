//! One listing for several steps that would each wait for their own.

use std::collections::HashMap;

use ckb_sphincs_core::Result;
use ckb_types::packed::Script;

use super::View;
use crate::chain::{ListedCell, Search};

/// What some searches have found. It is kept only while those steps run.
pub(crate) struct Listed {
    searches: Vec<Search>,
    /// By address, so that a search is not compared with each of many cells.
    cells: Vec<(Script, Vec<ListedCell>)>,
}

impl Listed {
    fn covers(&self, search: &Search) -> bool {
        let covers =
            |own: &Search| own.matches(&search.lock) && (own.is_prefix || !search.is_prefix);
        self.searches.iter().any(covers)
    }
}

impl View<'_> {
    /// No cell may match two of the searches.
    pub fn list_ahead(&self, searches: Vec<Search>) -> Result<Listed> {
        let mut cells = Vec::new();
        let mut positions = HashMap::new();
        for listed in self.cells(&searches)? {
            let position = positions.entry(listed.cell.output.lock());
            let at = *position.or_insert_with_key(|lock| {
                cells.push((lock.clone(), Vec::new()));
                cells.len() - 1
            });
            cells[at].1.push(listed);
        }
        Ok(Listed { searches, cells })
    }

    /// The live cells that the searches find.
    pub fn cells(&self, searches: &[Search]) -> Result<Vec<ListedCell>> {
        let covers_all = |listed: &&Listed| searches.iter().all(|it| listed.covers(it));
        let Some(listed) = self.listed.filter(covers_all) else {
            return self.chain.cells(searches);
        };
        let mut found = Vec::new();
        for search in searches {
            let matching = listed.cells.iter().filter(|(lock, _)| search.matches(lock));
            found.extend(matching.flat_map(|(_, cells)| cells).cloned());
        }
        Ok(found)
    }
}
