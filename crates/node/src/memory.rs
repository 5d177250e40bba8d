use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ckb_sphincs_core::Result;
use ckb_sphincs_wallet::store::{Shelf, Store, Turn};

/// Records that end with the process, for demos and tests. Clones share them.
///
/// It cannot keep a program that is restarted from paying twice. Use [`Home`](crate::Home).
#[derive(Clone, Debug, Default)]
pub struct MemoryStore(Arc<Mutex<Contents>>);

#[derive(Debug, Default)]
struct Contents {
    records: BTreeMap<String, String>,
    turns: BTreeSet<String>,
}

struct MemoryTurn(MemoryStore, String);

impl Drop for MemoryTurn {
    fn drop(&mut self) {
        self.0.contents().turns.remove(&self.1);
    }
}

impl MemoryStore {
    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store for MemoryStore {
    fn read(&self, shelf: &Shelf, name: &str) -> Result<Option<String>> {
        Ok(self
            .contents()
            .records
            .get(&self.place(shelf, name))
            .cloned())
    }

    fn write(&self, shelf: &Shelf, name: &str, text: &str) -> Result<()> {
        let place = self.place(shelf, name);
        self.contents().records.insert(place, text.into());
        Ok(())
    }

    fn remove(&self, shelf: &Shelf, name: &str) -> Result<()> {
        self.contents().records.remove(&self.place(shelf, name));
        Ok(())
    }

    fn list(&self, shelf: &Shelf) -> Result<Vec<String>> {
        let (contents, start) = (self.contents(), self.place(shelf, ""));
        let names = contents
            .records
            .keys()
            .filter_map(|it| it.strip_prefix(&start));
        Ok(names.map(str::to_owned).collect())
    }

    fn try_turn(&self, shelf: &Shelf, name: &str) -> Result<Option<Turn>> {
        let place = self.place(shelf, name);
        let is_free = self.contents().turns.insert(place.clone());
        Ok(is_free.then(|| Box::new(MemoryTurn(self.clone(), place)) as Turn))
    }

    fn place(&self, shelf: &Shelf, name: &str) -> String {
        format!("{:#x}/{}/{name}", shelf.network.0, shelf.name)
    }
}
