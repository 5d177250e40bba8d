//! One listing for several steps that would each wait for their own.

use ckb_sphincs_core::Result;

use super::View;
use crate::chain::{ListedCell, Search};

/// What some searches have found. It is kept only while those steps run.
pub(crate) struct Listed {
    searches: Vec<Search>,
    cells: Vec<ListedCell>,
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
        let cells = self.cells(&searches)?;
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
            let matches = |it: &&ListedCell| search.matches(&it.cell.output.lock());
            found.extend(listed.cells.iter().filter(matches).cloned());
        }
        Ok(found)
    }
}
